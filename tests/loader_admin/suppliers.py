"""Two suppliers with products in common."""

from loader_admin.models import LoaderProcess
from tests.loading import configure, finish, load

HEADER = "sku,name,ean,price,brand,width,color\n"
ACME = HEADER + "A,Jar,4006381333931,10,Oak,5 cm,red\nB,Mug,,4,Elm,,black\n"
BOLT = "sku,name,ean,price,stock\nX9,Jar,4006381333931,12,7\nB,Mug,,4,\n"


def load_both():
    """Acme's values outrank Bolt's, whose X9 is Acme's A."""
    configure("Acme", priority=5, propertiesToRemove=["sku"])
    configure("Bolt", matchOn=["ean"], propertiesToRemove=["sku"])
    loads = load(ACME, "Acme"), load(BOLT, "Bolt")
    assert [process.status for process in loads] == ["COMPLETED"] * 2
    return loads


def finish_last():
    """Do the worker's part of what a request has just queued."""
    return finish(LoaderProcess.objects.latest("pk"))

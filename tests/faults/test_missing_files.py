from loader_admin.infra.storage import delete_folder
from loader_admin.models import LoaderProcess, Status
from tests.loading import load


def test_results_that_have_gone_give_a_plain_answer(client, viewer, products):
    process = load("sku,name\nA,Jar\n")
    delete_folder(f"{process.folder}/results")
    client.force_login(viewer)
    client.raise_request_exception = False
    for address in (f"/processes/{process.pk}/", f"/api/v1/loader-processes/{process.pk}/"):
        answer = client.get(address)
        assert (answer.status_code, "A stored file is missing" in answer.text) == (503, True)

    LoaderProcess.objects.update(status=Status.RUNNING)
    assert client.get(f"/api/v1/loader-processes/{process.pk}/").json()["issues"] == []

from loader_admin.management.demo import install_demo
from loader_admin.models import Adapter
from loader_admin.services.assist.inbox import inbox_of
from tests.loading import stored


def test_two_suppliers_make_one_catalog_and_leave_a_little_for_the_inbox(db):
    install_demo()
    items = stored()
    keys = ("name", "listPrice", "finish", "overallWidth", "availableFrom", "inStock")
    assert [[items[article][key] for key in keys] for article in ("TW-1010", "JW-130")] == [
        ["Esstisch Arnika", 1299, "natural", {"value": 180, "unit": "cm"}, "2026-03-02", True],
        ["Harbor Wall Sconce", 98, "black", {"value": 15.9, "unit": "cm"}, "2026-04-06", False],
    ]
    waiting = {adapter.name: len(inbox_of(adapter).items) for adapter in Adapter.objects.all()}
    assert waiting == {"Tannhof Wohnen": 2, "Juniper Wick Lighting": 1}

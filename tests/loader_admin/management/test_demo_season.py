from loader_admin.management.demo import install_demo
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.entities import member_counts


def test_the_season_is_loaded_and_a_guard_holds_its_second_file(db):
    install_demo()
    counts = {home.name: count for home, count in member_counts().items()}
    assert counts == {"First Frost": 13, "Europe": 13, "North America": 10}
    held = LoaderProcess.objects.get(status="AWAITING_REVIEW")
    assert '"129" → "12900"' in held.hold_reasons[0]
    assert held.assortments["first-frost-europe"] == {"adds": 2, "updates": 3, "deletes": 1, "unchanged": 9}

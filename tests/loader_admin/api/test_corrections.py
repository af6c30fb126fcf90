import pytest

from loader_admin.models import LoaderProcess
from tests.loader_admin.suppliers import finish_last, load_both
from tests.loading import apply, configure, stored


@pytest.fixture(autouse=True)
def loads(client, admin, products):
    client.force_login(admin)
    return load_both()


def post(client, route, body):
    return client.post(f"/api/v1/{route}", body, "application/json")


def done(client, route, body, status="COMPLETED"):
    response = post(client, route, body)
    assert response.status_code == 202, response.text
    finish_last()
    process = client.get(response["Location"]).json()
    assert process["status"] == status, process
    return process


def test_sources(client, loads):
    correction = done(client, "entities/edit/", {"ids": ["A"], "values": {"brand": "", "width": "4 cm"}})
    people, acme, bolt = client.get("/api/v1/entities/sources/?id=A").json()["results"]
    assert [(one["kind"], one["config"], one["ownId"]) for one in (people, acme, bolt)] == [
        ("correction", None, "A"),
        ("loader", "Acme", "A"),
        ("loader", "Bolt", "X9"),
    ]

    def said(source):
        return {one["property"]: (one["value"], one["shown"], one["process"]) for one in source["values"]}

    assert said(people) == {
        "brand": (None, True, correction["id"]),
        "width": ({"value": 40, "unit": "mm"}, True, correction["id"]),
    }
    assert (said(acme)["price"], said(bolt)["price"]) == ((10, True, loads[0].pk), (12, False, loads[1].pk))
    assert client.get("/api/v1/entities/sources/?id=Z").status_code == 404
    history = client.get("/api/v1/entities/history/?id=A").json()["results"]
    assert [event["kind"] for event in history] == ["correction", "load", "load"]


def test_filters_by_source(client):
    done(client, "entities/edit/", {"ids": ["B"], "values": {"price": "5"}})
    for query, expected in [("search=x9", "A"), ("show=corrected", "B"), ("show=shared", "AB"), ("loader=Bolt", "AB")]:
        found = client.get(f"/api/v1/entities/?{query}").json()["results"]
        assert "".join(entity["federatedId"] for entity in found) == expected, query


def test_entities_are_created_deleted_restored_and_taken_apart(client, loads):
    done(client, "entities/edit/", {"ids": ["N"], "create": "item:product", "values": {"name": "Pan"}})
    assert done(client, "entities/delete/", {"ids": ["A", "B"]})["counts"]["deleted"] == 2
    done(client, "entities/restore/", {"ids": ["A"]})
    done(client, "entities/unlink/", {"ids": ["A"], "loader": loads[1].config_id})
    assert list(stored()) == ["A", "N", "X9"]


def test_a_dry_run_and_a_filter_wait_for_approval(client):
    done(client, "entities/delete/?dryRun=true", {"ids": ["A"]}, "AWAITING_REVIEW")
    bulk = done(client, "entities/edit/", {"filter": "search=mug", "values": {"price": "5"}}, "AWAITING_REVIEW")
    assert (bulk["counts"]["updated"], [values["price"] for values in stored().values()]) == (1, [10, 4])


@pytest.mark.parametrize(
    ("route", "body", "said"),
    [
        ("entities/edit/", {"ids": ["A"], "values": {"price": "ask"}}, "ask"),
        ("entities/edit/", {"ids": ["A"], "values": {"prize": "1"}}, "prize"),
        ("entities/edit/", {"values": {"price": "1"}}, "either ids or a filter"),
        ("entities/edit/", {"ids": ["N"], "create": "item:product", "take": {"price": 1}}, "nothing to take"),
        ("entities/edit/", {"ids": ["N"], "create": "item:product", "release": ["name"]}, "nothing to release"),
        ("entities/edit/", {"ids": ["N"], "create": "item:product", "keep": ["name"]}, "nothing to keep"),
        ("entities/delete/", {"filter": "serch=mug"}, "serch"),
        ("entities/delete/", {"scope": "iten", "ids": ["A"]}, "iten"),
        ("entities/delete/", [], ""),
        ("catalog/convert/", {"typePath": "item:product", "slug": "width", "unit": "kg"}, "kg"),
        ("catalog/merge-options/", {"optionSet": "color", "source": "rose", "target": "red"}, "rose"),
    ],
)
def test_a_request_that_cannot_work_is_refused_at_once(client, route, body, said):
    before = LoaderProcess.objects.count()
    response = post(client, route, body)
    assert (response.status_code, said in response.text, LoaderProcess.objects.count()) == (400, True, before)


def test_priorities_and_the_schema(client):
    configure("Bolt", priority=9, matchOn=["ean"])
    apply(entityTypes=[{"path": "item:goods"}])
    done(client, "catalog/resolve/", {})
    done(client, "catalog/convert/", {"typePath": "item:product", "slug": "width", "unit": "cm"})
    done(client, "catalog/merge-options/", {"optionSet": "color", "source": "red", "target": "green"})
    done(client, "catalog/merge-properties/", {"typePath": "item", "source": "brand", "target": "origin"})
    done(client, "catalog/move/", {"source": "item:product", "target": "item:goods"})
    expected = {"price": 12, "width": {"value": 5, "unit": "cm"}, "color": "green", "origin": "Oak"}
    assert stored()["A"].items() >= (expected | {"typePath": "item:goods"}).items()

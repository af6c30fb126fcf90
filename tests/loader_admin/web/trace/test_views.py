import pytest
from pytest_django.asserts import assertContains, assertNotContains

from loader_admin.management.demo import install_demo
from loader_admin.models import LoaderProcess, Record
from loader_admin.services.processes import actions
from loader_admin.services.processes.stored import results_of
from loader_admin.services.reports.traces import trace_cell, trace_value
from pipeline.inspect.trace.replay import Address
from pipeline.results.grid import CellValue
from tests.loading import apply, configure, finish, load

FEED = 'sku,Title,Net\nA1,Jar,"1.091,60"\nA2,Mug,ask\n'
ADAPTER = {
    "name": "acme",
    "typePath": "item:product",
    "columnMappings": {"Net": "price", "Title": "name"},
    "transformRules": [
        {"op": "math", "field": "price", "operation": "percentage_add", "value": 19},
        {"op": "uppercase", "field": "name"},
        {"op": "math", "field": "price", "operation": "round", "value": 2},
    ],
}
BAND = {"toProperty": "segment", "conditions": [{"conditional": "{price} > 100", "value": "dear"}]}


@pytest.fixture
def first(products, client, operator):
    client.force_login(operator)
    apply(adapters=[ADAPTER])
    configure(adapter="acme", onRowError="skip", conditionalColumns=[BAND])
    return load(FEED)


def of_value(client, slug="price", sku="A1"):
    return client.get("/catalog/trace/", {"id": sku, "property": slug})


def way(page):
    hops = [*page.context["hops"], *page.context["later"]]
    return [(drawn["title"], drawn["hop"].after.text) for drawn in hops if drawn["hop"].shows_value]


def test_a_condition_is_replayed_under_the_whole_files_notation(products, client, operator):
    client.force_login(operator)
    configure(conditionalColumns=[BAND])
    load('sku,name,price\nA1,Sofa,1.200\nA2,Mug,"3,50"\n')
    assertContains(of_value(client, "segment"), "condition 1 holds")


def test_a_value_leads_through_each_step_and_rule_that_changed_it(client, first):
    page = of_value(client)
    assert way(page) == [
        ("Parse", "1.091,60"),
        ("Unit Extraction", "1091.6"),
        ("Transform Rules", "1299.004"),
        ("Transform Rules", "1299"),
    ]
    assertContains(page, "Rule 1 adds 19 percent.")
    assertContains(page, "#transformRules.2.field")
    assertNotContains(page, "Rule 2")


def test_a_cell_of_an_early_step_shows_what_came_after(client, first):
    page = client.get(f"/processes/{first.pk}/steps/1/trace/", {"row": 2, "column": "Net"})
    assert way(page) == way(of_value(client))


def test_a_made_value_names_its_condition_and_the_cells_that_it_read(client, first):
    (drawn, *_) = of_value(client, "segment").context["hops"]
    assert [reason.code for reason in drawn["hop"].reasons if reason.code] == ["{price} > 100"]
    assert [(read.address.column, read.value.text) for read in drawn["hop"].inputs] == [("price", "1299")]


def test_a_skipped_row_says_why(client, first):
    page = client.get(f"/processes/{first.pk}/steps/1/trace/", {"row": 3, "column": "Title"})
    assert "ask" in page.context["found"].errors[0]["message"]


def test_it_tells_of_the_rules_that_the_load_ran_with(client, first):
    apply(adapters=[ADAPTER | {"transformRules": []}])
    page = of_value(client)
    assertContains(page, "Rule 1 adds 19 percent.")
    assertNotContains(page, "#transformRules.")


def test_a_value_leads_to_the_load_that_last_changed_it_and_past_an_undo(client, first):
    second = load('sku,Title,Net\nA1,Pot,"1.091,60"\n')
    assert [of_value(client, slug).context["process"] for slug in ("price", "name")] == [first, second]
    undo = finish(actions.undo(second, None))
    page = of_value(client, "name")
    assert (page.context["process"], page.context["undos"]) == (first, [undo])


@pytest.mark.parametrize("query", [{"row": 99, "column": "Net"}, {"row": 2, "column": "x"}, {"row": "-1"}, {}])
def test_a_cell_that_is_not_there(client, first, query):
    assert client.get(f"/processes/{first.pk}/steps/1/trace/", query).status_code == 404


def test_in_the_demo_each_trace_agrees_with_what_is_stored(admin):
    install_demo()
    for process in LoaderProcess.objects.filter(status="COMPLETED", kind="load"):
        results = results_of(process)
        step = len(results.steps) - 1
        row = next(results.tables(step)).slice(0, 1)
        for name, column in row.columns.items():
            shown = [hop.after for hop in trace_cell(process, row.rows[0], Address(step, name)).trace.hops]
            assert shown[-1] == CellValue.first_of(column), (process.feed, name)
    for scope in Record.objects.values_list("scope", flat=True).distinct():
        record = Record.objects.filter(scope=scope).last()
        for slug in record.values:
            assert trace_value(scope, record.federated_id, slug).written[0].value["after"], (scope, slug)

import pytest

from pipeline.suggest.proposals.columns import propose, readable
from pipeline.suggest.proposals.deriving import profile_with_derived
from pipeline.suggest.proposals.families import CUTS
from pipeline.suggest.proposals.identity import IdCounts, ids_of
from pipeline.suggest.proposals.plan import IGNORE, NEW, PARENT, SHARED, STEM
from pipeline.suggest.proposals.results import column_results
from pipeline.suggest.proposals.targets import propose_targets
from tests.pipeline.steps.normalize.support import SCHEMA, context_for
from tests.pipeline.suggest.support import rows_of


def profile(text):
    return profile_with_derived(rows_of(text, context_for()))


def plan_of(header, cells):
    lines = (f'A{number},Oak table {number},"{cell}"\n' for number, cell in enumerate(cells))
    return propose(profile(f"sku,name,{header}\n" + "".join(lines)), {})


@pytest.mark.parametrize(
    ("header", "cells", "kind", "unit"),
    [
        ("Price", ["1.299,00", "59,90"], "number", ""),
        ("Weight (kg)", ["1.5", "2"], "measurement", "kg"),
        ("weightKg", ["1.5", "2"], "measurement", "kg"),
        ("Höhe", ["37 INCH", "40 INCH"], "measurement", "in"),
        ("Width", ["37", "40"], "measurement", ""),
        ("Lieferbar", ["ja", "nein"], "boolean", ""),
        ("Stock", ["0", "1"], "number", ""),
        ("Ab", ["30.03.2026", "01.04.2026"], "date", ""),
        ("Shelf", ["00420", "00421"], "string", ""),
        ("Colour", ["Red", "Blue", "Red"], "single_select", ""),
        ("Material", ["Oak, Steel", "Steel", "Oak"], "multi_select", ""),
        ("Page", ["https://example.com/a", "https://example.com/b"], "url", ""),
    ],
)
def test_a_type_follows_from_the_header_and_the_values(header, cells, kind, unit):
    column = plan_of(header, cells).columns[-1]
    assert (column.type, column.unit) == (kind, unit)


def test_a_label_leaves_out_the_unit_and_a_price_keeps_its_currency():
    assert plan_of("Weight (kg)", ["1", "2"]).columns[-1].label == "Weight"
    assert plan_of("Price", ["4 €", "9 €"]).columns[-1].currency == "EUR"
    assert readable("net_weight") == readable("netWeight") == "Net weight"


def test_a_word_among_numbers_is_proposed_to_mean_empty():
    assert plan_of("Price", ["4", "k.A.", "9"]).empty_values == ["k.A."]


@pytest.mark.parametrize(("second", "kind", "unit"), [("kg", "measurement", "kg"), ("g", "number", "")])
def test_a_column_of_units_counts_only_if_it_names_one(second, kind, unit):
    weight = propose(profile(f"sku,Weight,Weight unit\nA,2,kg\nB,3,{second}\n"), {}).columns[1]
    assert (weight.type, weight.unit) == (kind, unit)


def test_the_id_and_the_name_are_found_in_any_place_and_an_empty_column_is_ignored():
    plan = propose(profile("Preis;Bezeichnung;Artikelnummer;Notiz\n4;Glas;G1;\n9;Vase;G2;\n"), {})
    assert plan.id_columns == ["Artikelnummer"]
    assert [column.target for column in plan.columns] == [NEW, "name", IGNORE, IGNORE]


def test_an_id_that_repeats_is_joined_with_what_tells_its_rows_apart():
    file = profile("sku,name,size\nT,Tee,S\nT,Tee,M\nP,Polo,S\nP,Polo,M\n")
    plan = propose(file, {})
    assert ids_of(file, plan.id_columns).to_list() == ["T|S", "T|M", "P|S", "P|M"]
    assert (plan.variants, plan.family) == (SHARED, "sku")
    assert IdCounts.of(ids_of(file, ["sku"])).repeats == ["T", "P"]


def test_variants_name_their_parents_row():
    plan = propose(profile("sku,name,parent\nT,Tee,\n1,Tee S,T\n2,Tee M,T\n"), {})
    assert (plan.variants, plan.family) == (PARENT, "parent")


def test_ids_that_begin_alike_are_a_family_which_keeps_what_they_share_but_the_price():
    file = profile("sku,name,brand,price\nT-S,Tee,Loom,4\nT-M,Tee,Loom,4\nP-S,Polo,Knit,9\nP-M,Polo,Knit,9\n")
    plan = propose(file, {})
    assert plan.variants == STEM
    assert CUTS[plan.cut].stems(ids_of(file, ["sku"])).to_list() == ["T", "T", "P", "P"]
    assert [column.on_family for column in plan.columns[2:]] == [True, False]


def test_columns_go_to_the_properties_of_a_stored_type_and_others_get_a_free_label():
    file = profile("sku,name,Gewicht,Price\nA,Jar,2 kg,ask\nB,Pot,3 kg,call\n")
    plan = propose(file, {})
    plan.type_path = "item:product"
    propose_targets(plan, file, SCHEMA, {})
    weight, price = plan.columns[2:]
    assert (weight.target, price.target, price.label) == ("weight", NEW, "Price 2")


def test_results_count_the_whole_file_and_name_the_setting_in_doubt():
    file = profile("sku,Cost,Start\nA,4,04/05/2026\nB,5,\nC,6,\nD,ask,\n")
    results = column_results(file, context_for(columnMappings={"Cost": "price", "Start": "launch"}))
    assert (len(results["Cost"].examples), results["Cost"].unreadable, results["Cost"].doubts()) == (3, 1, [])
    assert results["Start"].doubts() == ["date_order"]

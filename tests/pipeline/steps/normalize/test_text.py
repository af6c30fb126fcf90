"""Steps 1, 2 and 13."""

import pytest

from tests.pipeline.steps.normalize.support import answers, normalize

SPACES = {"a \t b\u00a0\u00a0c": "a b c", "one\ntwo\r\nthree": "one\ntwo\r\nthree", "\u00a0\t": None}
HTML = {
    "<P CLASS=x>One</P>\n<p>Two</p>": "One Two",
    "a<br>b<br/>c<BR />d": "a b c d",
    "<b>Water</b>proof <strong>coat": "Waterproof coat",
    "<o:p>Word</o:p><![if !mso]><!-- note -->s<![endif]>": "Words",
    "<![CDATA[<p>Wrapped</p>]]>": "Wrapped",
    "<a title=\"a > b\" data-tip='<i>'>Link</a>": "Link",
    '<img alt=it\'s>Pipe <img alt="5" x"">fits': "Pipe fits",
    "<style>p > b {}</style>A<script src=x>if (a<b) {}</script>B<script>open": "AB",
    "<p>if a<b then</p><p>x > y</p>": "if a<b then x > y",
    "<25kg, a<b and c>d, Mug <tall>, <style A": "<25kg, a<b and c>d, Mug <tall>, <style A",
    "&lt;b&gt; &amp;amp; &#8364; &#x41; e&#769;": "<b> &amp; € A é",
    "AT&T &copy=1 &copyright; &nope;": "AT&T &copy=1 &copyright; &nope;",
    "<p>&nbsp;</p>": None,
}
TITLES = {
    "solid oak": "Solid Oak",
    "SOLID OAK": "Solid Oak",
    "Solid oak": "Solid Oak",
    "men's USB-C hub for iPad": "Men's USB-C Hub For iPad",
    "MEN'S LED LAMP (XL), 40W": "Men's LED Lamp (XL), 40W",
    "IKEA chair 2x4 (black)": "IKEA Chair 2x4 (Black)",
    "GROßE TASSE": "Große Tasse",
    "éclair\nöl": "Éclair\nÖl",
    "00420": "00420",
}


@pytest.mark.parametrize(("header", "cells"), [("description", SPACES), ("description", HTML), ("name", TITLES)])
def test_cells_become(header, cells):
    assert answers(header, cells) == cells


def test_the_members_of_a_list_are_cleaned_like_cells():
    assert normalize({"tags": [["<br>", "<p>a</p>", "<br>", "b  c"], ["<br>"]]})["tags"] == [["a", "b c"], None]


@pytest.mark.parametrize("piece", ["<!--<!a>", '<a ""<b>', "<a x='", "<script ", "<p> ", "&amp;", "<"])
def test_a_cell_at_the_size_limit_is_cleaned(piece):
    result = normalize({"description": ["</p>Kept " + piece * (1_000_000 // len(piece))]})
    assert result["description"][0].startswith("Kept")


def test_title_case_reaches_only_names_and_strings():
    cells = {"name": ["a b"], "brand": ["a b"], "ean": ["a b"], "description": ["a b"], "other": ["a b"]}
    assert [name for name, cell in normalize(cells).rows[0].items() if cell == "A B"] == ["name", "brand"]
    assert "A B" not in normalize(cells, textCase="keep").rows[0].values()


def test_keep_words_replace_the_usual_ones():
    assert normalize({"name": ["ACME LED von"], "brand": ["ACME LED"]}, keepWords=["ACME", "von"]).rows == [
        {"sku": "A", "name": "ACME LED von", "brand": "ACME Led"}
    ]


def test_a_column_keeps_its_case_if_an_id_is_made_from_it_but_not_if_a_condition_looks_at_it():
    condition = {"conditional": "{active} && {name} != ''", "value": "{brand} + {width}"}
    config = {
        "federatedMappings": {"typePath": "Kind"},
        "conditionalColumns": [{"toProperty": "federatedId", "conditions": [condition]}],
    }
    result = normalize(
        "Kind,name,brand,active,width\nitem:product,jar,kiln,nein,4cm\n",
        config=config,
        columnMappings={"Kind": "segment"},
    )
    assert result.rows == [
        {"segment": "item:product", "name": "Jar", "brand": "kiln", "active": False, "width": "40 mm"}
    ]

"""What is proposed for a file that no loader knows, and which rows are found to be its header."""

import pytest

from pipeline.core.limits import Limits
from pipeline.definitions.source import Source
from pipeline.formats.files import peek
from pipeline.suggest.layout import propose_layout
from tests.loading import workbook

HEAD = ["Nr", "Nimi", "Hinta"]
KITCHEN = [HEAD, ["K1", "Purkki", 4], ["K2", "Muki", 5]]
GARDEN = [HEAD, ["G1", "Kuokka", 7]]
COVER = [["Hinnasto"], ["Voimassa", "tammikuu"], ["Yhteys", "Anna"], ["Maksu", "lasku"], ["Toimitus", "vapaasti"]]


@pytest.fixture
def opened(tmp_path):
    def opened(content, **source):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else workbook(content))
        return path, "feed.csv", Source.parse(source), (), Limits()

    return opened


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ({"Kansi": COVER, "Tuotteet": KITCHEN}, {"sheet": "Tuotteet"}),
        ({"Kansi": COVER, "Keittiö": KITCHEN, "Piha": GARDEN}, {"sheet": "*"}),
        ({"Keittiö": KITCHEN, "Piha": GARDEN, "Saldo": [["Nr", "Kpl"], ["K1", 3]]}, {"sheet": ["Keittiö", "Piha"]}),
        ({"EUR": KITCHEN, "SEK": [HEAD, ["K1", "Purkki", 44], ["K2", "Muki", 55]]}, {"sheet": "EUR"}),
        ({"Tuotteet": KITCHEN, "Ehdot": COVER}, {}),
        ("A1;Purkki;4,50\nA2;Muki;5,00\n", {"headerRow": 0}),
        ("Nr,Nimi,38,40\nA1,Kenkä,4,5\nA2,Saapas,6,7\n", {}),
        ("Nr,Nimi,Hinta\nKeittiö,,\nK1,Purkki,4\nPiha,,\nG1,Kuokka,7\n", {"headings": "Category"}),
        ("Nr,Nimi,Hinta\nK1,Purkki,4\nK2,,\nK3,Muki,5\nYhteensä,,9\nHinnat ilman veroa,,\n", {}),
        ("Nr,Nimi,Hinta\nK1,Purkki,4\n,kannella,\nK3,Muki,5\n,korvalla,\nK4,Kuppi,6\n", {}),
        ("Malli,Nimi,Nr,Koko\n10,Paita,71,S\n,,72,M\n20,Lakki,73,S\n", {"fillDown": ["Malli", "Nimi"]}),
        ("Nr,Nimi,Merkki,Hinta\nT-S,Paita,Loom,9\nT-M,,,10\nC-1,Lakki,,4\n", {"fillDown": ["Nimi", "Merkki"]}),
        ("Handle,Title,Vendor,SKU\ntee,Tee,Loom,T-S\ntee,,,T-M\ncap,Cap,Top,C-1\n", {}),
        ("Nr,EAN,Nimi\nA1,6412345678901,Purkki\nA2,,Muki\nA3,6412345678902,Kuppi\n", {}),
        ("EAN,Nr,Nimi\n6412345678901,A1,Purkki\n,A2,Muki\n6412345678902,A3,Kuppi\n", {}),
        ("Nr,Nimi,Merkki,Sarja\nA1,Purkki,Iittala,Teema\nA2,Muki,,\nA3,Kuppi,Arabia,Koko\n", {}),
        ('[{"id": 1}, {"id": 2}]', {}),
        ("%PDF-1.4", {}),
    ],
)
def test_proposals(opened, content, settings):
    assert propose_layout(*opened(content)).dump() == settings


def test_what_was_chosen_stays(opened):
    chosen = {"headerRow": 1, "sheet": "Piha"}
    assert propose_layout(*opened({"Keittiö": KITCHEN, "Piha": GARDEN}, **chosen)).dump() == chosen


@pytest.mark.parametrize(
    ("text", "header_rows", "unit_row", "names"),
    [
        ("Lista\nNr,Nimi,Paino,\n,,Netto,Brutto\n,,g,g\nA1,Muki,4,5", [2, 3], 4, "Nr|Nimi|Paino Netto|Paino Brutto"),
        ("Nr,Nimi,Hinta,Hinta\nNr,Nimi,Netto,Brutto\nA1,Muki,4,5", [1, 2], None, "Nr|Nimi|Hinta Netto|Hinta Brutto"),
        (",,Hinta,\nNr,Nimi,Netto,Brutto\nA1,Muki,4,5", [1, 2], None, "Nr|Nimi|Hinta Netto|Hinta Brutto"),
        ("Nr,Nimi,Hinta,,\n,,1,10,100\nA1,Muki,4,3,2", [1, 2], None, "Nr|Nimi|Hinta 1|Hinta 10|Hinta 100"),
        ("Nr,Nimi,\n,FI,SV\nA1,Muki,Mugg", [1, 2], None, "Nr|Nimi FI|Nimi SV"),
        ("Nr,Nimi,Paino\n,,kg\nA1,Muki,4", [1], 2, "Nr|Nimi|Paino"),
        ("Hinnasto,,,\nNr,Nimi,Netto,Brutto\nA1,Muki,4,5", [2], None, "Nr|Nimi|Netto|Brutto"),
        ("Oy Acme Ab,,Päivä: 1.2.,\nNr,Nimi,Netto,Brutto\nA1,Muki,4,5", [2], None, "Nr|Nimi|Netto|Brutto"),
        ("Nr,Nimi,,Hinta\nA1,Muki,iso,kysy\nA2,Kuppi,,5\nA3,Vati,,6", [1], None, "Nr|Nimi||Hinta"),
        ("Kuva,Nr,Nimi,\n,AB,Muki,iso\nx.jpg,AC,Vati,pieni", [1], None, "Kuva|Nr|Nimi|"),
        ("Nr,Nimi,Hinta\nKeittiö,,\nA1,Muki,4", [1], None, "Nr|Nimi|Hinta"),
    ],
)
def test_headers_are_found_without_any_known_name(opened, text, header_rows, unit_row, names):
    found = peek(*opened(text + "\n"))
    assert (found.header_rows, found.unit_row, "|".join(found.names)) == (header_rows, unit_row, names)

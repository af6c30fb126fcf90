"""The shapes of text that an option set takes."""

import pytest

from loader_admin.models import OptionSet
from loader_admin.services.rules.schema.option_sets import paste_options

PASTES = {
    "Oak\t01\nSolid ash\tASH": [("oak", "Oak", "01"), ("solid-ash", "Solid ash", "ASH")],
    "red\tRD\nblue\t02": [("red", "red", "RD"), ("blue", "blue", "02")],
    "oak\tSolid oak": [("oak", "Solid oak", None)],
    "Key\tLabel\nDE\tGermany": [("DE", "Germany", None)],
    "Label\tCode\noak\tWood": [("oak", "oak", "Wood")],
    "S, M,0,75 l,\n": [("s", "S", None), ("m", "M", None), ("0-75-l", "0,75 l", None)],
    '"Oak, oiled"': [("oak,-oiled", "Oak, oiled", None)],
    "Oak, oiled\nAsh": [("oak,-oiled", "Oak, oiled", None), ("ash", "Ash", None)],
}


@pytest.mark.parametrize(("text", "options"), PASTES.items())
def test_pasted_options(db, text, options):
    added = paste_options(OptionSet.objects.create(slug="set", name="Set"), text).added
    assert [(option.title, option.code) for option in added] == [option[1:] for option in options]
    assert added[0].key == options[0][0]

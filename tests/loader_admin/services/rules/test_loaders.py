import pytest

from loader_admin import models
from loader_admin.services.rules.loaders import LOADERS
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition

pytestmark = pytest.mark.django_db


def config(**settings):
    return LoaderDefinition.parse({"name": "Acme", "loadType": ["ITEM"], **settings})


def column(target, value):
    return {"toProperty": target, "default": value}


def test_only_a_change_makes_a_version(admin):
    LOADERS.save(config(), admin)
    LOADERS.save(config(onRowError="stop"))
    saved = LOADERS.save(config(onRowError="skip"))
    assert list(saved.versions.values_list("number", "author")) == [(2, None), (1, admin.pk)]


def test_renaming_needs_a_free_name():
    first = LOADERS.save(config())
    LOADERS.save(config(name="Taken"))
    assert LOADERS.save(config(name="New"), row=first).pk == first.pk
    with pytest.raises(Invalid, match="name: There is already"):
        LOADERS.save(config(name="Taken"), row=first)


def test_a_named_project_must_exist():
    with pytest.raises(Invalid, match='workspaceIdentifier: There is no project "fall"'):
        LOADERS.save(config(loadType=["ITEM", "PROJECT_ITEM"], workspaceIdentifier="fall"))


def test_copies_get_free_names_that_fit():
    original = LOADERS.save(config(idPrefix="A-"))
    copies = [LOADERS.duplicate(original, None) for _ in range(2)]
    assert [copy.name for copy in copies] == ["Acme (copy)", "Acme (copy 2)"]
    assert copies[1].definition["idPrefix"] == "A-"
    assert LOADERS.duplicate(LOADERS.save(config(name="x" * 200)), None).name.endswith("x (copy)")


def test_deleting_keeps_processes():
    saved = LOADERS.save(config())
    models.LoaderProcess.objects.create(config=saved, config_name=saved.name)
    LOADERS.delete(saved)
    assert list(models.LoaderProcess.objects.values_list("config", "config_name")) == [(None, "Acme")]


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        ({}, {"onRowError": "skip"}, 'Changed the handling of row errors from "stop" to "skip".'),
        ({}, {"source": {"dateOrder": "DMY"}}, 'Set the date order to "DMY".'),
        ({"adapter": "a"}, {}, 'Removed the adapter (was "a").'),
        ({}, {"guards": {"maxDeletePercent": 0}}, "Changed the max delete percent from 50 to 0."),
        ({}, {"federatedMappings": {"name": "Title"}}, 'Set the mapping for "name" to "Title".'),
        (
            {"federatedMappings": {"a": "x", "b": "y"}},
            {"federatedMappings": {"b": "y", "a": "x"}},
            'Moved the mapping for "b" up.',
        ),
        (
            {"conditionalColumns": [column("a", 1)]},
            {"conditionalColumns": [column("a", True)]},
            'Changed the conditional column "a".',
        ),
        (
            {"conditionalColumns": [column("a", 1), column("b", 1)]},
            {"conditionalColumns": [column("b", 1), column("a", 1)]},
            "Changed the order of the conditional columns.",
        ),
    ],
)
def test_changes_are_described(old, new, sentence):
    assert LOADERS.changes(config(**old).dump(), config(**new).dump()) == [sentence]

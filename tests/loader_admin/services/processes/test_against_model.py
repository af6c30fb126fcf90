"""Random loads, corrections, priorities, conversions and undos leave the catalog equal to a plain model."""

import os
import random
from dataclasses import replace

import pytest

from loader_admin.models import LoaderConfig
from loader_admin.models.processes import RESOLUTION
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds.rewrites import start_rewrite
from pipeline.catalog.rewrites.resolve import NewPriorities
from tests.loader_admin.services.processes.model import Model
from tests.loading import command, configure, finish, load, stored

SEEDS = range(*map(int, os.environ.get("MODEL_SEEDS", "4").split()))
STEPS = 40
IDS = "ABCD"
LOADERS = {
    "maker": {},
    "dealer": {"whenMissing": "delete", "matchOn": ["ean"]},
    "outlet": {"whenMissing": {"values": {"stock": 0, "brand": None}}, "emptyCells": "keep"},
}
VALUES = {"name": ["Jar", "Urn"], "price": [4, 5, 6], "brand": ["Kiln", "Loom"], "stock": [0, 1, 2], "width": [40, 405]}


class Session:
    """Does each step to both the product and the model."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.model = Model(LOADERS)
        self.processes = []
        self.log = []

    def step(self):
        steps = [self.load] * 6 + [self.undo] * 4 + [self.correct] * 2
        process = self.random.choice([*steps, self.release, self.delete, self.prioritize, self.convert])()
        if process is None:
            return
        if process.status == "AWAITING_REVIEW":
            actions.approve(process, None)
            finish(process)
        self.processes.append(process)
        assert (process.status, process.failure) == ("COMPLETED", {}), "\n".join(self.log)
        assert self.stored() == self.model.catalog(), "\n".join(self.log)

    def note(self, *words):
        self.log.append(f"{len(self.processes)}: {' '.join(map(str, words))}")

    def stored(self):
        settings = self.model.settings
        found = {}
        for sku, values in stored().items():
            found[sku] = {slug: values[slug] for slug in VALUES if slug in values}
            if "width" in values:
                assert values["width"]["unit"] == settings["unit"]
                found[sku]["width"] = round(values["width"]["value"] * {"mm": 1, "cm": 10}[settings["unit"]], 6)
            if "stock" in values:
                assert isinstance(values["stock"], str) == (settings["stock"] == "string")
                found[sku]["stock"] = int(values["stock"])
        return found

    def value(self, slug):
        return self.random.choice([*VALUES[slug], *([] if slug == "name" else [None])])

    def load(self):
        loader = self.random.choice(list(LOADERS))
        ids = self.random.sample(IDS, self.random.randint(1, len(IDS)))
        slugs = [
            slug for slug in VALUES if self.random.random() < 0.6 or (slug == "name" and set(ids) - self.model.ids())
        ]
        rows = {sku: {slug: self.value(slug) for slug in slugs} for sku in ids}
        lines = [",".join([sku, *map(cell, cells, cells.values())]) for sku, cells in rows.items()]
        self.note(loader, rows)
        self.model.load(loader, rows)
        return load("\n".join([",".join(["sku", *slugs]), *lines, ""]), loader)

    def correct(self):
        if shown := sorted(self.model.catalog()):
            sku, slug = self.random.choice(shown), self.random.choice(list(VALUES))
            value = self.value(slug)
            self.note("correct", sku, slug, value)
            self.model.correct(sku, slug, value)
            return command("edit", sku, f"{slug}={cell(slug, value)}")
        return None

    def release(self):
        corrected = [(key[0], key[3]) for key in self.model.words if key[2] == "correction"]
        if releasable := sorted(pair for pair in corrected if not self.model.is_deleted(pair[0])):
            sku, slug = self.random.choice(releasable)
            self.note("release", sku, slug)
            self.model.release(sku, slug)
            return command("edit", sku, "--release", slug)
        return None

    def delete(self):
        if ids := sorted(self.model.ids()):
            sku = self.random.choice(ids)
            restores = self.model.is_deleted(sku)
            self.note("restore" if restores else "delete", sku)
            self.model.set_deleted(sku, not restores)
            return command("delete", sku, *["--restore"] * restores)
        return None

    def prioritize(self):
        loader = self.random.choice(list(LOADERS))
        given = {"priority": self.random.randint(0, 2), "propertyPriorities": self.random.choice([{}, {"price": 3}])}
        request = NewPriorities.parse({"loader": LoaderConfig.objects.get(name=loader).pk, **given})
        self.note("prioritize", loader, given)
        self.model.change(loader, {key: value for key, value in given.items() if value})
        return finish(start_rewrite(RESOLUTION, request, None))

    def convert(self):
        key, slug, flag, forms = self.random.choice(
            [("unit", "width", "--unit", {"mm", "cm"}), ("stock", "stock", "--type", {"number", "string"})]
        )
        (form,) = forms - {self.model.settings[key]}
        self.note("convert", slug, form)
        self.model.change(key, form)
        return command("convert", "item:product", slug, flag, form)

    def undo(self):
        numbers = [number for number, process in enumerate(self.processes) if not actions.why_not_undo(process)]
        numbers = [number for number in numbers if self.model.can_undo(number)]
        if not numbers:
            return None
        number = self.random.choice(numbers[-5:])
        self.note("undo", number)
        self.model.undo(number)
        return finish(actions.undo(self.processes[number], None))


def cell(slug, value):
    return "" if value is None else f"{value} mm" if slug == "width" else str(value)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_catalog_always_equals_the_model(seed, products, settings):
    if seed % 4 == 3:
        settings.LIMITS = replace(settings.LIMITS, chunk_rows=2)
    for name, config in LOADERS.items():
        configure(name, **config)
    session = Session(seed)
    for _ in range(STEPS):
        session.step()

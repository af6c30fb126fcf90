"""The rules for several suppliers, corrections and undo, written plainly over dictionaries."""

from copy import deepcopy
from dataclasses import dataclass, field

PERSON = "person"
# The slug under which a source says that an entity exists.
EXISTS = "(exists)"
FILE, MISSING, CORRECTION, DELETION = "file", "missing", "correction", "deletion"


@dataclass
class Process:
    """`before` and `after` are all the words. `said` has the id and slug of each cell that a load's file gave."""

    before: dict
    after: dict
    loader: str | None = None
    said: set = field(default_factory=set)
    settings: tuple | None = None  # a setting's key, and its value before and after
    is_undone: bool = False


class Model:
    def __init__(self, loaders):
        self.loaders = loaders
        # By id, source, kind and slug: the value, and the number of the process that last said it.
        self.words = {}
        self.settings = {"unit": "mm", "stock": "number"} | {name: {} for name in loaders}
        self.names = {}  # as last shown
        self.processes = []

    def catalog(self):
        found = {}
        for sku in self.ids():
            if not self.is_deleted(sku):
                values = {slug: self.shown(sku, slug) for slug in ("price", "brand", "stock", "width")}
                found[sku] = {slug: value for slug, value in values.items() if value is not None}
                found[sku]["name"] = self.names[sku]
        return found

    def ids(self):
        return {sku for sku, _, _, slug in self.words if slug == EXISTS}

    def is_deleted(self, sku):
        return (sku, PERSON, DELETION, EXISTS) in self.words

    def shown(self, sku, slug):
        correction = self.words.get((sku, PERSON, CORRECTION, slug))
        return correction[0] if correction else self.supplied(sku, slug)

    def supplied(self, sku, slug):
        offers = []
        for loader in self.loaders:
            word = self.words.get((sku, loader, MISSING, slug)) or self.words.get((sku, loader, FILE, slug))
            own = self.settings[loader]
            if word and word[0] is not None:
                offers.append((own.get("propertyPriorities", {}).get(slug, own.get("priority", 0)), word[1], word[0]))
        return max(offers)[2] if offers else None

    def load(self, loader, rows):
        before, config = dict(self.words), self.loaders[loader]
        said = set()
        for sku, cells in rows.items():
            self._drop(sku, loader, MISSING)
            for slug, value in (cells | {EXISTS: True}).items():
                if value is not None or config.get("emptyCells") != "keep":
                    said.add((sku, slug))
                    self._say((sku, loader, FILE, slug), value)
        for sku in {sku for sku, source, _, slug in before if (source, slug) == (loader, EXISTS)} - set(rows):
            if config.get("whenMissing") == "delete":
                self._drop(sku, loader, FILE)
            elif "whenMissing" in config:
                for slug, value in config["whenMissing"]["values"].items():
                    self.words[sku, loader, MISSING, slug] = (value, len(self.processes))
        self._end(before, loader=loader, said=said)

    def correct(self, sku, slug, value):
        before = dict(self.words)
        self.words[sku, PERSON, CORRECTION, slug] = (value, len(self.processes))
        self._end(before)

    def release(self, sku, slug):
        before = dict(self.words)
        self.words.pop((sku, PERSON, CORRECTION, slug), None)
        self._end(before)

    def set_deleted(self, sku, is_deleted):
        before = dict(self.words)
        self._say((sku, PERSON, DELETION, EXISTS), is_deleted or None)
        self._end(before)

    def change(self, key, value):
        settings = (key, deepcopy(self.settings[key]), value)
        self.settings[key] = value
        self._end(dict(self.words), settings=settings)

    def can_undo(self, number):
        """A conversion is not undone past a later one of the same property."""
        key, *_ = self.processes[number].settings or [None]
        later = (one.settings[0] for one in self.processes[number + 1 :] if one.settings and not one.is_undone)
        return key not in ("unit", "stock") or key not in later

    def undo(self, number):
        process, before = self.processes[number], dict(self.words)
        if process.settings:
            self._change_back(*process.settings)
        later = [one for one in self.processes[number + 1 :] if not one.is_undone]
        changed = {key for key in process.before | process.after if process.before.get(key) != process.after.get(key)}
        for sku in {key[0] for key in changed}:
            was_there, is_there = (any(key[0] == sku for key in words) for words in (process.after, self.words))
            if is_there or not was_there:
                free = {key for key in changed if key[0] == sku and self._is_free(key, process, later)}
                self._take_back(sku, free, process)
        process.is_undone = True
        self._end(before, is_undone=True)

    def _change_back(self, key, before, after):
        if not isinstance(before, dict):
            self.settings[key] = before
            return
        now = self.settings[key] = deepcopy(self.settings[key])
        tables = [
            settings.setdefault("propertyPriorities", {}) for settings in (now, deepcopy(before), deepcopy(after))
        ]
        for (own, old, new), name in (((now, before, after), "priority"), (tables, "price")):
            if own.get(name) == new.get(name):
                own.pop(name, None)
                own.update({name: old[name]} if name in old else {})

    def _is_free(self, key, process, later):
        """Whether nothing has changed the word since, nor said it again."""
        sku, source, kind, slug = key
        wrote, today = process.after.get(key), self.words.get(key)
        has_same_value = (wrote and wrote[0]) == (today and today[0])
        stands = wrote == today if source == PERSON or kind == MISSING else has_same_value
        subject = (sku, EXISTS if kind == MISSING else slug)
        return stands and not any(one.loader == source and subject in one.said for one in later)

    def _take_back(self, sku, free, process):
        today = dict(self.words)
        for key in sorted(free, key=lambda key: key[3] == EXISTS):
            others = [other for other in self.words if other[:2] == key[:2] and other != key]
            if key in process.before:
                self.words[key] = process.before[key]
            elif key[3] != EXISTS or key[2] == DELETION or not others:
                self.words.pop(key, None)
        for loader in self.loaders:
            if (sku, loader, FILE, EXISTS) not in self.words:
                self._drop(sku, loader, FILE)
                self._drop(sku, loader, MISSING)
        is_corrected = any(key[:3] == (sku, PERSON, CORRECTION) for key in self.words)
        was_shown = (sku, PERSON, DELETION, EXISTS) not in today and any(key[0] == sku for key in today)
        if sku not in self.ids() and is_corrected and was_shown:
            self.words = today

    def _say(self, key, value):
        self.words.pop(key, None)
        if value is not None:
            self.words[key] = (value, len(self.processes))

    def _drop(self, *start):
        self.words = {key: word for key, word in self.words.items() if key[: len(start)] != start}

    def _end(self, before, **fields):
        ids = self.ids()
        self.words = {
            (sku, source, kind, slug): word
            for (sku, source, kind, slug), word in self.words.items()
            if sku in ids and not (kind == CORRECTION and word[0] == self.supplied(sku, slug))
        }
        for sku in ids:
            self.names[sku] = self.shown(sku, "name") or self.names[sku]
        self.processes.append(Process(before, dict(self.words), **fields))

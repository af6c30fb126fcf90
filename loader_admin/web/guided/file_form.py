"""The form of the guided first load's first page."""

from typing import Any

from django import forms
from django.http import QueryDict

from loader_admin.infra.errors import errors_at
from loader_admin.models import Feed
from loader_admin.services.assist.guided.files import members_of, names_in_use, supplier_name, with_proposed_layout
from loader_admin.web.guided.forms import UNCHOSEN, offer, open_choice
from pipeline.core.names import fold, free_name, quote
from pipeline.definitions.source import ALL_SHEETS, Source
from pipeline.formats.reading import Peek
from pipeline.formats.text import ENCODING_NAMES
from pipeline.suggest.layout import HEADINGS_COLUMN

_DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar"}
_LAYOUT = ("header_row", "headings", "fill_down")


class NamesField(forms.MultipleChoiceField):
    """Ticks among names that are known only once the file has been read under them."""

    def valid_value(self, value: Any) -> bool:
        return True


class FileForm(forms.Form):
    """The supplier's name, and the settings by which the file is read."""

    supplier = forms.CharField(max_length=150, error_messages={"required": "Give the supplier a name."})
    member = open_choice("File in the archive")
    sheet = NamesField(label="Sheets", required=False)
    encoding = open_choice("Encoding")
    delimiter = open_choice("Delimiter")
    header_row = forms.IntegerField(required=False, min_value=0, max_value=1_000_000)
    headings = open_choice("Headings between products")
    fill_down = NamesField(label="Cells to fill down", required=False)
    # What the layout on the page was proposed for.
    shown_member = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    shown_sheets = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)

    def __init__(self, feed: Feed, given: QueryDict) -> None:
        """Proposes the layout where `given` has none yet, or has it for another file or other sheets."""
        data = given.copy()
        data.setdefault("supplier", supplier_name(feed))
        super().__init__(data)
        self._feed = feed
        self._given = data
        self.is_valid()
        is_other_file = data.get("shown_member") != data.get("member", "")
        self.is_proposed = is_other_file or data.get("shown_sheets") != self._sheets_shown
        if self.is_proposed and not self.errors.keys() - {"supplier"}:
            outdated = (*_LAYOUT, "sheet") if is_other_file else _LAYOUT
            self._propose(outdated if "shown_member" in data else ())

    def _propose(self, outdated: tuple[str, ...]) -> None:
        kept = {name: value for name, value in self.source.for_reading().items() if name not in outdated}
        source = with_proposed_layout(self._feed, Source.parse(kept))
        sheets = [source.sheet] if isinstance(source.sheet, str) else source.sheet
        self._given.setlist("sheet", list(sheets or ()))
        self._given.setlist("fill_down", list(source.fill_down))
        self._given["header_row"] = "" if source.header_row is None else str(source.header_row)
        self._given["headings"] = source.headings or ""
        self._given["shown_member"] = source.member or ""
        self._given["shown_sheets"] = self._sheets_shown
        self.full_clean()

    @property
    def _sheets_shown(self) -> str:
        return "/".join(sorted(self._given.getlist("sheet")))

    def clean_supplier(self) -> str:
        name = self.cleaned_data["supplier"]
        if fold(name) in names_in_use():
            raise forms.ValidationError(f"There is already a loader or an adapter called {quote(name)}.")
        return name

    def clean_sheet(self) -> str | list[str]:
        """`*` gives way to a sheet that is ticked after it, and takes the place of those before."""
        sheets: list[str] = self.cleaned_data["sheet"]
        if ALL_SHEETS in sheets and len(sheets) > 1:
            was_ticked = self._given.get("shown_sheets") == ALL_SHEETS
            sheets = [name for name in sheets if (name != ALL_SHEETS) == was_ticked]
        return sheets[0] if len(sheets) == 1 else sheets

    def clean(self) -> None:
        self.source = Source()
        given = {name: self.cleaned_data.get(name) for name in Source().for_reading()}
        with errors_at(self, None, {name: name for name in self.fields}):
            self.source = Source.parse({name: value for name, value in given.items() if value or value == 0})

    def show(self, found: Peek | None) -> None:
        """Offers the settings that this kind of file has, or all of them for one that cannot be read."""
        self.settings = []
        if len(members := members_of(self._feed)) > 1:
            offer(self, "member", UNCHOSEN | {name: name for name in members})
            self.settings.append(self["member"])
        for name, labels in {"encoding": ENCODING_NAMES, "delimiter": _DELIMITERS}.items():
            used = str(found.used.get(name, "")) if found else ""
            is_detected = used and not getattr(self.source, name)
            offer(self, name, {"": f"{labels.get(used, used)} (detected)" if is_detected else "Detect it", **labels})
            if used or self[name].errors or not (found or (members and not self.source.member)):
                self.settings.append(self[name])

        ticked = self._given.getlist("sheet")
        sheets = {name: name for name in (found.sheets if found else ticked)}
        offer(self, "sheet", sheets | {ALL_SHEETS: "All with such a table"} if len(sheets) > 1 or ticked else {})
        names = [*filter(None, found.names)] if found else []
        offer(self, "fill_down", {name: name for name in (*self.source.fill_down, *names)})
        column = self.source.headings or free_name(HEADINGS_COLUMN, set(map(fold, names)), key=fold)
        offer(self, "headings", {"": "None, or pass over them", column: f"Make them a column, {column}"})

"""The decimal mark that any of a file's columns shows, whatever becomes of that column."""

from collections.abc import Mapping

from pipeline.core.table import Kind, Table

_LAST_ROW = 1000  # looking further would slow every large file
_NUMBER = r"^[-€$£ ]{0,3}[0-9][0-9.,]*(?: ?[€$£])?$"
_GROUPED = {".": r"[0-9],[0-9]{3}\.[0-9]", ",": r"[0-9]\.[0-9]{3},[0-9]"}
_CENTS = {".": r"^[^.,]+\.[0-9]{2}[^0-9.,]*$", ",": r"^[^.,]+,[0-9]{2}[^0-9.,]*$"}


class LooseMarks:
    """The decimal marks in a file's first rows. Only prices in a column of nothing but numbers count."""

    def __init__(self, marks: Mapping[str, str] | None = None) -> None:
        self._marks = {header: set(found) for header, found in (marks or {}).items()}
        self._worded: set[str] = set()

    @property
    def agreed(self) -> str | None:
        """The mark, if all the columns that show one agree."""
        marks = set().union(*self._marks.values())
        return marks.pop() if len(marks) == 1 else None

    def survey(self, table: Table, delimiter: str | None) -> None:
        if not table.height or table.rows[0] > _LAST_ROW:
            return
        for header, column in table.slice(0, int((table.rows <= _LAST_ROW).sum())).columns.items():
            if header in self._worded:
                continue
            text = column.text.filter(column.is_kind(Kind.RAW)).drop_nulls()
            if not text.head(1).str.contains(_NUMBER).all() or not text.str.contains(_NUMBER).all():
                self._worded.add(header)
                self._marks.pop(header, None)
                continue
            for mark in set(".,") - self._marks.get(header, set()):
                # Among semicolons, `31.10` is as likely a code or a day.
                has_cents = mark == "," or delimiter == ","
                if text.str.contains(f"{_GROUPED[mark]}|{_CENTS[mark]}" if has_cents else _GROUPED[mark]).any():
                    self._marks.setdefault(header, set()).add(mark)

    def dump(self) -> dict[str, str]:
        return {header: "".join(sorted(found)) for header, found in sorted(self._marks.items())}

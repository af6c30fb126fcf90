"""How a file is to be read, where it does not say so itself."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from pipeline.core.currencies import check_currency
from pipeline.core.names import quote
from pipeline.core.units import check_unit
from pipeline.definitions.base import Definition, FieldError, Name, Text

ALL_SHEETS = "*"


def one_character(delimiter: str) -> str:
    """The delimiter that a setting means. Raises ValueError."""
    delimiter = "\t" if delimiter.lower() in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
        raise ValueError("The delimiter is one character, such as , ; | or the word tab.")
    return delimiter


def _sheet_name(name: Any, *path: int) -> str:
    if not isinstance(name, str | int | float) or not str(name).strip():
        raise FieldError("This must be a sheet's name or its place.", *path)
    return str(name)


class Source(Definition):
    """The source settings of a loader or an adapter. What they leave open is worked out from the file."""

    member: Name | None = None
    encoding: Name | None = None
    delimiter: Annotated[Text, AfterValidator(one_character)] | None = None
    header_row: int | None = Field(default=None, ge=0)
    sheet: Name | tuple[Name, ...] | None = None
    headings: Name | None = None
    fill_down: tuple[Name, ...] = ()
    decimal_separator: Literal[".", ","] | None = None
    date_order: Literal["DMY", "MDY"] | None = None
    units: dict[Name, Name] = {}
    currency: Name | None = None
    exchange_rates: dict[Name, Annotated[float, Field(gt=0)]] = {}
    empty_values: list[Name] = []

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            raise ValueError(f"{quote(encoding)} is not a text encoding. Try utf-8, utf-16 or cp1252.") from None
        return encoding

    @field_validator("sheet", mode="before")
    @classmethod
    def _sheet_names(cls, sheet: Any) -> Any:
        """Checked here, since a choice of types would report each fault once for each type."""
        if sheet is None:
            return None
        if not isinstance(sheet, list | tuple):
            return _sheet_name(sheet)
        names = tuple(_sheet_name(name, place) for place, name in enumerate(sheet))
        if ALL_SHEETS in names:
            raise FieldError(f"{ALL_SHEETS} means every sheet, so it stands alone, not in a list.")
        return names or None

    @field_validator("units")
    @classmethod
    def _known_units(cls, units: dict[str, str]) -> dict[str, str]:
        return {header: check_unit(unit) for header, unit in units.items()}

    @field_validator("exchange_rates")
    @classmethod
    def _known_currencies(cls, rates: dict[str, float]) -> dict[str, float]:
        return {check_currency(currency): rate for currency, rate in rates.items()}

    @property
    def has_several_sheets(self) -> bool:
        """Whether a workbook's sheets are read as one table."""
        return self.sheet == ALL_SHEETS or isinstance(self.sheet, tuple)

    def for_reading(self) -> dict[str, Any]:
        """The settings that decide what a file's rows and columns are."""
        settings = {"member", "encoding", "delimiter", "header_row", "sheet", "headings", "fill_down"}
        return self.model_dump(include=settings)

    def over(self, weaker: "Source") -> "Source":
        """These settings, with `weaker` filling the gaps."""
        joined = {"units": weaker.units | self.units, "exchangeRates": weaker.exchange_rates | self.exchange_rates}
        return Source.model_validate(weaker.dump() | self.dump() | joined)

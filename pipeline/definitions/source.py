"""How a file is to be read, where it does not say so itself."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from pipeline.core.currencies import check_currency
from pipeline.core.names import quote
from pipeline.core.units import check_unit
from pipeline.definitions.base import Definition, Name, Text


def one_character(delimiter: str) -> str:
    """The delimiter that a setting means. Raises ValueError."""
    delimiter = "\t" if delimiter.lower() in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
        raise ValueError("The delimiter is one character, such as , ; | or the word tab.")
    return delimiter


class Source(Definition):
    """The source settings of a loader or an adapter. What they leave open is worked out from the file."""

    member: Name | None = None
    encoding: Name | None = None
    delimiter: Annotated[Text, AfterValidator(one_character)] | None = None
    header_row: int | None = Field(default=None, ge=1)
    sheet: Name | None = None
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

    @field_validator("units")
    @classmethod
    def _known_units(cls, units: dict[str, str]) -> dict[str, str]:
        return {header: check_unit(unit) for header, unit in units.items()}

    @field_validator("exchange_rates")
    @classmethod
    def _known_currencies(cls, rates: dict[str, float]) -> dict[str, float]:
        return {check_currency(currency): rate for currency, rate in rates.items()}

    def for_reading(self) -> dict[str, Any]:
        """The settings that decide what a file's rows and columns are."""
        return self.model_dump(include={"member", "encoding", "delimiter", "header_row", "sheet"})

    def over(self, weaker: "Source") -> "Source":
        """These settings, with `weaker` filling the gaps."""
        joined = {"units": weaker.units | self.units, "exchangeRates": weaker.exchange_rates | self.exchange_rates}
        return Source.model_validate(weaker.dump() | self.dump() | joined)

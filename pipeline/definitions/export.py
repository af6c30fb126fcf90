"""A saved export: which entities, in which format, and where the file goes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from pipeline.core.currencies import check_currency
from pipeline.core.table import Scalar
from pipeline.definitions.base import Definition, Name, Text, Value
from pipeline.definitions.clauses import check_clause
from pipeline.definitions.entity_types import Label, TypePath
from pipeline.definitions.remote import DeliverDefinition
from pipeline.definitions.secrets import check_header_value, write_only
from pipeline.expressions import is_expression

SHORTEST_PULL_SECRET = 20


class Filters(Definition):
    """The catalog's filters, under the names that they have in its address."""

    search: Text = ""
    loader: Text = ""
    id: Text = ""
    parent: Text = ""
    where: list[Annotated[Text, AfterValidator(check_clause)]] = []
    property: Text = ""
    value: Text = ""
    assortment: Text = ""
    project: Text = ""
    show: Text = ""
    missing_since: Text = ""

    @field_validator("where", mode="before")
    @classmethod
    def _one_is_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given


class ExportDefinition(Definition):
    """A file that is made from the catalog again and again."""

    name: Label
    type_path: TypePath = "item"
    filters: Filters = Field(default_factory=Filters)
    format: Literal["csv", "xlsx", "jsonl", "shopify", "woocommerce", "google"] = "csv"
    # For each header: a property, an expression, or a fixed value.
    columns: dict[Name, Value] = {}
    # Of the prices whose property has none.
    currency: Annotated[Name, AfterValidator(check_currency)] | None = None
    deliver: DeliverDefinition | None = None
    pull_secret: Text | None = write_only()

    @field_validator("format", mode="before")
    @classmethod
    def _in_any_case(cls, given: object) -> object:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("pull_secret")
    @classmethod
    def _hard_to_guess(cls, secret: str) -> str:
        if 0 < len(secret.strip()) < SHORTEST_PULL_SECRET:
            raise ValueError(
                f"This secret opens the file to anyone, so give it {SHORTEST_PULL_SECRET} characters or more."
            )
        return check_header_value(secret)


def fixed_text(source: Scalar) -> str | None:
    """The text of a column that is the same in every row, which is written in quotes: `'new'`."""
    if not isinstance(source, str) or is_expression(source):
        return None
    text = source.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else None


def names_a_property(source: Scalar) -> bool:
    """Whether a column's source is a plain name, and so neither an expression nor a fixed value."""
    return isinstance(source, str) and bool(source) and not is_expression(source) and fixed_text(source) is None

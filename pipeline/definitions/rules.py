"""The rules that work out a column: an adapter's transform rules, and a loader's conditional columns."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import AfterValidator, Field, model_validator

from pipeline.core.table import Scalar, literal_cell
from pipeline.definitions.base import Definition, FieldError, Name, Text, Value
from pipeline.definitions.entity_types import check_pattern
from pipeline.expressions import check_syntax, is_expression

Op = Literal[
    "set_value",
    "copy",
    "copy_link",
    "split",
    "concatenate",
    "prepend",
    "append",
    "find_replace",
    "regex_replace",
    "uppercase",
    "lowercase",
    "slugify",
    "truncate",
    "math",
    "lookup",
    "conditional",
]
Operation = Literal[
    "add", "subtract", "multiply", "divide", "percentage_add", "round", "ceil", "floor", "ending", "at_least"
]

# Beside `op`, `field` and `when`: the keys that each operation needs, and those that it may have.
KEYS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "set_value": (("value",), ()),
    "copy": (("from",), ()),
    "copy_link": (("from",), ()),
    "split": (("from", "part"), ("separator",)),
    "concatenate": (("fields",), ("separator",)),
    "prepend": (("value",), ()),
    "append": (("value",), ()),
    "find_replace": (("find",), ("replace",)),
    "regex_replace": (("find",), ("replace",)),
    "uppercase": ((), ()),
    "lowercase": ((), ()),
    "slugify": ((), ()),
    "truncate": (("length",), ()),
    "math": (("operation",), ("value", "from")),
    "lookup": (("table", "from"), ("operation",)),
    "conditional": ((), ("conditions", "default")),
}
_MOST_DECIMALS = 12
_GROUP = re.compile(r"\$\$|[$\\](\d+)|\$\{(\w+)\}|(?:\$|\\g)<(\w+)>|(\$&)|\$")


def _checked(source: str) -> str:
    check_syntax(source)
    return source


def _checked_if_expression(value: Scalar) -> Scalar:
    return _checked(str(value)) if is_expression(value) else value


Expression = Annotated[Name, AfterValidator(_checked)]
ValueOrExpression = Annotated[Value, AfterValidator(_checked_if_expression)]


class Condition(Definition):
    """A value, and the JavaScript condition under which it is chosen."""

    conditional: Expression
    value: ValueOrExpression


class ConditionalColumn(Definition):
    """A column that a loader works out for each row from a copy, conditions and a default."""

    to_property: Name
    from_property: Name | None = None
    conditions: list[Condition] = []
    default: ValueOrExpression = None

    @model_validator(mode="after")
    def _gives_a_value(self) -> Self:
        if self.from_property is None and not self.conditions and self.default is None:
            raise FieldError("Give a column to copy, a condition or a default.", "default")
        return self


class TransformRule(Definition):
    """One change to one column, in every row or only `when` a condition holds."""

    op: Op
    field: Name
    when: Expression | None = None
    value: Value = None
    from_column: Name | None = Field(default=None, alias="from")
    fields: list[Name] = []
    separator: Text = " "
    part: int | None = Field(default=None, ge=1, le=1_000)
    find: Text = ""
    replace: Text = ""
    length: int | None = Field(default=None, ge=1, le=1_000_000)
    operation: Operation | None = None
    table: Name | None = None
    conditions: list[Condition] = []
    default: ValueOrExpression = None

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        checked = super()._check_keys(data)  # type: ignore[operator]
        if isinstance(data, dict) and data.get("op") == "set_value" and "value" in data:
            return {"value": ""} | checked  # a null value empties the cell
        return checked

    @model_validator(mode="after")
    def _keys_fit_op(self) -> Self:
        needed, optional = KEYS[self.op]
        given = self.dump()
        for key in given.keys() - {"op", "field", "when", *needed, *optional}:
            raise FieldError(f"A {self.op} rule has no {key}.", key)
        for key in set(needed) - given.keys():
            raise FieldError("This needs a value.", key)
        if self.op == "conditional" and not self.conditions and self.default is None:
            raise FieldError("Give a condition or a default.", "default")
        if self.op == "split" and not self.separator:
            raise FieldError("Give the text that stands between the parts.", "separator")
        if self.op == "set_value" and is_expression(self.value):
            try:
                check_syntax(str(self.value))
            except ValueError as error:
                raise FieldError(str(error), "value") from None
        elif self.op == "regex_replace":
            self._check_pattern()
        elif self.op == "math":
            self._check_operand()
        elif self.op == "lookup" and self.operation in ("round", "ceil", "floor"):
            raise FieldError("A lookup's value cannot be used for rounding. Choose another calculation.", "operation")
        return self

    @property
    def operand_column(self) -> str | None:
        """The column that it calculates with. A lookup's `from` holds keys instead."""
        return self.from_column if self.op == "math" else None

    @property
    def number(self) -> Decimal | None:
        """A math rule's `value` as a number, if it is one."""
        text = literal_cell(self.value)[0] or ""
        return Decimal(text) if re.fullmatch(r"[-+]?(\d+(\.\d+)?|\.\d+)", text, re.ASCII) else None

    @property
    def replacement(self) -> str:
        r"""`replace` as Polars wants it. `$1`, `\1` and `${name}` are groups, and any other `$` is itself."""
        return _GROUP.sub(_in_polars_form, self.replace)

    def _check_pattern(self) -> None:
        try:
            groups = pl.Series([""]).str.extract_groups(check_pattern(self.find)).struct.fields
        except ValueError as error:
            raise FieldError(str(error), "find") from None
        known = {*groups, *map(str, range(len(groups) + 1))}
        for name in map(_group_name, _GROUP.finditer(self.replace)):
            if name and name not in known:
                raise FieldError(f"The pattern has no group {name}. For a dollar sign, write $$.", "replace")

    def _check_operand(self) -> None:
        given = [key for key, value in {"value": self.value, "from": self.from_column}.items() if value is not None]
        if self.value is not None and self.number is None:
            raise FieldError("This must be a number, with a point before its decimals.", "value")
        if self.operation in ("ceil", "floor"):
            for key in given:
                raise FieldError(f"{self.operation} gives a whole number, and takes no {key}.", key)
        elif self.operation == "round":
            decimals = self.number or Decimal(0)
            if self.from_column or decimals != int(decimals) or abs(decimals) > _MOST_DECIMALS:
                raise FieldError(f"Give the number of decimals, at most {_MOST_DECIMALS}.", "value")
        elif self.operation == "ending" and (self.from_column or self.number is None or self.number < 0):
            raise FieldError("Give the ending as a number, such as 0.99.", "value")
        elif len(given) != 1:
            raise FieldError("Give either a number or a column to take it from.", "value")


def _group_name(found: re.Match[str]) -> str | None:
    """The group that a `$` or a backslash in a replacement stands for, if any."""
    return "0" if found[4] else found[1] or found[2] or found[3]


def _in_polars_form(found: re.Match[str]) -> str:
    name = _group_name(found)
    return f"${{{name}}}" if name else "$$"

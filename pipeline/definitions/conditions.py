"""Conditions and the values that they choose."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from pipeline.core.table import Scalar
from pipeline.definitions.base import Definition, FieldError, Name, Value
from pipeline.expressions import check_syntax, columns_named, is_expression


def _checked(source: str) -> str:
    check_syntax(source)
    return source


def _checked_if_expression(value: Scalar) -> Scalar:
    return _checked(str(value)) if is_expression(value) else value


Expression = Annotated[Name, AfterValidator(_checked)]
ValueOrExpression = Annotated[Value, AfterValidator(_checked_if_expression)]


class Condition(Definition):
    conditional: Expression
    value: ValueOrExpression


class ConditionalColumn(Definition):
    to_property: Name
    from_property: Name | None = None
    conditions: list[Condition] = []
    default: ValueOrExpression = None

    @model_validator(mode="after")
    def _gives_a_value(self) -> Self:
        if self.from_property is None and not self.conditions and self.default is None:
            raise FieldError("Give a column to copy, a condition or a default.", "default")
        return self

    def inputs(self) -> list[str]:
        """The columns that it reads."""
        return [*self.ingredients(), *(name for one in self.conditions for name in columns_named(one.conditional))]

    def ingredients(self) -> list[str]:
        """The columns that its value is made from."""
        values = [self.default, *(condition.value for condition in self.conditions)]
        return [*filter(None, [self.from_property]), *columns_in(values)]


def columns_in(values: Iterable[Scalar]) -> list[str]:
    return [name for value in values if is_expression(value) for name in columns_named(str(value))]

"""Conditions and the values that they choose."""

from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from pipeline.core.table import Scalar
from pipeline.definitions.base import Definition, FieldError, Name, Value
from pipeline.expressions import check_syntax, is_expression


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

"""What all definitions share: camelCase keys, text taken as typed, and errors that point at a field."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from pipeline.core.names import did_you_mean, quote

Path = tuple[str | int, ...]
_NULL_WORDS = {"", "~", "null"}
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,15})?", re.ASCII)


class Bare(str):
    """An unquoted YAML scalar. Only the field that receives it knows whether `007` or `NO` is text."""


class FieldError(ValueError):
    """Raised by a validator to blame a field below the one being validated."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong with a definition, and the keys that lead to it."""

    path: Path
    message: str

    def __str__(self) -> str:
        place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in self.path)
        return f"{place.lstrip('.')}: {self.message}" if place else self.message


class Invalid(Exception):
    """A definition was refused. Forms show each problem beside the field that its path names."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems

    @classmethod
    def at(cls, message: str, *path: str | int) -> Self:
        """One problem, at this path."""
        return cls(Problem(path, message))

    def under(self, *path: str | int) -> "Invalid":
        """The same problems, for a definition that lies at this path within a larger one."""
        return Invalid(*(Problem((*path, *problem.path), problem.message) for problem in self.problems))


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, str):
        # Encoding refuses a lone surrogate, which JSON can spell but nothing can store.
        return unicodedata.normalize("NFC", value.encode().decode().replace("\x00", ""))
    return value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("This needs a value.")
    return text.strip()


def _as_scalar(value: Any) -> Any:
    """Give an unquoted YAML scalar its type. A number counts only if it is spelt as Python would spell it."""
    if isinstance(value, Bare):
        if value in _NULL_WORDS:
            return None
        if value in ("true", "false"):
            return value == "true"
        number_type = float if "." in value else int
        if _PLAIN_NUMBER.fullmatch(value) and str(number_type(value)) == value:
            return number_type(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("This must be a finite number.")
    if isinstance(value, str):
        return _as_text(value)
    if value is not None and not isinstance(value, int | float):
        raise ValueError("This must be a single value: text, a number, true or false.")
    return value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_filled)]
Value = Annotated[bool | int | float | str | None, BeforeValidator(_as_scalar)]


class Definition(BaseModel):
    """The base of all that people define: immutable, and strict about its keys."""

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, frozen=True, defer_build=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        """Refuse unknown keys with a hint, and take an optional key that is null as not given."""
        if not isinstance(data, dict):
            return data
        by_alias = {field.alias or name: field for name, field in cls.model_fields.items()}
        kept = {}
        for key, value in data.items():
            field = by_alias.get(key) or cls.model_fields.get(key)
            if field is None:
                hint = did_you_mean(str(key), by_alias, cutoff=0)
                raise FieldError(f"{quote(str(key))} is not a known key.{hint}", str(key))
            is_null = value is None or (isinstance(value, Bare) and value in _NULL_WORDS)
            if field.is_required() or not is_null:
                kept[key] = value
        return kept

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Validate data from a form, the API or a set-up file. Raises `Invalid`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise Invalid(*map(_problem, error.errors())) from None

    def dump(self) -> dict[str, Any]:
        """The JSON form that `parse` reads, without the keys that hold their default."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


_PLAIN_MESSAGES = {
    "missing": "This needs a value.",
    "string_type": "This must be text.",
    "model_type": "This must be a set of keys with values.",
    "dict_type": "This must be a set of keys with values.",
    "list_type": "This must be a list.",
    "tuple_type": "This must be a list.",
}


def _problem(error: Any) -> Problem:
    """One of pydantic's errors, in words for people."""
    path = tuple(part for part in error["loc"] if part != "[key]")
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, ValueError):
        return Problem((*path, *getattr(cause, "path", ())), str(cause))
    reworded = error["msg"].replace("Input", "This", 1)
    return Problem(path, _PLAIN_MESSAGES.get(error["type"], f"{reworded}."))

"""How a definition's single values are written in a text box, so that each reads back as itself."""

import json
import math

from pipeline.core.table import Scalar
from pipeline.expressions import is_expression


def read_value(text: str, *, typed: bool) -> Scalar:
    """The value that a text box spells. `"12"` is text, and where the field is `typed`, `12` is a number."""
    if is_expression(text) or text.lstrip().startswith("["):
        return text
    try:
        value: Scalar = json.loads(text)
    except ValueError:
        return text
    if _as_json(value) != text or (isinstance(value, float) and not math.isfinite(value)):
        return text
    return value if typed or isinstance(value, str) else text


def spell_value(value: Scalar, *, typed: bool) -> str:
    """The text that `read_value` reads as this value."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return _as_json(value) if typed else _as_json(value).removesuffix(".0")
    # A blank box means "not given", and browsers rewrite carriage returns.
    reads_back = value and "\r" not in value and read_value(value, typed=typed) == value
    return value if reads_back or is_expression(value) else _as_json(value)


def _as_json(value: Scalar) -> str:
    return json.dumps(value, ensure_ascii=False)

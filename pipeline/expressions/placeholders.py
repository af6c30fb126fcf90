"""Turns each `{column}` into a variable, so that a cell is always a value and never code."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from pipeline.table import Scalar

_PLACEHOLDER = re.compile(r"\{(?!\s|[0-9,]*\})([^{}]+)\}")
# For a name that the plain form cannot hold, such as one with braces. It is a JSON string.
_QUOTED_PLACEHOLDER = re.compile(r'\{"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-fA-F]{4})+"\}')
_ESCAPE = re.compile(r"\\(?:[pP]\{[^{}]*\}|u\{[0-9a-fA-F]+\}|.)", re.DOTALL)
_COMMENT = re.compile(r"//[^\n\r\u2028\u2029]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TOKEN = re.compile(r"[\w$]+|\+\+|--|.", re.DOTALL)
_FLAGS = re.compile(r"[a-z]*")
_ASSIGNMENT = re.compile(r"\s*=(?![=>])")
# After one of these words a slash opens a pattern. After any other it divides.
_BEFORE_VALUE = frozenset({"return", "typeof", "case", "in", "of", "void", "delete", "throw", "else", "do", "new"})


@dataclass(frozen=True)
class Script:
    code: str
    columns: tuple[str, ...]

    @property
    def parameters(self) -> str:
        return ", ".join(map(_variable, range(len(self.columns))))


def is_expression(value: Scalar) -> bool:
    """Whether a `value` or `default` is JavaScript rather than a literal."""
    return isinstance(value, str) and "{" in value


def columns_named(source: str) -> list[str]:
    return list(translate(source).columns)


@lru_cache(maxsize=512)
def translate(source: str) -> Script:
    """Raises ValueError for the mistakes that JavaScript itself would let through."""
    translator = _Translator(source)
    try:
        return Script(translator.code(), tuple(translator.columns))
    except RecursionError:
        raise ValueError("This expression is nested too deeply.") from None


def _variable(position: int) -> str:
    return f"__cell{position}"


class _Translator:
    """Knows just enough JavaScript to tell code from strings, templates, patterns and comments."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.position = 0
        self.columns: dict[str, str] = {}

    def code(self, in_template: bool = False) -> str:
        parts = []
        depth = 0
        after_value = False
        while self._peek():
            if self._take(_COMMENT):
                parts.append(" ")
                continue
            if variable := self._placeholder():
                if _ASSIGNMENT.match(self.source, self.position):
                    raise ValueError("A single = cannot follow a column. To compare, write ===.")
                parts.append(f" {variable} ")
                after_value = True
                continue
            token = self._take(_TOKEN)
            depth += (token == "{") - (token == "}")
            if in_template and depth < 0:
                break
            if token in "'\"":
                token = self._string(token)
            elif token == "`":
                token = self._template()
            elif token == "/" and not after_value:
                parts.append(self._pattern())
                after_value = True
                continue
            parts.append(token)
            if not token.isspace() and token not in ("++", "--"):
                after_value = token not in _BEFORE_VALUE and (token[-1].isalnum() or token[-1] in "_$)]}'\"`")
        return "".join(parts)

    def _string(self, mark: str) -> str:
        parts = [mark]
        has_columns = False
        while self._peek() not in ("", mark):
            if variable := self._placeholder():
                parts.append(f"{mark} + __text({variable}) + {mark}")
                has_columns = True
            else:
                parts.append(self._character())
        literal = "".join(parts) + self._character()
        return f"({literal})" if has_columns else literal

    def _template(self) -> str:
        parts = ["`"]
        while self._peek() not in ("", "`"):
            interpolates = self.source.startswith("${", self.position)
            self.position += interpolates
            if variable := self._placeholder():
                parts.append(f"${{__text({variable})}}")
            elif interpolates:
                self.position += 1
                parts.append(f"${{{self.code(in_template=True)}}}")
            else:
                parts.append(self._character())
        return "".join(parts) + self._character()

    def _pattern(self) -> str:
        pieces: list[str] = []
        text = ""
        in_class = False
        while self._peek() and (in_class or self._peek() != "/"):
            if variable := self._placeholder():
                pieces += [json.dumps(text), f"RegExp.escape(__text({variable}))"]
                text = ""
            else:
                character = self._character()
                in_class = character == "[" or (in_class and character != "]")
                text += character
        if not self._character():
            raise ValueError("A pattern that opens with / is never closed. Put text in quotes.")
        flags = self._take(_FLAGS)
        if not pieces:
            return f"/{text}/{flags}"
        return f"RegExp({' + '.join([*pieces, json.dumps(text)])}, '{flags}')"

    def _placeholder(self) -> str | None:
        if quoted := self._take(_QUOTED_PLACEHOLDER):
            name: str = json.loads(quoted[1:-1]).encode(errors="replace").decode()  # it may spell a lone surrogate
        else:
            name = self._take(_PLACEHOLDER)[1:-1].strip()
        return self.columns.setdefault(name, _variable(len(self.columns))) if name else None

    def _character(self) -> str:
        """The next character of a literal, or a whole escape."""
        if escape := self._take(_ESCAPE):
            return escape
        character = self._peek()
        self.position += len(character)
        return character

    def _peek(self) -> str:
        return self.source[self.position : self.position + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.source, self.position)
        if not match:
            return ""
        self.position = match.end()
        return match[0]

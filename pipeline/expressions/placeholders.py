"""Turns each `{column}` into a variable, so that a cell is always a value and never code."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pipeline.core.table import Scalar
from pipeline.expressions.tokens import ReadAs, Token, grouped, written
from pipeline.expressions.uses import Inferred, Type, Uses, cell_variable, reading_variable, stop_at_empty_factors

_PLACEHOLDER = re.compile(r"\{(?!\s|[0-9,]*\})([^{}]+)\}")
# For a name that the plain form cannot hold, such as one with braces. It is a JSON string.
_QUOTED_PLACEHOLDER = re.compile(r'\{"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-fA-F]{4})+"\}')
_ESCAPE = re.compile(r"\\(?:[pP]\{[^{}]*\}|u\{[0-9a-fA-F]+\}|.)", re.DOTALL)
_COMMENT = re.compile(r"//[^\n\r\u2028\u2029]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_NUMBER = r"(?:\d[\d_]*\.?|\.\d)[\d_]*(?:[eE][-+]?\d+)?[\w$]*"
_OPERATOR = r"\+\+|--|=>|\.\.\.|\?\.(?!\d)|[=!]==?|(?:\*\*|<<|>>>?|&&|\|\||\?\?|[-+*%&|^<>])=?"
_TOKEN = re.compile(rf"{_NUMBER}|[\w$]+|{_OPERATOR}|.", re.DOTALL)
_SPACE = re.compile(r"\s+")
_EQUALS_SIGN = re.compile("=")
_FLAGS = re.compile(r"[a-z]*")
_ASSIGNMENT = re.compile(r"\s*=(?![=>])")
# After one of these words a slash opens a pattern. After any other it divides.
_BEFORE_VALUE = frozenset({"return", "typeof", "case", "in", "of", "void", "delete", "throw", "else", "do", "new"})


@dataclass(frozen=True)
class Script:
    """An expression as plain JavaScript, and what it does with each column."""

    code: str
    columns: tuple[str, ...]
    readings: tuple[tuple[int, ReadAs], ...]  # each with its column's place
    words: tuple[str, ...]  # those that it compares cells with loosely
    result: Inferred
    operands: tuple[int, ...]  # the places of the columns that it calculates with
    multiplies_cells: bool
    terms: frozenset[int]  # those that it adds to other cells
    joins: dict[tuple[int, ...], bool]  # as in `Uses`
    literals: tuple[tuple[int, str], ...]  # likewise

    @property
    def parameters(self) -> str:
        cells = map(cell_variable, range(len(self.columns)))
        return ", ".join([*cells, *(reading_variable(cell, reading) for cell, reading in self.readings)])

    @property
    def may_give_text(self) -> bool:
        """Of a kind that the file's notation applies to."""
        return bool(self.result.carriers or self.result.types & (Type.TEXT | Type.UNKNOWN))

    @property
    def writes_numbers(self) -> bool:
        return bool(self.result.types & Type.NUMERAL)


def is_expression(value: Scalar) -> bool:
    """Whether a `value` or `default` is JavaScript rather than a literal."""
    return isinstance(value, str) and "{" in value


def sources_of(conditions: Iterable[str | None], values: Iterable[Scalar]) -> list[str]:
    """All the JavaScript of a rule."""
    return [*filter(None, conditions), *(str(value) for value in values if is_expression(value))]


def texts_tested(source: str) -> list[tuple[str, str]]:
    """Each column with each text that the expression tests it to be."""
    script = translate(source)
    return [(script.columns[cell], text) for cell, text in script.literals]


def columns_named(source: str) -> list[str]:
    return list(translate(source).columns)


@lru_cache(maxsize=512)
def translate(source: str) -> Script:
    """Raises ValueError for the mistakes that JavaScript itself would let through."""
    uses = Uses()
    translator = _Translator(source, uses)
    try:
        code, result = translator.code()
        columns, readings, words = tuple(translator.columns), tuple(uses.readings), tuple(uses.words)
        operands = tuple(uses.operands)
        multiplies = uses.multiplies_cells and len(operands) > 1
        terms, literals = frozenset(uses.terms), tuple(uses.literals)
        return Script(code, columns, readings, words, result, operands, multiplies, terms, uses.joins, literals)
    except RecursionError:
        raise ValueError("This expression is nested too deeply.") from None


def _value_of(cell: int) -> str:
    return f"__given({cell_variable(cell)}, {cell})"


class _Translator:
    """Knows just enough JavaScript to tell code from strings, templates, patterns and comments."""

    def __init__(self, source: str, uses: Uses) -> None:
        self.source = source
        self.position = 0
        self.columns: dict[str, int] = {}
        self._uses = uses

    def code(self, in_template: bool = False) -> tuple[str, Inferred]:
        tokens = grouped(self._tokens(in_template))
        result = self._uses.value(tokens)
        if not in_template:
            stop_at_empty_factors(result)
            self._uses.hand_on(result)
        return written(tokens), result

    def _tokens(self, in_template: bool) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        after_value = False
        while self._peek():
            if space := self._take(_SPACE) or (self._take(_COMMENT) and " "):
                if tokens:
                    tokens[-1].space += space
                continue
            token = self._token(after_value)
            depth += (token.text == "{") - (token.text == "}")
            if in_template and depth < 0:
                break
            tokens.append(token)
            if token.text not in ("++", "--"):
                ends_value = token.text[-1].isalnum() or token.text[-1] in "_$)]}'\"`"
                is_literal = token.text[0].isdigit() or (token.text[0] == "/" and not after_value)
                after_value = is_literal or (ends_value and token.text not in _BEFORE_VALUE)
        return tokens

    def _token(self, after_value: bool) -> Token:
        if (cell := self._cell()) is not None:
            if _ASSIGNMENT.match(self.source, self.position):
                raise ValueError("A single = cannot follow a column. To compare, write ===.")
            return Token(_value_of(cell), cell, before=" ")
        text = self._take(_TOKEN)
        if text in ("'", '"'):
            cell = self._cell_before(text)
            return Token(self._string(text), cell, is_text=True)
        if text == "`":
            cell = self._cell_before(text)
            return Token(self._template(), cell, is_text=True)
        if text != "/":
            return Token(text)
        return Token(text + self._take(_EQUALS_SIGN)) if after_value else Token(self._pattern())

    def _cell_before(self, mark: str) -> int | None:
        """The cell that a literal holds and nothing else. The position stays."""
        start = self.position
        self.position += mark == "`" and self._peek() == "$"
        cell = self._cell()
        is_alone = self._peek() == mark
        self.position = start
        return cell if is_alone else None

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
                parts.append(f"${{{self.code(in_template=True)[0]}}}")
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
        cell = self._cell()
        return None if cell is None else _value_of(cell)

    def _cell(self) -> int | None:
        """The place of the column that is named next, if one is."""
        if quoted := self._take(_QUOTED_PLACEHOLDER):
            name: str = json.loads(quoted[1:-1]).encode(errors="replace").decode()  # it may spell a lone surrogate
        else:
            name = self._take(_PLACEHOLDER)[1:-1].strip()
        return self.columns.setdefault(name, len(self.columns)) if name else None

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

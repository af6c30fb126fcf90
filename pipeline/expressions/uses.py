"""Finds where an expression takes a cell for a number, a date or an option, and hands it that reading there.

Anywhere else the cell stays a string. The functions that are put in are those of readings.js.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from itertools import pairwise

from pipeline.expressions.tokens import ReadAs, Token, outline, walk, wrap

_ARITHMETIC_ASSIGNMENTS = {"-=", "*=", "/=", "%=", "**="}
_KEYWORDS = {"const", "let", "var", "return", "throw", "case", "if", "else", "for", "while", "do", "switch", "try"}
_SEPARATORS = {";", ",", "=>", "=", "+=", "||=", "&&=", "??=", "...", *_ARITHMETIC_ASSIGNMENTS, *_KEYWORDS}
_EQUALITIES = {"==", "!=", "===", "!=="}
_ORDERINGS = {"<", ">", "<=", ">="}
_PRODUCTS = {"*", "/", "%", "**"}
# The binary operators, from the loosest to the tightest.
_LEVELS = (
    {"||", "??"},
    {"&&"},
    {"|", "^", "&"},
    _EQUALITIES,
    _ORDERINGS | {"in", "instanceof"},
    {"<<", ">>", ">>>"},
    {"+", "-"},
    _PRODUCTS,
)
_PREFIXES = {"+", "-", "~", "!", "typeof", "void"}
_OPERATORS = set.union(*_LEVELS, _PREFIXES)
_NUMBER = re.compile(r"\.?\d")
_QUOTED_NUMBER = re.compile(r"-?\d[\d.,]*")
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_NUMERIC_CALL = re.compile(r"(?:Number|Math\.\w+|Date\.UTC)\(\)")
_KEEPING_ZERO = {"Number()", "Math.round()", "Math.ceil()", "Math.floor()", "Math.trunc()", "Math.abs()"}
_PARSING_CALL = re.compile(r"(?:Number\.)?parse(?:Float|Int)\(\)")
_PARSER = re.compile(r"Number|(?:Number\.)?parseFloat")
_NUMBER_TEST = re.compile(r"(?:Number\.)?is(?:NaN|Finite)\(\)")
_TEXT_SEARCH = re.compile(r"String\(\)\.toLowerCase\(\)\.(?:includes|startsWith|endsWith)\(\)")
_SAME_TEXT = {"trim", "trimStart", "trimEnd", "toString"}
_TEXT_METHODS = {"toLowerCase", "toUpperCase", "replace", "replaceAll", "slice", "substring", "join", *_SAME_TEXT}
_LOOPS = {"map", "filter", "some", "every", "find", "forEach"}
# What the builder's `is` needs, by the value that it compares with.
_BY_LITERAL = {
    ReadAs.NUMBER: re.compile(r"-?\d+(?:\.\d+)?"),
    ReadAs.MEASUREMENT: re.compile(r"-?\d+(?:\.\d+)? ?[A-Za-z]+"),
    ReadAs.DATE: re.compile(r"\d{4}-\d\d-\d\d"),
}


class Type(Flag):
    """What a piece of code can give, other than a cell."""

    NEITHER = 0
    NUMBER = auto()
    TEXT = auto()
    NUMERAL = auto()  # a text that was written from a number, and so has a decimal point
    UNKNOWN = auto()


@dataclass(frozen=True)
class Carrier:
    """Code whose value may be the cell of one of these columns."""

    tokens: Sequence[Token]
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Inferred:
    """What a piece of code may give."""

    types: Type = Type.NEITHER
    carriers: tuple[Carrier, ...] = ()
    members: tuple[Carrier, ...] = ()  # of an array that is written out
    factors: tuple[Token, ...] = ()  # the cells that make it 0, or no number, by being empty
    joined: tuple[int, ...] = ()  # the cells that a `+` has put right beside each other, or beside a number

    def __or__(self, other: "Inferred") -> "Inferred":
        return Inferred(self.types | other.types, self.carriers + other.carriers, factors=self.factors + other.factors)


_UNKNOWN = Inferred(Type.UNKNOWN)


def cell_variable(cell: int) -> str:
    return f"__cell{cell}"


def reading_variable(cell: int, reading: ReadAs) -> str:
    return f"__{reading}{cell}"


class Uses:
    """Follows JavaScript's operators closely enough to tell their operands. It changes the tokens that it is given."""

    def __init__(self) -> None:
        self.readings: dict[tuple[int, ReadAs], None] = {}
        self.words: dict[str, None] = {}  # those that `isSame` and `isOneOf` compare with
        self.operands: dict[int, None] = {}  # the cells that it calculates with, and does not just compare
        self.literals: dict[tuple[int, str], None] = {}  # each cell with each text that it is tested to be
        self.multiplies_cells = False
        self.terms: set[int] = set()  # the cells that are added to others, or taken from them
        # The cells of each `+` that looks like a sum, and whether its result is then taken for a number.
        self.joins: dict[tuple[int, ...], bool] = {}
        self._variables: dict[str, tuple[int, ...]] = {}

    def value(self, tokens: Sequence[Token]) -> Inferred:
        if not tokens:
            return Inferred()
        if len(_split(tokens, _SEPARATORS)) > 1:
            self._statements(tokens)
            return _UNKNOWN
        if any(token.text in ("?", ":") for token in tokens):
            return self._choice(tokens)
        for operators in _LEVELS:
            if places := _binary(tokens, operators):
                return self._operations(tokens, places)
        if tokens[0].text in _PREFIXES:
            return self._prefixed(tokens[0].text, self.value(tokens[1:]))
        return self._chain(tokens)

    def hand_on(self, result: Inferred) -> None:
        """For the cells that may become the value as they are."""
        for carrier in result.carriers:
            for cell in dict.fromkeys(carrier.cells):
                self.readings[cell, ReadAs.PRICED] = None
                wrap(carrier.tokens, " __priced(", f", {cell_variable(cell)}, {reading_variable(cell, ReadAs.PRICED)})")

    def _statements(self, tokens: Sequence[Token]) -> None:
        previous: Sequence[Token] = ()
        for separator, part in _split(tokens, _SEPARATORS):
            value = self.value(part)
            if separator in _ARITHMETIC_ASSIGNMENTS:
                self._calculate(value.carriers)
                self.multiplies_cells |= separator != "-=" and _varies(part)
            elif separator == "=":
                self._bind(previous, value.carriers)
            previous = part

    def _bind(self, name: Sequence[Token], carriers: Iterable[Carrier]) -> None:
        cells = tuple(cell for carrier in carriers for cell in carrier.cells)
        if cells and len(name) == 1 and _NAME.fullmatch(name[0].text):
            self._variables[name[0].text] = (*self._variables.get(name[0].text, ()), *cells)

    def _choice(self, tokens: Sequence[Token]) -> Inferred:
        parts = _split(tokens, ("?", ":"))
        result = Inferred()
        for (_, part), (following, _) in zip(parts, [*parts[1:], ("", [])], strict=True):
            value = self.value(part)
            if following != "?":
                result |= value
        return result

    def _operations(self, tokens: Sequence[Token], places: list[int]) -> Inferred:
        left = self.value(tokens[: places[0]])
        for place, end in zip(places, [*places[1:], len(tokens)], strict=True):
            right = self.value(tokens[place + 1 : end])
            operator = tokens[place].text
            if operator in _ORDERINGS | _PRODUCTS | {"-"}:
                self._taken_for_numbers(left, right)
            if operator in _EQUALITIES | _ORDERINGS:
                self._compare(tokens[:end], place, left, right)
                left = Inferred()
            else:
                left = self._operation(operator, left, right)
                self._note_pair(operator, tokens[:place], tokens[place + 1 : end])
        return left

    def _note_pair(self, operator: str, *sides: Sequence[Token]) -> None:
        if operator in _PRODUCTS:
            self.multiplies_cells |= all(map(_varies, sides))
        elif operator in ("+", "-") and all(map(_varies, sides)):
            plain = [side for side in sides if not any(token.text in _PRODUCTS for token in walk(side))]
            self.terms.update(token.cell for side in plain for token in walk(side) if token.cell is not None)

    def _operation(self, operator: str, left: Inferred, right: Inferred) -> Inferred:
        if operator in ("||", "??", "&&"):
            return right if operator == "&&" else replace(left, factors=()) | right
        if operator in ("in", "instanceof"):
            return Inferred()
        if operator == "+":
            if joined := _joined_cells(left, right):
                self.joins.setdefault(joined, False)
            return replace(_sum(left, right), joined=joined)
        self._calculate(left.carriers + right.carriers)
        return Inferred(Type.NUMBER, factors=left.factors + right.factors if operator in ("*", "/") else ())

    def _taken_for_numbers(self, *values: Inferred) -> None:
        self.joins |= {value.joined: True for value in values if value.joined}

    def _prefixed(self, operator: str, operand: Inferred) -> Inferred:
        if operator in ("+", "-", "~"):
            self._calculate(operand.carriers)
            return Inferred(Type.NUMBER, factors=() if operator == "~" else operand.factors)
        return Inferred(Type.TEXT) if operator == "typeof" else Inferred()

    def _compare(self, tokens: Sequence[Token], place: int, left: Inferred, right: Inferred) -> None:
        operator = tokens[place]
        if _has_two_statements(tokens):
            return
        is_read = False
        sides = ((left, right, tokens[place + 1 :]), (right, left, tokens[:place]))
        for own, other, others_code in sides:
            if operator.text in _EQUALITIES:
                self._note_literals(own, [token.text[1:-1] for token in others_code if token.is_text])
            if own.carriers and (readings := _compared_by(operator.text, other, others_code)):
                self._read(own.carriers, *readings)
                is_read = True
        if is_read:
            operator.before, operator.after = ', "', '", '
            wrap(tokens, " __compare(", ")")

    def _chain(self, tokens: Sequence[Token]) -> Inferred:
        """A name, a literal or a bracket, with the calls and properties that follow it."""
        length = _call_length(tokens)
        value = self._call(tokens, length) if length else self._first(tokens)
        length = length or 1
        for place, token in enumerate(tokens[length:], length):
            method = tokens[place - 1].text if token.text.startswith("(") else ""
            if token.closing:
                value = self._member(tokens[: place + 1], method, value)
            elif token.text not in (".", "?.") and not outline(tokens[place + 1 : place + 2]).startswith("("):
                value = Inferred(Type.NUMBER) if token.text == "length" else _UNKNOWN
        return value

    def _first(self, tokens: Sequence[Token]) -> Inferred:
        token = tokens[0]
        if token.cell is not None:
            return Inferred(carriers=(Carrier([token], (token.cell,)),), factors=(token,))
        if token.closing == "]":
            members = [self.value(part) for _, part in _split(token.inside, [","])]
            return Inferred(Type.UNKNOWN, members=tuple(carrier for member in members for carrier in member.carriers))
        if token.closing == ")" and len(tokens) > 1 and tokens[1].closing == ")":
            return _UNKNOWN  # a function that is called at once, which `_member` looks into
        if token.closing:
            value = self.value(token.inside)
            return value if token.closing == ")" else _UNKNOWN
        if token.is_text:
            return Inferred(Type.TEXT)
        if _NUMBER.match(token.text):
            return Inferred(Type.NUMBER)
        if token.text in self._variables:
            return Inferred(Type.UNKNOWN, (Carrier([token], self._variables[token.text]),))
        return Inferred() if token.text in ("null", "undefined", "true", "false") else _UNKNOWN

    def _member(self, tokens: Sequence[Token], method: str, owner: Inferred) -> Inferred:
        """`tokens` end in a bracket, which holds the arguments of `method` or an index."""
        inside = tokens[-1].inside
        if len(tokens) == 2 and tokens[0].closing == tokens[1].closing == ")":
            arguments = [self.value(part) for _, part in _split(inside, [","])]
            for name, argument in zip(_parameters(tokens[0].inside), arguments, strict=False):
                self._bind(name, argument.carriers)
            self.value(tokens[0].inside)
            return _UNKNOWN
        if method == "map" and _PARSER.fullmatch(outline(inside)):
            self._calculate(owner.members, ReadAs.NUMBER if outline(inside) == "Number" else ReadAs.QUANTITY)
        elif method in _LOOPS:
            self._bind(_parameters(inside)[0], owner.members)
        self.value(inside)
        if method in ("toFixed", "toPrecision") or (method in _TEXT_METHODS and _is_worked_out(owner)):
            return Inferred(Type.NUMERAL, factors=owner.factors)
        if method in _SAME_TEXT and owner.carriers:
            return _carried_by(tokens, owner)
        if method == "filter" and outline(inside) == "Boolean":
            return owner
        return Inferred(Type.TEXT) if method in _TEXT_METHODS else _UNKNOWN

    def _call(self, tokens: Sequence[Token], length: int) -> Inferred:
        """Of the function that the first `length` tokens name and call."""
        call, brackets = outline(tokens[:length]), tokens[length - 1]
        code = [part for _, part in _split(brackets.inside, [","])]
        arguments = [self._argument(part) for part in code]
        first = arguments[0]
        if _NUMERIC_CALL.fullmatch(call) or call in ("asNumber()", "parseFloat()"):
            self._taken_for_numbers(*arguments)
        if _NUMERIC_CALL.fullmatch(call) or (call == "newDate()" and len(code) > 1):
            self._calculate([carrier for argument in arguments for carrier in argument.carriers])
            factors = first.factors if call in _KEEPING_ZERO else ()
            return _UNKNOWN if call == "newDate()" else Inferred(Type.NUMBER, factors=factors)
        if _PARSING_CALL.fullmatch(call):
            if len(code) == 1 or outline(code[1]) == "10":
                self._calculate(first.carriers, ReadAs.QUANTITY)
            return Inferred(Type.NUMBER)
        if _NUMBER_TEST.fullmatch(call) and len(code) == 1 and code[0] and code[0][0].text != "...":
            self._read(() if call.startswith("Number") else first.carriers, ReadAs.NUMBER)
            wrap(code[0], " __orNaN(() => (", "))")
            return Inferred()
        match call:
            case "asNumber()" if len(code) > 1:
                self._read(first.carriers, ReadAs.MEASUREMENT)
                return Inferred(Type.NUMBER)
            case "asNumber()":
                self._calculate(first.carriers)
                return Inferred(Type.NUMBER)
            case "asDate()":
                self._read(first.carriers, ReadAs.DATE)
                return Inferred(Type.TEXT)
            case "newDate()" | "Date.parse()" if first.carriers:
                self._read(first.carriers, ReadAs.DATE)
                wrap(code[0], " __moment(", ")")
            case "isSame()" | "isOneOf()":
                self._match(first, [token for part in code[1:] for token in walk(part)])
                return Inferred()
            case "String()" if first.carriers and _TEXT_SEARCH.fullmatch(outline(tokens)):
                self._read(first.carriers, ReadAs.NAMES)
                tokens[0].text = "__searched"
            case "String()" if _is_worked_out(first):
                return Inferred(Type.NUMERAL)
            case "String()":
                return _carried_by(tokens[:length], first)
        return _UNKNOWN

    def _argument(self, tokens: Sequence[Token]) -> Inferred:
        if tokens and tokens[0].text == "...":
            return Inferred(Type.UNKNOWN, self.value(tokens[1:]).members)
        return self.value(tokens)

    def _match(self, value: Inferred, compared: Iterable[Token]) -> None:
        literals = [token.text[1:-1] if token.is_text else token.text for token in compared]
        self.words |= dict.fromkeys(literals)
        self._note_literals(value, literals)
        fitting = [reading for reading, form in _BY_LITERAL.items() if any(map(form.fullmatch, literals))]
        self._read(value.carriers, ReadAs.NAMES, ReadAs.WORDS, *fitting)

    def _note_literals(self, value: Inferred, texts: Sequence[str]) -> None:
        cells = [cell for carrier in value.carriers for cell in carrier.cells]
        self.literals |= dict.fromkeys((cell, text) for cell in cells for text in texts)

    def _calculate(self, carriers: Sequence[Carrier], reading: ReadAs = ReadAs.NUMBER) -> None:
        self.operands |= dict.fromkeys(cell for carrier in carriers for cell in carrier.cells)
        self._read(carriers, reading)

    def _read(self, carriers: Iterable[Carrier], *readings: ReadAs) -> None:
        for carrier in carriers:
            for cell in dict.fromkeys(carrier.cells):
                self.readings |= dict.fromkeys((cell, reading) for reading in readings)
                given = ", ".join(f"{reading}: {reading_variable(cell, reading)}" for reading in readings)
                wrap(carrier.tokens, " __read(", f", {cell_variable(cell)}, {{ {given} }})")


def stop_at_empty_factors(result: Inferred) -> None:
    """So that `{cost} * 2` gives no price of 0 for a row without a cost."""
    for token in result.factors if result.types & (Type.NUMBER | Type.NUMERAL) else ():
        token.text = f"__filled({token.text}, {token.cell})"


def _compared_by(operator: str, other: Inferred, others_code: Sequence[Token]) -> list[ReadAs]:
    """What must be known of a cell to compare it with `other`."""
    may_be_number = bool(other.types & (Type.NUMBER | Type.UNKNOWN))
    literal = outline(others_code)[1:-1] if len(others_code) == 1 and others_code[0].is_text else None
    if operator in _EQUALITIES:
        if literal == "":
            return [ReadAs.BLANK]
        if may_be_number:
            return [ReadAs.NUMBER]
        return [ReadAs.NUMBER_IF_COMPARED] if other.carriers else []
    if other.carriers:
        return [ReadAs.NUMBER, ReadAs.MEASUREMENT, ReadAs.DATE]
    may_be_text = bool(other.types & (Type.TEXT | Type.UNKNOWN))
    may_be_date = may_be_text if literal is None else bool(_BY_LITERAL[ReadAs.DATE].match(literal))
    may_be_number |= may_be_text if literal is None else bool(_QUOTED_NUMBER.fullmatch(literal))
    return [ReadAs.NUMBER] * may_be_number + [ReadAs.DATE] * may_be_date


def _sum(left: Inferred, right: Inferred) -> Inferred:
    types = left.types | right.types
    if left.carriers or right.carriers:
        # A cell that an earlier rule worked out is a number, and so is its sum.
        return Inferred(Type.TEXT) if types & Type.TEXT else Inferred(Type.TEXT | Type.UNKNOWN)
    if types & Type.TEXT and types & (Type.NUMBER | Type.NUMERAL):
        return Inferred(Type.NUMERAL)
    return Inferred(types)


def _joined_cells(*sides: Inferred) -> tuple[int, ...]:
    """The cells of a `+`, if each of its sides is a cell, a number or another such `+`."""
    if not all(side.carriers or side.joined or side.types == Type.NUMBER for side in sides):
        return ()
    cells = [cell for side in sides for carrier in side.carriers for cell in carrier.cells]
    return (*cells, *(cell for side in sides for cell in side.joined))


def _varies(tokens: Sequence[Token]) -> bool:
    """Whether the code holds a cell, or a name that may stand for one."""
    return any(token.cell is not None or _NAME.fullmatch(token.text) for token in walk(tokens))


def _is_worked_out(value: Inferred) -> bool:
    return value.types == Type.NUMBER and not value.carriers


def _carried_by(tokens: Sequence[Token], source: Inferred) -> Inferred:
    """For code that gives a cell's text back as it is."""
    cells = tuple(cell for carrier in source.carriers for cell in carrier.cells)
    return Inferred(carriers=(Carrier(tokens, cells),), factors=source.factors) if cells else Inferred(Type.TEXT)


def _split(tokens: Sequence[Token], separators: Collection[str]) -> list[tuple[str, list[Token]]]:
    """Each part, with the separator before it."""
    parts: list[tuple[str, list[Token]]] = [("", [])]
    for token in tokens:
        is_property = outline(parts[-1][1][-1:]) in (".", "?.")
        if token.text in separators and not is_property:
            parts.append((token.text, []))
        else:
            parts[-1][1].append(token)
    return parts


def _binary(tokens: Sequence[Token], operators: Collection[str]) -> list[int]:
    """The places of those that follow a value."""
    return [
        place
        for place in range(1, len(tokens) - 1)
        if tokens[place].text in operators and tokens[place - 1].text not in _OPERATORS | {".", "?."}
    ]


def _call_length(tokens: Sequence[Token]) -> int:
    """How many tokens a leading `name(…)`, `Name.name(…)` or `new Name(…)` has, or 0."""
    for place, token in enumerate(tokens[:4]):
        if token.closing:
            is_call = re.fullmatch(r"(?:[A-Z]\w*\.)?[A-Za-z]\w*\(\)", outline(tokens[: place + 1]))
            return place + 1 if is_call else 0
    return 0


def _parameters(function: Sequence[Token]) -> list[list[Token]]:
    head = function[1:2] if function and function[0].text == "function" else function[:1]
    return [part for _, part in _split(head[0].inside if head and head[0].closing else head, [","])]


def _has_two_statements(tokens: Sequence[Token]) -> bool:
    """Whether a value follows another with no operator between, as after `if (…)` or a line without semicolon."""
    links = _OPERATORS | {".", "?.", "new", "++", "--"}
    return any(
        first.text not in links and second.text not in links and second.closing not in (")", "]")
        for first, second in pairwise(tokens)
    )

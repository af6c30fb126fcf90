"""An expression's code in pieces, grouped by their brackets, and what they can ask to know of a cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

_CLOSING = {"(": ")", "[": "]", "{": "}"}


class ReadAs(StrEnum):
    """What an expression is told about a cell, beside its text."""

    NUMBER = "number"
    NUMBER_IF_COMPARED = "numberIfCompared"  # the same, but needed only if another cell is a number
    QUANTITY = "quantity"  # a number, with its unit if the cell names one
    MEASUREMENT = "measurement"  # the same, with the column's unit for a bare number
    DATE = "date"
    NAMES = "names"  # each member's key and label, if it is an option
    WORDS = "words"  # the words for yes or no that it equals
    BLANK = "blank"  # whether it is among the `emptyValues`
    PRICED = "priced"  # its text with its column's currency, where it becomes the value of a number


@dataclass
class Token:
    """A word, an operator or a literal, or else a bracket with all that is inside it."""

    text: str
    cell: int | None = None  # the place of the column whose cell this is, bare or alone between quotes
    is_text: bool = False
    inside: list["Token"] = field(default_factory=list)
    closing: str = ""
    # Code that is put around it, and the white space that follows.
    before: str = ""
    after: str = ""
    space: str = ""


def grouped(tokens: Iterable[Token]) -> list[Token]:
    """Brackets that do not match stay as they are, for the engine to refuse."""
    top = Token("")
    open_brackets = [top]
    for token in tokens:
        bracket = open_brackets[-1]
        if token.text == _CLOSING.get(bracket.text):
            bracket.text += bracket.space
            bracket.closing, bracket.space = token.text, token.space
            open_brackets.pop()
            continue
        bracket.inside.append(token)
        if token.text in _CLOSING:
            open_brackets.append(token)
    return top.inside


def written(tokens: Sequence[Token]) -> str:
    return "".join(
        f"{token.before}{token.text}{written(token.inside)}{token.closing}{token.after}{token.space}"
        for token in tokens
    )


def outline(tokens: Sequence[Token]) -> str:
    """The code without spaces and without what is in brackets, as in `Math.max()`."""
    return "".join(token.text[0] + token.closing if token.closing else token.text for token in tokens)


def walk(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from walk(token.inside)


def wrap(tokens: Sequence[Token], before: str, after: str) -> None:
    tokens[0].before = before + tokens[0].before
    tokens[-1].after += after

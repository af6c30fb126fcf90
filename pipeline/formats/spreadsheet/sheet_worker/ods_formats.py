"""The number formats of an ods, spelled as an xlsx would have them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .notes import is_telling
from .parts import END, START, TEXT, Event

_DATA_STYLES = ("number-style", "percentage-style", "currency-style", "text-style")
_MOST_DIGITS = 30


@dataclass
class _DataStyle:
    code: str = ""
    others: list[tuple[str, str]] = field(default_factory=list)  # a condition, and the style for values that meet it


def telling_formats(stream: Iterable[Event]) -> dict[str, str]:
    """The formats that say more than the value, by the name of each cell style that has one."""
    data_styles: dict[str, _DataStyle] = {}
    cell_styles: dict[str, dict[str, str]] = {}
    remaining = iter(stream)
    for event, tag, attributes in remaining:
        name = attributes.get("style:name", "")
        if event == START and tag in _DATA_STYLES:
            data_styles[name] = _read_data_style(tag, remaining)
        elif event == START and tag == "style" and attributes.get("style:family") == "table-cell":
            cell_styles[name] = attributes
    codes = {name: _code(_data_style_name(name, cell_styles), data_styles) for name in cell_styles}
    return {name: code for name, code in codes.items() if is_telling(code)}


def _data_style_name(name: str, cell_styles: dict[str, dict[str, str]]) -> str:
    """A cell style's own data style, else the one that it inherits."""
    seen = set()
    while name in cell_styles and name not in seen:
        if own := cell_styles[name].get("style:data-style-name"):
            return own
        seen.add(name)
        name = cell_styles[name].get("style:parent-style-name", "")
    return ""


def _code(name: str, data_styles: dict[str, _DataStyle]) -> str:
    style = data_styles.get(name, _DataStyle())
    sections = [f"[{test}]{data_styles[other].code}" for test, other in style.others if other in data_styles]
    return ";".join([*sections, style.code])


def _read_data_style(kind: str, remaining: Iterator[Event]) -> _DataStyle:
    style = _DataStyle()
    for event, tag, attributes in remaining:
        if (event, tag) == (END, kind):
            break
        if event != START:
            continue
        if tag == "number":
            style.code += _digits(attributes, remaining)
        elif tag == "text":
            literal = _literal(_text(tag, remaining))
            style.code += literal.replace("\\%", "%", 1) if kind == "percentage-style" else literal
        elif tag == "currency-symbol":
            style.code += f"[${_text(tag, remaining)}]"
        elif tag == "map":
            test = attributes.get("style:condition", "").removeprefix("value()").replace("!=", "<>")
            style.others.append((test, attributes.get("style:apply-style-name", "")))
        else:
            style.code += {"scientific-number": "0.00E+00", "fraction": "# ?/?", "text-content": "@"}.get(tag, "")
    return style


def _digits(number: dict[str, str], remaining: Iterator[Event]) -> str:
    """The placeholders of a `number` element, with the texts that it has between them."""
    embedded = {}
    for event, tag, attributes in remaining:
        if (event, tag) == (END, "number"):
            break
        if (event, tag) == (START, "embedded-text"):
            embedded[_count(attributes.get("number:position"))] = _literal(_text(tag, remaining))
    zeros = _count(number.get("number:min-integer-digits"))
    whole = ""
    for position in range(max([zeros, *(position + 1 for position in embedded), 1])):
        whole = ("0" if position < zeros else "#") + embedded.get(position, "") + whole
    if number.get("number:grouping") == "true":
        whole = "#," + whole
    decimals = "0" * _count(number.get("number:decimal-places"))
    thousands = number.get("number:display-factor", "").count("000")
    return whole + ("." + decimals if decimals else "") + "," * thousands


def _count(stated: str | None) -> int:
    return min(int(stated or 0), _MOST_DIGITS)


def _text(tag: str, remaining: Iterator[Event]) -> str:
    text = ""
    for event, content, _ in remaining:
        if (event, content) == (END, tag):
            break
        if event == TEXT:
            text += content
    return text


def _literal(text: str) -> str:
    return "".join(f"\\{character}" for character in text)

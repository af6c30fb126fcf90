"""What a column of a nested file is called for short."""

import re

from pipeline.core.selectors import parse_selector

# These stand for what holds them: `weight.value`, `images.src`.
_STANDS_FOR_ITS_PARENT = re.compile(r"value|amount|#text|text|src|href")
# These only wrap a product's own fields.
_WRAPPER = re.compile(
    r"(?:\w+_)?(?:details?|data|info|attributes|fields|properties|general|main|dimensions?)|node"
    r"|(?:variant|variation|product|article|item|offer|sku)s?"
)


def own_name(column: str) -> str:
    """The last name of a path, without its prefix or `@`."""
    return column.rpartition(".")[2].rpartition(":")[2].removeprefix("@")


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def short_name(column: str, row_list: str = "") -> str:
    """A column's last name, after that of what holds it unless that is a wrapper or the list of the rows.

    `g:price` is `price`, `ARTICLE_DETAILS.EAN` is `EAN`, and `images.width` is `images width`.
    """
    selector = parse_selector(column)
    path, _, last = (selector.path if selector else column).rpartition(".")
    parent, last = own_name(path), own_name(last)
    if not parent or f"{row_list}.".startswith(f"{path}.") or _WRAPPER.fullmatch(parent.lower()):
        return last or column
    return parent if _STANDS_FOR_ITS_PARENT.fullmatch(last.lower()) else f"{parent} {last}"

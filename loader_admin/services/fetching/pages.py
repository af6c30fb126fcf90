"""Telling a feed from what a server sends in its place with a good status: a login page, an error or nothing."""

import json
import re
from pathlib import Path, PurePath

from loader_admin.infra.outbound.terms import TransferFault
from pipeline.core.names import quote

_START_BYTES = 256 * 1024
_LARGEST_ERROR = 2_000
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf|\s|<\?xml[^>]*>|<!--.*?-->)*+"
    rb"<(!doctype html|html|head|body|meta|title|script|form|div|h[1-6]|br|p|pre|b|span|center|font)[\s/>]",
    re.IGNORECASE | re.DOTALL,
)
_PASSWORD_FIELD = re.compile(rb"<input[^>]{0,500}type\s*=\s*[\"']?password", re.IGNORECASE)
_XML_ERROR = re.compile(rb"\s*(<\?xml[^>]*>)?\s*<errors?[\s>]", re.IGNORECASE)
_ERROR_KEYS = {"error", "errors", "message", "msg", "detail"}
_ONE_LINE = re.compile(rb"\s*[A-Za-z][ -~]{0,300}\s*")
# Programs really do save tables as web pages, under these names.
_MAY_BE_A_PAGE = (".xls", ".html", ".htm")


def check_is_feed(path: Path, name: str) -> None:
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    if what := _what_else(start, PurePath(name).suffix.lower()):
        raise TransferFault(f"{quote(name)} is {what}, so it was not loaded.")


def _what_else(start: bytes, suffix: str) -> str:
    if not start.strip():
        return "empty"
    if _WEB_PAGE.match(start):
        if _PASSWORD_FIELD.search(start):
            return "a login page, and no product file"
        if suffix not in _MAY_BE_A_PAGE or b"<table" not in start.lower():
            return "a web page, such as an error or login page, and no product file"
    if len(start) <= _LARGEST_ERROR and (_XML_ERROR.match(start) or _is_json_error(start)):
        return "an error message, and no product file"
    if _ONE_LINE.fullmatch(start):
        return "one line of text, such as an error message, and no product file"
    return ""


def _is_json_error(content: bytes) -> bool:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return False
    if not isinstance(document, dict):
        return False
    others = {key: value for key, value in document.items() if key not in _ERROR_KEYS}
    return not _holds_a_list(others) and any(document.get(key) for key in _ERROR_KEYS)


def _holds_a_list(value: object) -> bool:
    """Products may also stand in an object, by their ids."""
    if isinstance(value, dict):
        are_records = len(value) > 1 and all(isinstance(member, dict) for member in value.values())
        return are_records or any(map(_holds_a_list, value.values()))
    return isinstance(value, list) and bool(value)

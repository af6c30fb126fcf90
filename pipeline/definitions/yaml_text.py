"""Definitions as YAML or JSON text.

YAML is built from the parser's events, because PyYAML's loaders guess types, let a repeated key win
silently, and know no limit on nesting or aliases.
"""

import json
from collections.abc import Iterator
from typing import Any, NoReturn

import yaml

from pipeline.core.limits import Limits, size_text
from pipeline.core.names import quote
from pipeline.definitions.base import Bare, Invalid

_STRING_TAG = "tag:yaml.org,2002:str"


def read_yaml(data: bytes | str, limits: Limits) -> Any:
    """Read YAML or JSON as dicts, lists and text, or raise `Invalid`. Unquoted YAML scalars are `Bare`."""
    raw = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    if len(raw) > limits.setup_bytes:
        raise Invalid.at(f"This is larger than {_size_limit(limits)}.")
    # JSON is not quite a subset of YAML: its `null` is never text, and it escapes emoji differently.
    try:
        return _read_json(raw, limits)
    except (ValueError, RecursionError):
        pass  # The YAML parser reads it, or says on which line it is wrong.
    try:
        return _DocumentBuilder(raw, limits).document()
    except yaml.MarkedYAMLError as error:
        raise Invalid.at(_syntax_message(error)) from None
    except yaml.reader.ReaderError as error:
        line = raw.count(b"\n", 0, error.position) + 1
        raise Invalid.at(f"Line {line}: This is not plain text ({error.reason}). Save the file as UTF-8.") from None


def write_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.CSafeDumper):
    """Writes every value out in full, without anchors."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_multi_representer(str, lambda dumper, text: dumper.represent_str(str(text)))


def _size_limit(limits: Limits) -> str:
    return f"the limit of {size_text(limits.setup_bytes)} for a set-up file"


def _syntax_message(error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    return (
        f"Line {line}: This is not valid YAML or JSON ({error.problem}{context}). Indent with spaces, close each "
        "bracket and quote, and put quotes around a value that starts with { or holds a colon."
    )


def _read_json(raw: bytes, limits: Limits) -> Any:
    """Raises ValueError also for a repeated key and for deep nesting, whose line the YAML parser can give."""
    document = json.loads(raw, object_pairs_hook=_distinct_members)
    json.dumps(document, ensure_ascii=False).encode()  # Refuses an escape that is half of a character.
    if _depth(document) > limits.document_depth:
        raise ValueError("nested too deeply")
    return document


def _distinct_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("repeated key")
    return members


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    members = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_depth, members), default=0)


def _refuse(event: Any, message: str) -> NoReturn:
    raise Invalid.at(f"Line {event.start_mark.line + 1}: {message}")


class _DocumentBuilder:
    """Builds a document from the parser's events.

    Aliases share their anchor's value, so their expanded size is only counted and never built.
    """

    def __init__(self, raw: bytes, limits: Limits) -> None:
        self.events: Iterator[Any] = yaml.parse(raw, Loader=yaml.CSafeLoader)
        self.limits = limits
        self.size = len(raw)
        self.position = 0
        self.anchors: dict[str, tuple[Any, int]] = {}

    def document(self) -> Any:
        """The one document of the text, or None if it is empty."""
        documents: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, depth=0)
                if value == "":
                    continue
                if documents:
                    _refuse(event, "A second document starts here. Remove the --- and join the two.")
                documents.append(value)
        return documents[0] if documents else None

    def _value(self, event: Any, depth: int) -> Any:
        self.position = event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        size_before = self.size
        value: Any
        if event.tag not in (None, _STRING_TAG):
            _refuse(event, f"The tag {quote(event.tag)} is not supported. Put quotes around text that starts with !.")
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else Bare(event.value)
        elif depth >= self.limits.document_depth:
            _refuse(event, f"This is nested more deeply than the limit of {self.limits.document_depth} levels.")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            own_size = self.position - event.start_mark.index
            self.anchors[event.anchor] = value, own_size + self.size - size_before
        return value

    def _members(self) -> Iterator[Any]:
        for event in self.events:
            self.position = event.end_mark.index
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            _refuse(event, f"No complete value above is marked &{event.anchor}. Put quotes around text with a *.")
        value, size = self.anchors[event.anchor]
        self.size += size
        if self.size > self.limits.setup_bytes:
            _refuse(event, f"With its aliases expanded, this is larger than {_size_limit(self.limits)}.")
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._members():
            key = self._value(event, depth)
            value = self._value(next(self.events), depth)
            if not isinstance(key, str):
                _refuse(event, "A key must be text. Put quotes around a value that starts with { or [.")
            if isinstance(key, Bare) and key == "<<":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        _refuse(event, "Only sets of keys can be merged with <<.")
                    merged.update({name: item for name, item in source.items() if name not in merged})
            elif key in own:
                _refuse(event, f"The key {quote(key)} is given twice. Remove one, or join the two.")
            else:
                own[str(key)] = value
        return merged | own

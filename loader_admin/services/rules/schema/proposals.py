"""Slugs and keys made from the labels that people type."""

import re
import unicodedata


def property_slug(label: str) -> str:
    """`Net weight (kg)` gives `netWeightKg`, which an expression can name."""
    return "".join(word.capitalize() if index else word for index, word in enumerate(_words(label)))


def hyphenated_slug(label: str) -> str:
    """`Men's shoes` gives `mens-shoes`."""
    return "-".join(_words(label))


def _words(label: str) -> list[str]:
    text = re.sub("['’]", "", unicodedata.normalize("NFC", label))
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())

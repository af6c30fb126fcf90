"""Warnings that stored step results may hold. A load today has a row error in their place."""

from pipeline.core.issues import IssueKind

_ADVICE = "Only older loads have this warning. Mend the cell and load the file again."

COLOR_MISMATCH = IssueKind("color-mismatch", "A color's hex and RGB values disagree", _ADVICE)
DAMAGED_NUMBER = IssueKind("damaged-number", "A spreadsheet may have damaged a code", _ADVICE)
ERROR_CELL = IssueKind("error-cell", "Spreadsheet error in a cell", _ADVICE)
UNSAVED_FORMULAS = IssueKind("unsaved-formulas", "Formulas without values", _ADVICE)

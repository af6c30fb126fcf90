"""What a spreadsheet shows in place of a value. No property can read it, in whatever format it comes."""

import polars as pl

from pipeline.core.issues import quoted
from pipeline.core.table import only

# The spreadsheet reader's text for a formula that was never calculated.
UNCALCULATED = "#UNCALCULATED!"
# A sheet that is saved as CSV has its errors in the language of its program.
_ERRORS = (
    "N/A NV N/B N/D I/T SAKNAS! PUUTTUU! Н/Д DIV/0! DEEL/0! ¡DIV/0! DZIEL/0! DIVISION/0! ДЕЛ/0! VALUE! WERT! VALEUR! "
    "WAARDE! VALOR! ¡VALOR! VALORE! ARG! VÄRDEFEL! VERDI! VÆRDI! ЗНАЧ! REF! BEZUG! VERW! ¡REF! RIF! ADR! REFERENS! "
    "ССЫЛКА! NAME? NOM? NAAM? NOME? ¿NOMBRE? NAZWA? NAMN? NAVN? ИМЯ? NUM! ZAHL! NOMBRE! GETAL! ¡NUM! NÚM! LICZBA! "
    "ЧИСЛО! NULL! NUL! LEEG! ¡NULO! ПУСТО! SPILL! CALC! ERROR! UNCALCULATED! "
    "YOK SAYI/0! BÖL/0! DEĞER! BAŞV! AD? SAYI! BOŞ! TAŞMA! HIÁNYZIK ZÉRÓOSZTÓ! ÉRTÉK! HIV! NÉV? SZÁM! NULLA! "
    "NENÍ_K_DISPOZICI DĚLENÍ_NULOU! HODNOTA! ODKAZ! NÁZEV? ČÍSLO! NEDOSTUPNÝ DELENIENULOU! NÁZOV? JAKO/0! ARVO! "
    "VIITTAUS! NIMI? LUKU! TYHJÄ! Δ/Υ ΔΙΑΙΡ./0! ΔΙΑΙΡ/0! ΤΙΜΗ! ΑΝΑΦ! ΟΝΟΜΑ? ΑΡΙΘ! ΚΕΝΟ! PUUTTUU N/DISP REFERENCE! "
    "OGILTIGT! SKÄRNING! NULO! NULLO! ZERO! ÜBERLAUF! KALK!"
)
_SHEET_ERROR = rf"^(?:#(?:{'|'.join(map(pl.escape_regex, _ERRORS.split()))}|#{{4,}})|Err:5[0-9][0-9])$"
_BEGINS_LIKE_ONE = (pl.first().str.starts_with("#") | pl.first().str.starts_with("Err:")).fill_null(False)


def is_sheet_error(text: pl.Series) -> pl.Series:
    """A null-free mask of the cells that hold a spreadsheet's error, also as a list of one."""
    may_be = text.to_frame().select(_BEGINS_LIKE_ONE).to_series()
    # The long pattern costs several times as much, and few columns need it.
    return text.str.contains(_SHEET_ERROR).fill_null(False) if may_be.any() else may_be


def sheet_error_faults(text: pl.Series) -> pl.Series:
    """Why each cell with a spreadsheet's error cannot be read, and null for the others."""
    errors = only(text, is_sheet_error(text))
    faults = quoted(errors) + " is a spreadsheet's error, not a value. Mend the formula and save the file again."
    uncalculated = "The cell's formula was never calculated. Open the file in a spreadsheet program and save it again."
    return faults.set(errors.eq_missing(UNCALCULATED), uncalculated)

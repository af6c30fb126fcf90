"""Calamine reads the error cells of an xlsx or an ods as empty. Respelled as text, they read as they show."""

import io
import re
import zipfile

from .parts import whole_rows

# The look-ahead keeps a match inside a tag.
_SPELLINGS = {
    re.compile(rb' t="e"(?=[^<>]*>)'): b' t="str"',
    re.compile(rb' office:string-value="" calcext:value-type="error"(?=[^<>]*>)'): b"",
}


def _is_sheet(part: zipfile.ZipInfo) -> bool:
    return part.filename == "content.xml" or ("worksheets" in part.filename and part.filename.endswith(".xml"))


def has_errors(archive: zipfile.ZipFile) -> bool:
    errors = False
    for part in archive.infolist():
        with archive.open(part) as opened:  # reading to the end proves the declared size, by the checksum
            for piece in whole_rows(opened):
                if _is_sheet(part) and not errors:
                    errors = any(spelling.search(piece) for spelling in _SPELLINGS)
    return errors


def with_errors_as_text(archive: zipfile.ZipFile) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for part in archive.infolist():
            with archive.open(part) as original, target.open(part.filename, "w") as written:
                for piece in whole_rows(original):
                    for spelling, as_text in _SPELLINGS.items() if _is_sheet(part) else ():
                        piece = spelling.sub(as_text, piece)
                    written.write(piece)
    copy.seek(0)
    return copy

"""Small workbooks in each format."""

import io
import re
import struct
import zipfile

import xlsxwriter


def xlsx(*sheets, edit=None, **options):
    """A cell is a value, or a value and its format: a code, or the number of a built-in one."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd.mm.yyyy hh:mm", **options}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for at, row in enumerate(rows):
                for place, cell in enumerate(row):
                    if isinstance(cell, tuple):
                        sheet.write(at, place, cell[0], workbook.add_format({"num_format": cell[1]}))
                    else:
                        sheet.write(at, place, cell)
        if edit:
            edit(workbook.worksheets())
    return content.getvalue()


def respelled(content, part, *replacements):
    """The workbook as another program might write it. Each replacement is a pattern and what it becomes."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as original, zipfile.ZipFile(copy, "w") as archive:
        for name in original.namelist():
            text = original.read(name).decode()
            for pattern, replacement in replacements if part in name else ():
                text, count = re.subn(pattern, replacement, text)
                assert count, pattern
            archive.writestr(name, text)
    return copy.getvalue()


def ods(*rows, name="Prices", styles="", columns=""):
    """A row is its cells, or its attributes and its cells."""
    described = (row if isinstance(row, tuple) else ("", row) for row in rows)
    body = "".join(f"<table:table-row {attributes}>{cells}</table:table-row>" for attributes, cells in described)
    table = f'<table:table table:name="{name}">{columns}{body}</table:table>'
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content>{styles}<office:body>{table}</office:body></office:document-content>",
        )
    return content.getvalue()


def xls(*cell_records, book_records=()):
    """A compound file of one FAT sector, one directory sector and a Workbook stream of eight."""

    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return name.ljust(64, b"\0") + struct.pack("<HBBiii36xiQ", len(name), kind, 1, -1, -1, child, start, size)

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    end = record(0x0A, b"")
    stream = begin(5) + b"".join(record(*about) for about in book_records)
    sheet_start = len(stream) + 17
    stream += record(0x85, struct.pack("<IHBB", sheet_start, 0, 1, 0) + b"S") + end
    stream += begin(0x10) + b"".join(record(*cell) for cell in cell_records) + end
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    fat = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return (
        header.ljust(512, b"\xff") + fat.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream.ljust(4096, b"\0")
    )


def ods_cell(shown, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


def excel_xml(*rows, styles=""):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = f'<Worksheet ss:Name="Prices"><Table>{"".join(rows)}</Table></Worksheet>'
    return f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">{styles}{sheet}</Workbook>'


def xml_row(*texts):
    return "<Row>" + "".join(f'<Cell><Data ss:Type="String">{text}</Data></Cell>' for text in texts) + "</Row>"

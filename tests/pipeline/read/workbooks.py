"""Small workbooks in each format."""

import io
import struct
import zipfile

import xlsxwriter


def xlsx(*sheets, edit=None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd.mm.yyyy hh:mm"}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
        if edit:
            edit(workbook.worksheets())
    return content.getvalue()


def ods(*rows, name="Prices"):
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="{name}">{body}</table:table></office:document-content>',
        )
    return content.getvalue()


def xls(*cell_records):
    """A compound file of one FAT sector, one directory sector and a Workbook stream of eight."""

    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return name.ljust(64, b"\0") + struct.pack("<HBBiii36xiQ", len(name), kind, 1, -1, -1, child, start, size)

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    end = record(0x0A, b"")
    stream = begin(5) + record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S") + end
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

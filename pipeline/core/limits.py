"""How much input a load accepts, and how much of it is held in memory at once."""

from dataclasses import dataclass

MIB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """The limits of one installation. Its settings may replace any of these defaults."""

    csv_bytes: int = 4096 * MIB
    rows: int = 10_000_000
    columns: int = 2_000
    cell_bytes: int = MIB
    spreadsheet_bytes: int = 100 * MIB
    spreadsheet_unpacked_bytes: int = 1024 * MIB
    spreadsheet_cells: int = 20_000_000
    document_bytes: int = 256 * MIB
    document_depth: int = 64
    record_bytes: int = 32 * MIB
    nested_name_length: int = 2_000
    setup_bytes: int = 10 * MIB
    expression_bytes: int = 128 * MIB
    expression_seconds: int = 5
    materialize_bytes: int = 256 * MIB
    transfer_seconds: int = 3_600
    silence_seconds: int = 30
    settle_seconds: int = 10
    chunk_rows: int = 50_000
    chunk_cells: int = 1_000_000
    chunk_bytes: int = 32 * MIB

    @property
    def upload_bytes(self) -> int:
        return max(self.csv_bytes, self.spreadsheet_bytes, self.document_bytes, self.materialize_bytes)

    @property
    def bucket_records(self) -> int:
        """How many records are worked on at once where no file says how wide they are. Each value becomes a row."""
        return max(1, self.chunk_rows // 5)

    def rows_per_chunk(self, width: int) -> int:
        return max(1, min(self.chunk_rows, self.chunk_cells // max(1, width)))


def size_text(size: int) -> str:
    """A limit in bytes as a message shows it."""
    for unit, name in ((1024 * MIB, "GiB"), (MIB, "MiB")):
        if size >= unit and size % unit == 0:
            return f"{size // unit:,} {name}"
    return f"{size:,} bytes"

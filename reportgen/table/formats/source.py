"""Opening a table: choosing the reader that suits its file, and noting where the table came from."""

import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from reportgen.analysis.inputs import Source
from reportgen.config.project import is_builtin
from reportgen.errors import TableError
from reportgen.table.formats.delimited import read_delimited
from reportgen.table.formats.frames import Frame, hash_cells, read_frame
from reportgen.table.formats.grid import Grid
from reportgen.table.formats.labelled import READERS, read_labelled
from reportgen.table.formats.parquet import read_parquet
from reportgen.text import read_bytes, tidy

EXPORT = "Save the table as CSV or XLSX."
WRITE_CSV = '"table.csv", row.names = FALSE)'
# What is not read: its suffixes, how such a file starts, its name, and the way out. {} is the file's path.
OTHER_FORMATS = [
    (".rdata .rda", rb"RD[AX]\d\n", "an R workspace", f"In R: write.csv(get(load({{}})[1]), {WRITE_CSV}"),
    (".rds", None, "an R object", f"In R: write.csv(readRDS({{}}), {WRITE_CSV}"),
    (
        ".arff",
        rb"(?i)\s*+(%.*+\s++)*+@relation\s",
        "a Weka ARFF file",
        f"In R: write.csv(foreign::read.arff({{}}), {WRITE_CSV}",
    ),
    (".gz .bz2 .xz .zst .zip .7z .rar .tar", rb"\x1f\x8b|\xfd7zXZ", "a compressed file", "Unpack it first."),
    (".html .htm .xml", rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)", "a web page or XML", EXPORT),
    (".json .jsonl .ndjson", rb'\s*(\[\s*)?\{\s*"', "JSON", EXPORT),
    (".pdf .doc .docx .odt", rb"%PDF", "a document", EXPORT),
    (".xlsb .numbers .fods", None, "a kind of workbook", EXPORT),
    (".feather .arrow", rb"ARROW1", "an Arrow file", "Save the table as Parquet."),
    (".pkl .pickle .mat .h5 .npy .npz", None, "a program's own file", EXPORT),
    (".db .sqlite .mdb .accdb .dbf", rb"SQLite format", "a database", EXPORT),
    (".sas7bcat", None, "a SAS catalogue of labels", "Give the .sas7bdat file beside it."),
    ("", rb"version https://git-lfs", "a Git LFS pointer", "Fetch the table itself with git lfs pull."),
]
WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def refuse_other_formats(path: Path, data: bytes) -> None:
    """Stop on a format that is known but not read, which would otherwise be taken for a broken text table."""
    for suffixes, start, name, remedy in OTHER_FORMATS:
        if path.suffix.lower() in suffixes.split() or (start and re.match(start, data[:20_000])):
            raise TableError(f"{path} is {name}, which reportgen does not read. {remedy.format(repr(path.as_posix()))}")


def read_file(path: Path, data: bytes, wanted: Sequence[str], sheet: str | None) -> Grid:
    """Choose the reader from the suffix or the first bytes. A file that nothing else claims is a text table."""
    refuse_other_formats(path, data)
    suffix = path.suffix.lower()
    # Many programs name their tab-separated exports .xls, so that suffix proves nothing.
    if suffix in (".xlsx", ".xlsm", ".ods") or data.startswith(WORKBOOK_STARTS):
        from reportgen.table.formats.workbook import read_workbook

        return read_workbook(data, str(path), wanted, sheet)
    if suffix in (".parquet", ".pq") or data.startswith(b"PAR1\x15"):
        return read_parquet(data, str(path), wanted)
    if suffix in READERS:
        return read_labelled(data, path, wanted)
    return read_delimited(data, str(path), wanted)


def open_file(path: Path, wanted: Sequence[str], sheet: str | None = None) -> tuple[Grid, Source]:
    """Read a file into a grid, and hash it meanwhile.

    `wanted` are the column names that the user gave. They show which sheet, separator and row make the header.
    """
    data = read_bytes(path, TableError)
    with ThreadPoolExecutor(1) as thread:
        digest = thread.submit(hashlib.sha256, data)
        grid = read_file(path, data, wanted, sheet)
    return grid, Source(tidy(path.name), grid.sheet, digest.result().hexdigest(), is_builtin(path))


def open_frame(frame: Frame) -> tuple[Grid, Source]:
    grid = read_frame(frame)
    return grid, Source(None, None, hash_cells(grid), builtin=False)

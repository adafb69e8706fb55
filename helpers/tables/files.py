"""Open a file as a sheet of cells. Its first bytes say what it is, whatever its name."""

import codecs
import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, count, islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bs4.dammit import UnicodeDammit
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv
from python_calamine import CalamineError

from helpers.tables import limits
from helpers.tables.cells import Column, Sheet
from helpers.tables.errors import TableError
from helpers.tables.header import Wanted, best_header, header_names
from helpers.tables.workbooks import open_workbook

ZIP, OLD_EXCEL, GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
DAMAGE = OSError, EOFError, zlib.error, zipfile.BadZipFile, ParseError, CalamineError, pa.ArrowInvalid
SAVE_AGAIN = "Open it in a spreadsheet, and save it as CSV UTF-8 or as .xlsx without a password."
UNICODE = "utf-8", "utf-16le", "utf-16be"
ASSUMED = 'Windows-1252 was assumed. If letters look wrong, set ENCODING, such as "cp1250".'


def open_sheet(file: str | Path, wanted: Wanted, encoding: str | None) -> Sheet:
    if not isinstance(file, str | Path):
        raise TableError(f"{file!r:.60} is not a file's path. Write one in quotes, such as 'sales.csv'.")
    path = Path(file).expanduser()
    try:
        if not path.is_file():
            raise TableError(
                f"There is no file {str(file)!r}. Check the spelling, and give the full path or one "
                f"that starts from {Path.cwd()}."
            )
        _check_size(path, path.stat().st_size)
        with path.open("rb") as stream:
            start = stream.read(4)
        if start == ZIP:
            with zipfile.ZipFile(path) as archive:
                _check_size(path, sum(part.file_size for part in archive.infolist()))
        if start in (ZIP, OLD_EXCEL):
            return open_workbook(path, wanted)
        return _open_text(path, wanted, encoding, packed=start.startswith(GZIP))
    except DAMAGE as error:
        raise TableError(f"{path.name} can't be read as a table ({error}). {SAVE_AGAIN}") from None


def _check_size(path: Path, size: int, rows: int = 0) -> None:
    if size > limits.MAX_BYTES or rows > limits.MAX_ROWS + limits.HEADER_ROWS:
        raise TableError(
            f"{path.name} is past the limit of {limits.MAX_BYTES / 1e6:,.0f} MB unpacked or "
            f"{limits.MAX_ROWS:,} rows. Export fewer rows, or only the columns that you need."
        )


def _count_lines(data: bytes) -> int:
    return (data.count(b"\n") or data.count(b"\r")) + (data[-1:] not in b"\r\n")


def _as_utf8(data: bytes, encoding: str | None, file: str) -> tuple[bytes, str]:
    """The text, and a note if its encoding was assumed. Where the library had to guess, it is refused."""
    try:
        given = codecs.lookup(encoding or "cp1252").name
    except (LookupError, TypeError):
        raise TableError(f'ENCODING is {encoding!r}. Give a name such as "cp1250", or None.') from None
    text = UnicodeDammit(data, user_encodings=["utf-8", given])
    if text.contains_replacement_characters or text.original_encoding not in (given, *UNICODE):
        raise TableError(
            f"{file} is not text in UTF-8, UTF-16 or {encoding or 'Windows-1252'}. "
            f'Set ENCODING to its code page, such as "cp1250". Or: {SAVE_AGAIN}'
        )
    return str(text.unicode_markup).encode(), "" if encoding or text.original_encoding in UNICODE else ASSUMED


def _lines(data: bytes) -> Iterator[str]:
    csv.field_size_limit(limits.MAX_BYTES)
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _load(path: Path, encoding: str | None, packed: bool) -> tuple[bytes, str]:
    with gzip.open(path) if packed else path.open("rb") as stream:
        data = stream.read(limits.MAX_BYTES + 1 if packed else -1)
    _check_size(path, len(data), _count_lines(data))
    if not re.search(rb"[0-9A-Za-z\xc0-\xee]", data):
        raise TableError(f"{path.name} is empty. Export it again, with a row of names and the data under it.")
    data, note = _as_utf8(data, encoding, path.name)
    if (at := data.find(b"\0")) >= 0:
        line = _count_lines(data[: at + 1])
        raise TableError(f"{path.name} is not text: line {line} holds a NUL byte. {SAVE_AGAIN}")
    # Excel hides a "sep=;" line, so it has no row number.
    return re.sub(rb'(?i)^"?sep=.?"?[,;\t]*(\r\n|\r|\n)', b"", data, count=1) or b"\n", note


def _open_text(path: Path, wanted: Wanted, encoding: str | None, packed: bool) -> Sheet:
    data, note = _load(path, encoding, packed)
    # A tab comes first, so that a table of one column keeps its commas.
    readers = {mark: csv.reader(_lines(data), delimiter=mark, skipinitialspace=True) for mark in "\t,;|"}
    tops = {mark: list(islice(reader, limits.HEADER_ROWS + 50)) for mark, reader in readers.items()}
    found = {mark: best_header(rows[: limits.HEADER_ROWS], wanted) for mark, rows in tops.items()}
    separator = max(found, key=lambda mark: found[mark][0])
    at, top = found[separator][1], tops[separator]
    names = [*header_names(top, at, wanted, path.name, note), "", ""]
    width = Counter(len(row) for row in top[at:] if row).most_common(1)[0][0]
    usual = [row for row in top[at + 1 :] if len(row) == width]
    # Arrow sees a quotation mark only if no space comes before it.
    if (padded := re.compile(f'[{separator}] +"'.encode())).search(data[:130_000]):
        data = padded.sub(f'{separator}"'.encode(), data)
    try:
        columns, widths = _split_cells(data, separator, width, len(names))
    except pa.ArrowInvalid:
        _check_quotes(data, separator, usual, path.name)
        raise TableError(
            f"{path.name} has a row past the limit of {limits.MAX_ROW_BYTES / 1e6:.0f} MB. "
            "Export it without its longest texts."
        ) from None
    if b'"' in data and len(widths) < _count_lines(data):
        _check_quotes(data, separator, usual, path.name)
    rows = np.arange(at + 2, len(widths) + 1)
    under = [Column(name, cells[at + 1 :], rows) for name, cells in zip(names, columns, strict=True)]
    return Sheet(under, widths[at + 1 :], separator, note)


def _split_cells(data: bytes, separator: str, width: int, kept: int) -> tuple[list[pa.Array], np.ndarray]:
    """The first `kept` columns, and each row's width. Arrow splits rows of the usual width, csv the rest."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: InvalidRow) -> str:
        odd[row.number - 1] = next(csv.reader([row.text], delimiter=separator))
        return "skip"

    labels = [str(place) for place in range(max(width, kept))]
    # Only a single thread knows the number of a row that it sets aside.
    reading = ReadOptions(column_names=labels[:width], use_threads=False, block_size=limits.MAX_ROW_BYTES)
    parsing = ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
    )
    types = dict.fromkeys(labels, pa.string())
    as_text = ConvertOptions(column_types=types, include_columns=labels[:kept], include_missing_columns=True)
    chunks = read_csv(pa.BufferReader(data), reading, parsing, as_text).columns
    widths = np.full(len(chunks[0]) + len(odd), width)
    widths[list(odd)] = [len(row) for row in odd.values()]
    in_file_order = np.argsort(np.argsort(widths != width, kind="stable"), kind="stable")
    columns = []
    for at in range(kept):
        extra = pa.array([row[at] if at < len(row) else "" for row in odd.values()], pa.string())
        cells = pa.concat_arrays([*chunks.pop(0).chunks, extra]).fill_null("")
        columns.append(pc.utf8_trim_whitespace(cells.take(in_file_order) if odd else cells))
    return columns, widths


def _check_quotes(data: bytes, separator: str, usual: list[list[str]], file: str) -> None:
    """A stray quotation mark swallows the rows under it, up to the next one.

    So a cell with line breaks must end at its closing mark, and its lines must not look like `usual` rows.
    """
    numeric = [sum(map(_has_no_letter, cells)) > 0.8 * len(cells) for cells in zip(*usual, strict=True)]
    for row, cells in _rows_with_line_breaks(data, separator):
        if cells is None or _hides_rows(cells, separator, numeric):
            raise TableError(
                f'A quotation mark (") in row {row} of {file} is not closed in its cell, so the rows '
                "under it would become one cell. Remove it or close it in a text editor."
            )


def _rows_with_line_breaks(data: bytes, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each one's number and its cells, or None if a quoted cell doesn't end at its closing mark."""
    reader = csv.reader(_lines(data), delimiter=separator, strict=True)
    for row in count(1):
        start, cells = reader.line_num, None
        with suppress(csv.Error, StopIteration):
            cells = next(reader)
        if reader.line_num == start:
            return
        if reader.line_num > start + 1:
            yield row, cells


def _hides_rows(cells: list[str], separator: str, numeric: list[bool]) -> bool:
    """Two of the row's lines have a whole row's cells, with no letter where the `numeric` columns are."""
    text = separator.join(c if "\n" in c or "\r" in c else c.replace(separator, "") for c in cells)
    whole = [parts for line in text.splitlines() if len(parts := line.split(separator)) == len(numeric) > 1]
    return sum(all(map(_has_no_letter, compress(line, numeric))) for line in whole) > 1


def _has_no_letter(cell: str) -> bool:
    return not re.search("[A-Za-z]", cell)

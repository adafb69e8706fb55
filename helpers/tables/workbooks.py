"""Open a workbook. Calamine gives the cells' values, and an .xlsx file's XML gives what it leaves out."""

import re
import zipfile
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from helpers.tables import limits
from helpers.tables.cells import Column, Sheet, key
from helpers.tables.errors import TableError
from helpers.tables.header import Wanted, best_header, header_names

type Marks = dict[int, dict[int, str]]  # by column's place, then row's number: a unit such as "%", or UNSAVED

UNSAVED = "="
CELL = rb' r="([A-Z]+)(\d+)"'
FORMULA = CELL + rb"([^>]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?"


def open_workbook(path: Path, wanted: Wanted) -> Sheet:
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    marks = _inspect(path, visible)
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in visible}
    tops = {
        name: [list(map(_text, row)) for row in sheet.to_python(False, limits.HEADER_ROWS)] or [[]]
        for name, sheet in sheets.items()
        if sheet.height
    }
    hidden = ", ".join(repr(name) for name in book.sheet_names if name not in visible)
    note = f"Hidden sheets are not read: if the rows are on {hidden}, unhide it." if hidden else ""
    if not tops:
        advice = note or "Export it again, with a row of names and the data under it."
        raise TableError(f"{path.name} has no visible sheet that is not empty. {advice}")
    found = {name: best_header(rows, wanted) for name, rows in tops.items()}
    best = max(found, key=lambda name: found[name][0])
    at = found[best][1]
    names = header_names(tops[best], at, wanted, f"{path.name} (sheet {best!r})", note)
    if len(rivals := [name for name in found if found[name][0][0] == found[best][0][0]]) > 1:
        raise TableError(
            f"The sheets {' and '.join(map(repr, rivals))} of {path.name} each have the column "
            f"{next(iter(wanted))!r} and the others. Put the rows on one sheet, and hide or remove the rest."
        )
    values = sheets[best].to_python(skip_empty_area=False)[at + 1 :]
    rows, columns = np.arange(len(values)) + at + 2, []
    for place, name in enumerate([*names, "", ""]):
        own = {row: mark for row, mark in marks.get(best, {}).get(place, {}).items() if row > at + 1}
        if key(name) in map(key, wanted) and (unsaved := [row for row in own if own[row] == UNSAVED]):
            raise TableError(
                f"Column {name!r} has a formula with no saved value in row {unsaved[0]}. "
                f"Open {path.name} in a spreadsheet, let it calculate, and save it."
            )
        cells = [row[place] if place < len(row) else "" for row in values]
        columns.append(_column(name, cells, rows, own))
    return Sheet(columns, np.full(len(rows), len(names)))


def _text(value: object) -> str:
    """Dates come out year first, and durations as hours:minutes:seconds, so neither can be misread."""
    if isinstance(value, timedelta):
        seconds = round(value.total_seconds())
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _column(name: str, values: list, rows: np.ndarray, units: dict[int, str]) -> Column:
    """Numbers stay numbers. Their text shows the unit that their format has."""
    stored = np.array([value if type(value) in (float, int) else np.nan for value in values], float)
    texts = [value if type(value) is str else _text(value) for value in values]
    for at in np.flatnonzero(~np.isnan(stored)).tolist() if units else []:
        if (unit := units.get(rows[at], UNSAVED)) != UNSAVED:
            texts[at] = f"{100 * values[at]:.12g}%" if unit == "%" else texts[at] + unit
    cells = pc.utf8_trim_whitespace(pa.array(texts, pa.string()))
    return Column(name, cells, rows, None if np.isnan(stored).all() else stored)


def _inspect(path: Path, visible: list[str]) -> dict[str, Marks]:
    """Each sheet's marks. It runs before Calamine, which takes memory for every cell up to the furthest."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        parts = set(archive.namelist())
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= parts:
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links}
        units = _units(archive.read("xl/styles.xml")) if "xl/styles.xml" in parts else {}
        book, marks = ElementTree.fromstring(archive.read("xl/workbook.xml")), {}
        uncalculated = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
            if (name := sheet.get("name", "")) in visible and (part := f"xl/{targets.get(link)}") in parts:
                xml = archive.read(part)
                _check_extent(xml, f"Sheet {name!r} of {path.name}")
                marks[name] = _marks(xml, units, uncalculated)
    return marks


def _place(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def _check_extent(xml: bytes, sheet: str) -> None:
    filled = xml.count(b"</c>") or xml.count(b":c>")
    allowed = limits.MAX_EMPTY_CELLS + 5 * filled
    # The sheet's own account of its extent spares a look at every cell.
    claim = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml[:5000])
    if claim and filled <= (_place(claim[1]) + 1) * int(claim[2]) <= allowed:
        return
    last_rows = {cell[1]: cell[2] for cell in re.finditer(CELL + rb"[^>]*(?<!/)>(?!</)", xml)}
    if not last_rows:
        return
    right, low = max(last_rows, key=_place), max(last_rows, key=lambda letters: int(last_rows[letters]))
    if (_place(right) + 1) * int(last_rows[low]) > allowed:
        far = dict.fromkeys((letters + last_rows[letters]).decode() for letters in (right, low))
        raise TableError(
            f"{sheet} is nearly all empty, but reaches out to cell {' and cell '.join(far)}. "
            "Delete what lies outside the table, or copy the table to a new workbook."
        )


def _units(styles: bytes) -> dict[bytes, str]:
    """The styles that show a number as a percentage or in a currency."""
    root = ElementTree.fromstring(styles)
    formats = {"9": "0%", "10": "0.00%"}
    formats |= {f.get("numFmtId", ""): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
    units = {}
    for place, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = formats.get(style.get("numFmtId", ""), "")
        # A quoted % is only decoration, and "[$" only opens a currency or a language.
        if "%" in re.sub(r'"[^"]*"|[\\_].', "", code):
            units[b"%d" % place] = "%"
        elif currency := re.search(r"[$¢-¥₠-₿]", re.sub(r"\[\$|_.", "", code)):
            units[b"%d" % place] = currency[0]
    return units


def _marks(xml: bytes, units: dict[bytes, str], uncalculated: bool) -> Marks:
    marks: dict[bytes, dict[int, str]] = defaultdict(dict)
    if units:
        for cell in re.finditer(CELL + rb'[^>]*? s="(%b)"' % b"|".join(units), xml):
            marks[cell[1]][int(cell[2])] = units[cell[3]]
    formulas = re.findall(FORMULA, xml) if b"</f>" in xml else []
    # Programs that write a formula without working it out leave its value empty, or make them all 0.
    all_zero = uncalculated and all(value == b"0" for *_, value in formulas)
    for letters, row, attributes, value in formulas:
        if all_zero or not (value or b't="str"' in attributes):
            marks[letters][int(row)] = UNSAVED
    return {_place(letters): own for letters, own in marks.items()}

"""From a file and a few names to rows that a model can use."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.tables import limits
from helpers.tables.cells import key
from helpers.tables.checks import check_amounts, check_levels, check_variation, rows_needed
from helpers.tables.columns import Reading, check_count, holds_numbers
from helpers.tables.errors import TableError, check_choice, check_roles
from helpers.tables.header import Wanted
from helpers.tables.table import Table
from helpers.tables.unused import find_time_column, possible_groups

TARGET_KINDS = ("amount", "positive amount", "zero or more", "count", "yes/no", "auto")
NO_TIMES = " If the table has no times, set TIME_COLUMN = None."


def read_table(
    file: str | Path,
    target: str,
    predictors: Iterable[str],
    time_column: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    target_kind: str = "amount",
    *,
    group_column: str | None = None,
    id_columns: Iterable[str] | None = (),
    yes: object = None,
    encoding: str | None = None,
    find_groups: bool = False,
) -> Table:
    """Read the named columns of a CSV file or a workbook, or raise a TableError that says why not."""
    check_choice("target_kind", target_kind, TARGET_KINDS)
    predictors, ids = _names("PREDICTORS", predictors), _names("ID_COLUMNS", id_columns or ())
    find_time, time_column = time_column == "auto", None if time_column == "auto" else time_column
    roles = [("TARGET", target)] + ([("GROUP_COLUMN", group_column)] if group_column else [])
    check_roles([*roles, *(("PREDICTORS", name) for name in predictors)])
    if time_column:  # Week numbers may also be a predictor.
        check_roles([*roles, ("TIME_COLUMN", time_column)])
    chosen = [target, *predictors, *filter(None, [time_column, group_column])]
    wanted: Wanted = {name: NO_TIMES if name == time_column else "" for name in chosen + ids}
    reading = Reading(file, wanted, decimal, day_first, encoding)
    target, *predictors = map(reading.spelling, [target, *predictors])
    group_column = group_column and reading.spelling(group_column)

    target_kind, answers = _read_target(reading, target, target_kind, yes)
    for name in predictors:
        reading.predictor(name)
    unused = [column for column in reading.sheet.named if key(column.name) not in ["", *map(key, chosen)]]
    if find_time:
        time_column = find_time_column(unused, reading.sheet.named, group_column)
    if time_column:
        time_column = reading.spelling(time_column)
        _read_times(reading, time_column, find_time)
    if group_column:
        reading.groups(group_column)
        if pd.isna(reading.values[group_column]).all():
            raise TableError(f"Column {group_column!r} is empty. Choose another GROUP_COLUMN, or None.")
    if not (predictors or group_column or (time_column and (find_time or not answers))):
        raise TableError("PREDICTORS is empty. Give a list of names, such as ['price', 'region'].")
    codes = possible_groups(unused) if find_groups and not group_column else {}
    groups = pd.DataFrame(codes, reading.sheet.rows)
    table = reading.finish(limits.MIN_ROWS, group_column, ids)
    table = replace(table, predictors=predictors, target=target, target_kind=target_kind, answers=answers)
    rows = table.rows
    for name in rows.select_dtypes("category") if len(table.left_out) else []:
        rows[name] = rows[name].cat.remove_unused_categories()
    check_levels(rows[predictors])
    check_count(table, rows_needed(rows[predictors]))
    check_amounts(rows[target], target_kind)
    check_variation(rows, target, predictors, target_kind != "yes/no", "usable rows")
    return replace(table, time_column=time_column, possible_groups=groups.reindex(rows.index))


def _read_target(reading: Reading, target: str, kind: str, yes: object) -> tuple[str, tuple[str, str] | None]:
    if kind == "auto":
        sample = reading.sheet.column(target).sample
        few_words = 0 < len(sample.cells.unique()) <= 12 and not holds_numbers(sample)
        kind = "yes/no" if yes is not None or few_words else kind
    if kind == "yes/no":
        reading.drop_totals()
        return kind, reading.yes_no(target, yes)
    if yes is not None:
        raise TableError(
            f'YES is {yes!r}, but this LIKELIHOOD is for amounts. Set YES = None, or use "auto".'
        )
    reading.drop_totals(target, "choose another TARGET")
    amounts = np.asarray(reading.values[target])
    if kind == "auto" and ((amounts == 0) | (amounts == 1) | np.isnan(amounts)).all():
        return "yes/no", ("0", "1")
    return "amount" if kind == "auto" else kind, None


def _read_times(reading: Reading, name: str, found: bool) -> None:
    if isinstance(reading.values.get(name), pd.Categorical):
        raise TableError(f"Column {name!r} is TIME_COLUMN and no number. Take it out of PREDICTORS.")
    if name in reading.values:
        return
    try:
        reading.times(name, "choose another TIME_COLUMN")
    except TableError as error:
        raise TableError(f"{error} Or set TIME_COLUMN = None." if found else str(error)) from None


def read_new_rows(
    file: str | Path,
    levels: Mapping[str, Iterable[str] | None],
    decimal: str | None = None,
    large: Container[str] = (),
    *,
    time_column: str | None = None,
    dated: bool = True,
    day_first: bool | None = None,
    group_column: str | None = None,
    groups: Iterable[str] = (),
    id_columns: Iterable[str] | None = (),
    encoding: str | None = None,
) -> Table:
    """Read rows to predict. Columns and levels come back spelled as they were in training.

    `large` names the predictors that reached the thousands there, and `dated` says that its times were dates.
    Any group that is not among training's `groups` comes after them. A row with no group is kept.
    The file may lack the time, the group or an id: then the table lacks it too.
    """
    ids = _names("ID_COLUMNS", id_columns or ())
    optional = filter(None, [time_column, group_column, *ids])
    wanted: Wanted = {**dict.fromkeys(optional), **dict.fromkeys(levels, "")}
    reading = Reading(file, wanted, decimal, day_first, encoding)
    time_column = time_column if time_column in reading.sheet else None
    group_column = group_column if group_column in reading.sheet else None
    reading.drop_totals()
    for name, known in levels.items():
        if known is None:
            reading.numbers(name, "remove their rows", name in large)
        else:
            reading.known_levels(name, [str(level) for level in known])
    if time_column and time_column not in levels:
        read = reading.dates if dated else reading.numbers
        read(time_column, "write the times as they were in training")
    if group_column:
        reading.groups(group_column, groups)
    chosen = dict.fromkeys([*levels, *filter(None, [time_column, group_column])])
    units = {name: reading.units[reading.spelling(name)] for name in levels if levels[name] is None}
    table = reading.finish(1, group_column, [name for name in ids if name in reading.sheet])
    rows = table.rows.set_axis(list(chosen), axis="columns")
    return replace(table, rows=rows, predictors=list(levels), time_column=time_column, units=units)


def _names(parameter: str, given: Iterable[str]) -> list[str]:
    listed = [given] if isinstance(given, str) and "," not in given else given
    if isinstance(listed, str) or not isinstance(listed, Iterable):
        raise TableError(f"{parameter} is {given!r}. Give a list of names, such as ['price', 'region'].")
    return list(listed)

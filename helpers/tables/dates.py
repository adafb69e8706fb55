"""Read dates. Each different day and each different time of day is worked out once."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from helpers.tables.cells import Column, key
from helpers.tables.errors import TableError

# In English, German, French, Spanish, Portuguese, Italian and Dutch. Three letters of a name will do.
MONTH_NAMES = """january januar jänner janvier enero janeiro gennaio januari
february februar février fevrier febrero fevereiro febbraio februari
march märz maerz marz mrz mars marzo março marco maart mrt
april avril abril aprile
may mai mayo maio maggio mei
june juni juin junio junho giugno
july juli juillet julio julho luglio
august août aout agosto augustus
september septembre septiembre setiembre setembro settembre
october oktober octobre octubre outubro ottobre
november novembre noviembre novembro
december dezember décembre decembre diciembre dezembro dicembre"""
MONTHS = {
    name[:length]: month
    for month, names in enumerate(MONTH_NAMES.splitlines(), 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
CLOCK = r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([aApP])\.?[mM]\.?)?\s*(?:Z|UTC|[A-Z]{2,3}T)?"
CLOCK += r"\s*(?:([-+])(\d\d?):?(\d\d)?)?"
YEAR_FIRST = r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?"
YEAR_LAST = r"([0-3]?\d)([0-3]\d)((?:19|20)\d\d)"  # a spreadsheet drops the zero from 01022024
OFFSET = r"(\d:\d\d[\d:.]*( ?[AaPp][Mm])?) ?(UTC|GMT)?[-+]\d\d:?(\d\d)?$"
DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:(?:T|\s+)(?P<clock>\d\d?:\d\d.*?)(?P<year> \d{4})?)?$"


# What each part of a date means, where Y is four digits, N is one or two, and M is a month's name.
DIGITS = {4: "Y", 2: "N", 1: "N"}
SPELLINGS = {"YNN": "ymd", "YMN": "ymd", "NMY": "dmy", "NMN": "dmy", "MNY": "mdy", "MNN": "mdy"}
SPELLINGS |= {"YN": "ym", "NY": "my", "YM": "ym", "MY": "my", "MN": "my"}


def read_day(text: str, order: str) -> date | None:
    """`order`, such as "dmy", is for dates whose spelling leaves it open."""
    text = key(text)
    if digits := re.fullmatch(YEAR_FIRST, text) or re.fullmatch(YEAR_LAST, text):
        text = " ".join(digits.groups(""))
    words = set(re.findall(r"[^\W\d]+", text)) - {*MONTHS, "de", "del", "of"}
    parts = [part for part in re.findall(r"[0-9]+|[^\W\d]+", text) if part.isdecimal() or part in MONTHS]
    if len(parts) == 4 and parts[0] in MONTHS:
        del parts[0]  # "mar." is also a Tuesday
    spelling = "".join("M" if part in MONTHS else DIGITS.get(len(part), "?") for part in parts)
    meaning = order if spelling in ("NNY", "NNN") else SPELLINGS.get(spelling, "")
    if words in ({"m"}, {"q"}, {"w"}) and (spelling in ("YN", "NY") or re.search(r"w\d", text)):
        meaning = meaning.replace("m", words.pop())
    # "May promo 2024" is no date, and "May 24" has no year, though "May-24" has.
    if not meaning or (len(parts) == 2 and words) or (spelling == "MN" and not re.search("[-']", text)):
        return None
    if len(parts[meaning.index("y")]) == 1:  # 1.2.3 is a version
        return None
    values = dict(zip(meaning, (MONTHS.get(part) or int(part) for part in parts), strict=True))
    year = values["y"] + (0 if values["y"] > 99 else 2000 if values["y"] < 69 else 1900)
    with suppress(ValueError):
        if "w" in values:
            return date.fromisocalendar(year, values["w"], values.get("d", 1))
        return date(year, 3 * values["q"] - 2 if "q" in values else values["m"], values.get("d", 1))
    return None


def _seconds(text: str) -> float:
    """Seconds after midnight, in UTC if the time gives its offset."""
    if not (clock := re.fullmatch(CLOCK, text)):
        return np.nan if text else 0
    hour, minute, second, half, sign, zone_hour, zone_minute = clock.groups("")
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    zone = (int(zone_hour or 0) * 60 + int(zone_minute or 0)) * (-1 if sign == "-" else 1)
    seconds = float(second.replace(",", ".") or 0)
    return (hours * 60 + int(minute) - zone) * 60 + seconds if hours <= 24 and int(minute) < 60 else np.nan


def split_clock(column: Column) -> tuple[Column, Column]:
    texts, codes = column.distinct()
    parts = pc.extract_regex(pc.replace_substring(texts, "\u202f", " "), DAY_AND_CLOCK)
    days = pc.binary_join_element_wise(parts.field("day"), parts.field("year"), "").dictionary_encode()
    clocks = parts.field("clock").dictionary_encode()
    return replace(column, cells=days.take(codes)), replace(column, cells=clocks.take(codes))


def find_days(sample: Column, order: str = "dmy") -> np.ndarray:
    """Each cell's day, in this order or else with the month first. It shows where the dates are."""
    return split_clock(sample)[0].map(lambda text: read_day(text, order) or read_day(text, "mdy"), "M8[D]")


def read_dates(column: Column, day_first: bool | None, local: bool) -> np.ndarray:
    """NaT for a cell that is no date. `local` keeps the shop's own clock, where an offset would give UTC."""
    if local and column.sample.matches(OFFSET).any():
        column = replace(column, cells=pc.replace_substring_regex(column.cells, OFFSET, r"\1"))
    for iso in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            column.sample.cells.cast(iso)  # fails sooner than the whole column
            return np.array(column.cells.cast(iso))
    days, clocks = split_clock(column)
    dmy, mdy, ymd = (days.map(partial(read_day, order=order), "M8[D]") for order in ("dmy", "mdy", "ymd"))
    clock = np.round(clocks.map(_seconds, float) * 1e6).astype("timedelta64[us]")
    return _choose_order(column, dmy, mdy, ymd, day_first) + clock


def _choose_order(
    column: Column, dmy: np.ndarray, mdy: np.ndarray, ymd: np.ndarray, day_first: bool | None
) -> np.ndarray:
    only_dmy, only_mdy = ~np.isnat(dmy) & np.isnat(mdy), ~np.isnat(mdy) & np.isnat(dmy)
    has = f"Column {column.name!r} has"
    if only_dmy.any() and only_mdy.any():
        raise TableError(
            f"{has} {column.first(only_dmy)}, with the day first, and {column.first(only_mdy)}, with the "
            "month first. No DAY_FIRST fits both: write every date the same way, such as 2024-12-31."
        )
    if day_first is not None:
        if (against := only_mdy if day_first else only_dmy).any():
            raise TableError(
                f"{has} {column.first(against)}, which DAY_FIRST = {day_first} rules out. Change it."
            )
        return dmy if day_first else mdy
    dates = mdy if only_mdy.any() else dmy
    read = ~np.isnat(dates)
    if not (only_dmy | only_mdy).any() and (differs := read & (dmy != mdy)).any():
        raise TableError(
            f"{has} {column.first(differs)}, which is ambiguous: no date in it shows whether the day or "
            "the month comes first. Set DAY_FIRST = True if the day does, or DAY_FIRST = False."
        )
    # 24/01/15 to 24/12/31 also read as the 24th of months that are decades apart.
    if read.any() and not np.isnat(ymd[read]).any() and np.ptp(ymd[read]) < np.ptp(dates[read]):
        raise TableError(
            f"{has} {column.first(read & (ymd != dates))}, which is ambiguous: the year may come first or "
            "last. Write years with four digits or, if the year is last, set DAY_FIRST to True or False."
        )
    return dates

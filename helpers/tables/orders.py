"""Sum order lines to each period's sales, or to each customer's purchases."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.tables import limits
from helpers.tables.columns import Reading, typical_reason
from helpers.tables.errors import TableError, check_choice, check_roles

SEASONS = {"day": 7, "week": 52, "month": 12}
WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]


@dataclass(repr=False)
class Orders:
    rows: pd.DataFrame
    left_out: pd.DataFrame  # row, reason
    rows_read: int
    notes: list[str]

    def summary(self) -> str:
        dates = self.rows["date"]
        span = f"The dates run from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}."
        return "\n".join(
            [f"Read {self.rows_read:,} rows, and left out {len(self.left_out):,}. {span}", *self.notes]
        )


@dataclass(repr=False)
class Sales(Orders):
    period: str
    season: int | None  # periods in a cycle, if the history holds two cycles

    def future(self, count: int) -> pd.DatetimeIndex:
        """The first days of the next periods."""
        step = {"day": "D", "week": "7D", "month": "MS"}[self.period]
        return pd.date_range(self.rows["date"].iloc[-1], periods=count + 1, freq=step, name="date")[1:]


def _read_lines(
    file: str | Path,
    columns: dict[str, str],
    decimal: str | None,
    day_first: bool | None,
    encoding: str | None,
) -> Orders:
    """`columns` gives the file's name for each plain name."""
    check_roles([(plain.upper(), name) for plain, name in columns.items()])
    reading = Reading(file, dict.fromkeys(columns.values(), ""), decimal, day_first, encoding)
    reading.drop_totals(columns["amount"], "choose another AMOUNT")
    reading.dates(columns["date"], "choose another DATE", local=True)
    if "customer" in columns:
        reading.groups(columns["customer"])
    plain_names = {reading.spelling(name): plain for plain, name in columns.items()}
    table = reading.finish(fewest=2)
    lines, left_out = table.rows.rename(columns=plain_names), table.left_out
    _check_stray_dates(lines["date"], columns["date"])
    notes = [table.encoding_note] if table.encoding_note else []
    if len(left_out):
        notes.append(f"Among those left out is {typical_reason(left_out)}.")
    if (refunds := (lines["amount"] < 0).sum()) > len(lines) / 2:
        raise TableError(
            f"Column {columns['amount']!r} is negative in most rows, and a negative amount is a refund. "
            "Write sales as positive amounts, or choose another AMOUNT."
        )
    if refunds:
        whence = "the customer's latest purchases" if "customer" in columns else "the sales of their period"
        notes.append(f"Refunds (negative amounts) were taken off {whence}: {refunds:,} of the rows.")
    return Orders(lines, left_out, table.rows_read, notes)


def _check_stray_dates(dates: pd.Series, name: str) -> None:
    """One mistyped year would add years without a sale, and move the end of the history."""
    ordered = dates.sort_values()
    gaps = np.diff(ordered.to_numpy()) / np.timedelta64(1, "D")
    at = int(gaps.argmax())
    before, after = at + 1, len(gaps) - at
    few = min(before, after) <= max(1, len(dates) / 10)
    if few and gaps[at] > max(300, 10 * np.median(gaps)):
        stray = at if before < after else at + 1
        raise TableError(
            f"Column {name!r} has {ordered.iloc[stray]:%Y-%m-%d} in row {ordered.index[stray]}, which is "
            f"{gaps[at]:,.0f} days from the rest of the dates. Correct it, or remove such rows."
        )


def read_sales(
    file: str | Path,
    date: str,
    amount: str,
    period: str = "month",
    *,
    decimal: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
    positive: bool = False,
    fewest: int = 8,
) -> Sales:
    """`date` and `amount` for each whole period. `positive` refuses amounts that have no logarithm."""
    check_choice("PERIOD", period, tuple(SEASONS))
    read = _read_lines(file, {"date": date, "amount": amount}, decimal, day_first, encoding)
    times, notes = read.rows["date"], read.notes
    days = pd.DatetimeIndex(times.dt.normalize().unique()).sort_values()
    summed = _summed_to(days)
    if summed not in (None, period):
        raise TableError(
            f"Column {date!r} has one date a {summed}, so its amounts can't be shared out among {period}s. "
            f'Set PERIOD = "{summed}", or use a file with the date of each sale.'
        )
    last_weekday = WEEKDAYS[days[0].day_of_week - 1] if summed == "week" else "SUN"
    periods = times.dt.to_period({"day": "D", "week": f"W-{last_weekday}", "month": "M"}[period])
    sums = read.rows["amount"].groupby(periods).sum().round(9)
    whole = pd.period_range(sums.index[0], sums.index[-1])
    for end in [] if summed else _partial_ends(times.groupby(periods).agg(["min", "max"]), period):
        whole = whole.drop(end, errors="ignore")
        notes.append(
            f"The {period} of {end.start_time:%Y-%m-%d} is only partly in the file, so it is not used."
        )
    if (selling := (sums.reindex(whole) > 0).sum()) < fewest:
        raise TableError(
            f"Too short a history: column {date!r} covers {selling} whole {period}s with sales, and at least "
            f"{fewest} are needed. Add earlier rows, or choose a shorter PERIOD."
        )
    empty = whole.difference(sums.index)
    if summed and len(empty):
        raise TableError(
            f"Column {date!r} has one date a {period} at most, but no amount for the {period} of "
            f"{empty[0].start_time:%Y-%m-%d}. Give every {period} a row, with 0 if nothing was sold."
        )
    if len(empty):
        notes.append(
            f"A {period} with no rows counts as 0: {len(empty):,} of them, first on "
            f"{empty[0].start_time:%Y-%m-%d}. If rows are missing from the file, add them."
        )
    rows = pd.DataFrame({"date": whole.start_time, "amount": sums.reindex(whole, fill_value=0).to_numpy()})
    if positive and len(bad := rows[rows["amount"] <= 0]):
        raise TableError(
            f"Sales are zero or less in {len(bad):,} of the {period}s, first on "
            f"{bad['date'].iloc[0]:%Y-%m-%d}, and this model takes their logarithm. Choose a longer PERIOD, "
            f"add any rows that are missing, or start the file after the last such {period}."
        )
    season = SEASONS[period] if len(rows) >= 2 * SEASONS[period] else None
    if not season:
        notes.append(f"A season needs {2 * SEASONS[period]} {period}s of history, and there are {len(rows)}.")
    return Sales(rows, read.left_out, read.rows_read, notes, period, season)


def _summed_to(days: pd.DatetimeIndex) -> str | None:
    """The period of a file that holds weekly or monthly totals already."""
    if len(days) < 3:
        return None
    if days.to_period("M").is_unique:
        return "month"
    return "week" if days.day_of_week.nunique() == 1 else None


def _partial_ends(spans: pd.DataFrame, period: str) -> list[pd.Period]:
    """The first period if its sales start late, and the last if they stop early.

    A shop may close on Sundays or at six, so each is measured against four in five of the other periods.
    """
    if len(spans) < 3:
        return []
    late, early = spans["min"] - spans.index.start_time, spans.index.end_time - spans["max"]
    slack = pd.Timedelta(hours=1)
    return [
        spans.index[end]
        for end, idle in [(0, late), (-1, early)]
        if idle.iloc[end] > idle.iloc[1:-1].quantile(0.8, interpolation="higher") + slack
    ]


def read_purchases(
    file: str | Path,
    customer: str,
    date: str,
    amount: str,
    *,
    decimal: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> Orders:
    """`customer`, `date` and `amount`, for each day on which a customer bought."""
    read = _read_lines(
        file, {"customer": customer, "date": date, "amount": amount}, decimal, day_first, encoding
    )
    lines = read.rows.assign(date=read.rows["date"].dt.normalize(), refund=read.rows["amount"] < 0)
    days = lines.groupby(["customer", "date"], observed=True).sum().reset_index()
    free = (days["amount"] == 0) & (days["refund"] == 0)
    refunded = days["customer"].isin(days["customer"][days["refund"] > 0])
    days.loc[refunded, "amount"] = _after_refunds(
        days["amount"][refunded], days["customer"][refunded].cat.codes
    )
    rows = days.loc[free | (days["amount"] > 0), ["customer", "date", "amount"]].reset_index(drop=True)
    first, last = days["date"].min(), days["date"].max()
    if (last - first).days < 7 * limits.MIN_WEEKS:
        raise TableError(
            f"Too short a history: column {date!r} runs from {first:%Y-%m-%d} to {last:%Y-%m-%d}, and at "
            f"least {limits.MIN_WEEKS} weeks are needed. Add earlier rows."
        )
    customers = rows["customer"].nunique()
    repeating = (rows["customer"][rows["date"] <= first + (last - first) / 2].value_counts() > 1).sum()
    if repeating < limits.MIN_REPEAT_CUSTOMERS:
        raise TableError(
            f"Column {customer!r} has {customers:,} customers, of whom {repeating:,} bought on two days in "
            f"the first half of the history. The model needs {limits.MIN_REPEAT_CUSTOMERS} to learn from. "
            "Check that CUSTOMER names the buyer and not the order, or add rows."
        )
    read.notes.append(
        f"{customers:,} customers made {len(rows):,} purchases, counting each one's day as one."
    )
    return Orders(rows.astype({"customer": "str"}), read.left_out, read.rows_read, read.notes)


def _after_refunds(amounts: pd.Series, customers: pd.Series) -> pd.Series:
    """What is kept of each day's amount, if a refund undoes the latest purchases before it."""
    spent = amounts.groupby(customers).cumsum()
    spent -= spent.groupby(customers).cummin().clip(upper=0)  # refunds of what was bought before the file
    kept = spent[::-1].groupby(customers).cummin()[::-1]  # what no later refund takes back
    return (kept - kept.groupby(customers).shift(fill_value=0)).round(6)

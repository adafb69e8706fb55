"""Look among the columns that nobody chose for the file's dates, and for groups such as customers."""

import re

import numpy as np
import pandas as pd

from helpers.tables.cells import Column, key, spread
from helpers.tables.columns import holds_numbers, holds_serial_dates
from helpers.tables.dates import find_days
from helpers.tables.errors import TableError
from helpers.tables.words import MISSING, NO_NUMBER

OWNER = (
    r"(customer|cust|cliente?|kunden?|klant|buyer|shopper|user|member|account|household|person|subject"
    r"|patient|employee|store|shop|branch|site|school|firm|product|sku|group)"
)
CODE = rf"\b(id|no|nr|key|code)$|#|{OWNER} ?(id|num|number)?$"
CUSTOMER = rf"({OWNER}|card|mail|^) ?(id|no|nr|key|code|num|number|name|address|#)?$"
BIRTH = r"birth|\bborn\b|\bdob\b|geburt|geboorte|naissance|nacimiento|nascimento|nascita"
# A date from a customer's history is never the row's time. A sign-up is, in a table of sign-ups.
HISTORY = rf"since|seit$|depuis|desde|^(dt|date) {OWNER}$|(first|last) (order|purchase|pay|visit|seen|login)"
SIGN_UP = rf"join|regist|sign(ed)? ?up|enrol|\bhire|beitritt|anmeld|in?scri|{OWNER} (creat|open|start)"


def _is_named(column: Column, pattern: str) -> bool:
    """It takes SignUpDate and sign_up_date for "sign up date"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w#]|_", " ", column.name)
    return bool(re.search(pattern, key(words)))


def _holds_dates(column: Column) -> bool:
    """Nine cells in ten are dates, and not all the same."""
    some = column[spread(np.arange(len(column.rows)), 200)]
    if holds_serial_dates(some):
        return len(some.cells.unique()) > 1
    if holds_numbers(some) and not some.matches(r"^((19|20)\d{6})?$").all():
        return False
    days = find_days(some)
    days = days[(days >= np.datetime64("1900")) & (days < np.datetime64("2101"))]
    return len(days) >= 0.9 * len(some.rows) and len(set(days)) > 1


def _is_fixed_for(dates: Column, who: Column) -> bool:
    """Whoever comes again has the same date again, nineteen times in twenty."""
    pairs = pd.DataFrame({"who": who.distinct()[1], "date": dates.distinct()[1]})[~who.resembles(MISSING)]
    repeats = pairs["who"].duplicated().sum()
    return repeats >= 5 and pairs.duplicated().sum() >= 0.95 * repeats


def _is_in_order(dates: Column) -> bool:
    """The rows run forward or backward in time, as a count of each day's sign-ups would."""
    first = dates[np.arange(len(dates.rows))[:200]]
    steps = [np.diff(find_days(first, order)) / np.timedelta64(1, "D") for order in ("dmy", "mdy")]
    return any(max((step >= 0).mean(), (step <= 0).mean()) > 0.8 for step in steps)


def find_time_column(unused: list[Column], columns: list[Column], group_column: str | None) -> str | None:
    """The column that says when each row happened. The day on which its customer joined does not."""
    dated = [column for column in unused if _holds_dates(column) and not _is_named(column, BIRTH)]
    if all(_is_named(c, HISTORY) or (_is_named(c, SIGN_UP) and not _is_in_order(c)) for c in dated):
        return None
    customers = [c for c in columns if _is_named(c, CUSTOMER) or c.name == group_column]
    first, *others = dated
    if others or _is_named(first, SIGN_UP) or any(_is_fixed_for(first, who) for who in customers):
        raise TableError(
            f"The dates in {' and '.join(repr(column.name) for column in dated)} may say when each row "
            "happened, or something else, such as when a customer joined. Set TIME_COLUMN to the column "
            "that says when each row happened or, if none does, set TIME_COLUMN = None."
        )
    return first.name


def _holds_codes(column: Column) -> bool:
    """Whole numbers under a name such as `customer id`, or all of one length that is over four digits."""
    digits = column.sample[~column.sample.resembles(NO_NUMBER)]
    lengths = digits.map(len, int)
    is_code = _is_named(column, CODE) or 4 < lengths.min() == lengths.max()
    return bool(is_code and digits.matches(r"^\d+(\.0)?$").mean() > 0.9)


def possible_groups(unused: list[Column]) -> dict[str, np.ndarray]:
    """Codes for each column of names or identifiers that repeat. An empty cell gets -1."""
    groups = {}
    for column in unused:
        if (not holds_numbers(column.sample) or _holds_codes(column)) and not _holds_dates(column):
            codes = np.where(column.resembles(MISSING), -1, column.distinct()[1])
            if 5 <= len(pd.unique(codes[codes >= 0])) <= (codes >= 0).sum() / 2:
                groups[column.name] = codes
    return groups

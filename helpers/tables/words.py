"""Read words: marks for a missing value, a category's levels, yes and no."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from helpers.tables import limits
from helpers.tables.cells import Column, key, tidy
from helpers.tables.errors import TableError

MARKS = r"na n/a n.a. n.a <na> nan nat null (null) \n (blank) missing - -- --- – — ? . .. ... …"
SPREADSHEET_ERRORS = "#n/a #na #nv #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error!"
MISSING = {"", *MARKS.split(), *SPREADSHEET_ERRORS.split()}
# Among numbers these two are missing values. In a category they are levels like any other.
NO_NUMBER = MISSING | {"none", "unknown"}
# Beside one of these, NA is North America or Namibia.
REGIONS = {"eu", "emea", "apac", "latam", "asia", "europe", "za"}
LONG_CODE = re.compile(r"(?=.*\d)[A-Za-z\d]{11,}")
YES = r"1([.,]0+)?|y|yes|t|true|ja|wahr|oui|vrai|s[ií]|sim|verdadero"
NO = r"0([.,]0+)?|n|no|f|false|nein|nee|falsch|non|faux|n[aã]o|falso"


def find_strays(column: Column, found: np.ndarray) -> np.ndarray:
    """In a column that is no category, the cells that hold neither a value nor a mark for a missing one."""
    return ~found & ~column.resembles(NO_NUMBER)


def read_levels(
    column: Column, known: Iterable[str] = (), identity: Callable[[str], str] = key
) -> pd.Categorical:
    """The known levels come first. Any others follow in order, each in its most common spelling."""
    distinct, codes = column.distinct()
    texts = distinct.to_pylist()
    keys = [identity(text) for text in texts]
    levels = {identity(level): level for level in known}
    missing = MISSING - {"na"} if REGIONS.intersection(keys) else MISSING
    counts: Counter[tuple[str, str]] = Counter()
    for level, text, count in zip(keys, texts, np.bincount(codes).tolist(), strict=True):
        counts[level, tidy(text)] += count
    spelling = dict(sorted(counts, key=lambda pair: (counts[pair], pair)))
    levels |= {level: spelling[level] for level in sorted(spelling.keys() - missing - levels.keys())}
    places = {level: place for place, level in enumerate(levels)}
    found = np.array([places.get(level, -1) for level in keys], int)
    return pd.Categorical.from_codes(found[codes], list(levels.values()))


def group_key(text: str) -> str:
    """Store 12 may be saved as 12.0, and in a long code that a program made, letter case counts."""
    return text if LONG_CODE.fullmatch(text) else key(text).removesuffix(".0")


def too_many_levels(name: str, count: int, example: str) -> TableError:
    return TableError(
        f"Column {name!r} has {count:,} different texts, such as {example}, so it looks like an identifier. "
        f"A category may have up to {limits.MAX_LEVELS} levels, with two rows a level on average. "
        "Take it out of PREDICTORS, or group its values."
    )


def _answer(text: object) -> str:
    word = key(text).removesuffix(".")
    return "yes" if re.fullmatch(YES, word) else "no" if re.fullmatch(NO, word) else word.removesuffix(".0")


def read_yes_no(column: Column, yes: object = None, note: str = "") -> tuple[np.ndarray, tuple[str, str]]:
    """1, 0 or NaN for each cell, and how the file spells no and yes. Beside YES, the commonest is no."""
    texts, codes = column.distinct()
    common = texts.take(np.argsort(-np.bincount(codes), kind="stable")[:20]).to_pylist()
    spelling = {_answer(text): tidy(text) for text in reversed(common) if key(text) not in MISSING}
    no_word, yes_word = "no", "yes"
    if yes is not None:
        yes_word = _answer(yes)
        if yes_word not in spelling:
            held = ", ".join(repr(text[:60]) for text in common[:5])
            raise TableError(
                f"YES is {yes!r}, but column {column.name!r} holds {held}. "
                f"Set YES to one of them. {note}".strip()
            )
        others = (_answer(text) for text in common if key(text) not in MISSING)
        no_word = next((word for word in others if word != yes_word), "\0")
    values = column.map(lambda text: {no_word: 0, yes_word: 1}.get(_answer(text), np.nan), float)
    strays = find_strays(column, ~np.isnan(values))
    # As many strays as there are of the rarer answer would be a third answer, not slips of the pen.
    rarer = min((values == 0).sum(), (values == 1).sum())
    if strays.sum() > min(max(0.05 * len(values), 2), rarer / 2):
        raise TableError(
            f"Column {column.name!r} should hold yes or no, but {strays.sum():,} of its cells hold something "
            f"else, such as {column.first(strays)}. If it has just two answers, set YES to the one that "
            "means yes. Otherwise write it with two, or choose another TARGET."
        )
    return values, (spelling.get(no_word, "no"), spelling.get(yes_word, "yes"))

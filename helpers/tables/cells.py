"""Cells, each of which knows its column's name and its row's number."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
NINES = bytes.maketrans(b"012345678", b"9" * 9)


def tidy(text: object) -> str:
    """The text without padding, doubled spaces or invisible marks."""
    return " ".join(unicodedata.normalize("NFC", str(text)).translate(INVISIBLE).split())


def key(text: object) -> str:
    """What all spellings of one name have in common."""
    return tidy(text).casefold().replace("’", "'")


def spread(places: np.ndarray, most: int = 1000) -> np.ndarray:
    """Some of the places, from the first to the last."""
    return places[np.linspace(0, len(places) - 1, min(len(places), most)).astype(int)]


@dataclass
class Column:
    """Its methods answer for every cell, but look at each different text only once."""

    name: str
    cells: pa.Array  # as text
    rows: np.ndarray
    stored: np.ndarray | None = None  # a workbook's own numbers, and NaN for its other cells

    def __getitem__(self, where: np.ndarray) -> "Column":
        cells = self.cells.filter(where) if where.dtype == bool else self.cells.take(where)
        return Column(self.name, cells, self.rows[where], None if self.stored is None else self.stored[where])

    @property
    def filled(self) -> np.ndarray:
        return pc.binary_length(self.cells).to_numpy() > 0

    @cached_property
    def sample(self) -> "Column":
        """Some of the filled cells, enough to see what the column is."""
        return self[spread(np.flatnonzero(self.filled))]

    @cached_property
    def shapes(self) -> "Column":
        """The cells with each digit turned into 9. A million amounts have a few shapes, such as $9,999.99."""
        _, offsets, data = self.cells.buffers()
        nines = pa.py_buffer(data.to_pybytes().translate(NINES) if data else b"")
        cells = pa.StringArray.from_buffers(len(self.rows), offsets, nines, offset=self.cells.offset)
        return replace(self, cells=cells.dictionary_encode())

    def distinct(self) -> tuple[pa.Array, np.ndarray]:
        """The different texts, and each cell's place among them."""
        encoded = self.cells.dictionary_encode()
        return encoded.dictionary, encoded.indices.to_numpy()

    def map(self, function: Callable[[str], object], dtype: type | str) -> np.ndarray:
        texts, codes = self.distinct()
        return np.array([function(text) for text in texts.to_pylist()], dtype)[codes]

    def matches(self, pattern: str) -> np.ndarray:
        texts, codes = self.distinct()
        return np.asarray(pc.match_substring_regex(texts, pattern))[codes]

    def resembles(self, words: Iterable[str]) -> np.ndarray:
        """Whether each cell is one of the words, if letter case and the values of digits don't count."""
        texts, codes = self.shapes.distinct()
        shapes = pa.array([word.encode().translate(NINES) for word in words], pa.string())
        return np.asarray(pc.is_in(pc.utf8_lower(texts), pc.utf8_lower(shapes)))[codes]

    def first(self, where: np.ndarray) -> str:
        """Point a message at the first cell for which `where` is true."""
        at = int(np.argmax(where))
        return f"{self.cells[at].as_py()[:60]!r} in row {self.rows[at]}"


@dataclass
class Sheet:
    """Whatever stands under the header. Two columns past the last name show what spilled over."""

    columns: list[Column]
    widths: np.ndarray  # how many cells each row had in the file
    separator: str = ""  # a workbook has none
    encoding_note: str = ""  # says so, if the encoding was assumed

    @property
    def rows(self) -> np.ndarray:
        return self.columns[0].rows

    @property
    def named(self) -> list[Column]:
        return self.columns[:-2]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if key(column.name) == key(name))

    def __contains__(self, name: object) -> bool:
        return bool(name) and any(key(column.name) == key(name) for column in self.named)

    def only(self, keep: np.ndarray) -> "Sheet":
        if keep.all():
            return self
        rows = self.rows[keep]  # one copy for all the columns
        columns = [replace(column[keep], rows=rows) for column in self.columns]
        return replace(self, columns=columns, widths=self.widths[keep])

"""Turn a run's results into files. helpers.saving writes them."""

import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from helpers.saving import SaveError, as_text, open_folder
from helpers.tables.errors import TableError

type Result = dict | pd.DataFrame | bytes | Callable[[Path], object]


def save_results(
    folder: str | Path, files: Mapping[str, Result | None], inputs: Iterable[str | Path | None] = ()
) -> Path:
    """Save all or nothing, and return the folder's full path.

    A dict becomes JSON, a DataFrame CSV, and a function is given a path. None removes an old result.
    """
    if not isinstance(folder, str | Path):
        raise TableError(f"OUTPUT_DIR is {folder!r}. Give a folder's path, such as 'results'.")
    sources = [path for file in inputs if file and (path := Path(file).expanduser()).exists()]
    try:
        with open_folder(Path(folder).expanduser()) as out:
            contents: dict[str, bytes | None] = {}
            for name, result in files.items():
                path = out.root / name
                if not (path.exists() and any(map(path.samefile, sources))):
                    contents[name] = None if result is None else _as_bytes(name, result)
                elif result is not None:
                    raise SaveError(f"Nothing was saved: this run reads {path}. Choose another folder.")
            out.save(contents)
    except SaveError as error:
        raise TableError(f"{error} OUTPUT_DIR sets the folder.") from None
    return out.root


def _as_bytes(name: str, result: Result) -> bytes:
    if isinstance(result, bytes):
        return result
    if isinstance(result, pd.DataFrame):
        return _as_csv(result)
    if isinstance(result, dict):
        # Strict JSON has no NaN, so the first pass turns it into null.
        text = json.dumps(result, default=lambda value: value.tolist())
        return json.dumps(json.loads(text, parse_constant=lambda _: None), indent=2).encode() + b"\n"
    with tempfile.TemporaryDirectory() as scratch:
        result(Path(scratch, name))
        return Path(scratch, name).read_bytes()


def _as_csv(frame: pd.DataFrame) -> bytes:
    """A named index is written as a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    columns = [_as_cells(values) for _, values in frame.items()]
    stream = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, [as_text(name) for name in frame.columns]), stream)
    data = stream.getvalue().to_pybytes()
    # Excel needs a byte-order mark to show accents.
    return data if data.isascii() else b"\xef\xbb\xbf" + data


def _as_cells(values: pd.Series) -> pa.Array:
    if values.dtype.kind in "iufb":
        return pa.array(values)
    # As text, dates have no time of day if all are at midnight.
    texts = values.astype(str) if values.dtype.kind == "M" else values
    return pa.array(map(as_text, texts), pa.string(), mask=values.isna().to_numpy())

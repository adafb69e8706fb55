import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.tables import save_results
from tests.tables.samples import refused
from tests.tables.test_numbers import quick

FRAME = pd.DataFrame({"term": ["Café", "=1+1", None], "mean": [-1.5, 1 / 3, np.nan]})
FILES = {"report.json": {"rows": 3}, "a.csv": FRAME, "model.nc": lambda path: path.write_bytes(b"model")}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_each_kind_of_result(tmp_path):
    folder = tmp_path / "new" / "results"
    report = {"rows": np.int64(3), "mae": np.float32(0.5), "crps": np.nan}
    save_results(folder, FILES | {"report.json": report, "b.csv": FRAME.rename_axis("row")[:0]})
    assert json.loads((folder / "report.json").read_bytes()) == {"rows": 3, "mae": 0.5, "crps": None}
    pd.testing.assert_frame_equal(pd.read_csv(folder / "a.csv"), FRAME.replace("=1+1", "'=1+1"))
    assert list(pd.read_csv(folder / "b.csv")) == ["row", "term", "mean"]
    assert (folder / "model.nc").read_bytes() == b"model"


def test_a_later_run_replaces_and_removes_its_own_files_alone(tmp_path):
    save_results(tmp_path, FILES)
    (tmp_path / "mine.csv").write_bytes(b"mine")
    save_results(tmp_path, {"report.json": {"rows": 4}, "a.csv": None, "mine.csv": None, "never.csv": None})
    save_results(tmp_path, {"model.nc": lambda path: path.write_bytes(b"new")})
    assert {path.name for path in tmp_path.glob("[!.]*")} == {"report.json", "model.nc", "mine.csv"}
    assert json.loads((tmp_path / "report.json").read_bytes()) == {"rows": 4}


@pytest.mark.parametrize("case", ["foreign", "edited", "input"])
def test_someones_file_is_never_overwritten(tmp_path, case):
    if case != "foreign":
        save_results(tmp_path, FILES)
    if case != "input":
        (tmp_path / "a.csv").write_bytes(b"mine")
    before = contents(tmp_path)
    with refused("a.csv", "OUTPUT_DIR"):
        save_results(tmp_path, FILES, inputs=[None, tmp_path / "a.csv" if case == "input" else "absent.csv"])
    assert contents(tmp_path) == before


def test_a_failed_writer_changes_nothing(tmp_path):
    save_results(tmp_path, FILES)
    before = contents(tmp_path)
    for folder in (tmp_path, tmp_path / "new" / "results"):
        with pytest.raises(ZeroDivisionError):
            save_results(folder, {"report.json": {"rows": 4}, "model.nc": lambda path: 1 / 0})
    assert contents(tmp_path) == before


@pytest.mark.parametrize("locked", range(8))
def test_a_locked_file_changes_nothing(tmp_path, monkeypatch, locked):
    save_results(tmp_path, FILES)
    before, replace, moves = contents(tmp_path), Path.replace, iter(range(99))

    def sometimes_locked(source, destination):
        if next(moves) == locked:
            raise PermissionError("open in a spreadsheet")
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", sometimes_locked)
    with refused("Nothing was saved"):
        save_results(tmp_path, dict.fromkeys(FILES, b"new"))
    assert contents(tmp_path) == before


def test_dates_and_negative_numbers_among_texts_are_written_plainly(tmp_path):
    frame = pd.DataFrame({"day": pd.to_datetime(["2026-03-14", None]), "step": [-1.5, "-a"]})
    save_results(tmp_path, {"a.csv": frame})
    assert (tmp_path / "a.csv").read_text().splitlines()[1:] == ['"2026-03-14","-1.5"', ',"\'-a"']


def test_a_file_is_no_folder(write):
    with refused("OUTPUT_DIR"):
        save_results(write("mine"), FILES)


@quick
@given(st.text('=+-@ \t\r\n;,"a1', min_size=1, max_size=8))
def test_text_never_becomes_a_formula(tmp_path, text):
    save_results(tmp_path, {"a.csv": pd.DataFrame({text: [text], "level": pd.Categorical([text])})})
    for separator in ",;\t":
        with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as stream:
            cells = [cell for row in csv.reader(stream, delimiter=separator) for cell in row]
        assert not any(re.match(r"\s*[-=+@]", cell) for cell in cells)

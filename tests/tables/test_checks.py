"""Tables that can be read, but not learned from."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from helpers.tables import limits, read_table
from tests.tables.samples import HEADER, ROWS, lines, read, refused, with_column


@pytest.fixture
def path(write):
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame = frame.assign(
        bought=frame["spend"] > 20,
        tax=0.2,
        dozens=frame["items"] / 12 + 5,
        both=frame["items"] + 2 * frame["visits"],
        nearly=frame["items"] + np.arange(24) % 2 / 100,
        town=frame["store"].map({"Café": "Z", "Mill": "Y", "North": "X"}),
        county=frame["store"].map({"Café": "East", "Mill": "West", "North": "West"}),
        floor=frame["store"].map({"Café": 80, "Mill": 250, "North": 900}),
    )
    return write(frame.to_csv(index=False))


@pytest.mark.parametrize(
    ("target", "predictors", "phrases"),
    [
        ("tax", ["items"], ["'tax' is constant", "TARGET"]),
        ("spend", ["items", "tax"], ["'tax' is constant", "PREDICTORS"]),
        ("spend", ["items", " SPEND"], ["in TARGET and in PREDICTORS"]),
        ("spend", ["items", "Items"], ["twice"]),
        ("spend", "items, store", ["Give a list"]),
        ("spend", [], ["Give a list"]),
        ("spend", None, ["Give a list"]),
        (["spend"], ["items"], ["one column"]),
        ("store", ["items"], ["should hold numbers", "'Café' in row 2"]),
        ("spend", ["items", "visits", "dozens"], ["'dozens' copies what 'items' already says:"]),
        ("spend", ["store", "items", "visits", "both"], ["'both' copies what 'items' and 'visits' already"]),
        ("spend", ["store", "town"], ["'town' copies what 'store'"]),
        ("spend", ["store", "county"], ["'county' copies what 'store'"]),
        ("spend", ["store", "floor"], ["'store' copies what 'floor'"]),
    ],
)
def test_refusals(path, target, predictors, phrases):
    with refused(*phrases):
        read_table(path, target, predictors)


def test_close_predictors_and_an_exact_fit_are_allowed(path):
    assert len(read_table(path, "dozens", ["items", "nearly"]).rows) == 24


def test_one_predictor_needs_no_list(path):
    assert read_table(path, "spend", "items").predictors == ["items"]


def test_a_network_takes_sums_but_no_copies(path):
    sums = ["items", "visits", "both", "store", "county"]
    assert read_table(path, "bought", sums, target_kind="yes/no").predictors == sums
    for pair in (["items", "dozens"], ["store", "town"]):
        with refused("copies"):
            read_table(path, "bought", pair, target_kind="yes/no")


@pytest.mark.parametrize("kind", ["amount", "yes/no"])
def test_one_row_in_a_long_table_keeps_two_columns_from_being_copies(write, kind):
    rows = pd.DataFrame({"y": np.arange(12_000) % 2, "a": np.arange(12_000) % 97})
    rows["b"] = rows["a"]
    with refused("'b' copies what 'a'"):
        read_table(write(rows.to_csv()), "y", ["a", "b"], target_kind=kind)
    rows.loc[11_002, "b"] += 20
    assert len(read_table(write(rows.to_csv()), "y", ["a", "b"], target_kind=kind).rows) == 12_000


def test_too_few_rows_says_where_the_others_went(write):
    with refused("Too few rows: 5"):
        read(write(lines()[:6]))
    with refused("Too few rows: 8", "16 were left out", "row 3 (x is missing)"):
        read(write(with_column([1, "", ""])), ["x"])


def test_limit_on_terms(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TERMS", 2)
    with refused("limit of 2"):
        read(path)


@pytest.mark.parametrize("amount", ["0", "(4.00)"])
def test_positive_amounts(write, amount):
    path = write([*lines(), f"Mill,2,{amount},card,1"])
    assert len(read(path).rows) == 25
    with refused("'spend'", "row 26", 'LIKELIHOOD = "normal"'):
        read(path, target_kind="positive amount")


def test_summary(write):
    assert read(write(with_column(["$1,200.50", "$3"])), ["x"]).summary().loc["x"].tolist() == [
        "number ($)",
        "3 to 1,200.50",
    ]
    assert read(write(lines())).summary().loc["store"].tolist() == ["category, 3 levels", "Café, Mill, North"]


def test_the_import_brings_no_plotting_or_modelling():
    code = "import sys, helpers.tables; print({'matplotlib', 'scipy', 'pymc', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

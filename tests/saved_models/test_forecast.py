"""A model.nc goes on opening. The files in the format_ folders were saved once: never write them again."""

import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from helpers.forecast import Forecaster, storage
from helpers.forecast import rows as rows_module
from helpers.forecast.format_1 import LineForecaster
from helpers.forecast.terms import Terms
from helpers.saving import checksum
from helpers.tables import TableError

FORMAT_1, FORMAT_2 = (Path(__file__).parent / f"format_{number}" for number in (1, 2))
FRESH_PROCESS = """
import sys
from helpers.forecast import Forecaster

forecaster = Forecaster.load("model.nc")
print(forecaster.predict(forecaster.read_rows("new_rows.csv").rows).to_csv(lineterminator="\\n"))
assert "pymc" not in sys.modules
"""
BASKET = {"Items": [5], "Discount": [0.1], "Card": ["guest"], "Branch": ["Station"]}

quick = settings(max_examples=25, derandomize=True, deadline=None)
names = st.sampled_from(["sigma", "Intercept", "sigma (predictor)", "a", "a[b]", "b", "é/$", 'x"\n'])
any_levels = st.dictionaries(names, st.none() | st.lists(names, min_size=2, unique=True), min_size=1)


@pytest.fixture(scope="module", params=[FORMAT_1, FORMAT_2], ids=["format 1", "format 2"])
def folder(request):
    return request.param


@pytest.fixture(scope="module")
def forecaster(folder):
    return Forecaster.load(folder / "model.nc")


@pytest.mark.parametrize("name", ["format_2_groups", "format_2_sampled_groups"])
def test_known_new_and_empty_groups_keep_their_forecasts(name):
    """Simulated spend with zeros, a trend, weekdays and 24 customers."""
    folder = Path(__file__).parent / name
    saved, expected = Forecaster.load(folder / "model.nc"), pd.read_csv(folder / "predictions.csv")
    found = saved.predict(saved.read_rows(folder / "new_rows.csv").rows)
    assert list(found["mean"]) == approx(list(expected["mean"]), rel=1e-9)


def test_it_predicts_the_same_in_a_fresh_process(folder):
    printed = subprocess.check_output([sys.executable, "-c", FRESH_PROCESS], cwd=folder, encoding="utf-8")
    found, expected = pd.read_csv(io.StringIO(printed)), pd.read_csv(folder / "predictions.csv")
    # Format 2 simulates its intervals, and a later NumPy may draw other random numbers.
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9 if folder == FORMAT_1 else 0.15)
    if folder == FORMAT_2:
        assert list(found["mean"]) == approx(list(expected["mean"]), rel=1e-9)


def test_a_later_format_or_another_file_is_refused(tmp_path):
    later = xr.load_dataset(FORMAT_1 / "model.nc").assign_attrs(format_version=3)
    later.to_netcdf(tmp_path / "later.nc")
    later.drop_attrs().to_netcdf(tmp_path / "other.nc")
    with pytest.raises(TableError, match="format 3"):
        Forecaster.load(tmp_path / "later.nc")
    for path in [tmp_path / "other.nc", tmp_path / "missing.nc", FORMAT_1 / "new_rows.csv"]:
        with pytest.raises(TableError, match="no saved model"):
            Forecaster.load(path)


def test_xarray_opens_format_2():
    assert xr.load_dataset(FORMAT_2 / "model.nc").attrs["format_version"] == 2


def damaged_copies(content):
    """One block zeroed or scrambled, and then the file cut short."""
    rng = np.random.default_rng(0)
    for at in np.linspace(0, len(content) - 512, 30).astype(int):
        for block in [bytes(512), rng.bytes(512)]:
            if (copy := content[:at] + block + content[at + 512 :]) != content:
                yield copy
    yield from (content[:-1], content[: -storage.SEAL_SIZE], content[: len(content) // 2])


def test_any_damage_to_format_2_is_caught(tmp_path):
    for copy in damaged_copies((FORMAT_2 / "model.nc").read_bytes()):
        (tmp_path / "model.nc").write_bytes(copy)
        with pytest.raises(TableError, match="is damaged"):
            Forecaster.load(tmp_path / "model.nc")


def test_one_changed_bit_of_format_1_is_caught_by_its_folders_checksum(tmp_path):
    content = (FORMAT_1 / "model.nc").read_bytes()
    (tmp_path / ".checksums.json").write_text(json.dumps({"model.nc": checksum(content)}), encoding="utf-8")
    (tmp_path / "model.nc").write_bytes(content)
    assert Forecaster.load(tmp_path / "model.nc").likelihood == "lognormal"
    (tmp_path / "model.nc").write_bytes(content[:-9] + bytes([content[-9] ^ 1]) + content[-8:])
    with pytest.raises(TableError, match="is damaged"):
        Forecaster.load(tmp_path / "model.nc")


def test_damaged_draws_of_format_1_are_caught_without_a_checksum(tmp_path):
    content, saved = (FORMAT_1 / "model.nc").read_bytes(), Forecaster.load(FORMAT_1 / "model.nc")
    for draws in [saved.coefficients, saved.sigma]:
        at = content.index(draws.tobytes()) + 803
        for block in [bytes(512), np.random.default_rng(0).bytes(512)]:
            (tmp_path / "model.nc").write_bytes(content[:at] + block + content[at + 512 :])
            with pytest.raises(TableError, match="is damaged"):
                Forecaster.load(tmp_path / "model.nc")


def test_format_2_keeps_all_that_a_model_needs(tmp_path):
    forecaster, rows = Forecaster.load(FORMAT_2 / "model.nc"), pd.DataFrame(BASKET)
    (tmp_path / "copy.nc").write_bytes(forecaster.to_bytes())
    copy = Forecaster.load(tmp_path / "copy.nc")
    pd.testing.assert_frame_equal(copy.predict(rows), forecaster.predict(rows))


def test_turned_noise_columns_are_saved_with_one_weight_each(tmp_path):
    """A fit with groups turns them, and every reader of format 2 must still understand the file."""
    plain, rows = Forecaster.load(FORMAT_2 / "model.nc"), pd.DataFrame(BASKET)
    weights = plain.terms.arrays["noise_weights"]
    turn = stats.ortho_group.rvs(len(weights), random_state=0)
    terms = replace(plain.terms, arrays=plain.terms.arrays | {"noise_weights": weights[:, None] * turn})
    turned = replace(plain, terms=terms, draws=plain.draws | {"noise": plain.draws["noise"] @ turn})
    (tmp_path / "model.nc").write_bytes(turned.to_bytes())
    copy = Forecaster.load(tmp_path / "model.nc")
    assert copy.terms.arrays["noise_weights"].shape == weights.shape
    assert copy.lines(rows, copy.draws)["sigma"] == approx(plain.lines(rows, plain.draws)["sigma"])


def test_no_rows_get_no_forecasts(forecaster):
    assert forecaster.predict(pd.DataFrame(BASKET).head(0)).empty


@quick
@given(any_levels)
def test_any_names_give_distinct_terms(levels):
    found = Terms("normal", "y", levels, {}, {}).names
    assert len({*found, "Intercept", "sigma"}) == 2 + sum(len(known or "ab") - 1 for known in levels.values())


@quick
@given(st.integers(4, 2000), st.floats(-5, 5), st.floats(1e-6, 1e6))
def test_format_1_quantiles_are_those_of_the_mixture_over_draws(spare_rows, x, scale):
    rng = np.random.default_rng(0)
    sigma = scale / np.sqrt(rng.chisquare(spare_rows, 8000) / spare_rows)
    coefficients = sigma[:, None] * rng.normal(size=(8000, 2)) @ [[0.3, 0.2], [0, 0.1]] + [scale, -scale]
    forecaster = LineForecaster(Terms("normal", "y", {"x": None}, {"x": [-5, 5]}, {}), coefficients, sigma)
    assert forecaster._looks_whole(["Intercept", "x"])
    rows, line = pd.DataFrame({"x": [x]}), coefficients @ [1, x]
    below = [stats.norm.cdf(end, line, sigma).mean() for end in forecaster.quantiles(rows, [0.03, 0.97])[0]]
    assert below == approx([0.03, 0.97], abs=0.003)
    below = [np.mean(line < end) for end in forecaster.quantiles(rows, [0.03, 0.97], noise=False)[0]]
    assert below == approx([0.03, 0.97], abs=0.008)


def test_chunks_change_nothing(forecaster, folder, monkeypatch):
    rows = forecaster.read_rows(folder / "new_rows.csv").rows
    whole = forecaster.predict(rows)
    monkeypatch.setattr(rows_module, "CHUNK_ROWS", 3)
    pd.testing.assert_frame_equal(forecaster.predict(rows), whole, rtol=1e-9)


def test_the_line_alone_is_surer_than_a_new_row(forecaster):
    rows = pd.DataFrame(BASKET)
    (low, high), (line_low, line_high) = (
        forecaster.quantiles(rows, [0.03, 0.97], n)[0] for n in (True, False)
    )
    assert low < line_low < line_high < high and line_high - line_low < (high - low) / 3


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"Branch": ["Airport"]}, "'Branch' has 'Airport' in row 0"),
        ({"Items": [np.nan]}, "'Items' has 'nan' in row 0"),
        ({"Items": ["lots"]}, "not a number"),
        ({"Discount": [-1e9]}, "too large to be a number. Its 'Discount'"),
    ],
)
def test_a_row_that_cannot_be_predicted_is_refused(forecaster, change, cause):
    with pytest.raises(TableError, match=cause):
        forecaster.predict(pd.DataFrame(BASKET | change))


def test_a_missing_column_is_named(forecaster):
    with pytest.raises(TableError, match="no column 'Card'"):
        forecaster.predict(pd.DataFrame(BASKET).drop(columns="Card"))


@pytest.mark.parametrize(
    "unit, highest, written, read_as",
    [
        ("%", 0.2, "15%", 0.15),
        ("%", 0.2, "0.15", 0.15),
        ("%", 0.2, "15", None),
        ("", 0.2, "15%", 0.15),
        ("", 20, "15%", None),
        ("$", 20, "15", 15),
        ("$", 20, "€15", None),
    ],
)
def test_new_rows_must_be_in_the_units_of_training(forecaster, tmp_path, unit, highest, written, read_as):
    terms = replace(forecaster.terms, ranges={"Discount": [0, highest]}, units={"Discount": unit})
    trained, file = replace(forecaster, terms=terms), tmp_path / "new.csv"
    file.write_text(f"Items,Discount,Card,Branch\n5,{written},guest,Station\n", encoding="utf-8")
    if read_as is None:
        with pytest.raises(TableError, match="as it was in training"):
            trained.read_rows(file)
    else:
        assert trained.read_rows(file).rows["Discount"].item() == approx(read_as)


def test_an_old_copy_of_lesson_11_gets_its_upgrade_step():
    with pytest.raises(RuntimeError, match="old copy of lesson 11") as stopped:
        exec("from helpers.forecast import Forecaster, chunks, design, term_names")
    assert stopped.value._render_traceback_() == [str(stopped.value)]

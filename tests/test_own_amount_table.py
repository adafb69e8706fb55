"""Lesson 11 on tables that it has never seen, simulated from a known truth.

Most tests run the lesson's cells up to its first fit, and then only the steps that they need.
Tables of over 2,000 training rows are the quicker ones, since they need no sampler.
"""

import contextlib
import io
import json
import re
import warnings
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from nbformat import NotebookNode
from pytest import approx

from coursekit.author.run import run_cells, run_code, run_lesson
from coursekit.lessons import code_cells, lesson_path, read_notebook
from helpers.forecast import Forecaster, fitting, samples, verdicts
from helpers.forecast.choices import choose_likelihood, learn_terms, read_for_forecast
from helpers.forecast.from_pymc import EditedForecaster
from helpers.forecast.report import Report
from helpers.forecast.verdicts import judge
from helpers.tables import TableError, split_rows

NOTEBOOK = read_notebook(lesson_path("11"))
WITHOUT_FIRST_TRY = NotebookNode(
    cells=[cell for cell in NOTEBOOK.cells if not re.search("straight_|plot_", cell.source)]
)
ROWS = 3000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def parameters_for(tmp_path):
    """The first column is the target. The others are predictors, unless they start with a capital."""

    def parameters(table, **others):
        table.to_csv(tmp_path / "table.csv", index=False)
        target, *rest = table
        names = {"DATA_FILE": tmp_path / "table.csv", "TARGET": target, "OUTPUT_DIR": tmp_path / "results"}
        return names | {"PREDICTORS": [name for name in rest if not name[0].isupper()]} | others

    return parameters


@pytest.fixture
def answer(parameters_for):
    """The lesson's report on a table, without its first try or its traps."""

    def answer(table, race=False, edit=None, draws=250, **others):
        lesson = run_lesson(WITHOUT_FIRST_TRY, parameters_for(table, **others), until="fit_forecaster")
        lesson.SAMPLER["draws"] = draws
        if edit:
            (source,) = (cell.source for cell in code_cells(NOTEBOOK) if edit[0] in cell.source)
            run_code(source.replace(*edit), lesson.fit_forecaster.__globals__)
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()) as printed:
            warnings.simplefilter("error", RuntimeWarning)
            terms = learn_terms(lesson.table, lesson.train, lesson.likelihood)
            forecaster = lesson.fit_forecaster(lesson.train, terms)
            judgement = judge(forecaster, lesson.table, lesson.train, lesson.test, race)
        report = Report(lesson.table, judgement, forecaster, lesson.train)
        report.printed, report.build_model = printed.getvalue(), lesson.build_model
        return report

    return answer


@pytest.fixture
def prepared(parameters_for):
    """The table as read, and its training rows."""

    def prepared(table):
        names = parameters_for(table)
        read = read_for_forecast(
            names["DATA_FILE"], names["TARGET"], names["PREDICTORS"], "auto", "auto", time_column="auto"
        )
        return read, split_rows(read, 0.2, 42)[0]

    return prepared


def line_with_noise(rng, rows=ROWS):
    x = rng.uniform(0, 10, (rows, 2))
    return pd.DataFrame({"y": 5 + x @ [3, -2] + rng.normal(0, 4, rows), "a": x[:, 0], "b": x[:, 1]})


def around(mean, rng, shape=4):
    return rng.gamma(shape, mean / shape)


def reloaded(report, folder):
    (folder / "model.nc").write_bytes(report.files()["model.nc"])
    return Forecaster.load(folder / "model.nc")


def sd_of(effect):
    return (effect["upper"] - effect["lower"]) / (2 * 1.88)


def assert_sound(report, likelihood):
    """Its coverage and its total are within about three sds of what they should be."""
    assert report.forecaster.likelihood == likelihood
    assert not [name for name in report.failed if name != "total"], str(report)
    held = report.judgement.forecast.rows["rank"].between(0.03, 0.97)
    assert held.mean() == approx(0.94, abs=3.3 * np.sqrt(0.94 * 0.06 / len(held)))
    total = report.judgement.total
    assert total["forecast"] == approx(total["actual"], abs=3 * sd_of(total))


def test_growing_sales_are_followed_into_the_future(parameters_for, rng, tmp_path):
    """The whole lesson, with names that matplotlib or a spreadsheet might take for formulas."""
    days = pd.date_range("2022-01-01", periods=1185)
    seasons = 1.2 ** (days.day_of_week == 5) * np.exp(0.2 * np.sin(2 * np.pi * days.day_of_year / 365))
    promotion = rng.random(len(days)) < 0.2
    mean = np.array(1000 * 1.28 ** (np.arange(len(days)) / 365) * seasons * 1.15**promotion)
    sales = pd.DataFrame({r"$\oops{$": around(mean, rng, 100), "=offer": promotion * 1, "Day": days})
    sales["Note"] = [f"00{day}" for day in range(len(days))]
    sales[-90:].iloc[:, 1:].to_csv(tmp_path / "new.csv", index=False)
    parameters = parameters_for(sales[:-90], NEW_FILE=tmp_path / "new.csv", ID_COLUMNS=["Note"])
    for _ in run_cells(NOTEBOOK, lesson := {}, parameters):
        for number in plt.get_fignums():
            plt.figure(number).draw_without_rendering()

    assert lesson["train"]["Day"].max() < lesson["test"]["Day"].min()
    assert len(lesson["final"].terms.fitted) == 1095
    results = tmp_path / "results"
    future, actual = (
        pd.read_csv(results / "predictions.csv", dtype={"Note": str}),
        sales.iloc[-90:, 0].to_numpy(),
    )
    assert list(future["Note"]) == list(sales["Note"][-90:])
    assert np.mean((future["lower"] <= actual) & (actual <= future["upper"])) > 0.87
    assert future["mean"].sum() == approx(mean[-90:].sum(), rel=0.03)
    assert list(pd.read_csv(results / "effects.csv")["term"]) == ["'=offer"]
    saved = Forecaster.load(results / "model.nc")
    again = saved.predict(saved.read_rows(tmp_path / "new.csv").rows)
    assert again[["lower", "mean"]].to_numpy() == approx(future[["lower", "mean"]].to_numpy())
    report = json.loads((results / "report.json").read_text(encoding="utf-8"))
    assert report["new_total"]["lower"] < actual.sum() < report["new_total"]["upper"]


def test_a_trend_that_the_model_lacks_fails_its_verdicts(answer, rng):
    table = line_with_noise(rng).assign(Day=pd.date_range("2015-01-01", periods=ROWS))
    table["y"] += np.linspace(0, 25, ROWS)
    report = answer(table, LIKELIHOOD="normal")
    assert {"coverage", "coverage over time", "total"} <= set(report.failed)
    assert str(report).startswith("Don't use this model yet.") and 'LIKELIHOOD = "auto"' in str(report)


@pytest.mark.parametrize("misses, ending", [(0, "need be."), (15, "240 rows."), (30, "enough to fail.")])
def test_a_pass_says_whether_the_intervals_are_too_wide_or_too_narrow(misses, ending):
    rank = np.where(np.arange(240) < misses, 0.99, 0.5)
    rows = pd.DataFrame({"rank": rank, "actual": rank, "lower": 0.03, "upper": 0.97})
    assert verdicts._overall(rows, is_yes_no=False).endswith(ending)


def test_order_lines_add_up_to_their_total(answer, rng):
    price = rng.lognormal(2, 1.2, 20_000)
    amount = price * rng.lognormal(0, 0.95, len(price))
    report = answer(pd.DataFrame({"amount": amount, "price": price}))
    totals = report.predictions[["mean", "median", "actual"]].sum()
    assert totals["mean"] == approx(totals["actual"], rel=0.07) and totals["median"] < 0.8 * totals["actual"]
    assert report.forecaster.terms.names == ["log(price)"] and "Laplace" in report.printed


def test_a_page_that_raises_the_mean_and_the_spread_is_seen_to_raise_it(answer, rng, tmp_path):
    is_new = rng.random(8000) < 0.5
    spread, mean = np.where(is_new, 1.0, 0.55), np.where(is_new, 61.5, 50)
    spend = mean * rng.lognormal(-(spread**2) / 2, spread)
    assert np.median(spend[is_new]) < np.median(spend[~is_new])
    report = answer(pd.DataFrame({"spend": spend, "page": np.where(is_new, "new", "control")}))
    effect = report.effects.loc["page[new]"]
    assert effect["step"] == "against control" and 5 < effect["lower"] < 11.5 < effect["upper"] < 18

    # The gamma's own intervals would be a quarter too narrow for so long a tail.
    pages = report.fitted_rows.groupby("page", observed=True)["spend"]
    assert sd_of(effect) == approx(np.hypot(*pages.sem()), rel=0.13) and "widened" in str(report)
    variances = mean**2 * np.expm1(spread**2)
    assert sd_of(report.judgement.total) == approx(np.sqrt(0.2 * variances.sum() / 0.8), rel=0.15)
    assert reloaded(report, tmp_path).widening == report.forecaster.widening


def customers_who_repeat(rng, customers=60, visits=12):
    who = np.repeat(np.arange(customers), visits)
    member, taste = np.arange(customers) % 2, rng.normal(0, 0.5, customers)
    spend = around(40 * np.exp(0.2 * member + taste)[who], rng, 25)
    return pd.DataFrame({"spend": spend, "member": member[who], "Customer": [f"C{at}" for at in who]})


def test_customers_who_repeat_are_pooled_unasked(answer, rng, tmp_path):
    report = answer(customers_who_repeat(rng), draws=1000)
    assert report.table.group_column == "Customer"
    assert_sound(report, "gamma")
    assert report.coefficients.loc["member", "sd"] == approx(0.5 * np.sqrt(2 / 30), rel=0.25)

    (tmp_path / "new.csv").write_text("member,Customer\n0,c0\n0,stranger\n0,stranger\n", encoding="utf-8")
    saved = reloaded(report, tmp_path)
    known, stranger, again = np.log(saved.simulate(saved.read_rows(tmp_path / "new.csv").rows))
    assert known.std() == approx(0.21, abs=0.03) and stranger.std() == approx(0.54, abs=0.1)
    assert np.corrcoef(stranger, again)[0, 1] > 0.7

    # An edited model is run by PyMC, and must treat known and new groups as the saved one does.
    rows = saved.read_rows(tmp_path / "new.csv").rows
    edited = EditedForecaster(saved.terms, saved.draws, build=report.build_model).expected(rows, every=8)
    assert edited[0] == approx(saved.expected(rows, every=8)[0])
    assert edited[1] == approx(edited[2]) and np.log(edited[1]).std() == approx(0.5, abs=0.12)

    def with_tau_renamed(rows, terms):
        with pm.Model(coords=terms.coords) as model:
            data = terms.as_data(rows)
            pm.Normal("y", data.offsets("mean", pm.HalfNormal("spread", 1)), 1, observed=data.y)
        return model

    draws = {"spread": saved.draws["mean_tau"], "mean_offsets": saved.draws["mean_offsets"]}
    offsets = EditedForecaster(saved.terms, draws, build=with_tau_renamed).expected(rows, every=8)
    assert offsets[0] == approx(saved._offsets(rows, "mean", saved.thinned(8))[0])


def test_the_samplers_form_of_the_offsets_is_the_same_model(parameters_for, rng):
    table = customers_who_repeat(rng).assign(x=lambda rows: rng.normal(size=len(rows)))
    lesson = run_lesson(WITHOUT_FIRST_TRY, parameters_for(table), until="fit_forecaster")
    terms = learn_terms(lesson.table, lesson.train, "zeros")
    plain, centred = (
        lesson.build_model(lesson.train, replace(terms, for_sampler=way)) for way in (False, True)
    )
    variables = [*centred.free_RVs, *centred.deterministics]
    drawn = pm.draw(variables, random_seed=0, mode="FAST_COMPILE")
    values = {variable.name: value for variable, value in zip(variables, drawn, strict=True)}

    def log_density(model):
        point = {}
        for free in model.free_RVs:
            is_logged = model.rvs_to_transforms[free] is not None
            point[model.rvs_to_values[free].name] = (
                np.log(values[free.name]) if is_logged else values[free.name]
            )
        return model.compile_logp(mode="FAST_COMPILE")(point)

    assert not np.allclose(values["mean_heights"], values["mean_offsets"])
    assert log_density(centred) == approx(log_density(plain))


def test_groups_outside_the_sample_get_their_own_offsets(answer, rng, monkeypatch, tmp_path):
    monkeypatch.setattr(samples, "MOST_SAMPLER_ROWS", 600)
    monkeypatch.setattr(samples, "MOST_GROUPS", 60)
    monkeypatch.setattr(fitting, "LOW_RANK_GROUPS", 0)
    report = answer(customers_who_repeat(rng, 400), draws=1000, GROUP_COLUMN="Customer")
    assert "seeded sample" in report.printed and len(report.forecaster.terms.groups) < 70
    # Without hierarchical centring, `member` and the offsets hold each other back.
    assert int(re.search(r"lowest ESS ([\d,]+)", report.printed)[1].replace(",", "")) > 1500
    assert_sound(report, "gamma")
    rows = report.predictions
    assert np.log(rows["actual"] / rows["mean"]).std() < 0.23  # the noise alone is 0.2
    some = report.fitted_rows.head(50)
    pd.testing.assert_frame_equal(reloaded(report, tmp_path).predict(some), report.forecaster.predict(some))


def test_repeats_that_are_not_pooled_get_no_intervals(answer, rng):
    report = answer(customers_who_repeat(rng, 250), GROUP_COLUMN=None)
    assert "independent rows" in report.failed and not report.uses["comparisons"]
    assert report.coefficients["sd"].isna().all() and report.effects["lower"].isna().all()
    assert "Set GROUP_COLUMN" in str(report)


def test_a_column_whose_rows_are_not_alike_is_not_pooled(prepared, rng):
    table = customers_who_repeat(rng)
    assert prepared(table.assign(Customer=rng.permutation(table["Customer"])))[0].group_column is None


def test_noise_that_grows_widens_the_effect_where_it_should(answer, rng):
    large = rng.random(ROWS) < 0.05
    profit = rng.normal(np.where(large, 100, 10), np.where(large, 200, 10))
    report = answer(pd.DataFrame({"profit": profit, "size": np.where(large, "wholesale", "retail")}))
    true_sd = 200 / np.sqrt(np.sum(report.fitted_rows["size"] == "wholesale"))
    assert sd_of(report.effects.loc["size[wholesale]"]) == approx(true_sd, rel=0.25)


def test_spend_with_zeros_never_goes_below_zero(answer, rng):
    x = rng.uniform(0, 10, ROWS)
    buys = rng.random(ROWS) < 0.72 + 0.02 * x
    report = answer(pd.DataFrame({"spend": buys * around(20 + 3 * x, rng), "x": x}))
    assert_sound(report, "zeros")
    assert report.forecaster.excess_spread(report.fitted_rows) == approx(1, abs=0.05)
    assert report.predictions["lower"].min() == 0
    effect = report.effects.loc["x"]
    slope = np.mean(0.02 * (20 + 3 * x) + 3 * (0.72 + 0.02 * x))
    assert effect["step"] == "2" and effect["change"] == approx(2 * slope, abs=3 * sd_of(effect))


@pytest.mark.parametrize("fewest", [0, 1])
def test_units_sold_are_whole_and_possible(answer, rng, fewest):
    x = rng.uniform(0, 10, ROWS)
    report = answer(pd.DataFrame({"units": fewest + rng.poisson(around(0.5 + x / 3, rng, 2)), "x": x}))
    assert_sound(report, "count")
    ends = report.predictions[["lower", "median", "upper"]].to_numpy()
    assert ends.min() == fewest and (ends % 1 == 0).all()


def test_heavy_tailed_profit_keeps_up_with_boosting(answer, rng):
    sales, discount = rng.lognormal(4, 1.2, ROWS), rng.choice([0, 0.1, 0.2, 0.5], ROWS)
    profit = sales * (0.25 - discount + 0.06 * rng.standard_t(4, ROWS))
    report = answer(pd.DataFrame({"profit": profit, "sales": sales, "discount": discount}), race=True)
    assert_sound(report, "student")
    assert report.judgement.scores["pinball"] < report.judgement.scores["boosting"]["pinball"]


def test_skewed_profit_keeps_its_mean(answer, rng):
    x = rng.uniform(0, 10, ROWS)
    report = answer(pd.DataFrame({"profit": x - 8 + rng.lognormal(2, 0.9, ROWS), "x": x}))
    assert report.forecaster.likelihood == "student" and report.model_file
    assert report.predictions["mean"].mean() == approx(np.exp(2.405) - 3, rel=0.15)
    assert report.predictions["median"].mean() == approx(np.exp(2) - 3, rel=0.15)


def charges_with_a_threshold(rng):
    age, bmi, smoker = rng.uniform(18, 65, ROWS), rng.normal(30, 6, ROWS), rng.random(ROWS) < 0.2
    mean = 260 * age + smoker * (13_000 + 20_000 * (bmi > 30))
    return pd.DataFrame({"charges": around(mean, rng, 16), "age": age, "bmi": bmi, "smoker": smoker * 1})


def test_charges_with_an_interaction_keep_up_with_boosting_and_a_line_does_not(answer, rng):
    report = answer(table := charges_with_a_threshold(rng), race=True)
    assert_sound(report, "gamma")
    assert report.judgement.scores["pinball"] < 1.1 * report.judgement.scores["boosting"]["pinball"]
    line = answer(table, race=True, LIKELIHOOD="normal")
    assert {"boosting", "coverage by predictor"} <= set(line.failed) and "below zero" in str(line)


def test_a_yes_or_no_gets_chances_and_a_saved_model(answer, rng, tmp_path):
    mailed, x = rng.random(ROWS) < 0.5, rng.normal(size=ROWS)
    chance = 1 / (1 + np.exp(1.5 - x - mailed))
    table = pd.DataFrame(
        {"reply": np.where(rng.random(ROWS) < chance, "won", "lost"), "mailed": mailed * 1, "x": x}
    )
    report = answer(table, race=True, YES="won")
    assert not set(report.failed) - {"total"} and "percentage points" in str(report)
    assert np.abs(report.predictions["mean"] - chance[report.predictions.index - 2]).mean() < 0.02
    top = report.predictions.nlargest(120, "mean")["actual"].sum()
    assert f"highest chances holds {top:.0f} of their" in str(report)
    truth = np.mean(1 / (1 + np.exp(0.5 - x)) - 1 / (1 + np.exp(1.5 - x)))
    assert report.effects.loc["mailed", "change"] == approx(truth, abs=0.04)
    new = reloaded(report, tmp_path).predict(pd.DataFrame({"mailed": [1], "x": [0.5]}))
    assert new["mean"].item() == approx(0.5, abs=0.05)

    draws, test = report.forecaster.draws, report.table.rows.loc[report.predictions.index]
    timid = replace(report.forecaster, draws=draws | {"mean_slopes": 0.2 * draws["mean_slopes"]})
    found = judge(timid, report.table, report.fitted_rows, test, race=False).verdicts
    assert "FAIL  calibration by predictor" in str(found[1])


@pytest.mark.parametrize("rows, likelihood", [(400, " Normal"), (ROWS, "normal"), (ROWS, "lognormal")])
def test_straight_models_match_least_squares_on_near_copies_and_rare_levels(answer, rng, rows, likelihood):
    sales = rng.normal(1e6, 1e5, rows)
    costs = sales - rng.normal(2e4, 100, rows)
    shop = np.array(["a", *rng.choice(["b", "c"], rows - 2), "d"])
    y = (sales - costs + rng.normal(0, 10, rows) + 500 * np.isin(shop, ["a", "d"])) / 1e4
    table = pd.DataFrame({"y": np.exp(y) if likelihood == "lognormal" else y, "sales": sales, "sigma": costs})
    report = answer(table.assign(shop=shop), draws=1000, LIKELIHOOD=likelihood, TEST_SHARE=0)

    inverse = np.linalg.pinv(X := np.column_stack([np.ones(rows), sales, costs, shop[:, None] == [*"bcd"]]))
    noise = np.sqrt(np.sum((y - X @ inverse @ y) ** 2) / (rows - 6))
    errors, found = noise * np.linalg.norm(inverse, axis=1), report.coefficients
    shops = ["shop[b]", "shop[c]", "shop[d]"]
    assert list(found.index) == ["Intercept", "sales", "sigma (predictor)", *shops, "sigma"]
    assert (found["mean"].to_numpy()[:-1] - inverse @ y) / errors == approx(0, abs=0.1)
    assert found["sd"].to_numpy()[:-1] == approx(errors, rel=0.07)
    assert found.loc["sigma", "mean"] == approx(noise, rel=0.02)
    assert report.predictions.empty and report.files()["report.json"]["coverage"] is None
    assert "untested" in str(report)


def test_an_exact_fit_converges_and_rings_the_alarm(answer, rng):
    report = answer(
        line_with_noise(rng, 300).assign(y=lambda rows: 1.05 * rows["a"]), draws=1000, LIKELIHOOD="normal"
    )
    assert report.coefficients["mean"].to_numpy() == approx([0, 1.05, 0, 0], abs=1e-6)
    assert "Does a predictor contain the answer?" in str(report)


def test_useless_predictors_are_said_to_be_useless(answer, rng):
    report = answer(line_with_noise(rng).assign(y=rng.exponential(size=ROWS)))
    assert "simple rule" in report.failed and "Don't use it for single rows" in str(report)


def test_the_model_sees_the_same_numbers_in_any_units(prepared, rng):
    table, seen = charges_with_a_threshold(rng), []
    for units in ([1, 1, 1, 1], [1e6, 1e-6, 1e7, 1]):
        read, train = prepared(table * units)
        columns = np.hstack(learn_terms(read, train, "gamma").matrices(train.head(200)))
        seen.append(columns @ columns.T)  # the prior's covariance of the rows
    assert np.allclose(*seen, atol=1e-6)


def test_auto_never_looks_at_the_test_rows(prepared, rng):
    table = line_with_noise(rng, 300).assign(y=lambda rows: np.exp(rows["y"] / 10))
    read, train = prepared(table)
    table.loc[read.rows.index.difference(train.index)[0] - 2, "y"] = -500
    read, train = prepared(table)
    assert (choose_likelihood(read, train), choose_likelihood(read, read.rows)) == ("gamma", "student")


@pytest.mark.parametrize(
    "old, new, is_saved",
    [
        ('pm.HalfNormal("sigma", 1)', 'pm.Exponential("sigma", 1)', True),
        ('pm.Gamma("y", mu=exp(mu), sigma=exp(mu) * sigma,', 'pm.LogNormal("y", mu, sigma,', False),
        ('"mean", data)', '"mean", data) + pm.Normal("jump", 0, 1) * (rows["a"].to_numpy() > 5)', False),
    ],
)
def test_an_edited_model_still_scores_and_predicts(answer, rng, old, new, is_saved):
    table = line_with_noise(rng).assign(y=lambda rows: rng.lognormal(2 + rows["a"] / 10, 0.4))
    report = answer(table, edit=(old, new), draws=125)
    assert_sound(report, "gamma")
    assert report.effects.loc["a", "change"] == approx(0.2 * table["y"].mean(), rel=0.15)
    assert report.forecaster.widening == 1
    assert (report.files()["model.nc"] is not None) == is_saved == ("was not saved" not in str(report))


def test_an_added_term_does_not_lose_the_widening_of_a_long_tail(answer, rng):
    table = line_with_noise(rng).assign(y=lambda rows: rng.lognormal(2 + rows["a"] / 10, 1))
    jump = '"mean", data)', '"mean", data) + pm.Normal("jump", 0, 1) * (rows["a"].to_numpy() > 5)'
    plain, edited = answer(table).forecaster, answer(table, edit=jump, draws=125).forecaster
    assert isinstance(edited, EditedForecaster) and plain.widening > 1.15
    assert edited.widening == approx(plain.widening, rel=0.05)


@pytest.fixture
def stuck(rng):
    return fitting.DataTree.from_dict(
        {"posterior": fitting.Dataset({"x": (("chain", "draw"), rng.normal(np.c_[:4], 1, (4, 99)))})}
        | {"sample_stats": fitting.Dataset()}
    )


@pytest.mark.parametrize(
    "settings, second",
    [({}, 0.9), ({"target_accept": 0.99}, 0.99), ({"nuts": {"target_accept": 0.99}}, 0.99)],
)
def test_a_second_try_never_takes_larger_steps(stuck, monkeypatch, settings, second):
    tries = []
    monkeypatch.setattr(pm, "sample", lambda model, **given: tries.append(given) or stuck)
    with pytest.raises(TableError, match="not converged"):
        fitting._healthy_fit(pm.Model(), {"draws": 10, "tune": 5, **settings})
    assert tries[1] == {"draws": 20, "tune": 10, "nuts": {"target_accept": second}}


def test_a_fit_that_has_not_converged_stops_the_lesson(parameters_for, rng, stuck, monkeypatch):
    monkeypatch.setattr(pm, "sample", lambda **_: stuck)
    parameters = parameters_for(line_with_noise(rng, 50))
    with pytest.raises(TableError, match="not converged"):
        run_lesson("11", parameters)
    assert not parameters["OUTPUT_DIR"].exists()


def test_laplace_declines_a_posterior_that_is_no_bell():
    with pm.Model() as funnel:
        pm.Normal("y", pm.Normal("offsets", 0, pm.HalfNormal("tau"), shape=30), 1, observed=np.zeros(30))
    assert fitting.laplace(funnel, 1, 100, 0) is None


def test_new_rows_are_all_accounted_for(answer, rng, tmp_path):
    table = line_with_noise(rng).assign(Day=pd.date_range("2015-01-01", periods=ROWS))
    report = answer(table.assign(y=table["y"] + 40))
    (tmp_path / "new.csv").write_text("a,b,mean\n1,2,first\n,2,second\n70,2,third\n", encoding="utf-8")
    report = replace(report, new=report.forecaster.read_rows(tmp_path / "new.csv", id_columns=["mean"]))
    assert report.predictions["median"].isna().to_dict() == {2: False, 3: True, 4: False}
    assert list(report.predictions["mean (id)"]) == ["first", "second", "third"]
    for words in [
        "'a' is beyond its training range: 1, such as row 4",
        "'Day' sets the split",
        "a is missing",
        "They have no 'Day'",
    ]:
        assert words in str(report)


def test_an_unknown_likelihood_is_refused():
    with pytest.raises(TableError, match="LIKELIHOOD is 'poisson'"):
        run_lesson("11", {"LIKELIHOOD": "poisson"})

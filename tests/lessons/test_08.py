import ast
import json

import numpy as np
import pandas as pd
from pytest import approx, mark
from scipy import stats
from sklearn.preprocessing import SplineTransformer

from coursekit.author.run import NOTEBOOKS
from coursekit.lessons import code_cells, lesson_path, read_notebook, tags
from tests.lessons.suite import LessonSuite, claim

DECAY_AS_SD = """
with pm.Model() as decay_model:
    score = X_small @ pm.Normal("w", 0, 0.1, shape=6) + pm.Normal("b", 0, 5)
    pm.Bernoulli("y", logit_p=score, observed=y_small)
    decay_fit = pm.sample(chains=4, nuts_sampler="nutpie", random_seed=SEED)
"""


def test_columns_are_named_only_in_the_parameters_cell():
    columns = set(pd.read_csv(NOTEBOOKS / "../data/household_weeks.csv.gz", nrows=0))
    naming = [
        tags(cell)
        for cell in code_cells(read_notebook(lesson_path("08")))
        if columns
        & {node.value for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Constant)}
    ]
    assert len(naming) == 1 and "parameters" in naming[0]


def test_predictors_count_only_earlier_weeks():
    rows = pd.read_csv(NOTEBOOKS / "../data/household_weeks.csv.gz")
    wide = rows.pivot(index="week", columns="household")
    assert wide["bought"].shape == (38, 2469)
    for week in range(26, 52):
        latest_first = wide["bought"].loc[week - 12 : week - 1].to_numpy()[::-1]
        row, active = wide.loc[week], latest_first.sum(axis=0)
        assert np.array_equal(row["active_weeks_of_12"], active)
        assert np.array_equal(row["active_weeks_of_4"], latest_first[:4].sum(axis=0))
        assert np.array_equal(row["weeks_since_last"], np.where(active, latest_first.argmax(axis=0) + 1, 13))
        assert np.array_equal(row["weeks_in_a_row"], latest_first.cumprod(axis=0).sum(axis=0))
        assert np.array_equal(row["trips_in_12_weeks"] > 0, active > 0)
        assert not row["dollars_in_12_weeks"][active == 0].any()


class TestLesson08(LessonSuite):
    number = "08"
    wrong_answers = {
        "8.1": [
            ("base_rate_loss = loss_from_scores(y_train.mean(), y_test)", "log-odds first"),
            ("base_rate_loss = y_train.mean()", "base rate itself"),
            ("base_rate_loss = log_loss(y_test, np.full(len(y_test), y_test.mean()))", "can't know yet"),
            ("base_rate_loss = log_loss(y_train, np.full(len(y_train), y_train.mean()))", "training rows"),
        ],
        "8.2": [
            ("implied_prior_sd = lambda decay, rows: 1 / (decay * rows)", "variance"),
            ("implied_prior_sd = lambda decay, rows: decay**-0.5", "rows"),
        ],
        "8.3": [
            ("first_direction = adam(np.array([300, -0.003]), (0, 0), 1)", "Keep only the direction"),
            ("first_direction = -first_direction", "signs"),
        ],
        "8.4": [
            ("auc_by_counting = lambda b, o: np.mean(b[:, None] > o)", "tie"),
            ("auc_by_counting = lambda b, o: np.mean(b > o)", "every buyer"),
        ],
        "8.5": [
            ("box_profit = np.sum(5 * y_test[chances > 0.5] - 1)", "50%"),
            ("box_profit = np.sum(5 * chances[gets_a_box] - 1)", "expected profit"),
        ],
        "8.6": [(DECAY_AS_SD, "too narrow"), ("decay_fit = fit", "observed data")],
    }
    other_right_answers = {
        "8.1": [
            "base_rate_loss = log_loss(y_test, np.full(len(y_test), y_train.mean()))",
            "base_rate_loss = 0.691",
            "base_rate_loss = 0.69",
        ],
        "8.3": ["first_direction = adam(np.array([300, -0.003]), (0, 0), step=1)[0]"],
        "8.4": ["auc_by_counting = lambda b, o: roc_auc_score([1] * len(b) + [0] * len(o), [*b, *o])"],
        "8.5": ["box_profit = 5 * y_test[chances >= 0.2].sum() - np.sum(chances >= 0.2)"],
    }

    @claim("About 53% buy in a week overall", "each household appears in eight of them")
    def test_the_split_is_by_time(self, lesson):
        assert (lesson.train["week"].max(), lesson.test["week"].min(), len(lesson.test)) == (43, 44, 8 * 2469)
        assert lesson.X_train.mean(axis=0) == approx(0, abs=1e-3)
        assert (lesson.y_learn.mean(), lesson.y_valid.mean()) == approx((0.53, 0.53), abs=0.001)

    @claim("from 8% for households with no active week in the last twelve to 94% for those with twelve")
    def test_habit_tells_a_lot(self, lesson):
        assert lesson.shares.is_monotonic_increasing
        assert lesson.shares[[0, 12]].tolist() == approx([0.08, 0.94], abs=0.005)

    @claim("The narrowest prior says that every chance is 50%, and the widest that every answer is certain")
    def test_the_priors_chances(self, lesson):
        narrow, wide = (np.abs([lesson.prior_chances(sd) - 0.5 for _ in range(50)]) for sd in (0.05, 10))
        assert np.median(narrow) < 0.02 and np.median(wide) > 0.499

    @claim("Our weights are not that point")
    def test_training_does_not_end_at_a_peak(self, lesson):
        X, y = lesson.X_train.astype(float), lesson.y_train
        decay = 1 / (len(X) * lesson.PRIOR_SD**2)
        gradient = lesson.backpropagation(X, y, lesson.network, decay)
        further = {name: values - 0.1 * gradient[name] for name, values in lesson.network.items()}
        before, after = (lesson.penalised_loss(X, y, each, decay) for each in (lesson.network, further))
        assert after < before - 1e-8

    @claim(
        "With 100 rows, the tutorial's prior is N(0, 1). With a million it is N(0, 0.01)",
        "It is 1 and −1",
    )
    def test_the_solutions_figures(self, run):
        assert run.solution("8.2")["implied_prior_sd"](0.01, np.array([100, 10**6])) == approx([1, 0.01])
        assert run.solution("8.3")["first_direction"] == approx([1, -1], abs=0.001)

    @claim("`sigmoid(40)` is exactly 1")
    def test_the_loss_is_finite_at_any_score(self, lesson):
        assert lesson.sigmoid(40) == 1
        assert lesson.loss_from_scores(np.array([1000, -1000, 1000]), np.array([0, 1, 1])) == approx(2000 / 3)

    @claim("the untrained network forecasts the base rate")
    def test_the_untrained_network_forecasts_the_base_rate(self, lesson):
        scores = lesson.forward_propagation(lesson.X_valid, lesson.untrained)[1]
        assert lesson.sigmoid(scores) == approx(lesson.y_learn.mean(), abs=1e-4)

    def test_every_gradient_matches_its_finite_difference(self, lesson):
        assert len(lesson.gaps) == sum(values.size for values in lesson.tiny.values())
        assert max(lesson.gaps) < 1e-8

    @claim("lowering this loss raises the posterior density of the weights")
    def test_the_penalised_loss_is_minus_the_log_posterior(self, lesson):
        X, y, sd = lesson.X_few, lesson.y_few, lesson.PRIOR_SD

        def constant(parameters):
            p = lesson.sigmoid(lesson.forward_propagation(X, parameters)[1])
            prior = sum(stats.norm(0, sd).logpdf(parameters[name]).sum() for name in ("W1", "W2"))
            loss = lesson.penalised_loss(X, y, parameters, 1 / (len(X) * sd**2))
            return len(X) * loss + stats.bernoulli(p).logpmf(y).sum() + prior

        assert constant(lesson.tiny) == approx(constant({k: v / 2 for k, v in lesson.tiny.items()}))

    @claim("One epoch of our table now gives over 200 steps", "drops from 0.69 to about 0.52")
    def test_most_learning_takes_under_an_epoch(self, lesson):
        assert len(lesson.X_learn) // 256 > 200
        assert (lesson.early_losses[0], lesson.early_losses[-1]) == approx((0.69, 0.52), abs=0.015)

    def test_early_stopping_keeps_the_best_round(self, lesson):
        assert lesson.penalised_loss(lesson.X_valid, lesson.y_valid, lesson.stopped) == lesson.history.min()
        assert lesson.history.index[-1] < 10_000

    @claim(
        "The narrow prior drags the weights back to 0, and the network ends at the base rate",
        "until it is worse than knowing nothing. Early stopping would have rescued it",
        "The middle one falls to about 0.53 and stays low",
    )
    @mark.parametrize("nudge", [0, 1e-6, -1e-6])
    def test_three_priors_on_few_rows_whatever_the_last_digits(self, run, lesson, monkeypatch, nudge):
        def nudged(X, y):
            return {name: values * (1 + nudge) for name, values in lesson.initialize_parameters(X, y).items()}

        monkeypatch.setitem(run.namespace, "initialize_parameters", nudged)
        monkeypatch.setitem(run.namespace, "rng", np.random.default_rng(lesson.SEED))
        narrow, ours, wide = (
            lesson.fit_network(*lesson.small_table, lesson.some_valid, sd, patience=1000)[1]
            for sd in lesson.curves
        )
        assert narrow.iloc[-1] == approx(narrow[0], abs=0.005)
        assert ours.min() == approx(0.53, abs=0.015) and ours.iloc[-1] < ours.min() + 0.04
        assert wide.min() < 0.56 and wide.iloc[-1] > wide[0]

    @claim(
        "level with scikit-learn's, at about 0.517",
        "logistic regression is only about 0.004 behind",
        "For the grocery table it is 0.69",
        "its interval stays above 0",
    )
    def test_level_with_scikit_learn_and_just_ahead_of_logistic_regression(self, lesson):
        base, logistic, mlp, ours = lesson.scores["log_loss"]
        assert (base, ours) == approx((0.691, 0.517), abs=0.001)
        assert ours == approx(mlp, abs=0.003)
        assert logistic - ours == approx(0.004, abs=0.0008)
        lead = lesson.row_losses["Logistic regression"] - lesson.row_losses["Our network"]
        assert lead.mean() > 1.88 * stats.sem(lead)

    @claim("The lead over logistic regression survives if we count each household once")
    def test_the_lead_holds_household_by_household(self, lesson):
        rows = pd.read_csv(lesson.DATA_FILE).query("week >= 44").sort_values("week", kind="stable")
        assert np.array_equal(rows["dollars_in_12_weeks"], lesson.test["dollars_in_12_weeks"])
        lead = pd.Series(lesson.row_losses["Logistic regression"] - lesson.row_losses["Our network"])
        by_household = lead.groupby(rows["household"].to_numpy()).mean()
        assert by_household.mean() > 3 * by_household.sem()

    @claim("off by about one percentage point", "off by about ten points", "Luck alone gives about 0.007")
    def test_calibrated_to_about_a_point_and_not_far_above_luck(self, lesson):
        assert np.mean(lesson.luck) == approx(0.007, abs=0.0015)
        assert lesson.calibration_error["Scores doubled"] == approx(0.1, abs=0.02)
        assert lesson.calibration_error["Our network"] < min(0.012, 2 * np.mean(lesson.luck))

    @claim("About half of it goes if logistic regression may bend each input")
    def test_splines_close_half_the_gap(self, lesson):
        bending = lesson.make_pipeline(SplineTransformer(), lesson.LogisticRegression(max_iter=1000))
        chances = bending.fit(lesson.X_train, lesson.y_train).predict_proba(lesson.X_test)
        _, logistic, _, ours = lesson.scores["log_loss"]
        assert 0.4 < (logistic - lesson.log_loss(lesson.y_test, chances)) / (logistic - ours) < 0.75

    def test_calibration_error_counts_every_row_once(self, lesson):
        p, y = np.repeat([0.1, 0.5], [90, 10]), np.repeat([1, 0, 1], [9, 81, 10])
        assert lesson.mean_miss(y, p, lesson.tenths(p)) == approx(0.1 * 0.5)
        happened, forecast = lesson.calibration_curve(
            lesson.y_test, lesson.chances, n_bins=10, strategy="quantile"
        )
        assert lesson.calibration_error["Our network"] == approx(np.abs(happened - forecast).mean(), abs=5e-4)

    @claim("a point or two busier or quieter than forecast")
    def test_whole_weeks_run_busier_or_quieter_than_forecast(self, lesson):
        p = lesson.sigmoid(lesson.forward_propagation(lesson.X_train, lesson.network)[1])
        weekly_miss = pd.Series(lesson.y_train - p).groupby(lesson.train["week"].to_numpy()).mean()
        by_luck = np.sqrt(np.mean(p * (1 - p)) / 2469)
        assert 1.5 * by_luck < weekly_miss.std() < 0.02

    @claim(
        "All three are about 82% accurate, and none calls a single buyer",
        "these are the least frequent shoppers",
    )
    def test_trap_accuracy_cannot_tell_the_forecasters_apart(self, lesson):
        y, forecasts = lesson.y_test[lesson.unlikely], lesson.contenders.values()
        assert lesson.test.iloc[lesson.unlikely]["active_weeks_of_12"].mean() < 1.5
        assert all(p.max() < 0.5 for p in forecasts)
        assert 1 - y.mean() == approx(0.82, abs=0.005)
        ours, shuffled, never = (lesson.log_loss(y, p) for p in forecasts)
        assert ours + 0.01 < shuffled < never / 2

    @claim("about $34,000, over $4,000 more than a cut-off of 50%", "it earns $33,000")
    def test_the_cut_off_from_the_costs_earns_most(self, lesson):
        profits = 5 * lesson.y_test - 1
        everybody, by_costs, by_half = (profits[lesson.chances > cut].sum() for cut in (0, 0.2, 0.5))
        assert (everybody, by_costs) == approx((33_000, 34_000), abs=250)
        assert by_costs - by_half > 4000

    @claim("mostly 5 to 20 percentage points long")
    def test_the_last_layers_intervals_lie_around_the_forecasts(self, lesson):
        assert lesson.chance_draws.mean(axis=1) == approx(lesson.chances[lesson.picked], abs=0.08)
        assert 0.04 < np.median(np.ptp(lesson.hdi, axis=1)) < 0.2

    def test_the_report_is_saved(self, lesson):
        report = json.loads((NOTEBOOKS / lesson.OUTPUT_DIR / "report.json").read_text(encoding="utf-8"))
        assert report["rows_read"] == report["rows_used"] == 38 * 2469
        assert (report["log_loss"], report["auc"]) == approx((0.517, 0.821), abs=0.001)

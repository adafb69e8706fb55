import arviz as az
import numpy as np
from pytest import approx
from scipy import stats
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from tests.lessons.suite import LessonSuite, claim

INDEPENDENT_ERRORS = """
with pm.Model() as lag_model:
    b = pm.Normal("b", [15, 0, 0], [5, 2, 2])
    mean = b[0] + b[1] * advertising[1:] + b[2] * advertising[:-1]
    pm.Normal("y", mean, pm.HalfNormal("s", 2), observed=quotes[1:])
    lag_fit = pm.sample(**SAMPLER)
"""


def mean_of(fit, name):
    return float(fit.posterior[name].mean())


class TestLesson16(LessonSuite):
    number = "16"
    wrong_answers = {
        "16.1": [
            ("december_ratio = np.log(december_ratio)", "log of the ratio"),
            ("december_ratio = np.median(np.exp(month_effects[11]))", "with the level"),
        ],
        "16.2": [
            ("wave_model, wave_fit = plain_model, plain_fit", "each month"),
            ("wave_fit = insurer_fit", "`log_sales`"),
        ],
        "16.3": [
            ("chance_of_loan = np.mean(paths < 10_000)", "all months"),
            ("chance_of_loan = np.mean(paths < 10_000, axis=1).max()", "own chance"),
        ],
        "16.4": [
            ("order = np.quantile(paths[9:], 0.75, axis=1).sum()", "Add each path first"),
            ("order = paths[9:].sum(axis=0).mean()", "mean"),
        ],
        "16.5": [("halves_inside = coverage(half_totals, actual.values.reshape(10, 6).sum(1))", "94%")],
        "16.6": [
            (INDEPENDENT_ERRORS, "carry over"),
            ("late_slope = az.extract(lag_fit)['slope'].values", "this month's"),
            ("lag_model, lag_fit = insurer_model, insurer_fit; late_slope = 0 * late_slope", "don't match"),
        ],
    }
    other_right_answers = {
        "16.1": ["december_ratio = np.exp(month_effects[11].mean() - month_effects[0].mean()).round(1)"],
        "16.3": ["chance_of_loan = round(1 - (paths >= 10_000).all(axis=0).mean(), 2)"],
        "16.4": ["order = np.percentile(paths[-3:].sum(axis=0), 75).round(-3)"],
    }

    @claim("December sells about seven times as much as January", r"$\sigma$ more than doubles")
    def test_the_season(self, run, lesson):
        assert run.solution("16.1")["december_ratio"] == approx(7, abs=0.5)
        assert mean_of(run.solution("16.2")["wave_fit"], "sigma") > 2 * mean_of(lesson.plain_fit, "sigma")

    @claim(
        "The model fails",
        "About half of each error carries over",
        "they pass the check",
        "Here the model fails",
    )
    def test_streaks_fail_the_plain_model_and_pass_once_carried_over(self, lesson):
        def share_above_noise(errors, lag=1):
            noise = np.random.default_rng(0).normal(size=errors.shape)
            return np.mean(
                np.greater(*(stats.pearsonr(v[lag:], v[:-lag]).statistic for v in (errors, noise)))
            )

        assert share_above_noise(lesson.plain_errors) > 0.99
        shocks = lesson.shocks_in(lesson.history, lesson.draws, lesson.month_columns)
        assert 0.1 < share_above_noise(shocks) < 0.9 and share_above_noise(shocks, lag=2) > 0.965
        assert mean_of(lesson.fit, "rho") == approx(0.5, abs=0.03)

    def test_paths_follow_the_formulas_for_an_autoregression(self, lesson):
        draws = 0 * lesson.draws + lesson.draws.mean("sample")
        rho, sigma, ahead = mean_of(lesson.fit, "rho"), mean_of(lesson.fit, "sigma"), np.arange(1, 13)
        given = (lesson.history, draws, lesson.month_columns)
        line = lesson.line_at(lesson.sales.index, *given)[:, 0]
        paths = lesson.simulate_paths(lesson.held_out.index, *given, np.random.default_rng(0).normal)
        last_error = lesson.log_sales[-1] - line[71]
        assert np.log(paths).mean(axis=1) == approx(line[72:] + rho**ahead * last_error, abs=0.01)
        spread = sigma * np.sqrt((1 - rho ** (2 * ahead)) / (1 - rho**2))
        assert np.log(paths).std(axis=1) == approx(spread, rel=0.04)

    @claim("Six months in a row lie above the median", "It is nearly three in ten", "It is about $170,000")
    def test_questions_put_to_paths(self, run, lesson):
        assert (lesson.held_out > np.median(lesson.paths, axis=1)).iloc[6:].all()
        assert run.solution("16.3")["chance_of_loan"] == approx(0.28, abs=0.025)
        assert run.solution("16.4")["order"] == approx(170_000, abs=5000)

    @claim("Too wide: for the year, by more than half")
    def test_trap_added_ends(self, lesson):
        added = np.ptp(np.quantile(lesson.paths, [0.03, 0.97], axis=1).sum(axis=1))
        assert added / np.ptp(np.quantile(lesson.paths.sum(axis=0), [0.03, 0.97])) > 1.5

    @claim("The random split prefers the bendy trend, which is more than twice as bad at forecasting")
    def test_trap_a_random_split(self, lesson):
        def error(split, degree):
            X = np.column_stack([lesson.months, np.vander(lesson.years, degree + 1)[:, :-1]])
            settings = {"cv": lesson.splits[split], "scoring": "neg_mean_absolute_error"}
            return -lesson.cross_val_score(lesson.LinearRegression(), X, lesson.log_sales, **settings).mean()

        assert error("random months", 5) < error("random months", 1)
        assert error("the next year", 5) > 2 * error("the next year", 1)

    def test_smoothing_agrees_with_statsmodels(self, lesson):
        t = np.arange(72)
        slope, *season = np.linalg.lstsq(np.column_stack([t, lesson.months]), lesson.log_sales)[0]
        start = {"initial_level": -slope, "initial_trend": slope, "initial_seasonal": season}
        parts = {"trend": "add", "seasonal": "add", "seasonal_periods": 12}
        model = ExponentialSmoothing(lesson.log_sales, initialization_method="known", **parts, **start)
        theirs = model.fit(0.5, 0.2, 0.15, optimized=False)
        # The same updates: the lesson's level includes the next step of the slope.
        misses, future = lesson.smooth(np.array([0.6, 1 / 6, 0.375]), lesson.log_sales, np.zeros(11))
        assert misses == approx(theirs.resid) and future == approx(theirs.forecast(11))

    @claim(
        "Last year plus growth has a CRPS about a tenth lower than ours, and loses less on its orders",
        "The posterior and the plug-in rule tie on CRPS and on orders",
        "Its own hold at least 95% of the months, and the plug-in rule's about 90%",
        "We lose most in 1993",
    )
    def test_the_backtest(self, lesson):
        crps, inside, loss = (lesson.scorecard[column] for column in lesson.scorecard)
        assert crps["last year"] / crps["posterior"] == approx(0.9, abs=0.04)
        assert max(loss["last year"], loss["smoothing"]) < loss["posterior"]
        assert crps["smoothing"] < crps["posterior"]
        assert [crps["plug-in"], loss["plug-in"]] == approx([crps["posterior"], loss["posterior"]], rel=0.06)
        assert inside["posterior"] == approx(97, abs=2.1) and inside["plug-in"] == approx(88, abs=3.5)
        assert (lesson.by_year["posterior"] - lesson.by_year["last year"]).idxmax() == 1993
        assert lesson.by_year.idxmin(axis=1).nunique() > 1

    @claim("The slope falls to just under 1.4", "Last month's slope is about 0.14")
    def test_the_insurer(self, run, lesson):
        slopes = az.extract(lesson.insurer_fit)["slope"].values
        assert slopes.mean() == approx(1.36, abs=0.015)
        assert az.hdi(slopes, prob=0.95) == approx([1.22, 1.51], abs=0.03)
        assert run.solution("16.6")["late_slope"].mean() == approx(0.14, abs=0.015)

    @claim("A shop that always closes on Sundays stays closed")
    def test_the_bakery(self, lesson):
        assert ((lesson.forecast["upper"] == 0) == (lesson.own_future.day_of_week == 6)).all()
        assert len(lesson.verdicts) == 6 and all(verdict.passed for verdict in lesson.verdicts)

import json
import re

import numpy as np
import pandas as pd
from pytest import approx

from coursekit.author.run import run_code
from coursekit.lessons import lesson_path, read_notebook
from data.recipes import shop_export as truth
from helpers.forecast.fitting import LAPLACE_ABOVE
from helpers.forecast.from_pymc import WIDEN_ABOVE
from tests.lessons.suite import LessonSuite, claim

SIMULATE = "simulate_amounts = lambda mu, sigma: "
ITEMS_MODEL = """
with pm.Model() as my_model:
    mean = pm.HalfNormal("mean", 20, shape=2)[is_member]
    pm.Poisson("count", mean, observed=items)
    my_fit = pm.sample(**SAMPLER)
"""


def mean_rank_by_items(lesson, forecaster):
    ranks = forecaster.forecast(lesson.some_train).rows["rank"]
    return ranks.groupby(lesson.some_train["Items"].rank(pct=True) // 0.126).mean().to_numpy()


class TestLesson11(LessonSuite):
    number = "11"
    wrong_answers = {
        "11.1": [
            ("prior_range = np.log(prior_range)", "logs"),
            ("prior_range = 40 * np.exp([-0.8, 0.8])", "one prior sd"),
            ("prior_range = np.exp([-1.6, 1.6])", "centred"),
            ("prior_range = 40 * np.exp([-2, 2])", "`scale`"),
            ("prior_range = [-2, 2]", "zero or less"),
        ],
        "11.2": [
            ("percent_change = lambda slope, step: 100 * slope * step", "np.exp"),
            ("percent_change = lambda slope, step: np.expm1(slope * step)", "share"),
            ("percent_change = lambda slope, step: 100 * np.expm1(slope) * step", "compound"),
        ],
        "11.3": [
            (SIMULATE + "rng.normal(mu, sigma)", "a log of the mean"),
            (SIMULATE + "np.exp(mu)", "means alone"),
            (SIMULATE + "rng.gamma(sigma**-2, np.exp(mu.mean()) * sigma**2)", "own draws of `mu`"),
            (SIMULATE + "rng.gamma(sigma.mean()**-2, np.exp(mu) * sigma.mean()**2)", "follow `sigma`"),
            (SIMULATE + "rng.gamma(sigma**-2, np.exp(mu))", "mean is off"),
            (SIMULATE + "rng.gamma(1 / sigma, np.exp(mu) * sigma)", "spread is off"),
        ],
        "11.4": [
            ("chance_by_luck = np.mean(rng.binomial(50, 0.94, 10**5) < 44)", "leaves out"),
            ("chance_by_luck = np.mean(rng.binomial(50, 0.94, 10**5) == 44)", "only the tests"),
            ("chance_by_luck = np.mean(rng.binomial(50, 0.88, 10**5) <= 44)", "88%"),
            ("chance_by_luck *= 100", "percentage"),
        ],
        "11.5": [
            ('leaks = ["B", "E"]', "mix this basket"),
            ('leaks = ["B", "D"]', "worked out"),
            ('leaks = ["B", "C", "D", "E"]', "at the door"),
        ],
        "11.6": [
            (ITEMS_MODEL, "parameter for its spread"),
            ("is_member = rng.permutation(is_member); items = items * 2", "should observe `items`"),
        ],
        "11.7": [
            ("total_interval = np.quantile(simulated, [0.03, 0.97], axis=1).sum(axis=1)", "own ends"),
            ("total_interval = np.quantile(simulated.sum(axis=1), [0.03, 0.97])", "over the draws"),
            ("total_interval = np.quantile(simulated, [0.03, 0.97])", "for one row"),
        ],
    }
    other_right_answers = {
        "11.1": ["prior_range = [8, 198]"],
        "11.3": [SIMULATE + "np.exp(mu) * rng.gamma(sigma**-2, sigma**2)"],
        "11.4": ["chance_by_luck = 0.08"],
        "11.5": ['leaks = {"e", "d", "b"}'],
        "11.7": ["total_interval = np.percentile(sum(simulated), [3, 97]).round()"],
    }

    @claim("1,200 simulated baskets")
    def test_every_row_is_used_or_listed_and_the_results_are_saved(self, lesson):
        report = json.loads((lesson.folder / "report.json").read_text(encoding="utf-8"))
        assert (report["rows_read"], report["rows_used"], report["likelihood"]) == (1201, 1189, "gamma")
        assert len(pd.read_csv(lesson.folder / "left_out.csv")) == 12
        assert all(set(verdict) == {"name", "passed", "text"} for verdict in report["verdicts"])
        predictions = pd.read_csv(lesson.folder / "predictions.csv")
        assert list(predictions) == ["row", "median", "lower", "upper", "mean", "outside", "actual"]
        assert list(predictions["row"]) == list(lesson.test.index)
        assert predictions[["mean", "actual"]].sum().tolist() == approx(
            [report["total"]["forecast"], report["total"]["actual"]]
        )
        assert list(pd.read_csv(lesson.folder / "effects.csv")) == [
            "term",
            "step",
            "change",
            "lower",
            "upper",
        ]

    def test_the_model_is_three_short_plain_functions(self):
        starts = ("def build_line", "def add_likelihood", "def build_model")
        sources = [cell.source for cell in read_notebook(lesson_path("11")).cells]
        model = [source for source in sources if source.startswith(starts)]
        assert len(model) == 3 and max(len(source.splitlines()) for source in model) <= 20
        assert all(source.count("def ") == 1 and "lambda" not in source for source in model)

    @claim(
        "Most lie below 150 dollars", "The real mean, near 40 dollars", "far smaller and far larger baskets"
    )
    def test_the_priors_allow_more_than_was_seen(self, lesson):
        real = lesson.some_train["Amount"].mean()
        assert real == approx(40, abs=3) and np.mean(lesson.prior_means < 150) > 0.6
        assert lesson.prior_means.min() < real / 2 and lesson.prior_means.max() > real * 4

    @claim("between about $8 and $198: five times smaller or five times larger than $40")
    def test_the_intercepts_prior(self, run):
        assert run.solution("11.1")["prior_range"] == approx([8, 198], abs=0.5)

    @claim(
        "the ranks arch over `Items`",
        "too much for the smallest and the largest baskets",
        "the example's total fails too",
    )
    def test_straight_lines_fail(self, lesson):
        ranks = mean_rank_by_items(lesson, lesson.straight)
        assert ranks[0] < 0.3 and ranks[-1] < 0.45 and ranks[3:6].min() > 0.58
        passed = {verdict.name: verdict.passed for verdict in lesson.first_judgement.verdicts}
        assert passed["coverage"] and not passed["coverage by predictor"] and not passed["total"]

    @claim(
        "the arch is gone", "every verdict now passes", "The example has none.", "Three months show weekdays"
    )
    def test_flexible_terms_mend_it(self, lesson):
        assert mean_rank_by_items(lesson, lesson.forecaster) == approx(0.5, abs=0.07)
        assert len(lesson.judgement.verdicts) == 6 and not lesson.report.failed
        assert all(len(keys) == 1 for keys in lesson.terms.bends) and lesson.terms.seasons == ["week"]

    @claim("twice the items should cost about twice as much")
    def test_the_truth_is_recovered(self, lesson):
        found = lesson.report.coefficients
        true = {"log(Items)": 1, "Card[member]": np.log(truth.MEMBER), "Date": truth.GROWTH_A_DAY}
        for term, value in (true | {"Branch[Station]": np.log(truth.BRANCHES["Station"])}).items():
            assert found.loc[term, "mean"] == approx(value, abs=3 * found.loc[term, "sd"])

    @claim("It is about 8%")
    def test_bad_luck(self, run):
        assert run.solution("11.4")["chance_by_luck"] == approx(0.08, abs=0.012)

    @claim("These baskets vary several times as much", "Ten items are about 2.3 on the log scale")
    def test_items_are_too_spread_for_a_poisson(self, lesson):
        for kind in (0, 1):
            items = lesson.items[lesson.is_member == kind]
            assert items.var() > 3 * items.mean()

    @claim("the medians fall about 2% short")
    def test_medians_do_not_add_up(self, lesson):
        shares = lesson.each_row[["median", "mean"]].sum() / lesson.actual_total
        assert list(shares) == approx([0.98, 1], abs=0.005)

    @claim("least squares misses the test rows by cents", "its error is over twice our model's")
    def test_the_leak(self, lesson):
        on_paper, in_use, honest = lesson.trap_rmse.values()
        assert on_paper < 0.6 and in_use > 2 * honest

    @claim("a step of ten adds 82%, not 60%")
    def test_percentages_compound(self, run):
        assert run.solution("11.2")["percent_change"](0.06, 10) == approx(82, abs=0.5)

    @claim("a member spends about $3 to $6 more, on average, than a guest")
    def test_the_members_difference(self, lesson):
        assert lesson.report.effects.loc["Card[member]", ["lower", "upper"]].tolist() == approx(
            [3, 6], abs=0.45
        )

    @claim("uses it above 2,000 rows", "over a tenth larger")
    def test_the_stated_size(self):
        assert (LAPLACE_ABOVE, WIDEN_ABOVE) == (2000, 1.1)

    def test_the_lines_for_a_fresh_kernel_work(self, lesson):
        text = next(c.source for c in read_notebook(lesson_path("11")).cells if "fresh kernel" in c.source)
        code = re.search(r"```python\n(.*)```", text, re.DOTALL)[1]
        printed = run_code(code.replace("../results/lesson_11", lesson.folder.as_posix()), names := {})
        assert "Items is missing" in printed and "Receipt" in printed
        assert list(names["saved"].predict(names["new"].rows)["outside"]) == ["", "", "", "Items"]

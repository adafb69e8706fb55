import numpy as np
from pytest import approx
from scipy import stats

from data.recipes import marketing_mix as recipe
from tests.lessons.suite import LessonSuite, claim

STRAIGHT_PODCAST = """
with pm.Model() as podcast_model:
    line = pm.Normal("roas", 6, 2.5) * podcast["spend"].to_numpy()
    pm.Normal("lift", line, podcast["error"].to_numpy(), observed=podcast["lift"].to_numpy())
    podcast_fit = pm.sample(**SAMPLER)
"""
UNKNOWN_NOISE = """
with pm.Model() as podcast_model:
    curve = response(podcast["spend"].to_numpy(), pm.Normal("r", 6, 2.5), pm.LogNormal("h", 0.4, 0.7), 1)
    pm.Normal("lift", curve, pm.HalfNormal("sigma", 2), observed=podcast["lift"].to_numpy())
    podcast_fit = pm.sample(**SAMPLER)
"""
PODCAST_BY_ITS_CEILING = """
with pm.Model() as podcast_model:
    x, bend = podcast["spend"].to_numpy(), pm.LogNormal("k", 0, 1)
    mu = pm.LogNormal("top", np.log(15), 1) * x / (x + bend)
    pm.Normal("y", mu, podcast["error"].to_numpy(), observed=podcast["lift"].to_numpy())
    podcast_fit = sample(nutpie.compile_pymc_model(podcast_model))
"""
WITHOUT_INTEREST = """
mended_model = mix_model(demand_weeks)
mended_fit = sample(compiled.with_data(**inputs(demand_weeks)))
"""


class TestLesson17(LessonSuite):
    number = "17"
    wrong_answers = {
        "17.1": [
            ("late_share = 0.6**2", "squared"),
            ("late_share = 1 - late_share", "does see"),
            ("late_share = radio_shares[2:].sum()", "add up to 1"),
        ],
        "17.2": [
            ("doubling_interval = np.quantile(added[:, 1], [0.03, 0.97])", "added spend"),
            ("doubling_interval = np.quantile(marginal_return(draws)[:, 1], [0.03, 0.97])", "one more"),
        ],
        "17.3": [
            ("best_spends = spends[curves.mean(axis=1).argmax(axis=0)]", "ignores a cost"),
            ("best_spends = profit.argmax(axis=0)", "places"),
        ],
        "17.4": [
            ("joint_sd = pair.sum(axis=1).std()", "don't add up"),
            ("joint_sd = pair.std(axis=0) @ USUAL[1:] / USUAL[1:].sum()", "sd last"),
        ],
        "17.5": [
            ("podcast_model, podcast_fit = model, fit", "four lifts"),
            (STRAIGHT_PODCAST, "curve"),
            (UNKNOWN_NOISE, "own `error`"),
        ],
        "17.6": [
            ("mended_marginal = draws_of(mended_fit)['roas'][:, 0].mean()", "not the average"),
            ("mended_model, mended_fit = model, fit", "all 156"),
            ("mended_fit = fit", "doesn't come from"),
            (WITHOUT_INTEREST, "rise and fall"),
        ],
    }
    other_right_answers = {
        "17.1": ["late_share = 0.35"],
        "17.2": ["doubling_interval = doubling_interval.round(1)"],
        "17.4": ["joint_sd = round(joint_sd, 1)"],
        "17.5": [PODCAST_BY_ITS_CEILING],
        "17.6": ["mended_marginal = 3"],
    }

    @claim("The shop spends $2,400 a week")
    def test_the_stated_truth_is_the_recipes(self, lesson):
        assert list(lesson.USUAL) == approx(recipe.USUAL) and lesson.USUAL.sum() == approx(2.4)
        weeks = recipe.history(np.random.default_rng(0), list(lesson.weeks[lesson.CHANNELS].to_numpy().T))
        noise = weeks["sales"] - lesson.expected_sales(lesson.inputs(weeks), lesson.TRUTH)
        assert list(noise) == approx(np.random.default_rng(0).normal(0, lesson.TRUTH["sigma"], 156), abs=0.01)

    @claim("About 35% comes after", "probably 0.1 to 0.8", "probably 0.4 to 6 usual spends")
    def test_carry_over_and_priors(self, run):
        assert run.solution("17.1")["late_share"] == approx(0.35, abs=0.005)
        assert stats.beta(2, 3).interval(0.94) == approx((0.1, 0.8), abs=0.05)
        assert stats.lognorm(0.7, scale=1.5).interval(0.94) == approx((0.4, 6), rel=0.1)

    @claim("The arch at the top left is saturation. The upward slope at the top right is carry-over")
    def test_the_residual_check_fails_on_straight_lines_only(self, lesson):
        lines, mix = lesson.residuals.values()
        search, earlier = lesson.against.values()
        assert np.polyfit(search, lines, 2)[0] < -1 and abs(np.polyfit(search, mix, 2)[0]) < 0.2
        assert lines.corr(earlier) > 0.3 and abs(mix.corr(earlier)) < 0.12

    @claim(
        "The intervals for search and flyers hold the truth, and radio's truth lies at its upper end",
        "about $9.50 of sales for a dollar",
        "The next dollar brings about $3 in search, and over $5 in radio",
        "The added dollars bring about $4.50 each",
    )
    def test_returns(self, run, lesson):
        low, high = lesson.summary["eti94_lb"].to_numpy(), lesson.summary["eti94_ub"].to_numpy()
        assert all(low < recipe.ROAS) and all(high[[0, 2]] > recipe.ROAS[[0, 2]])
        assert high[1] == approx(7.5, abs=0.15)
        assert [lesson.returns[kind].argmax() for kind in ["average", "marginal"]] == [0, 1]
        assert lesson.returns["average"][0] == approx(9.5, abs=0.1)
        assert lesson.returns["marginal"][:2] == approx([3, 5.4], abs=0.25)
        assert run.solution("17.2")["doubling_interval"].mean() == approx(4.5, abs=0.15)

    @claim(
        "Doubling radio, at the others' expense, adds about $800 of sales a week",
        "Putting everything on search loses over $5,000",
        "The plug-in rule does as well as the posterior",
        "The plan keeps radio within the spends that the shop has tried",
    )
    def test_the_budget(self, lesson):
        sales = lesson.scored["true extra sales"]
        assert lesson.plans["posterior"][1] == approx(1.2, abs=0.06)
        assert sales["posterior"] - sales["last year's"] == approx(0.8, abs=0.04)
        assert sales["last year's"] - sales["all on search"] > 5
        assert sales["plug-in"] == approx(sales["posterior"], abs=0.03)
        assert np.sum(lesson.weeks["radio"] > lesson.plans["posterior"][1]) > 20

    @claim(
        "Search and radio get about $600 each, and flyers little or nothing", "about half of today's budget"
    )
    def test_the_best_budget(self, run):
        best = run.solution("17.3")["best_spends"]
        assert best == approx([0.6, 0.6, 0.05], abs=0.11) and best.sum() == approx(1.2, abs=0.15)

    @claim(
        "It is about 0.2, against about 2 for radio alone",
        "Radio's sd falls to about a fifth, and that of the flyers to about a third",
    )
    def test_a_lift_test_separates_the_tangled_channels(self, run, lesson):
        before, after = (lesson.draws_of(fit)["roas"][:, 1:] for fit in lesson.fits.values())
        assert run.solution("17.4")["joint_sd"] == approx(0.2, abs=0.04)
        assert before[:, 0].std() == approx(2, abs=0.25)
        assert after.std(axis=0) / before.std(axis=0) == approx([0.2, 0.32], abs=0.05)
        assert after.mean(axis=0) == approx(recipe.ROAS[1:], abs=0.5)

    @claim("the average return is about 6.5, and `half` is about 0.9")
    def test_the_podcast_curve(self, run):
        posterior = run.solution("17.5")["podcast_fit"].posterior
        assert [posterior[name].mean().item() for name in ["roas", "half"]] == approx([6.5, 0.9], abs=0.1)

    @claim(
        "The forecast misses by about 4%, where straight lines in the same spends miss by 5%",
        "the next search dollar brings about $9, when it brings $3",
        "The marginal return comes back to about 3",
    )
    def test_the_trap_and_its_cure(self, run, lesson):
        misses = [np.abs(guess / lesson.actual - 1).mean() for guess in lesson.guesses.values()]
        assert misses == approx([0.04, 0.05], abs=0.005)
        assert lesson.coverage(lesson.forecast.T, lesson.actual) > 0.84
        assert lesson.search_marginal.mean() == approx(9, abs=0.4) and lesson.search_marginal.min() > 5.56
        assert run.solution("17.6")["mended_marginal"] == approx(3, abs=0.45)

    @claim("At 0.5, doubling the usual spend adds 20% to the response. At 3 it adds 60%")
    def test_what_half_means(self, lesson):
        assert lesson.response(2, 1, np.array([0.5, 3]), usual=1) == approx([1.2, 1.6])

    @claim("they bring about a third of the sales")
    def test_the_adverts_share(self, lesson):
        without = lesson.TRUTH["base"] / lesson.weeks["sales"].mean()
        assert 1 - without == approx(1 / 3, abs=0.03)

    @claim("most of them cross it")
    def test_the_truth_is_recovered_in_repeated_histories(self, lesson):
        assert lesson.held.mean() > 0.8

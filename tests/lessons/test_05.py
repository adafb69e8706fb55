import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from pytest import approx
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error

from helpers.health import health
from helpers.scores import coverage
from tests.lessons.suite import LessonSuite, claim

COPIED_PRIORS = """
with pm.Model():
    copied_mu = pm.Normal("a", 0, 100) + feature_scaler.transform(features) @ pm.Normal("b", 0, 50, shape=3)
    pm.Normal("y", copied_mu, pm.HalfNormal("s", 50), observed=restaurants["order"])
    restaurant_fit = pm.sample(**SAMPLER)
"""
ON_A_STANDARDISED_OUTCOME = """
with pm.Model():
    b, s = pm.Normal("b", 0, 1, shape=3), pm.Exponential("s", 1)
    mean = pm.Normal("a", 0, 1) + feature_scaler.transform(features) @ b
    pm.Normal("y", mean, s, observed=(restaurants["order"] - order_mean) / order_sd)
    restaurant_fit = pm.sample(**SAMPLER | {"random_seed": 7})
own = az.extract(restaurant_fit)
own_mu = own["a"].values + feature_scaler.transform([[110, 2, 1]]) @ own["b"].values
bistro_orders = order_mean + order_sd * rng.normal(own_mu, own["s"])
"""


class TestLesson05(LessonSuite):
    number = "05"
    wrong_answers = {
        "5.1": [
            ("newcomer_scaled = [30, 0, 45_000, 20]", "original units"),
            ("newcomer_scaled = StandardScaler().fit_transform([[30, 0, 45_000, 20]])[0]", "not a new one"),
            ("newcomer_scaled = ([30, 0, 45, 20] - scaler.mean_) / scaler.scale_", "not thousands"),
            ("newcomer_scaled = ([30, 1, 45_000, 20] - scaler.mean_) / scaler.scale_", "gender"),
            ("newcomer_scaled = newcomer_scaled[None, :]", "extra axis"),
        ],
        "5.2": [
            ("income_gap_hdi = az.hdi(slope_draws[2] * 25_000, prob=0.94)", "original units"),
            ("income_gap_hdi = az.hdi(slope_draws[2] * 2.5, prob=0.94)", "original units"),
            ("income_gap_hdi = az.hdi(dollars_per_unit[2] * 25, prob=0.94)", "not thousands"),
            ("income_gap_hdi = az.hdi(effect_draws[2], prob=0.94)", "$10,000"),
            ("income_gap_hdi = az.hdi(dollars_per_unit[2] * 25_000)", "default"),
            ("income_gap_hdi = az.hdi(dollars_per_unit[3] * 25_000, prob=0.94)", "another predictor"),
        ],
        "5.3": [
            ("train_forecast = train_forecast[:, None]", "extra axis"),
            (
                "train_forecast = intercept_draws.mean() + train[PREDICTORS] @ slope_draws.mean(axis=1)",
                "original",
            ),
            ("train_forecast = X_train @ slope_draws.mean(axis=1)", "intercept"),
            ("train_mae = np.abs(y_train - train_forecast[:, None]).mean()", "(800, 1)"),
            ("train_mae = np.mean(y_train - train_forecast)", "cancelled"),
            ("train_mae = np.std(y_train - train_forecast)", "squares nothing"),
        ],
        "5.4": [
            ("finance_interval = predictive_band[-1]", "single customers"),
            ("cashier_interval = mean_band[-1]", "interval of the mean"),
            ("finance_interval = mean_band[0]", "last row"),
            ("finance_interval = az.hdi(sweep_mu[:, -1], prob=0.94)", "not a column"),
            ("cashier_interval = az.hdi(sweep_amounts[:, -1], prob=0.94)", "not a column"),
        ],
        "5.5": [
            ("tom_chance = np.mean(tom_mu > 200)", "his mean"),
            ("tom_chance = np.mean(intercept_draws + [60, 0, 110_000, 8] @ slope_draws > 200)", "scaled"),
            ("tom_chance *= 100", "percentage"),
        ],
        "5.6": [
            ("lean_fit, lean_draws = fit, test_draws", "still use age"),
            ("lean_draws = np.tile(lean_draws, (4, 1))", "training rows"),
            ("lean_draws = lean_draws.T", "200 rows"),
            ("lean_draws = lean_draws[::-1]", "wrong amounts"),
            ("lean_draws = np.tile(lean_draws.mean(axis=1)[:, None], 1000)", "too narrow"),
            ("lean_fit = lean_fit.isel(draw=slice(20))", "not healthy"),
        ],
        "5.7": [
            (COPIED_PRIORS, "priors scaled"),
            ("restaurant_fit = fit", "`order`"),
            ("bistro_orders = rng.normal(order_mean, 600, 1000)", "average restaurant"),
            ("bistro_orders = rng.normal(bistro_orders.mean(), 1200, 1000)", "too wide"),
            ("bistro_orders = bistro_orders.mean()", "500 draws"),
        ],
    }
    other_right_answers = {
        "5.1": [
            "newcomer_scaled = scaler.transform(pd.DataFrame([[30, 0, 45_000, 20]], columns=PREDICTORS))[0]",
            "newcomer_scaled = newcomer_scaled.round(1)",
            "newcomer_scaled = ([30, 0, 45_000, 20] - scaler.mean_.round(1)) / scaler.scale_.round(1)",
        ],
        "5.2": [
            "income_gap_hdi = tuple(effects.iloc[2, 2:] * 2.5)",
            "income_gap_hdi = income_gap_hdi.round()",
        ],
        "5.3": ["train_mae = mean_absolute_error(y_train, train_forecast)", "train_mae = round(train_mae)"],
        "5.4": [
            "finance_interval, cashier_interval = mean_band[-1], predictive_band[-1]",
            "finance_interval = finance_interval.round()",
        ],
        "5.5": [
            "tom = pd.DataFrame([[60, 0, 110_000, 8]], columns=PREDICTORS)\n"
            "tom_chance = np.mean(simulate_amounts(tom) > 200)"
        ],
        "5.7": [ON_A_STANDARDISED_OUTCOME],
    }

    @claim(
        "Every count is 1,000",
        "The amount, from about $60 to $300",
        "We fit on 800 training rows, and keep 200 test rows",
    )
    def test_the_table_and_its_split(self, lesson):
        assert lesson.customers.shape == (1000, 5) and lesson.customers.notna().all(axis=None)
        assert list(lesson.customers["Purchase_Amount"].agg(["min", "max"])) == approx([60, 300], abs=5)
        assert (len(lesson.train), len(lesson.test)) == (800, 200)
        assert lesson.scaler.mean_ == approx(lesson.train[lesson.PREDICTORS].mean().to_numpy())

    @claim("He is about one sd below average in age and in income, and nearly one above in purchases.")
    def test_the_newcomer(self, run):
        assert run.solution("5.1")["newcomer_scaled"][[0, 2, 3]] == approx([-1, -1, 0.9], abs=0.2)

    @claim("About half of the simulated amounts are negative", "They do reach amounts like ours")
    def test_what_the_priors_claim(self, lesson):
        assert np.mean(lesson.prior_amounts < 0) == approx(0.5, abs=0.06)
        assert np.mean(lesson.prior_amounts > lesson.y_train.max()) > 0.005

    def test_gender_is_coded_as_people_type_it(self, lesson):
        assert lesson.code_gender(pd.Series(["Male", "Female", " female ", "MALE"])).tolist() == [0, 1, 1, 0]

    @pytest.mark.parametrize("labels", [["Male", "Other"], ["Male", ""], ["Male", None], [np.nan], [0, 1]])
    def test_any_other_gender_stops_with_a_message(self, lesson, labels):
        with pytest.raises(ValueError, match="Gender has no code for"):
            lesson.code_gender(pd.Series(labels))

    @claim(
        "All four 94% HDIs hold the truth, and so does $\\sigma$'s, whose true value is $20.",
        "an average customer spends about $170",
        "stray from their mean by about $20",
        "One sd more of purchases adds most, then income, then age.",
        "is about $0.50 a year",
        "about $8 per 15.5 years",
        "The gender effect could be nearly $3 either way",
    )
    def test_the_fit_recovers_the_truth(self, lesson):
        assert lesson.effects["truth"].between(lesson.effects["hdi94_lb"], lesson.effects["hdi94_ub"]).all()
        low, high = az.hdi(lesson.sigma_draws, prob=0.94)
        assert low < 20 < high
        assert lesson.intercept_draws.mean() == approx(170, abs=2)
        assert health(lesson.fit).ess > 2000
        age, _, income, purchases = lesson.slope_draws.mean(axis=1)
        assert age / lesson.scaler.scale_[0] == approx(0.5, abs=0.03)
        assert purchases > income > age
        assert (age, lesson.scaler.scale_[0]) == approx((8, 15.5), abs=0.15)
        assert list(lesson.effects.loc["if female", ["hdi94_lb", "hdi94_ub"]]) == approx([-2.8, 2.7], abs=0.3)

    @claim(
        "Each interval holds its truth about 94% of the time. All four do so together only about "
        "four times in five.",
    )
    def test_intervals_hold_the_truth_in_repeated_samples(self, lesson):
        assert lesson.holds.mean(axis=0) == approx(0.94, abs=0.03)
        assert lesson.holds.all(axis=1).mean() == approx(0.8, abs=0.05)

    @claim("rises by about $0.90 a year. Our model says about $0.50.")
    def test_age_alone_also_counts_income(self, lesson):
        assert np.polyfit(lesson.train["Age"], lesson.y_train, 1)[0] == approx(0.9, abs=0.07)
        assert lesson.effects.loc["per year of age", "mean"] == approx(0.5, abs=0.05)

    @claim("The gap is about $14, give or take $2.")
    def test_the_income_gap(self, lesson):
        assert az.hdi(lesson.dollars_per_unit[2] * 25_000, prob=0.94) == approx([12.5, 16.3], abs=0.3)

    @claim("The centre, the width and the tails agree.")
    def test_the_observed_amounts_look_like_the_simulated_ones(self, lesson):
        simulated = lesson.replicated.posterior_predictive["amount"].to_numpy().reshape(-1, 800)
        for level in (0.01, 0.25, 0.5, 0.75, 0.99):
            quantiles = np.quantile(simulated, level, axis=1)
            assert quantiles.min() < np.quantile(lesson.y_train, level) < quantiles.max()

    @claim(
        "Our residuals show no bend or change of spread against any predictor. The wrong model's "
        "residuals climb with the number of purchases."
    )
    def test_residuals_expose_the_forgotten_predictor(self, lesson):
        ours, wrong = lesson.residuals.values()
        for column in lesson.X_train.T:
            bend, fan = np.corrcoef(column**2, ours)[0, 1], np.corrcoef(column, np.abs(ours))[0, 1]
            assert max(abs(bend), abs(fan)) < 0.1
        assert np.corrcoef(lesson.X_train[:, 3], wrong)[0, 1] > 0.7

    @claim(
        "The predictors halve the error, to about $15.50. Least squares does just as well",
        "With all four columns the MAE was about $15.50.",
        "It is about $16, a little above the test MAE.",
    )
    def test_the_model_halves_the_error_and_ties_with_least_squares(self, lesson):
        median, least_squares, ours = (
            mean_absolute_error(lesson.y_test, f) for f in lesson.forecasts.values()
        )
        assert ours == approx(15.5, abs=0.05)
        assert ours == approx(least_squares, abs=0.02)
        assert ours / median == approx(0.5, abs=0.03)
        fitted = lesson.intercept_draws.mean() + lesson.X_train @ lesson.slope_draws.mean(axis=1)
        assert ours < mean_absolute_error(lesson.y_train, fitted) == approx(16, abs=0.6)

    @claim("a perfect model would usually score anywhere from 91% to 97%")
    def test_intervals_cover_the_test_rows(self, lesson):
        assert 0.91 <= coverage(lesson.test_draws, lesson.y_test) <= 0.97
        assert np.array(stats.binom.interval(0.9, 200, 0.94)) / 200 == approx([0.91, 0.97], abs=0.006)

    @claim(
        "give or take 1.88 sds of its training residuals, which is 94% of a normal", "it does just as well."
    )
    def test_least_squares_intervals_cover_as_well(self, lesson):
        assert stats.norm.interval(0.94)[1] == approx(1.88, abs=0.005)
        assert lesson.is_inside.mean() == approx(coverage(lesson.test_draws, lesson.y_test), abs=0.021)

    def test_predicting_leaves_the_model_with_its_training_rows(self, lesson):
        assert lesson.model["X"].get_value() == approx(lesson.X_train)

    @claim("the score is worse than always guessing the median. These are forecasts of the training rows.")
    def test_trap_an_unused_container_forecasts_the_training_rows(self, lesson):
        assert lesson.stale_forecast.shape == (800,)
        assert np.corrcoef(lesson.stale_forecast, lesson.least_squares.predict(lesson.X_train))[0, 1] > 0.99
        stale, median = lesson.stale_forecast[:200], lesson.forecasts["Always the median"]
        assert mean_absolute_error(lesson.y_test, stale) > mean_absolute_error(lesson.y_test, median)

    @claim("`pm.set_data` raises a `KeyError`", "the simulation raises a `ValueError` about shapes")
    def test_the_two_slips_that_raise(self, lesson):
        with pm.Model(coords={"predictor": lesson.PREDICTORS}):
            with pytest.raises(KeyError):
                pm.set_data({"X": lesson.X_test})
            mu = pm.Data("X", lesson.X_train) @ pm.Normal("slopes", 0, 50, dims="predictor")
            pm.Normal("amount", mu, 20, observed=lesson.y_train)
            pm.set_data({"X": lesson.X_test})
            with pytest.raises(ValueError, match="shape"):
                pm.sample_posterior_predictive(lesson.few_draws, progressbar=False, **lesson.SIMULATOR)

    @claim(
        "from about 115 dollars at 1 purchase to 235 at 30",
        "a pale band nearly 80 dollars wide",
        "The second is about ten times as wide.",
    )
    def test_the_sweep_and_its_two_bands(self, lesson):
        of_the_mean, of_a_customer = np.ptp(lesson.mean_band, axis=1), np.ptp(lesson.predictive_band, axis=1)
        assert lesson.sweep_mu.shape == (100, 8000)
        assert (lesson.sweep["Gender"] == lesson.train["Gender"].mode().item()).all()
        assert lesson.sweep_mu.mean(axis=1)[[0, -1]] == approx([115, 235], abs=3)
        assert of_the_mean.max() < 8.5
        assert of_a_customer == approx(78, abs=3.5)
        assert of_a_customer[-1] / of_the_mean[-1] == approx(10, abs=1.5)

    @claim("More than 6% of the dots lie outside the pale band. That is no fault")
    def test_test_rows_fit_the_band_once_they_have_its_age_and_income(self, lesson):
        purchases = lesson.test["Num_Purchases"]
        floor, ceiling = (np.interp(purchases, lesson.purchases, edge) for edge in lesson.predictive_band.T)
        at_medians = lesson.train[lesson.PREDICTORS[:3]].median().to_dict()
        moved = lesson.scaler.transform(lesson.test[lesson.PREDICTORS].assign(**at_medians))
        shift = (moved - lesson.X_test) @ lesson.slope_draws.mean(axis=1)
        raw, adjusted = (np.mean((floor < y) & (y < ceiling)) for y in (lesson.y_test, lesson.y_test + shift))
        assert raw < 0.92 < adjusted < 0.975

    @claim(
        "centred near 195 dollars. The two fifths of it above the 200 dollar threshold", "About one in seven."
    )
    def test_maya_and_tom(self, lesson):
        assert 190 < lesson.maya_amounts.mean() < 200
        assert np.mean(lesson.maya_amounts > 200) == approx(0.41, abs=0.03)
        tom = pd.DataFrame([[60, 0, 110_000, 8]], columns=lesson.PREDICTORS)
        assert np.mean(lesson.simulate_amounts(tom) > 200) == approx(1 / 7, abs=0.02)

    @claim("Dropping gender costs nothing here, and dropping age too costs less than a dollar.")
    def test_gender_buys_nothing_and_age_less_than_a_dollar(self, lesson):
        def error_with(columns):
            line = LinearRegression().fit(lesson.train[columns], lesson.y_train)
            return mean_absolute_error(lesson.y_test, line.predict(lesson.test[columns]))

        everything, shopping = error_with(lesson.PREDICTORS), ["Annual_Income", "Num_Purchases"]
        assert error_with(["Age", *shopping]) == approx(everything, abs=0.02)
        assert 0 < error_with(shopping) - everything < 1

    @claim("rises by about a dollar", "The intervals widen to match.")
    def test_the_model_without_gender_or_age(self, run, lesson):
        lean = run.solution("5.6")
        assert float(lean["lean_fit"].posterior["sigma"].mean()) - lesson.sigma_draws.mean() == approx(
            1, abs=0.4
        )
        assert lean["lean_draws"].std(axis=1).mean() - lesson.test_draws.std(axis=1).mean() == approx(
            1, abs=0.4
        )

    @claim("make under 15% of orders negative", "The forecast is about $7,700, with an sd of nearly $600.")
    def test_the_new_restaurant(self, run):
        solved = run.solution("5.7")
        assert np.mean(solved["prior_orders"] < 0) < 0.15
        assert (solved["bistro_orders"].mean(), solved["bistro_orders"].std()) == approx((7700, 580), abs=40)

    @claim(
        "200 simulated orders, with a mean of $5,000 and an sd of $1,500",
        "About $2,700, with a tight interval",
        "the intercept falls to about $400",
        "is held near $900",
    )
    def test_trap_both_copied_priors_are_too_narrow(self, lesson):
        assert (lesson.orders.size, lesson.orders.mean(), lesson.orders.std()) == approx((200, 5000, 1500))
        means = lesson.order_means.T.to_dict("list")
        assert means["both copied"][0] == approx(2700, abs=30)
        assert means["only σ's prior scaled"][0] == approx(400, abs=30)
        assert means["only α's prior scaled"] == approx([5000, 900], abs=30)
        assert means["both scaled"] == approx([5000, 1500], abs=30)

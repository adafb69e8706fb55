import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx
from scipy import stats
from sklearn.metrics import mean_pinball_loss

from helpers.scores import coverage, crps, pinball

quick = settings(derandomize=True, deadline=None, max_examples=50, database=None)
amounts = st.floats(-1e4, 1e4)


@st.composite
def forecasts(draw):
    draws = draw(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=amounts))
    return draws, draw(arrays(float, len(draws), elements=amounts))


@quick
@given(forecasts())
def test_crps_equals_its_definition_over_all_pairs(forecast):
    draws, observed = forecast
    before = draws.copy()
    miss = np.abs(draws - observed[:, None]).mean(axis=1)
    doubt = np.abs(draws[:, :, None] - draws[:, None, :]).mean(axis=(1, 2))
    assert crps(draws, observed) == approx(miss - doubt / 2, abs=1e-8)
    np.testing.assert_array_equal(draws, before)


@pytest.mark.parametrize("z", [0, 1, -2.5])
def test_crps_of_a_normal_matches_the_closed_form(z):
    draws = stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000)
    exact = z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - 1 / np.sqrt(np.pi)
    assert crps([draws], [z]) == approx([exact], abs=1e-4)


@quick
@given(forecasts())
def test_each_rows_pinball_loss_is_scikit_learns(forecast):
    quantiles, observed = forecast
    shares = np.linspace(0.03, 0.9, quantiles.shape[1])
    for loss, row, value in zip(pinball(quantiles, observed, shares), quantiles, observed, strict=True):
        theirs = [mean_pinball_loss([value], [q], alpha=share) for q, share in zip(row, shares, strict=True)]
        assert loss == approx(np.mean(theirs), abs=1e-8)


@quick
@given(forecasts(), st.floats(0.01, 0.49), st.floats(0.5, 0.99))
def test_a_wider_interval_never_covers_less(forecast, narrow, wide):
    assert 0 <= coverage(*forecast, narrow) <= coverage(*forecast, wide) <= 1


def test_coverage_counts_each_row_against_its_own_equal_tailed_interval():
    draws = np.arange(101) + np.array([[0], [1000], [2000], [3000]])
    observed = [2.9, 1003.1, 2096.9, 3097.1]
    assert coverage(draws, observed) == 0.5
    assert coverage(draws, observed, prob=0.96) == 1
    assert coverage(draws, observed, prob=0.5) == 0


@pytest.mark.parametrize("score", [crps, coverage])
@pytest.mark.parametrize(
    ("draws", "observed", "cause"),
    [
        (np.ones((5, 3)), np.ones(3), "shape"),
        (np.ones((3, 5)), np.ones((3, 1)), "shape"),
        (np.ones(3), np.ones(3), "shape"),
        (np.ones((3, 0)), np.ones(3), "shape"),
        ([[1, np.inf]], [1], "infinite"),
        ([[1, 2]], [np.nan], "missing"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(score, draws, observed, cause):
    with pytest.raises(ValueError, match=cause):
        score(draws, observed)


def test_a_percentage_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        coverage([[1, 2]], [1], prob=94)

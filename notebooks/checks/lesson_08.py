"""Checks for lesson 8. They hold for whichever table the lesson has read."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import log_loss

from helpers.exercises import Checker, array, call, expect, number, require
from helpers.model_checks import as_fit, as_model, log_likelihoods, observed, require_healthy

check = Checker()


@check.exercise("8.1")
def base_rate_loss(answer: object, *, y_train: np.ndarray, y_test: np.ndarray) -> str:
    def loss(chance: float, y: np.ndarray) -> float:
        return log_loss(y, np.full(len(y), chance))

    rate = float(y_train.mean())
    right, peeked = loss(rate, y_test), loss(float(y_test.mean()), y_test)
    peeking = "That uses the test rows' own base rate, which a forecaster can't know yet."
    given = number(answer)
    rounding = next((0.5 * 10.0**-digits for digits in (2, 3) if round(given, digits) == given), 2e-4)
    expect(
        answer,
        right,
        within=rounding,
        mistakes={
            peeking: peeked,
            "That treats the base rate as a score. Turn it into log-odds first.": loss(expit(rate), y_test),
            "That is the base rate itself. Now score it.": rate,
            "The odds are upside down.": loss(1 - rate, y_test),
            "That is the loss on the training rows.": loss(rate, y_train),
            "The odds are p / (1 - p), and the score is their log.": loss(expit(np.log(rate)), y_test),
        },
        otherwise="Take the mean of `y_train`, turn it into log-odds, and score that against `y_test`.",
    )
    # The two base rates can be so close that peeking lands within the tolerance.
    require(right - peeked < 1e-5 or abs(given - peeked) > 1e-6, peeking)
    return "A model has learned something only if it gets below this."


@check.exercise("8.2")
def implied_prior_sd(function: object) -> str:
    for decay, rows in [(0.01, 400), (0.002, 50)]:
        variance = 1 / (decay * rows)
        expect(
            call(function, decay, rows),
            variance**0.5,
            within=1e-3,
            mistakes={
                "That is the variance. The sd is its square root.": variance,
                "The number of rows is missing.": decay**-0.5,
                "That is upside down: more decay means a narrower prior.": variance**-0.5,
            },
            otherwise="Rearrange the formula for the decay until the sd stands alone.",
            name="The result",
        )
    return "The same decay is a mild prior on a small table, and a severe one on a large table."


@check.exercise("8.3")
def first_direction(answer: object) -> str:
    has_memory = isinstance(answer, tuple) and any(isinstance(part, tuple) for part in answer)
    require(not has_memory, "That is the direction and the memory together. Keep only the direction.")
    expect(
        answer,
        [1, -1],
        within=0.01,
        mistakes={
            "Those are the gradients, which Adam then rescales.": [300, -0.003],
            "The signs are flipped. The minus comes later, in the step.": [-1, 1],
            "Leave the learning rate out.": [0.02, -0.02],
            "Without the warm-up, both averages are too low.": [10**0.5, -(10**0.5)],
        },
        otherwise="For each weight, divide its mean gradient by the root of its mean squared gradient.",
    )
    return "One gradient is 100,000 times the other, and both weights move equally far."


@check.exercise("8.4")
def auc_by_counting(function: object) -> str:
    for buyers, others in [([0.9, 0.4, 0.3], [0.1, 0.4, 0.6]), ([0.2, 0.7], [0.2, 0.1, 0.5, 0.3, 0.8])]:
        gaps = np.subtract.outer(buyers, others)
        wins, ties = np.mean(gaps > 0), np.mean(gaps == 0)
        mistakes = {
            "A tie counts as half a win, and yours count as none.": wins,
            "A tie counts as half a win, and yours count as a whole one.": wins + ties,
            "That is the share of pairs that the non-buyer wins.": 1 - wins - ties / 2,
            "That is a count. Divide by the number of pairs.": (wins + ties / 2) * gaps.size,
        }
        expect(
            call(function, np.array(buyers), np.array(others)),
            wins + ties / 2,
            within=1e-4,
            mistakes=mistakes,
            otherwise="Compare every buyer with every non-buyer, not only those in the same position.",
            name="The result",
        )
    return "That is the number that `roc_auc_score` finds, by a faster route."


@check.exercise("8.5")
def box_profit(answer: object, *, chances: np.ndarray, y_test: np.ndarray) -> str:
    y_test = y_test.astype(float)
    profits, boxed = 5 * y_test - 1, chances > 0.2
    expect(
        answer,
        profits[boxed].sum(),
        within=0.5,
        mistakes={
            "That uses a cut-off of 50%. At which chance does a box break even?": profits[
                chances > 0.5
            ].sum(),
            "That gives every row a box.": profits.sum(),
            "Every box costs $1, collected or not.": 4 * y_test[boxed].sum(),
            "That is the income. Take off the cost of the boxes.": 5 * y_test[boxed].sum(),
            "That is the expected profit. Count the money by what happened.": (5 * chances[boxed] - 1).sum(),
            "The shop can't choose by what happened. Choose by the forecast.": 4 * y_test.sum(),
        },
        otherwise="Choose the rows where 5 times the chance is above 1, and add up their profits.",
    )
    return "The costs set the cut-off, and the forecasts say who passes it."


def penalised_chances(X: np.ndarray, y: np.ndarray, prior_sd: float) -> np.ndarray:
    """Each row's chance of its own answer, under the weights that minimise the penalised loss."""
    signed = np.column_stack([X, np.ones(len(X))]) * (2 * y - 1)[:, None]
    sds = np.append(np.full(X.shape[1], prior_sd), 5)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -signed @ weights).sum() + np.sum((weights / sds) ** 2) / 2

    return expit(signed @ minimize(loss, np.zeros(len(sds))).x)


@check.exercise("8.6")
def weight_decay_as_a_prior(answer: object, fit: object, *, X: np.ndarray, y: np.ndarray) -> str:
    model, fit = as_model(answer), as_fit(fit)
    require(np.array_equal(array(observed(fit), y.shape, "The observed data"), y), "Observe `y_small`.")
    require(
        np.dtype(model.observed_RVs[0].dtype).kind in "iu",
        "A yes or a no needs `pm.Bernoulli` as its likelihood.",
    )
    require_healthy(fit)
    chances = np.exp(log_likelihoods(model, fit)).mean(axis=1)

    def distance(prior_sd: float) -> float:
        return np.abs(chances - penalised_chances(X, y, prior_sd)).mean()

    right = (0.1 * len(X)) ** -0.5
    if distance(right) > 0.01:
        require(distance(right / 2) > distance(right), "The weights' prior is too narrow. See exercise 8.2.")
        require(distance(right * 2) > distance(right), "The weights' prior is too wide. See exercise 8.2.")
    require(
        distance(right) < 0.02,
        "The chances are off. The score needs a bias and a weight for each column, and goes in `logit_p`.",
    )
    return "Its chances match those that gradient descent finds with a decay of 0.1."

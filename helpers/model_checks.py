"""Tools for checks that judge a learner's model by what it does, whatever its variables are called."""

from typing import Any

import numpy as np
import pymc as pm
from xarray import DataArray, DataTree

from helpers.exercises import NotYet, require
from helpers.health import health

DRAWS_JUDGED = 1000
# Compiling a learner's model takes longer than these few draws. If its priors overflow, the verdict says so.
IN_NUMPY = "FAST_COMPILE"


def as_model(answer: object, name: str = "The model") -> pm.Model:
    if not isinstance(answer, pm.Model):
        raise NotYet(f"{name} should be a PyMC model: the name after `as` in `with pm.Model() as ...:`.")
    require(answer.observed_RVs, "The model has no data. Give its likelihood `observed=`.")
    return answer


def as_fit(answer: object, name: str = "The fit") -> DataTree:
    if not isinstance(answer, DataTree) or not {"posterior", "sample_stats"} <= set(answer.children):
        raise NotYet(f"{name} should be the whole result of `pm.sample`, not the model or its draws.")
    require(
        "observed_data" in answer.children and answer.observed_data.data_vars,
        "The fit saw no data. Give the likelihood `observed=`.",
    )
    return answer


def require_healthy(fit: DataTree, remedy: str = "Lesson 3 says how to mend a fit.") -> None:
    problems = health(fit).problems
    require(not problems, f"The fit is not healthy: {'; '.join(problems)}. {remedy}")


def observed(fit: DataTree) -> np.ndarray:
    """The outcomes that the fit learnt from."""
    outcomes = list(fit.observed_data.data_vars.values())
    require(len(outcomes) == 1, "Give `observed=` to one variable only.")
    return outcomes[0].to_numpy()


def parameter_draws(fit: DataTree) -> np.ndarray:
    """A row of draws for each number in the posterior, whatever it is called."""
    count = fit.posterior.sizes["chain"] * fit.posterior.sizes["draw"]
    return np.vstack([draws.to_numpy().reshape(count, -1).T for draws in fit.posterior.data_vars.values()])


def by_row(group: Any, model: pm.Model) -> np.ndarray:
    values: DataArray = group[model.observed_RVs[0].name]
    return values.to_numpy().reshape(values.sizes["chain"] * values.sizes["draw"], -1).T


def thinned(model: pm.Model, fit: DataTree) -> DataTree:
    """A copy, so that a check is quick and leaves the learner's fit as it was."""
    require(
        all(variable.name in fit.posterior for variable in model.free_RVs),
        "The fit doesn't come from this model. Sample again after each change to the model.",
    )
    step = max(1, fit.posterior.sizes["chain"] * fit.posterior.sizes["draw"] // DRAWS_JUDGED)
    return DataTree.from_dict({"posterior": fit.posterior.to_dataset().isel(draw=slice(None, None, step))})


@np.errstate(all="ignore")
def prior_draws(model: pm.Model) -> np.ndarray:
    """Outcomes simulated from the priors: a row of draws for each observation."""
    simulated = pm.sample_prior_predictive(DRAWS_JUDGED, model, random_seed=0, backend=IN_NUMPY)
    return by_row(simulated.prior_predictive, model)


@np.errstate(all="ignore")
def predictive_draws(model: pm.Model, fit: DataTree) -> np.ndarray:
    """Outcomes simulated from the posterior: a row of draws for each row that the model now holds."""
    simulated = pm.sample_posterior_predictive(
        thinned(model, fit), model, random_seed=0, progressbar=False, backend=IN_NUMPY
    )
    return by_row(simulated.posterior_predictive, model)


@np.errstate(all="ignore")
def log_likelihoods(model: pm.Model, fit: DataTree) -> np.ndarray:
    """Each observation's log-likelihood under each posterior draw: a row of draws for each."""
    scored = pm.compute_log_likelihood(thinned(model, fit), model=model, progressbar=False, backend=IN_NUMPY)
    return by_row(scored.log_likelihood, model)

"""Draws from the posterior of lesson 11's model, for a table of any size."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
from pymc.blocking import DictToArrayBijection
from pymc.model.transform.optimization import freeze_dims_and_data
from pytensor.graph import vectorize_graph
from scipy import optimize
from xarray import Dataset, DataTree

from helpers.forecast.samples import MOST_SAMPLER_ROWS, sample_rows
from helpers.forecast.terms import Terms
from helpers.health import health
from helpers.tables import TableError

type Builder = Callable[[pd.DataFrame, Terms], pm.Model]

LAPLACE_ABOVE = 2_000
LOW_RANK_GROUPS = 100  # with more, "low_rank" tuning takes many times as long as the draws


def sample_posterior(
    build: Builder, terms: Terms, rows: pd.DataFrame, sampler: Mapping[str, Any]
) -> DataTree:
    """`pm.sample`, or on a large table a Laplace approximation. Any shortcut is printed."""
    some = rows.loc[terms.fitted]
    fit = None
    if len(some) > LAPLACE_ABOVE and not terms.groups:
        fit = laplace(build(some, terms), sampler["chains"], sampler["draws"], sampler.get("random_seed"))
        if fit is None:
            some = sample_rows(some, terms, MOST_SAMPLER_ROWS)
        else:
            print(f"Over {LAPLACE_ABOVE:,} rows: the draws come from a Laplace approximation.")
    if len(some) < len(rows):
        print(f"The fit uses a seeded sample of {len(some):,} of the {len(rows):,} rows.")
    if len(terms.groups) > LOW_RANK_GROUPS:
        sampler = {**sampler, "nuts": {**sampler.get("nuts", {}), "adaptation": "diag"}}
    return _healthy_fit(build(some, replace(terms, for_sampler=True)), sampler) if fit is None else fit


def _healthy_fit(model: pm.Model, sampler: Mapping[str, Any]) -> DataTree:
    model = freeze_dims_and_data(model)  # nutpie spends half a second on each array that could change
    fit = pm.sample(model=model, **sampler)
    if not (first := health(fit)).problems:
        return fit
    harder = {**sampler, "draws": 2 * sampler["draws"], "tune": 2 * sampler["tune"]}
    nuts = harder["nuts"] = dict(sampler.get("nuts", {}))
    asked_for = harder.pop("target_accept", nuts.get("target_accept", 0))
    # The smallest steps cost twice the time, and only divergences call for them.
    nuts["target_accept"] = max(asked_for, 0.97 if first.divergences else 0.9)
    fit = pm.sample(model=model, **harder)
    if problems := health(fit).problems:
        raise TableError(
            f"The fit has not converged, even on a second and longer try: {'; '.join(problems)}. Nothing was "
            "saved. Try another LIKELIHOOD or fewer predictors, or raise draws and tune in SAMPLER."
        )
    return fit


def laplace(model: pm.Model, chains: int, draws: int, seed: int | None) -> DataTree | None:
    """Draws from the normal that matches the posterior at its peak, or None if the match is poor."""
    start = model.initial_point()
    function = model.logp_dlogp_function(ravel_inputs=True, initial_point=start)
    function.set_extra_values({})
    flat = DictToArrayBijection.map({value.name: start[value.name] for value in model.continuous_value_vars})
    peak, root = flat.data, np.eye(len(flat.data)) / np.sqrt(model.observed_RVs[0].shape.eval().prod())

    def depth(steps: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log posterior and its gradient, in steps of about one posterior sd from `peak`."""
        height, gradient = function(peak + root @ steps)
        is_fine = np.isfinite(height) and np.isfinite(gradient).all()
        return (-float(height), -root.T @ gradient) if is_fine else (1e100, np.zeros_like(steps))

    here = np.zeros(len(peak))
    for _ in range(8):
        options = {"maxiter": 60, "ftol": 0, "gtol": 0.003}
        peak = peak + root @ optimize.minimize(depth, here, jac=True, method="L-BFGS-B", options=options).x
        curvature = optimize.approx_fprime(here, lambda steps: depth(steps)[1], 1e-3)
        values, vectors = np.linalg.eigh((curvature + curvature.T) / 2)
        root = root @ vectors / np.sqrt(np.maximum(np.abs(values), 1e-9))
        lowest, gradient = depth(here)
        # At a true peak, the curvature is as the last round found it. Down a funnel, it keeps changing.
        if 0.5 < values.min() <= values.max() < 2 and gradient @ gradient < 0.01:
            break
    else:
        return None

    steps = np.random.default_rng(seed).normal(size=(chains * draws, len(peak)))
    misfit = [depth(step)[0] - lowest - step @ step / 2 for step in steps[:30]]
    if np.median(np.abs(misfit)) > 3 + 0.1 * len(peak):
        return None
    # A peak understates the noise, as least squares does. Move to where the gradient averages zero.
    pulls = [(depth(step)[1] + depth(-step)[1]) / 2 for step in steps[:40]]
    steps -= np.median(pulls, axis=0)
    points = [DictToArrayBijection.rmap(flat._replace(data=peak + root @ step)) for step in steps]
    by_value = {
        value: pm.math.constant(np.array([point[value.name] for point in points]))
        for value in model.value_vars
    }
    posterior = Dataset()
    for variable, graph in zip(model.free_RVs, model.replace_rvs_by_values(model.free_RVs), strict=True):
        found = vectorize_graph(graph, by_value).eval(mode="FAST_COMPILE")
        dims = [f"{variable.name}_{axis}" for axis in range(variable.ndim)]
        dims = ["chain", "draw", *model.named_vars_to_dims.get(variable.name, dims)]
        posterior[variable.name] = (dims, found.reshape(chains, draws, *found.shape[1:]))
    return DataTree.from_dict({"posterior": posterior, "sample_stats": Dataset()})

"""Lesson 3's three checks of a fit. Lessons, exercise checks and tests all judge health here."""

from dataclasses import dataclass

import arviz as az
import numpy as np
from xarray import DataTree

HIGHEST_R_HAT, LOWEST_ESS = 1.01, 400


@dataclass(frozen=True)
class Health:
    """The worst of any parameter. One that never moved, or has a missing draw, gives NaN, which fails."""

    r_hat: float
    ess: float
    divergences: int

    @property
    def problems(self) -> list[str]:
        passed = {
            f"R-hat is {self.r_hat:.4f}, and should be at most {HIGHEST_R_HAT}": self.r_hat <= HIGHEST_R_HAT,
            f"ESS is {self.ess:,.0f}, and should be at least {LOWEST_ESS}": self.ess >= LOWEST_ESS,
            f"divergences number {self.divergences:,}, and there should be none": self.divergences == 0,
        }
        return [problem for problem, is_fine in passed.items() if not is_fine]

    def __str__(self) -> str:
        return (
            f"Highest R-hat {self.r_hat:.3f}, lowest ESS {self.ess:,.0f}, divergences {self.divergences:,}: "
            + ("not healthy" if self.problems else "healthy")
        )


def every_value(by_parameter: DataTree) -> np.ndarray:
    return np.concatenate([np.ravel(values) for values in by_parameter.data_vars.values()])


def lowest_ess(fit: DataTree) -> float:
    return float(every_value(az.ess(fit)).min())


def health(fit: DataTree) -> Health:
    # az.diagnose gives no worst values, and lets NaN pass.
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat = float(every_value(az.rhat(fit)).max())
    return Health(r_hat, lowest_ess(fit), int(np.sum(fit.sample_stats.get("diverging", 0))))


def print_health(fit: DataTree) -> None:
    """A healthy fit has an R-hat of at most 1.01, a bulk ESS of at least 400 and no divergences."""
    print(health(fit))

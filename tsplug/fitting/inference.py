"""The uncertainty of a fit's coefficients, and its forecasts of the history from several steps before."""

import numpy as np
import pandas as pd

from tsplug.contract.history import Array, History
from tsplug.contract.summary import Summary
from tsplug.errors import InputError
from tsplug.fitting.trained import Trained


def covariance(summary: Summary) -> pd.DataFrame:
    names, se = _standard_errors(summary)
    if summary.vcov is None and len(names) > 1:
        raise InputError(f"{summary.label} keeps standard errors and no covariance. Read fit.se.")
    return pd.DataFrame(np.diag(se**2) if summary.vcov is None else summary.vcov, names, names, copy=True)


def confidence_intervals(summary: Summary, levels: tuple[float, ...]) -> pd.DataFrame:
    """Wald intervals: by Student's t in a regression, and otherwise by the normal distribution."""
    from scipy.special import stdtrit

    names, se = _standard_errors(summary)
    coef = np.array([summary.coef[name] for name in names])
    bounds: dict[str, Array] = {}
    for level in levels:
        half_width = stdtrit(summary.residual_df, 0.5 + level / 200) * se
        bounds |= {f"lower_{level:g}": coef - half_width, f"upper_{level:g}": coef + half_width}
    return pd.DataFrame(bounds, names)


def fitted_ahead(trained: Trained, history: History, h: int) -> Array:
    """Each row's forecast from `h` steps before it, as (time, targets); NaN where the rows before are too few."""
    fitted = np.full((len(history), len(trained.targets)), np.nan)
    if origins := range(1, len(history) - h + 1):
        fitted[h:] = trained.predict_origins(history, origins, h).mean[:, -1]
    return fitted


def _standard_errors(summary: Summary) -> tuple[list[str], Array]:
    if not summary.se:
        raise InputError(f"{summary.label} has no standard errors, so its coefficients have no covariance or interval.")
    return list(summary.se), np.array(list(summary.se.values()), float)

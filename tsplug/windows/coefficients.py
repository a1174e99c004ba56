"""A linear learner's weights in the user's units, under R's names."""

import math
from collections.abc import Sequence

import numpy as np

from tsplug.contract.history import Array, History
from tsplug.contract.summary import Summary
from tsplug.windows.learners import LinearLearner
from tsplug.windows.samples import Samples, without_gaps
from tsplug.windows.strategies import Stage, WindowedState
from tsplug.windows.tables import unscaled_table

MAX_PRINTED = 60
MAX_VALUES_FOR_ERRORS = 20_000_000


def linear_summary(label: str, state: WindowedState, maps: Sequence[LinearLearner], history: History) -> Summary:
    """The coefficients of every equation and, where there is only one, its variance and standard errors."""
    names = state.features.names(history, state.layout.targets)
    several_steps, several_targets = state.layout.window.horizon > 1, len(state.layout.targets) > 1
    coef: dict[str, float] = {}
    for stage, linear in zip(state.stages, maps, strict=True):
        for output, cell in enumerate(stage.layout.target_cells.ravel().tolist()):
            row, target = divmod(cell, stage.layout.columns)
            prefix = f"{names[target]}:" * several_targets + f"h{stage.ahead + row + 1}:" * several_steps
            bias = None if linear.bias is None else linear.bias[output]
            equation = _equation(state, stage, names, target, linear.matrix[:, output], bias)
            coef |= {prefix + term: value for term, value in equation.items()}
    text = f"{len(coef):,} coefficients: see fit.coef." if len(coef) > MAX_PRINTED else None
    if (
        several_steps
        or several_targets
        or state.features.pooled_frequency
        or len(history) * len(coef) > MAX_VALUES_FOR_ERRORS
    ):
        return Summary(label, coef, text=text)
    se, sigma2, loglik = _conditional_least_squares(state, maps[0], coef, history)
    return Summary(label, coef, se, sigma2, loglik, text=text)


def _equation(
    state: WindowedState, stage: Stage, names: list[str], target: int, weights: Array, bias: float | None
) -> dict[str, float]:
    """The target's own lags, the other lags, the constant, and the regressors, in that order."""
    rows, columns = np.divmod(stage.input_cells.ravel(), stage.layout.columns)
    slopes = weights * state.spread[target] / state.spread[columns]
    groups: tuple[dict[str, float], ...] = ({}, {}, {}, {})
    own, lagged, constant, regressors = groups
    for place in np.lexsort((-rows, columns)).tolist():
        column, lag = int(columns[place]), -int(rows[place]) - stage.ahead
        if column == target:
            group, term = own, f"ar{lag}"
        elif column in stage.layout.regressors:
            group, term = regressors, names[column] + (f".l{lag}" if lag > 0 else f".h{1 - lag}" if lag else "")
        else:
            group, term = lagged, f"{names[column]}.l{lag}"
        if group is regressors and (term in own or term in lagged or term in ("intercept", "constant")):
            term = f"xreg.{term}"
        group[term] = group.get(term, 0.0) + float(slopes[place])
    if bias is not None:
        level = float(state.centre[target] + bias * state.spread[target] - slopes @ state.centre[columns])
        reversion = 1 - sum(own.values())
        # R's intercept is the mean of the process, which a lagged input's mean or a unit root leaves undefined.
        if lagged or (own and regressors) or abs(reversion) < 1e-12:
            constant["constant"] = level
        else:
            constant["intercept"] = level / reversion
    return own | lagged | constant | regressors


def _conditional_least_squares(
    state: WindowedState, linear: LinearLearner, coef: dict[str, float], history: History
) -> tuple[dict[str, float], float, float]:
    """Standard errors, variance and part log likelihood, as R's CSS method defines them (Box and Jenkins 1970)."""
    (stage,), (target,) = state.stages, state.layout.targets
    table = (unscaled_table(history, state.layout, state.features) - state.centre) / state.spread
    origins = state.layout.window.origins(len(table))
    origins = origins[without_gaps(table, origins, np.append(stage.input_cells, target))]
    samples = Samples(table, origins, stage.input_cells, state.layout)
    variance = float(np.mean((samples.targets.ravel() - linear.predict(samples.inputs).ravel()) ** 2))
    if variance == 0:
        return {}, 0.0, math.inf
    unit, observations = float(state.spread[target]), len(samples) + state.layout.window.reach
    loglik = -observations * (math.log(2 * math.pi * variance) / 2 + math.log(unit) + 0.5)
    se: dict[str, float] = {}
    if all(term == "intercept" or term.startswith("ar") for term in coef) and state.layout.columns == 1:
        # The derivatives of the fitted values by each AR coefficient and by the mean.
        lags = samples.inputs.reshape(len(samples), -1)[:, np.argsort(-stage.input_cells.ravel())]
        slopes, units = lags, np.ones(lags.shape[1])
        if "intercept" in coef:
            mean = (coef["intercept"] - state.centre[target]) / unit
            slopes = np.column_stack([lags - mean, np.full(len(lags), 1 - linear.matrix.sum())])
            units = np.append(units, unit)
        information = slopes.T @ slopes * observations / (len(samples) * variance)
        if np.linalg.cond(information) < 1e14:
            se = dict(zip(coef, (units * np.sqrt(np.diag(np.linalg.inv(information)))).tolist(), strict=True))
    return se, variance * unit * unit, loglik

"""Fits an ARIMA of given orders, going on where R would refuse."""

import math
from collections.abc import Container, Sequence

import numpy as np

from tsplug import Array, Departure, FitError, History, InputError
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug_native import bfgs
from tsplug_native.arima.estimation import NONSTATIONARY_START
from tsplug_native.arima.objective import CONDITIONAL
from tsplug_native.arima.optimum import Optimum
from tsplug_native.arima.sample import LONGEST_LAG_IN_R, Sample, independent_columns, too_long_for_r
from tsplug_native.arima.state import ArimaState
from tsplug_native.departures import TOO_SHORT_FOR_A_VARIANCE

COLLAPSED = 0.01  # of the variance with no model
NO_FREEDOM = Departure(
    "Unlike R, whose intervals vanish where so few values are fitted exactly, sigma2 is the variance with no model.",
    TOO_SHORT_FOR_A_VARIANCE.figures,
)
SPOILT_ROWS = Departure(
    "Unlike R, which counts the rows that gaps leave without a CSS error, sigma2 is over the others.",
    ("sigma2", "intervals"),
)


def fit(spec: ArimaSpec, history: History) -> ArimaState:
    names, orders, constants = spec.coefficient_names(history), spec.orders(history), spec.constants
    regressors, notes = usable_regressors(history, orders, constants, keep=spec.fixed or ())
    fixed = None
    if spec.fixed:
        names = coefficient_names(orders, constants, regressors, history)
        fixed = {names.index(name): value for name, value in spec.fixed.items()}
    rotate = not fixed or max(fixed) < len(orders.arma_names)
    sample = Sample.of(history.y, design_of(history, constants, regressors), orders, rotate)
    if sample.observations < 1 or math.isnan(sample.spread):
        raise InputError(f"The gaps leave too few values for {spec.text}. Fill some, or choose fewer differences.")

    optimum = Optimum.find(orders, sample, spec.method, fixed, spec.transform_pars)
    if spec.method == "CSS-ML" and math.isnan(optimum.score):
        fault = "is not stationary" if optimum.status == NONSTATIONARY_START else "could not be used"
        notes.append(
            Departure(f"Unlike R, which stops because the CSS start {fault}, this sets it aside and fits by ML.")
        )
        optimum = Optimum.find(orders, sample, "ML", fixed, spec.transform_pars)
    elif spec.method == "CSS" and optimum.count == 0:
        notes.append(Departure("Unlike R, which stops because the gaps leave CSS no error to sum, this fits by ML."))
        optimum = Optimum.find(orders, sample, "ML", fixed, spec.transform_pars)
    if not math.isfinite(optimum.squares) or optimum.count == 0:
        cause = "Check that the fixed AR values are stationary." if fixed else "Rescale the series."
        raise FitError(f"The likelihood of {spec.text} is not finite at its starting values. {cause}")
    return state_of(optimum, constants, regressors, spec.dialect, notes, fixed=list(fixed or ()))


def usable_regressors(
    history: History, orders: ArimaOrders, constants: tuple[str, ...], keep: Container[str] = ()
) -> tuple[tuple[int, ...], list[str]]:
    """The columns of xreg whose effect can be estimated or is fixed, and a note on the rest."""
    names = history.xreg_names
    if not names:
        return (), []
    independent = independent_columns(ArimaSpec.design(constants, history.xreg, 0), orders, history.y)
    kept = tuple(k for k, name in enumerate(names) if k + len(constants) in independent or name in keep)
    return kept, [
        Departure(
            f"Unlike R, which stops with an error, this fits without the regressor {name!r}: "
            f"{'once differenced, ' if orders.lost else ''}it is all zero or collinear with the other terms."
        )
        for k, name in enumerate(names)
        if k not in kept
    ]


def design_of(history: History, constants: tuple[str, ...], regressors: Sequence[int], skipped: int = 0) -> Array:
    return ArimaSpec.design(constants, selected(history.xreg, regressors), history.offset - skipped)


def selected(xreg: Array, regressors: Sequence[int]) -> Array:
    return xreg if len(regressors) == xreg.shape[1] else xreg[:, list(regressors)]


def coefficient_names(
    orders: ArimaOrders, constants: Sequence[str], regressors: Sequence[int], history: History
) -> list[str]:
    return [*orders.arma_names, *constants, *(history.xreg_names[k] for k in regressors)]


def state_of(
    optimum: Optimum,
    constants: tuple[str, ...],
    regressors: tuple[int, ...],
    dialect: str,
    notes: list[str],
    fixed: Sequence[int] = (),
    rows: float | None = None,
) -> ArimaState:
    """`rows` replaces the count of observations that the forecast dialect divides by."""
    orders, sample, conditional = optimum.orders, optimum.sample, optimum.scoring == CONDITIONAL
    reach = orders.p + orders.P * orders.period
    # forecast::Arima counts the rows that have a residual, and under CSS the first ones have one of zero.
    with_residual = optimum.count + reach if conditional else sample.observations
    if rows is not None and conditional and not sample.complete:
        notes.append(SPOILT_ROWS)
        rows = None
    rows = with_residual if rows is None else rows
    estimated = optimum.parameters.shape[1] - len(fixed)
    sigma2, loglik = optimum.sigma2, optimum.loglik
    if dialect == "forecast" and rows > estimated:
        sigma2 = optimum.all_squares / (rows - estimated)
    if sample.exact and not optimum.parameters[1].any() and not fixed:
        sigma2, loglik = 0.0, math.inf
        if reach or orders.q or orders.Q:
            notes.append(
                Departure("Unlike R, which stops with an error, this leaves the ARMA terms at zero: there is no noise.")
            )
        elif estimated and sample.observations > estimated:
            notes.append(Departure("Unlike R, which can stop on a series with no noise, this fits it exactly."))
    if estimated and optimum.count - (0 if conditional else orders.p) <= estimated:
        sigma2 = _variance_without_freedom(sigma2, orders, sample, notes)

    if optimum.status == bfgs.OUT_OF_ITERATIONS:
        notes.append(f"The optimiser stopped after {bfgs.MAX_ITERATIONS} iterations, as R's does, before converging.")
    elif optimum.status == bfgs.NO_GRADIENT:
        notes.append(
            Departure("Unlike R, which stops with an error, this keeps the last point where the likelihood is finite.")
        )
    if not conditional and too_long_for_r(orders):
        notes.append(Departure(f"Unlike R, which refuses lags above {LONGEST_LAG_IN_R}, this fits them."))
    elif sample.centred:
        notes.append(
            Departure(
                "Unlike R, whose start is biased at a level so far above the differences, this starts diffuse.",
                Departure.NUMBERS,
            )
        )
    if conditional and not sample.complete and (orders.q or orders.Q):
        notes.append("As in R, CSS with MA terms uses only the values before the first gap; method='ML' uses all.")

    where = {
        "scoring": optimum.scoring,
        "parameters": optimum.parameters,
        "rotated": sample.rotation is not None,
        "fixed": list(fixed),
    }
    return ArimaState(
        tuple(orders),
        constants,
        regressors,
        optimum.coefficients,
        sigma2,
        loglik,
        (math.nan, math.nan, math.nan) if conditional else ArimaSpec.criteria(loglik, estimated, rows),
        conditional,
        sample.centred,
        0,
        tuple(notes),
        where,
        [],
    )


def _variance_without_freedom(sigma2: float, orders: ArimaOrders, sample: Sample, notes: list[str]) -> float:
    """Where the coefficients are enough to fit every value, and have done so: the variance of the differences."""
    values = sample.differenced[orders.lost :, 0]
    values = values[~np.isnan(values)]
    if orders.lost and values.any():
        plain = float(values @ values) / len(values)
    elif len(values) > 1:
        plain = float(values.var(ddof=1))
    else:
        notes.append(TOO_SHORT_FOR_A_VARIANCE)
        return math.nan
    if sigma2 >= COLLAPSED * plain:
        return sigma2
    notes.append(NO_FREEDOM)
    return plain

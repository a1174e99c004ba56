"""From a series to estimates in R's terms."""

import numpy as np

from tsplug import Array, FitError, InputError
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug_statsmodels import lags
from tsplug_statsmodels.arima import ArimaState
from tsplug_statsmodels.arma import Arma, differencing
from tsplug_statsmodels.likelihood import UNDEFINED, Profile

HIGH_LEVEL = 1e5  # in standard deviations of the differences; above it, R's start at zero spoils the fit
ALIASED = 1e-7
ROUNDING = 1e-14
ROUGH = 1e-3  # the gradient that is small enough for a start


def estimate(spec: ArimaSpec, orders: ArimaOrders, names: list[str], y: Array, design: Array) -> ArimaState:
    fixed, count = spec.fixed or {}, len(orders.arma_names)
    coef = np.array([fixed.get(name, 0.0) for name in names])
    free = np.array([name not in fixed for name in names], dtype=bool)
    arma, slopes, wanted = coef[:count], coef[count:], free[count:]  # views, through which `coef` and `free` change
    errors = y - design @ slopes
    if np.count_nonzero(~np.isnan(errors)) <= orders.lost:
        raise InputError("Too few rows have y and every regressor. Fill the regressors' gaps, or leave them out.")

    # The search sees residuals of size 1 and orthonormal regressors, so that the data's units cannot matter.
    columns = np.column_stack([errors, design[:, wanted]])
    columns[np.isnan(errors)] = np.nan
    kept, basis, least_squares, scale = _standardisation(columns, orders)
    dropped = [names[count + place] for place in np.flatnonzero(wanted)[~kept]]
    wanted[wanted] = kept
    regressors = columns[:, 1:][:, kept]
    columns = np.column_stack([(errors - regressors @ least_squares) / (scale or 1), regressors @ basis])

    notes = [
        f"Unlike R, which stops, this leaves out the regressor {name!r}: it is zero or collinear." for name in dropped
    ]
    observations = int(np.count_nonzero(~np.isnan(errors))) - orders.lost
    profile, arma[:] = _search(spec, orders, columns, arma, free[:count] & (scale > 0), notes)
    slopes[wanted] = least_squares + scale * basis @ profile.regression(arma)[1]
    of_arma, of_slopes = profile.covariances(arma, observations)
    variances = np.full(len(names), np.nan)
    variances[:count][profile.free], variances[count:][wanted] = of_arma.diagonal(), (basis @ of_slopes * basis).sum(1)
    se = np.sqrt(np.where(variances >= 0, variances, np.nan))
    se[count:] *= scale

    errors = y - design @ slopes
    recentred = orders.lost > 0 and bool(abs(errors[np.argmin(np.isnan(errors))]) > HIGH_LEVEL * scale)
    if recentred and scale:
        notes.append(
            "Unlike R, whose start at zero is biased at a level so far above the differences, this centres it."
        )
    sigma2, loglik = _variance(spec, Arma(orders, arma), errors, recentred, observations, int(free.sum()))
    estimated = [name for name, is_free in zip(names, free, strict=True) if is_free]
    return ArimaState(coef, se[free], names, estimated, dropped, sigma2, loglik, recentred, notes)


def _standardisation(columns: Array, orders: ArimaOrders) -> tuple[np.ndarray, Array, Array, float]:
    """On the differences: the independent regressors, a basis that makes them orthonormal, and least squares."""
    sizes = np.nanmax(np.abs(columns), axis=0)
    sizes[sizes == 0] = 1
    differenced = differencing(orders).filter(columns / sizes)
    differenced = differenced[~np.isnan(differenced[:, 0])]
    if len(differenced) < max(1, columns.shape[1] - 1):
        raise InputError("The gaps leave too few differences to fit. Fill some, or choose a smaller model.")
    y, design, root = differenced[:, 0], differenced[:, 1:], np.sqrt(len(differenced))
    kept = np.ones(design.shape[1], dtype=bool)
    while True:
        orthonormal, triangle = np.linalg.qr(design[:, kept])
        aliased = np.abs(triangle.diagonal()) <= ALIASED * np.linalg.norm(triangle, axis=0) + 100 * ROUNDING * root
        if not aliased.any():
            break
        kept[np.flatnonzero(kept)[aliased.argmax()]] = False
    inverse, projection = np.linalg.inv(triangle) / sizes[1:][kept, None], orthonormal.T @ y
    spread = float(np.linalg.norm(y - orthonormal @ projection) / root)
    return kept, inverse * root, sizes[0] * inverse @ projection, sizes[0] * spread * (spread > ROUNDING)


def _search(
    spec: ArimaSpec, orders: ArimaOrders, columns: Array, start: Array, free: np.ndarray, notes: list[str]
) -> tuple[Profile, Array]:
    """The objective that the method calls for, and its optimum."""
    differenced, gaps = differencing(orders).filter(columns), bool(np.isnan(columns).any())
    conditional = Profile(orders, differenced, Arma.whiten_conditionally, free)
    usable = len(conditional.whiten(Arma(orders, np.zeros(len(start))), differenced)[0])
    if spec.method == "CSS":
        if usable < max(1, free.sum() + columns.shape[1] - 1):
            raise InputError('The gaps leave too few runs of values for CSS. Use method="ML".')
        rows, constant = np.flatnonzero(lags.depths(differenced) >= orders.p), columns.shape[1] > 1
        design = differenced[~np.isnan(differenced[:, 0]), 1:]
        if free.all() and orders.p and not orders.P and np.allclose(design, design[0]):
            # Only the AR part is taken: the regression's constant is not R's intercept, which is the mean.
            return conditional, lags.regress(differenced[:, :1], rows, orders.p, constant)[0][0, 1:]
        profile = conditional
    else:
        whiten = Arma.whiten_by_filter if gaps else Arma.whiten_exactly
        profile = Profile(orders, columns if gaps else differenced, whiten, free)
        if spec.method == "CSS-ML" and not gaps and usable > len(start) + columns.shape[1]:
            first = conditional.optimum(start, transform=False, tolerance=ROUGH)[0]
            if profile.value(first) < UNDEFINED:
                start = first
            else:
                # R's own CSS search may end elsewhere, so the note does not claim that R stops.
                notes.append("The CSS start is not stationary, and was set aside.")
    if profile.value(start) == UNDEFINED:
        raise FitError('The fixed AR coefficients are not stationary. Change them, difference, or use method="CSS".')
    coef, converged = profile.optimum(start, spec.transform_pars and not profile.conditional)
    if not converged:
        notes.append("The search stopped before it converged.")
    return profile, coef


def _variance(
    spec: ArimaSpec, arma: Arma, errors: Array, recentred: bool, observations: int, estimated: int
) -> tuple[float, float]:
    """sigma^2 in the model's dialect, and the log likelihood, both with R's start."""
    if spec.method == "CSS":
        whitened, log_variance = arma.whiten_conditionally(differencing(arma.orders).filter(errors[:, None]))
    else:
        whitened, log_variance = arma.whiten_by_filter(errors[:, None], recentred)
    squares = (whitened * whitened).sum()
    loglik = -observations / 2 * (np.log(2 * np.pi * squares / len(whitened)) + log_variance + 1)
    if spec.dialect == "forecast":
        residuals = arma.residuals(errors, spec.method, recentred)
        spare = int(np.count_nonzero(~np.isnan(residuals))) - arma.orders.lost - estimated
        return float(np.nansum(residuals**2) / max(spare, 1)), float(loglik)
    return float(squares) / (len(whitened) if spec.method == "CSS" else observations), float(loglik)

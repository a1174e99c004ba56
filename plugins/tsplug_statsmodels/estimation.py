"""Hands an ARIMA to statsmodels in units of size 1, and translates its estimates into R's terms."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.statespace.sarimax import SARIMAX

from tsplug import Array, Departure, FitError, InputError
from tsplug.linalg import ALIASED, least_squares
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug_statsmodels.arima import ArimaState
from tsplug_statsmodels.arma import Arma, differencing

HIGH_LEVEL = 1e5  # in standard deviations of the differences; above it, R's start at zero spoils the fit
DIFFUSE = 1e4  # R leaves an innovation out of the likelihood if its variance is this large
ROUNDING = 1e-14
SEARCH = {"maxiter": 500, "pgtol": 1e-6, "factr": 1e5}  # by default statsmodels stops after 50 steps
CONVERGED = 1e-3  # the largest gradient that counts as an optimum
UNDEFINED = -100.0  # a log likelihood per row, where the data are scaled to give one near -1
USE_ARIMA = 'use the model "arima"'


class Estimates(NamedTuple):
    arma: Array
    slopes: Array
    covariance: Array  # of the free ARMA coefficients and then the slopes
    converged: bool = True


class Sarimax(SARIMAX):
    """Where there is no likelihood, SARIMAX raises or gives a false one. This lets its search step back."""

    def update(self, *args: Any, **options: Any) -> Any:
        params = super().update(*args, **options)
        orders = ArimaOrders(*self.order, *self.seasonal_order)._replace(period=self.seasonal_periods or 1)
        if not (self.enforce_stationarity or Arma(orders, params[self.k_exog :].real).stationary):
            raise np.linalg.LinAlgError("The AR part is not stationary")
        return params

    def loglike(self, *args: Any, **options: Any) -> Any:
        with suppress(np.linalg.LinAlgError):
            if np.isfinite(loglik := super().loglike(*args, **options)) and loglik != 0:
                return loglik
        return UNDEFINED * self.nobs


def estimate(spec: ArimaSpec, orders: ArimaOrders, names: list[str], y: Array, design: Array) -> ArimaState:
    fixed, count = spec.fixed or {}, len(orders.arma_names)
    coef = np.array([fixed.get(name, 0.0) for name in names])
    free = np.array([name not in fixed for name in names], dtype=bool)
    arma, slopes, wanted = coef[:count], coef[count:], free[count:]  # views, through which `coef` and `free` change
    errors = y - design @ slopes
    observations = int(np.count_nonzero(~np.isnan(errors))) - orders.lost
    if observations <= 0:
        raise InputError("Too few rows have y and every regressor. Fill the regressors' gaps, or leave them out.")

    # statsmodels' start and its tolerances are absolute, so it gets residuals of size 1 and orthonormal regressors.
    kept, basis, first_slopes, scale = _standardisation(np.column_stack([errors, design[:, wanted]]), orders)
    dropped = [names[count + place] for place in np.setdiff1d(np.flatnonzero(wanted), np.flatnonzero(wanted)[kept])]
    wanted[:] = [is_free and name not in dropped for name, is_free in zip(names[count:], wanted, strict=True)]
    slopes[wanted] = first_slopes
    notes: list[str] = [
        Departure(f"Unlike R, which stops, this leaves out the regressor {name!r}: it is zero or collinear.")
        for name in dropped
    ]
    if spec.method != "CSS" and not Arma(orders, arma).stationary:
        raise FitError('The fixed AR coefficients are not stationary. Change them, difference, or use method="CSS".')
    variances = np.full(int(free.sum()), np.nan)
    if scale and free.any():
        scaled, regressors = (y - design @ slopes) / scale, design[:, wanted] @ basis
        if spec.method == "CSS":
            has_regressors = any(wanted[len(spec.constants) :])
            found = _by_least_squares(orders, scaled, regressors, arma, free[:count], has_regressors)
        else:
            found = _by_likelihood(orders, scaled, regressors, arma, free[:count], spec.transform_pars)
        arma[:], split = found.arma, int(free[:count].sum())
        slopes[wanted] += scale * basis @ found.slopes
        of_slopes = scale**2 * (basis @ found.covariance[split:, split:] * basis).sum(axis=1)
        variances = np.append(found.covariance.diagonal()[:split], of_slopes)
        notes += ["The search stopped before it converged."] * (not found.converged)

    errors = y - design @ slopes
    recentred = orders.lost > 0 and bool(abs(errors[np.argmin(np.isnan(errors))]) > HIGH_LEVEL * scale)
    if recentred and scale:
        text = "Unlike R, whose start at zero is biased at a level so far above the differences, this centres it."
        notes.append(Departure(text, Departure.NUMBERS))
    sigma2, loglik = _variance(spec, Arma(orders, arma), errors, recentred, observations, int(free.sum()))
    estimated = [name for name, is_free in zip(names, free, strict=True) if is_free]
    return ArimaState(coef, np.sqrt(variances), names, estimated, dropped, sigma2, loglik, recentred, notes)


def _standardisation(columns: Array, orders: ArimaOrders) -> tuple[np.ndarray, Array, Array, float]:
    """On the differences: the independent regressors, a basis that makes them orthonormal, their slopes, the spread."""
    sizes = np.nanmax(np.abs(columns), axis=0)
    sizes[sizes == 0] = 1
    differenced = differencing(orders).filter(columns / sizes)
    differenced = differenced[~np.isnan(differenced).any(axis=1)]
    if len(differenced) < max(1, columns.shape[1] - 1):
        raise InputError("The gaps leave too few differences to fit. Fill some, or choose a smaller model.")
    y, design, root = differenced[:, 0], differenced[:, 1:], np.sqrt(len(differenced))
    fit = least_squares(design, y, ALIASED * np.linalg.norm(design, axis=0) + 100 * ROUNDING * root)
    spread, units = float(np.linalg.norm(fit.residuals) / root), sizes[1:][fit.kept]
    basis, slopes = fit.root * root / units[:, None], sizes[0] * fit.coef[fit.kept] / units
    return fit.kept, basis, slopes, sizes[0] * spread * (spread > ROUNDING)


def _by_likelihood(
    orders: ArimaOrders, y: Array, regressors: Array, arma: Array, free: np.ndarray, transform: bool
) -> Estimates:
    p, d, q, P, D, Q, period = orders
    if (P and p >= period) or (Q and q >= period):
        raise InputError(f"statsmodels takes no lag that is both plain and seasonal. Lower p or q, or {USE_ARIMA}.")
    whole, width = not np.isnan(y).any(), regressors.shape[1]
    model = Sarimax(
        y,
        np.nan_to_num(regressors) if width else None,
        (p, d, q),
        (P, D, Q, period if P or D or Q else 0),
        simple_differencing=whole,
        use_exact_diffuse=not whole,
        concentrate_scale=True,
    )
    # Set here, these lift the bounds on the search and keep the stationary start.
    is_ar = np.array(["ar" in name for name in orders.arma_names], bool)
    model.enforce_stationarity = transform and bool(free[is_ar].all())
    model.enforce_invertibility = transform and bool(free[~is_ar].all())
    # statsmodels' own starting values take no account of the fixed ones.
    start = None if free.all() and transform else np.append(np.zeros(width), arma)
    try:
        with model.fix_params({model.param_names[width + at]: arma[at] for at in np.flatnonzero(~free)}):
            fit = model.fit(start, includes_fixed=True, disp=False, cov_type="approx", **SEARCH)
    except (IndexError, ValueError) as error:
        raise FitError(f"statsmodels could not fit this order ({error}). Lower it, or {USE_ARIMA}.") from error
    if not (np.isfinite(fit.llf) and Arma(orders, fit.params[width:]).stationary):
        raise FitError(f"statsmodels found no stationary fit. Difference the series, or {USE_ARIMA}.")
    places = np.append(width + np.flatnonzero(free), np.arange(width))
    converged = np.abs(fit.mle_retvals["gopt"]).max() < CONVERGED
    return Estimates(fit.params[width:], fit.params[:width], fit.cov_params()[np.ix_(places, places)], converged)


def _by_least_squares(
    orders: ArimaOrders, y: Array, regressors: Array, arma: Array, free: np.ndarray, has_regressors: bool
) -> Estimates:
    """CSS, where it is a linear regression on the lags."""
    if free.any() and (has_regressors or (orders.p and orders.P)):
        raise InputError(
            "statsmodels has no CSS for AR terms beside regressors, nor for plain and seasonal ones together. "
            f'Pass method="ML", or {USE_ARIMA}.'
        )
    columns = differencing(orders).filter(np.column_stack([y, regressors]))
    whitened = Arma(orders, arma).conditional(columns)
    if np.count_nonzero(~np.isnan(whitened[:, 0])) < max(1, free.sum() + regressors.shape[1]):
        raise InputError('The gaps leave too few runs of values for CSS. Use method="ML".')
    rows = np.arange(len(columns) - len(whitened), len(columns))
    back = rows[:, None] - (np.flatnonzero(free) + 1) * (orders.period if orders.P else 1)
    arma, slopes = arma.copy(), np.zeros(regressors.shape[1])
    if free.any():
        # The constants of this regression are not R's, whose intercept is the mean; those follow from the next.
        arma[free] = _ols(whitened[:, 0], np.hstack([columns[back, 0], columns[rows, 1:]])).params[: free.sum()]
        whitened = Arma(orders, arma).conditional(columns)
    if len(slopes):
        slopes = _ols(whitened[:, 0], whitened[:, 1:]).params
    both = _ols(whitened[:, 0], np.hstack([(columns[:, 0] - columns[:, 1:] @ slopes)[back], whitened[:, 1:]]))
    return Estimates(arma, slopes, both.normalized_cov_params * both.ssr / np.count_nonzero(~np.isnan(columns[:, 0])))


def _ols(y: Array, design: Array) -> Any:
    return OLS(y, design, missing="drop", hasconst=False).fit()


def _variance(
    spec: ArimaSpec, arma: Arma, errors: Array, recentred: bool, observations: int, estimated: int
) -> tuple[float, float]:
    """sigma^2 in the model's dialect, and the log likelihood, both with R's start."""
    residuals = arma.residuals(errors, spec.method, recentred)
    if spec.method == "CSS":
        terms = residuals[arma.orders.lost + len(arma.ar) - 1 :]
        terms, log_variance = terms[~np.isnan(terms)], 0.0
    else:
        variances = arma.innovations(errors, recentred)[1]
        used = variances < (DIFFUSE if arma.orders.lost else np.inf)
        terms, log_variance = residuals[used], np.log(variances[used]).sum() / used.sum()
    squares = terms @ terms
    loglik = -observations / 2 * (np.log(2 * np.pi * squares / len(terms)) + log_variance + 1)
    if spec.dialect == "forecast":
        spare = int(np.count_nonzero(~np.isnan(residuals))) - arma.orders.lost - estimated
        return float(np.nansum(residuals**2) / max(spare, 1)), float(loglik)
    return float(squares / (len(terms) if spec.method == "CSS" else observations)), float(loglik)

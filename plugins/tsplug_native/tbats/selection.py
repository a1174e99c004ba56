"""Chooses a form by AIC (De Livera, Hyndman and Snyder 2011, section 5.3), in the order of forecast 9.0.2."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from operator import attrgetter

import numpy as np

from tsplug import FitError, History, InputError, boxcox
from tsplug.specs.tbats import TbatsSpec
from tsplug_native.arima import AutoArima
from tsplug_native.arima.differencing import is_flat
from tsplug_native.tbats import notes
from tsplug_native.tbats.fitting import Candidate, Fitter
from tsplug_native.tbats.form import DAMPED, LINEAR, NO_TREND, Form
from tsplug_native.tbats.state import TbatsState

FIRST_HARMONICS = 6
CONSTANT_ALPHA = 0.9999  # R's, for a constant series
LARGEST_SIZE = 1e140  # and its inverse: squares must neither overflow nor vanish
_ARMA_SEARCH = AutoArima(d=0)

Fits = Iterator[tuple[Fitter, Form, Candidate]]  # each with the form that ARMA errors would be added to


def select(spec: TbatsSpec, history: History) -> TbatsState:
    skipped = int(np.isnan(history.y).argmin())
    history = history.rows(skipped, len(history))
    y = np.array(history.y)
    if is_flat(y):
        return TbatsState(Form(), np.array([CONSTANT_ALPHA]), y[:1], 0.0, -math.inf, y, skipped)
    if not 1 / LARGEST_SIZE < (size := np.nanmax(np.abs(y))) < LARGEST_SIZE:
        raise InputError(f"Values of size {size:.0e} are too extreme for {spec.name} to square. Rescale the series.")

    periods, cycle = spec.periods_for(history), spec.cycle_for(history)
    forms, found = _plain_forms(spec, positive=bool(np.nanmin(y) > 0)), notes.on_series(spec, history)

    def fitter_for(cycle: float) -> Fitter:
        bounds = lower, upper = spec.bc_lower, spec.bc_upper
        power = boxcox.guerrero(y, cycle, *bounds) if forms[-1].box_cox else math.nan
        if forms[0].box_cox and not lower < power < upper:
            power = (lower + upper) / 2
            found.append(notes.POWER_ON_BOUND)
        return Fitter(y, power, bounds, found)

    if spec.trigonometric:
        fits = _tbats_fits(fitter_for(cycle), forms, periods) if periods else iter(())
        fits = chain(fits, _bats_fits(fitter_for(1), forms, ()))
    else:
        fits = _bats_fits(fitter_for(cycle), forms, periods)
    best = _best(_with_arma(*each) if spec.use_arma_errors else each[2] for each in fits)
    if best.aic == math.inf:
        raise FitError(f"No form of {spec.text} suits these {len(y):,} values. Give more data, or allow simpler forms.")
    sigma2 = float(np.nanmean(best.errors**2))
    return TbatsState(best.form, best.parameters, best.seeds, sigma2, best.aic, y, skipped, tuple(dict.fromkeys(found)))


def _plain_forms(spec: TbatsSpec, positive: bool) -> list[Form]:
    """Each allowed pairing of Box-Cox and trend, the fullest last."""
    trends = [] if spec.use_trend or (spec.use_trend is None and spec.use_damped_trend) else [NO_TREND]
    if spec.use_trend is not False:
        trends += [DAMPED if damped else LINEAR for damped in _options(spec.use_damped_trend)]
    return [Form(box_cox, trend) for box_cox in _options(spec.use_box_cox if positive else False) for trend in trends]


def _bats_fits(fitter: Fitter, forms: list[Form], periods: tuple[float, ...]) -> Fits:
    for form in forms:
        fit = _best([fitter.fit(form._replace(periods=periods)), fitter.fit(form)])
        yield fitter, fit.form, fit


def _tbats_fits(fitter: Fitter, forms: list[Form], periods: tuple[float, ...]) -> Fits:
    """The harmonics are chosen for one season after another, on the fullest form."""
    fullest, kept = forms[-1]._replace(periods=periods, harmonics=(1,) * len(periods)), None
    for season, period in enumerate(periods):
        if (most := _most_harmonics(period, periods[:season])) > 1:
            count, kept = _walk_harmonics(partial(_fit_with, fitter, fullest, season), most)
            fullest = fullest.with_harmonics(season, count)
    for plain in forms:
        form = plain._replace(periods=periods, harmonics=fullest.harmonics)
        yield fitter, form, kept if kept and form == fullest else fitter.fit(form)


def _fit_with(fitter: Fitter, form: Form, season: int, harmonics: int) -> Candidate:
    return fitter.fit(form.with_harmonics(season, harmonics))


def _with_arma(fitter: Fitter, form: Form, fit: Candidate) -> Candidate:
    """`fit`, or if it is better, `form` with the ARMA orders that `auto_arima` chooses for its innovations."""
    if fit.aic == math.inf:
        return fit
    errors = fit.errors[:, None]
    errors.flags.writeable = False
    try:
        p, _, q = _ARMA_SEARCH.learn(History(errors, errors[:, :0])).orders[:3]
    except FitError:
        return fit
    return _best([fit, fitter.fit(form._replace(p=p, q=q))]) if p or q else fit


def _options(choice: bool | None) -> tuple[bool, ...]:
    return (False, True) if choice is None else (choice,)


def _best(candidates: Iterable[Candidate]) -> Candidate:
    return min(candidates, key=attrgetter("aic"))


def _most_harmonics(period: float, shorter: tuple[float, ...]) -> int:
    """Up to half the period, and short of the first harmonic that a shorter season could have."""
    most = int((period - 1) // 2)
    counts = np.arange(2, most + 1)
    counts = counts[period % counts == 0]
    return next((int(count) - 1 for count in counts if any(each % (period / count) == 0 for each in shorter)), most)


def _walk_harmonics(fit: Callable[[int], Candidate], most: int) -> tuple[int, Candidate]:
    """The number of harmonics, and the fit that R keeps for the fullest form."""
    if most <= FIRST_HARMONICS:
        count = _walk(fit, most, -1, 1)
        return count, fit(max(count, 2))  # R takes the last step down, but keeps the fit before it
    count = min((FIRST_HARMONICS - 1, FIRST_HARMONICS, FIRST_HARMONICS + 1), key=lambda count: fit(count).aic)
    if count != FIRST_HARMONICS:
        step = count - FIRST_HARMONICS
        count = _walk(fit, count, step, 1 if step < 0 else max(most, count + 1))
    return count, fit(count)


def _walk(fit: Callable[[int], Candidate], count: int, step: int, last: int) -> int:
    while count != last and not fit(count + step).aic > fit(count).aic:
        count += step
    return count

"""Fits forms to one series, from R's starting values."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, boxcox
from tsplug.linalg import least_squares
from tsplug_native.tbats import notes
from tsplug_native.tbats.characteristic import characteristic_terms
from tsplug_native.tbats.form import Form, rotation
from tsplug_native.tbats.kernels.estimation import estimate, seed_responses
from tsplug_native.tbats.kernels.problem import Problem

# Each parameter's starting value and scale, by the stem of its name. R's first simplex follows from both.
BATS_STARTS = {
    "box_cox": (math.nan, 0.001),
    "alpha": (0.09, 0.1),
    "phi": (0.999, 0.01),
    "beta": (0.05, 0.01),
    "gamma": (0.001, 0.01),
    "ar": (0, 0.1),
    "ma": (0, 0.1),
}
LONG_BATS_STARTS = BATS_STARTS | {"alpha": (1e-6, 0.1), "beta": (5e-7, 0.01)}
TBATS_STARTS = BATS_STARTS | {"alpha": (0.09, 0.01), "gamma_one": (0, 1e-5), "gamma_two": (0, 1e-5)}
SHORT_SEASONS = 16  # steps, over all seasons
BATS_REFUSAL = 1e20  # R's loss outside the admissible region; in TBATS it is infinite


class Candidate(NamedTuple):
    form: Form
    aic: float = math.inf  # infinite if it cannot be fitted
    parameters: Array = np.empty(0)  # in the order of `form.names`
    seeds: Array = np.empty(0)
    errors: Array = np.empty(0)


class Setting(NamedTuple):
    """What a form's fits to all series share."""

    start: Array
    scale: Array
    waves: Array
    lags: NDArray[np.int64]
    free_seeds: NDArray[np.intp]


class Fitter:
    """Fits each form once. As in R, the seed states come from the starting values and are not searched for."""

    def __init__(self, y: Array, power: float, bounds: tuple[float, float], found: list[str]) -> None:
        """`power` is where Box-Cox starts, or NaN if no form has it. Notes are added to `found`."""
        self.y, self.power, self.bounds, self.found = y, power, bounds, found
        self._known = ~np.isnan(y)
        self._observed = int(np.count_nonzero(self._known))
        self._fits: dict[Form, Candidate] = {}
        self._seeds: dict[Form, Array | None] = {}
        if not math.isnan(power):
            self._logs, self._transformed = np.log(y), boxcox.box_cox(y, power)
            self._log_sum = float(self._logs[self._known].sum())
            self._spread = float(np.fmax.reduce(np.abs(self._logs - self._log_sum / self._observed)))

    def fit(self, form: Form) -> Candidate:
        if form not in self._fits:
            plain = form._replace(p=0, q=0)
            if plain not in self._seeds:
                self._seeds[plain] = self._regressed_seeds(plain)
            if form != plain and len(form.periods) > 1 and not form.harmonics:
                self.found.append(notes.LATER_GAMMAS)
            seeds = self._seeds[plain]
            self._fits[form] = Candidate(form) if seeds is None else self._estimated(form, seeds)
        return self._fits[form]

    def _regressed_seeds(self, form: Form) -> Array | None:
        """By least squares (De Livera, Hyndman and Snyder 2011, section 5.1); None if the data do not fix them."""
        setting = _setting(form)
        free = setting.free_seeds
        if len(free) > self._observed:
            return None
        if len(free) == self._observed and not len(setting.lags):  # centring keeps the seasons of BATS from it
            self.found.append(notes.SATURATED)
            return None
        y = self._transformed if form.box_cox else self.y
        responses = seed_responses(self._problem(form, np.zeros(len(y) + form.seeds)), y, setting.start)[self._known]
        if not np.isfinite(responses).all():
            return None
        regression = least_squares(responses[:, free], responses[:, -1])
        # Gaps can hide one step of a season of BATS in every cycle, and its other steps are still worth having.
        if regression.rank < len(free) and (self._known.all() or not len(setting.lags)):
            return None
        seeds = np.zeros(form.seeds)
        seeds[free] = -regression.coef
        for season in [] if form.harmonics else form.seasons:
            seeds[season] -= seeds[season].mean()
        return seeds

    def _estimated(self, form: Form, seeds: Array) -> Candidate:
        parameters = _setting(form).start.copy()
        if form.box_cox:
            # R moves the seeds with the power, as if they were values of the series.
            parameters[0], plain = self.power, boxcox.inverse_box_cox(seeds, self.power)
            if not np.isfinite(plain).all():
                return Candidate(form)
            logs = np.concatenate([self._logs, np.log(np.abs(plain) + np.finfo(float).tiny)])
            problem = self._problem(form, logs)._replace(
                lower=max(self.bounds[0], 0.0) if plain.min() < 0 else self.bounds[0],
                log_sum=self._log_sum,
                spread=self._spread,
                signs=np.sign(plain),
            )
        else:
            problem = self._problem(form, np.concatenate([self.y, seeds]))
        deviance, seeds, errors = estimate(problem, self.y, parameters)
        if not deviance < BATS_REFUSAL:
            return Candidate(form)
        return Candidate(form, deviance + 2 * (len(parameters) + len(seeds)), parameters, seeds, errors)

    def _problem(self, form: Form, inputs: Array) -> Problem:
        _, scale, waves, lags, _ = _setting(form)
        terms = characteristic_terms(form.periods, form.harmonics)
        shape = form.box_cox, form.trend, form.p, form.q, self._observed
        refusal = math.inf if form.harmonics else BATS_REFUSAL
        return Problem(*shape, *self.bounds, 0.0, 0.0, refusal, waves, lags, *terms, scale, inputs, np.empty(0))


@lru_cache(maxsize=4096)
def _setting(form: Form) -> Setting:
    names = form.names
    starts = TBATS_STARTS if form.harmonics else LONG_BATS_STARTS if sum(form.periods) > SHORT_SEASONS else BATS_STARTS
    start, scale = np.array([starts[name.rstrip("0123456789")] for name in names]).T.copy()
    waves = []
    for season, count in enumerate(form.harmonics):
        first, gamma = form.seasons[season].start, names.index(f"gamma_one{season + 1}")
        for place, turn in enumerate(zip(*rotation(form.periods[season], count), strict=True), first):
            waves.append((*turn, place, place + count, gamma, gamma + len(form.periods)))
    lags = np.array(() if form.harmonics else form.periods, np.int64)
    return Setting(start, scale, np.reshape(waves, (-1, 6)), lags, _free_seeds(form))


def _free_seeds(form: Form) -> NDArray[np.intp]:
    """The seeds that the data can fix. The others are set to zero."""
    free = np.ones(form.seeds, bool)
    periods = [int(period) for period in form.periods]
    nested = [any(longer % period == 0 for longer in periods[which + 1 :]) for which, period in enumerate(periods)]
    for which, season in enumerate(form.seasons):
        if form.harmonics:
            redundant = int(form.periods[which] == 2)  # its sine is zero
        elif nested[which]:
            redundant = periods[which]
        else:
            # A season shares its mean with the level, and with a shorter season the cycle that divides both.
            shared = (math.gcd(periods[which], periods[other]) for other in range(which) if not nested[other])
            redundant = next((steps for steps in shared if steps > 1), 1)
        free[season.stop - redundant : season.stop] = False
    return np.flatnonzero(free)

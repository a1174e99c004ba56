"""Classical Holt-Winters as `stats::HoltWinters` fits it: started from the first cycles, and tuned by least squares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np

import tsplug
from tsplug import Array, Departure, FitError, History, InputError, OneStep, Prediction, Summary, checks, trailing_gaps
from tsplug.specs.classics import OPTIM_START, HoltWintersDialectsSpec
from tsplug_native.ets.starts import filled
from tsplug_native.sampling import TOO_SHORT_FOR_INTERVALS, fraction_notes, mean_and_variance

STOPPED_SHORT = 0.99  # of R's squared error, in ordinary units

GAPS = Departure("Unlike R, which refuses gaps, the smoothing passed over them.")
INTERVALS = Departure(
    "Unlike R, whose intervals for a multiplicative season shrink the latest error and take the trend for one of the "
    "seasons, these are Chatfield and Yar's.",
    "intervals",
)
SMALL_VALUES = Departure("Unlike R, whose search stops early on small values, this went on.", Departure.NUMBERS)


@dataclass
class Winters:
    gains: Array  # alpha, beta and gamma; 0 for a part that is left out
    initial: Array  # the level, the trend, and the seasons in the order of their use
    multiplies: bool
    first: int  # the first row that is smoothed
    y: Array  # the training data, through which a history that begins later is reached
    sigma2: float = math.nan
    stopped_short: bool = False  # whether R's search did

    def __post_init__(self) -> None:
        # The kernels check no bounds, and a state may come from a file.
        self.gains, self.initial, self.y = (np.array(each, float) for each in (self.gains, self.initial, self.y))
        self.multiplies, self.first = bool(self.multiplies), checks.whole_number("The first row", self.first)
        if self.gains.shape != (3,) or self.initial.ndim != 1 or self.period < 1 or self.y.ndim != 1:
            raise InputError("The states of this Holt-Winters model are damaged. Fit it again.")

    @property
    def period(self) -> int:
        return len(self.initial) - 2

    def run(self, history: History) -> tuple[int, Array]:
        """The rows of `history` that precede the smoothing, and the columns of `smooth` for the others."""
        states, offset = self.initial, history.offset
        if (reached := min(offset, len(self.y))) > self.first:
            states = self._last(self._smooth(self.y[self.first : reached], states))
        # Where there are no rows to pass through, only the line and the cycle go on.
        if unseen := offset if offset < 0 else max(offset - max(len(self.y), self.first), 0):
            states = np.array([states[0] + unseen * states[1], states[1], *np.roll(states[2:], -unseen)])
        skipped = max(self.first - max(offset, 0), 0)
        if len(history) < skipped:
            raise InputError(f"This Holt-Winters model forecasts after {skipped} rows or more. Give a longer series.")
        return skipped, self._smooth(history.y[skipped:], states)

    def forecast(self, history: History, origins: Sequence[int], h: int) -> Prediction:
        mean, variance = self._moments(history, origins, h)
        return Prediction(mean, np.sqrt(self.sigma2 * variance))

    def simulate(self, history: History, innovations: Array) -> Array:
        paths = _kernels().paths(self._last(self.run(history)[1]), self.multiplies, self.gains, np.array(innovations))
        if not np.isnan(history.y[-1]):
            return paths
        end, h = [len(history)], paths.shape[1]
        mean, variance = self._moments(history, end, h)
        return mean + (paths - mean) * np.sqrt(variance / self._moments(history, end, h, widened=False)[1])

    def one_step(self, history: History) -> OneStep:
        skipped, smoothed = self.run(history)
        return OneStep(np.append(np.full(skipped, np.nan), smoothed[0, : -self.period]))

    def notes(self, history: History) -> tuple[str, ...]:
        applying = {
            GAPS: np.isnan(self.y).any(),
            INTERVALS: self.multiplies,
            SMALL_VALUES: self.stopped_short,
            TOO_SHORT_FOR_INTERVALS: math.isnan(self.sigma2),
        }
        fraction = fraction_notes(history.frequency, self.period) if self.period > 1 else ()
        return *(note for note, applies in applying.items() if applies), *fraction

    def summary(self, spec: HoltWintersDialectsSpec, history: History) -> Summary:
        smoothed = self.run(history)[1]
        level, trend, *seasons = self._last(smoothed).tolist()
        gains = zip(OPTIM_START, self.gains.tolist(), spec.given, strict=False)
        coef = {name: gain for name, gain, given in gains if given is not False} | {"a": level}
        coef |= {} if spec.beta is False else {"b": trend}
        coef |= {} if spec.gamma is False else {f"s{place}": each for place, each in enumerate(seasons, 1)}
        details = {"sse": float(np.nansum((self.y[self.first :] - smoothed[0, : -self.period]) ** 2))}
        return Summary("HoltWinters", coef, sigma2=self.sigma2, notes=self.notes(history), details=details)

    def estimate(self, free: np.ndarray) -> None:
        """Move the gains at the places `free` to the least squared error, and take the errors' variance."""
        y = self.y[self.first :]

        def descend(gains: Array, moving: np.ndarray, scale: float = 1.0) -> float:
            return _kernels().descend((y, self.initial, self.multiplies, scale), gains, moving)

        def squares_at(gain: float) -> float:
            self.gains[free] = gain
            return descend(self.gains, free[:0])

        if len(free) == 1:
            from scipy.optimize import fminbound

            squares = squares_at(fminbound(squares_at, 0, 1, xtol=2.0**-13))
        else:
            squares = descend(self.gains, free)
        if not math.isfinite(squares):
            raise FitError("The errors of Holt-Winters overflow. Rescale the series, or fix smaller gains.")
        # R's test of progress is absolute where the squared error is below 1.
        if len(free) > 1 and 1e-24 * np.nansum(y * y) < squares < 1:
            further = self.gains.copy()
            if descend(further, free, 1 / squares) < STOPPED_SHORT:
                self.gains, self.stopped_short = further, True
        errors = y - self._smooth(y, self.initial)[0, : len(y)]
        if len(errors := errors[errors == errors]) > 1:
            self.sigma2 = float(mean_and_variance(errors)[1])

    def _moments(self, history: History, origins: Sequence[int], h: int, widened: bool = True) -> Array:
        """The means and the relative variances, from the last observed row on; NaN before the smoothing starts."""
        skipped, smoothed = self.run(history)
        rows = np.array(origins, np.intp) - skipped
        if rows.max() > len(history) - skipped:
            raise IndexError("The origins must lie within the history.")
        gaps = trailing_gaps(history.y[skipped:], begun := np.maximum(rows, 0)) * widened
        moments = _kernels().moments(smoothed, self.multiplies, self.gains, self.period, begun, gaps, h)
        moments[0, rows < 0] = np.nan
        return moments

    def _smooth(self, y: Array, states: Array) -> Array:
        if self.multiplies and (y <= 0).any():
            raise _not_positive(y)
        return _kernels().smooth(np.array(y), states, self.multiplies, self.gains)

    def _last(self, smoothed: Array) -> Array:
        return np.concatenate([smoothed[1:3, -self.period], smoothed[3, -self.period :]])


def fit_winters(spec: HoltWintersDialectsSpec, history: History) -> Winters:
    y, has_trend, has_season = history.y, spec.beta is not False, spec.gamma is not False
    multiplies = has_season and spec.seasonal == "multiplicative"
    if multiplies and (y <= 0).any():
        raise _not_positive(y)
    if has_season and history.period == 1:
        raise InputError("A season needs seasonal data, and the frequency is 1. Pass frequency=, or gamma=False.")
    first = history.period if has_season else 1 + has_trend
    opening = spec.start_periods * first if has_season else first
    spec.require_rows(history, max(opening, first + 1))
    head = y[:opening] if not np.isnan(y[:opening]).any() else filled(y, history.frequency)[:opening]
    initial = _decomposed(head, first, multiplies) if has_season else np.array([head[-1], head[-1] - head[0], 0.0])
    if has_season and spec.s_start is not None:
        if len(spec.s_start) != first:
            raise InputError(f"s_start must hold a value for each of the {first} seasons, not {len(spec.s_start)}.")
        initial[2:] = spec.s_start
    initial[0] = initial[0] if spec.l_start is None else spec.l_start
    initial[1] = has_trend * (initial[1] if spec.b_start is None else spec.b_start)
    given, starts = spec.given[:3], spec.optim_start or OPTIM_START.values()
    gains = [start if gain is None else gain for gain, start in zip(given, starts, strict=True)]
    winters = Winters(np.array(gains), initial, multiplies, first, y)
    winters.estimate(np.array([place for place, gain in enumerate(given) if gain is None], np.intp))
    return winters


def _decomposed(y: Array, period: int, multiplies: bool) -> Array:
    """The line through the moving average over a cycle, one step before that begins, and the seasonal figure."""
    totals = np.append(0, (y - y[0]).cumsum())
    trend = (totals[period:] - totals[:-period]) / period
    if period % 2 == 0:
        trend = (trend[1:] + trend[:-1]) / 2
    middle = (len(trend) + 1) / 2
    time = np.arange(1 - middle, middle - 0.5)
    slope = time @ trend / (time @ time)
    line = y[0] + trend.sum() / len(trend) - slope * middle, slope
    return np.concatenate([line, tsplug.diagnostics.seasonal_figure(y, period, multiplies)])


def _not_positive(y: Array) -> InputError:
    return InputError(f"A multiplicative season needs values above 0, not {np.nanmin(y):g}. Use seasonal='additive'.")


def _kernels() -> ModuleType:
    import tsplug_native.classics.kernels.winters as kernels

    return kernels

"""Neural network autoregression (Hyndman and Athanasopoulos 2018, section 11.3)."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import tsplug
from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Departure,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    RRandom,
    Summary,
    checks,
)
from tsplug.specs.classics import NnetarSpec
from tsplug_native.classics.networks import Networks, weight_count
from tsplug_native.ets.starts import filled
from tsplug_native.sampling import CONSTANT, TOO_SHORT_FOR_INTERVALS

FIRST_WEIGHTS = 0.7  # their largest size
MOST_WEIGHTS, MOST_WEIGHTS_IN_R = 4_000, 1_000

CONSTANT_SERIES = Departure("Unlike R, whose networks come near it, this forecasts the constant.", Departure.NUMBERS)
CONSTANT_REGRESSOR = Departure(
    "Unlike R, which scales nothing once a regressor is constant, the other inputs were scaled.", Departure.NUMBERS
)
LARGE = Departure(f"Unlike R, which refuses more than {MOST_WEIGHTS_IN_R:,} weights, the networks were trained.")
LAST_GAPS = Departure("Unlike R, which gives no forecast from a gap, the gaps take their own forecasts.", "mean")
BIAS = Departure("Unlike R, whose nnetar has no biasadj, the forecasts are means.", "mean")
SHORT = "As in R, the seasonal lags were left out: the series is too short for them."


@dataclass(frozen=True, kw_only=True)
class Nnetar(NnetarSpec, BoxCoxOption):
    """The average of small networks on lagged values, as R's nnetar."""

    abilities = Abilities(regressors=True, missing=True, intervals=True, thread_safe=True)
    r_twin = "r.nnetar"

    npaths: int = 1000
    conformal: bool = True  # False gives R's simulated intervals, which are too narrow, as the networks overfit

    def __post_init__(self) -> None:
        super().__post_init__()
        npaths = checks.whole_number("npaths", self.npaths, 2, checks.MAX_SIMULATED)
        self.set_checked(npaths=npaths, biasadj=checks.flag("biasadj", self.biasadj))
        if checks.flag("conformal", self.conformal) and self.biasadj:
            raise InputError("biasadj needs the spread of the simulated paths. Pass conformal=False with it.")

    def can(self) -> Abilities:
        return replace(self.abilities, intervals=False) if self.conformal else self.abilities

    def learn(self, history: History) -> Networks:
        import tsplug_native.classics.kernels.network as network

        self.require_rows(history, 3)
        state = self._untrained(history)
        y, xreg = state.standardised(history)
        lagged = state.lagged(y, np.arange(len(y)))
        if not (rows := ~np.isnan(y + lagged.sum(axis=0) + xreg.sum(axis=1))).any():
            raise InputError(f"The gaps leave no row with all the lags of {state.label}. Fill them, or lower p or P.")
        y, lagged, xreg = y[rows], lagged[:, rows], xreg[rows]
        signals = state.signals(lagged, xreg)
        for weights in state.weights if state.weights.any() else ():
            network.train(weights, state.size, signals, y, self.decay, self.maxit)
        errors = y - state.each_output(lagged, xreg)
        if len(y) > 1:  # with a Box-Cox power, R takes the spread of the single networks' errors
            state.sd = float(state.scale[0] * (errors.mean(axis=0) if self.box_cox is None else errors).std(ddof=1))
        return state

    def predict(self, state: Networks, history: History, future: Future) -> Prediction:
        found = self._forecast(state, history, np.array([len(history)]), future.xreg[None], future.levels)
        if np.isnan(found.mean[0, 0]):
            raise InputError(f"{state.label} needs a run of {state.lags[-1]} values to forecast from. Give more data.")
        return found

    def predict_batch(self, state: Networks, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, partial(self._from_origins, state, h, levels))

    def simulate(self, state: Networks, history: History, future: Future, innovations: Array) -> Array:
        return state.ahead(state.completed(history), np.array([len(history)]), future.xreg[None], innovations)

    def one_step(self, state: Networks, history: History) -> OneStep:
        return OneStep(state.fitted(history), sd=state.sd)

    def notes(self, state: Networks, history: History) -> tuple[str, ...]:
        applying = {
            LAST_GAPS: np.isnan(history.y[-state.lags[-1] :]).any(),
            BIAS: self.biasadj and self.box_cox is not None,
            TOO_SHORT_FOR_INTERVALS: math.isnan(state.sd),
        }
        return *state.notes, *(note for note, applies in applying.items() if applies)

    def describe(self, state: Networks, history: History) -> Summary:
        (repeats, weights), inputs = state.weights.shape, len(state.lags) + len(history.xreg_names)
        return Summary(
            state.label,
            sigma2=float(np.nanmean((history.y - state.fitted(history)) ** 2)),
            notes=self.notes(state, history),
            text=f"The average of {repeats} networks, each {inputs}-{state.size}-1 with {weights} weights",
            details={"lags": state.lags.tolist(), "size": state.size},
        )

    def _untrained(self, history: History) -> Networks:
        columns = np.column_stack([history.y, history.xreg])
        centre, scale = _mean_and_sd(columns)
        constant = np.nanmax(columns, axis=0) - np.nanmin(columns, axis=0) <= CONSTANT * np.abs(centre)
        scale[constant] = 1
        if not (self.scale_inputs or constant[0]):
            centre, scale = np.zeros_like(centre), np.ones_like(scale)
        period = max(round(history.frequency), 1)
        p, seasons = (1, 0) if constant[0] else (self._order(history, period), self.P * (period > 1))
        if short := seasons > 0 and len(history) < period * seasons + 2:
            seasons = 0
        if not p + seasons:
            raise InputError("nnetar has no lag: p is 0, and P is 0 or reaches past the series. Raise p.")
        lags = np.array(sorted({*range(1, p + 1), *range(period, period * seasons + 1, period)}))
        inputs = len(lags) + len(history.xreg_names)
        size = self.size or round((inputs + 1) / 2)
        if (count := weight_count(inputs, size)) > MOST_WEIGHTS:
            raise InputError(f"A network may have {MOST_WEIGHTS:,} weights, and this has {count:,}. Lower p or size.")
        weights = RRandom(self.seed).runif(self.repeats * count, -FIRST_WEIGHTS, FIRST_WEIGHTS) * (not constant[0])
        label = f"NNAR({p},{seasons},{size})[{period}]" if seasons else f"NNAR({p},{size})"
        applying = {
            CONSTANT_SERIES: constant[0],
            CONSTANT_REGRESSOR: constant[1:].any() and self.scale_inputs,
            LARGE: count > MOST_WEIGHTS_IN_R,
            SHORT: short,
        }
        notes = tuple(note for note, applies in applying.items() if applies)
        return Networks(lags, size, weights.reshape(-1, count), centre, scale, label, notes=notes)

    def _order(self, history: History, period: int) -> int:
        """`p`, or that of the Yule-Walker autoregression with the lowest AIC, after the season is taken out."""
        n = len(history)
        if self.p or (self.p == 0 and period > 1):
            return min(self.p or 0, n - 1)
        y = filled(history.y, history.frequency)
        if period > 1 and n > 2 * max(period, history.frequency):
            y = y - tsplug.diagnostics.mstl_seasons(y, [history.frequency])[0]
        partial = tsplug.diagnostics.pacf(y, min(n - 1, int(10 * math.log10(n)))).to_numpy()
        with np.errstate(divide="ignore", invalid="ignore"):
            return max(int(np.nanargmin(np.append(0, n * np.log1p(-(partial**2)) + 2).cumsum())), 1)

    def _from_origins(
        self, state: Networks, h: int, levels: tuple[float, ...], history: History, origins: list[int]
    ) -> Prediction:
        rows = np.array(origins)
        known = np.vstack([history.xreg, np.full((h, len(history.xreg_names)), np.nan)])
        return self._forecast(state, history, rows, known[rows[:, None] + np.arange(h)], levels)

    def _forecast(
        self, state: Networks, history: History, origins: np.ndarray, xreg: Array, levels: tuple[float, ...]
    ) -> Prediction:
        y, h = state.completed(history), xreg.shape[1]
        mean = state.ahead(y, origins, xreg, np.zeros((1, h)))
        if self.conformal or not levels:
            return Prediction(mean)
        random, bounds = RRandom(self.seed), np.empty((2, len(levels), *mean.shape))
        random.runif(state.weights.size)  # in R, the paths go on with the stream that gave the first weights
        innovations = random.rnorm(checks.simulated_values(self.npaths, h), state.sd).reshape(-1, h)
        for place in range(len(origins)):
            paths = state.ahead(y, origins[place : place + 1], xreg[place : place + 1], innovations)
            simulated = Prediction.of_paths(mean[place], paths, levels)
            bounds[:, :, place] = simulated.lower, simulated.upper
        return Prediction(mean, None, *bounds)


def _mean_and_sd(columns: Array) -> tuple[Array, Array]:
    """Summed in extended precision, as by R, since training magnifies the last digit."""
    counts = np.count_nonzero(~np.isnan(columns), axis=0)
    mean = (np.nancumsum(columns, axis=0, dtype=np.longdouble)[-1] / counts).astype(float)
    unit = np.ldexp(1.0, np.frexp(np.nanmax(np.abs(columns - mean), axis=0))[1])  # so that no square overflows
    squares = np.nancumsum(((columns - mean) / unit) ** 2, axis=0, dtype=np.longdouble)[-1].astype(float)
    return mean, unit * np.sqrt(squares / np.maximum(counts - 1, 1))

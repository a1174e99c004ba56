"""What a fitted model says of any history (De Livera, Hyndman and Snyder 2011, sections 4.1 and 5.2)."""

from collections.abc import Sequence

import numpy as np

from tsplug import Array, History, InputError, OneStep, Prediction, boxcox
from tsplug_native.tbats.form import rotation
from tsplug_native.tbats.kernels.filtering import System, run
from tsplug_native.tbats.state import TbatsState

NO_ORIGINS = np.empty(0, np.intp)


class Model:
    """The state space form of a fit."""

    def __init__(self, state: TbatsState) -> None:
        self.state, self.power = state, state.power
        self.transition, gain, self.observation = _matrices(state)
        rows, columns = np.array(np.nonzero(self.transition))
        self.system = System(rows, columns, self.transition[rows, columns], gain, self.observation[None])

    def forecast(
        self, history: History, origins: Sequence[int], h: int, levels: tuple[float, ...], biasadj: bool
    ) -> Prediction:
        """From each of the increasing `origins`."""
        mean = self._run(self.system, history, origins, h)[1]
        # Gaps at the end of a history put its forecasts that many steps farther ahead.
        observed = np.flatnonzero(np.append(True, ~np.isnan(history.y)))
        gaps = origins - observed[np.searchsorted(observed, origins, "right") - 1]
        variances = self.state.sigma2 * np.cumsum(self._impulse_response(h + gaps.max()) ** 2)
        variance = variances[gaps[:, None] + np.arange(h)]
        normal = Prediction(mean, np.sqrt(variance))
        if self.power is None:
            return normal
        prediction = normal.with_bounds(levels).transformed(self._untransformed)
        if prediction.lower is not None and self.power < 1:
            prediction.lower = np.where(prediction.mean < 0, prediction.lower, np.maximum(prediction.lower, 0))
        if biasadj:
            prediction.mean = self._untransformed(mean, variance)
        return prediction

    def simulate(self, history: History, innovations: Array) -> Array:
        from scipy.signal import convolve

        h = innovations.shape[1]
        mean = self._run(self.system, history, [len(history)], h)[1]
        return self._untransformed(mean + convolve(innovations, self._impulse_response(h)[None])[:, :h])

    def one_step(self, history: History, biasadj: bool) -> OneStep:
        fitted = self._run(self.system, history)[0][:-1, 0]
        residuals = self._transformed(history.y) - fitted
        return OneStep(self._untransformed(fitted, self.state.sigma2 if biasadj else None), residuals)

    def components(self, history: History) -> dict[str, Array]:
        """R's `tbats.components`: the level and slope after each row, and each season's part in its forecast."""
        form = self.state.form
        seasons = ["season"] if len(form.periods) == 1 else [f"season{each + 1}" for each in range(len(form.periods))]
        names = ["level", "slope"][: form.first_seasonal] + seasons
        readouts = np.vstack([self.observation, np.eye(len(names), len(self.observation))])
        for readout, season in zip(readouts[1 + form.first_seasonal :], form.seasons, strict=True):
            readout[:], readout[season] = 0, self.observation[season]
        readings = self._run(self.system._replace(readouts=readouts), history)[0].T[1:]
        series = (each[:-1] if name in seasons else each[1:] for name, each in zip(names, readings, strict=True))
        return {"observed": self._transformed(history.y), **dict(zip(names, series, strict=True))}

    def _run(self, system: System, history: History, origins: Sequence[int] = (), h: int = 0) -> tuple[Array, Array]:
        """The kernel's results, which are NaN in the leading gaps that training left out."""
        y, first = self._transformed(history.y), history.offset - self.state.skipped
        idle = min(max(-first, 0), int(np.append(np.isnan(y), False).argmin()))
        later = np.array(origins, np.intp) - idle
        readings, forecasts = run(system, self._states_before(first + idle), y[idle:], np.maximum(later, 0), h)
        forecasts[later < 0] = np.nan
        return np.vstack([np.full((idle, len(system.readouts)), np.nan), readings]), forecasts

    def _states_before(self, row: int) -> Array:
        """Outside the training rows, those of the nearest one, with the seasons turned on to `row`."""
        states, passed = self.state.seeds.copy(), min(max(row, 0), len(self.state.y))
        if passed:
            run(self.system, states, self._transformed(self.state.y[:passed]), NO_ORIGINS, 0)
        for season in self.state.form.seasons if row != passed else []:
            states[season] = np.linalg.matrix_power(self.transition[season, season], row - passed) @ states[season]
        return states

    def _impulse_response(self, h: int) -> Array:
        return np.append(1, run(self.system, self.system.gain.copy(), np.empty(0), np.zeros(1, np.intp), int(h) - 1)[1])

    def _transformed(self, y: Array) -> Array:
        if self.power is None:
            return np.array(y)
        if self.power * boxcox.LARGEST_STRETCH < 1 and (y <= 0).any():
            raise InputError(
                f"The fit chose a Box-Cox power of {self.power:.3f}, which needs positive values, and the series now "
                f"holds {np.nanmin(y):g}. Fit again, or pass use_box_cox=False."
            )
        return boxcox.box_cox(y, self.power)

    def _untransformed(self, values: Array, variance: Array | float | None = None) -> Array:
        return values if self.power is None else boxcox.inverse_box_cox(values, self.power, variance)


def _matrices(state: TbatsState) -> tuple[Array, Array, Array]:
    """F, g and w."""
    form, coef, size = state.form, state.coef, len(state.seeds)
    transition, gain, observation = np.zeros((size, size)), np.zeros(size), np.zeros(size)
    transition[0, 0], gain[0], observation[0] = 1, coef["alpha"], 1
    if form.trend:
        transition[:2, 1] = observation[1] = coef["phi"]
        gain[1] = coef["beta"]
    for which, season in enumerate(form.seasons):
        places = np.arange(season.start, season.stop)
        if form.harmonics:
            (cosines, sines), (waves, conjugates) = (
                rotation(form.periods[which], len(places) // 2),
                places.reshape(2, -1),
            )
            transition[waves, waves] = transition[conjugates, conjugates] = cosines
            transition[waves, conjugates], transition[conjugates, waves] = sines, -sines
            gain[waves], gain[conjugates] = coef[f"gamma_one{which + 1}"], coef[f"gamma_two{which + 1}"]
            observation[waves] = 1
        else:
            transition[places, np.roll(places, 1)] = 1
            gain[places[0]], observation[places[-1]] = coef[f"gamma{which + 1}"], 1

    # The forecast of the ARMA error moves the other states, and its own latest value, just as an innovation does.
    arma, first_ma = slice(form.seeds, size), form.seeds + form.p
    observation[arma] = state.parameters[len(state.parameters) - form.p - form.q :]
    gain[form.seeds : first_ma][:1] = 1
    transition[:, arma] = np.outer(gain, observation[arma])
    gain[first_ma:][:1] = 1
    for place in range(form.seeds + 1, size):
        transition[place, place - 1] = place != first_ma
    return transition, gain, observation

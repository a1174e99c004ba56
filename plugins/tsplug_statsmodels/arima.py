"""ARIMA through statsmodels."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tsplug import Abilities, Array, Batch, BoxCoxOption, Future, History, InputError, OneStep, Prediction, Summary
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug_statsmodels import kalman

MAX_STATES = 200


@dataclass(frozen=True)
class ArimaState:
    coef: Array  # in the order of `names`
    se: Array  # in the order of `estimated`
    names: list[str]
    estimated: list[str]
    dropped: list[str]  # regressors that add nothing, held at zero
    sigma2: float
    loglik: float
    recentred: bool  # whether the filter starts from the first value, not from zero
    notes: list[str]

    def __post_init__(self) -> None:
        if self.coef.shape != (len(self.names),) or self.se.shape != (len(self.estimated),):
            raise ValueError("The coefficients do not match their names.")


@dataclass(frozen=True)
class Arima(ArimaSpec, BoxCoxOption):
    """ARIMA as statsmodels estimates it, in R's terms and independent of the data's units."""

    abilities = Abilities(regressors=True, missing=True, intervals=True)
    requires = ("statsmodels",)
    r_twin = "r.arima"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method == "CSS" and (self.order[2] or self.seasonal[2]):
            raise InputError(
                'statsmodels.arima has CSS for pure AR orders only. For MA terms use the model "arima", or method="ML".'
            )

    def orders(self, history: History) -> ArimaOrders:
        orders = super().orders(history)
        states = orders.lost + orders.arma_states
        if states > MAX_STATES:
            raise InputError(
                f'This order needs {states:,} states, and statsmodels.arima takes {MAX_STATES}. Use the model "arima".'
            )
        return orders

    def learn(self, history: History) -> ArimaState:
        from tsplug_statsmodels.estimation import estimate

        orders, names = self.orders(history), self.coefficient_names(history)
        with warnings.catch_warnings(action="ignore"):  # statsmodels warns of its starts, and of points that it leaves
            return estimate(self, orders, names, history.y, self.design(self.constants, history.xreg, history.offset))

    def notes(self, state: ArimaState, history: History) -> tuple[str, ...]:
        return tuple(state.notes)

    def describe(self, state: ArimaState, history: History) -> Summary:
        orders = self.orders(history)
        used = int(np.count_nonzero(~np.isnan(self._errors(state, history)))) - orders.lost
        criteria = (np.nan,) * 3 if self.method == "CSS" else self.criteria(state.loglik, len(state.estimated), used)
        coef = {
            name: float(value) for name, value in zip(state.names, state.coef, strict=True) if name not in state.dropped
        }
        return Summary(
            orders.label(list(coef)[len(orders.arma_names) :]),
            coef,
            dict(zip(state.estimated, state.se.tolist(), strict=True)),
            state.sigma2,
            state.loglik,
            *criteria,
            notes=self.notes(state, history),
        )

    def predict(self, state: ArimaState, history: History, future: Future) -> Prediction:
        self.require_rows(history, self.orders(history).lost)
        mean, sd = self._forecast_errors(state, history, [len(history)], future.h)
        return Prediction(mean[0] + self._regression(state, future.xreg, history.offset + len(history)), sd[0])

    def predict_batch(self, state: ArimaState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, lambda history, origins: self._from_origins(state, history, origins, h))

    def _from_origins(self, state: ArimaState, history: History, origins: Sequence[int], h: int) -> Prediction:
        mean, sd = self._forecast_errors(state, history, origins, h)
        regression = self._regression(state, history.future_from(0, len(history) + h).xreg, history.offset)
        mean += regression[np.add.outer(origins, np.arange(h))]
        observed = np.concatenate([[0], np.cumsum(~np.isnan(history.y))])
        mean[observed[np.asarray(origins)] < self.orders(history).lost] = np.nan
        return Prediction(mean, sd)

    def one_step(self, state: ArimaState, history: History) -> OneStep:
        from tsplug_statsmodels.arma import Arma

        orders = self.orders(history)
        residuals = Arma(orders, state.coef).residuals(self._errors(state, history), self.method, state.recentred)
        return OneStep(history.y - residuals, residuals)

    def _forecast_errors(
        self, state: ArimaState, history: History, origins: Sequence[int], h: int
    ) -> tuple[Array, Array]:
        from tsplug_statsmodels.arma import Arma

        errors = self._errors(state, history)
        arma = Arma(self.orders(history), state.coef)
        system, start = arma.state_space()
        start = arma.shifted(start, errors) if state.recentred else start
        mean, variance = kalman.forecasts(system, start, errors, np.asarray(origins), h)
        return mean[..., 0], np.sqrt(state.sigma2 * variance[..., 0])

    def _errors(self, state: ArimaState, history: History) -> Array:
        return history.y - self._regression(state, history.xreg, history.offset)

    def _regression(self, state: ArimaState, xreg: Array, offset: int) -> Array:
        design = self.design(self.constants, xreg, offset)
        return design @ state.coef[len(state.coef) - design.shape[1] :]

"""The ARIMA forecasters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug import Abilities, Array, Batch, BoxCoxOption, Forecaster, Future, History, OneStep, Prediction, Summary
from tsplug.specs import ArimaSpec, AutoArimaSpec
from tsplug_native.arima.state import ArimaState


class _NativeArima(BoxCoxOption, Forecaster):
    """Everything after learning, which a given order and a chosen one share."""

    abilities = Abilities(regressors=True, missing=True, intervals=True, thread_safe=True)

    def predict(self, state: ArimaState, history: History, future: Future) -> Prediction:
        import tsplug_native.arima.forecasting as forecasting

        return forecasting.predict(state, history, future)

    def predict_batch(self, state: ArimaState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        import tsplug_native.arima.forecasting as forecasting

        return histories.by_series(h, lambda history, origins: forecasting.predict_origins(state, history, origins, h))

    def simulate(self, state: ArimaState, history: History, future: Future, innovations: Array) -> Array:
        import tsplug_native.arima.simulation as simulation

        return simulation.simulate(state, history, future, innovations)

    def one_step(self, state: ArimaState, history: History) -> OneStep:
        import tsplug_native.arima.forecasting as forecasting

        return forecasting.one_step(state, history)

    def describe(self, state: ArimaState, history: History) -> Summary:
        import tsplug_native.arima.summary as summary

        return summary.describe(state, history)

    def notes(self, state: ArimaState, history: History) -> tuple[str, ...]:
        return tuple(state.notes)

    def unpack(self, packed: Any) -> ArimaState:
        state = super().unpack(packed)
        state.check()
        return state


@dataclass(frozen=True)
class Arima(ArimaSpec, _NativeArima):
    """Seasonal ARIMA with regressors, as R's arima and forecast::Arima."""

    r_twin = "r.arima"

    def learn(self, history: History) -> ArimaState:
        import tsplug_native.arima.fitting as fitting

        return fitting.fit(self, history)


@dataclass(frozen=True)
class AutoArima(AutoArimaSpec, _NativeArima):
    """The ARIMA that R's auto.arima chooses."""

    r_twin = "r.auto_arima"

    def learn(self, history: History) -> ArimaState:
        import tsplug_native.arima.selection as selection

        return selection.select(self, history)

    def choose_power(self, history: History) -> float:
        """As in R, the gaps before the first value are left out first."""
        return super().choose_power(history.rows(int(np.isnan(history.y).argmin()), len(history)))

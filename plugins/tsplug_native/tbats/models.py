"""The `tbats` and `bats` forecasters."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import tsplug
from tsplug import Abilities, Array, Batch, Future, History, OneStep, Prediction, Summary
from tsplug.specs.tbats import BatsSpec, TbatsSpec
from tsplug_native.tbats.notes import on_intervals
from tsplug_native.tbats.state import TbatsState

if TYPE_CHECKING:
    from tsplug_native.tbats.forecasting import Model


@dataclass(frozen=True, kw_only=True)
class Tbats(TbatsSpec):
    """R's tbats: trigonometric seasons of any period, with Box-Cox, a trend and ARMA errors."""

    abilities = Abilities(missing=True, intervals=True, thread_safe=True)
    r_twin = "r.tbats"

    def learn(self, history: History) -> TbatsState:
        import tsplug_native.tbats.selection as selection

        self.require_rows(history, 1)
        with tsplug.jit.side_by_side(*["arima"] * self.use_arma_errors, "tbats"):
            return selection.select(self, history)

    def predict(self, state: TbatsState, history: History, future: Future) -> Prediction:
        return _model(state).forecast(history, [len(history)], future.h, future.levels, self.biasadj)

    def predict_batch(self, state: TbatsState, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        return histories.by_series(h, partial(_model(state).forecast, h=h, levels=levels, biasadj=self.biasadj))

    def simulate(self, state: TbatsState, history: History, future: Future, innovations: Array) -> Array:
        return _model(state).simulate(history, innovations)

    def one_step(self, state: TbatsState, history: History) -> OneStep:
        return _model(state).one_step(history, self.biasadj)

    def notes(self, state: TbatsState, history: History) -> tuple[str, ...]:
        return state.notes + on_intervals(self, state, history)

    def describe(self, state: TbatsState, history: History) -> Summary:
        details: dict[str, Any] = {"components": _model(state).components(history), "seed_states": state.seeds.copy()}
        if state.power is not None:
            details["box_cox"] = state.power
        notes = self.notes(state, history)
        return Summary(_label(state), state.coef, sigma2=state.sigma2, aic=state.aic, notes=notes, details=details)

    def unpack(self, packed: Any) -> TbatsState:
        state = super().unpack(packed)
        state.check()
        return state


@dataclass(frozen=True, kw_only=True)
class Bats(BatsSpec, Tbats):
    """R's bats: seasons of whole periods, with Box-Cox, a trend and ARMA errors."""

    r_twin = "r.bats"


def _model(state: TbatsState) -> Model:
    import tsplug_native.tbats.forecasting as forecasting

    return forecasting.Model(state)


def _label(state: TbatsState) -> str:
    def rounded(value: float, digits: int = 3) -> str:
        return f"{round(value, digits) + 0:.15g}"

    form = state.form
    power, damping = 1 if state.power is None else state.power, rounded(state.coef["phi"]) if form.trend else "-"
    periods = [rounded(period, 2) for period in form.periods]
    if form.harmonics:
        seasons = ", ".join(f"<{period},{count}>" for period, count in zip(periods, form.harmonics, strict=True))
    else:
        seasons = ",".join(periods)
    parts = rounded(power), f"{{{form.p},{form.q}}}", damping, f"{{{seasons}}}" if seasons else "-"
    return f"{'TBATS' if form.harmonics else 'BATS'}({', '.join(parts)})"

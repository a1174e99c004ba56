"""`holt_winters` in its two dialects."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from tsplug import Batch, Future, History, Prediction, Summary
from tsplug.specs.classics import HoltWintersDialectsSpec
from tsplug_native.classics.winters import Winters, fit_winters
from tsplug_native.ets import HoltWinters
from tsplug_native.ets.state import Smoother

State = Any  # a Smoother, or in the dialect "stats" a Winters; both simulate and take one step


@dataclass(frozen=True, kw_only=True)
class HoltWintersDialects(HoltWintersDialectsSpec, HoltWinters):
    """Holt-Winters' additive or multiplicative method, as R's hw or, with dialect="stats", its HoltWinters."""

    def learn(self, history: History) -> Smoother:  # the annotation serves the inherited `pack`
        state: State = fit_winters(self, history) if self.dialect == "stats" else super().learn(history)
        return state

    def predict(self, state: State, history: History, future: Future) -> Prediction:
        if self.dialect == "stats":
            return state.forecast(history, [len(history)], future.h)
        return super().predict(state, history, future)

    def predict_batch(self, state: State, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        if self.dialect == "stats":
            return histories.by_series(h, partial(state.forecast, h=h))
        return super().predict_batch(state, histories, h, levels)

    def notes(self, state: State, history: History) -> tuple[str, ...]:
        return state.notes(history) if self.dialect == "stats" else super().notes(state, history)

    def describe(self, state: State, history: History) -> Summary:
        return state.summary(self, history) if self.dialect == "stats" else super().describe(state, history)

    def pack(self, state: State) -> Any:
        return asdict(state) if self.dialect == "stats" else super().pack(state)

    def unpack(self, packed: Any) -> State:
        return Winters(**packed) if self.dialect == "stats" else super().unpack(packed)

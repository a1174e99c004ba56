"""`auto`: prepares a series, has an ensemble forecast it, and puts back what was taken out."""

from dataclasses import dataclass

import numpy as np

import tsplug
from tsplug import Abilities, Array, Forecaster, Future, History, OneStep, Prediction, Summary, normal_quantiles
from tsplug_native.auto.demands import are_small_counts, closed_steps, demand_at, intermittent_sizes, normal_scores
from tsplug_native.auto.ensemble import Ensemble
from tsplug_native.auto.members import for_intermittent_demand, for_long_series, for_short_series
from tsplug_native.auto.preparation import Preparation
from tsplug_native.auto.report import summarise
from tsplug_native.sampling import TOO_SHORT_FOR_INTERVALS

USUAL_LEVEL = 80


@dataclass
class AutoState:
    preparation: Preparation
    ensemble: Ensemble
    sizes: Array  # of the demands, where they are intermittent; else empty
    lift: float = 1.0  # of the point forecast, from a median to a mean

    def moments(self, history: History, future: Future) -> tuple[Array, Array]:
        """The mean and standard deviation on the steady scale. Gaps at the end are steps to forecast first."""
        recent = self.preparation.recent(history)
        gaps = history.offset + len(history) - recent.offset - len(recent)
        mean, sd = self.ensemble.forecast(self.preparation.cleaned(recent), gaps + future.h)
        return mean[gaps:] + self.preparation.effects(history, len(history), future.xreg), sd[gaps:]

    def restored(self, values: Array, history: History) -> Array:
        values = self.preparation.power.backward(values)
        return values if (history.y < 0).any() else np.maximum(values, 0)

    def ahead(self, values: Array, history: History) -> Array:
        """`restored`, for the steps after the history, which lie along the last axis."""
        closed = closed_steps(history.y, self.preparation.seasons.periods, values.shape[-1])
        return np.where(closed, 0, self.restored(values, history))

    def quantiles(self, scores: Array, mean: Array, sd: Array, history: History) -> Array:
        """The values that lie at the standard normal `scores`."""
        if len(self.sizes):
            return demand_at(scores, mean, self.sizes)
        return self.ahead(mean + scores * sd, history)

    def residual_sd(self, history: History) -> float:
        return 1.0 if len(self.sizes) else self.moments(history, history.future_from(len(history), 1))[1].item()


@dataclass(frozen=True)
class Auto(Forecaster):
    """The default: finds the seasons, outliers and effects in a series, and combines the models that suit it."""

    abilities = Abilities(
        regressors=True, missing=True, intervals=True, non_negative=True, thread_safe=True, fitted_in_hindsight=True
    )

    def learn(self, history: History) -> AutoState:
        self.require_rows(history, 1)
        preparation = Preparation.of(history)
        recent, seasonal = preparation.recent(history), bool(preparation.seasons.periods)
        plain = not (seasonal or preparation.seasons.year or preparation.slopes.weights.any())
        sizes = intermittent_sizes(recent.y) if plain else np.empty(0)
        if len(sizes):
            preparation = preparation.for_demands()
            ensemble = for_intermittent_demand(preparation.cleaned(recent))
        elif preparation.long:
            with tsplug.jit.side_by_side("arima", "ets", "decompositions", "subset_ar"):
                ensemble = for_long_series(preparation.cleaned(recent), preparation.remainder(recent))
        else:
            with tsplug.jit.side_by_side("arima", "ets", "ces", "decompositions", "dotm"):
                ensemble = for_short_series(preparation.cleaned(recent), seasonal)
        state = AutoState(preparation, ensemble, sizes)
        if preparation.power.power != 1 and are_small_counts(recent.y):
            # Counts get added up, and their median is well below their mean. The ratio estimator of Snowdon (1991).
            medians = np.asarray(self.one_step(state, recent).fitted)
            usual = ~np.isnan(medians + preparation.without_outliers(recent))
            state.lift = max(1.0, float(recent.y[usual].sum() / (medians[usual].sum() or np.inf)))
        return state

    def predict(self, state: AutoState, history: History, future: Future) -> Prediction:
        mean, sd = state.moments(history, future)
        scores = normal_quantiles(future.levels, 1)
        lower, upper = state.quantiles(np.array([-scores, scores]), mean, sd, history)
        centre, usual = state.lift * state.ahead(mean, history), np.greater_equal(future.levels, USUAL_LEVEL)[:, None]
        # With rare demands even the 90% quantile is zero. The usual intervals still hold the forecast.
        holding = np.minimum(lower, centre), np.maximum(upper, centre)
        return Prediction(centre, None, *np.where(usual, holding, [lower, upper]))

    def simulate(self, state: AutoState, history: History, future: Future, innovations: Array) -> Array:
        """The errors are correlated as the members' are, and at each step have the spread of the intervals."""
        preparation, h = state.preparation, future.h
        response = state.ensemble.response(preparation.cleaned(preparation.recent(history)), h)
        scores = tsplug.correlated_scores(innovations / (state.residual_sd(history) or 1), response)
        return state.quantiles(scores, *state.moments(history, future), history)

    def one_step(self, state: AutoState, history: History) -> OneStep:
        preparation = state.preparation
        fitted = state.ensemble.fitted(preparation.cleaned(history))
        residuals = normal_scores(history.y) if len(state.sizes) else preparation.remainder(history) - fitted
        fitted = state.lift * state.restored(fitted + preparation.effects(history, 0, history.xreg), history)
        return OneStep(fitted, residuals, state.residual_sd(history))

    def notes(self, state: AutoState, history: History) -> tuple[str, ...]:
        return (TOO_SHORT_FOR_INTERVALS,) * (state.ensemble.trained_on == 1)

    def describe(self, state: AutoState, history: History) -> Summary:
        return summarise(state.preparation, state.ensemble, bool(len(state.sizes)), history, self.notes(state, history))

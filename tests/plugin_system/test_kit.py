"""The conformance kit passes a sound model, and each of its rules catches a broken one."""

import threading
from dataclasses import dataclass, replace

import numpy as np
import pytest

import tsplug
from tsplug import Abilities, Forecaster, OneStep, Prediction, Summary
from tsplug.testing import ConformanceError, cases, check_forecaster
from tsplug.testing.rules import RULES


@dataclass(frozen=True)
class Sound(Forecaster):
    """A random walk with drift. Each class below breaks it in one way."""

    def learn(self, history):
        return float(np.diff(history.y).mean())

    def predict(self, state, history, future):
        return history.y[-1] + state * np.arange(1, future.h + 1)


class NotADataclass(Sound):
    damping: float = 0.9


@dataclass(frozen=True)
class RescalesItsParameter(Sound):
    percent: float = 90

    def __post_init__(self):
        self.set_checked(percent=self.percent / 100)


class OneStepOnly(Sound):
    def predict(self, state, history, future):
        return history.y[-1:]


class StrayStandardError(Sound):
    def describe(self, state, history):
        return Summary("Walk", {"drift": state}, {"slope": 1.0})


class DropsTheLastDate(Sound):
    def fit(self, y, xreg=None, frequency=None, h=None):
        return super().fit(y.iloc[:-1], xreg, frequency, h)


class Unseeded(Sound):
    def learn(self, history):
        return np.random.default_rng().normal()


class SharesItsState(Sound):
    def learn(self, history):
        SharesItsState.drift = super().learn(history)

    def predict(self, state, history, future):
        return super().predict(self.drift, history, future)


class WritesToTheSeries(Sound):
    def learn(self, history):
        history.y[0] = 0


class ForcesItsWayIn(Sound):
    def learn(self, history):
        history.values.flags.writeable = True
        history.values[0] = 0
        return 0.0


class RemembersTheTrainingData(Sound):
    def learn(self, history):
        return history.y[-1]

    def predict(self, state, history, future):
        return np.full(future.h, state)


class PeeksInBacktests(Sound):
    def predict_batch(self, state, histories, h, levels):
        def peek(history, origins):
            return Prediction(np.tile(histories.panel.rows.y[origins, None], h))

        return histories.by_series(h, peek)


class SmoothsBothWays(Sound):
    def one_step(self, state, history):
        return OneStep(np.convolve(history.y, np.ones(3) / 3, "same"))


class PromisesIntervals(Sound):
    abilities = Abilities(intervals=True)


class SwapsItsBounds(PromisesIntervals):
    def predict(self, state, history, future):
        return Prediction(super().predict(state, history, future), -np.ones(future.h))


class IgnoresRegressors(Sound):
    abilities = Abilities(regressors=True)


class TripsOnGaps(Sound):
    abilities = Abilities(missing=True)


class ReversesColumns(Sound):
    abilities = Abilities(multivariate=True)

    def predict(self, state, history, future):
        return np.tile(history.values[-1, ::-1], (future.h, 1))


class DependsOnItsThread(Sound):
    abilities = Abilities(thread_safe=True)

    def learn(self, history):
        return float(threading.current_thread() is threading.main_thread())


class ForgetsItsSeries(Sound):
    def predict_batch(self, state, histories, h, levels):
        first = [histories.panel.history(0, 0, origin) for origin in histories.origins]
        return Prediction(np.array([self.predict(state, each, histories.future(0, h)) for each in first]))


class LearnsManyUnasked(Sound):
    def learn_many(self, histories):
        return self.learn(histories[0])


class LearnsOtherwiseInBatches(LearnsManyUnasked):
    abilities = Abilities(vectorized=True)


class NotesEachSeriesInBatches(Sound):
    abilities = Abilities(vectorized=True)

    def learn(self, history):
        return 0.0

    def learn_many(self, histories):
        return 0.0

    def notes(self, state, history):
        return (f"It ends at {history.y[-1]}.",)


class LeavesEverySeriesToLearn(LearnsOtherwiseInBatches):
    def learn_many(self, histories):
        return np.nan


class PoolsTheFuture(Sound):
    abilities = Abilities(pooled=True)

    def learn_many(self, histories):
        return float(histories.panel.rows.y.mean())


class SimulatesFromElsewhere(Sound):
    def simulate(self, state, history, future, innovations):
        return history.y.mean() + innovations.cumsum(axis=1)


class IgnoresItsInnovations(Sound):
    def simulate(self, state, history, future, innovations):
        return np.tile(self.predict(state, history, future), (len(innovations), 1))


class DepartsInPlainText(Sound):
    def describe(self, state, history):
        return Summary("Sound", notes=("Unlike R, it is sound.",))


class KeepsAFunction(Sound):
    def learn(self, history):
        return lambda: 0.3

    def predict(self, state, history, future):
        return super().predict(state(), history, future)


class RoundsWhenSaved(Sound):
    def pack(self, state):
        return round(state, 2)


BROKEN = [
    (NotADataclass, "description", "Add @dataclass"),
    (RescalesItsParameter, "description", "Rebuilt from its own parameters"),
    (OneStepOnly, "shapes", "has the shape"),
    (StrayStandardError, "shapes", "standard error that has no coefficient"),
    (DropsTheLastDate, "dates", "The forecast starts at"),
    (Unseeded, "repeatability", "Two fits to the same data differ"),
    (SharesItsState, "repeatability", "A later fit changes an earlier one"),
    (WritesToTheSeries, "input_unchanged", "work on a copy"),
    (ForcesItsWayIn, "input_unchanged", "writes to the data"),
    (RemembersTheTrainingData, "new_history", "must start from the end of the history"),
    (PeeksInBacktests, "no_look_ahead", "depends on the rows after them"),
    (SmoothsBothWays, "no_look_ahead", "Fitted values depend on later rows"),
    (PromisesIntervals, "intervals", "declares intervals"),
    (SwapsItsBounds, "intervals", "wrong side"),
    (IgnoresRegressors, "regressors", "do not change its forecast"),
    (TripsOnGaps, "missing_values", "no finite forecast.* 110 rows from 2015-01-01, .* with 3 missing"),
    (ReversesColumns, "several_columns", "mixed up"),
    (DependsOnItsThread, "threads", "fits in threads"),
    (ForgetsItsSeries, "batches", "differ on history 3 of 3. It was last given a batch of 109 and 110 rows"),
    (LearnsManyUnasked, "many_series", "never called"),
    (LearnsOtherwiseInBatches, "many_series", "differ from learn and predict"),
    (NotesEachSeriesInBatches, "many_series", "its notes differ"),
    (LeavesEverySeriesToLearn, "many_series", "leave every history"),
    (PoolsTheFuture, "many_series", "reads rows after"),
    (SimulatesFromElsewhere, "paths", "does not start at the forecast"),
    (IgnoresItsInnovations, "paths", "does not raise"),
    (DepartsInPlainText, "notes", "tsplug.Departure"),
    (KeepsAFunction, "saving", "function"),
    (RoundsWhenSaved, "saving", "changes the forecast"),
]


@pytest.mark.parametrize("case", cases(Sound()), ids=str)
def test_a_sound_model_passes(case):
    case()


@pytest.mark.parametrize(("broken", "rule", "fault"), BROKEN, ids=[broken.__name__ for broken, *_ in BROKEN])
def test_a_broken_model_is_caught(broken, rule, fault):
    with pytest.raises(ConformanceError, match=f"\n- [^:]*{rule}[^:]*: .*{fault}"):
        check_forecaster(broken())


def test_every_rule_is_shown_to_catch_something():
    assert {rule for _, rule, _ in BROKEN} == {rule.__name__ for rule in RULES}


def test_the_kit_registers_nothing_for_good():
    before = list(tsplug.models().index)
    check_forecaster(Sound())
    assert list(tsplug.models().index) == before


def test_an_author_may_bring_data():
    belts = tsplug.dataset("Seatbelts")
    check_forecaster(replace(tsplug.model("tslm"), trend=False), belts["drivers"], belts[["kms", "PetrolPrice"]])
    with pytest.raises(tsplug.InputError, match="need 30 rows"):
        check_forecaster(Sound(), [1, 2, 3])

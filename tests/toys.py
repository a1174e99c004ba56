"""Small models such as a stranger might write, and small tables, for testing the core apart from our own plugins."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import tsplug
from tsplug import Abilities, BoxCoxOption, Forecaster, History, Prediction, Summary


@dataclass(frozen=True)
class Line:
    level: float
    slope: float


@dataclass(frozen=True)
class Ar1(BoxCoxOption, Forecaster):
    """An AR(1) by least squares, with no intervals."""

    def learn(self, history: History) -> Line:
        self.require_rows(history, 4)
        slope, level = np.polyfit(history.y[:-1], history.y[1:], 1)
        return Line(level, slope)

    def predict(self, state, history, future):
        powers = state.slope ** np.arange(future.h + 1)
        return powers[1:] * history.y[-1] + state.level * np.cumsum(powers[:-1])

    def describe(self, state, history):
        return Summary("AR(1)", {"ar1": state.slope}, details={"rows": len(history)})


@dataclass(frozen=True)
class Average(Forecaster):
    """The training mean of each column plus the sum of the regressors, with a standard deviation of one."""

    abilities = Abilities(multivariate=True, regressors=True, missing=True, intervals=True, thread_safe=True)

    def learn(self, history):
        return np.nanmean(history.values - history.xreg.sum(axis=1, keepdims=True), axis=0)

    def predict(self, state, history, future):
        mean = state + future.xreg.sum(axis=1, keepdims=True)
        return Prediction(mean, np.ones_like(mean))


@dataclass(frozen=True)
class Spy(Forecaster):
    """Forecasts the last value, and records the first and last values of each training."""

    trainings: list
    fails_at: tuple = ()  # lengths of training data

    def learn(self, history):
        self.trainings.append((history.y[0], history.y[-1]))
        if len(history) in self.fails_at:
            raise ZeroDivisionError("bad luck")

    def predict(self, state, history, future):
        return np.full(future.h, history.y[-1])


@dataclass(frozen=True)
class Process(Forecaster):
    """Forecasts the last value, then the id of its process. A series that ends in 666 kills that process."""

    abilities = Abilities(intervals=True)
    pause: float = 0
    once: str | None = None  # a file to create at the first kill, after which there are no more

    def learn(self, history):
        time.sleep(self.pause)
        if history.y[-1] == 666 and not (self.once and Path(self.once).exists()):
            if self.once:
                Path(self.once).touch()
            os._exit(1)

    def predict(self, state, history, future):
        return Prediction(np.array([history.y[-1], os.getpid()]), np.ones(2))


def registered(model):
    """`model`, with its class registered under a name such as "toy.ar1"."""
    tsplug.register(f"toy.{type(model).__name__.lower()}", type(model))
    return model


def long_table(count):
    """Monthly series s0, s1, ... in Nixtla's layout, each with its own start and length."""
    random, months = np.random.default_rng(count), pd.date_range("2015-01-01", periods=60 + 2 * count, freq="MS")
    parts = [pd.DataFrame({"unique_id": f"s{k}", "ds": months[k : 60 + 2 * k]}) for k in range(count)]
    frame = pd.concat(parts, ignore_index=True)
    return frame.assign(y=100 + 5 * np.sin(frame["ds"].dt.month) + random.normal(size=len(frame)).cumsum() / 2)

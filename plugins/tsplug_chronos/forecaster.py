"""Forecasts from a pretrained network: Chronos-2 (Ansari et al. 2025) or Chronos-Bolt."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

import tsplug
from tsplug import Abilities, Array, Batch, Forecaster, Future, History, InputError, OneStep, Prediction, Summary
from tsplug_chronos import engine
from tsplug_chronos.batches import FEWEST_VALUES, quantiles_by_group
from tsplug_chronos.checkpoints import Checkpoint
from tsplug_chronos.quantiles import Quantiles

FITTED_READS = 2**16  # the values that the network reads for the fitted values, unless `fitted` is given
FEWEST_FITTED = 10
RECENT_ROWS, MOST_ZEROS = 200, 0.25  # a larger share of zeros is intermittent demand


@dataclass(frozen=True)
class Chronos(Forecaster):
    """A network that was trained on other series, and forecasts this one without training."""

    model: str = "amazon/chronos-2"  # a name on the Hugging Face hub, or a folder
    revision: str | None = None  # a branch, tag or commit on the hub
    centre: str = "auto"  # "median" or "mean"; by default the mean of intermittent demand, and else the median
    context: int | None = None  # the last rows that a forecast reads; by default as many as the network can
    fitted: int | None = None  # the last rows that get fitted values, which cost a forecast each
    device: str | None = None  # as in PyTorch; by default a GPU if there is one

    abilities = Abilities(
        multivariate=True, regressors=True, missing=True, intervals=True, thread_safe=True, vectorized=True, slow=True
    )
    requires = ("chronos", "torch")
    extra = "chronos"

    def __post_init__(self) -> None:
        if not isinstance(self.model, str | os.PathLike) or not os.fspath(self.model):
            raise InputError(f"model must be a hub name or a folder, not {self.model!r}.")
        self.set_checked(model=os.fspath(self.model))
        tsplug.checks.choice("centre", self.centre, ("auto", "median", "mean"))
        for name, value in (("revision", self.revision), ("device", self.device)):
            if not isinstance(value, str | None):
                raise InputError(f"{name} must be text, not {value!r}.")
        for name, rows in (("context", self.context), ("fitted", self.fitted)):
            if rows is not None:
                self.set_checked(**{name: tsplug.checks.whole_number(name, rows, FEWEST_VALUES)})

    def can(self) -> Abilities:
        """By the name alone, since asking must download nothing. A Bolt of another name is found out on loading."""
        takes_several = not Path(self.model).name.startswith("chronos-bolt")
        return replace(self.abilities, multivariate=takes_several, regressors=takes_several)

    def learn(self, history: History) -> Checkpoint:
        self.require_rows(history, FEWEST_VALUES)
        return self._checkpoint(history)

    def learn_many(self, histories: Batch) -> Checkpoint:
        return self._checkpoint(histories[0])

    def predict(self, state: Checkpoint, history: History, future: Future) -> Prediction:
        takes_mean = self._takes_mean(Batch.of_end(history, future))[0]
        return self._quantiles(state, history, future).prediction(takes_mean, future.levels)

    def predict_batch(self, state: Checkpoint, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        network = engine.network(state, self.device)
        mean = np.empty((len(histories), h, len(histories[0].columns)))
        lower, upper = np.empty((2, len(levels), *mean.shape))
        for places, values in quantiles_by_group(network, histories, h, self._context(state)):
            takes_mean = self._takes_mean(histories.take(places))
            part = Quantiles.uncrossed(network.probabilities, values).prediction(takes_mean, levels)
            mean[places], lower[:, places], upper[:, places] = part.mean, part.lower, part.upper
        return Prediction(mean, None, lower, upper)

    def one_step(self, state: Checkpoint, history: History) -> OneStep:
        fitted = _fitted_values(self, state, history).copy()
        errors = np.ma.masked_invalid(history.values - fitted)
        return OneStep(fitted, sd=np.ma.filled(np.sqrt((errors**2).mean(axis=0)), np.nan))

    def simulate(self, state: Checkpoint, history: History, future: Future, innovations: Array) -> Array:
        """Each step keeps its own quantiles, and a Gaussian copula ties the steps as the impulse response does."""
        from scipy.special import ndtr

        quantiles, sd = self._quantiles(state, history, future), np.asarray(self.one_step(state, history).sd)
        response = self._impulse_response(state, history, future, quantiles)
        scores = tsplug.correlated_scores(np.atleast_3d(innovations) / np.where(sd > 0, sd, np.inf), response)
        return quantiles.at(ndtr(scores))

    def notes(self, state: Checkpoint, history: History) -> tuple[str, ...]:
        return ()

    def describe(self, state: Checkpoint, history: History) -> Summary:
        lines = [f"Pretrained, at revision {state.revision}", f"Reads the last {self._context(state):,} rows at most"]
        if (rows := self._fitted_rows(state, history)).start > FEWEST_VALUES:
            lines.append(f"The last {len(rows):,} rows have fitted values. Set `fitted` for more")
        return Summary(f"Chronos({self.model})", text="\n".join(lines), details={"revision": state.revision})

    def pack_parameters(self) -> dict[str, Any]:
        """The device belongs to the machine, and not to the fit."""
        return self.parameters | {"device": None}

    def _checkpoint(self, history: History) -> Checkpoint:
        checkpoint = Checkpoint.of(self.model, self.revision)
        if engine.network(checkpoint, self.device).is_bolt and (history.xreg_names or len(history.columns) > 1):
            raise InputError(f"{self.model} is a Chronos-Bolt, for one series with no regressors. Use Chronos-2.")
        return checkpoint

    def _takes_mean(self, histories: Batch) -> Any:
        """As (histories, 1, columns). The medians of rare demands are all near zero, and so would their sums be."""
        recent = histories.values_at(np.arange(-RECENT_ROWS, 0))
        zeros, known, negative = (each.sum(1, keepdims=True) for each in (recent == 0, recent == recent, recent < 0))
        return (self.centre == "mean") | (self.centre == "auto") & (zeros > MOST_ZEROS * known) & (negative == 0)

    def _context(self, state: Checkpoint) -> int:
        most = engine.network(state, self.device).context
        return min(most, self.context or most)

    def _quantiles(self, state: Checkpoint, history: History, future: Future) -> Quantiles:
        network, context = engine.network(state, self.device), self._context(state)
        if np.isfinite(history.values[-context:]).sum(axis=0).min() < FEWEST_VALUES:
            raise InputError(f"{self.name} needs {FEWEST_VALUES} values in the last {context:,} rows of a series.")
        [(_, values)] = quantiles_by_group(network, Batch.of_end(history, future), future.h, context)
        return Quantiles.uncrossed(network.probabilities, values[:, 0])

    def _fitted_rows(self, state: Checkpoint, history: History) -> range:
        reads = np.minimum(np.arange(len(history))[::-1], self._context(state))
        width = len(history.columns) + len(history.xreg_names)
        rows = self.fitted or max(FEWEST_FITTED, int(np.sum(np.cumsum(reads) * width <= FITTED_READS)))
        return range(max(FEWEST_VALUES, len(history) - rows), len(history))

    def _impulse_response(self, state: Checkpoint, history: History, future: Future, quantiles: Quantiles) -> Array:
        """How far each step's median moves for a unit of surprise at the first step, as (h, columns)."""
        response = np.ones(quantiles.median.shape)
        if future.h > 1:
            low, high = quantiles.at(np.reshape([0.1, 0.9], (2, 1, 1)))[:, 0]
            xreg, rest = np.vstack([history.xreg, future.xreg[:1]]), Future(future.h - 1, future.xreg[1:])
            after_low, after_high = (
                self._quantiles(state, replace(history, values=np.vstack([history.values, row]), xreg=xreg), rest)
                for row in (low, high)
            )
            response[1:] = (after_high.median - after_low.median) / np.where(high > low, high - low, np.inf)
        return response


@lru_cache(maxsize=1)  # one simulation asks several times, with the same history
def _fitted_values(model: Chronos, state: Checkpoint, history: History) -> Array:
    fitted = np.full(history.values.shape, np.nan)
    if rows := model._fitted_rows(state, history):
        fitted[rows.start :] = model.predict_batch(state, Batch.of_origins(history, rows), 1, ()).mean[:, 0]
    return fitted

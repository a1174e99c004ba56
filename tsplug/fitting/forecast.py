"""A forecast in the user's units and times."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.data.series import labelled
from tsplug.errors import InputError, warn
from tsplug.fitting.conformal import Intervals
from tsplug.fitting.distribution import Distribution, unbounded
from tsplug.fitting.printing import paragraphs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tsplug.fitting.fit import Fit


class Forecast:
    """Point forecasts and intervals that continue the series' index: Series, or DataFrames for several targets."""

    def __init__(self, fit: Fit, distribution: Distribution) -> None:
        self.fit = fit
        self.distribution = distribution
        self.prediction = distribution.prediction  # without conformal or bootstrapped bounds
        self.levels = distribution.future.levels

    def __len__(self) -> int:
        return len(self.prediction.mean)

    @cached_property
    def index(self) -> pd.Index:
        timeline = self.fit.timeline
        return timeline.labels(timeline.length, timeline.length + len(self))

    @cached_property
    def mean(self) -> Any:
        return self._labelled(self.prediction.mean)

    @property
    def se(self) -> Any:
        """The standard errors, as R's `predict` gives them; None unless the forecast is normal in the user's units."""
        return None if self.prediction.sd is None else self._labelled(self.prediction.sd)

    @property
    def intervals(self) -> Intervals:
        """The bounds as arrays: the model's own or, if it has none, conformal ones, calibrated on first use."""
        return self.distribution.intervals

    @property
    def notes(self) -> list[str]:
        """Why some bounds are missing, infinite or of no width, if any are."""
        return [*self.intervals.shortfalls.values(), *self.distribution.cautions()]

    @property
    def lower(self) -> Mapping[float, Any]:
        """The lower bounds by level, as in `lower[95]`."""
        return Bounds(self, self.intervals.lower)

    @property
    def upper(self) -> Mapping[float, Any]:
        """The upper bounds by level, as in `upper[95]`."""
        return Bounds(self, self.intervals.upper)

    def to_frame(self) -> pd.DataFrame:
        """The columns mean, lower_80, upper_80 and so on, by time. Several targets add a `target` index level."""
        for note in self.intervals.shortfalls.values():
            warn(note)
        return self._frame()

    def quantiles(self, probabilities: float | Iterable[float]) -> pd.DataFrame:
        """A row a time, and a column a probability. They are the bounds of the intervals at the matching levels."""
        wanted = checks.probabilities(probabilities)
        values, shortfalls = self.distribution.quantiles(wanted)
        for note in shortfalls.values():
            warn(note)
        return pd.DataFrame(values.reshape(len(wanted), -1).T, self._rows(), pd.Index(wanted, name="probability"))

    def paths(self) -> pd.DataFrame:
        """The simulated futures behind `total` and the bootstrap: a row a time, and a column a path."""
        paths = self.distribution.paths
        columns = pd.RangeIndex(len(paths), name="path")
        return pd.DataFrame(paths.reshape(len(paths), -1).T, self._rows(), columns, copy=True)

    def total(self) -> Any:
        """The sum over the horizon: mean, lower_80, upper_80 and so on. Several targets give a column each.

        The bounds come from simulated paths, because the errors of the steps move together.
        """
        total, targets = self.distribution.total(), self.fit.trained.targets
        for note in unbounded(self.levels, np.asarray(total.upper)).values():
            warn(note)
        columns = forecast_columns(total.mean, np.asarray(total.lower), np.asarray(total.upper), self.levels)
        return labelled(np.array(list(columns.values())), pd.Index(list(columns)), targets)

    def accuracy(self, actual: Any = None) -> pd.DataFrame:
        """R's `accuracy()`: on the training set and, given the `actual` values, on the test set."""
        from tsplug.scoring.assessment import accuracy

        return accuracy(self, actual)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """A fan chart after the history."""
        from tsplug.plots import fan_chart

        return fan_chart(self, ax=ax, **options)

    def __repr__(self) -> str:
        return "\n".join([f"Forecasts from {self.fit.label}", str(self._frame()), *self.notes])

    def _repr_html_(self) -> str:
        return self._frame().to_html(max_rows=60) + paragraphs(self.notes)

    def _rows(self) -> pd.Index:
        index, targets = self.index.rename("time"), self.fit.trained.targets
        if len(targets) > 1:
            return pd.MultiIndex.from_product([index, list(targets)], names=["time", "target"])
        return index

    def _frame(self) -> pd.DataFrame:
        columns = forecast_columns(self.prediction.mean, *self.intervals[:2], self.levels)
        return pd.DataFrame(
            np.array(list(columns.values())).T, self._rows(), _header(tuple(columns)).view(), copy=False
        )

    def _labelled(self, values: Array) -> Any:
        return labelled(values, self.index, self.fit.trained.targets)


def forecast_columns(mean: Array, lower: Array, upper: Array, levels: tuple[float, ...]) -> dict[str, Array]:
    """The columns that every table of forecasts has."""
    bounds = [side[row].ravel() for row in range(len(levels)) for side in (lower, upper)]
    return dict(zip(column_names(levels), [mean.ravel(), *bounds], strict=True))


def column_names(levels: tuple[float, ...]) -> tuple[str, ...]:
    return ("mean", *(f"{side}_{level:g}" for level in levels for side in ("lower", "upper")))


@lru_cache(maxsize=16)
def _header(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)  # which costs pandas more than the rest of a small table


class Bounds(Mapping[float, Any]):
    """One side of the intervals. Each level is labelled only when it is asked for."""

    def __init__(self, forecast: Forecast, values: Array) -> None:
        self._forecast = forecast
        self._shortfalls = forecast.intervals.shortfalls
        self._by_level = dict(zip(forecast.levels, values, strict=True))
        for level in self._shortfalls:
            if np.isnan(self._by_level[level]).all():
                del self._by_level[level]

    def __getitem__(self, level: float) -> Any:
        if level not in self._by_level:
            unasked = f"There is no {level}% interval. Ask for it, as in forecast(h, level={level})."
            raise MissingLevel(self._shortfalls.get(level, unasked))
        if level in self._shortfalls:
            warn(self._shortfalls[level])
        return self._forecast._labelled(self._by_level[level])

    def __iter__(self) -> Iterator[float]:
        return iter(self._by_level)

    def __len__(self) -> int:
        return len(self._by_level)

    def __repr__(self) -> str:
        return repr(dict(self))


class MissingLevel(InputError, KeyError):
    """A level that the forecast was not asked for, or had too little data for."""

    __str__ = InputError.__str__  # KeyError would quote the message

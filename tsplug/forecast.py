"""A forecast in the user's units and times."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from tsplug.arrays import Array, Prediction
from tsplug.errors import InputError
from tsplug.series import labelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tsplug.fit import Fit


class Forecast:
    """Point forecasts and intervals that continue the series' index: Series, or DataFrames for several targets."""

    def __init__(self, fit: Fit, prediction: Prediction, levels: tuple[float, ...]) -> None:
        self.fit = fit
        self.prediction = prediction
        self.levels = levels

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
    def lower(self) -> Mapping[float, Any]:
        """The lower bounds by level, as in `lower[95]`."""
        return Bounds(self, self.prediction.lower)

    @property
    def upper(self) -> Mapping[float, Any]:
        """The upper bounds by level, as in `upper[95]`."""
        return Bounds(self, self.prediction.upper)

    def to_frame(self) -> pd.DataFrame:
        """The columns mean, lower_80, upper_80 and so on, by time. Several targets add a `target` index level."""
        columns = {"mean": self.prediction.mean}
        lower, upper = self.prediction.lower, self.prediction.upper
        if lower is not None and upper is not None:
            for row, level in enumerate(self.levels):
                columns |= {f"lower_{level:g}": lower[row], f"upper_{level:g}": upper[row]}
        index, targets = self.index.rename("time"), self.fit.trained.targets
        if len(targets) > 1:
            index = pd.MultiIndex.from_product([index, list(targets)], names=["time", "target"])
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """A fan chart after the history."""
        from tsplug.plots import fan_chart

        return fan_chart(self, ax=ax, **options)

    def __repr__(self) -> str:
        return f"Forecasts from {self.fit.label}\n{self.to_frame()}"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=60)

    def _labelled(self, values: Array) -> Any:
        return labelled(values, self.index, self.fit.trained.targets)


class Bounds(Mapping[float, Any]):
    """One side of the intervals. Each level is labelled only when it is asked for."""

    def __init__(self, forecast: Forecast, values: Array | None) -> None:
        self._forecast = forecast
        self._by_level = {} if values is None else dict(zip(forecast.levels, values, strict=True))

    def __getitem__(self, level: float) -> Any:
        if level not in self._by_level:
            raise MissingLevel(f"There is no {level}% interval. Ask for it, as in forecast(h, level={level}).")
        return self._forecast._labelled(self._by_level[level])

    def __iter__(self) -> Iterator[float]:
        return iter(self._by_level)

    def __len__(self) -> int:
        return len(self._by_level)

    def __repr__(self) -> str:
        return repr(dict(self))


class MissingLevel(InputError, KeyError):
    """A level that the forecast was not asked for."""

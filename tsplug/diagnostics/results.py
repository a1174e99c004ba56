"""What the tests and the decompositions return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from tsplug.contract.history import Array
from tsplug.data.time.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class TestResult:
    """A hypothesis test. A p-value read from a table stops at the table's ends, as in R."""

    __test__ = False  # pytest would collect a class of this name

    name: str
    null: str
    statistic: float
    p_value: float
    lags: int
    df: int | None = None
    p_range: tuple[float, float] | None = None  # the ends of the table

    def __str__(self) -> str:
        relation = "="
        if self.p_range is not None and self.p_value in self.p_range:
            relation = "<=" if self.p_value == self.p_range[0] else ">="
        df = "" if self.df is None else f", df = {self.df}"
        return (
            f"{self.name}: statistic = {self.statistic:.5g}, lags = {self.lags}{df}, "
            f"p-value {relation} {self.p_value:.4g} (null: {self.null})"
        )


class Decomposition:
    """A series as trend, season and remainder: their sum or, if multiplicative, their product."""

    def __init__(
        self,
        method: str,
        parts: Iterable[Array],
        timeline: Timeline,
        multiplicative: bool = False,
        seasons: Mapping[float, Array] | None = None,
    ) -> None:
        self.method = method
        self.multiplicative = multiplicative
        self._parts = dict(zip(("observed", "trend", "seasonal", "remainder"), parts, strict=True))
        self._timeline = timeline
        self._seasons = seasons

    @property
    def observed(self) -> pd.Series:
        return self._part("observed")

    @property
    def trend(self) -> pd.Series:
        return self._part("trend")

    @property
    def seasonal(self) -> pd.Series:
        """With several seasons, their sum."""
        return self._part("seasonal")

    @property
    def remainder(self) -> pd.Series:
        return self._part("remainder")

    @property
    def adjusted(self) -> pd.Series:
        """The series without its season: R's `seasadj`."""
        return self.observed / self.seasonal if self.multiplicative else self.observed - self.seasonal

    def to_frame(self) -> pd.DataFrame:
        """Several seasons have a column each, such as `seasonal_24`."""
        columns = dict(self._parts)
        if self._seasons is not None and len(self._seasons) != 1:
            del columns["seasonal"]
            columns |= {f"seasonal_{period:g}": season for period, season in self._seasons.items()}
            columns["remainder"] = columns.pop("remainder")
        return pd.DataFrame(columns, self._timeline.index)

    def plot(self) -> Figure:
        from tsplug.plots.diagnostics import decomposition_plot

        return decomposition_plot(self)

    def __repr__(self) -> str:
        return f"{self.method}\n{self.to_frame()}"

    def _part(self, name: str) -> pd.Series:
        return pd.Series(self._parts[name], self._timeline.index, name=name, copy=True)

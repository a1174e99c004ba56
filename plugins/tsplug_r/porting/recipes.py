"""What tsplug does for one of R's calls, as data that can be both run and written as Python."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

import tsplug
from tsplug import Array, Fit, Forecast, Forecaster, History
from tsplug_r.porting.records import Record

Columns = dict[str, Array]
RESERVED = re.compile(r"intercept|drift|s?(ar|ma)[1-9]")  # ARIMA's names for its own coefficients


@dataclass(frozen=True, eq=False)
class Series:
    values: Array  # (time, columns)
    columns: tuple[str, ...]  # empty for one series
    start: float
    frequency: float
    periods: tuple[float, ...]  # of an msts
    name: str  # in the script, if it has one

    @classmethod
    def of(cls, record: Record) -> Series:
        columns, (start, _, frequency) = tuple(record.get("y.columns", ())), record["y.tsp"].tolist()
        periods = tuple(map(whole, record.get("y.msts", ())))
        name = re.match(r"[^(]*\((?:[xy] = )?([A-Za-z][\w.]*)\s*[,)~]", record["written"][0])
        values = record["y"].reshape(len(columns) or 1, -1).T
        return cls(values, columns, whole(start), whole(frequency), periods, name[1] if name else "")

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of `tsplug.ts`."""
        values = dict(zip(self.columns, self.values.T, strict=True)) if self.columns else self.values[:, 0]
        frequency = self.periods if len(self.periods) > 1 else self.frequency
        return {"start": self.start, "frequency": frequency, "values": values}

    def history(self, xreg: Columns | None) -> History:
        """As much of a history as the map of an R function reads."""
        names = tuple(xreg or ())
        return History(
            self.values, np.empty((0, len(names))), self.frequency, self.start, self.columns or ("y",), names
        )


@dataclass(frozen=True, eq=False)
class Fitting:
    """A fit of `model`, or what is made of an earlier fit, `source`, on other data."""

    model: Forecaster
    y: Series
    xreg: Columns | None = None
    source: Fitting | None = None
    # "restart" applies the fit to bare values, which start where its training did.
    how: Literal["fit", "apply", "restart", "components"] = "fit"

    @cached_property
    def fit(self) -> Fit:
        y = tsplug.ts(**self.y.arguments)
        if self.source is None or self.how == "components":
            return self.model.fit(y, self.xreg)
        return self.source.fit.apply(y.to_numpy() if self.how == "restart" else y, self.xreg)


@dataclass(frozen=True, eq=False)
class Forecasting:
    fitting: Fitting
    h: int
    xreg: Columns | None = None
    options: dict[str, Any] = field(default_factory=dict)  # of `Fit.forecast`, where they are not its defaults

    def forecast(self) -> Forecast:
        return self.fitting.fit.forecast(self.h, self.xreg, **self.options)

    @property
    def text(self) -> str:
        arguments = [str(self.h), *["xreg=..."] * bool(self.xreg)]
        return f".forecast({', '.join(arguments + [f'{name}={value!r}' for name, value in self.options.items()])})"


def columns_of(record: Record, role: str) -> Columns | None:
    """The regressors under R's names, changed where one is empty, repeated or taken."""
    if role not in record:
        return None
    given, names = record[f"{role}.columns"], []
    for place, name in enumerate(given, 1):
        name = name or ("xreg" if len(given) == 1 else f"xreg{place}")
        while name in names or RESERVED.fullmatch(name):
            name += "_"
        names.append(name)
    return dict(zip(names, record[role].reshape(len(names), -1), strict=True))


def whole(value: float) -> float:
    return int(value) if float(value).is_integer() else float(value)

"""What `tsplug diagnose` finds: each check with its figure, and what that means."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import boxcox, diagnostics
from tsplug.data.series import Frequency, checked
from tsplug.data.time.timeline import spell
from tsplug.diagnostics.correlations import default_reach
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ALPHA = 0.05
MOST_LAGS = 8
WHITE = "autocorrelated", "like white noise"


class Finding(NamedTuple):
    value: float = math.nan
    p_value: float = math.nan
    meaning: str = ""


def table(y: pd.Series, frequency: Frequency | None, fit: Fit | None) -> pd.DataFrame:
    rows = []
    for name, check in _checks(y, frequency, fit):
        try:
            rows.append((name, *check()))
        except InputError as error:  # one test that the series is too short or too flat for leaves the others
            rows.append((name, *Finding(meaning=f"not done: {error}")))
    return pd.DataFrame(rows, columns=["check", *Finding._fields])


def draw(figure: Figure, y: pd.Series, frequency: Frequency | None, fit: Fit | None) -> None:
    """The series, or the fit's residuals, above its ACF and PACF."""
    from tsplug import plots
    from tsplug.plots.canvas import finish, line

    shown = y if fit is None else fit.residuals
    panels = figure.subplot_mosaic([["time", "time"], ["acf", "pacf"]])
    line(panels["time"], shown.index, shown.to_numpy())
    finish(panels["time"], "" if fit is None else f"Residuals from {fit.label}", y.name, shown.index)
    reach = default_reach(len(y), checked(y, frequency=frequency)[0].frequency)
    plots.acf_plot(shown, reach, panels["acf"])
    plots.pacf_plot(shown, reach, panels["pacf"])


def _checks(y: pd.Series, seasons: Frequency | None, fit: Fit | None) -> Iterator[tuple[str, Callable[[], Finding]]]:
    history, timeline = checked(y, frequency=seasons)
    values, frequency, known = history.y, history.frequency, history.y[~np.isnan(history.y)]
    yield "rows", lambda: Finding(len(values), meaning=f"{spell(timeline.index[0])} to {spell(timeline.index[-1])}")
    yield "missing", lambda: Finding(len(values) - len(known))
    yield "frequency", lambda: Finding(frequency, meaning="rows in a season" if frequency > 1 else "no season")
    yield "mean", lambda: Finding(known.mean(), meaning=f"from {known.min():.6g} to {known.max():.6g}")
    yield "standard deviation", lambda: Finding(pd.Series(known).std())
    if known.min() > 0:
        meaning = "steadies the variance: 0 is a log, and 1 no change"
        yield "Box-Cox lambda", lambda: Finding(boxcox.guerrero(values, frequency), meaning=meaning)
    yield "KPSS", lambda: _tested(diagnostics.kpss(values), "not stationary", "may be stationary")
    yield "ADF", lambda: _tested(diagnostics.adf(values), "no unit root, given a trend", "may have a unit root")
    yield (
        "Phillips-Perron",
        lambda: _tested(diagnostics.pp(values), "no unit root, given a trend", "may have a unit root"),
    )
    yield "ndiffs", lambda: Finding(diagnostics.ndiffs(values), meaning="differences to make it stationary")
    if frequency >= 2:
        strength = partial(diagnostics.seasonal_strength, values, frequency)
        yield "seasonal strength", lambda: Finding(strength(), meaning="from 0 for none to 1")
        yield (
            "nsdiffs",
            lambda: Finding(diagnostics.nsdiffs(values, frequency=frequency), meaning="seasonal differences to take"),
        )
    reach = default_reach(len(values), frequency)
    yield "ACF at lag 1", lambda: _correlated(diagnostics.acf(values, reach)[1:], len(known))
    yield "PACF at lag 1", lambda: _correlated(diagnostics.pacf(values, reach), len(known))
    yield "Ljung-Box", lambda: _tested(diagnostics.ljung_box(values, frequency=frequency), *WHITE)
    if fit is not None:
        yield "Ljung-Box of residuals", lambda: _tested(diagnostics.ljung_box(fit), *WHITE)


def _tested(test: diagnostics.TestResult, if_rejected: str, otherwise: str) -> Finding:
    meaning = if_rejected if test.p_value < ALPHA else otherwise
    if test.p_range is not None and test.p_value in test.p_range:
        meaning += f" (p is {'at most' if test.p_value == test.p_range[0] else 'at least'} this)"
    return Finding(test.statistic, test.p_value, meaning)


def _correlated(correlations: Any, n: int) -> Finding:
    if correlations.empty:
        raise InputError("The series is too short.")
    sizes = correlations.abs()
    largest = sizes[sizes > 1.96 / math.sqrt(n)].nlargest(MOST_LAGS).index.sort_values()
    meaning = f"largest at lags {', '.join(map(str, largest))}" if len(largest) else "no lag stands out"
    return Finding(correlations.iloc[0], meaning=meaning)

"""Plots of the diagnostics. One panel takes and returns Axes; several panels make and return a Figure."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import diagnostics
from tsplug.contract.history import Array
from tsplug.diagnostics.correlations import chosen_lags, default_reach, overlap
from tsplug.diagnostics.inputs import one_series
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit
from tsplug.plots.canvas import SIZE, axes, finish, line, literal, position

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


__all__ = ["acf_plot", "ccf_plot", "correlogram", "decomposition_plot", "lag_plot", "pacf_plot", "residual_panel"]

MAX_PANELS = 64
MOST_POINTS = 20_000  # in one scatter panel; more only blacken it
NOISE_BAND = NormalDist().inv_cdf(0.975)


def acf_plot(y: Any, max_lag: int | None = None, ax: Axes | None = None) -> Axes:
    """The autocorrelations, over two cycles at least, and the band that holds 95% of those of white noise."""
    values, max_lag = _with_reach(y, max_lag)
    return _spikes(diagnostics.acf(values, max_lag).iloc[1:], int(np.count_nonzero(values == values)), ax)


def pacf_plot(y: Any, max_lag: int | None = None, ax: Axes | None = None) -> Axes:
    """The partial autocorrelations, drawn as by `acf_plot`."""
    values, max_lag = _with_reach(y, max_lag)
    return _spikes(diagnostics.pacf(values, max_lag), int(np.count_nonzero(values == values)), ax)


def ccf_plot(x: Any, y: Any, max_lag: int | None = None, ax: Axes | None = None) -> Axes:
    """The correlations of x[t + lag] with y[t]. A spike at a negative lag says that x leads."""
    return _spikes(diagnostics.ccf(x, y, max_lag), len(overlap(x, y)[0]), ax)


def correlogram(y: Any, max_lag: int | None = None) -> Figure:
    """The ACF above the PACF."""
    figure = _figure(1.3)
    above, below = figure.subplots(2, sharex=True)
    acf_plot(y, max_lag, above).label_outer()
    pacf_plot(y, max_lag, below)
    return figure


def lag_plot(y: Any, lags: int | Iterable[int] = 4) -> Figure:
    """y[t] against y[t - lag], one panel a lag. `lags` is the last lag, or a list of lags."""
    values = one_series(y)[0].y
    chosen = chosen_lags(lags, len(values), MAX_PANELS)
    correlations = diagnostics.lagged_correlations(values, chosen)["t"].iloc[1:]
    columns = min(len(chosen), max(4, math.isqrt(len(chosen))))
    rows = math.ceil(len(chosen) / columns)
    figure = _figure(rows * 2.45 / max(columns, 2))
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    stride, lowest = math.ceil(len(values) / MOST_POINTS), np.nanmin(values)
    for ax, lag, correlation in zip(panels, chosen, correlations, strict=False):
        ax.plot(values[:-lag:stride], values[lag::stride], ".", markersize=3, alpha=0.6 if len(values) < 1000 else 0.2)
        ax.axline((lowest, lowest), slope=1, color="grey", linewidth=0.8)
        ax.set_title(f"lag {lag}: r = {correlation:.2f}", fontsize="medium")
    for ax in panels[len(chosen) :]:
        ax.remove()
    for ax in panels[len(chosen) - columns : len(chosen)]:
        ax.tick_params(labelbottom=True)
    figure.supxlabel("y[t - lag]", fontsize="medium")
    figure.supylabel("y[t]", fontsize="medium")
    return figure


def decomposition_plot(decomposition: diagnostics.Decomposition) -> Figure:
    """The series, its trend, its seasons and its remainder, one above the other."""
    parts = decomposition.to_frame()
    figure = _figure(0.425 * parts.shape[1])
    for ax, name in zip(figure.subplots(parts.shape[1], sharex=True), parts, strict=True):
        line(ax, parts.index, parts[name].to_numpy())
        finish(ax, "", name, parts.index).label_outer()
    ax.axhline(float(decomposition.multiplicative), color="grey", linewidth=0.8)
    figure.suptitle(decomposition.method)
    return figure


def residual_panel(fit: Fit, target: Any = None) -> Figure:
    """The residuals in time, their ACF, their histogram and the Ljung-Box test, as R's `checkresiduals`.

    Of several targets, it shows the one named, or the first.
    """
    residuals = fit.residuals
    if isinstance(residuals, pd.DataFrame):
        residuals = residuals.iloc[:, position("target", target, fit.trained.targets)]
    values = residuals.to_numpy()
    figure = _figure(1.5)
    panels = figure.subplot_mosaic([["time", "time"], ["acf", "histogram"]])
    figure.suptitle(literal(f"Residuals from {fit.label}" + f": {residuals.name}" * (len(fit.trained.targets) > 1)))
    line(panels["time"], residuals.index, values)
    panels["time"].axhline(0, color="grey", linewidth=0.8)
    try:
        acf_plot(values, default_reach(len(values), fit.frequency), panels["acf"])
        _histogram(values[values == values], panels["histogram"])
        test = diagnostics.ljung_box(fit if len(fit.trained.targets) == 1 else values, frequency=fit.frequency)
        verdict = f"Ljung-Box Q* = {test.statistic:.4g}, df = {test.df}, p-value = {test.p_value:.3g}"
    except InputError:
        verdict = "The residuals are constant or too few to test"
    finish(panels["time"], verdict, "residual", residuals.index).title.set_fontsize("medium")
    return figure


def _figure(height: float) -> Figure:
    """A new figure, `height` times as tall as a single plot."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(SIZE[0], SIZE[1] * height), layout="constrained")


def _with_reach(y: Any, max_lag: int | None) -> tuple[Array, int]:
    history = one_series(y)[0]
    return history.y, default_reach(len(history), history.frequency) if max_lag is None else max_lag


def _spikes(correlations: pd.Series, n: int, ax: Axes | None) -> Axes:
    ax, band = axes(ax), NOISE_BAND / math.sqrt(n)
    ax.axhspan(-band, band, color="grey", alpha=0.2, linewidth=0)
    ax.axhline(0, color="grey", linewidth=0.8)
    ax.vlines(correlations.index, 0, correlations.to_numpy(), linewidth=2 if len(correlations) <= 100 else 0.8)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="lag", ylabel=str(correlations.name).upper())
    return ax


def _histogram(values: Array, ax: Axes) -> None:
    _, edges, _ = ax.hist(values, bins=min(50, 2 * math.isqrt(len(values))), density=True, alpha=0.7)
    normal, grid = NormalDist(values.mean(), values.std(ddof=1)), np.linspace(edges[0], edges[-1], 200)
    ax.plot(grid, [normal.pdf(each) for each in grid], label="normal")
    ax.set(xlabel="residual", ylabel="density")
    ax.legend(frameon=False)

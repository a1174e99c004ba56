"""Plots of windows, and of the training of networks."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit
from tsplug.fitting.forecast import Forecast
from tsplug.plots.canvas import ACTUAL, axes, finish, line, literal, position
from tsplug.windows import Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def window_sample(
    window: Window, y: Any, sample: int = 0, forecast: Any = None, ax: Axes | None = None, *, target: Hashable = None
) -> Axes:
    """One sample's inputs and targets, with a `forecast` of them if one is given. Sample -1 is the last."""
    table = window.table(y)
    origins, column = window.origins(len(table.times)), position("target", target, table.target_names)
    origin = origins[checks.whole_number("sample", sample, -len(origins), len(origins) - 1)]
    past, ahead = origin + window.input_rows, origin + np.arange(window.horizon)
    name, dots = table.target_names[column], {"marker": "o", "markevery": None, "markersize": 3}
    predicted = None if forecast is None else _steps_of(forecast, name, column, table.targets[ahead].shape)
    ax = axes(ax)
    history = "inputs" if name in table.input_names else "history (not an input)"
    line(ax, table.times[past], table.targets[past, column], color=ACTUAL, label=history, **dots)
    line(ax, table.times[ahead], table.targets[ahead, column], color="C3", label="targets", **dots)
    if predicted is not None:
        line(ax, table.times[ahead], predicted, color="C0", label="forecast", **dots)
    return finish(ax, f"A window of width {window.width:,} and horizon {window.horizon:,}", name, table.times)


def loss_curves(fits: Fit | Mapping[Any, Fit], ax: Axes | None = None) -> Axes:
    """The loss in each epoch of one network, or of several by name. The networks of a direct fit are averaged."""
    named = fits if isinstance(fits, Mapping) else {fits.model.name: fits}
    if plain := [fit.model.name for fit in named.values() if not hasattr(fit, "losses")]:
        raise InputError(f"{plain[0]} is not trained in epochs, so it has no loss curve. Pass the fit of a network.")
    ax = axes(ax)
    for place, (name, fit) in enumerate(named.items()):
        curves = pd.DataFrame(fit.losses).groupby("epoch").mean()
        style: dict[str, Any] = {"color": f"C{place}", "marker": "." if len(curves) == 1 else None}
        ax.plot(curves["loss"], label=f"{literal(name)} ({fit.n_parameters:,} parameters)", **style)
        ax.plot(curves["val_loss"], linestyle="--", linewidth=1, **style)
    if any(np.isfinite(fit.losses["val_loss"]).any() for fit in named.values()):
        ax.plot([], linestyle="--", linewidth=1, color=ACTUAL, label="on validation windows")
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.set(xlabel="epoch", ylim=(0, None))
    return finish(ax, "Loss in training", "loss")


def _steps_of(forecast: Any, name: Hashable, column: int, shape: tuple[int, ...]) -> np.ndarray:
    """One target's values, from a forecast of it alone or of all the targets."""
    values = forecast.mean if isinstance(forecast, Forecast) else forecast
    values = np.asarray(values[name] if isinstance(values, pd.DataFrame) and name in values else values, dtype=float)
    if values.shape == shape:
        return values[:, column]
    if values.size != shape[0]:
        raise InputError(f"The forecast has {values.size:,} values. Pass one for each of the {shape[0]:,} steps.")
    return values.ravel()

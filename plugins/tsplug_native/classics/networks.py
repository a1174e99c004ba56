"""An average of networks on lagged values and regressors, and its forecasts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tsplug import Array, History, InputError


@dataclass
class Networks:
    lags: NDArray[np.int64]  # increasing
    size: int  # of the hidden layer
    weights: Array  # a row for each network
    centre: Array  # of the series, then of each regressor
    scale: Array
    label: str = ""
    sd: float = np.nan  # of the innovations
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # The kernels check no bounds, and a state may come from a file.
        self.size, self.weights = int(self.size), np.array(self.weights, float, order="C")
        count = weight_count(len(self.lags) + len(self.centre) - 1, self.size)
        if self.weights.shape[1:] != (count,) or self.size < 1 or self.lags.min() < 1:
            raise InputError("The weights of these networks do not match their inputs. Fit the model again.")

    def standardised(self, history: History) -> tuple[Array, Array]:
        return (history.y - self.centre[0]) / self.scale[0], self.standardised_xreg(history.xreg)

    def standardised_xreg(self, xreg: Array) -> Array:
        return (xreg - self.centre[1:]) / self.scale[1:]

    def lagged(self, y: Array, rows: NDArray[np.intp]) -> Array:
        """(lags, rows); NaN before the first row."""
        places = rows - self.lags[:, None]
        return np.where(places < 0, np.nan, y[np.maximum(places, 0)])

    def signals(self, lagged: Array, xreg: Array) -> Array:
        """The layout of the kernels. `xreg` has a row for each column of `lagged`, or one for all."""
        signals = np.ones((len(lagged) + len(self.centre) + self.size, lagged.shape[1]))
        signals[1 : 1 + len(lagged)], signals[1 + len(lagged) : -self.size] = lagged, xreg.T
        return signals

    def each_output(self, lagged: Array, xreg: Array) -> Array:
        import tsplug_native.classics.kernels.network as network

        return network.outputs(self.weights, self.size, self.signals(lagged, xreg))

    def fitted(self, history: History) -> Array:
        y, xreg = self.standardised(history)
        outputs = self.each_output(self.lagged(y, np.arange(len(y))), xreg)
        return self.centre[0] + self.scale[0] * outputs.mean(axis=0)

    def completed(self, history: History) -> Array:
        """The standardised series, with each gap filled by its forecast where there is one."""
        y, xreg = self.standardised(history)
        for row in np.flatnonzero(np.isnan(y))[:, None]:
            y[row] = self.each_output(self.lagged(y, row), xreg[row]).mean()
        return y

    def ahead(self, y: Array, origins: NDArray[np.intp], xreg: Array, innovations: Array) -> Array:
        """The paths after the `completed` series' first `origins` rows, as (paths, h).

        `xreg` is (paths, h, regressors) and `innovations` (paths, h). Any of the three may hold one for all paths.
        """
        count, h = max(len(origins), len(innovations)), innovations.shape[1]
        paths, lagged, xreg = np.empty((h, count)), np.empty((len(self.lags), count)), self.standardised_xreg(xreg)
        for step in range(h):
            for place, lag in enumerate(self.lags.tolist()):
                lagged[place] = paths[step - lag] if lag <= step else y.take(origins + (step - lag), mode="clip")
            outputs = self.each_output(lagged, xreg[:, step])
            paths[step] = outputs.sum(axis=0) / len(outputs) + innovations[:, step] / self.scale[0]
        paths[:, np.broadcast_to(origins < self.lags[-1], count)] = np.nan
        return self.centre[0] + self.scale[0] * paths.T


def weight_count(inputs: int, size: int) -> int:
    return size * (inputs + 2) + 1

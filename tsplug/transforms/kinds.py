"""The transforms."""

from dataclasses import dataclass

import numpy as np

from tsplug import boxcox, checks
from tsplug.contract.history import Array, History
from tsplug.errors import InputError
from tsplug.linalg import least_squares
from tsplug.transforms.base import Transform

MAX_DEGREE = 10


@dataclass(frozen=True)
class Detrend(Transform):
    """Subtracts a polynomial in time, fitted by least squares."""

    degree: int = 1

    name = "detrend"
    depends_on_time = True

    def __post_init__(self) -> None:
        self.set_checked(degree=checks.whole_number("degree", self.degree, 0, MAX_DEGREE))

    def learn(self, history: History) -> Array:
        """The number of training rows, then the weights of Legendre's polynomials over them, which stay well apart."""
        basis = np.polynomial.legendre.legvander(_within(np.arange(len(history)), len(history)), self.degree)
        learned = np.full((self.degree + 2, len(history.columns)), float(len(history)))
        for column, y in enumerate(history.values.T):
            known = y == y
            if (count := np.count_nonzero(known)) <= self.degree:
                raise InputError(
                    f"A trend of degree {self.degree} needs {self.degree + 1} values, and there are {count}. "
                    "Give more data or choose a lower degree."
                )
            rows = known if count < len(y) else slice(None)
            learned[1:, column] = least_squares(np.asarray(basis[rows], float), y[rows]).coef
        return learned

    def forward(self, learned: Array, history: History) -> History:
        return history.with_values(history.values - self._trend(learned, history.offset + np.arange(len(history))))

    def backward(self, learned: Array, values: Array, steps: np.ndarray) -> Array:
        return values + self._trend(learned, steps)

    def named(self, learned: Array, history: History) -> dict[str, Array]:
        """The coefficients of R's `lm(y ~ time(y) + ...)`."""
        span = history.start + np.array([0, len(history)]) / history.frequency
        powers = np.zeros((self.degree + 1, learned.shape[1]))
        for column, weights in enumerate(learned[1:].T):
            coef = np.polynomial.Legendre(weights, span).convert(kind=np.polynomial.Polynomial).coef
            powers[: len(coef), column] = coef
        names = ["intercept", "time", *(f"time^{power}" for power in range(2, self.degree + 1))]
        return dict(zip(names, powers, strict=False))

    def _trend(self, learned: Array, steps: np.ndarray) -> Array:
        places = _within(steps, learned[0, 0])[..., None]
        return np.asarray(np.polynomial.legendre.legval(places, learned[1:], tensor=False), float)


@dataclass(frozen=True)
class Difference(Transform):
    """Subtracts the value `lag` steps earlier, and drops the first `lag` rows. List it twice for second differences."""

    lag: int | str = 1  # or "season", for the frequency

    name = "difference"

    def __post_init__(self) -> None:
        if isinstance(self.lag, str):
            checks.choice("lag (or a number)", self.lag, ["season"])
        else:
            self.set_checked(lag=checks.whole_number("lag", self.lag, 1))

    def steps(self, history: History) -> int:
        """The lag as a number."""
        if isinstance(self.lag, str) and history.period == 1:
            raise InputError("A seasonal difference needs a season, but y has frequency 1. Pass frequency= to fit.")
        return history.period if isinstance(self.lag, str) else self.lag

    def learn(self, history: History) -> Array:
        return np.empty((0, len(history.columns)))

    def forward(self, learned: Array, history: History) -> History:
        lag = self.steps(history)
        changes = history.values[lag:] - history.values[:-lag]
        if np.isnan(changes).all(axis=0).any():
            raise InputError(f"The series has no two values {lag:,} steps apart to subtract. Give more data.")
        return history.rows(lag, len(history)).with_values(changes)

    def backward(self, learned: Array, values: Array, steps: np.ndarray) -> Array:
        raise InputError("Differences are undone from the history before them. Wrap the model in tsplug.Transformed.")


@dataclass(frozen=True)
class BoxCox(Transform):
    """The power transformation of Box and Cox (1964). "auto" takes Guerrero's power. Forecasts are medians."""

    power: float | str = "auto"

    name = "box_cox"

    def __post_init__(self) -> None:
        if self.power is None:
            raise InputError("power must be a number or 'auto', not None. For no transformation, leave it out.")
        self.set_checked(power=boxcox.checked_power(self.power))

    def learn(self, history: History) -> Array:
        if isinstance(self.power, str):
            return np.array([[boxcox.automatic_power(y, history.frequency) for y in history.values.T]])
        return np.full((1, len(history.columns)), self.power)

    def forward(self, learned: Array, history: History) -> History:
        columns = [boxcox.box_cox(y, power) for y, power in zip(history.values.T, learned[0], strict=True)]
        return history.with_values(np.stack(columns, axis=-1))

    def backward(self, learned: Array, values: Array, steps: np.ndarray) -> Array:
        columns = [boxcox.inverse_box_cox(values[..., column], power) for column, power in enumerate(learned[0])]
        return np.stack(columns, axis=-1)

    def slope(self, learned: Array) -> None:
        return None

    def named(self, learned: Array, history: History) -> dict[str, Array]:
        return {"power": learned[0]}


@dataclass(frozen=True)
class Log(Transform):
    """The natural logarithm. Forecasts are medians."""

    name = "log"

    def learn(self, history: History) -> Array:
        return np.empty((0, len(history.columns)))

    def forward(self, learned: Array, history: History) -> History:
        return history.with_values(boxcox.box_cox(history.values, 0))

    def backward(self, learned: Array, values: Array, steps: np.ndarray) -> Array:
        return boxcox.inverse_box_cox(values, 0)

    def slope(self, learned: Array) -> None:
        return None


class Scaling(Transform):
    """(y - shift) / divisor, where `learn` gives those two. A constant column has the divisor 1."""

    def forward(self, learned: Array, history: History) -> History:
        scaled = history.values - learned[0]
        scaled /= learned[1]
        return history.with_values(scaled)

    def backward(self, learned: Array, values: Array, steps: np.ndarray) -> Array:
        restored = values * learned[1]
        restored += learned[0]
        return restored

    def slope(self, learned: Array) -> Array:
        return learned[1]

    def named(self, learned: Array, history: History) -> dict[str, Array]:
        return {"shift": learned[0], "divisor": learned[1]}


@dataclass(frozen=True)
class Standardize(Scaling):
    """Subtracts the mean, and divides by the sample standard deviation."""

    center: bool = True
    scale: bool = True

    name = "standardize"

    def __post_init__(self) -> None:
        self.set_checked(center=checks.flag("center", self.center), scale=checks.flag("scale", self.scale))

    def learn(self, history: History) -> Array:
        lowest, span = _range(history)
        shares = history.values - lowest
        shares /= span  # so that their squares neither overflow nor vanish
        gaps = np.isnan(shares)
        counts, shares[gaps] = len(shares) - np.count_nonzero(gaps, axis=0) if gaps.any() else len(shares), 0
        mean = shares.sum(axis=0) / counts
        shares -= mean
        shares[gaps] = 0
        spread = np.sqrt(np.einsum("ij,ij->j", shares, shares) / np.maximum(counts - 1, 1))
        return np.array([(lowest + span * mean) * self.center, np.where(self.scale & (spread > 0), span * spread, 1)])


@dataclass(frozen=True)
class MinMax(Scaling):
    """Maps the least and greatest training values to `low` and `high`. Later values may lie outside them."""

    low: float = 0.0
    high: float = 1.0

    name = "min_max"

    def __post_init__(self) -> None:
        self.set_checked(low=checks.number("low", self.low), high=checks.number("high", self.high))
        if self.low >= self.high:
            raise InputError(f"low must be below high, not {self.low:g} and {self.high:g}.")

    def learn(self, history: History) -> Array:
        lowest, span = _range(history)
        divisor = span / (self.high - self.low)
        return np.array([lowest - self.low * divisor, divisor])


def _within(steps: np.ndarray, rows: float) -> Array:
    """Steps on a scale on which the training rows run from -1 to 1."""
    return steps * (2 / rows) - 1


def _range(history: History) -> tuple[Array, Array]:
    lowest, highest = np.fmin.reduce(history.values), np.fmax.reduce(history.values)
    if np.isnan(lowest).any():
        raise InputError("Every training value of a column is missing, so it has no scale. Train on more rows.")
    return lowest, np.where(highest > lowest, highest - lowest, 1)

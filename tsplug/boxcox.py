"""The Box-Cox transformation (Box and Cox 1964), as R's forecast package applies it."""

from dataclasses import dataclass

import numpy as np

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History
from tsplug.contract.summary import Departure
from tsplug.errors import InputError

SQUARE_ROOT = 0.5
LARGEST_STRETCH = 5  # of a fall, against what the transformation's slope makes of it
NEAR_ZERO = Departure(
    "Unlike R, whose Box-Cox power turns a value at or near zero into a huge outlier, this takes the square root.",
    Departure.FIGURES,
)
NO_EVIDENCE = Departure(
    "The Box-Cox power is 1, as too few cycles have a positive mean and a spread. R may then take any power.",
    Departure.FIGURES,
)


@dataclass(frozen=True, kw_only=True)
class BoxCoxOption:
    """Mix into a `Forecaster` to give it R's `lambda` and `biasadj`. The model sees only the transformed series."""

    box_cox: float | str | None = None
    biasadj: bool = False

    def choose_power(self, history: History) -> float:
        """The power that `box_cox="auto"` stands for."""
        period = self.can().period if isinstance(self, Forecaster) else None
        return automatic_power(history.y, period or history.frequency)


def checked_power(box_cox: float | str | None) -> float | str | None:
    """The `box_cox` parameter: None, "auto", or a power."""
    if box_cox is None:
        return None
    if isinstance(box_cox, str):
        return checks.choice("box_cox (a number or 'auto')", box_cox, ["auto"])
    return checks.number("box_cox", box_cox, -10, 10)


def box_cox(y: Array, power: float) -> Array:
    """The transformation, extended to negative values for positive powers (Bickel and Doksum 1981)."""
    if power <= 0 and (y <= 0).any():
        raise InputError(
            f"A Box-Cox power of {power:g} needs positive values, but the series holds {np.nanmin(y):g}. "
            "Use a positive power, or add a constant to the series."
        )
    return np.log(y) if power == 0 else (np.sign(y) * np.abs(y) ** power - 1) / power


def inverse_box_cox(z: Array, power: float, variance: Array | float | None = None) -> Array:
    """The median on the original scale or, given the `variance` of `z`, the mean to second order."""
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        if power == 0:
            median = np.exp(z)
        else:
            # A negative power maps all positive values below -1 / power, so anything above that is unbounded.
            base = np.maximum(z * power + 1, 0) if power < 0 else z * power + 1
            median = np.copysign(np.abs(base) ** (1 / power), base)
        if variance is None:
            return median
        return median * (1 + 0.5 * variance * (1 - power) / np.abs(median) ** (2 * power))


def automatic_power(y: Array, frequency: float = 1) -> float:
    """Guerrero's power, or the square root where the series falls so near to zero that his method breaks down.

    The method judges a power by its slope at each cycle's mean, and so misses how far a low power flings such a value.
    """
    power, observed = guerrero(y, frequency), y[~np.isnan(y)]
    if power >= 1 / LARGEST_STRETCH:
        return power
    if observed.min() <= 0:
        _refuse_late_collapse(observed, frequency)
        return SQUARE_ROOT
    steepest_fall = np.exp(-np.abs(np.diff(np.log(observed))).max(keepdims=True))
    return SQUARE_ROOT if -box_cox(steepest_fall, power)[0] > LARGEST_STRETCH else power


def _refuse_late_collapse(y: Array, frequency: float) -> None:
    """Under any low power, a first zero in the last cycle would decide the forecast."""
    first = int((y <= 0).argmax())
    late = first >= max(len(y) - frequency, len(y) / 2, 3)
    if late and y[first - 1] - y[first] > 2 * np.abs(np.diff(y[:first])).max():
        raise InputError(
            f"The series falls from {y[first - 1]:g} to {y[first]:g} in its last cycle, so no Box-Cox power suits it. "
            "If that value is unknown or will not recur, make it NaN. Else give the power as a number, or none."
        )


def departures(option: float | str | None, power: float | None) -> tuple[Departure, ...]:
    """The notes of a fit whose parameter `box_cox` was `option` and which used `power`."""
    # Guerrero's search never ends on either of these powers exactly.
    return {SQUARE_ROOT: (NEAR_ZERO,), 1: (NO_EVIDENCE,)}.get(power or 0, ()) if option == "auto" else ()


def guerrero(y: Array, frequency: float = 1, lower: float = -0.9, upper: float = 2) -> float:
    """The power that makes the spread of whole cycles most even (Guerrero 1993), within R's bounds for "auto"."""
    from scipy.optimize import fminbound

    if len(y) <= 2 * frequency:
        return 1.0
    period = round(max(2, frequency))
    cycles = y[len(y) % period :].reshape(-1, period)
    cycles = cycles[np.count_nonzero(~np.isnan(cycles), axis=1) > 1]
    means, spreads = np.nanmean(cycles, axis=1), np.nanstd(cycles, axis=1, ddof=1)
    means, spreads = means[means > 0], spreads[means > 0]
    if len(means) < 2 or not spreads.any():
        return 1.0

    def variation(power: float) -> float:
        ratios = spreads / means ** (1 - power)
        centre = ratios.sum() / len(ratios)
        deviations = ratios - centre
        return np.sqrt(deviations @ deviations / (len(ratios) - 1)) / centre

    lower = max(lower, 0) if (y <= 0).any() else lower
    return float(fminbound(variation, lower, upper, xtol=np.finfo(float).eps ** 0.25))

"""Checks of single parameters, for the core and for plugins, and the limits that they enforce."""

import math
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from tsplug.errors import InputError, unknown_name

MAX_HORIZON = 1_000_000
MAX_ROWS = 50_000_000
MAX_FREQUENCY = 1_000_000
MAX_SIMULATED = 20_000_000


def whole_number(name: str, value: Any, low: int = 0, high: int = MAX_ROWS) -> int:
    """`value` as an int between `low` and `high`. 3.0 counts as 3, as in R."""
    if type(value) is not int:
        whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
        if not whole or isinstance(value, bool):
            raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
        value = int(value)
    if not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value:,}.")
    return value


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float between `low` and `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if not low <= float(value) <= high:
        raise InputError(f"{name} must be between {low:g} and {high:g}, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    """`value` as a bool. Text is refused, because "False" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def choice(name: str, value: Any, choices: Sequence[str]) -> str:
    """`value`, which must be one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise unknown_name(name, value, choices)
    return value


def position(name: str, value: Hashable, known: Sequence[Hashable]) -> int:
    """Where `value` stands among the `known`."""
    if value not in known:
        raise unknown_name(name, value, known)
    return known.index(value)


def listed(value: Any) -> list[Any]:
    """A parameter that takes one value or several, as a list. Text is one value."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def seed(value: Any) -> int:
    """A seed that R's `set.seed` takes too."""
    return whole_number("seed", value, 0, 2**31 - 1)


def horizon(h: Any) -> int:
    """The number of steps to forecast."""
    return whole_number("The horizon h", h, 1, MAX_HORIZON)


def levels(level: Any) -> tuple[float, ...]:
    """Interval levels as increasing percentages. As in R, levels that are all below 1 are fractions."""
    if level is None:
        return ()
    if type(level) is tuple and level == (80, 95):
        return (80, 95)
    given = [number("level", each) for each in listed(level)]
    if all(0 < each < 1 for each in given):
        given = [round(100 * each, 10) for each in given]
    if not all(1 <= each < 100 for each in given):
        raise InputError(f"level must hold percentages from 1 to below 100, such as (80, 95), not {level!r}.")
    return tuple(sorted({int(each) if each.is_integer() else each for each in given}))


def probabilities(given: Any) -> tuple[float, ...]:
    """One probability or several, each above 0 and below 1, in the order given."""
    checked = tuple(number("Each probability", each) for each in listed(given))
    if not checked or not all(0 < each < 1 for each in checked):
        raise InputError(f"Give probabilities above 0 and below 1, such as [0.5, 0.95], not {given!r}.")
    return checked


def simulated_values(paths: int, h: int) -> int:
    """The size of a simulation."""
    if paths * h > MAX_SIMULATED:
        raise InputError(
            f"A simulation may have {MAX_SIMULATED:,} values at most, and {paths:,} paths of {h:,} have more. "
            "Ask for fewer paths or fewer steps, or for no intervals."
        )
    return paths * h

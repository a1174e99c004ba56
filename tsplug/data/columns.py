"""Turns a Series, DataFrame, dict, array or list into columns of floats that the user does not share."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError


class Columns(NamedTuple):
    values: Array  # (rows, columns)
    names: tuple[Hashable, ...]
    named: bool  # whether the names are the user's
    index: pd.Index | None  # type: ignore[assignment]
    complete: bool  # whether no value is missing


def as_columns(data: Any, role: str) -> Columns:
    """`role` ("y" or "xreg") names the data in errors, and names columns that have no name."""
    raw, given, index = _taken_apart(data, role)
    if raw.ndim == 1:
        raw = raw[:, None]
    if raw.ndim != 2:
        raise _not_a_table(data, raw.ndim, role)
    if len(raw) > checks.MAX_ROWS:
        raise InputError(f"{role} has {len(raw):,} rows; the limit is {checks.MAX_ROWS:,}. Pass the latest part.")
    names = given or _default_names(role, raw.shape[1])

    def place(row: int, column: int) -> str:
        what = role if names[column] == role else f"{role} column {names[column]!r}"
        return f"{what} at {f'position {row}' if index is None else spell(index[row])}"

    values = raw.astype(float, order="C") if raw.dtype.kind in "fiub" else _numbers_of(raw, place)
    complete = np.count_nonzero(np.isfinite(values)) == values.size
    if not complete and np.isinf(values).any():
        first = place(*np.argwhere(np.isinf(values))[0])
        raise InputError(f"The value of {first} is infinite. Correct it, or make it NaN for a gap.")
    return Columns(values, names, bool(given), index, bool(complete))


def holds_only_numbers(data: Any) -> bool:
    """Whether `data` is of a type that rules out text and categories."""
    kinds = data.dtypes.values if isinstance(data, pd.DataFrame) else [getattr(data, "dtype", None)]
    return all(getattr(kind, "kind", "O") in "fiub" for kind in kinds)


def as_frame(data: Any, role: str, names: tuple[str, ...] | None = None) -> pd.DataFrame:
    """`data` with each column in its own type. Unnamed columns take `names`."""
    if isinstance(data, pd.DataFrame | Mapping):
        return _frame_of(data, role) if isinstance(data, Mapping) else data
    table = data if isinstance(data, pd.Series | pd.Categorical | pd.Index) else _array_of(data, role)
    if table.ndim not in (1, 2):
        raise _not_a_table(data, table.ndim, role)
    frame = pd.DataFrame(pd.Series(table) if table.ndim == 1 else table)
    if getattr(data, "name", None) is not None:
        return frame
    if names and len(names) != frame.shape[1]:
        raise unnamed_columns(role, frame.shape[1], names)
    return frame.set_axis(list(names or _default_names(role, frame.shape[1])), axis=1)


def has_index(data: Any) -> bool:
    """Whether the rows' labels are the user's own. A dict of lists has none."""
    parts = data.values() if isinstance(data, Mapping) else [data]
    return any(isinstance(each, pd.Series | pd.DataFrame) for each in parts)


def as_rows(data: Any, names: tuple[Hashable, ...]) -> Any:
    """`data`, or a table of one row if it is a row of the columns `names`, as `frame.iloc[-1]` is."""
    if isinstance(data, pd.Series) and data.index.dtype.kind in "OU" and names and set(names) <= set(data.index):
        return data.to_dict() if data.name is None else data.to_frame().T.infer_objects()
    return data


def unnamed_columns(role: str, count: int, names: tuple[str, ...]) -> InputError:
    return InputError(f"{role} has {count} unnamed columns. Pass the regressors {', '.join(map(repr, names))}.")


def _default_names(role: str, count: int) -> tuple[str, ...]:
    return (role,) if count == 1 else tuple(f"{role}{k + 1}" for k in range(count))


def _not_a_table(data: Any, dimensions: int, role: str) -> InputError:
    found = f"{dimensions} dimensions" if dimensions else f"the single {type(data).__name__} {data!r:.60}"
    return InputError(f"{role} must be a Series, DataFrame, array or list of numbers, not {found}.")


def _taken_apart(data: Any, role: str) -> tuple[np.ndarray, tuple[Hashable, ...], pd.Index | None]:
    """The values, the names that the user gave, and the index."""
    if isinstance(data, pd.Series):
        return np.asarray(data.values), () if data.name is None else (data.name,), data.index
    if type(data) is np.ndarray:
        return data, (), None
    if isinstance(data, Mapping):
        data = _frame_of(data, role)
    if not isinstance(data, pd.DataFrame):
        return _array_of(data, role), (), None
    if not data.columns.is_unique:
        repeated = data.columns[data.columns.duplicated()][0]
        raise InputError(f"{role} has several columns named {repeated!r}. Give each its own name.")
    return data.to_numpy(), tuple(data.columns), data.index


def _array_of(data: Any, role: str) -> np.ndarray:
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float), np.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError(f"The rows of {role} differ in length. Give every row the same columns.") from None
    # numpy turns all of a mixed list into text, which would hide the value at fault.
    return np.asarray(data, dtype=object) if array.dtype.kind in "US" else array


def _frame_of(data: Mapping[Any, Any], role: str) -> pd.DataFrame:
    data = {name: _column_of(each, role) for name, each in data.items()}
    lengths = {name: len(column) for name, column in data.items()}
    shortest, longest = min(lengths, key=lengths.__getitem__, default=None), max(lengths.values(), default=0)
    if lengths and lengths[shortest] < longest:
        raise InputError(
            f"The {role} column {shortest!r} is short: it has {lengths[shortest]:,} values, and another has "
            f"{longest:,}. Give every column the same rows."
        )
    return pd.DataFrame(data)


def _column_of(data: Any, role: str) -> Any:
    return data if isinstance(data, pd.Series | pd.Categorical | pd.Index) else np.atleast_1d(_array_of(data, role))


def _numbers_of(raw: np.ndarray, place: Callable[..., str]) -> Array:
    """Numbers from an array of objects. Text is refused even if it looks like a number: "1,234" has two readings."""
    present = ~pd.isna(raw)
    foreign = {
        kind
        for kind in set(map(type, raw[present]))
        if not hasattr(kind, "__float__")
        or issubclass(kind, str | complex | np.datetime64 | np.timedelta64 | np.ndarray)
    }
    if foreign:
        at, value = next((at, value) for at, value in np.ndenumerate(raw) if present[at] and type(value) in foreign)
        found = f"text: {str(value)!r:.60}" if isinstance(value, str) else f"not a number: {value!r:.60}"
        raise InputError(
            f"The value of {place(*at)} is {found}. "
            "Pass numbers only, with times in the index, as tsplug.read gives them. "
            "For a regressor whose numbers stand for categories, use astype('category')."
        )
    values = np.full(raw.shape, np.nan)
    values[present] = raw[present]
    return values

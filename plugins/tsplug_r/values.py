"""Converts between Python data and R values as they cross the pipe: None, or (type, values, attributes)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tsplug import InputError

NA_INTEGER = -(2**31)
NA_DOUBLE_BITS = 0x7FF00000000007A2  # R tells its NA from other NaNs by this payload
LAYOUTS = {"double": np.float64, "integer": np.int32, "logical": np.int32}
LABELS = ("names", "dimnames")


class Ts(NamedTuple):
    """Values that arrive in R as a `ts`, or with several `periods` as an `msts`."""

    values: Any
    frequency: float = 1
    start: float = 1
    periods: tuple[float, ...] = ()


class Matrix(NamedTuple):
    """(rows, columns) values that arrive in R with named columns."""

    values: Any
    columns: Sequence[str]


@dataclass(frozen=True)
class Encoded:
    """A value that is already in the form that crosses the pipe."""

    value: Any


def encode(data: Any) -> Any:
    """Numbers become doubles, with NA for NaN; dicts become named lists."""
    if data is None or isinstance(data, Encoded):
        return data and data.value
    if isinstance(data, Ts):
        kind, values, attributes = encode(data.values if isinstance(data.values, Matrix) else _doubles(data.values))
        rows = len(data.values.values if isinstance(data.values, Matrix) else data.values)
        classes = ["mts", "ts", "matrix", "array"] if "dim" in attributes else ["ts"]
        if len(data.periods) > 1:
            attributes, classes = {**attributes, "msts": encode(data.periods)}, ["msts", *classes]
        times = [data.start, data.start + (rows - 1) / data.frequency, data.frequency]
        return kind, values, {**attributes, "tsp": encode(times), "class": encode(classes)}
    if isinstance(data, Matrix):
        kind, values, attributes = encode(_doubles(data.values))
        return kind, values, {**attributes, "dimnames": encode([None, list(data.columns)])}
    if isinstance(data, Mapping):
        names = _encode_text(list(data))
        return "list", [encode(each) for each in data.values()], {"names": names} if data else {}
    items = list(data) if isinstance(data, list | tuple) else [data]
    if items and all(isinstance(each, str) for each in items):
        return _encode_text(items)
    if isinstance(data, list | tuple) and not all(isinstance(each, int | float | np.number) for each in items):
        return "list", [encode(each) for each in items], {}
    return _encode_array(np.asarray(data))


def decode(value: Any) -> Any:
    """Numbers become float arrays with NaN for NA, text and factors lists of str, and unique names a dict's keys."""
    if value is None:
        return None
    kind, values, attributes = value
    if kind in LAYOUTS:
        raw = np.frombuffer(values, LAYOUTS[kind])
        values = np.where(np.isnan(raw) if kind == "double" else raw == NA_INTEGER, np.nan, raw)
        if "levels" in attributes:
            values = [None if np.isnan(code) else attributes["levels"][1][int(code) - 1] for code in values]
        elif "dim" in attributes and len(shape := decode(attributes["dim"])) > 1:
            return values.reshape(shape.astype(int), order="F")
    elif kind == "list":
        values = [decode(each) for each in values]
    names = attributes["names"][1] if "names" in attributes else None
    return dict(zip(names, values, strict=True)) if names is not None and len(set(names)) == len(names) else values


def members(value: Any) -> dict[str, Any]:
    """The elements of a named list, still encoded."""
    _, values, attributes = value
    return dict(zip(attributes["names"][1], values, strict=True))


def inert(value: Any, words: Collection[str] | None) -> Any:
    """A copy with only numbers, labels and the given words, which R's methods cannot mistake for code.

    Some of them evaluate the text that a model holds, and a class name selects which method runs.
    """
    if value is None:
        return None
    kind, values, attributes = value
    if kind == "list":
        values = [inert(each, words) for each in values]
    elif kind == "character":
        values = [str(each) for each in values if words is None or each in words]
        if not values:
            return None
    else:
        values = np.frombuffer(values, LAYOUTS[kind]).tobytes()
    if words is None:  # inside a label, nothing may carry a class
        return kind, values, {}
    kept = {name: inert(each, None if name in LABELS else words) for name, each in attributes.items()}
    if len(values) != len(value[1]):
        kept = {}
    return kind, values, {str(name): each for name, each in kept.items() if each is not None}


def _doubles(values: Any) -> Any:
    return np.asarray(values, dtype=float)


def _encode_text(items: Sequence[Any]) -> Any:
    texts = [str(each) for each in items]
    if cut := [each for each in texts if "\0" in each]:
        raise InputError(f"R's text cannot hold the NUL character in {cut[0]!r:.80}. Remove it.")
    return "character", texts, {}


def _encode_array(array: Any) -> Any:
    if array.dtype.kind not in "biuf":
        raise InputError(f"R takes numbers, text, arrays, lists and dicts, not {array!r:.80}. Convert it first.")
    dim: Any = ("integer", np.array(array.shape, np.int32).tobytes(), {})
    attributes = {"dim": dim} if array.ndim > 1 else {}
    if array.dtype.kind == "b":
        return "logical", array.astype(np.int32).tobytes("F"), attributes
    flat = array.astype(float).flatten("F")
    flat.view(np.uint64)[np.isnan(flat)] = NA_DOUBLE_BITS
    return "double", flat.tobytes(), attributes

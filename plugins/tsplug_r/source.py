"""Writes R source: literals in which any text stays text, and calls."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug import InputError
from tsplug_r.values import Matrix, Ts


@dataclass(frozen=True)
class Code:
    """R source to put in a call as it is, such as the name of a variable."""

    text: str


def r_call(function: str, /, *positional: Any, **named: Any) -> str:
    """`function(...)` with its arguments as literals. Underscores in names become dots, and None is left out."""
    arguments = [literal(value) for value in positional]
    arguments += [f"{name.replace('_', '.')} = {literal(value)}" for name, value in named.items() if value is not None]
    return f"{function}({', '.join(arguments)})"


def literal(value: Any) -> str:
    if value is None or isinstance(value, Code):
        return value.text if value else "NULL"
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float | np.number):
        return _number(float(value))
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, Ts) and len(value.periods) > 1:
        return r_call("msts", value.values, value.periods, ts_frequency=value.frequency, start=value.start)
    if isinstance(value, Ts):
        return r_call("ts", value.values, start=value.start, frequency=value.frequency)
    if isinstance(value, Matrix):
        names = Code(r_call("list", None, list(value.columns)))
        return r_call("matrix", value.values.ravel("F"), ncol=len(value.columns), dimnames=names)
    if isinstance(value, Mapping):
        return f"list({', '.join(f'{_name(str(name))} = {literal(each)}' for name, each in value.items())})"
    if isinstance(value, np.ndarray):
        # R's console cuts a pasted line at 4,095 bytes.
        lines = textwrap.wrap(", ".join(map(_number, value.ravel().tolist())), 100, break_on_hyphens=False)
        return "c(\n" + "".join(f"  {line}\n" for line in lines) + ")"
    if isinstance(value, list | tuple):
        return r_call("c", *value)
    raise InputError(f"R cannot take the value {value!r:.80}. Use numbers, text, True or False, lists or dicts.")


def _name(name: str) -> str:
    return name if name in ("order", "period") else _quoted(name)  # as R's help spells a seasonal part


def _number(value: float) -> str:
    if math.isfinite(value):
        return repr(value).removesuffix(".0")
    return "NA" if math.isnan(value) else repr(value).replace("inf", "Inf")


def _quoted(text: str) -> str:
    plain = (each if " " <= each <= "~" and each not in '"\\' else f"\\U{{{ord(each):x}}}" for each in text)
    return f'"{"".join(plain)}"'

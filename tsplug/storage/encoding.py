"""Turns objects into JSON and binary members. Whatever JSON lacks is an object with one key, which names its kind."""

import datetime
import io
import math
from collections.abc import Mapping
from dataclasses import fields
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.summary import Departure
from tsplug.data.factors import Design
from tsplug.data.time.grids import instants
from tsplug.errors import PluginError
from tsplug.fitting.trained import Trained
from tsplug.plugin_system import registry
from tsplug.storage.records import RECORDS, WRITTEN

AS_THEY_ARE = frozenset([str, int, bool, type(None)])


class Encoder:
    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}
        self._arrays: dict[int, tuple[str, np.ndarray]] = {}  # by id, which holding the array keeps unique

    def encode(self, value: Any) -> Any:
        if (kind := type(value)) in AS_THEY_ARE or (kind is float and math.isfinite(value)):
            return value  # before the rest, as the fits of many series hold millions
        if kind is dict:
            return self._mapping(value)
        match value:
            case np.generic() if value.dtype.kind in "biufmMUS":  # first, as some are Python's floats too
                return self._scalar(value)
            case Departure():
                return {"departure": [str(value), list(value.figures)]}
            case None | bool() | int() | str():
                return value
            case float():
                return value if math.isfinite(value) else {"float": str(value)}
            case bytes():
                return {"bytes": self._member(value, "bin")}
            case list():
                return [self.encode(each) for each in value]
            case Design():
                return {"design": [[name, levels and list(levels)] for name, levels in value.terms.items()]}
            case tuple() if type(value) is tuple:
                return {"tuple": self.encode(list(value))}
            case Mapping():
                return self._mapping(value)
            case np.ndarray() if not value.dtype.hasobject and not np.ma.isMaskedArray(value):
                return {"array": self._array(value)}
            case pd.Index():
                return {"index": self._index(value)}
            case datetime.tzinfo():
                return {"zone": _zone(value)}
            case datetime.datetime() | pd.Period() | pd.Timedelta():
                return {"time": self._index(pd.Index([value]))}
            case datetime.date() | datetime.time() | UUID() | Decimal():
                return {"written": [next(name for name in WRITTEN if isinstance(value, WRITTEN[name])), str(value)]}
            case pd.Interval():
                return {"interval": self.encode([value.left, value.right, value.closed])}
            case Forecaster():
                return {"forecaster": self._forecaster(value)}
            case Trained():
                return {"trained": self._trained(value)}
        if RECORDS.get(kind.__name__) is not kind:
            raise PluginError(
                f"An object of class {kind.__name__} cannot be saved, because loading it would run code. A state must "
                "be plain data, or a dataclass that the return annotation of `learn` names; else write `pack` and "
                "`unpack`. pickle works for files that you trust."
            )
        settable = {each.name: self.encode(getattr(value, each.name)) for each in fields(value) if each.init}
        return {"record": {"class": kind.__name__, "fields": settable}}

    def _mapping(self, pairs: Mapping[Any, Any]) -> dict[str, Any]:
        return {"dict": [[self.encode(key), self.encode(each)] for key, each in pairs.items()]}

    def _member(self, data: bytes, suffix: str) -> str:
        name = f"data/{len(self.members)}.{suffix}"
        self.members[name] = data
        return name

    def _array(self, array: np.ndarray) -> str:
        if id(array) not in self._arrays:
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            self._arrays[id(array)] = self._member(buffer.getvalue(), "npy"), array
        return self._arrays[id(array)][0]

    def _scalar(self, value: np.generic) -> Any:
        if value.dtype.kind in "US":
            return self.encode(value.item())
        if value.dtype.kind in "mM":
            return {"scalar": [str(value.dtype), int(value.view(np.int64))]}
        return {"scalar": [str(value.dtype), self.encode(float(value) if value.dtype.kind == "f" else int(value))]}

    def _index(self, index: Any) -> dict[str, Any]:
        name = self.encode(index.name)
        if isinstance(index, pd.RangeIndex):
            return {"name": name, "range": [index.start, index.stop, index.step]}
        if isinstance(index, pd.PeriodIndex):
            return {"name": name, "period": index.freqstr} | self._differences(index.asi8)
        dated = {"zone": self.encode(index.tz), "step": _step(index)} if isinstance(index, pd.DatetimeIndex) else {}
        return {"name": name} | dated | self._differences(instants(index))

    def _differences(self, times: np.ndarray) -> dict[str, Any]:
        """Regular times compress to almost nothing as the differences of their bits, which lose nothing."""
        if times.dtype.kind not in "iufmM":
            raise PluginError(f"An index of {times.dtype} cannot be saved. Make it a list.")
        bits = times.view(f"i{times.itemsize}")
        return {"type": str(times.dtype), "differences": self._array(np.diff(bits, prepend=bits.dtype.type(0)))}

    def _forecaster(self, model: Forecaster) -> dict[str, Any]:
        name = registry.name_of(type(model))
        if name is None:
            raise PluginError(
                f"{model.name} cannot be saved, because no plugin registers it and so no process could load it. "
                f'Install it as a plugin, or call tsplug.register("my_model", {model.name}) before saving and loading.'
            )
        plugin = next(iter(registry.current().claims("forecasters")[name]))
        return {"name": name, "plugin": plugin, "parameters": self.encode(model.pack_parameters())}

    def _trained(self, trained: Trained) -> dict[str, Any]:
        parts = {
            "model": trained.model,
            "state": trained.model.pack(trained.state),
            "targets": trained.targets,
            "power": trained.scale.power,
            "origin": trained.origin,
            "summary": trained.summary,
            "design": trained.design,
        }
        return {name: self.encode(part) for name, part in parts.items()}


def _zone(zone: datetime.tzinfo) -> str | float:
    """The zone's name in the IANA database, or its fixed offset in seconds."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    if name is None and (offset := zone.utcoffset(None)) is not None:
        return offset.total_seconds()
    if name is None:
        raise PluginError(f"The time zone {zone} has no name to save. Convert the index, as in tz_convert('UTC').")
    return name


def _step(index: pd.DatetimeIndex) -> str | None:
    """The index's `freq`, where its name says all of it; a calendar of holidays is kept by the grid."""
    nameable = index.freq is not None and not index.freqstr.startswith("<")  # type: ignore[union-attr]
    return index.freqstr if nameable and pd.tseries.frequencies.to_offset(index.freqstr) == index.freq else None

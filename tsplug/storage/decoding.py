"""Rebuilds what the encoder wrote. Every class comes from the registry or from a fixed table, never from the file."""

import datetime
import io
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.summary import Departure, Summary
from tsplug.data.factors import Design
from tsplug.errors import InputError, PluginError
from tsplug.fitting.scale import Scale
from tsplug.fitting.trained import Trained
from tsplug.plugin_system import registry
from tsplug.storage.records import RECORDS, WRITTEN


class Decoder:
    def __init__(self, members: Mapping[str, bytes]) -> None:
        self._members = members
        self._arrays: dict[str, np.ndarray] = {}
        self._kinds: dict[str, Callable[[Any], Any]] = {
            "float": float,
            "scalar": self._scalar,
            "bytes": cache(members.__getitem__),
            "tuple": lambda items: tuple(self.decode(each) for each in items),
            "dict": lambda pairs: {self.decode(key): self.decode(each) for key, each in pairs},
            "departure": lambda content: Departure(expect(content[0], str), content[1]),
            "design": _design,
            "array": self._array,
            "index": self._index,
            "zone": _zone,
            "time": lambda index: self._index(index)[0],
            "written": lambda content: _written(*content),
            "interval": lambda content: pd.Interval(*self.decode(content)),
            "forecaster": self._forecaster,
            "trained": self._trained,
            "record": self._record,
        }

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(each) for each in node]
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        return self._kinds[kind](content)

    def _scalar(self, content: list[Any]) -> Any:
        return np.array(self.decode(content[1])).astype(_plain_type(content[0]))[()]

    def _array(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = np.lib.format.read_array(io.BytesIO(self._members[name]), allow_pickle=False)
        return self._arrays[name]

    def _index(self, content: dict[str, Any]) -> pd.Index:
        name = self.decode(content["name"])
        if "range" in content:
            return pd.RangeIndex.from_range(range(*content["range"]), name=name)
        values = self._array(content["differences"])
        values = values.cumsum(dtype=values.dtype).view(_plain_type(content["type"]))
        if "period" in content:
            return pd.PeriodIndex.from_ordinals(values, freq=content["period"], name=name)
        index: Any = pd.Index(values, name=name)
        if zone := self.decode(content.get("zone")):
            index = index.tz_localize("UTC").tz_convert(zone)
        with suppress(ValueError):  # pandas 2 and 3 differ on a day across a change of the clocks
            index = pd.DatetimeIndex(index, freq=content["step"]) if content.get("step") else index
        return index

    def _forecaster(self, content: dict[str, Any]) -> Forecaster:
        name, plugin = content["name"], content["plugin"]
        try:
            forecaster = registry.forecaster_class(name)
        except InputError as error:
            remedy = "Call tsplug.register for it" if plugin == registry.LOCAL_PLUGIN else "Install that plugin"
            raise PluginError(
                f"The file needs the model {name!r:.80} of the plugin {plugin!r:.80}, which is missing. "
                f"{remedy}, then load again; `tsplug plugins` lists those that are installed or broken."
            ) from error
        if reason := forecaster.unavailable():
            raise PluginError(f"The file needs the model {name!r}, which cannot run. {reason}")
        return forecaster.unpack_parameters(self.decode(content["parameters"]))

    def _trained(self, content: dict[str, Any]) -> Trained:
        parts = {name: self.decode(part) for name, part in content.items()}
        model, power = expect(parts["model"], Forecaster), parts["power"]
        return Trained(
            model,
            model.unpack(parts["state"]),
            expect(parts["targets"], tuple),
            Scale.with_power(model, None if power is None else checks.number("power", power)),
            checked_offset(parts["origin"]),
            _checked_summary(parts["summary"]),
            expect(parts.get("design"), tuple | None),
        )

    def _record(self, content: dict[str, Any]) -> Any:
        return RECORDS[content["class"]](**{name: self.decode(each) for name, each in content["fields"].items()})


def expect(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"a {type(value).__name__} is out of place")
    return value


def expect_all(values: Iterable[Any], kind: Any) -> None:
    for value in values:
        expect(value, kind)


def _checked_summary(summary: Summary) -> Summary:
    expect_all([expect(summary, Summary).label, summary.text or "", *summary.notes], str)
    statistics = summary.sigma2, summary.loglik, summary.aic, summary.aicc, summary.bic
    expect_all([*statistics, *summary.coef.values(), *summary.se.values()], float | int | np.number | np.ndarray)
    expect(summary.details, dict)
    return summary


def checked_offset(steps: Any) -> int:
    return checks.whole_number("An offset", steps, -(2**53), 2**53)


def _design(terms: list[Any]) -> Design:
    return Design({name: None if levels is None else tuple(expect(levels, list)) for name, levels in terms})


def _written(name: str, text: str) -> Any:
    return getattr(WRITTEN[name], "fromisoformat", WRITTEN[name])(expect(text, str))


def _plain_type(name: str) -> np.dtype:
    if (dtype := np.dtype(name)).kind not in "biufmM":
        raise TypeError(f"{dtype} is not a type of number or time")
    return dtype


def _zone(content: str | float) -> datetime.tzinfo:
    if isinstance(content, str):  # ZoneInfo takes only the database's names, and pandas 2 has its own class for them
        return pd.DatetimeTZDtype(tz=ZoneInfo(content).key).tz
    return datetime.timezone(datetime.timedelta(seconds=content))

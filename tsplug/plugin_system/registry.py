"""Looks up and lists what the plugins register."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, asdict, fields, replace
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, Any, TypeVar

from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError, PluginError, unknown_name
from tsplug.plugin_system.discovery import KINDS, LOCAL_PLUGIN, Plugin, Registry, require_offer

if TYPE_CHECKING:
    import pandas as pd

ForecasterClass = TypeVar("ForecasterClass", bound="type[Forecaster]")

# What people who know R pass to a model, and where it goes here.
R_HABITS = {
    "lambda": "R's lambda is box_cox.",
    "lambda_": "R's lambda is box_cox.",
    "xreg": "Pass it with the data, as in fit(y, xreg=X).",
    "frequency": "Pass it with the data, as in fit(y, frequency=12).",
    "h": "Pass it to the forecast, as in fit.forecast(12).",
    "level": "Pass it to the forecast, as in fit.forecast(12, level=95).",
}


@cache
def current() -> Registry:
    """The registry of this process."""
    return Registry(metadata.entry_points(group="tsplug"))


def forecaster_class(name: str) -> type[Forecaster]:
    return current().find("forecasters", name, "model")


def name_of(forecaster: type[Forecaster]) -> str | None:
    claims = current().claims("forecasters")
    return next((name for name, offers in claims.items() if forecaster in offers.values()), None)


def model(name: str, /, **parameters: Any) -> Forecaster:
    """The description of a registered model, such as `model("arima", order=(3, 0, 0))`."""
    if name == "Arima":  # the nearest name alone would give other intervals
        raise InputError("Unknown model 'Arima'. forecast::Arima is the model 'arima' with dialect='forecast'.")
    forecaster = forecaster_class(name)
    known, required = _parameter_names(forecaster)
    for given in parameters:
        if given not in known:
            if given in R_HABITS:
                raise InputError(f"{name} has no parameter {given!r}. {R_HABITS[given]}")
            raise unknown_name(f"{name} parameter", given, known)
    if absent := [each for each in required if each not in parameters]:
        raise InputError(f"{name} needs the parameter {' and '.join(absent)}.")
    return forecaster(**parameters)


def described(given: Forecaster | str) -> Forecaster:
    """A model from its description or, with every parameter at its default, from its name."""
    if isinstance(given, str):
        return model(given)
    if not isinstance(given, Forecaster):
        raise InputError(f"A model must be a description or a name, such as tsplug.model('ets'), not {given!r:.80}.")
    return given


def require_engine(forecaster: Forecaster) -> None:
    if reason := forecaster.unavailable():
        raise PluginError(f"{forecaster.name} cannot run. {reason}")


def plugin_version(forecaster: type[Forecaster]) -> dict[str, str]:
    """The version of the distribution that registers a class, by its name."""
    offers = current().claims("forecasters").get(name_of(forecaster) or "", {})
    return {each.distribution: each.version for name, each in current().plugins.items() if name in offers}


def register(name: str, forecaster: ForecasterClass) -> ForecasterClass:
    """Register a class in this process alone, as in a notebook. Registering the name again replaces the class."""
    require_offer("forecasters", name, forecaster)
    offers = current().claims("forecasters").setdefault(name, {})
    if others := [plugin for plugin in offers if plugin != LOCAL_PLUGIN]:
        raise PluginError(f"The plugin {others[0]!r} already has a model {name!r}. Choose another name.")
    offers[LOCAL_PLUGIN] = forecaster
    return forecaster


@contextmanager
def registered_for_now(forecaster: type[Forecaster]) -> Iterator[None]:
    """Give a class that has no name one, for the length of a block."""
    if name_of(forecaster) is not None:
        yield
        return
    name = f"{forecaster.__name__}@{id(forecaster):x}"
    register(name, forecaster)
    try:
        yield
    finally:
        del current().claims("forecasters")[name]


def models() -> pd.DataFrame:
    """Every model by name, with its plugin, its abilities, and whether its engine is installed."""
    import pandas as pd

    rows = [
        {
            "name": name,
            "plugin": plugin,
            **asdict(forecaster.abilities),
            "installed": forecaster.unavailable() is None,
            "summary": (inspect.getdoc(forecaster) or "").partition("\n")[0],
        }
        for name, offers in sorted(current().claims("forecasters").items())
        for plugin, forecaster in offers.items()
    ]
    return pd.DataFrame(rows).set_index("name")


def plugins() -> pd.DataFrame:
    """Every plugin by name, with its version, its models, what it lacks, and its load error."""
    import pandas as pd

    claims, *_ = map(current().claims, KINDS)  # a hook that fails does so only when it is called
    local = any(LOCAL_PLUGIN in offers for offers in claims.values())
    rows = {}
    for name, plugin in (current().plugins | ({LOCAL_PLUGIN: Plugin("", "")} if local else {})).items():
        offered = {model_name: offers[name] for model_name, offers in claims.items() if name in offers}
        if not plugin.error and (contested := [each for each in offered if len(claims[each]) > 1]):
            plugin = replace(plugin, error=f"Another plugin also claims {', '.join(map(repr, contested))}.")
        lacks = {reason for forecaster in offered.values() if (reason := forecaster.unavailable())}
        rows[name] = {**asdict(plugin), "models": sorted(offered), "missing": max(lacks, key=len, default=None)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("name")


@cache
def _parameter_names(forecaster: type[Forecaster]) -> tuple[list[str], list[str]]:
    settable = [each for each in fields(forecaster) if each.init]
    required = [each.name for each in settable if each.default is MISSING and each.default_factory is MISSING]
    return [each.name for each in settable], required

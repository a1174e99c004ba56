"""Looks up and lists what the plugins register."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, asdict, fields, replace
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, Any

from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError, PluginError, unknown_name
from tsplug.plugin_system.discovery import KINDS, LOCAL_PLUGIN, Plugin, Registry, require_offer

if TYPE_CHECKING:
    import pandas as pd


# Arguments of `fit` and `forecast`, which are easily taken for a model's.
MISPLACED = {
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
    try:
        return current().find("forecasters", name, "model")
    except InputError:
        if not (isinstance(name, str) and name in current().claims("r_functions")):
            raise
    # The nearest name alone may be another dialect, with other intervals.
    function = current().find("r_functions", name, "R function")
    implied = "".join(f" with {parameter}={value!r}" for parameter, value in function.implied.items())
    raise InputError(
        f"Unknown model {name!r}. R's {name} is the model {function.model!r}{implied}; tsplug.from_r reads R's calls."
    )


def name_of(forecaster: type[Forecaster]) -> str | None:
    claims = current().claims("forecasters")
    return next((name for name, offers in claims.items() if forecaster in offers.values()), None)


def model(name: str, /, **parameters: Any) -> Forecaster:
    """The description of a registered model, such as `model("arima", order=(3, 0, 0))`."""
    forecaster = forecaster_class(name)
    settable = [each for each in fields(forecaster) if each.init]
    known = [each.name for each in settable]
    required = [each.name for each in settable if each.default is MISSING and each.default_factory is MISSING]
    for given in parameters:
        if given not in known:
            if hint := MISPLACED.get(given) or _renamed_from_r(name, given.rstrip("_"), known):
                raise InputError(f"{name} has no parameter {given!r}. {hint}")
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


def register[ForecasterClass: type[Forecaster]](name: str, forecaster: ForecasterClass) -> ForecasterClass:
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


def _renamed_from_r(name: str, argument: str, known: list[str]) -> str | None:
    functions = [each for offers in current().claims("r_functions").values() for each in offers.values()]
    for function in functions:
        if name.endswith(function.model) and (parameter := function.parameter(argument)) in known:
            return f"R's {argument} is {parameter}." if parameter != argument else None
    return None

"""Finds the plugins and looks up what they register."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import MISSING, asdict, dataclass, fields
from functools import cache
from importlib import import_module, metadata, util
from typing import TYPE_CHECKING, Any, TypeVar

import pluggy

import tsplug
from tsplug import hooks
from tsplug.errors import InputError, PluginError, unknown_name

if TYPE_CHECKING:
    import pandas as pd

    from tsplug.forecaster import Forecaster

ForecasterClass = TypeVar("ForecasterClass", bound="type[Forecaster]")
LOCAL_PLUGIN = "local"


@dataclass
class Plugin:
    """Where a plugin comes from, and why it failed if it did."""

    distribution: str
    version: str
    error: str | None = None


class Registry:
    """The loaded plugins. A broken one is recorded, and the rest work."""

    def __init__(self, entry_points: Iterable[metadata.EntryPoint]) -> None:
        self.manager = pluggy.PluginManager("tsplug")
        self.manager.add_hookspecs(hooks)
        self.plugins = {"core": Plugin("tsplug", tsplug.__version__)}
        self.manager.register(import_module("tsplug.builtin"), "core")
        self._claims: dict[str, dict[str, dict[str, Any]]] = {}
        self._lock = threading.RLock()
        for entry in entry_points:
            self._load(entry)

    def _load(self, entry: metadata.EntryPoint) -> None:
        plugin = Plugin(entry.dist.name, entry.dist.version) if entry.dist else Plugin("", "")
        name = f"{entry.name} ({plugin.distribution})" if entry.name in self.plugins else entry.name
        self.plugins[name] = plugin
        try:
            self.manager.register(entry.load(), name)
            self.manager.check_pending()
        except (Exception, SystemExit) as error:
            plugin.error = f"{type(error).__name__}: {error}"
            if self.manager.has_plugin(name):
                self.manager.unregister(name=name)

    def claims(self, kind: str) -> dict[str, dict[str, Any]]:
        """For each name of a kind (forecasters, datasets or commands), what each plugin offers under it."""
        with self._lock:
            if kind not in self._claims:
                self._claims[kind] = self._collect(kind)
            return self._claims[kind]

    def _collect(self, kind: str) -> dict[str, dict[str, Any]]:
        claims: dict[str, dict[str, Any]] = {}
        for hook in getattr(self.manager.hook, f"tsplug_{kind}").get_hookimpls():
            try:
                offered = dict(hook.function())
                if kind == "forecasters":
                    for each in offered.values():
                        _require_forecaster_class(each)
            except Exception as error:
                self.plugins[hook.plugin_name].error = f"{type(error).__name__}: {error}"
                continue
            for name, value in offered.items():
                claims.setdefault(name, {})[hook.plugin_name] = value
        return claims

    def find(self, kind: str, name: str, noun: str) -> Any:
        """The one thing registered under `name`."""
        offers = self.claims(kind).get(name) if isinstance(name, str) else None
        if offers is None:
            failures = "".join(
                f" The plugin {plugin!r} failed to load: {each.error}."
                for plugin, each in self.plugins.items()
                if each.error
            )
            raise InputError(f"{unknown_name(noun, name, sorted(self.claims(kind)))}{failures}")
        if len(offers) > 1:
            raise PluginError(
                f"The plugins {' and '.join(map(repr, offers))} each claim the {noun} {name!r}. Uninstall all but one."
            )
        return next(iter(offers.values()))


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
    forecaster = forecaster_class(name)
    known, required = _parameter_names(forecaster)
    for given in parameters:
        if given not in known:
            raise unknown_name(f"{name} parameter", given, known)
    if absent := [each for each in required if each not in parameters]:
        raise InputError(f"{name} needs the parameter {' and '.join(absent)}.")
    return forecaster(**parameters)


def described(given: Forecaster | str) -> Forecaster:
    """A model from its description or, with every parameter at its default, from its name."""
    if isinstance(given, str):
        return model(given)
    if not isinstance(given, tsplug.Forecaster):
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
    _require_forecaster_class(forecaster)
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

    claims = current().claims("forecasters")
    rows = {}
    for name, plugin in current().plugins.items():
        offered = {model_name: offers[name] for model_name, offers in claims.items() if name in offers}
        lacks = {reason for forecaster in offered.values() if (reason := forecaster.unavailable())}
        rows[name] = {**asdict(plugin), "models": sorted(offered), "missing": " ".join(sorted(lacks)) or None}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("name")


@cache
def missing_modules(modules: tuple[str, ...], extra: str | None) -> str | None:
    """What to run if any of `modules` is not installed."""
    absent = " ".join(module for module in modules if util.find_spec(module) is None)
    if not absent:
        return None
    remedy = f'pip install ".[{extra}]" in the tsplug folder' if extra else f"pip install {absent}"
    return f"Not installed: {absent}. Run: {remedy}."


@cache
def _parameter_names(forecaster: type[Forecaster]) -> tuple[list[str], list[str]]:
    settable = [each for each in fields(forecaster) if each.init]
    required = [each.name for each in settable if each.default is MISSING and each.default_factory is MISSING]
    return [each.name for each in settable], required


def _require_forecaster_class(candidate: Any) -> None:
    if not (isinstance(candidate, type) and issubclass(candidate, tsplug.Forecaster)):
        raise PluginError(f"{candidate!r} is not a subclass of tsplug.Forecaster.")
    if inspect.isabstract(candidate):
        raise PluginError(f"{candidate.__name__} must define {' and '.join(sorted(candidate.__abstractmethods__))}.")

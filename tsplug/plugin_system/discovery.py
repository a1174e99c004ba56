"""Loads the plugins, each under its own guard, and collects what their hooks offer."""

import inspect
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module, metadata
from typing import Any

import pluggy

import tsplug
from tsplug.contract import hooks
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError, PluginError, unknown_name

KINDS = ("forecasters", "datasets", "warm_ups", "commands", "r_functions", "r_fits")
LOCAL_PLUGIN = "local"  # what `tsplug.register` adds
NO_HOOKS = "It implements no hook. Mark its tsplug_forecasters with @tsplug.hookimpl."

Claims = dict[str, dict[str, Any]]  # by name, then by plugin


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
        self._claims: dict[str, Claims] = {}
        self._hookless: dict[str, metadata.EntryPoint] = {}
        self._lock = threading.RLock()
        for entry in entry_points:
            plugin = Plugin(entry.dist.name, entry.dist.version) if entry.dist else Plugin("", "")
            taken = entry.name in self.plugins or entry.name == LOCAL_PLUGIN
            name = f"{entry.name} ({plugin.distribution})" if taken else entry.name
            self.plugins[name] = plugin
            self._load(name, entry)

    def claims(self, kind: str) -> Claims:
        """For each name of one of the KINDS, what each plugin offers under it."""
        with self._lock:
            # A plugin that uses tsplug while it is being imported was seen before its hooks were defined.
            for name in list(self._hookless):
                self._load(name, self._hookless.pop(name))
            if kind not in self._claims:
                self._claims[kind] = {}
                for name in self.plugins:
                    self._collect(kind, name)
            return self._claims[kind]

    def find(self, kind: str, name: str, noun: str) -> Any:
        """The one thing registered under `name`."""
        offers = self.claims(kind).get(name) if isinstance(name, str) else None
        if offers is None:
            failures = "".join(
                f" The plugin {plugin!r} failed to load: {each.error.rstrip('.')}."
                for plugin, each in self.plugins.items()
                if each.error
            )
            raise InputError(f"{unknown_name(noun, name, sorted(self.claims(kind)))}{failures}")
        if len(offers) > 1:
            raise PluginError(
                f"The plugins {' and '.join(map(repr, offers))} each claim the {noun} {name!r}. Uninstall all but one."
            )
        return next(iter(offers.values()))

    def _load(self, name: str, entry: metadata.EntryPoint) -> None:
        plugin = self.plugins[name]
        try:
            loaded = entry.load()
            self.manager.register(loaded, name)
            self.manager.check_pending()  # pluggy reports a misspelt hook only when asked
            plugin.error = None if self.manager.get_hookcallers(loaded) else NO_HOOKS
        except (Exception, SystemExit) as error:
            plugin.error = f"{type(error).__name__}: {error}"
        if plugin.error is None:
            for kind in list(self._claims):
                self._collect(kind, name)
        elif self.manager.has_plugin(name):
            self.manager.unregister(name=name)
        if plugin.error == NO_HOOKS:
            self._hookless[name] = entry

    def _collect(self, kind: str, plugin: str) -> None:
        """Calling the hook through pluggy would stop at the first plugin that raises, and would not say whose it is."""
        for hook in getattr(self.manager.hook, f"tsplug_{kind}").get_hookimpls():
            if hook.plugin_name != plugin:
                continue
            try:
                offered = dict(hook.function())
                for name, value in offered.items():
                    require_offer(kind, name, value)
            except (Exception, SystemExit) as error:
                self.plugins[plugin].error = f"{type(error).__name__}: {error}"
                continue
            for name, value in offered.items():
                self._claims[kind].setdefault(name, {})[plugin] = value


def require_offer(kind: str, name: Any, value: Any) -> None:
    if not (isinstance(name, str) and name):
        raise PluginError(f"A name must be text, not {name!r}.")
    if kind != "forecasters":
        if not callable(value):
            raise PluginError(f"{name!r} must be registered as a function, not as a {type(value).__name__}.")
    elif not (isinstance(value, type) and issubclass(value, Forecaster)):
        raise PluginError(f"{value!r} is not a subclass of tsplug.Forecaster. Register the class itself.")
    elif inspect.isabstract(value):
        raise PluginError(f"{value.__name__} must define {' and '.join(sorted(value.__abstractmethods__))}.")

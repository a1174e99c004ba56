"""The map between an R function and the model that reproduces it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from typing import Any

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import History
from tsplug.errors import InputError, unknown_name
from tsplug.plugin_system import registry
from tsplug.spelling.r_syntax import Argument, Call, Expression, Named, read_call

DOTS = "..."
EMPTY = Expression("")
ALWAYS_RENAMED = {"lambda": "box_cox"}  # a keyword of Python
# What goes to `fit` or `forecast` here, unless the model has a parameter of that name.
OF_DATA_OR_FORECAST = ("xreg", "newxreg", "h", "n.ahead", "level", "fan", "PI", "simulate", "bootstrap", "npaths")


@dataclass(frozen=True, eq=False)
class RFunction:
    """An R function whose arguments, with underscores for dots, are the parameters of a model.

    `usage` lists the arguments in R's order, the series first: "stats::f(x, kind = c('a', 'b'), kappa = 1e6, ...)".
    A default of several words gives the choices, which may be abbreviated. An argument that the model lacks is taken
    only at its default. Where names are not enough, override `to_model` and `to_arguments`.
    """

    usage: str
    model: str
    _: KW_ONLY
    dots: tuple[str, ...] = ()  # the usages of the functions that `...` goes on to, without their series
    renamed: Mapping[str, str] = field(default_factory=dict)  # from R's name to the model's
    implied: Mapping[str, Any] = field(default_factory=dict)  # parameters that the function itself stands for
    idle: tuple[str, ...] = ()  # arguments that change no number

    def __call__(self, arguments: Iterable[Argument], history: History | None = None) -> Forecaster:
        """The model that a call describes. Without its `history`, an argument that depends on the data is refused."""
        given = self.matched(arguments)
        series = [given.pop(name) for name in self.series if name in given]
        if literal := [each for each in series if not isinstance(each, Expression)]:
            raise InputError(
                f"The first argument of {self.name} is the series, and {literal[0]!r:.60} cannot be that. "
                f"Begin with a name, as in {self.name}(y, ...), or name each argument."
            )
        return self.to_model(given, history)

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0].rpartition(":")[2]

    @property
    def package(self) -> str:
        return self.usage.partition("(")[0].partition(":")[0]

    @property
    def series(self) -> tuple[str, ...]:
        """The arguments that hold the series. The forecast package takes x for y."""
        first, *others = self._formals[0]
        return (first, "x") if first == "y" and "x" in others else (first,)

    def parameter(self, argument: str) -> str:
        """The model's name for one of R's arguments."""
        return self.renamed.get(argument) or ALWAYS_RENAMED.get(argument) or argument.replace(".", "_")

    def matched(self, arguments: Iterable[Argument]) -> dict[str, Any]:
        """The arguments by their full names, as R matches them. Those that nothing takes are under "..."."""
        given: dict[str, Any] = {}
        rest = list(arguments)
        for formals in self._formals:
            found, rest = _matched(self.name, list(formals), rest)
            given |= {name: _chosen(value, formals[name]) for name, value in found.items() if value != EMPTY}
            if DOTS not in formals:
                break
        return given | ({DOTS: rest} if (rest := [each for each in rest if each.value != EMPTY]) else {})

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        """The model, from the matched arguments but the series. An override passes on `parameters` of its own."""
        settable = {each.name: each for each in fields(registry.forecaster_class(self.model)) if each.init}
        defaults = {name: default for formals in self._formals for name, default in formals.items()}
        for name, value in given.pop(DOTS, ()):
            if name is None:
                raise InputError(f"{self.name} has no place for the argument {_spelt(value):.60}. Give it a name.")
            raise unknown_name(f"{self.name} argument", name, [each for each in defaults if each != DOTS])
        for name, value in given.items():
            parameter = self.parameter(name)
            if name in self.idle or value is None or (name in OF_DATA_OR_FORECAST and parameter not in settable):
                continue
            if parameter not in settable:
                if value != (defaults[name][0] if _are_choices(defaults[name]) else defaults[name]):
                    raise InputError(f"tsplug cannot reproduce {name} = {_spelt(value):.60} of {self.name}.")
            elif not (isinstance(value := self.literal(name, value), float) and math.isnan(value)):
                is_flag = isinstance(settable[parameter].default, bool) and value in (0, 1)
                parameters[parameter] = bool(value) if is_flag else value
        return registry.model(self.model, **{**self.implied, **parameters})

    def to_arguments(self, model: Forecaster, history: History) -> dict[str, Any]:
        """The other direction: R's arguments for a model, of which those that are None are to be left out."""
        return self.by_r_names(model.parameters)

    def by_r_names(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Parameters under the names of R's arguments, without those that the function lacks."""
        known = {self.parameter(name): name for formals in self._formals for name in formals}
        return {known[parameter]: value for parameter, value in parameters.items() if parameter in known}

    def literal(self, name: str, value: Any) -> Any:
        """The value of an argument that must be written out, without the names that a vector may have."""
        if isinstance(value, Expression):
            raise InputError(f"{name} = {value.text:.60} of {self.name} is not a literal value, such as c(0, 1, 1).")
        if isinstance(value, Named):
            return tuple(value.values()) if len(value) > 1 else next(iter(value.values()))
        return value

    @cached_property
    def _formals(self) -> list[dict[str, Any]]:
        return [
            {name or value.text: value if name else EMPTY for name, value in read_call(usage).arguments}
            for usage in (self.usage, *self.dots)
        ]


def r_functions() -> dict[str, RFunction]:
    """The R functions that the plugins map, by name."""
    return {name: r_function(name) for name in registry.current().claims("r_functions")}


def r_function(name: str) -> RFunction:
    """The map of an R function, whose name may have its package."""
    package, _, name = name.replace(":::", "::").rpartition("::")
    function = registry.current().find("r_functions", name, "R function")
    if package not in ("", function.package):
        raise InputError(f"tsplug knows {function.package}::{name}, and not {package}::{name}.")
    return function


def from_r(call: str | Call) -> Forecaster:
    """The model that an R call describes, such as "Arima(y, c(0,1,1), lambda=0)". It needs no R, and runs nothing.

    The series, `xreg`, `h` and `level` are no part of a model: pass them to `fit` and `forecast`.
    """
    if not isinstance(call, str | Call):
        raise InputError(f"from_r takes the text of an R call, such as 'ets(y)', not {call!r:.80}.")
    function, arguments = read_call(call) if isinstance(call, str) else call
    return r_function(function)(arguments)


def _matched(function: str, formals: list[str], arguments: Sequence[Argument]) -> tuple[dict[str, Any], list[Argument]]:
    """By whole name, then by the start of a name, then by position (R Language Definition, 4.3.2)."""
    before_dots = formals[: formals.index(DOTS)] if DOTS in formals else formals
    named = {each.name for each in arguments}
    found: dict[str, Any] = {}
    rest = []
    for name, value in arguments:
        partly = [each for each in before_dots if name and each.startswith(name) and each not in named]
        candidates = [name] if name in formals and name != DOTS else partly
        if len(candidates) > 1:
            raise InputError(f"The argument {name!r} of {function} may be {' or '.join(candidates)}. Write it in full.")
        if not candidates:
            rest.append(Argument(name, value))
        elif candidates[0] in found:
            raise InputError(f"The argument {candidates[0]!r} of {function} is given twice. Give it once.")
        else:
            found[str(candidates[0])] = value
    free, left = [each for each in before_dots if each not in found], []
    for argument in rest:
        if argument.name is None and free:
            found[free.pop(0)] = argument.value
        else:
            left.append(argument)
    return found, left


def _are_choices(default: Any) -> bool:
    return isinstance(default, tuple) and isinstance(default[0], str)


def _chosen(value: Any, default: Any) -> Any:
    """As R's `match.arg`."""
    if not _are_choices(default):
        return value
    if value == default:
        return default[0]
    begun = [each for each in default if isinstance(value, str) and each.startswith(value)]
    return begun[0] if len(begun) == 1 else value


def _spelt(value: Any) -> str:
    if isinstance(value, tuple):
        return f"c({', '.join(map(_spelt, value))})"
    if isinstance(value, dict):
        return f"list({', '.join(f'{name} = {_spelt(each)}' for name, each in value.items())})"
    return value.text if isinstance(value, Expression) else str(value).upper() if type(value) is bool else repr(value)

"""Writes a port as a Python script and a file of data. The R script's text reaches it only as data or in comments."""

import builtins
import json
import keyword
import math
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields
from typing import Any

from tsplug import Forecaster
from tsplug_r.porting.recipes import Fitting, Forecasting
from tsplug_r.porting.result import Line, Port
from tsplug_r.porting.steps import Step

WIDTH = 116
TAKEN = ("json", "Path", "tsplug", "data", "each", *keyword.kwlist, *dir(builtins))
OPENING = """\
# Ported by tsplug from {script}. It needs no R.
import json
from pathlib import Path

import tsplug

data = json.loads(Path(__file__).with_name({data}).read_text())
"""


def python_script(port: Port, data_file: str) -> tuple[str, str]:
    """The script, and the JSON that it reads from `data_file` in its own folder."""
    writer = _Writer()
    blocks = [writer.block(steps) for steps in _alike(port.steps)]
    closing = [_comment(port.stopped) + "\n"] if port.stopped else []
    opening = OPENING.format(script=_literal(port.script.name), data=_literal(data_file))
    entries = ",\n".join(f"{json.dumps(name)}: {_json(value)}" for name, value in writer.data.items())
    return "\n".join([opening + "".join(writer.definitions), *blocks, *closing]), f"{{\n{entries}\n}}\n"


def _alike(steps: Sequence[Step]) -> list[list[Step]]:
    """The calls of one line that one statement can stand for. Each group follows those that it builds on."""
    groups: dict[Any, list[Step]] = {}
    made_by: dict[Fitting | None, Any] = {}
    for step in steps:
        fitting, forecasting = step.fitting, step.forecasting
        source = fitting.source if fitting else forecasting.fitting if forecasting else None
        inner = [each for each in fitting.model.parameters.values() if isinstance(each, Forecaster)] if fitting else []
        key = (
            step.place,
            step.function,
            fitting and (fitting.how, fitting.model.name, bool(fitting.xreg), repr(inner)),
            forecasting and (bool(forecasting.xreg), *forecasting.options),
            made_by.get(source),
        )
        groups.setdefault(key, []).append(step)
        if fitting:
            made_by[fitting] = id(groups[key])
    return list(groups.values())


class _Writer:
    def __init__(self) -> None:
        self.data: dict[str, Any] = {}
        self.definitions: list[str] = []
        self._taken = set(TAKEN)
        self._defined: dict[str, str] = {}  # variables of data, by their content
        self._fits: dict[Fitting, tuple[str, int | None, str]] = {}  # the variable, the place in it, and the attribute
        self._rows: list[dict[str, Any]] = []  # what varies among the calls of the present block

    def block(self, steps: list[Step]) -> str:
        first, line, is_loop = steps[0], Line(steps), len(steps) > 1
        heading = f"Line {first.place}{f', {len(steps):,} calls' * is_loop}: {first.place.source}"
        lines = [_comment(each) for each in (heading, *line.remarks)]
        if first.fitting or first.forecasting:
            self._rows = [{} for _ in steps]
            code = self._expression(steps)
            name = self._name(first.place.target, "forecast" if first.forecasting else "fit")
            if is_loop:
                self.data[name] = self._rows
                code = f"[\n    {code}\n    for each in data[{_literal(name)}]\n]"
            lines.append(f"{name} = {code}")
            if first.forecasting:
                shown = f'print("{name}:", {"each" if is_loop else name}.to_frame().to_string(), sep="\\n")'
                lines.append(f"for each in {name}:\n    {shown}" if is_loop else shown)
            for place, step in enumerate(steps):
                if step.fitting:
                    self._fits[step.fitting] = name, place if is_loop else None, ".fit" * bool(step.forecasting)
        return "".join(f"{each}\n" for each in lines)

    def _expression(self, steps: list[Step]) -> str:
        fittings = [step.fitting for step in steps if step.fitting]
        forecastings = [step.forecasting for step in steps if step.forecasting]
        fit = self._fit(fittings) if fittings else self._earlier([each.fitting for each in forecastings])
        return f"{fit}.forecast({self._forecast(forecastings)})" if forecastings else fit

    def _fit(self, fittings: list[Fitting]) -> str:
        first = fittings[0]
        y = self._table("y", [each.y.arguments for each in fittings], first.y.name, "tsplug.ts(**{})")
        xreg = f", xreg={self._table('xreg', [each.xreg for each in fittings])}" if first.xreg else ""
        if first.how in ("apply", "restart"):
            source = self._earlier([each.source for each in fittings])
            return f"{source}.apply({y}{'.to_numpy()' * (first.how == 'restart')}{xreg})"
        models = [each.model for each in fittings]
        names = dict.fromkeys(name for model in models for name in _changed(model))
        parameters = {name: [model.parameters[name] for model in models] for name in names}
        if first.how == "components":
            earlier = f", components={self._earlier([each.source for each in fittings])}"
            parameters = {name: parameters[name] for name in ("biasadj", "npaths", "seed") if name in parameters}
        else:
            earlier = ""
        return f"tsplug.model({_literal(first.model.name)}{earlier}{self._keywords(parameters)}).fit({y}{xreg})"

    def _forecast(self, forecastings: list[Forecasting]) -> str:
        first = forecastings[0]
        xreg = f", xreg={self._table('newxreg', [each.xreg for each in forecastings])}" if first.xreg else ""
        options = {name: [each.options[name] for each in forecastings] for name in first.options}
        return self._slot("h", [each.h for each in forecastings], _literal) + xreg + self._keywords(options)

    def _earlier(self, fittings: Sequence[Any]) -> str:
        (name, first, attribute), places = self._fits[fittings[0]], [self._fits[each][1] for each in fittings]
        return name + ("" if first is None else f"[{self._slot('fit', places, _literal)}]") + attribute

    def _keywords(self, values: dict[str, list[Any]]) -> str:
        return "".join(f", {name}={self._slot(name, each, _literal)}" for name, each in values.items())

    def _table(self, role: str, values: list[Any], name: str = "", form: str = "{}") -> str:
        def variable(value: Any) -> str:
            if (content := _json(value)) not in self._defined:
                self._defined[content] = defined = self._name(name, role)
                self.data[defined] = value
                self.definitions.append(f"{defined} = {form.format(f'data[{_literal(defined)}]')}\n")
            return self._defined[content]

        return self._slot(role, values, variable, form)

    def _slot(self, name: str, values: list[Any], constant: Callable[[Any], str], form: str = "{}") -> str:
        """Code for a value: written out if all the calls share it, and otherwise read from the data."""
        if isinstance(values[0], Forecaster) or all(_json(each) == _json(values[0]) for each in values[1:]):
            return constant(values[0])
        for row, value in zip(self._rows, values, strict=True):
            row[name] = value
        return form.format(f"each[{_literal(name)}]")

    def _name(self, wanted: str, fallback: str) -> str:
        stem = wanted.replace(".", "_")
        name = stem = stem if re.fullmatch(r"[A-Za-z]\w{0,40}", stem, re.ASCII) and stem not in TAKEN else fallback
        count = 1
        while name in self._taken:
            name = f"{stem}_{(count := count + 1)}"
        self._taken.add(name)
        return name


def _changed(model: Forecaster) -> list[str]:
    defaults = {each.name: each.default for each in fields(model)}
    return [name for name, value in model.parameters.items() if defaults[name] is MISSING or value != defaults[name]]


def _literal(value: Any) -> str:
    if isinstance(value, Forecaster):
        parameters = "".join(f", {name}={_literal(value.parameters[name])}" for name in _changed(value))
        return f"tsplug.model({_literal(value.name)}{parameters})"
    return json.dumps(value) if isinstance(value, str) and value.isascii() else ascii(value)


def _json(value: Any) -> str:
    return json.dumps(value, default=lambda array: [None if math.isnan(each) else each for each in array.tolist()])


def _comment(text: str) -> str:
    words = "".join(each if each.isprintable() else " " for each in text)
    return "\n".join(f"# {line}" for line in textwrap.wrap(words, WIDTH, max_lines=4, placeholder=" ..."))

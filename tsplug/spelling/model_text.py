"""Reads a model as the command line spells it, such as "arima(order=(0,1,1))". Nothing in the text is run."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import tsplug
from tsplug.errors import InputError, TsplugError
from tsplug.plugin_system import registry

if TYPE_CHECKING:
    from tsplug.contract.forecaster import Forecaster

MAX_CHARACTERS = 10_000
EXAMPLE = "such as \"arima(order=(0,1,1), method='CSS')\""
FROM_R = {"TRUE": "True", "T": "True", "FALSE": "False", "F": "False", "NULL": "None", "NA": "None"}
HINTS = (
    (r"\blambda\s*=", "R's lambda is box_cox here."),
    (r"\w\.\w+\s*=", "Parameters have underscores where R has dots, as in include_mean."),
    (r"[\u2018\u2019\u201c\u201d]", "Use straight quotes."),
)


def parse_model(text: str) -> Forecaster:
    """The model that `text` names. Its parameters are literals, or models and transforms in the same spelling."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The model text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    name, bracket, parameters = text.strip().partition("(")
    source = f"model({parameters}" if bracket else "model()"  # a registered name need not be a Python name
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(source, mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise SyntaxError("it goes on after its closing bracket")
        return _built(name.strip(), call, partial(registry.model, name.strip()))
    except TsplugError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = next((hint for pattern, hint in HINTS if re.search(pattern, text)), f"Write a model {EXAMPLE}.")
        cause = getattr(error, "msg", None) or "it is malformed or nested too deeply"
        raise InputError(f"Cannot read the model {text!r:.200}: {cause.rstrip('.?')}. {hint}") from None


def _built(name: str, call: ast.Call, build: Callable[..., Any]) -> Any:
    if call.args or any(each.arg is None for each in call.keywords):
        raise InputError(f"Each parameter of {name} needs its name, {EXAMPLE}.")
    parameters = {str(each.arg): _value(each.value) for each in call.keywords}
    if len(parameters) < len(call.keywords):
        raise InputError(f"A parameter of {name} is given twice. Give each once.")
    try:
        return build(**parameters)
    except TsplugError:
        raise
    except Exception as error:  # a plugin need not check the types of its parameters
        raise InputError(f"{name} cannot take those parameters: {error}. Check their names and types.") from error


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Call(func=ast.Name(id="c"), args=parts):
            raise InputError(f"Write R's c(...) as a tuple: ({', '.join(map(ast.unparse, parts)):.100}).")
        case ast.Call(func=ast.Name() | ast.Attribute()):
            name = ast.unparse(node.func)
            return _built(name, node, tsplug.transforms.BY_NAME.get(name) or partial(registry.model, name))
        case ast.Tuple(elts=parts):
            return tuple(map(_value, parts))
        case ast.List(elts=parts):
            return list(map(_value, parts))
        case ast.Dict(keys=keys, values=parts) if all(isinstance(key, ast.Constant) for key in keys):
            return {ast.literal_eval(key): _value(part) for key, part in zip(keys, parts, strict=True) if key}
        case ast.Name(id=word):
            if word.upper() in FROM_R or word.upper() == "NONE":
                raise InputError(f"Write {word} as {FROM_R.get(word.upper(), 'None')}.")
            raise InputError(f"Text needs quotes, as in '{word}', and a model needs brackets, as in {word}().")
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"{ast.unparse(node)!r:.100} is not a plain value. Write a number, text or list.") from None

"""Reads a model as the command line spells it, such as "arima(order=(0,1,1))". Nothing in the text is run."""

import ast
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from tsplug import transforms
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError, TsplugError, warn
from tsplug.plugin_system import registry
from tsplug.spelling.r_map import OF_DATA_OR_FORECAST, from_r, r_function
from tsplug.spelling.r_syntax import MAX_CHARACTERS, read_call

CONSTANTS = {"TRUE": "True", "FALSE": "False", "NONE": "None", "NULL": "None"}
EXAMPLE = "such as \"arima(order=(0,1,1), method='CSS')\""
MARK_OF_R = re.compile(r"\b(c|list)\(|\b(TRUE|FALSE|NULL)\b|\blambda\s*=|\w\.\w+\s*=|\(\s*[A-Za-z][\w.$]*\s*[,)~]")
MARK_OF_PYTHON = re.compile(r"\b(True|False|None)\b|\w_\w+\s*=|=\s*[(\[{]")


def parse_model(text: str) -> Forecaster:
    """The model that `text` names, in tsplug's spelling or else in R's."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The model text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    name, bracket, parameters = text.strip().partition("(")
    name, claims = name.strip(), registry.current().claims
    is_in_r = name.rpartition(":")[2] in claims("r_functions")
    if name in claims("forecasters") or not is_in_r:
        try:
            return _in_own_spelling(text, name, parameters if bracket else ")")
        except InputError as error:
            is_marked_r = is_in_r and MARK_OF_R.search(text)
            if is_marked_r and MARK_OF_PYTHON.search(text):
                raise InputError(f"{error} Write it all in tsplug's spelling, or all in R's.") from None
            if not (is_marked_r or (is_in_r and _reads_in_r(text))):
                raise
    return _in_r_spelling(text if bracket else f"{name}()")


def _reads_in_r(text: str) -> bool:
    with suppress(InputError):
        return bool(from_r(text))
    return False


def _in_r_spelling(text: str) -> Forecaster:
    """The command has its own data and options, so what the call says of those must not pass in silence."""
    call = read_call(text)
    model, function = from_r(call), r_function(call.function)
    for name, value in function.matched(call.arguments).items():
        if name in function.series and not re.fullmatch(r"[\w.$]+", value.text):
            raise InputError(f"The command cannot compute {value.text:.60}. Put that in the data, and write y here.")
        if name in OF_DATA_OR_FORECAST and name not in model.parameters:
            warn(f"{name} in the R call is no part of the model. The command's options set it.")
    return model


def _in_own_spelling(text: str, name: str, parameters: str) -> Forecaster:
    """Its parameters are literals, or models and transforms in the same spelling."""
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(f"model({parameters}", mode="eval").body  # a registered name need not be a Python name
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise SyntaxError("it goes on after its closing bracket")
        return _built(name, call, partial(registry.model, name))
    except TsplugError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = "Use straight quotes." if re.search("[\u2018\u2019\u201c\u201d]", text) else f"Write a model {EXAMPLE}."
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
            raise InputError(f"Write c(...) as a tuple here: ({', '.join(map(ast.unparse, parts)):.100}).")
        case ast.Call(func=ast.Name() | ast.Attribute()):
            name = ast.unparse(node.func)
            return _built(name, node, transforms.BY_NAME.get(name) or partial(registry.model, name))
        case ast.Tuple(elts=parts):
            return tuple(map(_value, parts))
        case ast.List(elts=parts):
            return list(map(_value, parts))
        case ast.Dict(keys=keys, values=parts) if all(isinstance(key, ast.Constant) for key in keys):
            return {ast.literal_eval(key): _value(part) for key, part in zip(keys, parts, strict=True) if key}
        case ast.Name(id=word):
            if constant := CONSTANTS.get(word.upper()):
                raise InputError(f"Write {word} as {constant}.")
            raise InputError(f"Text needs quotes, as in '{word}', and a model needs brackets, as in {word}().")
    try:
        return ast.literal_eval(node)
    except ValueError, TypeError, OverflowError:
        raise InputError(f"{ast.unparse(node)!r:.100} is not a plain value. Write a number, text or list.") from None

"""Reads one R call. Literal arguments become Python values, and any other is kept as text; nothing is run."""

import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from tsplug.errors import InputError

MAX_CHARACTERS = 10_000
MAX_DEPTH = 20
MAX_VALUES = 10_000  # of one vector
NAME = r"(?:[^\W\d_]|\.(?![0-9]))[\w.]*"
TOKEN = re.compile(
    rf"""(?P<blank>\s+|\#[^\n]*)
    |(?P<number>(?:0[xX][0-9a-fA-F]{{1,15}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
    |(?P<name>{NAME}(?::::?{NAME})?|`[^`\\]+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<sign><-|[=!<>]=|%[^%\n]*%|[-+*/^:~$@!<>&|=,;()\[\]{{}}\\_])""",
    re.VERBOSE | re.DOTALL,
)
CLOSING = {"(": ")", "[": "]", "{": "}"}
CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None, "Inf": math.inf}
CONSTANTS |= dict.fromkeys(("NA", "NA_real_", "NA_integer_", "NaN"), math.nan)


@dataclass(frozen=True)
class Expression:
    """An argument that is not a literal, such as the name of a series."""

    text: str


class Named(dict[str, Any]):
    """A vector with names, such as `c(p = 0, d = 1, q = 1)`. A `list` with names is a plain dict."""


class Argument(NamedTuple):
    name: str | None
    value: Any  # NA is NaN, and a vector a tuple; an argument left empty is Expression("")


class Call(NamedTuple):
    function: str  # with its package, if that was written
    arguments: tuple[Argument, ...]


class _Node(NamedTuple):
    """A token, or a pair of brackets with the nodes between them."""

    kind: str
    text: str
    start: int
    inner: tuple[_Node, ...] = ()


class _NotLiteral(Exception):
    pass


def read_call(text: str) -> Call:
    """The call in `text`, which may be assigned to a name."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The R call has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    nodes = _nodes(text)
    if len(nodes) > 2 and nodes[0].kind == "name" and nodes[1].text in ("<-", "="):
        nodes = nodes[2:]
    if [node.kind for node in nodes] != ["name", "("]:
        raise _unreadable(text, "it is not one call, such as Arima(y, order = c(0, 1, 1))")
    arguments = []
    for name, parts in _split(nodes[1]):
        try:
            arguments.append(Argument(name, _literal(parts)))
        except _NotLiteral, ArithmeticError:
            source = text[parts[0].start : parts[-1].start + len(parts[-1].text)] if parts else ""
            arguments.append(Argument(name, Expression(source)))
    return Call(nodes[0].text.strip("`"), tuple(arguments))


def _unreadable(text: str, cause: str) -> InputError:
    return InputError(f"Cannot read the R call {text!r:.200}: {cause}.")


def _nodes(text: str) -> list[_Node]:
    levels: list[list[_Node]] = [[]]
    opened: list[int] = []
    at = 0
    while at < len(text):
        if not (token := TOKEN.match(text, at)):
            quote = text[at] in "\"'`"
            raise _unreadable(text, "a quote is never closed" if quote else f"R has no use for {text[at]!r}")
        if token[0] in CLOSING:
            if len(opened) == MAX_DEPTH:
                raise _unreadable(text, "it is nested too deeply")
            opened.append(at)
            levels.append([])
        elif token[0] in CLOSING.values():
            if not opened or CLOSING[text[opened[-1]]] != token[0]:
                raise _unreadable(text, f"its {token[0]!r} closes nothing")
            start, inner = opened.pop(), levels.pop()
            levels[-1].append(_Node(text[start], text[start : at + 1], start, tuple(inner)))
        elif token.lastgroup != "blank":
            levels[-1].append(_Node(str(token.lastgroup), token[0], at))
        at = token.end()
    if opened:
        raise _unreadable(text, f"its {text[opened[-1]]!r} is never closed")
    return levels[0]


def _split(brackets: _Node) -> list[tuple[str | None, list[_Node]]]:
    """The name, if any, and the nodes of each argument."""
    pieces: list[list[_Node]] = [[]]
    for node in brackets.inner:
        if node.text == ",":
            pieces.append([])
        else:
            pieces[-1].append(node)
    return [
        (piece[0].text.strip("`\"'"), piece[2:])
        if len(piece) > 1 and piece[0].kind in ("name", "text") and piece[1].text == "="
        else (None, piece)
        for piece in (pieces if brackets.inner else [])
    ]


def _literal(nodes: list[_Node]) -> Any:
    match nodes:
        case [_Node("name", word)] if word in CONSTANTS:
            return CONSTANTS[word]
        case [_Node("text", quoted)] if "\\" not in quoted:
            return quoted[1:-1]
        case [_Node("name", "c" | "list" | "rep" as function), _Node("(") as brackets]:
            return _combined(function, [Argument(name, _literal(parts)) for name, parts in _split(brackets)])
    source = [node.text for node in nodes]
    if source.count(":") == 1:
        first, last = _number(nodes[: source.index(":")]), _number(nodes[source.index(":") + 1 :])
        if not abs(last - first) < MAX_VALUES or {"*", "/"} & {*source}:  # R's colon binds tighter than these
            raise _NotLiteral
        return tuple(first + step * (1 if last > first else -1) for step in range(int(abs(last - first)) + 1))
    return _number(nodes)


def _number(nodes: list[_Node]) -> float:
    """A number, or a product or ratio of numbers such as 365.25 / 7. A whole one is an int."""
    sign = -1 if nodes and nodes[0].text == "-" else 1
    nodes = nodes[1:] if nodes and nodes[0].text in ("-", "+") else nodes
    if len(nodes) % 2 == 0:
        raise _NotLiteral
    value = float(sign)
    for operator, node in zip(["*", *(each.text for each in nodes[1::2])], nodes[::2], strict=True):
        if operator not in ("*", "/") or not (node.kind == "number" or node.text == "Inf"):
            raise _NotLiteral
        digits = node.text.removesuffix("L")
        factor = int(digits, 16) if digits[:2] in ("0x", "0X") else float(digits)
        value = value * factor if operator == "*" else value / factor
    return int(value) if abs(value) < 2**53 and value.is_integer() else value


def _combined(function: str, arguments: list[Argument]) -> Any:
    names, values = [each.name for each in arguments], [each.value for each in arguments]
    if function == "rep":
        if names not in ([None, None], [None, "times"]) or type(values[1]) is not int:
            raise _NotLiteral
        if not 0 <= values[1] * len(_elements(values[0])) <= MAX_VALUES:
            raise _NotLiteral
        return _vector(_elements(values[0]) * values[1])
    if function == "list" or any(names):
        if not all(names) or len(set(names)) < len(names):
            raise _NotLiteral
        return (dict if function == "list" else Named)(zip(map(str, names), values, strict=True))
    return _vector(tuple(element for value in values for element in _elements(value)))


def _elements(value: Any) -> tuple[Any, ...]:
    if isinstance(value, dict):
        raise _NotLiteral
    return value if isinstance(value, tuple) else () if value is None else (value,)


def _vector(values: tuple[Any, ...]) -> Any:
    if len(values) > MAX_VALUES:
        raise _NotLiteral
    return values if len(values) > 1 else values[0] if values else None

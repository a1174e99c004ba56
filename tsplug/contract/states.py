"""Turns a plugin's state into plain data and back. The classes come from annotations, never from the data."""

import inspect
import sys
from annotationlib import Format, get_annotations
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import lru_cache
from types import SimpleNamespace, UnionType
from typing import Any, get_args, get_type_hints

from tsplug.errors import PluginError


@lru_cache(maxsize=256)
def returned_by(function: Callable[..., Any]) -> Any:
    """The return annotation of `function`, or None where it has none that can be resolved."""
    return _resolved(_annotations(function).get("return"), inspect.unwrap(function).__globals__)


def as_plain(state: Any, annotation: Any) -> Any:
    """`state` with each dataclass or NamedTuple that `annotation` names replaced by a dict of its fields."""
    if type(state) in (list, tuple) and (item := _item_record(annotation)):
        return type(state)(as_plain(each, item) for each in state)
    record = _record(annotation)
    if record is None or not isinstance(state, record):
        return state
    if state.__class__ is not record:
        raise PluginError(f"A state annotated as {record.__name__} is a {type(state).__name__}. Name its own class.")
    return {name: as_plain(getattr(state, name), hint) for name, hint in _field_hints(record).items()}


def from_plain(plain: Any, annotation: Any) -> Any:
    """The inverse of `as_plain`."""
    if type(plain) in (list, tuple) and (item := _item_record(annotation)):
        return type(plain)(from_plain(each, item) for each in plain)
    record = _record(annotation)
    if record is None or not isinstance(plain, dict):
        return plain
    hints = _field_hints(record)
    return record(**{name: from_plain(value, hints.get(name)) for name, value in plain.items()})


def _options(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)


@lru_cache(maxsize=256)
def _record(annotation: Any) -> Any:
    """The one class of a plugin that `annotation` allows. Files have their own forms for the core's classes."""
    classes = [each for each in _options(annotation) if isinstance(each, type) and not hasattr(each, "stored_whole")]
    records = [each for each in classes if is_dataclass(each) or hasattr(each, "_fields")]
    return records[0] if len(records) == 1 else None


@lru_cache(maxsize=256)
def _item_record(annotation: Any) -> Any:
    """The class of the items of `list[Record]` or `tuple[Record, ...]`."""
    items = {item for each in _options(annotation) for item in get_args(each) if item is not Ellipsis}
    return _record(items.pop()) if len(items) == 1 else None


@lru_cache(maxsize=256)
def _field_hints(record: Any) -> dict[str, Any]:
    names = [each.name for each in fields(record) if each.init] if is_dataclass(record) else record._fields
    hints = {
        name: _resolved(hint, vars(sys.modules[base.__module__]))
        for base in reversed(record.__mro__)
        for name, hint in _annotations(base).items()
    }
    return {name: hints.get(name) for name in names}


def _annotations(owner: Any) -> dict[str, Any]:
    """A name that is imported for type checkers only stays a reference."""
    return get_annotations(owner, format=Format.FORWARDREF)


def _resolved(annotation: Any, namespace: dict[str, Any]) -> Any:
    try:
        return get_type_hints(SimpleNamespace(__annotations__={"it": annotation}), namespace)["it"]
    except NameError:  # a name that is imported for type checkers only
        return None

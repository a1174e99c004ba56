"""Which model a cross-check compares with, and whether that runs in R."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Protocol, runtime_checkable

from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError
from tsplug.plugin_system import registry


@runtime_checkable
class RunsInR(Protocol):
    """How the core knows a model of the R plugin, which it may not import."""

    def r_versions(self) -> dict[str, str]: ...


def reference_for(model: Forecaster, against: Forecaster | str | None) -> Forecaster:
    """The model to compare with, which must be able to run."""
    reference = model.twin() if against is None else registry.described(against)
    if reference is None:
        raise InputError(f"{model.text} has no twin in R. Name the model to compare it with, as in against='r.ets'.")
    for each in models_within(reference):
        registry.require_engine(each)
    return reference


def models_within(value: Any) -> Iterator[Forecaster]:
    """A model and those that it wraps, at any depth."""
    if isinstance(value, Forecaster):
        yield value
        value = list(value.parameters.values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from models_within(each)

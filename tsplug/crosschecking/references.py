"""Which model a cross-check compares with, and whether that runs in R."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Future, History
from tsplug.errors import InputError
from tsplug.plugin_system import registry


@runtime_checkable
class RunsInR(Protocol):
    """How the core knows a model of the R plugin, which it may not import."""

    def r_versions(self) -> dict[str, str]: ...

    def r_code(self, history: History, future: Future) -> str | None: ...


@runtime_checkable
class HasKnownFault(Protocol):
    """A reference that can run again without a fault that only it can detect."""

    def mended(self) -> tuple[Forecaster, str]: ...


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


def mended(value: Any, faults: set[str]) -> Any:
    """A model with the known faults taken out of it and of those that it wraps. They are added to `faults`."""
    if isinstance(value, HasKnownFault):
        model, fault = value.mended()
        faults.add(fault)
        return model
    if not any(isinstance(each, HasKnownFault) for each in models_within(value)):
        return value
    if isinstance(value, Forecaster):
        return replace(value, **{name: mended(each, faults) for name, each in value.parameters.items()})
    return type(value)(mended(each, faults) for each in value)

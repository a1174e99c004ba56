"""Example series by name: R's classics, and whatever plugins add."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tsplug.contract.hooks import hookimpl
from tsplug.datasets import classics
from tsplug.plugin_system import registry

if TYPE_CHECKING:
    import pandas as pd


def dataset(name: str) -> Any:
    """A fresh copy of a dataset: a Series indexed like R's `time()`, or a DataFrame for several columns."""
    return registry.current().find("datasets", name, "dataset")()


def names() -> list[str]:
    return sorted(registry.current().claims("datasets"), key=str.lower)


def catalogue() -> pd.DataFrame:
    """Every dataset by name, with its size, frequency, description and source."""
    import pandas as pd

    from tsplug.data.series import checked

    rows = []
    for name in names():
        for load in registry.current().claims("datasets")[name].values():
            history, _ = checked(load())
            description, _, source = (inspect.getdoc(load) or "").partition("Source:")
            rows.append((name, *history.values.shape, history.frequency, description.strip(), source.strip()))
    return pd.DataFrame(rows, columns=["name", "rows", "columns", "frequency", "description", "source"]).set_index(
        "name"
    )


@hookimpl
def tsplug_datasets() -> dict[str, Callable[[], Any]]:
    return {name: classics.loader(name) for name in classics.CREDITS}

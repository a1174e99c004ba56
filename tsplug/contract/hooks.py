"""The hooks that a plugin implements. They only register; a plugin's work is done by what they return."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    import pandas as pd

    from tsplug.contract.forecaster import Forecaster
    from tsplug.contract.r_objects import RFit, RObject

hookspec = pluggy.HookspecMarker("tsplug")
hookimpl = pluggy.HookimplMarker("tsplug")


@hookspec
def tsplug_forecasters() -> Mapping[str, type[Forecaster]]:
    """Model classes by name."""
    return {}


@hookspec
def tsplug_r_fits() -> Mapping[str, Callable[[RObject], RFit]]:
    """Functions that rebuild a fit that R saved, by the R class that each takes."""
    return {}


@hookspec
def tsplug_datasets() -> Mapping[str, Callable[[], pd.Series | pd.DataFrame]]:
    """Functions that load a dataset, by the dataset's name."""
    return {}


@hookspec
def tsplug_warm_ups() -> Mapping[str, Callable[[], object]]:
    """Functions that compile the plugin's kernels by using them, by name, the longest first."""
    return {}


@hookspec
def tsplug_commands() -> Mapping[str, Any]:
    """Subcommands of `tsplug` by name, each a `typer.Typer` or a function that typer can turn into a command."""
    return {}


@hookspec
def tsplug_r_functions() -> Mapping[str, Callable[..., Forecaster]]:
    """A `tsplug.RFunction` for each R function that one of the plugin's models reproduces, by R's name."""
    return {}

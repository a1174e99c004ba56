"""What the core itself registers, through the same hooks as any plugin."""

from collections.abc import Callable

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.hooks import hookimpl
from tsplug.datasets import tsplug_datasets as tsplug_datasets
from tsplug.wrappers import OnResiduals, Transformed


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"transformed": Transformed, "on_residuals": OnResiduals}


@hookimpl
def tsplug_warm_ups() -> dict[str, Callable[[], None]]:
    from tsplug.windows.warm_up import warm_up

    return {"windows": warm_up}

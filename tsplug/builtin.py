"""What the core itself registers, through the same hooks as any plugin."""

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.hooks import hookimpl
from tsplug.datasets import tsplug_datasets as tsplug_datasets
from tsplug.wrappers import OnResiduals, Transformed


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"transformed": Transformed, "on_residuals": OnResiduals}

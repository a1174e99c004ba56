"""Amazon's pretrained Chronos-2 and Chronos-Bolt networks as a forecaster."""

from tsplug import Forecaster, hookimpl
from tsplug_chronos.forecaster import Chronos

__all__ = ["Chronos"]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"chronos": Chronos}

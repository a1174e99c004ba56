"""sktime's forecasters as tsplug models. `tsplug_sktime.adapter` goes the other way."""

from tsplug import Forecaster, hookimpl
from tsplug_sktime.custom import Custom

__all__ = ["Custom"]


@hookimpl
def tsplug_forecasters() -> dict[str, type[Forecaster]]:
    return {"sktime.custom": Custom}

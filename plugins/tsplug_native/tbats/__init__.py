"""TBATS and BATS (De Livera, Hyndman and Snyder 2011)."""

from tsplug import Forecaster
from tsplug_native.tbats.models import Bats, Tbats

MODELS: dict[str, type[Forecaster]] = {"tbats": Tbats, "bats": Bats}

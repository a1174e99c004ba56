"""Linear models with one source of error, which R's forecast package lacks."""

from tsplug import Forecaster
from tsplug_native.innovations.ces import Ces
from tsplug_native.innovations.dotm import Dotm
from tsplug_native.innovations.subset_ar import SubsetAr

MODELS: dict[str, type[Forecaster]] = {"dotm": Dotm, "ces": Ces, "subset_ar": SubsetAr}

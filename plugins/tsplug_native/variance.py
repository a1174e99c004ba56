"""The note of a model that is fitted to a single value."""

from tsplug import Departure
from tsplug_native.sampling import TOO_SHORT_FOR_INTERVALS

TOO_SHORT_FOR_A_VARIANCE = Departure(
    f"Unlike R, this does not take one value for a constant. {TOO_SHORT_FOR_INTERVALS}",
    ("sigma2", "loglik", "intervals"),
)

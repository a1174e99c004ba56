"""The departures from R that ARIMA and exponential smoothing share."""

from tsplug import Departure
from tsplug_native.sampling import TOO_SHORT_FOR_INTERVALS

TOO_SHORT_FOR_A_VARIANCE = Departure(
    f"Unlike R, this does not take one value for a constant. {TOO_SHORT_FOR_INTERVALS}",
    ("sigma2", "loglik", "intervals"),
)
TRANSFORMED_CONSTANT = Departure("Unlike R, which forgets Box-Cox for a constant series, this keeps it.", "coef")

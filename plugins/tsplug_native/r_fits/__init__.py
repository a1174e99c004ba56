"""Rebuilds the fits that R saved. Each is run again here, and must give the figures that R kept with it."""

from tsplug_native.r_fits.arima import from_arima
from tsplug_native.r_fits.smoothing import from_ets, from_holt_winters
from tsplug_native.r_fits.tbats import from_bats

BY_CLASS = {"Arima": from_arima, "ets": from_ets, "HoltWinters": from_holt_winters, "bats": from_bats}

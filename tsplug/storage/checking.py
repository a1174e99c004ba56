"""Checks of what a file holds."""

import numpy as np

from tsplug import checks
from tsplug.contract.history import History
from tsplug.data.series import checked_seasons
from tsplug.data.time.grids import Grid
from tsplug.fitting.conformal import Calibration
from tsplug.fitting.trained import Trained
from tsplug.storage.decoding import checked_offset, expect


def checked_history(history: History) -> History:
    """Hold a loaded history to what the core promises plugins, whose kernels check no bounds."""
    for array, names in ((expect(history, History).values, history.columns), (history.xreg, history.xreg_names)):
        if array.dtype != np.float64 or array.shape != (len(history), len(expect(names, tuple))):
            raise ValueError("its arrays do not match their names")
        array.flags.writeable = False
    if not (len(history) and checks.number("frequency", history.frequency, high=checks.MAX_FREQUENCY) > 0):
        raise ValueError("it holds no series")
    history.start, history.offset = checks.number("start", history.start), checked_offset(history.offset)
    history.horizon = None if history.horizon is None else checks.horizon(history.horizon)
    history.first_step = checked_offset(history.first_step)
    expect(history.calendar, Grid | None)
    if history.given_periods is not None:
        history.given_periods = checked_seasons(history.given_periods or 1)[1]
    return history


def checked_calibration(calibration: Calibration) -> Calibration:
    expect(expect(calibration, Calibration).early, Trained | str)
    calibration.split = checks.whole_number("split", calibration.split, 0, len(checked_history(calibration.history)))
    return calibration

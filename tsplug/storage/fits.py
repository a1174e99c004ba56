"""What a saved fit consists of."""

from __future__ import annotations

from os import PathLike

import numpy as np

from tsplug import checks
from tsplug.contract.history import History
from tsplug.data.series import checked_seasons
from tsplug.data.time.grids import Grid
from tsplug.data.time.timeline import Timeline
from tsplug.errors import PluginError
from tsplug.fitting.conformal import Calibration
from tsplug.fitting.fit import Fit
from tsplug.fitting.trained import Trained
from tsplug.storage import archive
from tsplug.storage.decoding import Decoder, checked_offset, expect, expect_all
from tsplug.storage.encoding import Encoder


def save(fit: Fit, path: str | PathLike[str]) -> None:
    """Write `fit` to one file, whole or not at all. Conformal intervals are calibrated now: loading never trains."""
    encoder = Encoder()
    content = {name: encoder.encode(getattr(fit, name)) for name in ("trained", "history", "timeline")}
    content["calibration"] = None if fit.model.can().intervals else encoder.encode(fit.calibration)
    archive.write(path, content, encoder.members)


def load(path: str | PathLike[str]) -> Fit:
    """Read what `fit.save` wrote. Nothing in the file is unpickled, imported or run."""
    content, members = archive.read(path)
    try:
        decoder = Decoder(members)
        parts = {name: decoder.decode(part) for name, part in content.items()}
        fit = Fit(expect(parts["trained"], Trained), _checked(parts["history"]), expect(parts["timeline"], Timeline))
        _check_labels(fit)
        if parts["calibration"] is not None:
            fit.calibration = _checked_calibration(parts["calibration"])
    except PluginError:
        raise
    except Exception as error:  # the content is not ours to trust, so any fault in building from it is the file's
        raise archive.damaged(path, error) from error
    return fit


def _checked(history: History) -> History:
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


def _check_labels(fit: Fit) -> None:
    """Use the times and the names once, so that a fault in them shows now and not in a forecast."""
    rows = len(fit.history)
    if fit.timeline.length != rows or len(fit.y) != rows or len(fit.timeline.labels(rows, rows + 2)) != 2:
        raise ValueError("its times and values differ in length")
    expect_all(fit.timeline.notes, str)


def _checked_calibration(calibration: Calibration) -> Calibration:
    expect(expect(calibration, Calibration).early, Trained | str)
    calibration.split = checks.whole_number("split", calibration.split, 0, len(_checked(calibration.history)))
    return calibration

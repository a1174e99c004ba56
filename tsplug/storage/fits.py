"""What a saved fit consists of."""

from __future__ import annotations

from os import PathLike

import numpy as np

from tsplug.arrays import History
from tsplug.conformal import Calibration
from tsplug.errors import PluginError
from tsplug.fit import Fit
from tsplug.storage import archive
from tsplug.storage.decoding import Decoder, expect
from tsplug.storage.encoding import Encoder
from tsplug.time.timeline import Timeline
from tsplug.trained import Trained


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
        fit = Fit(
            expect(decoder.decode(content["trained"]), Trained),
            _checked(decoder.decode(content["history"])),
            expect(decoder.decode(content["timeline"]), Timeline),
        )
        if not fit.timeline.length == len(fit.history) == len(fit.timeline.index):
            raise ValueError("its times and values differ in length")
        if content["calibration"] is not None:
            fit.calibration = expect(decoder.decode(content["calibration"]), Calibration)
            _checked(fit.calibration.history)
    except PluginError:
        raise
    except Exception as error:  # the content is not ours to trust, so any fault in building from it is the file's
        raise archive.damaged(path, error) from error
    return fit


def _checked(history: History) -> History:
    """Hold a loaded history to what the core promises plugins, whose kernels check no bounds."""
    for array, names in ((expect(history, History).values, history.columns), (history.xreg, history.xreg_names)):
        if array.dtype != np.float64 or array.shape != (len(history), len(names)):
            raise ValueError("its arrays do not match their names")
        array.flags.writeable = False
    if not (len(history) and history.frequency > 0):
        raise ValueError("it holds no series")
    return history

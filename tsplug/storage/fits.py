"""What a saved fit consists of."""

from contextlib import closing
from os import PathLike
from typing import Any

from tsplug.data.time.timeline import Timeline
from tsplug.fitting.fit import Fit
from tsplug.fitting.trained import Trained
from tsplug.storage import archive
from tsplug.storage.checking import checked_calibration, checked_history
from tsplug.storage.decoding import Decoder, expect, expect_all
from tsplug.storage.encoding import Encoder


def save(fit: Fit, path: str | PathLike[str]) -> None:
    """Write `fit` to one file, whole or not at all. Conformal intervals are calibrated now: loading never trains."""
    encoder = Encoder()
    content = {name: encoder.encode(getattr(fit, name)) for name in ("trained", "history", "timeline")}
    content["calibration"] = None if fit.model.can().intervals else encoder.encode(fit.calibration)
    archive.write(path, content, encoder.members)


def load(path: str | PathLike[str], name: str | None = None) -> Any:
    """Read the `Fit` or the `ManyFits` that `save` wrote, or a fit that R saved. Nothing in the file is run.

    `name` chooses among several fits in one of R's files.
    """
    if name is not None or not archive.is_archive(path):
        from tsplug.fitting.r_fits import load_r_fit

        return load_r_fit(path, name)
    file = archive.Archive(path)
    with file.distrusted():
        if "many" in file.content:
            from tsplug.storage.many import load_many

            return load_many(file)
        with closing(file):
            return _fit(file)


def _fit(file: archive.Archive) -> Fit:
    decoder = Decoder(file)
    parts = {name: decoder.decode(part) for name, part in file.content.items()}
    history, timeline = checked_history(parts["history"]), expect(parts["timeline"], Timeline)
    fit = Fit(expect(parts["trained"], Trained), history, timeline)
    _check_labels(fit)
    if parts["calibration"] is not None:
        fit.calibration = checked_calibration(parts["calibration"])
    return fit


def _check_labels(fit: Fit) -> None:
    """Use the times and the names once, so that a fault in them shows now and not in a forecast."""
    rows = len(fit.history)
    if fit.timeline.length != rows or len(fit.y) != rows or len(fit.timeline.labels(rows, rows + 2)) != 2:
        raise ValueError("its times and values differ in length")
    expect_all(fit.timeline.notes, str)

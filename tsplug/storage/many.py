"""The saved fits of many series: an index of them all, and blocks of series that are read only when they are used."""

import gc
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import History
from tsplug.contract.panel import edges_of
from tsplug.data.factors import terms_of
from tsplug.data.time.grids import Grid
from tsplug.fitting.scale import Scale
from tsplug.fitting.trained import Trained
from tsplug.hierarchy.formula import Hierarchy
from tsplug.many.absent import READINGS
from tsplug.many.calendars import Calendars
from tsplug.many.each import Learned
from tsplug.many.fits import ManyFits
from tsplug.many.layout import Layout
from tsplug.many.rows import Rows
from tsplug.many.table import SeriesTable
from tsplug.many.totals import SummedTable
from tsplug.many.trainings import Pooled, Separate, Trainings
from tsplug.running.parallel import Workers
from tsplug.running.pools import EarlyTraining
from tsplug.storage import archive
from tsplug.storage.checking import checked_calibration, checked_history
from tsplug.storage.decoding import Decoder, expect, expect_all
from tsplug.storage.encoding import Encoder

BLOCK_BYTES = 2**18


def save_many(fits: ManyFits, path: str | PathLike[str]) -> None:
    """Write `fits` to one file, whole or not at all. Conformal intervals are calibrated now: loading never trains."""
    table, ahead, trainings = fits.contents(Workers())
    panel, rows, encoder = table.panel, table.panel.rows, Encoder()
    blocks = _write_blocks(trainings, encoder.members)
    index = {
        "model": fits.model,
        "layout": list(table.layout),
        "ids": [_plain_ids(ids) for _, ids in table.ids.items()],
        "names": [rows.columns, rows.xreg_names],
        "given": [table.absent_as, _plain_frequency(table.frequency), rows.horizon],
        "calendars": list(table.calendars),
        "series": [panel.lengths, panel.starts, table.absent],
        "reasons": [table.refused, trainings.failures],
        "lost_from": table.lost_from,
        "ahead": [ahead.times, ahead.series, ahead.when, ahead.xreg],
        "hierarchy": list(table.hierarchy) if isinstance(table, SummedTable) else None,
        "blocks": np.array(blocks),
        "pooled": [trainings.trained, trainings.early and list(trainings.early)]
        if isinstance(trainings, Pooled)
        else None,
    }
    archive.write(path, {"many": {name: encoder.encode(part) for name, part in index.items()}}, encoder.members)


def load_many(file: archive.Archive) -> ManyFits:
    decoder = Decoder(file)
    index = {name: decoder.decode(part) for name, part in file.content["many"].items()}
    model, layout = expect(index["model"], Forecaster), Layout(*index["layout"])
    ids = pd.DataFrame(dict(zip(layout.ids or ["id"], (_ids(*each) for each in index["ids"]), strict=True)))
    (columns, names), (absent_as, frequency, horizon) = index["names"], index["given"]
    lengths, starts, absent = (_array(each, kind, len(ids)) for each, kind in zip(index["series"], "ifi", strict=True))
    grids, grid_of, first_steps, no_times = index["calendars"]
    expect_all(grids, Grid)
    calendars = Calendars(grids, _array(grid_of, "i", len(ids)), _array(first_steps, "i", len(ids)), no_times)
    _check_labels(layout, calendars, lengths)
    if lengths.min() < 0 or sum(lengths.tolist()) * 8 * (len(columns) + len(names)) > file.size:
        raise ValueError("it has fewer values than it lists")
    # The system gives these arrays memory only as blocks are read into them.
    values, xreg = (np.empty((lengths.sum(), len(each))) for each in (columns, names))
    rows = History(values.view(), xreg.view(), columns=columns, xreg_names=names, horizon=horizon)
    panel = calendars.panel(checked_history(rows) if len(rows) else rows, edges_of(lengths), frequency)
    panel.starts[:] = starts
    refused, failures = index["reasons"]
    expect_all([*refused.values(), *failures.values()], str)
    _refuse_outside([*refused, *failures], len(ids))
    absent_as = absent_as and checks.choice("absent", absent_as, READINGS)
    table = SeriesTable(ids, layout, panel, calendars, refused, absent, absent_as, frequency)
    table.lost_from = expect(index.get("lost_from", {}), dict)
    if hierarchy := Hierarchy.checked(*index["hierarchy"] or (None, None)):
        table = SummedTable.restored(table, hierarchy)
    times, series, when, later = index["ahead"]
    series, when = _array(series, "i", len(later)), _array(when, "i", len(later))
    _refuse_outside(series.tolist(), len(ids))
    _refuse_outside(when[when != -1].tolist(), len(times))  # -1 is a row with no time
    later = expect(later, np.ndarray).astype(float).reshape(len(series), len(terms_of(names)))
    own = table.bottom_ids if isinstance(table, SummedTable) else ids
    ahead = Rows(own, expect(times, pd.Index), series, when, np.full((len(later), len(columns)), np.nan), later, names)
    trainings: Trainings = Separate(model, panel, [None] * len(ids), failures)
    if index["pooled"]:
        trained, early = index["pooled"]
        early = early and EarlyTraining(expect(early[0], Trained | str), early[1])
        trainings = Pooled(model, panel, expect(trained, Trained), early, failures)
    return ManyFits(table, ahead, trainings, _Blocks(file, index["blocks"], trainings, values, xreg).read)


def _check_labels(layout: Layout, calendars: Calendars, lengths: np.ndarray) -> None:
    """Use the names and the times once, so that a fault in them shows now and not in a forecast."""
    expect_all([layout.ids, layout.values, layout.regressors, calendars.grids], list)
    hash((*layout.ids, layout.time, *layout.values, *layout.regressors))
    expect(calendars.no_times, pd.Index)
    _refuse_outside(calendars.grid_of.tolist(), max(1, len(calendars.grids)))
    series = np.flatnonzero(lengths)
    calendars.labels(series.repeat(2), (lengths[series, None] + [0, 1]).ravel())


def _refuse_outside(numbers: list[int], count: int) -> None:
    if not all(isinstance(number, int | np.integer) and 0 <= number < count for number in numbers):
        raise ValueError("its index names a series or a time that it lacks")


@contextmanager
def _without_collection() -> Iterator[None]:
    """A block is thousands of lists with no cycle, among which the search for garbage takes most of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collection()
def _write_blocks(trainings: Trainings, members: dict[str, bytes]) -> list[int]:
    """Add each block to `members`, and return the first series of each, and the end of the last."""
    panel, blocks = trainings.panel, [0]
    edges, row_bytes = panel.edges.tolist(), 8 * (len(panel.rows.columns) + len(panel.rows.xreg_names))
    encoder, states = _BlockEncoder(trainings.model, members), []
    for series in range(len(edges) - 1):
        learned = trainings.each[series] if isinstance(trainings, Separate) else None
        states.append(learned and encoder.learned(learned, panel.history(series, 0, edges[-1])))
        size = len(encoder.packed) + 500 * len(states) + row_bytes * (edges[series + 1] - edges[blocks[-1]])
        if size >= BLOCK_BYTES or series == len(edges) - 2:
            rows = panel.rows.rows(edges[blocks[-1]], edges[series + 1])
            block = [encoder.encode(rows.values), encoder.encode(rows.xreg), states]
            members[f"blocks/{len(blocks) - 1}.json"] = json.dumps(
                block, allow_nan=False, separators=(",", ":")
            ).encode()
            members[f"blocks/{len(blocks) - 1}.bin"] = bytes(encoder.packed)
            blocks.append(series + 1)
            encoder, states = _BlockEncoder(trainings.model, members), []
    return blocks


class _Blocks:
    """Reads blocks into the arrays of a panel and into its trainings."""

    def __init__(self, file: archive.Archive, firsts: Any, trainings: Trainings, *arrays: np.ndarray) -> None:
        self._firsts = _array(firsts, "i", len(firsts))
        if firsts[0] or firsts[-1] != len(trainings.panel.lengths) or (np.diff(firsts) <= 0).any():
            raise ValueError("its blocks do not cover its series")
        self._file, self._trainings, self._arrays = file, trainings, arrays
        self._unread = set(range(len(firsts) - 1))

    def read(self, series: int | None) -> None:
        """The block that has one series, or all of them."""
        wanted = self._unread if series is None else {int(self._firsts.searchsorted(series, "right")) - 1}
        for block in sorted(wanted & self._unread):
            with self._file.distrusted():
                self._read(block)
            self._unread.discard(block)
        if not self._unread:
            self._file.close()

    @_without_collection()
    def _read(self, block: int) -> None:
        trainings, (first, stop) = self._trainings, self._firsts[block : block + 2].tolist()
        decoder = _BlockDecoder(self._file, trainings.model, self._file[f"blocks/{block}.bin"])
        *parts, states = json.loads(self._file[f"blocks/{block}.json"])
        edges = trainings.panel.edges
        for array, part in zip(self._arrays, parts, strict=True):
            rows = array[edges[first] : edges[stop]]
            rows[:] = decoder.decode(part).reshape(rows.shape)
        for series, state in zip(range(first, stop), states, strict=True):
            if (
                isinstance(trainings, Separate)
                and edges[series + 1] > edges[series]
                and series not in trainings.failures
            ):
                trainings.each[series] = decoder.learned(state, trainings.panel.history(series, 0, edges.item(-1)))


class _BlockEncoder(Encoder):
    """Names the model once for the file, and lays the arrays of a block end to end."""

    def __init__(self, model: Forecaster, members: dict[str, bytes]) -> None:
        super().__init__()
        self.members, self.packed, self._model = members, bytearray(), model

    def learned(self, learned: Learned, history: History) -> list[Any]:
        """Only the state, where the rest follows from the history: a summary costs more than the state to save."""
        trained = learned.trained
        whole = not (type(self._model).pack is Forecaster.pack and _saw_exactly(trained, history))
        return [
            whole,
            self.encode(trained if whole else self._model.pack(trained.state)),
            self.encode(learned.calibration),
        ]

    def _forecaster(self, model: Forecaster) -> Any:
        return None if model is self._model else super()._forecaster(model)

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype.kind not in "biuf" or not array.flags.c_contiguous:
            return super()._array(array)
        place = [array.dtype.str, len(self.packed), *array.shape]
        self.packed += array.tobytes()
        return place


class _BlockDecoder(Decoder):
    def __init__(self, members: Mapping[str, bytes], model: Forecaster, packed: bytes) -> None:
        super().__init__(members)
        self._model, self._packed, self._left = model, packed, len(packed)

    def learned(self, content: list[Any], history: History) -> Learned:
        model, (whole, trained, calibration) = self._model, self.decode(content)
        if not whole:
            trained = Trained(model, model.unpack(trained), model.target_columns(history.columns), Scale(), 0, history)
        return Learned(expect(trained, Trained), calibration and checked_calibration(calibration))

    def _forecaster(self, content: Any) -> Forecaster:
        return self._model if content is None else super()._forecaster(content)

    def _array(self, name: Any) -> np.ndarray:
        if isinstance(name, str):
            return super()._array(name)
        dtype, start, *shape = name
        array = np.frombuffer(self._packed, dtype, math.prod(shape), start)
        self._left -= array.nbytes
        if self._left < 0 or array.dtype.kind not in "biuf":
            raise ValueError("its arrays are not those of a block")
        return array.reshape(shape).copy()


def _saw_exactly(trained: Trained, history: History) -> bool:
    """Whether the model was trained on `history` as it is, and has not yet been described."""
    seen, plain = trained.report, not (trained.origin or trained.design or trained.alignment or history.xreg_names)
    if not (plain and trained.scale.power is None and isinstance(seen, History)):
        return False
    return seen.start == history.start and seen.values.tobytes() == history.values.tobytes()


def _plain_ids(ids: pd.Series) -> list[Any]:
    """The ids, and whether they are categories."""
    categories = isinstance(ids.dtype, pd.CategoricalDtype)
    return [ids.astype(object).where(ids.notna(), None).tolist(), categories]


def _ids(values: list[Any], categories: bool) -> pd.Index:
    ids = pd.Index(expect(values, list), tupleize_cols=False)
    return ids.astype("category") if categories else ids


def _plain_frequency(frequency: Any) -> Any:
    return None if frequency is None else np.asarray(frequency, float).tolist()


def _array(array: np.ndarray, kind: str, length: int) -> np.ndarray:
    if expect(array, np.ndarray).shape != (length,) or array.dtype.kind != kind or not np.isfinite(array).all():
        raise ValueError("its index does not match its series")
    return array.astype(np.intp if kind == "i" else float)

"""From a command's DATA and its options to one series or a table of many."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os.path import exists, expanduser, isdir
from typing import TYPE_CHECKING, Any

import pandas as pd

from tsplug import datasets
from tsplug.cli.console import note
from tsplug.cli.options import Many, Reading
from tsplug.data.factors import terms_of
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError, unknown_name
from tsplug.files.reading import assemble, regressor
from tsplug.files.sources import open_table
from tsplug.files.table import Table, folded, quoted
from tsplug.files.time_columns import time_columns

if TYPE_CHECKING:
    from tsplug.contract.forecaster import Forecaster
    from tsplug.fitting.fit import Fit
    from tsplug.many import ManyFits


@dataclass(frozen=True)
class One:
    """One series, or several that one model takes together."""

    y: Any
    regressors: list[str]
    xreg: pd.DataFrame | None = None
    future: pd.DataFrame | None = None  # the regressors after the last value
    timed: bool = True  # False where the index only counts the file's rows

    @property
    def new_rows(self) -> tuple[Any, Any]:
        """The values and regressors for `fit.update`, without the rows or the times that reading made up."""
        if self.timed:
            return self.y.dropna(how="all"), self.xreg
        return self.y.to_numpy(), None if self.xreg is None else self.xreg.reset_index(drop=True)


@dataclass(frozen=True)
class Several:
    frame: pd.DataFrame
    roles: dict[str, Any]  # as `forecast_many` takes them


def load(
    data: str, reading: Reading, many: Many, models: Iterable[Forecaster], future: str | None = None
) -> One | Several:
    """Without --xreg, the regressors are the columns of the file `future`."""
    if many.id and many.wide:
        raise InputError("--id is for a long table, and --wide for one with a column for each series. Choose one.")
    table = _table(data, reading)
    ids, xreg = _names(table, many.id), _names(table, reading.xreg)
    if future and future != "-" and not xreg:
        xreg = _regressors_in(future, table, reading, ids)
    frame, targets = _frame(table, reading, ids, xreg)
    shared = {"xreg": xreg or None, "frequency": reading.seasons, "absent": many.absent_as, **many.workers}
    if ids:
        return Several(frame, {"id": ids, "time": frame.columns[len(ids)], "value": _only(targets), **shared})
    together = all(model.can().multivariate for model in models)
    if many.wide or (len(targets) > 1 and reading.value and not together):
        return Several(frame.rename_axis("time"), {"value": targets, **shared})
    if many.absent:
        raise InputError("--absent is for many series. Leave it out, or pass --id or --wide.")
    return _one(frame, targets if together else [_only(targets, ", or take each as a series with --wide")], xreg)


def load_column(data: str, reading: Reading) -> One:
    table = _table(data, reading)
    frame, targets = _frame(table, reading, [], xreg := _names(table, reading.xreg))
    return _one(frame, [_only(targets)], xreg)


def load_like(data: str, reading: Reading, fit: Fit) -> One:
    """New data for a saved fit, which knows the names of its columns."""
    table, columns = _table(data, reading), [str(name) for name in fit.history.columns]
    if not reading.value and (len(columns) > 1 or _present(table, columns)):
        reading = replace(reading, value=columns)
    frame, targets = _frame(table, reading, [], xreg := list(terms_of(fit.history.xreg_names)))
    loaded = _one(frame, targets if len(columns) > 1 else [_only(targets)], xreg)
    y = loaded.y.set_axis(fit.history.columns, axis=1) if len(targets) == len(columns) > 1 else loaded.y
    return replace(loaded, y=y, timed=_has_times(table, reading, [*reading.value, *xreg] if reading.value else xreg))


def roles_of(fits: ManyFits) -> dict[str, Any]:
    """As in `Several`."""
    layout = fits.layout
    return {"id": layout.ids, "time": "time" if layout.time is None else layout.time, "xreg": layout.regressors}


def load_many_like(data: str, reading: Reading, fits: ManyFits) -> pd.DataFrame:
    """New rows for saved fits, under the names of the table that they were fitted to."""
    table, layout = _table(data, reading), fits.layout
    ids, xreg = list(map(str, layout.ids)), list(map(str, layout.regressors))
    if ids and not reading.value:
        reading = replace(reading, value=list(map(str, layout.values)))
    if not _has_times(table, reading, [*ids, *xreg, *_names(table, reading.value)]):
        raise InputError(f"{data} has no times. To add rows to many series, give each row its time.")
    frame, _ = _frame(table, reading, ids, xreg)
    if not ids:
        return frame.rename(columns={str(name): name for name in layout.values}).rename_axis([layout.time])
    frame = frame.set_axis([*layout.ids, roles_of(fits)["time"], *layout.values, *layout.regressors], axis=1)
    return with_ids_of(fits, frame)


def with_ids_of(fits: ManyFits, frame: pd.DataFrame) -> pd.DataFrame:
    """A file's ids are text, but those of fits that were made in Python may be numbers."""
    known = pd.DataFrame(list(fits), columns=fits.layout.ids or [None])
    by_text = {name: {str(each): each for each in known[name].tolist()} for name in fits.layout.ids if name in frame}
    return frame.assign(**{str(name): [ids.get(text, text) for text in frame[name]] for name, ids in by_text.items()})


def regressors_ahead(loaded: One, path: str | None, reading: Reading) -> pd.DataFrame | None:
    if path is not None:
        return _future(path, reading, [], loaded.regressors)
    if loaded.regressors and loaded.future is None:
        raise InputError(
            f"A forecast needs the values ahead of {quoted(loaded.regressors)}. Add them as last rows whose other "
            "value is empty, or pass a file of them with --future."
        )
    return loaded.future


def future_of_many(roles: dict[str, Any], path: str, reading: Reading) -> pd.DataFrame:
    """Without the id columns, all series share the regressors."""
    ids, time = roles.get("id", []), roles.get("time", "time")
    frame = _future(path, reading, ids, roles["xreg"] or [])
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        others = [name for name in frame.columns if name not in (*ids, *roles["xreg"])]
        if not others:
            raise InputError(f"{path} has no times. For many series, give each row its time.")
        return frame.rename(columns={others[0]: time})
    return frame.rename_axis(time).reset_index()


def _table(data: str, reading: Reading) -> Table:
    separator = "\t" if reading.separator in (r"\t", "tab") else reading.separator
    if data == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("- reads standard input, but nothing is piped in. Pipe a table, or name a file.")
        return open_table(sys.stdin.buffer, reading.sheet, separator, reading.encoding)
    if data.endswith(".tsplug"):
        raise InputError(f"{data} is a saved fit. Forecast from it with: tsplug forecast --load {data}")
    if not exists(expanduser(data)) or isdir(data):
        if data in datasets.names():
            frame = pd.DataFrame(datasets.dataset(data))
            return Table.of_frame(frame.rename(columns={0: data}), frame.index)
        if not (exists(data) or any(mark in data for mark in "./\\")):
            raise InputError(f"There is no file {data!r}. {unknown_name('dataset', data, datasets.names())}")
    return open_table(data, reading.sheet, separator, reading.encoding)


def _present(table: Table, names: Iterable[str]) -> list[str]:
    known = {folded(name) for name in table.names}
    return [name for name in names if folded(name) in known]


def _names(table: Table, given: list[str] | None) -> list[str]:
    """Columns as the user spells them. "a,b" is two, unless a column has that name."""
    listed = (part.strip() for text in given or [] for part in _present(table, [text]) or text.split(","))
    return list(dict.fromkeys(listed))


def _frame(table: Table, reading: Reading, ids: list[str], xreg: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table as `tsplug.read` gives it, and the columns that could be forecast."""
    time: Any = False if reading.no_time else _names(table, reading.time)
    values = _names(table, reading.value)
    read = assemble(table, time, values, ids, xreg, reading.dayfirst, reading.timezone, reading.decimal)
    frame = read.to_frame() if isinstance(read, pd.Series) else read
    targets = [name for name in frame.columns[len(ids) + 1 if ids else 0 :] if name not in xreg]
    if not targets:
        raise InputError("Every column of numbers is a regressor. Leave the one to forecast out of --xreg.")
    return frame, targets


def _has_times(table: Table, reading: Reading, others: list[str]) -> bool:
    named, taken = _present(table, _names(table, reading.time)), set(map(table.find, others))
    return not reading.no_time and bool(named or table.index is not None or time_columns(table, [], taken))


def _only(targets: list[str], other_remedy: str = "") -> str:
    if len(targets) > 1:
        raise InputError(
            f"Several columns could be the target: {quoted(targets)}. Choose one with --value{other_remedy}."
        )
    return targets[0]


def _one(frame: pd.DataFrame, targets: list[str], xreg: list[str]) -> One:
    observed = frame[targets].notna().any(axis=1).to_numpy()
    end = len(frame) - int(observed[::-1].argmax())
    past, ahead = frame.iloc[:end], frame.iloc[end:]
    if len(ahead) and not xreg:
        note(f"The rows from {spell(ahead.index[0])} on have no value, so the series ends before them.")
    y = past[targets] if len(targets) > 1 else past[targets[0]]
    return One(y, xreg, past[xreg], ahead[xreg] if len(ahead) else None) if xreg else One(y, [])


def _regressors_in(path: str, data: Table, reading: Reading, ids: list[str]) -> list[str]:
    """The columns of a file of regressors that have no other role, and are not empty, as its target would be."""
    table = _table(path, replace(reading, sheet=None))
    taken = {table.find(name) for name in _present(table, [*ids, *_names(data, reading.value)])}
    named = [table.find(name) for name in _present(table, _names(table, reading.time))]
    if not reading.no_time and table.index is None:
        taken |= set(time_columns(table, named, taken).values())
    filled = ~table.matching("").all(axis=0)
    names = [table.label(column) for column in range(len(table.columns)) if column not in taken and filled[column]]
    if absent := [name for name in names if not _present(data, [name])]:
        raise InputError(f"--future has the column {absent[0]!r}, which DATA lacks. Name the regressors with --xreg.")
    if names:
        note(f"The regressors are the columns of --future: {quoted(names)}.")
    return names


def _future(path: str, reading: Reading, ids: list[str], xreg: list[str]) -> pd.DataFrame:
    """A file of regressors. If it has no times, its rows are the steps ahead in order."""
    if not xreg:
        raise InputError("--future gives the values ahead of the regressors. Name those with --xreg.")
    try:
        table = _table(path, replace(reading, sheet=None))
        if not _has_times(table, reading, xreg):
            return pd.DataFrame({name: regressor(table, table.find(name), reading.decimal) for name in xreg})
        time, ids = _present(table, _names(table, reading.time)), _present(table, ids)
        frame = assemble(table, time, (), ids, xreg, reading.dayfirst, reading.timezone, reading.decimal)
        return frame[[*frame.columns[: len(ids) + 1 if ids else 0], *xreg]]
    except InputError as error:
        raise InputError(f"In --future {path}: {error}") from None

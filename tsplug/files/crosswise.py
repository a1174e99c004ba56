"""Tables whose times run across the page, turned so that each row has one time."""

import numpy as np
import pyarrow as pa

from tsplug.files.dates import DATE, MONTH_NAME, QUARTER_NAME, ordinals
from tsplug.files.numbers import NUMBER
from tsplug.files.table import Table, matches, note
from tsplug.files.time_columns import PARTS

LEAST_TIMES = 3
MOST_TITLE_ROWS = 20
SEASON = f"{MONTH_NAME}|{QUARTER_NAME}"
SEASON_NAME = "|".join(PARTS["quarter"] + PARTS["month"] + PARTS["week"])
RECENT_YEAR = r"(19|20)\d\d"


def header_of_times(table: Table) -> int | None:
    """The row that has a label or two and then only times, above months or quarters, or above rows with no times."""
    top = table.keep(slice(MOST_TITLE_ROWS))
    dates = top.matching(DATE) & ~top.matching(NUMBER)
    times = top.matching(rf"{RECENT_YEAR}|\d+\.\d\d?\.\d+") | dates
    seasons = matches(top.columns[0], SEASON)
    above_seasons = ~seasons[:-1] & seasons[1:] & (seasons.sum() >= 4)
    above_seasons |= matches(top.columns[0][:-1], SEASON_NAME) & matches(top.columns[0][1:], r"\d\d?")
    for row in np.flatnonzero(times[:-1].sum(axis=1) >= np.where(above_seasons, 1, LEAST_TIMES))[:1]:
        names = [column[row].as_py() for column, is_time in zip(top.columns, times[row], strict=True) if is_time]
        years = np.diff([int(name) for name in names if name.isdecimal()])
        if (
            not (times[row, 0] or dates[row + 1, 0])
            and (times == top.matching(r".*\d.*"))[row, times[row].argmax() :].mean() > 0.7
            and len(set(names)) == len(names)
            and (len(years) == 0 or set(years) in ({1}, {-1}, {5}, {10}))
            and (above_seasons[row] or 2 * times[row + 1].sum() < len(names))
        ):
            return int(row)
    return None


def times_upright(table: Table) -> Table:
    """From a column for each time, and a row for each series or for each month, quarter or week."""
    names = pa.array(table.names, pa.string())
    first = matches(names, f"{RECENT_YEAR}|{DATE}")[1:].argmax() + 1
    times = first + np.flatnonzero(matches(names[first:], rf"(?:\d{{4}}|{DATE}).*"))  # 2024* is refused as a time
    if matches(table.columns[first - 1], SEASON).mean() < 0.75 and not matches(names, SEASON_NAME)[first - 1]:
        return _melted(table, times, table.names[:first], "time")
    upright = _melted(table, times, table.names[:first], "year")
    is_season = matches(upright.columns[-3], rf"{SEASON}|\D*\d.*")
    upright.keep(np.flatnonzero(~is_season)[:: len(times)]).note_left_out()
    by_year = np.argsort(upright.columns[-2].to_pylist(), kind="stable")
    return _trimmed(upright.keep(by_year[is_season[by_year]]))


def seasons_upright(table: Table) -> Table:
    """From a row for each year and a column for each month or quarter, if the table is such."""
    names = pa.array(table.names, pa.string())
    for part, label, count in (("month", MONTH_NAME, 12), ("quarter", QUARTER_NAME, 4)):
        found = np.flatnonzero(matches(names, label))
        in_order = np.array_equal(ordinals(names.take(found)), np.arange(1, count + 1))
        if in_order and found[0] and matches(table.columns[found[0] - 1], r"\d\d(\d\d)?").any():
            return _trimmed(_melted(table, found, [*table.names[: found[0] - 1], "year"], part))
    return table


def _trimmed(table: Table) -> Table:
    """Without the empty start of the first year and the empty end of the last."""
    known = np.flatnonzero(matches(table.columns[-1], r"(?s).*\d.*"))
    return table.keep(slice(known[0], known[-1] + 1)) if len(known) else table


def _melted(table: Table, across: np.ndarray, label_names: list[str], time_name: str) -> Table:
    if len(others := np.setdiff1d(np.arange(len(label_names), len(table.names)), across)):
        note(f"Left out, as they name no time: {table.listed(list(others))}.")
    rows, places = np.divmod(np.arange(len(table) * len(across)), len(across))
    labels = [column.take(rows) for column in table.columns[: len(label_names)]]
    times = pa.array([table.names[at] for at in across]).take(places)
    values = pa.concat_arrays([table.columns[at] for at in across]).take(places * len(table) + rows)
    return Table([*label_names, time_name, "value"], [*labels, times, values], table.rows[rows], table.separator)

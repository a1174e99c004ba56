"""The loops over every row of many series. Import it only on first use."""

import numpy as np

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.jit import kernel


@kernel
def running_moments(values: Array, firsts: Indices, stops: Indices) -> Array:
    """The mean, standard deviation and minimum of each column's known values in each span of rows (Welford 1962).

    A span that extends the one before it costs only its new rows.
    """
    found = np.empty((3, len(firsts), values.shape[1]))
    for column in range(values.shape[1]):
        done, count, unit, mean, squares, least = 0, 0, 0.0, 0.0, 0.0, np.inf
        for span in range(len(firsts)):
            if span == 0 or firsts[span] != firsts[span - 1] or stops[span] < done:
                done, count, unit, mean, squares, least = firsts[span], 0, 0.0, 0.0, 0.0, np.inf
            for row in range(done, stops[span]):
                value = values[row, column]
                if value == value:
                    if abs(value) > unit:  # in units of the largest, so that no square overflows
                        mean, squares, unit = mean * (unit / abs(value)), squares * (unit / value) ** 2, abs(value)
                    value, count, least = value / unit if unit else 0.0, count + 1, min(least, value)
                    change = value - mean
                    mean += change * (1 / count)
                    squares += change * (value - mean)
            done = stops[span]
            found[0, span, column] = mean * unit if count else np.nan
            found[1, span, column], found[2, span, column] = np.sqrt(squares / count) * unit, least
    return found


@kernel
def write_rolling_mean(
    table: Array, edges: Indices, source: int, column: int, width: int, skipped: int, rows: int
) -> None:
    """Write the mean of the last `width` rows' known values, in `rows` rows of each series after the `skipped`."""
    for series in range(len(edges) - 1):
        first = edges[series] + skipped
        start, stop = max(edges[series], first - width + 1), min(first + rows, edges[series + 1])
        values, means, total, count = table[start:stop, source], table[start:stop, column], 0.0, 0
        for value in values[: first - start]:
            if value == value:
                total, count = total + value, count + 1
        for row in range(first - start, len(values)):
            if row >= width and not np.isnan(values[row - width]):
                total, count = total - values[row - width], count - 1
            if not np.isnan(values[row]):
                total, count = total + values[row], count + 1
            means[row] = total / count if count else np.nan


@kernel
def fill_gaps(paths: Array, first: int, stop: int, columns: int, period: int) -> None:
    """Fill rows `first` to `stop - 1` from the rows before `stop`.

    A gap takes the last value of its season, else the next one, else the mean.
    """
    for path in range(len(paths)):
        for column in range(columns):
            total, count = 0.0, 0
            for row in range(stop):
                if not np.isnan(paths[path, row, column]):
                    total, count = total + paths[path, row, column], count + 1
            for row in range(first, stop if 0 < count < stop else first):
                source = row
                while source >= period and np.isnan(paths[path, source, column]):
                    source -= period
                while source + period < stop and np.isnan(paths[path, source, column]):
                    source += period
                value = paths[path, source, column]
                paths[path, row, column] = total / count if np.isnan(value) else value


@kernel
def gather(flat: Array, origins: Indices, columns: int, cells: Indices, values: Array) -> None:
    """Copy the `cells` of each origin from a flattened table."""
    for sample in range(len(origins)):
        start = origins[sample] * columns
        for place in range(len(cells)):
            values[sample, place] = flat[np.uint64(start + cells[place])]

"""Classical decomposition (Macaulay 1931), of each row of a table."""

import math

from tsplug.contract.history import Array
from tsplug.jit import kernel


@kernel
def trends_and_figures(
    table: Array, period: int, multiplicative: bool, rounding: float, trends: Array, figures: Array
) -> None:
    """Fill `trends` with the centred means over one cycle, and `figures` with the first cycle of the season.

    Each row has two cycles or more. A trend below `rounding` times the row's largest size is taken for zero.
    """
    n, half = table.shape[1], period // 2
    for row in range(len(table)):
        y, trend, figure = table[row], trends[row], figures[row]
        total = size = 0.0
        for t in range(n):
            total += y[t] if t < period else 0.0
            size, trend[t] = abs(y[t]) if abs(y[t]) > size else size, math.nan
        for t in range(half, n - half):
            # Summing the changes from one cycle to the next keeps the running total as small as the data.
            following = total + (y[t - half + period] - y[t - half]) if t - half + period < n else total
            trend[t], total = (total + (total if period % 2 else following)) / (2 * period), following
        overall = 0.0
        for season in range(period):
            total = count = 0.0
            for t in range(season if season >= half else season + period, n - half, period):
                # As in R, the ratios in a whole cycle of zeros are passed over.
                if not multiplicative or y[t] != 0 or abs(trend[t]) > rounding * size:
                    total, count = total + (y[t] / trend[t] if multiplicative else y[t] - trend[t]), count + 1
            figure[season] = total / count
            overall += figure[season]
        for season in range(period):
            figure[season] = (
                figure[season] / (overall / period) if multiplicative else figure[season] - overall / period
            )

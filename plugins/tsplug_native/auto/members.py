"""Which models suit a series."""

import numpy as np

from tsplug import Array, Forecaster, History
from tsplug_native.arima import Arima, AutoArima
from tsplug_native.auto.cycles import is_day
from tsplug_native.auto.ensemble import NAIVE, Ensemble
from tsplug_native.classics.croston import Croston
from tsplug_native.decomposed.stlf import Stlf
from tsplug_native.decomposed.theta import Thetaf
from tsplug_native.ets import Ets, Ses
from tsplug_native.innovations import Ces, Dotm, SubsetAr
from tsplug_native.walks import SeasonalNaive

FEWEST_VALUES = 6
LONGEST_ARIMA_SEASON = 100  # beyond which its filter takes longer than all the other models
USUAL_HORIZON, WEEKLY_HORIZON, DAYS_AHEAD = 28, 13, 2

THETA, THETA_ON_LOGS = Thetaf(), Thetaf(box_cox=0)
FOR_SHORT_SERIES = (Ets(), AutoArima(), Ces(), Dotm())
SEASONAL_DIFFERENCES = Arima((0, 1, 1), (0, 1, 0))
FOR_INTERMITTENT_DEMAND = (Croston(type="sba"), Ses(), Ses(alpha=0.05))
AUTOREGRESSIONS = (SubsetAr(), SubsetAr(difference=True))
SEASONAL_ARIMAS = tuple(Arima((1, d, 1), (0, 1, 1), method="CSS") for d in (0, 1))
DECOMPOSED = (Stlf(method=Arima((2, 0, 1), method="CSS")), Stlf(etsmodel="AZN"))
WITHOUT_SEASON = (Ets("AZN"), AutoArima(seasonal=False), Dotm())


def for_intermittent_demand(history: History) -> Ensemble:
    """Croston's rate stands still while nothing is sold, so the two smoothers outvote it once demand has died."""
    return Ensemble.of(history, FOR_INTERMITTENT_DEMAND)


def for_short_series(history: History, seasonal: bool) -> Ensemble:
    known = history.y[history.y == history.y]
    if known.min() == known.max():
        return Ensemble.of(history, [NAIVE])
    if len(known) < FEWEST_VALUES:
        return Ensemble.of(history, [NAIVE, THETA])
    if seasonal and len(history) <= 2 * history.period:
        return _for_two_cycles(history, history.period)
    return Ensemble.of(history, [*FOR_SHORT_SERIES, THETA_ON_LOGS if known.min() > 0 else THETA]).without_misfits(
        history
    )


def for_long_series(history: History, actual: Array) -> Ensemble:
    """`actual` is the history with its gaps and outliers."""
    if not np.ptp(history.y):
        return Ensemble.of(history, [NAIVE])
    periods = [round(each) for each in history.periods]
    models: list[Forecaster] = [*AUTOREGRESSIONS, *WITHOUT_SEASON]
    h = USUAL_HORIZON
    if periods and len(history) <= 2 * periods[-1]:
        return _for_two_cycles(history, periods[-1])
    if periods:
        arimas = SEASONAL_ARIMAS if periods[0] <= LONGEST_ARIMA_SEASON else ()
        models = [*AUTOREGRESSIONS, *arimas, *DECOMPOSED, SeasonalNaive(period=periods[-1])]
        h = DAYS_AHEAD * periods[0] if is_day(periods[0]) else WEEKLY_HORIZON if periods[0] > 13 else h
    return Ensemble.of(history, models).backtested(history, actual, h)


def _for_two_cycles(history: History, period: int) -> Ensemble:
    """The other models need more than two cycles to estimate a season. These repeat the last, at a new level."""
    short = period == history.period <= LONGEST_ARIMA_SEASON
    adapting = SEASONAL_DIFFERENCES if short else SubsetAr(lags=(1, period, period + 1))
    return Ensemble.of(history, [SeasonalNaive(period=period), adapting])

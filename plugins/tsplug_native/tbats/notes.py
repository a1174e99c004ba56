"""Where TBATS and BATS depart from R, and what else a user should know of a fit."""

import numpy as np

from tsplug import Departure, History
from tsplug.specs.tbats import MAX_SEASONAL_STATES, TbatsSpec
from tsplug_native.tbats.state import TbatsState

USUAL_HORIZON = 24

GAPS = Departure(
    "Unlike R, which keeps only the longest stretch without gaps, this uses every value.", Departure.FIGURES
)
PERIOD_OF_TWO = Departure(
    "Unlike R, whose season of period 2 vanishes after one step, this lets it alternate.", Departure.FIGURES
)
LATER_GAMMAS = Departure(
    "Unlike R, which scores ARMA errors as if each gamma after the first were 0.001, this scores the model itself.",
    Departure.FIGURES,
)
SATURATED = Departure(
    "Unlike R, this leaves out forms with a seed state for every value, which fit anything with no error.",
    Departure.FIGURES,
)
POWER_ON_BOUND = Departure(
    "Unlike R, which estimates nothing if the Box-Cox power starts on a bound, this starts it between the bounds.",
    Departure.FIGURES,
)
BELOW_ZERO = Departure(
    "Unlike R, whose lower bound stays at 0 when the forecast falls below it, this follows the forecast.", "intervals"
)
VARIANCE = "Unlike R, whose forecast variance takes a gamma in place of beta, this uses the fitted parameters."


def on_series(spec: TbatsSpec, history: History) -> list[str]:
    found: list[str] = [GAPS] if np.isnan(history.y).any() else []
    periods = spec.periods_for(history)
    if spec.use_box_cox and np.nanmin(history.y) <= 0:
        found.append("As in R, Box-Cox was left out: the series has values that are not positive.")
    if spec.trigonometric and 2 in periods:
        found.append(PERIOD_OF_TWO)
    if not spec.trigonometric and periods != (asked := TbatsSpec.periods_for(spec, history)):
        found.append(
            f"Of the periods {_listed(asked)}, bats tried {_listed(periods)}: its periods are whole, shorter than the "
            f"series, and {MAX_SEASONAL_STATES:,} steps in all at most. tbats takes any."
        )
    return found


def on_intervals(spec: TbatsSpec, state: TbatsState, history: History) -> tuple[str, ...]:
    form, found = state.form, []
    if form.harmonics and form.trend:
        found.append(Departure(VARIANCE, Departure.FORECASTS if spec.biasadj and form.box_cox else "intervals"))
    if state.power is not None and 0 < state.power < 1:
        future = history.future_from(len(history), history.horizon or USUAL_HORIZON)
        if (np.asarray(spec.predict(state, history, future).mean) < 0).any():
            found.append(BELOW_ZERO)
    return tuple(found)


def _listed(periods: tuple[float, ...]) -> str:
    return ", ".join(f"{period:g}" for period in periods) or "none"

"""What a model declares about itself."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Abilities:
    """What a model can do. The core refuses any other use with one clear message."""

    multivariate: bool = False  # takes several columns
    regressors: bool = False
    missing: bool = False  # takes gaps
    needs_horizon: bool = False  # must know h to fit
    intervals: bool = False  # has its own; the core calibrates intervals for the others
    thread_safe: bool = False  # is safe in threads and releases the GIL, so threads beat processes
    pooled: bool = False  # `learn_many` gives one state, which forecasts any series
    vectorized: bool = False  # `learn_many` learns each series apart, for `predict_batch` on the same batch
    seasonal: bool = True  # may use seasons, so the core keeps them to the weekday and the local clock
    period: int | None = None  # the season that it uses in place of the frequency, where a parameter sets one
    needs_recent_values: bool = False  # takes no gap in the last rows, so the core fills holidays for it
    fitted_in_hindsight: bool = False  # its fitted values draw on later rows, as a smoother's do
    parametric: bool = False  # has no intervals, but so few parameters that its residuals are a fair guide to them
    non_negative: bool = False  # stays at or above zero if its history does, as the core's bounds and totals then do
    slow: bool = False  # a forecast is so costly that paths follow its linear response, and are not fed back
    residuals_unlike_r: bool = False  # has its own rule for the first rows, so a cross-check leaves out the residuals
    agrees_within: float | None = None  # of a twin whose training magnifies rounding: the forecasts' relative tolerance

    @classmethod
    def together(cls, members: Sequence[Abilities]) -> Abilities:
        """Those of a model that uses all of `members` on one series, and gives regressors to those that take them."""
        return cls(
            multivariate=all(each.multivariate for each in members),
            regressors=any(each.regressors for each in members),
            missing=all(each.missing for each in members),
            needs_horizon=any(each.needs_horizon for each in members),
            intervals=all(each.intervals for each in members),
            thread_safe=all(each.thread_safe for each in members),
            seasonal=any(each.seasonal for each in members),
            needs_recent_values=any(each.needs_recent_values for each in members),
            fitted_in_hindsight=any(each.fitted_in_hindsight for each in members),
            parametric=all(each.parametric for each in members),
            non_negative=all(each.non_negative for each in members),
            slow=any(each.slow for each in members),
        )

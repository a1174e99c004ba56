"""Linear regression on a trend, seasons and regressors, as R's `tslm`.

The seasons are absorbed by centring within each one (Frisch and Waugh 1933), so no dummy columns are built.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tsplug import (
    Abilities,
    Array,
    Batch,
    BoxCoxOption,
    Forecaster,
    Future,
    History,
    InputError,
    OneStep,
    Prediction,
    Summary,
    checks,
    linalg,
)
from tsplug_native.sampling import fraction_notes, information_criteria, student_intervals, with_estimation_error

INTERCEPT = "(Intercept)"
LARGEST = 1e150
MOST_SEASONS_IN_VCOV = 400  # the matrix grows with their square
COLLINEAR = 1e-7  # R's tolerance, here on centred columns
ROUNDING = 1e-13  # what centring leaves of a constant column, relative to its size


@dataclass
class Regression:
    """Least squares with one intercept a season. The columns are the trend, if any, and the regressors."""

    kept: NDArray[np.intp]  # the columns that are not collinear
    slopes: Array
    root: Array  # root @ root.T is the slopes' covariance over sigma2
    counts: NDArray[np.intp]  # of rows, by season
    x_means: Array  # (seasons, kept)
    y_means: Array
    sigma2: float
    first_season: int  # of the first training row, from 0

    @property
    def degrees_of_freedom(self) -> int:
        return int(self.counts.sum()) - len(self.counts) - len(self.kept)

    def leverage(self, deviations: Array) -> Array:
        return ((deviations @ self.root) ** 2).sum(axis=-1)


@dataclass(frozen=True)
class Tslm(BoxCoxOption, Forecaster):
    """Linear regression on trend, season and regressors, as R's tslm."""

    trend: bool = True
    season: bool | None = None  # None: where the data have a season
    period: int | None = None  # by default the frequency

    abilities = Abilities(regressors=True, missing=True, intervals=True, thread_safe=True)
    r_twin = "r.tslm"

    def __post_init__(self) -> None:
        self.set_checked(
            trend=checks.flag("trend", self.trend),
            season=None if self.season is None else checks.flag("season", self.season),
            period=None if self.period is None else checks.whole_number("period", self.period, 1, checks.MAX_FREQUENCY),
        )
        if self.period and self.season is False:
            raise InputError("period is the length of the season, which season=False leaves out. Pass only one.")

    def can(self) -> Abilities:
        if self.period is None and self.season is not False:
            return self.abilities
        return replace(self.abilities, period=self.period, seasonal=self.season is not False)

    def learn(self, history: History) -> Regression:
        period = 1 if self.season is False else self.period or history.period
        if self.season and period == 1:
            raise InputError("season=True needs seasonal data, and the frequency is 1. Pass frequency= to fit.")
        if history.xreg_names and (taken := {*_season_names(period), "season" * (period > 1)} & {*history.xreg_names}):
            raise InputError(f"The regressor {min(taken)!r} has the name of one of tslm's own terms. Rename it.")
        first_season = history.first_season if period == history.period else 0
        trend = [_trend(history, np.arange(len(history), dtype=float))] if self._own_trend(history) else []
        table, absent = _in_whole_cycles([*trend, *history.xreg.T, history.y], first_season, period)
        counts = table.shape[1] // period - np.bincount(absent % period, minlength=period)
        rows, needed = table.shape[1] - len(absent), period + len(table)
        if not counts.all() or rows < needed:
            remedy = ", at least one in every season. Give more data, or pass season=False"
            raise InputError(
                f"The series is too short: {self.text} has {rows:,} complete rows and needs "
                f"{needed:,}{remedy if period > 1 else '. Give more data'}."
            )
        if max(table.max(), -table.min()) > LARGEST:
            raise InputError(f"The squares of values above {LARGEST:g} overflow. Rescale the series or regressor.")
        return _within_seasons(table, absent, counts, first_season)

    def predict(self, state: Regression, history: History, future: Future) -> Prediction:
        return self._at(state, history, len(history) + np.arange(future.h), future.xreg, future.levels)

    def predict_batch(self, state: Regression, histories: Batch, h: int, levels: tuple[float, ...]) -> Prediction:
        def from_origins(history: History, origins: list[int]) -> Prediction:
            rows = np.arange(origins[0], origins[-1] + h)
            each_row = self._at(state, history, rows, history.future_from(origins[0], len(rows)).xreg, levels)
            return each_row.map(lambda part: part[..., np.add.outer(origins, np.arange(h)) - origins[0]])

        return histories.by_series(h, from_origins)

    def simulate(self, state: Regression, history: History, future: Future, innovations: Array) -> Array:
        rows = len(history) + np.arange(future.h)
        columns, seasons = self._design(state, history, rows, future.xreg)
        of_slopes = (columns[:, state.kept] - state.x_means[seasons]) @ state.root
        of_seasons = (seasons[:, None] == np.unique(seasons)) / np.sqrt(state.counts[seasons, None])
        errors = with_estimation_error(innovations, np.hstack([of_slopes, of_seasons]))
        return self._at(state, history, rows, future.xreg, ()).mean + errors

    def one_step(self, state: Regression, history: History) -> OneStep:
        return OneStep(self._at(state, history, np.arange(len(history)), history.xreg, ()).mean)

    def notes(self, state: Regression, history: History) -> tuple[str, ...]:
        period, kept = len(state.counts), state.kept.tolist()
        left_out = (name for column, name in enumerate(self._column_names(history)) if column not in kept)
        notes = [f"Left out {name!r}: it is constant or collinear with the terms before it." for name in left_out]
        return (*notes, *(fraction_notes(self.period or history.frequency, period) if period > 1 else ()))

    def describe(self, state: Regression, history: History) -> Summary:
        period, names = len(state.counts), self._column_names(history)
        kept = [names[column] for column in state.kept]
        levels = state.y_means - state.x_means @ state.slopes

        # R's first season is the intercept, and the others are contrasts with it.
        later = np.arange(period) > 0
        through_slopes = np.vstack([(np.outer(later, state.x_means[0]) - state.x_means) @ state.root, state.root])
        variances = (through_slopes**2).sum(axis=1)
        variances[:period] += 1 / state.counts + later / state.counts[0]
        values = np.concatenate([levels - later * levels[0], state.slopes])
        errors = np.sqrt(state.sigma2 * variances)
        estimated = _season_names(period) + kept
        coef, se = (
            dict(zip(estimated, values.tolist(), strict=True)),
            dict(zip(estimated, errors.tolist(), strict=True)),
        )
        order = dict.fromkeys([INTERCEPT, *names[: self._own_trend(history)], *_season_names(period), *names])

        columns, seasons = self._design(state, history, np.arange(len(history)), history.xreg)
        contributions = {INTERCEPT: np.full(len(history), levels[0])}
        contributions |= {name: columns[:, column] * coef[name] for name, column in zip(kept, state.kept, strict=True)}
        if period > 1:
            contributions["season"] = levels[seasons] - levels[0]

        rows = int(state.counts.sum())
        mean_square = state.sigma2 * state.degrees_of_freedom / rows
        deviance = rows * (math.log(2 * math.pi * mean_square) + 1) if mean_square else -math.inf
        aic, aicc, bic = information_criteria(deviance, len(estimated), rows).values()
        return Summary(
            "Linear regression model",
            {name: coef.get(name, math.nan) for name in order},
            {name: se.get(name, math.nan) for name in order},
            state.sigma2,
            -deviance / 2,
            aic,
            aicc,
            bic,
            self.notes(state, history),
            details={"contributions": contributions},
            vcov=_covariance(state, through_slopes, estimated, order) if period <= MOST_SEASONS_IN_VCOV else None,
            residual_df=state.degrees_of_freedom,
        )

    def _own_trend(self, history: History) -> bool:
        return self.trend and "trend" not in history.xreg_names  # as in R, a regressor of that name replaces it

    def _column_names(self, history: History) -> list[str]:
        return ["trend"] * self._own_trend(history) + list(history.xreg_names)

    def _design(self, state: Regression, history: History, rows: np.ndarray, xreg: Array) -> tuple[Array, np.ndarray]:
        """The columns and the seasons of rows counted from the start of `history`."""
        columns = np.column_stack([_trend(history, rows), xreg]) if self._own_trend(history) else xreg
        return columns, (state.first_season + history.offset + rows) % len(state.counts)

    def _at(
        self, state: Regression, history: History, rows: np.ndarray, xreg: Array, levels: tuple[float, ...]
    ) -> Prediction:
        columns, seasons = self._design(state, history, rows, xreg)
        deviations = columns[:, state.kept] - state.x_means[seasons]
        scale = np.sqrt(state.sigma2 * (1 + 1 / state.counts[seasons] + state.leverage(deviations)))
        mean = state.y_means[seasons] + deviations @ state.slopes
        return student_intervals(mean, scale, state.degrees_of_freedom, levels)


def _season_names(period: int) -> list[str]:
    return [INTERCEPT] + [f"season{season}" for season in range(2, period + 1)]


def _covariance(state: Regression, through_slopes: Array, estimated: list[str], order: Iterable[str]) -> Array:
    """Of the coefficients in `order`; NaN for one that was left out."""
    period, covariance = len(state.counts), through_slopes @ through_slopes.T
    later = np.arange(period) > 0
    of_first_season = np.where(later, -1, 1)
    covariance[:period, :period] += np.diag(later / state.counts)
    covariance[:period, :period] += np.outer(of_first_season, of_first_season) / state.counts[0]
    places = {name: place for place, name in enumerate(estimated)}
    rows = [places.get(name, -1) for name in order]
    return state.sigma2 * np.pad(covariance, (0, 1), constant_values=np.nan)[np.ix_(rows, rows)]


def _trend(history: History, rows: np.ndarray) -> Array:
    return rows + (history.offset + 1.0)


def _in_whole_cycles(variables: list[Array], first_season: int, period: int) -> tuple[Array, NDArray[np.intp]]:
    """A row for each variable, padded to whole cycles, and the times that are absent. Those hold zeros."""
    stop = first_season + len(variables[0])
    table = np.empty((len(variables), stop + -stop % period))
    np.stack(variables, out=table[:, first_season:stop])
    table[:, :first_season] = table[:, stop:] = np.nan
    absent = np.flatnonzero(np.isnan(table).any(axis=0))
    table[:, absent] = 0
    return table, absent


def _within_seasons(table: Array, absent: NDArray[np.intp], counts: NDArray[np.intp], first_season: int) -> Regression:
    """Regress the last variable on the others, overwriting `table`. Like R, drop each that those before it explain."""
    by_cycle, means, rows = (
        table.reshape(len(table), -1, len(counts)),
        np.zeros((len(table), len(counts))),
        counts.sum(),
    )
    for _ in range(2):  # the second pass removes the rounding error of the first
        remaining = by_cycle.sum(axis=1) / counts
        by_cycle -= remaining[:, None]
        table[:, absent] = 0
        means += remaining
    overall = means @ counts / rows
    spread = np.sqrt(np.einsum("ij,ij->i", table, table) + (means - overall[:, None]) ** 2 @ counts)
    noise = COLLINEAR * spread + ROUNDING * math.sqrt(rows) * np.abs(overall)
    slopes, residuals, kept, root = linalg.least_squares(table[:-1].T, table[-1], noise[:-1])
    sigma2 = float(residuals @ residuals / (rows - len(counts) - len(kept)))
    return Regression(kept, slopes[kept], root, counts, means[kept].T, means[-1], sigma2, first_season)

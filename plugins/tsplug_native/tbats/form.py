"""The structure of one model of the family, without its numbers."""

from typing import NamedTuple

import numpy as np

from tsplug import Array

NO_TREND, LINEAR, DAMPED = range(3)


class Form(NamedTuple):
    """Its states are in R's order: the level, the slope, each season, the past ARMA errors and the past innovations.

    A trigonometric season holds its cosine states and then its sine states; a season of BATS, its latest value first.
    """

    box_cox: bool = False
    trend: int = NO_TREND
    periods: tuple[float, ...] = ()
    harmonics: tuple[int, ...] = ()  # for each period; none in BATS
    p: int = 0
    q: int = 0

    def with_harmonics(self, season: int, count: int) -> Form:
        return self._replace(harmonics=(*self.harmonics[:season], count, *self.harmonics[season + 1 :]))

    @property
    def first_seasonal(self) -> int:
        return 2 if self.trend else 1

    @property
    def seasons(self) -> list[slice]:
        """Where each season lies among the states."""
        places, first = [], self.first_seasonal
        for size in [2 * count for count in self.harmonics] or map(int, self.periods):
            places.append(slice(first, first + size))
            first += size
        return places

    @property
    def seeds(self) -> int:
        """The number of states before those of the ARMA errors."""
        return self.seasons[-1].stop if self.periods else self.first_seasonal

    @property
    def gamma_names(self) -> list[str]:
        stems = ("gamma_one", "gamma_two") if self.harmonics else ("gamma",)
        return [f"{stem}{season + 1}" for stem in stems for season in range(len(self.periods))]

    @property
    def names(self) -> list[str]:
        """Of the parameters that are estimated, in R's order."""
        smoothing = ["box_cox"] * self.box_cox + ["alpha"] + [[], ["beta"], ["phi", "beta"]][self.trend]
        lags = [f"{part}{lag + 1}" for part, order in (("ar", self.p), ("ma", self.q)) for lag in range(order)]
        return smoothing + self.gamma_names + lags


def rotation(period: float, harmonics: int) -> tuple[Array, Array]:
    """The cosines and sines of the angles that a season's harmonics turn through in one step."""
    numbers = np.arange(1, harmonics + 1)
    angles = 2 * np.pi * numbers / period
    return np.cos(angles), np.sin(angles) * (2 * numbers != period)

"""The descriptions that Python hands to the kernels. They hold only numbers, so they cost nothing to pass on."""

from typing import NamedTuple

NONE, ADDITIVE, MULTIPLICATIVE = range(3)
LETTERS = "NAM"
LIKELIHOOD, MULTI_STEP_SQUARES, SQUARES, INNOVATION_SQUARES, INNOVATION_SIZES = range(5)
CRITERIA = {
    "lik": LIKELIHOOD,
    "amse": MULTI_STEP_SQUARES,
    "mse": SQUARES,
    "sigma": INNOVATION_SQUARES,
    "mae": INNOVATION_SIZES,
}
FIXED = -1
PERFECT_FIT = -1e10  # R's floor under minus twice the log likelihood


class Form(NamedTuple):
    """One model of the taxonomy of Hyndman, Koehler, Ord and Snyder (2008, section 2.5)."""

    error: int
    trend: int
    season: int
    damped: bool
    period: int  # 1 without a season

    @property
    def label(self) -> str:
        return f"ETS({LETTERS[self.error]},{LETTERS[self.trend]}{'d' * self.damped},{LETTERS[self.season]})"

    @property
    def parameters(self) -> list[str]:
        """The names of its smoothing parameters."""
        return ["alpha"] + ["beta"] * (self.trend != NONE) + ["gamma"] * (self.season != NONE) + ["phi"] * self.damped

    @property
    def has_known_variance(self) -> bool:
        """Whether the model is in class 1, 2 or 3, whose forecast variances have a formula."""
        return self.trend != MULTIPLICATIVE and (self.season != MULTIPLICATIVE or self.error == MULTIPLICATIVE)


class Smoothing(NamedTuple):
    """One number for each smoothing parameter. The defaults are those of a model that lacks the parameter."""

    alpha: float
    beta: float = 0.0
    gamma: float = 0.0
    phi: float = 1.0


class Problem(NamedTuple):
    """What to minimise for one form, and where.

    A point of the search holds the free smoothing parameters, the level, the growth, and all the seasonal states
    but one, the latest first. The tuples are in the order of `Smoothing`, but plain: numba is slow to type named ones.
    """

    form: Form
    start: tuple[float, ...]  # the values of the fixed parameters, and the starting values of the free ones
    places: tuple[int, ...]  # of each smoothing parameter in a point, or FIXED
    free: int  # the number of free smoothing parameters
    size: int  # of a point
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    usual: bool  # keep within the limits, with beta <= alpha and gamma <= 1 - alpha
    admissible: bool  # keep the model forecastable
    criterion: int
    steps: int  # the horizons that the criterion averages over

    @property
    def is_usual(self) -> bool:
        """Whether it has no multiplicative trend, and a criterion of one-step squares."""
        return self.form.trend != MULTIPLICATIVE and self.criterion not in (MULTI_STEP_SQUARES, INNOVATION_SIZES)

"""What TBATS and BATS learn."""

from dataclasses import dataclass

import numpy as np

from tsplug import Array, checks
from tsplug.specs.tbats import MAX_SEASONAL_STATES, MAX_SEASONS
from tsplug_native.tbats.form import DAMPED, Form


@dataclass
class TbatsState:
    form: Form
    parameters: Array  # in the order of `form.names`: R's parameters$vect
    seeds: Array  # the states before the first row of `y`, on the Box-Cox scale: R's seed.states
    sigma2: float
    aic: float
    y: Array  # the training values, which lead to the states where a later history begins
    skipped: int = 0  # leading gaps, which `y` leaves out
    notes: tuple[str, ...] = ()

    @property
    def power(self) -> float | None:
        return float(self.parameters[0]) if self.form.box_cox else None

    @property
    def coef(self) -> dict[str, float]:
        """Without the power. As in R, an undamped trend has a `phi` of 1."""
        found = dict(zip(self.form.names, self.parameters.tolist(), strict=True))
        found.pop("box_cox", None)
        trend = {"beta": found["beta"], "phi": found.get("phi", 1.0)} if self.form.trend else {}
        return {"alpha": found["alpha"]} | trend | found

    def check(self) -> None:
        """Refuse a state from a file whose sizes do not fit together."""
        box_cox, trend, periods, harmonics, p, q = self.form
        self.form = form = Form(
            bool(box_cox),
            checks.whole_number("The trend", trend, 0, DAMPED),
            tuple(checks.number("A period", period, 2, checks.MAX_FREQUENCY) for period in periods),
            tuple(checks.whole_number("The harmonics", count, 1, MAX_SEASONAL_STATES) for count in harmonics),
            *(checks.whole_number("An order", order, 0, MAX_SEASONAL_STATES) for order in (p, q)),
        )
        self.parameters, self.seeds, self.y = (np.array(each, float) for each in (self.parameters, self.seeds, self.y))
        shapes = self.parameters.shape, self.seeds.shape, self.y.ndim
        if shapes != ((len(form.names),), (form.seeds + form.p + form.q,), 1) or len(form.seasons) != len(periods):
            raise ValueError("the parameters and seed states do not fit the form")
        if len(self.seeds) > MAX_SEASONS * MAX_SEASONAL_STATES:
            raise ValueError("there are too many states")

"""The forecast package's models that tsplug has no engine of its own for."""

from dataclasses import dataclass

from tsplug import Abilities, InputError, checks
from tsplug_r.forecaster import BoxCoxInR


@dataclass(frozen=True, kw_only=True)
class RArfima(BoxCoxInR):
    """R's arfima: ARMA on fractional differences, for series with long memory."""

    function = "arfima"
    mapped = True
    update = 'forecast::arfima(y, model = fit, lambda = fit$lambda, biasadj = isTRUE(attr(fit$lambda, "biasadj")))'
    words = ("ARFIMA", "fracdiff")
    report = "report_arfima(fit)"
    abilities = Abilities(intervals=True, fitted_in_hindsight=True)  # R centres each history on its own mean

    drange: tuple[float, ...] = (0, 0.5)
    estim: str = "mle"

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.choice("estim", self.estim, ("mle", "ls"))
        if not isinstance(self.drange, tuple | list) or len(self.drange) != 2:
            raise InputError(f"drange must hold the lowest and the highest d, such as (0, 0.5), not {self.drange!r}.")
        low = checks.number("The lowest d", self.drange[0], -0.5, 0.5)
        self.set_checked(drange=(low, checks.number("The highest d", self.drange[1], low, 0.5)))

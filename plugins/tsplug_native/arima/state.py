"""What an ARIMA model learns."""

from dataclasses import dataclass
from typing import Any

from tsplug import Array


@dataclass
class ArimaState:
    orders: tuple[int, ...]  # p, d, q, P, D, Q, period
    constants: tuple[str, ...]  # of "intercept" and "drift"
    regressors: tuple[int, ...]  # the columns of xreg that are in the model
    coefficients: Array
    sigma2: float
    loglik: float
    criteria: tuple[float, float, float]  # AIC, AICc, BIC
    conditional: bool  # estimated by conditional sum of squares
    centred: bool  # the prior of the values before the sample is centred on the data, not on zero
    skipped: int  # leading gaps that training left out; the drift counts from after them
    notes: tuple[str, ...]
    optimum: dict[str, Any]  # where the optimiser stopped, in its own terms, for the standard errors
    search: list[tuple[str, float]]  # the models that were tried, with their criteria

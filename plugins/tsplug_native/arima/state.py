"""What an ARIMA model learns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsplug import Array, checks
from tsplug.specs import ArimaOrders, ArimaSpec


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

    def check(self) -> None:
        """Refuse a state from a file whose sizes would lead the kernels outside their arrays."""
        orders = ArimaOrders(*(checks.whole_number("An order", each) for each in self.orders))
        ArimaSpec.refuse_absurd_orders(orders)
        terms = len(orders.arma_names) + len(self.constants) + len(self.regressors)
        self.orders, self.coefficients = tuple(orders), np.array(self.coefficients, dtype=float)
        if self.coefficients.shape != (terms,):
            raise ValueError(f"{terms} ARIMA coefficients were expected")

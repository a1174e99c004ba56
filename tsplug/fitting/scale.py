"""The scale that a model works on: the series' own, or a Box-Cox power of it."""

from dataclasses import dataclass, replace

import numpy as np

from tsplug import boxcox, checks
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History
from tsplug.contract.prediction import Prediction, normal_quantiles
from tsplug.contract.summary import Summary
from tsplug.errors import InputError


@dataclass(frozen=True)
class Scale:
    power: float | None = None
    adjusts_bias: bool = False  # whether a point forecast comes back as a mean, and not as a median

    @classmethod
    def of(cls, model: Forecaster, history: History) -> Scale:
        """What the model's `BoxCoxOption` asks for."""
        if not isinstance(model, boxcox.BoxCoxOption) or model.box_cox is None:
            return OWN_SCALE
        power = boxcox.checked_power(model.box_cox)
        return cls.with_power(model, model.choose_power(history) if isinstance(power, str) else power)

    @classmethod
    def of_many(cls, model: Forecaster, history: History) -> Scale:
        if isinstance(asked_power(model), str):
            raise InputError(f"{model.text} learns from all the series at once. Give box_cox as one number for all.")
        return cls.of(model, history)

    @classmethod
    def with_power(cls, model: Forecaster, power: float | None) -> Scale:
        adjusts = power is not None and isinstance(model, boxcox.BoxCoxOption) and checks.flag("biasadj", model.biasadj)
        return cls(power, adjusts)

    def described(self, model: Forecaster, summary: Summary) -> Summary:
        """`summary`, with the power and what departs from R in the choice of it."""
        if self.power is None:
            return summary
        notes = (*summary.notes, *boxcox.departures(asked_power(model), self.power))
        return replace(summary, notes=notes, details={**summary.details, "box_cox": self.power})

    def forward(self, values: Array) -> Array:
        return values if self.power is None else boxcox.box_cox(values, self.power)

    def forward_where_defined(self, values: Array) -> Array:
        """NaN for a value that the power cannot take."""
        return self.forward(values if self.power is None or self.power > 0 else np.where(values > 0, values, np.nan))

    def backward(self, values: Array, variance: Array | float | None = None) -> Array:
        return values if self.power is None else boxcox.inverse_box_cox(values, self.power, variance)

    def levels_to_ask(self, levels: tuple[float, ...]) -> tuple[float, ...]:
        # The bias adjustment needs the spread even when the caller wants no intervals.
        return levels or ((95,) if self.adjusts_bias else ())

    def backward_prediction(self, prediction: Prediction, levels: tuple[float, ...]) -> Prediction:
        restored = prediction.transformed(self.backward)
        if self.adjusts_bias and prediction.lower is not None and prediction.upper is not None:
            sd = (prediction.upper[-1] - prediction.lower[-1]) / (2 * normal_quantiles(levels)[-1])
            restored.mean = self.backward(prediction.mean, sd**2)
        return restored


def asked_power(model: Forecaster) -> float | str | None:
    """The `box_cox` that the core is to apply. A model without `BoxCoxOption` may have one that it applies itself."""
    return model.box_cox if isinstance(model, boxcox.BoxCoxOption) else None


OWN_SCALE = Scale()

"""What a user does with a model: names it, reads its parameters, and fits it."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, cast

import numpy as np

import tsplug
from tsplug.contract.history import History

if TYPE_CHECKING:
    from tsplug.fitting.fit import Fit
    from tsplug.fitting.trained import Trained


@dataclass(frozen=True)
class Description:
    """A frozen dataclass of a model's parameters, with the verbs. No plugin overrides these."""

    stored_whole: ClassVar[bool] = True

    def fit(
        self, y: Any, xreg: Any = None, frequency: float | Sequence[float] | None = None, h: int | None = None
    ) -> Fit:
        """Fit to a Series, DataFrame, array or list."""
        return tsplug.Fit.of(cast(Any, self), y, xreg, frequency, h)

    def train(self, history: History) -> Trained:
        """Fit to checked arrays, as a model does with the models that it builds on."""
        return tsplug.Trained.of(cast(Any, self), history)

    @property
    def name(self) -> str:
        """The registered name, or the class's name if there is none."""
        from tsplug.plugin_system import registry

        return registry.name_of(cast(Any, type(self))) or type(self).__name__

    @property
    def parameters(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    @property
    def text(self) -> str:
        """The model as the command line spells it, without the parameters left at their defaults."""
        defaults = {each.name: each.default for each in fields(self)}
        given = (
            f"{name}={_spelt(value)}"
            for name, value in self.parameters.items()
            if defaults[name] is MISSING or isinstance(value, np.ndarray) or value != defaults[name]
        )
        return f"{self.name}({', '.join(given)})"


def _spelt(value: Any) -> str:
    if isinstance(value, tuple | list) and any(isinstance(each, Description) for each in value):
        return f"[{', '.join(map(_spelt, value))}]"
    return value.text if isinstance(value, Description) else repr(value)

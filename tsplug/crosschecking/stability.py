"""Whether the reference repeats its own answer when the data change in their last digit."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Future, History
from tsplug.crosschecking.answer import Answer
from tsplug.crosschecking.comparison import compare
from tsplug.errors import FitError

REPEATS = 8
NOISE = 1e-15
STABLE = 1e-5


@dataclass(eq=False)
class Repeats:
    """The reference's answers on the series times `1 + 1e-15 * noise`, each computed when it is first needed."""

    reference: Forecaster
    history: History
    future: Future
    answer: Answer  # on the series itself
    _known: list[Answer | None] = field(default_factory=list)  # None where the reference refused

    def first_change(self) -> str | None:
        """How the first answer that is not a repeat differs, if there is one."""
        for again in self._answers():
            if again is None:
                return "refuses it"
            if again.label != self.answer.label:
                return f"chooses {again.label} in place of {self.answer.label}"
            parts = compare(again, self.answer).parts
            for kind in ("coef", "mean"):
                part = parts[kind]._replace(tolerance=STABLE * (1 + np.abs(parts[kind].reference)))
                if part.missed().any():
                    place = part.worst()
                    return f"moves {part.name(kind, place)} by {abs(part.difference.flat[place]):.2g}"
        return None

    def spread(self) -> dict[str, float]:
        """For each figure by name, the farthest that the repeats lie from the answer."""
        farthest: dict[str, float] = {}
        for again in filter(None, self._answers()):
            for kind, part in compare(again, self.answer).parts.items():
                for place, distance in enumerate(np.abs(part.difference).ravel().tolist()):
                    name = part.name(kind, place)
                    farthest[name] = np.fmax(farthest.get(name, np.nan), distance)
        return farthest

    def _answers(self) -> Iterator[Answer | None]:
        for seed in range(REPEATS):
            if seed == len(self._known):
                self._known.append(self._shaken(seed))
            yield self._known[seed]

    def _shaken(self, seed: int) -> Answer | None:
        values = self.history.values
        noise = np.random.default_rng(seed).standard_normal(values.shape)
        history = self.history.with_values(values * (1 + NOISE * noise))
        try:
            return Answer.of_trained(self.reference.train(history), history, self.future)
        except FitError:
            return None

"""The outcome of a cross-check, with what a sceptic needs to repeat it."""

import hashlib
import platform
import textwrap
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata

import numpy as np
import pandas as pd

import tsplug
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Future
from tsplug.crosschecking.answer import Answer
from tsplug.crosschecking.comparison import TOLERANCES, Comparison
from tsplug.crosschecking.references import RunsInR, models_within
from tsplug.crosschecking.stability import Repeats
from tsplug.fitting.alignment import aligned_future, needs_alignment
from tsplug.fitting.fit import Fit
from tsplug.fitting.printing import paragraphs
from tsplug.plugin_system import registry

VERDICTS = {
    "agree": "Every figure is within its tolerance",
    "equivalent": "Another optimiser reached the same optimum",
    "r-unstable": "R does not repeat its own answer here",
    "r-fails": "R refuses the input or has a known fault on it, and tsplug fits it",
    "differ": "The answers differ",
}


@dataclass(frozen=True, eq=False, repr=False)
class CrossCheck:
    """What `crosscheck` returns."""

    verdict: str  # one of VERDICTS
    reason: str
    fit: Fit
    reference: Forecaster
    future: Future
    comparison: Comparison
    notes: list[str]
    repeats: Repeats | None = None  # where the reference is R, and R gave an answer

    tolerances = TOLERANCES

    @property
    def model(self) -> Forecaster:
        return self.fit.model

    @property
    def ours(self) -> Answer:
        return self.comparison.ours

    @property
    def theirs(self) -> Answer:
        """The reference's answer, which is empty where it refused."""
        return self.comparison.reference

    @cached_property
    def stable(self) -> bool | None:
        """Whether R repeats its own answer, which takes several more fits to learn; None if R gave none."""
        return self.repeats.first_change() is None if self.repeats else None

    @cached_property
    def spread(self) -> dict[str, float] | None:
        """How far R's own answer moves, by row of the table, under the verdict r-unstable."""
        return self.repeats.spread() if self.repeats and self.verdict == "r-unstable" else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every figure on both sides, and of the residuals the farthest apart. `within` is NA where not judged."""
        return self._table(brief=("residuals",))

    @cached_property
    def brief_table(self) -> pd.DataFrame:
        """`table` with only the first and the farthest step of the forecasts and of each bound."""
        return self._table(brief=("residuals", "mean", "lower95", "upper95"))

    @cached_property
    def r_code(self) -> str | None:
        """A script, data included, that prints R's side; None if neither model runs in R."""
        history, future, can = self.fit.history, self.future, self.model.can()
        if needs_alignment(history, can):
            history, future, _ = aligned_future(history, future, can, self.fit.trained.origin)
        in_r = (each for each in (self.reference, self.model) if isinstance(each, RunsInR))
        return next(filter(None, (each.r_code(history, future) for each in in_r)), None)

    @cached_property
    def data_hash(self) -> str:
        """SHA-256 of the series, the regressors and their future values, as little-endian doubles, row by row."""
        arrays = self.fit.history.values, self.fit.history.xreg, self.future.xreg
        values = np.concatenate([array.ravel() for array in arrays])
        return hashlib.sha256(np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes()).hexdigest()

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of Python, tsplug, and the plugins and engines on both sides."""
        found = {"tsplug": tsplug.__version__, "Python": platform.python_version()}
        found |= {name: metadata.version(name) for name in ("numpy", "scipy", "pandas", "numba", "statsmodels")}
        for model in (*models_within(self.model), *models_within(self.reference)):
            found |= registry.plugin_version(type(model)) | (model.r_versions() if isinstance(model, RunsInR) else {})
        return found

    def __repr__(self) -> str:
        closing = [textwrap.fill(line, 110, subsequent_indent="  ") for line in self._closing_lines()]
        return "\n".join([*self._heading_lines(), "", self._spelt().to_string(), "", *closing])

    def _repr_html_(self) -> str:
        return paragraphs(self._heading_lines()) + self._spelt().to_html(border=0) + paragraphs(self._closing_lines())

    def _heading_lines(self) -> list[str]:
        return [
            f"Ours:      {self.model.text}: {self.ours.label}",
            f"Reference: {self.reference.text}: {self.theirs.label or 'no fit'}",
        ]

    def _closing_lines(self) -> list[str]:
        lines = [f"Note: {note}" for note in self.notes if note not in self.reason]
        if self.theirs.mean.size and (unreported := self.comparison.unreported):
            lines.append(f"Given by one side only, and not compared: {', '.join(unreported)}.")
        return [*lines, f"Verdict: {self.verdict}. {self.reason}"]

    def _spelt(self) -> pd.DataFrame:
        table = self.brief_table.rename_axis(None)
        spelt = {
            name: ["" if np.isnan(each) else f"{each:.{8 if name in ('ours', 'reference') else 2}g}" for each in column]
            for name, column in table.drop(columns="within").items()
        }
        marks = ["" if pd.isna(each) else "yes" if each else "NO" for each in table["within"]]
        return pd.DataFrame({**spelt, "within": marks}, table.index)

    def _table(self, brief: tuple[str, ...]) -> pd.DataFrame:
        header = ["figure", "ours", "reference", "difference", "tolerance", "within"]
        table = pd.DataFrame(list(self.comparison.rows(brief)), columns=header).set_index("figure")
        if self.spread is not None:
            table.insert(4, "spread", [self.spread.get(name, np.nan) for name in table.index])
        return table.astype({"within": "boolean"})

"""The cross-check of each series of a table, counted by verdict."""

from collections.abc import Hashable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from tsplug import checks
from tsplug.backtesting.plan import usable_model
from tsplug.backtesting.result import FailureWarning
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import History
from tsplug.contract.panel import Panel
from tsplug.crosschecking import VERDICTS, CrossCheck, crosscheck_fit
from tsplug.crosschecking.answer import DEFAULT_HORIZON
from tsplug.crosschecking.references import reference_for
from tsplug.data.time.timeline import Timeline
from tsplug.errors import warn
from tsplug.fitting.fit import Fit
from tsplug.fitting.gate import refuse_misuse
from tsplug.fitting.printing import paragraphs
from tsplug.many.polars import answers_in_kind
from tsplug.many.table import SeriesTable
from tsplug.many.totals import read_table
from tsplug.running.parallel import Job, Workers, as_failure

FAILED = "failed"
MOST_MISSES_SHOWN = 20


class Verdict(NamedTuple):
    verdict: str
    ours: str  # the label of each side's model
    reference: str
    reason: str

    @classmethod
    def failed(cls, reason: object) -> Verdict:
        return cls(FAILED, "", "", str(reason))


@answers_in_kind
def crosscheck_many(
    model: Forecaster | str,
    frame: Any,
    h: int | None = None,
    *,
    id: Any = None,
    time: Any = None,
    value: Any = None,
    xreg: Any = None,
    absent: str | None = None,
    frequency: float | None = None,
    against: Forecaster | str | None = None,
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> ManyCrossChecks:
    """`crosscheck` on each series of a table, whose columns are named as for `forecast_many`."""
    model, workers = usable_model(model), Workers(n_jobs, cluster, progress)
    reference = reference_for(model, against)
    table, _ = read_table(
        frame, (id, time, value, xreg), frequency, checks.horizon(DEFAULT_HORIZON if h is None else h), absent
    )
    table.reserve(*Verdict._fields)
    refuse_misuse(model, table.panel.rows.rows(0, 0))
    job = Job(
        len(table.ids),
        lambda first, stop: partial(_verdicts, model, against, table.panel.part(first, stop)),
        lambda _, error: [Verdict.failed(error)],
        model.can().thread_safe and reference.can().thread_safe,
    )
    result = ManyCrossChecks(model, against, table, list(chain.from_iterable(workers.run(job, "Cross-checking"))))
    if len(result.failures):
        warn(table.failure_note(result.failures), FailureWarning)
    return result


class ManyCrossChecks:
    """The result of `crosscheck_many`. A series that could not be checked has the verdict "failed"."""

    def __init__(
        self, model: Forecaster, against: Forecaster | str | None, table: SeriesTable, verdicts: list[Verdict]
    ) -> None:
        self.model, self.reference = model, reference_for(model, against)
        self._against, self._table = against, table
        for series, reason in table.refused.items():
            verdicts[series] = Verdict.failed(reason)
        columns = pd.DataFrame(verdicts)
        self.verdicts = table.keyed(range(len(verdicts)), **{name: columns[name] for name in Verdict._fields})
        self.counts = self.verdicts["verdict"].value_counts().reindex([*VERDICTS, FAILED], fill_value=0)
        self.misses = self.verdicts[self.verdicts["verdict"] == "differ"].reset_index(drop=True)
        self.failures = table.failures({k: each.reason for k, each in enumerate(verdicts) if each.verdict == FAILED})

    def __getitem__(self, series_id: Hashable) -> CrossCheck:
        """One series' whole cross-check, run again, with its table and its R code."""
        return _check(self.model, self._against, *self._table.alone(self._table.find(series_id)))

    @property
    def title(self) -> str:
        return f"{self.model.text} against {self.reference.text} on {len(self.verdicts):,} series"

    def __repr__(self) -> str:
        return "\n".join([self.title, self.counts.to_string(header=False), *self._remarks])

    def _repr_html_(self) -> str:
        return paragraphs([self.title], heading=True) + self.counts.to_frame().to_html() + paragraphs(self._remarks)

    @property
    def _remarks(self) -> list[str]:
        shown = self.misses.head(MOST_MISSES_SHOWN).drop(columns=["verdict", "ours", "reference"])
        remarks = [f"{', '.join(map(str, key))} differs. {reason}" for *key, reason in shown.itertuples(index=False)]
        if len(shown) < len(self.misses):
            remarks.append(f"{len(self.misses) - len(shown):,} more differ; see .misses.")
        return [*remarks, self._table.failure_note(self.failures)] if len(self.failures) else remarks


def _check(model: Forecaster, against: Forecaster | str | None, history: History, timeline: Timeline) -> CrossCheck:
    return crosscheck_fit(Fit(model.train(history), history, timeline), against=against)


def _verdicts(model: Forecaster, against: Forecaster | str | None, panel: Panel) -> list[Verdict]:
    verdicts = []
    for series, rows in enumerate(panel.lengths.tolist()):
        if not rows:
            verdicts.append(Verdict.failed("The table refused it."))
            continue
        try:
            check = _check(model, against, panel.history(series, 0, rows), Timeline.of_rows(rows))
            verdicts.append(Verdict(check.verdict, check.ours.label, check.theirs.label, check.reason))
        except Exception as error:
            verdicts.append(Verdict.failed(as_failure(error)))
    return verdicts

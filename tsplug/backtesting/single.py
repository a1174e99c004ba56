"""The backtest of one series."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tsplug.backtesting.folds import Course, Folds
from tsplug.backtesting.outcome import Outcome, intervals_of
from tsplug.backtesting.plan import Plan, named_models, shared_targets
from tsplug.backtesting.result import Backtest, Subject
from tsplug.forecaster import Forecaster
from tsplug.parallel import Job, Workers
from tsplug.series import checked


def backtest(
    model: Forecaster | Mapping[Any, Forecaster] | Sequence[Forecaster],
    y: Any,
    h: int = 1,
    initial: int | None = None,
    *,
    xreg: Any = None,
    frequency: float | None = None,
    step: int = 1,
    folds: int | None = None,
    window: int | str | None = "expanding",
    refit: bool | int | str = True,
    level: float | Iterable[float] | None = (80, 95),
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> Backtest:
    """Forecast `h` steps from origins `step` rows apart, as R's `tsCV` does, and score the forecasts.

    The first fold trains on `initial` rows; or `folds` takes that many origins from the end. `window` is "expanding",
    "sliding" or a number of rows. `refit` is True, False or the number of origins from one training to the next.
    """
    models, workers = named_models(model), Workers(n_jobs, cluster, progress)
    plan = Plan.of(h, initial, step, folds, window, refit, level)
    history, timeline = checked(y, xreg, frequency, plan.h)
    targets, origins = shared_targets(models, history.columns), plan.origins(len(history))
    runs = [_run(name, Course(each, history, plan, origins), workers) for name, each in models.items()]
    subject = Subject(timeline.index, np.array([0, len(history)]), history.select(targets), notes=timeline.notes)
    return Backtest(
        list(models),
        not isinstance(model, Forecaster),
        targets,
        plan,
        subject,
        Outcome.of(runs, targets),
        partial(intervals_of, runs, targets),
    )


def _run(name: Hashable, course: Course, workers: Workers) -> tuple[Course, Folds]:
    job = Job(len(course.trainings), partial(partial, course.run), course.lost, course.model.can().thread_safe)
    return course, Folds.joined(workers.run(job, f"Backtesting {name}"))

"""Work on each series with its own training, which is kept or is made on the spot."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History
from tsplug.errors import TsplugError
from tsplug.fitting.conformal import Calibration
from tsplug.fitting.distribution import Distribution
from tsplug.fitting.sampling import Sampling
from tsplug.fitting.trained import Trained
from tsplug.running.parallel import Job, Workers, as_failure


class Learned(NamedTuple):
    trained: Trained
    calibration: Calibration | None = None  # until it is needed


class OneSeries(NamedTuple):
    number: int
    history: History
    future: Callable[[int, tuple[float, ...]], Future]  # for a horizon and levels
    learned: Learned

    def calibration(self) -> Calibration:
        return self.learned.calibration or Calibration.of(self.learned.trained.model, self.history)

    def errors(self) -> Array:
        return self.learned.trained.one_step_errors(self.history)[:, 0]

    def distribution(self, h: int, levels: tuple[float, ...], sampling: Sampling) -> Distribution:
        calibration = cache(lambda: self.calibration())
        return Distribution(self.learned.trained, self.history, self.future(h, levels), calibration, sampling)


@dataclass(frozen=True, eq=False)
class EachSeries:
    model: Forecaster
    histories: Batch  # whole series, in order
    kept: Callable[[int], Learned] | None = None  # by the series' number

    def run(self, work: Callable[[OneSeries], Any], workers: Workers, title: str) -> list[Any]:
        """What `work` returns for each series, or the error that it raised."""

        def batch(first: int, stop: int) -> Callable[[], list[Any]]:
            histories = self.histories.take(slice(first, stop))
            numbers = histories.series.tolist()
            panel = histories.panel.part(numbers[0], numbers[-1] + 1)
            kept = [self.kept and self.kept(series) for series in numbers]
            own = replace(histories, panel=panel, series=histories.series - numbers[0])
            return partial(_run_here, self.model, work, own, numbers, kept)

        job = Job(len(self.histories), batch, lambda _, error: [error], self.model.can().thread_safe)
        return list(chain.from_iterable(workers.run(job, title)))


def failures_among(results: list[Any]) -> dict[int, TsplugError]:
    return {place: each for place, each in enumerate(results) if isinstance(each, TsplugError)}


def _run_here(
    model: Forecaster, work: Callable[[OneSeries], Any], histories: Batch, numbers: list[int], kept: list[Any]
) -> list[Any]:
    results = []
    for place, (number, learned) in enumerate(zip(numbers, kept, strict=True)):
        try:
            history = histories[place]
            if learned:
                learned.trained.check(history)
            learned = learned or Learned(model.train(history))
            results.append(work(OneSeries(number, history, partial(histories.future, place), learned)))
        except Exception as error:
            results.append(as_failure(error))
    return results

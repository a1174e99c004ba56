"""Follows a script call by call: translates each, runs it and judges it."""

import warnings
from dataclasses import dataclass, replace

from tsplug import InputError
from tsplug.crosschecking import Answer
from tsplug_r.porting.judging import EXCUSED, Judgement, estimates_in_r, excused_by_r, judged
from tsplug_r.porting.places import Place, Places
from tsplug_r.porting.recipes import Fitting, Forecasting
from tsplug_r.porting.records import Record
from tsplug_r.porting.translation import is_preparation, translated


@dataclass(frozen=True, eq=False)
class Step:
    """One call of the script. It made a fit, a forecast or both, or neither if it was not ported."""

    place: Place
    function: str
    judgement: Judgement
    fitting: Fitting | None = None
    forecasting: Forecasting | None = None

    @property
    def spelling(self) -> str:
        ahead = self.forecasting.text if self.forecasting else ""
        if self.fitting is None:
            return ahead and f"fit{ahead}"
        return (self.fitting.model.text if self.fitting.how in ("fit", "components") else "fit.apply(...)") + ahead


@dataclass(frozen=True)
class _Fitted:
    """What later calls need of an earlier one."""

    fitting: Fitting
    in_r: Answer
    judgement: Judgement


class Follower:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._earlier: dict[str, _Fitted | Record] = {}  # by the fingerprint of R's result

    def step(self, record: Record) -> Step | None:
        """None for a call that only prepares a later one."""
        if is_preparation(record):
            self._earlier |= dict.fromkeys(record.get("keys", ()), record)
            return None
        place, function = self._places.of(record), record["name"][0]
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._ported(record, place, function)
        except InputError as error:
            judgement = Judgement("not-ported", str(error))
        except Exception as error:  # a fault in one model must not cost the rest of a long run
            judgement = Judgement("differ", f"R gives an answer, and tsplug a {type(error).__name__}: {error}")
        for key in record.get("keys", ()):
            self._earlier.pop(key, None)
        return Step(place, function, judgement)

    def _ported(self, record: Record, place: Place, function: str) -> Step:
        source = self._earlier.get(record.get("source", [""])[0])
        earlier = source if isinstance(source, _Fitted) else None
        translation = translated(record, source.fitting if isinstance(source, _Fitted) else source)
        fitting, forecasting = translation.fitting, translation.forecasting
        used = forecasting.fitting if forecasting else fitting
        assert used is not None
        is_same_fit = earlier is not None and "keys" not in record and used.y is earlier.fitting.y
        in_r = earlier.in_r if earlier and is_same_fit else estimates_in_r(record, used)
        judgement = judged(record, used, forecasting, in_r, translation.unseeded)
        if earlier and earlier.judgement.verdict == "unchecked":
            judgement = earlier.judgement
        elif judgement.verdict == "differ":
            if earlier and earlier.judgement.verdict in EXCUSED and "coef" in _missed(earlier.judgement):
                judgement = replace(judgement, verdict=earlier.judgement.verdict, reason=earlier.judgement.reason)
            else:
                judgement = excused_by_r(judgement, used, forecasting)
        self._earlier |= dict.fromkeys(record.get("keys", ()), _Fitted(used, in_r, judgement))
        return Step(place, function, judgement, fitting, forecasting)


def _missed(judgement: Judgement) -> set[str]:
    return judgement.comparison.missed if judgement.comparison else set()

"""What `auto` found in a series, and which models it used, in a few lines."""

import calendar
from operator import itemgetter

import numpy as np

from tsplug import History, Summary, Trained
from tsplug_native.auto.ensemble import Ensemble
from tsplug_native.auto.preparation import Preparation

SCALES = {0.0: "logs", 0.5: "square roots"}


def summarise(
    preparation: Preparation, ensemble: Ensemble, intermittent: bool, history: History, notes: tuple[str, ...]
) -> Summary:
    seasons, recent = preparation.seasons, preparation.recent(history)
    periods = [*seasons.periods, *[seasons.year] * bool(seasons.year)]
    slopes = dict(zip(history.xreg_names, preparation.slopes.weights.tolist(), strict=True))
    outliers = int(np.isnan(preparation.without_outliers(recent)).sum() - np.isnan(preparation.remainder(recent)).sum())
    gaps, first = int(np.isnan(history.y).sum()), int(np.isnan(history.y).argmin())
    holidays = [f"{date % 100} {calendar.month_abbr[date // 100]}" for date in preparation.holidays.dates]
    findings = {
        "Seasons": _listed([f"{each:g}" for each in periods]) + " steps" if periods else "none found",
        "Demand": "intermittent" * intermittent,
        "Scale": SCALES.get(preparation.power.power),
        "Regressors used": _listed([name for name, slope in slopes.items() if slope]),
        "Regressors that add nothing": _listed([name for name, slope in slopes.items() if not slope]),
        "Days that differ every year": _listed(holidays),
        "Passed over": _listed(
            [_counted(*each) for each in ((outliers, "outlier"), (gaps, "missing value")) if each[0]]
        ),
        "Rows that the models read": f"the last {len(recent):,}" * (recent.offset > first),
    }
    labels, weights = [_label(member) for member in ensemble.members], ensemble.weights.tolist()
    ranked = sorted(zip(weights, labels, strict=True), key=itemgetter(0), reverse=True)
    lines = [f"{name}: {finding}" for name, finding in findings.items() if finding]
    lines += ["", _weighting(ensemble)]
    lines += [f"{weight:.2f}  {label}" for weight, label in ranked]
    details = {"seasons": periods, "members": labels, "weights": weights, "outliers": outliers}
    coef = {name: slope for name, slope in slopes.items() if slope}
    return Summary(
        f"Auto, of {_counted(len(labels), 'model')}", coef, notes=notes, text="\n".join(lines), details=details
    )


def _weighting(ensemble: Ensemble) -> str:
    if ensemble.origins:
        return f"Weights, from a backtest at {ensemble.origins} origins:"
    return "Weights, before each step's highest and lowest forecast are left out:" if ensemble.trims else "Weights:"


def _label(member: Trained) -> str:
    given = member.model.parameters
    label = " ".join(member.summary.label.split()) + " on logs" * (given.get("box_cox") == 0)
    return label if given.get("alpha") is None else f"{label}, alpha = {given['alpha']:g}"


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

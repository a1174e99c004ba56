"""The summary of a fitted model, laid out as R prints it."""

import math

from tsplug import History, Summary
from tsplug_native.ets.form import NONE
from tsplug_native.ets.state import Smoother
from tsplug_native.sampling import information_criteria

SEASONS_A_LINE = 6


def summarise(smoother: Smoother, history: History, notes: tuple[str, ...]) -> Summary:
    form = smoother.form
    _, levels, growths, seasons = smoother.run(history)
    states = {"level": levels[1:]}
    if form.trend != NONE:
        states["slope"] = growths[1:]
    if form.season != NONE:
        states["season"] = seasons[form.period :]
    criteria = information_criteria(smoother.deviance, smoother.estimated, len(history))
    aic, aicc, bic = [math.nan] * 3 if smoother.classical else criteria.values()
    return Summary(
        smoother.label or form.label,
        smoother.coef,
        sigma2=smoother.sigma2,
        loglik=-smoother.deviance / 2,
        aic=aic,
        aicc=aicc,
        bic=bic,
        notes=notes,
        text=_text(smoother),
        details={"states": states},
    )


def _text(smoother: Smoother) -> str:
    form, (level, growth, *seasons) = smoother.form, smoother.initial.tolist()
    lines = ["  Smoothing parameters:"]
    lines += [f"    {name:5} = {_rounded(getattr(smoother.smoothing, name))}" for name in form.parameters]
    lines += ["", "  Initial states:", f"    l = {_rounded(level)}"]
    if form.trend != NONE:
        lines.append(f"    b = {_rounded(growth)}")
    if form.season != NONE:
        words = [_rounded(value) for value in reversed(seasons)]
        rows = (" ".join(words[first : first + SEASONS_A_LINE]) for first in range(0, len(words), SEASONS_A_LINE))
        lines.append("    s = " + "\n        ".join(rows))
    return "\n".join([*lines, "", f"  sigma:  {_rounded(math.sqrt(smoother.sigma2))}"])


def _rounded(value: float) -> str:
    """Four decimals, as in R, unless that would show a small value as zero."""
    return f"{round(value, 4) or value:.{15 if round(value, 4) else 3}g}"

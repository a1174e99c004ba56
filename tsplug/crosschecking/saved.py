"""A fit that R saved, as the reference of a cross-check."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, Future, History, read_only
from tsplug.crosschecking.answer import Answer
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit

Reference = Forecaster | Fit | str | PathLike[str]

R_SUFFIXES = (".rds", ".rda", ".rdata")
SAME_DATA = 1e-6  # of the largest value, which allows for a file of seven digits


def names_r_file(against: Any) -> bool:
    return isinstance(against, PathLike) or (isinstance(against, str) and against.lower().endswith(R_SUFFIXES))


def opened(against: Any) -> Any:
    """`against`, with the fit in place of the name of one of R's files."""
    if names_r_file(against):
        from tsplug.fitting.r_fits import load_r_fit

        return load_r_fit(against)
    if isinstance(against, Fit) and not hasattr(against, "r_version"):
        raise InputError("against takes a model, or a fit that R saved. For this fit, pass against=fit.model.")
    return against


def saved_answer(saved: Fit, history: History, future: Future) -> tuple[Answer, list[str]]:
    """Its answer in the terms of `history`, which must be its data, and the notes on how that was got."""
    names, own_names, left_out = history.xreg_names, saved.history.xreg_names, len(history) - len(saved.history)
    if len(names) != len(own_names):
        raise InputError(f"R's fit has the regressors {list(own_names)}, and xreg has {list(names)}. Pass the same.")
    order = [names.index(name) for name in own_names] if set(names) == set(own_names) else list(range(len(names)))
    if left_out < 0 or not _has_same_data(saved, history.values[left_out:], history.xreg[left_out:, order]):
        raise InputError(
            f"R's fit was made on other data: its {len(saved.history):,} values are not those of these "
            f"{len(history):,} rows. Pass the series and regressors that R had."
        )
    answer = Answer.of_trained(saved.trained, saved.history, future._replace(xreg=future.xreg[:, order]))
    renamed = {name: names[place] for name, place in zip(own_names, order, strict=True)}
    answer.coef, answer.se = (
        {renamed.get(name, name): value for name, value in part.items()} for part in (answer.coef, answer.se)
    )
    answer.residuals = np.vstack([np.full((left_out, 1), np.nan), answer.residuals])
    notes = [f"The reference's estimates are those that R {saved.r_version} saved; tsplug forecast from them."]
    return answer, notes + [f"R's fit has only the last {len(saved.history):,} rows."] * (left_out > 0)


def _has_same_data(saved: Fit, values: Array, xreg: Array) -> bool:
    """Where R's fit lacks its data, the same data are those that give its later residuals."""
    own = saved.history
    if _close(values, own.values, own.values) and _close(xreg, own.xreg, own.xreg):
        return True
    later, seen = slice(len(own) // 2, None), saved.trained.scale.forward(own.values)
    residuals = saved.trained.one_step(replace(own, values=values, xreg=read_only(xreg)))[1]
    return _close(residuals[later], saved.one_step[1][later], seen)


def _close(one: Array, other: Array, size: Array) -> bool:
    return np.allclose(one, other, 0, SAME_DATA * np.nanmax(np.abs(size), initial=0), equal_nan=True)

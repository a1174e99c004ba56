"""What each kind of report holds."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
import pandas as pd

import tsplug
from tsplug import diagnostics, plots
from tsplug.crosschecking import TOLERANCES, VERDICTS
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError
from tsplug.fitting import printing
from tsplug.many.polars import in_pandas
from tsplug.reports.parts import picture, table
from tsplug.reports.planning import causes, many_forecasts
from tsplug.storage.atomic import replacing

if TYPE_CHECKING:
    from tsplug import Backtest, CrossCheck, Fit, Forecast, ManyCrossChecks, ManyForecasts

    Result = Forecast | Backtest | CrossCheck | ManyForecasts | ManyCrossChecks

MOST_CHARTS = 8  # of the targets
EVIDENCE_DIGITS = 10
MAIN_SCORES = r"^(model|target|horizon|RMSE|MAE|MAPE|MASE|CRPS|coverage_.*|n|failed)$"

Content = dict[str, Any]


def page(result: Result, by: str = "RMSE") -> str:
    """The report of a result, as HTML that needs no other file and runs no script. `by` ranks a backtest."""
    result = in_pandas(result)
    for name, (kind, content) in KINDS.items():
        if isinstance(result, getattr(tsplug, kind)):
            filling = content(result, by) if name == "backtest" else content(result)
            return rendered(f'{{% extends "{name}.html" %}}', **filling)
    raise InputError(f"A report is of a forecast, a backtest or a cross-check, not of a {type(result).__name__}.")


def write(result: Result, path: str | PathLike[str], by: str = "RMSE") -> None:
    """Write the report of a result, whole or not at all."""
    content = page(result, by).encode()
    with replacing(path) as file:
        file.write(content)


def rendered(template: str, /, **filling: Any) -> str:
    """A page in the style of the reports, from the text of a Jinja template that extends page.html."""
    made = f"Made by tsplug {tsplug.__version__} on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC."
    return _templates().from_string(template).render(made=made, **filling)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("tsplug.reports")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def _forecast(forecast: Forecast) -> Content:
    fit, targets = forecast.fit, forecast.fit.trained.targets[:MOST_CHARTS]
    accuracy = fit.accuracy().droplevel(0).reset_index() if len(targets) > 1 else fit.accuracy()
    residuals, test = [], None
    if len(targets) == 1:
        with suppress(InputError):  # the residuals are constant or too few
            test = diagnostics.ljung_box(fit)
            residuals.append(picture(partial(_residual_acf, fit), 0.6))
    with warnings.catch_warnings(action="ignore"):  # the page shows the forecast's notes
        values = forecast.to_frame().reset_index()
    return {
        "title": f"Forecast of {_subject(fit)}",
        "facts": {"Model": fit.model.text, "Fit": fit.label, **_data_facts(fit), "Forecast": _span(forecast.index)},
        "notes": [*fit.notes, *forecast.notes],
        "fans": [picture(partial(plots.fan_chart, forecast, target=each)) for each in targets],
        "values": table(values),
        "estimates": printing.estimates(fit),
        "fitted": [picture(partial(plots.fitted_over_actual, fit, target=each)) for each in targets],
        "accuracy": table(accuracy.filter(regex=r"^(target|ME|RMSE|MAE|MPE|MAPE|MASE|ACF1)$"), 4),
        "residuals": residuals,
        "test": test,
    }


def _residual_acf(fit: Fit, ax: Any) -> None:
    plots.acf_plot(fit.residuals, ax=ax).set_title("Autocorrelations of the residuals")


def _backtest(result: Backtest, by: str) -> Content:
    y, scores, pictures = result.y, result.leaderboard(by).reset_index(), []
    for target in result.targets[:MOST_CHARTS]:
        if len(result.models) > 1:
            height = 0.25 + 0.1 * len(result.models)
            pictures.append(picture(partial(plots.backtest_scores, result, score=by, target=target), height))
        if result.h > 1 and by in result.scores_by_horizon:
            pictures.append(picture(partial(plots.backtest_horizons, result, score=by, target=target)))
        if y is not None:
            pictures.append(picture(partial(plots.backtest_forecasts, result, target=target)))
    others = [name for name in scores.columns if name in ("model", "target") or not re.match(MAIN_SCORES, name)]
    facts = {"Test": result.title, "Models": ", ".join(map(str, result.models))}
    return {
        "title": f"Backtest on {', '.join(map(str, result.targets))}",
        "facts": facts if y is None else facts | {"Data": _span(y.index)},
        "notes": [note.replace("see .failures", "see Failures below") for note in result.notes],
        "scores": table(scores.filter(regex=MAIN_SCORES), 4),
        "other_scores": table(scores[others], 4),
        "pictures": pictures,
        "by": by,
        "by_horizon": table(result.scores_by_horizon.reset_index().filter(regex=MAIN_SCORES), 4),
        "failures": table(causes(result.failures)),
    }


def _crosscheck(check: CrossCheck) -> Content:
    figures = check.table.reset_index()
    numeric, digits = (
        list(figures.select_dtypes(float).columns),
        {"ours": EVIDENCE_DIGITS, "reference": EVIDENCE_DIGITS},
    )
    spelt = figures.assign(**{name: figures[name].map(partial(_spelt, digits.get(name, 2))) for name in numeric})
    shown = table(spelt, most_rows=len(spelt))._replace(numeric=[name in numeric for name in spelt])
    facts = {
        "Ours": f"{check.model.text}: {check.ours.label}",
        "Reference": f"{check.reference.text}: {check.theirs.label or 'no fit'}",
        **_data_facts(check.fit),
        "Steps compared": f"{check.future.h:,}",
    }
    return {
        "title": f"Cross-check on {_subject(check.fit)}",
        "check": check,
        "facts": facts,
        "notes": [note for note in check.notes if note not in check.reason],
        "figures": shown,
        "unreported": check.comparison.unreported if check.theirs.mean.size else [],
        "tolerances": TOLERANCES,
        "verdicts": VERDICTS,
    }


def _many_crosschecks(result: ManyCrossChecks) -> Content:
    return {
        "title": f"Cross-checks of {result.counts.sum():,} series",
        "facts": {"Model": result.model.text, "Reference": result.reference.text},
        "notes": [],
        "counts": table(result.counts.rename("series").rename_axis("verdict").reset_index()),
        "misses": table(result.misses),
        "failures": table(causes(result.failures)),
        "all_verdicts": table(result.verdicts),
        "tolerances": TOLERANCES,
        "verdicts": VERDICTS,
    }


def _spelt(digits: int, value: float) -> str:
    return "" if np.isnan(value) else f"{float(f'{value:.{digits}g}'):.{EVIDENCE_DIGITS}g}"


def _subject(fit: Fit) -> str:
    return ", ".join(map(str, fit.trained.targets))


def _span(index: pd.Index) -> str:
    return f"{len(index):,} {'step' if len(index) == 1 else 'steps'}, {spell(index[0])} to {spell(index[-1])}"


def _data_facts(fit: Fit) -> dict[str, str]:
    history = fit.history
    missing = f", {gaps:,} missing" if (gaps := int(np.isnan(history.values).sum())) else ""
    facts = {"Data": f"{_span(fit.timeline.index)}, frequency {history.frequency:g}{missing}"}
    return facts | ({"Regressors": ", ".join(history.xreg_names)} if history.xreg_names else {})


KINDS: dict[str, tuple[str, Callable[..., Content]]] = {
    "forecast": ("Forecast", _forecast),
    "backtest": ("Backtest", _backtest),
    "crosscheck": ("CrossCheck", _crosscheck),
    "many_forecasts": ("ManyForecasts", many_forecasts),
    "many_crosschecks": ("ManyCrossChecks", _many_crosschecks),
}

"""Lays out a fit as R prints it."""

import math
from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from tsplug.contract.summary import Summary

if TYPE_CHECKING:
    from tsplug.fitting.fit import Fit


def as_text(fit: Fit) -> str:
    return "\n\n".join(filter(None, [estimates(fit), "\n".join(f"Note: {note}" for note in fit.notes)]))


def estimates(fit: Fit) -> str:
    """The fit as it prints, without its notes."""
    summary = fit.trained.summary
    blocks = ["\n".join(_heading(summary))]
    if summary.text is not None:
        blocks.append(summary.text)
    elif summary.coef:
        blocks.append("Coefficients:\n" + _coefficients(summary).to_string(line_width=100))
    blocks.append("\n".join(_statistics(summary)))
    return "\n\n".join(block for block in blocks if block)


def as_html(fit: Fit) -> str:
    summary = fit.trained.summary
    parts = [paragraphs(_heading(summary), heading=True)]
    if summary.text is not None:
        parts.append(f"<pre>{escape(summary.text)}</pre>")
    elif summary.coef:
        parts.append(_coefficients(summary).to_html(border=0))
    lines = _statistics(summary) + [f"Note: {note}" for note in fit.notes]
    return "\n".join(parts) + paragraphs(lines)


def paragraphs(lines: Iterable[str], heading: bool = False) -> str:
    """Text as HTML, for a notebook."""
    return "".join(f"<p><strong>{escape(line)}</strong></p>" if heading else f"<p>{escape(line)}</p>" for line in lines)


def _heading(summary: Summary) -> list[str]:
    power = summary.details.get("box_cox")
    return [summary.label] + ([] if power is None else [f"Box Cox transformation: lambda = {power:.7g}"])


def _coefficients(summary: Summary) -> pd.DataFrame:
    rows = {"": [_decimals(value) for value in summary.coef.values()]}
    if summary.se:
        rows["s.e."] = [_decimals(summary.se[name]) if name in summary.se else "" for name in summary.coef]
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(summary.coef))


def _decimals(value: float) -> str:
    """Four decimals, as in R, unless that would show a coefficient of a large regressor as zero."""
    if math.isnan(value):
        return "NaN"
    return f"{value:.2e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"


def _statistics(summary: Summary) -> list[str]:
    # R has no AIC for a conditional likelihood, and calls that likelihood partial.
    likelihood = "part log likelihood" if math.isnan(summary.aic) else "log likelihood"
    digits = ".0f" if 1e4 <= summary.sigma2 < 1e15 else ".4g"
    fit = [("sigma^2", summary.sigma2, digits), (likelihood, summary.loglik, ".2f")]
    criteria = [("AIC", summary.aic, ".2f"), ("AICc", summary.aicc, ".2f"), ("BIC", summary.bic, ".2f")]
    lines = (
        separator.join(f"{name} = {value:{form}}" for name, value, form in figures if not math.isnan(value))
        for separator, figures in ((":  ", fit), ("   ", criteria))
    )
    return [line for line in lines if line]

"""Compares a fit with the same model in R, or with recorded answers."""

from tsplug.crosschecking.answer import Answer
from tsplug.crosschecking.check import crosscheck, crosscheck_fit, judge
from tsplug.crosschecking.comparison import TOLERANCES, Comparison, compare
from tsplug.crosschecking.references import reference_for
from tsplug.crosschecking.result import VERDICTS, CrossCheck

__all__ = [
    "TOLERANCES",
    "VERDICTS",
    "Answer",
    "Comparison",
    "CrossCheck",
    "compare",
    "crosscheck",
    "crosscheck_fit",
    "judge",
    "reference_for",
]

"""Holds a fit to a case that r_reference/cases.R recorded."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tsplug
from recordings import recorded
from tsplug.crosschecking import Answer, compare
from tsplug.spelling.model_text import parse_model

FIGURES = ("label", "coef", "se", "sigma2", "loglik", "mean", "lower95", "upper95")


def each_case(name):
    """Parametrises a test by `case`, whose "y" is the Series."""
    series = {
        key: tsplug.ts(np.array(each["y"], float), start=each["start"], frequency=each["frequency"])
        for key, each in recorded(name)["series"].items()
    }
    cases = [case | {"y": series[case["series"]]} for case in recorded(name)["cases"]]
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case['series']}-{case['model']}")


def assert_matches(case, rtol):
    """Agreement as `crosscheck` defines it, and then every figure to `rtol`."""
    fit = parse_model(case["model"]).fit(case["y"], case.get("xreg"))
    ours = Answer.of(fit, len(case["mean"]), case.get("newxreg"))
    theirs = Answer(**{name: case[name] for name in FIGURES if name in case})
    assert ours.label == theirs.label
    assert compare(ours, theirs).misses == []
    for name in ("mean", "lower95", "upper95"):
        assert_allclose(
            getattr(ours, name), getattr(theirs, name), rtol, rtol * np.abs(theirs.mean).max(), err_msg=name
        )
    for name in ("aic", "aicc", "bic"):
        if name in case:
            assert getattr(fit, name) == pytest.approx(case[name], rtol)
    for name in ("coef", "se"):
        if name in case:
            assert list(getattr(fit, name).index) == list(case[name])
    if "residuals" in case:
        residuals, fitted = np.array([case["residuals"], case["fitted"]], float)
        assert_allclose(fit.residuals.iloc[-5:], residuals, 0, 100 * rtol * np.nanmax(np.abs(residuals)))
        known = ~np.isnan(fitted)  # R has none at tslm's gaps, nor for a walk with biasadj
        assert_allclose(fit.fitted.iloc[-5:][known], fitted[known], rtol)

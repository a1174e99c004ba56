"""Inputs of the kinds that break ports from R, against R's recorded answers and against live R."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import tsplug
from recordings import ROOT, assert_r_repeats, recorded
from tsplug.crosschecking import Answer, compare, crosscheck_fit

CASES = {case["name"]: case for case in json.loads((ROOT / "tests/data/field.json").read_text(encoding="utf-8"))}
STABLE = [name for name, case in CASES.items() if case.get("stable") and "expect" not in case]
UNSTABLE = [name for name, case in CASES.items() if case.get("stable") is False]
# Where R is wrong: the units of the case in those of r_reference/field.R, and what the fit's notes must mention.
EXPECTED = {
    "huge_with_mean": (1e9, "Unlike R, "),
    "xreg_zero_dummy": (1, "law"),
    "css_start_nonstationary": (1, "CSS"),
    "auto_tiny_scale": (1e-7, "Unlike R, "),
}

pytestmark = pytest.mark.filterwarnings("ignore::tsplug_r.RWarning")


def columns(table):
    return table and {name: np.array(values, dtype=float) for name, values in table.items()}


@cache
def fitted(name):
    case = CASES[name]
    model = tsplug.model(case["model"], **case["params"])
    return model.fit(np.array(case["y"], dtype=float), columns(case.get("xreg")), case["frequency"], case["h"])


def ours(name):
    return Answer.of(fitted(name), newxreg=columns(CASES[name].get("newxreg")))


def rescaled(answer, unit, rows):
    def scaled(named):
        return {name: value * unit if name == "intercept" else value for name, value in named.items()}

    steps = {kind: getattr(answer, kind) * unit for kind in ("mean", "lower95", "upper95")}
    figures = {"sigma2": answer.sigma2 * unit**2, "loglik": answer.loglik - rows * np.log(unit)}
    return replace(answer, coef=scaled(answer.coef), se=scaled(answer.se), **steps, **figures)


def test_every_case_is_covered():
    assert sorted([*STABLE, *UNSTABLE, *EXPECTED]) == sorted(CASES)
    assert len(CASES) == 33


@pytest.mark.parametrize("name", STABLE)
def test_a_stable_case_agrees(name):
    answer, reference = ours(name), Answer(**CASES[name]["r"])
    comparison = compare(answer, reference)
    assert comparison.misses == []
    assert answer.label == reference.label
    assert set(comparison.unreported) <= ({"residuals"} if reference.sigma2 else {"residuals", "se", "loglik"})


@pytest.mark.parametrize("name", UNSTABLE)
def test_an_unstable_case_forecasts_much_as_r_does(name):
    answer, reference = ours(name), Answer(**CASES[name]["r"])
    assert answer.label == reference.label
    assert (np.abs(answer.mean - reference.mean) < 0.1 * (reference.upper95 - reference.mean)).all()


@pytest.mark.parametrize("name", EXPECTED)
def test_where_r_is_wrong_the_answer_is_right(name):
    unit, mention = EXPECTED[name]
    fit, right = fitted(name), Answer(**recorded("field")[name])
    rows = len(CASES[name]["y"]) - (name == "auto_tiny_scale")  # less its one difference
    comparison = compare(rescaled(ours(name), 1 / unit, rows), right)
    assert comparison.equivalent if name == "huge_with_mean" else comparison.agrees, comparison.misses
    assert fit.label == right.label
    assert any(mention in note for note in fit.notes)


@pytest.mark.live_r
@pytest.mark.parametrize("name", CASES)
def test_live_r_gives_the_recorded_answer_and_the_verdict(name):
    case = CASES[name]
    check = crosscheck_fit(fitted(name), newxreg=columns(case.get("newxreg")))
    if name in UNSTABLE:
        assert check.verdict != "differ"
        assert check.stable is False
        return
    assert check.verdict == ("r-fails" if name in EXPECTED else "agree"), check
    if "r_error" in case:
        assert case["r_error"].partition(":")[0] in check.reason
    else:
        assert compare(check.theirs, Answer(**case["r"])).misses == []


@pytest.mark.live_r
def test_r_repeats_the_right_answers(tmp_path):
    assert_r_repeats("field", tmp_path)

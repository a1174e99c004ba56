import pytest

from recorded_cases import FIGURES, assert_matches, each_case
from recordings import assert_r_repeats
from tsplug.crosschecking import Answer, compare
from tsplug.spelling.model_text import parse_model


@each_case("ets")
def test_the_answer_is_rs(case):
    if case["y"].hasnans:
        fit = parse_model(case["model"]).fit(case["y"])
        ours, theirs = Answer.of(fit, len(case["mean"])), Answer(**{k: case[k] for k in FIGURES if k in case})
        assert compare(ours, theirs).missed <= {"sigma2", "intervals"} <= set(fit.notes[-1].figures)
        assert ours.label == theirs.label
        return
    # A classical fit, which has no likelihood, comes from SciPy's optimiser and not from R's own steps.
    assert_matches(case, rtol=1e-6 if "loglik" in case else 1e-5)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("ets", tmp_path)

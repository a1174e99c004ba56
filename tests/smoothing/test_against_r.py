import pytest

from recorded_cases import assert_matches, each_case
from recordings import assert_r_repeats


@each_case("ets")
def test_the_answer_is_rs(case):
    # A classical fit, which has no likelihood, comes from SciPy's optimiser and not from R's own steps.
    assert_matches(case, rtol=1e-6 if "loglik" in case else 1e-5)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("ets", tmp_path)

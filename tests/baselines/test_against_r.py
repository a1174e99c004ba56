import numpy as np
import pytest

from recorded_cases import assert_matches, each_case
from recordings import assert_r_repeats
from tsplug import boxcox, normal_quantiles
from tsplug.spelling.model_text import parse_model


def from_the_last_known_values(case):
    """R's answer for a walk, moved on by the steps that R overlooks where a season ends in a gap."""
    model, y = parse_model(case["model"]), case["y"].to_numpy()
    lag = {"naive": 1, "drift": 1, "snaive": 12}.get(model.name)
    if not (lag and np.isnan(y[-lag:]).any()):
        return case
    steps, power = np.arange(len(case["mean"])), 1 if model.box_cox is None else model.box_cox
    in_r = 1 + steps // lag
    true = in_r + [np.isnan(y[step % lag - lag :: -lag]).argmin() for step in steps]
    lower, upper = (boxcox.box_cox(np.array(case[side]), power) for side in ("lower95", "upper95"))
    centre = (lower + upper) / 2
    centre += (model.name == "drift") * (centre[1] - centre[0]) * (true - in_r)
    per_step = np.polyfit(in_r, ((upper - lower) / 2) ** 2 / in_r, 1)  # a walk's variance per step is linear in them
    half_width = np.sqrt(true * np.polyval(per_step, true))
    variance = (half_width / normal_quantiles((95,))) ** 2 if model.biasadj else None
    return case | {
        "mean": boxcox.inverse_box_cox(centre, power, variance),
        "lower95": boxcox.inverse_box_cox(centre - half_width, power),
        "upper95": boxcox.inverse_box_cox(centre + half_width, power),
    }


@each_case("baselines")
def test_the_answer_is_rs(case):
    assert_matches(from_the_last_known_values(case), rtol=1e-9)


@pytest.mark.live_r
def test_r_repeats_the_recording(tmp_path):
    assert_r_repeats("baselines", tmp_path)

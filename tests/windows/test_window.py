import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mortality_study import study
from recordings import assert_r_repeats, recorded
from tsplug import InputError, Window

small = st.integers(1, 6)
windows = st.builds(Window, width=small, horizon=small, gap=st.integers(0, 4), step=small, stride=small)
seeded = settings(max_examples=60, derandomize=True, deadline=None)


def test_the_cmort_windows_are_those_of_r():
    inputs, targets = Window(width=3, horizon=1).make(study.x_train)
    assert (inputs.shape, targets.shape) == ((413, 3, 1), (413, 1, 1))
    np.testing.assert_allclose(np.hstack([inputs, targets])[..., 0], recorded("windows")["windows"], rtol=0, atol=1e-9)


@pytest.mark.live_r
def test_r_repeats_its_answers(tmp_path):
    assert_r_repeats("windows", tmp_path)


@seeded
@given(windows, st.integers(0, 30))
def test_samples_hold_the_rows_that_a_loop_would_take(window, spare):
    rows = window.span + spare
    inputs, targets = window.make(np.arange(float(rows)))
    starts = range(0, spare + 1, window.stride)
    ends = [start + window.width for start in starts]
    assert inputs[..., 0].tolist() == [sorted(range(end - 1, end - 1 - window.width, -window.step)) for end in ends]
    assert targets[..., 0].tolist() == [[end + window.gap + k for k in range(window.horizon)] for end in ends]
    assert np.array_equal(window.origins(rows)[:, None] + window.input_rows, inputs[..., 0])


@seeded
@given(windows, st.integers(12, 20), st.integers(12, 20))
def test_every_target_of_a_split_lies_in_its_own_period(window, validation, test):
    y, edges = np.arange(80.0), [0, 80 - validation - test, 80 - test, 80]
    everything = window.make(y).targets[..., 0]
    for part, first, stop in zip(window.split(y, validation, test), edges, edges[1:], strict=False):
        within = everything[(everything[:, 0] >= first) & (everything[:, -1] < stop)]
        assert len(within) and np.array_equal(part.targets[..., 0], within)
        assert np.array_equal(part.inputs[:, -1, 0], within[:, 0] - window.gap - 1)


@pytest.mark.parametrize("wrap", [np.asarray, lambda values: pd.DataFrame(values, copy=False)])
def test_windows_are_views_that_cannot_be_written(wrap):
    values = np.random.default_rng(0).random((500, 3))
    for part in Window(120, 12, step=6, targets=[1]).make(wrap(values)):
        assert np.shares_memory(part, values) and not part.flags.writeable


def test_inputs_and_targets_are_columns_in_the_order_asked_for():
    frame = pd.DataFrame({"a": [1, 2, 3], "note": list("xyz"), "b": [10, 20, 30], "c": [100, 200, 300]})
    inputs, targets = Window(2, inputs=["c", "a", "b"], targets="b").make(frame)
    assert inputs.tolist() == [[[100, 1, 10], [200, 2, 20]]] and targets.tolist() == [[[30]]]


def test_a_time_with_no_row_is_a_gap():
    y = pd.Series(np.arange(10.0), pd.date_range("2020", periods=10)).drop(pd.Timestamp("2020-01-03"))
    np.testing.assert_array_equal(Window(3).make(y).inputs[0, :, 0], [0, 1, np.nan])


def test_the_repr_lists_the_rows():
    assert repr(Window(720, 2, gap=71, step=6)).splitlines() == [
        "Window(width=720, horizon=2, gap=71, step=6)",
        "  input rows:  5, 11, 17, ..., 719 (120 rows)",
        "  target rows: 791, 792",
    ]


def test_the_plot_shows_inputs_targets_and_forecast():
    ax = Window(3, 2, gap=1).plot(np.arange(10.0), sample=-1, forecast=[0.5, 1.5])
    drawn = {line.get_label(): line.get_ydata().tolist() for line in ax.lines}
    assert drawn == {"inputs": [4, 5, 6], "targets": [8, 9], "forecast": [0.5, 1.5]}
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: Window(-1), "width must be a whole number"),
        (lambda: Window(10**9), "width must be a whole number"),
        (lambda: Window(3, 0), "horizon must be"),
        (lambda: Window(3, targets=["a", "a"]), "different columns"),
        (lambda: Window(3, 2).make([1, 2, 3, 4]), "too short"),
        (lambda: Window(1, targets="temp").make(pd.DataFrame({"TEMP": [1, 2]})), "TEMP"),
        (lambda: Window(3, 5).split(np.arange(30.0), test=3), "test period has 3 rows"),
        (lambda: Window(3).split(np.arange(30.0), 0.6, 0.4), "training period"),
        (lambda: Window(3).split(np.arange(30.0), 1.5), "share below 1"),
        (lambda: Window(3).plot(np.arange(5.0), sample=2), "sample must be"),
        (lambda: Window(3, 2).plot(np.arange(9.0), forecast=[1]), "one for each of the 2 steps"),
    ],
)
def test_misuse_names_its_cause(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse()

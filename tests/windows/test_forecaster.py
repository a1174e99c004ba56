"""The windowed forecaster, with least squares or a spy as its learner."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tsplug
from tsplug import InputError, Learner, WindowedForecaster

STRATEGIES = ["recursive", "vector", "direct"]


@dataclass
class Zeros(Learner):
    outputs: int
    batches: list

    def predict(self, inputs):
        self.batches.append(inputs.copy())
        return np.zeros((len(inputs), self.outputs))


@dataclass(frozen=True, kw_only=True)
class Spy(WindowedForecaster):
    validation: float = 0
    sequences: bool = False
    lessons: list = field(default_factory=list)
    batches: list = field(default_factory=list)

    @property
    def held_out(self):
        return self.validation

    def input_cells(self, layout):
        return layout.sequence_cells if self.sequences else layout.flat_cells

    def teach(self, training, validation) -> Zeros:
        self.lessons.append((training, validation))
        return Zeros(training.layout.target_cells.size, self.batches)


def linear(**options):
    return tsplug.model("sklearn.linear", **options)


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def circle(rows):
    """Two columns, each an exact linear function of the row before."""
    angles = 0.4 * np.arange(rows)
    columns = {"a": 100 + 5 * np.sin(angles), "b": 0.01 * np.cos(angles)}
    return pd.DataFrame(columns, pd.date_range("2021-03-01", periods=rows, freq="h"))


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("window", [{"width": 1}, {"width": 5, "gap": 2, "step": 2, "stride": 3}])
def test_forecasts_continue_an_exact_system_in_its_units_and_dates(strategy, window):
    y = circle(70)
    mean = linear(strategy=strategy, **window).fit(y.iloc[:63], h=7).forecast().mean
    pd.testing.assert_frame_equal(mean, y.iloc[63:], rtol=1e-7, atol=1e-9, check_freq=False)


@pytest.mark.parametrize("strategy", ["vector", "direct"])
def test_a_column_known_only_in_the_past_is_an_input(strategy):
    y = circle(70)
    mean = linear(width=1, strategy=strategy, targets="a").fit(y.iloc[:63], h=7).forecast().mean
    np.testing.assert_allclose(mean, y["a"].iloc[63:])


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("width", [0, 2])
def test_regressors_are_read_at_the_time_of_their_target(strategy, width):
    xreg = pd.DataFrame(noise(65, 2), columns=["price", "rain"])
    y = 7 + 3 * xreg["price"] - xreg["rain"]
    fit = linear(width=width, strategy=strategy).fit(y.iloc[:60], xreg, h=5)
    np.testing.assert_allclose(fit.forecast(5, xreg).mean, y.iloc[60:])


def test_a_vector_model_never_guesses_a_regressor():
    xreg = pd.DataFrame({"trend": np.arange(70.0)})
    y = 2 * xreg["trend"].iloc[:60]
    fit = linear(width=0, strategy="vector").fit(y, xreg, h=5)
    with pytest.raises(InputError, match="regressors of all its 5 steps"):
        fit.forecast(2, xreg)
    np.testing.assert_allclose(fit.fitted.iloc[:-4], y.iloc[:-4], atol=1e-9)
    assert fit.fitted.iloc[-4:].isna().all()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(STRATEGIES), st.booleans(), *[st.integers(1, 5)] * 4, st.sampled_from([0.2, 15]))
def test_no_sample_sees_its_future_or_the_validation_period(strategy, sequences, width, h, step, gap, validation):
    times = np.arange(80.0)
    options = {"width": width, "step": step, "gap": gap - 1, "validation": validation, "sequences": sequences}
    spy = Spy(strategy=strategy, scale=False, **options)
    spy.fit(times, -1 - times, h=h)
    first_validated = min(held.targets.min() for _, held in spy.lessons)
    for ahead, (training, _) in enumerate(spy.lessons):
        assert training.targets.max() < first_validated
        inputs, targets = training.inputs[-1].ravel(), training.targets[-1].ravel()
        assert inputs.max() == targets[0] - gap - ahead
        regressor_times = -1 - inputs[inputs < 0]
        assert set(targets) <= set(regressor_times) and regressor_times.max() == targets[-1]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("sequences", [False, True])
def test_a_forecast_is_given_what_training_was(strategy, sequences):
    y, xreg = pd.Series(noise(40)), pd.Series(noise(2, 40)[1], name="x")
    spy = Spy(width=5, step=2, gap=1, strategy=strategy, sequences=sequences)
    spy.fit(y, xreg, h=3).apply(y.iloc[:20], xreg).forecast(3, xreg)
    for (training, _), batch in zip(spy.lessons, spy.batches, strict=False):
        np.testing.assert_allclose(batch[0], training.inputs[20 - 6])


def test_scaling_is_learned_before_the_validation_period():
    y = np.append(noise(80), np.full(20, 1e6))
    fit = Spy(width=3, validation=20).fit(y)
    assert (fit.centre["y"], fit.spread["y"]) == pytest.approx((y[:80].mean(), y[:80].std()))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_windows_with_gaps_are_skipped_with_a_note(strategy):
    y = circle(70)
    y.iloc[30, 1] = np.nan
    fit = linear(width=2, strategy=strategy).fit(y.iloc[:67], h=3)
    assert fit.notes == [f"{3 if strategy == 'recursive' else 5} windows have gaps and were skipped in training."]
    np.testing.assert_allclose(fit.forecast().mean, y.iloc[67:], atol=1e-8)


@pytest.mark.parametrize(("strategy", "batches"), [("recursive", 4), ("vector", 1), ("direct", 4)])
def test_a_backtest_predicts_all_origins_in_one_batch(strategy, batches):
    spy = Spy(width=3, strategy=strategy)
    tsplug.backtest({"spy": spy}, noise(400), h=4, initial=100, refit=False, level=None)
    assert [len(batch) for batch in spy.batches] == [300] * batches


@pytest.mark.parametrize("size", [1e-150, 1e150])
def test_forecasts_follow_the_scale_of_the_series(size):
    y = noise(80).cumsum()
    plain, scaled = (linear(width=4).fit(each).forecast(5).mean for each in (y, y * size))
    np.testing.assert_allclose(scaled, plain * size)


def test_a_constant_series_stays_constant():
    assert linear(width=3).fit([4.0] * 20).forecast(3).mean.tolist() == [4, 4, 4]


def test_coefficients_are_in_the_units_of_the_data():
    xreg = pd.DataFrame({"price": 1000 * noise(60)})
    y = np.zeros(60)
    for time in range(1, 60):
        y[time] = 2 + 0.5 * y[time - 1] + 0.003 * xreg["price"][time]
    assert linear(width=1).fit(y, xreg).coef.to_dict() == pytest.approx({"ar1": 0.5, "constant": 2, "price": 0.003})
    names = linear(width=1, strategy="direct", targets="a").fit(circle(30), h=2).coef.index
    assert list(names) == [f"h{step}:{term}" for step in (1, 2) for term in ("ar1", "b.l1", "constant")]


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: linear(strategy="mimo"), "strategy"),
        (lambda: linear(targets="a").fit(circle(40), h=2), "'b' is neither"),
        (lambda: linear(targets="a").fit(circle(40)).forecast(2), "'b' is neither"),
        (lambda: linear(strategy="vector").fit(noise(40)), "must know the horizon"),
        (lambda: linear(strategy="direct").fit(noise(40), h=2).forecast(3), "fitted for a horizon of 2"),
        (lambda: linear(strategy="direct").fit(noise(40), h=5000), "direct strategy's h"),
        (lambda: linear(width=0).fit(noise(40)), "nothing to learn from"),
        (lambda: linear(width=40).fit(noise(40)), "too short"),
        (lambda: linear(width=5).fit(noise(40)).apply([1, 2]).forecast(1), "looks back 5 rows"),
        (lambda: linear(width=3).fit([1, 2, np.nan] * 9 + [1]), "Every window"),
        (lambda: linear(width=3).fit([*noise(30), np.nan, 1]).forecast(1), "missing in row 2 from the end"),
        (lambda: linear(width=9000).fit(np.arange(200_000.0)), "pass the limit"),
        (lambda: Spy(width=3, validation=39).fit(noise(40)), "0 windows to train on"),
    ],
)
def test_misuse_names_its_cause(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse()


def test_a_state_that_does_not_match_its_windows_is_refused():
    model = linear(width=2, strategy="direct")
    packed = model.pack(model.fit(noise(40), h=3).state)
    for damage in ({"learners": packed["learners"][:2]}, {"scaling": (np.zeros(2), np.ones(2))}):
        with pytest.raises(ValueError, match="do not match"):
            model.unpack(packed | damage)

import copy
import pickle
from dataclasses import FrozenInstanceError, dataclass

import numpy as np
import pandas as pd
import pytest

import tsplug
from toys import Ar1, Average
from tsplug import Abilities, FitError, Forecaster, InputError, PluginError, Prediction

MONTHS = pd.date_range("2020-01-01", periods=60, freq="MS", name="month")
SALES = pd.Series(50 + np.random.default_rng(0).normal(size=60).cumsum(), MONTHS, name="sales")


@dataclass(frozen=True)
class Clock(Forecaster):
    """Forecasts what it is told of the history: its offset, its first season and its length."""

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return np.array([history.offset, history.first_season, len(history)])


@dataclass(frozen=True)
class Returns(Forecaster):
    answer: object

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return self.answer


def test_two_methods_give_a_whole_fit():
    fit = Ar1().fit(SALES)
    assert (fit.label, list(fit.coef.index), fit.rows, fit.frequency) == ("AR(1)", ["ar1"], 60, 12)
    assert np.isnan(fit.aic) and fit.se.empty and "rows" in dir(fit)
    pd.testing.assert_series_equal(fit.fitted, fit.state.level + fit.state.slope * SALES.shift())
    pd.testing.assert_series_equal(fit.residuals, SALES - fit.fitted)
    assert "AR(1)" in repr(fit) and "<table" in fit._repr_html_()
    with pytest.raises(AttributeError, match="no_such_thing"):
        fit.no_such_thing  # noqa: B018
    with pytest.raises(AttributeError, match=r"Call fit\.forecast"):
        fit.predict(3)


def test_a_forecast_continues_the_index_and_keeps_the_name():
    forecast = Average().fit(SALES).forecast(2, level=[95, 80])
    assert forecast.mean.name == "sales" and forecast.mean.index.name == "month" and len(forecast) == 2
    assert forecast.mean.index.strftime("%F").tolist() == ["2025-01-01", "2025-02-01"]
    assert (forecast.upper[95] - forecast.mean).tolist() == pytest.approx([1.959964] * 2)
    assert forecast.se.tolist() == [1, 1] and list(forecast.lower) == [80, 95]
    table = forecast.to_frame()
    assert [table.index.name, *table.columns] == ["time", "mean", "lower_80", "upper_80", "lower_95", "upper_95"]
    assert table["lower_80"].tolist() == forecast.lower[80].tolist()


@pytest.mark.parametrize(("level", "levels"), [(90, [90]), (0.9, [90]), (np.array([99.5, 50]), [50, 99.5]), (None, [])])
def test_levels_are_read_as_in_r(level, levels):
    forecast = Average().fit(SALES).forecast(1, level=level)
    assert list(forecast.upper) == levels and forecast.to_frame().shape[1] == 1 + 2 * len(levels)


def test_a_level_that_was_not_asked_for_says_how_to_ask():
    lower = Average().fit(SALES).forecast(1).lower
    assert 90 not in lower and lower.get(90) is None
    with pytest.raises(KeyError, match=r"^There is no 90% interval.*level=90"):
        lower[90]


@pytest.mark.parametrize(("y", "h", "steps"), [(SALES, None, 24), ([1, 2, 3], None, 10), (SALES, 5, 5)])
def test_the_default_horizon(y, h, steps):
    assert len(Average().fit(y, h=h).forecast()) == steps


def test_several_targets_give_frames():
    forecast = Average().fit(pd.DataFrame({"a": [1, 1], "b": [2, 4]})).forecast(2)
    assert forecast.mean.to_dict("list") == {"a": [1, 1], "b": [3, 3]}
    assert forecast.upper[80].shape == (2, 2)
    assert forecast.to_frame()["mean"].to_dict() == {(2, "a"): 1, (2, "b"): 3, (3, "a"): 1, (3, "b"): 3}


def test_the_fit_shares_no_memory_with_the_user():
    y = SALES.to_numpy().copy()
    fit = Ar1().fit(y)
    expected = fit.forecast(3).to_frame()
    y[:] = 0
    forecast = fit.forecast(3)
    for handed_out in (fit.y, fit.residuals, forecast.mean, forecast.lower[80], table := forecast.to_frame()):
        handed_out.iloc[:] = 0
    table.columns.name = "mine"
    pd.testing.assert_frame_equal(forecast.to_frame(), expected)
    assert y.flags.writeable and fit.residuals.any() and expected.columns.name is None


def test_a_plugin_cannot_change_the_history_or_its_own_description():
    fit = Ar1().fit(SALES)
    with pytest.raises(ValueError, match="read-only"):
        fit.history.y[0] = 0
    with pytest.raises(FrozenInstanceError):
        fit.model.box_cox = 1


@pytest.mark.parametrize(
    ("y", "told"),
    [(SALES, [0, 0, 60]), (SALES.iloc[14:], [14, 2, 46]), (SALES.iloc[-1:], [59, 11, 1]), ([1.0, 2.0], [0, 0, 2])],
)
def test_apply_tells_the_model_where_the_new_history_starts(y, told):
    assert Clock().fit(SALES).apply(y).forecast(3, level=None).mean.tolist() == told


def test_apply_keeps_the_estimates_and_forecasts_from_the_new_end():
    fit = Ar1().fit(SALES.iloc[:40])
    later = fit.apply(SALES.iloc[50:55]).apply(SALES.iloc[-1:])
    forecast = later.forecast(1).mean
    assert later.coef.equals(fit.coef) and later.rows == 40
    assert forecast.to_dict() == {pd.Timestamp("2025-01-01"): fit.state.level + fit.state.slope * SALES.iloc[-1]}


def test_apply_matches_columns_by_name_and_refuses_other_data():
    frame = pd.DataFrame({"a": SALES, "b": -SALES})
    fit = Average().fit(frame)
    pd.testing.assert_frame_equal(fit.apply(frame[["b", "a"]]).y, frame)
    with pytest.raises(InputError, match="lacks the column 'b'"):
        fit.apply(frame[["a"]])
    with pytest.raises(InputError, match="has 1 columns"):
        fit.apply(SALES)
    with pytest.raises(InputError, match="not on the fit's step"):
        fit.apply(frame.set_axis(pd.date_range("2020-01-01", periods=60)))
    with pytest.raises(InputError, match="takes no missing values"):
        Ar1().fit(SALES).apply([1, np.nan, 2])


def test_the_core_does_box_cox_and_its_bias_adjustment():
    on_logs = Average().fit(np.log(SALES)).forecast(1)

    @dataclass(frozen=True)
    class Scaled(tsplug.BoxCoxOption, Average):
        pass

    median, mean = (Scaled(box_cox=0, biasadj=adjust).fit(SALES).forecast(1) for adjust in (False, True))
    np.testing.assert_allclose(median.to_frame(), np.exp(on_logs.to_frame()))
    assert mean.mean.item() == pytest.approx(1.5 * median.mean.item()) and median.se is None
    assert mean.fit.forecast(1, level=None).mean.item() == pytest.approx(mean.mean.item())


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_fits_and_forecasts_survive_copy_and_pickle(duplicate):
    fit = Ar1(box_cox=0).fit(SALES.iloc[:50]).apply(SALES)
    forecast = fit.forecast(3)
    again = duplicate(fit)
    assert not again.history.values.flags.writeable
    pd.testing.assert_frame_equal(again.forecast(3).to_frame(), forecast.to_frame())
    pd.testing.assert_frame_equal(duplicate(forecast).to_frame(), forecast.to_frame())


def test_text_leaves_out_the_defaults():
    assert tsplug.model("arima", order=[1, 0, 0], method="CSS-ML").text == "arima(order=(1, 0, 0))"


@dataclass(frozen=True)
class NeedsHorizon(Clock):
    abilities = Abilities(needs_horizon=True)


@dataclass(frozen=True)
class NeedsEngine(Clock):
    requires = ("no_such_engine",)


@pytest.mark.parametrize(
    ("model", "arguments", "kind", "message"),
    [
        (Clock(), (np.ones((5, 2)),), InputError, "takes one series.*Pick one column"),
        (Clock(), ([1, 2], [1, 2]), InputError, "takes no regressors"),
        (Clock(), ([1, np.nan, 2],), InputError, "takes no missing values.*have 1"),
        (NeedsHorizon(), ([1, 2],), InputError, r"must know the horizon.*h=12"),
        (NeedsEngine(), ([1, 2],), PluginError, "pip install no_such_engine"),
    ],
)
def test_a_use_beyond_the_abilities_is_refused(model, arguments, kind, message):
    with pytest.raises(kind, match=message):
        model.fit(*arguments)


@pytest.mark.parametrize(
    ("answer", "kind", "message"),
    [
        (np.zeros(3), PluginError, r"shape \(3,\), not \(2, 1\)"),
        (None, PluginError, "shape"),
        ("text", PluginError, "returned a str"),
        (Prediction(np.zeros(2), lower=np.zeros((2, 2))), PluginError, "shape"),
        (np.array([0, np.inf]), FitError, "no finite forecast at step 2"),
    ],
)
def test_a_wrong_answer_from_a_plugin_is_caught(answer, kind, message):
    with pytest.raises(kind, match=message):
        Returns(answer).fit([1, 2]).forecast(2)


def test_one_standard_deviation_serves_every_step():
    assert Returns(Prediction(np.zeros(2), np.float64(3))).fit([1, 2]).forecast(2).se.tolist() == [3, 3]


def test_a_model_may_fail_in_any_way_on_the_first_rows_alone():
    @dataclass(frozen=True)
    class Needy(Returns):
        def predict(self, state, history, future):
            if len(history) in self.answer:
                raise ZeroDivisionError
            return history.y[-1:]

    assert Needy((1, 2)).fit(range(5)).fitted.isna().tolist() == [True, True, True, False, False]
    for lengths in [(1, 3), range(5)]:
        with pytest.raises(ZeroDivisionError):
            Needy(lengths).fit(range(5)).fitted  # noqa: B018


def test_a_transposed_answer_is_caught_although_it_has_the_right_size():
    @dataclass(frozen=True)
    class Wide(Returns):
        abilities = Abilities(multivariate=True)

    with pytest.raises(PluginError, match=r"shape \(2, 3\), not \(3, 2\)"):
        Wide(np.zeros((2, 3))).fit(np.ones((4, 2))).forecast(3)


def test_dates_and_decimal_years_name_the_same_months_in_apply():
    decimal = tsplug.dataset("AirPassengers")
    dated = decimal.set_axis(pd.date_range("1949", periods=144, freq="MS"))
    for trained_on, later in ((decimal, dated), (dated, decimal)):
        fit = tsplug.model("tslm").fit(trained_on.iloc[:100])
        expected = fit.apply(trained_on.iloc[7:]).forecast(3).mean.to_numpy()
        assert np.array_equal(fit.apply(later.iloc[7:]).forecast(3).mean, expected)


@dataclass(frozen=True)
class YearAgo(Forecaster):
    """Reads twelve rows back without a check, and has a fault at one length of history."""

    faulty_at: int = 0

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return np.full(future.h, history.y[len(history) if len(history) == self.faulty_at else -12])


def test_only_the_shortest_histories_may_raise_an_index_error():
    fit = YearAgo().fit(SALES)
    assert (fit.fitted.isna().sum(), fit.fitted_ahead(3).isna().sum()) == (12, 14)
    with pytest.raises(IndexError):
        YearAgo(50).fit(SALES).one_step  # noqa: B018
    with pytest.warns(UserWarning, match="1 of 20 folds failed.*IndexError"):
        tsplug.backtest(YearAgo(50), SALES, initial=40, refit=False, level=None)

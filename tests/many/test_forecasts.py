import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import tsplug
from toys import Ar1, Average, Spy, long_table
from tsplug import InputError

SALES = long_table(6)
MONTHS = pd.date_range("2020-01-01", periods=6, freq="MS")


def series(frame, name):
    return frame[frame["unique_id"] == name].set_index("ds")["y"]


@pytest.mark.parametrize(
    "model",
    [
        *map(tsplug.model, ["naive", "snaive", "drift", "mean", "ses"]),
        tsplug.model("arima", order=(1, 1, 0), box_cox="auto"),
        tsplug.model("sklearn.linear", width=2),
        Ar1(),
    ],
    ids=lambda model: model.name,
)
def test_each_series_gets_the_forecast_that_it_would_get_alone(model):
    result = tsplug.forecast_many(model, SALES, h=3)
    assert list(result) == sorted(set(SALES["unique_id"])) and result.failures.empty
    assert list(result.forecasts) == ["unique_id", "ds", "mean", "lower_80", "upper_80", "lower_95", "upper_95"]
    for name in result:
        alone = model.fit(series(SALES, name)).forecast(3).to_frame()
        assert_frame_equal(result[name], alone, rtol=1e-12, check_names=False, check_freq=False)


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2020-01-31", periods=99, freq="ME"),
        pd.date_range("2020-01-15", periods=99, freq=pd.DateOffset(months=1)),
        pd.date_range("2020-01-01", periods=99, freq="W-WED"),
        pd.bdate_range("2020-01-01", periods=99),
        pd.date_range("2020-03-01", periods=99, tz="Europe/Paris"),
        pd.date_range("2020-10-24", periods=99, freq="h", tz="Europe/Paris"),
        pd.period_range("2020Q1", periods=99, freq="Q"),
        pd.Index(np.arange(1, 100)),
        pd.Index(np.arange(1600, 2095, 5)),
        tsplug.ts(np.ones(99), 1970, 12).index,
    ],
    ids=lambda index: str(index[1]),
)
def test_every_kind_of_time_is_continued_with_its_season(index):
    parts = {"whole": np.arange(95), "late": np.arange(7, 80), "gappy": np.delete(np.arange(90), [4, 67, 68])}
    frame = pd.concat(pd.DataFrame({"id": name, "time": index[at], "y": at**1.5}) for name, at in parts.items())
    result = tsplug.forecast_many("snaive", frame, h=4)
    for name, at in parts.items():
        alone = tsplug.model("snaive").fit(pd.Series(at**1.5, index[at]))
        assert result[name].index.tolist() == index[at[-1] + 1 :][:4].tolist()
        assert result[name]["mean"].tolist() == alone.forecast(4).mean.tolist()
    assert result.notes["id"].tolist()[0] == "gappy" and result.history("gappy").isna().sum() == 3


def test_series_of_different_steps_share_a_table():
    steps = {"daily": "D", "monthly": "MS", "mondays": "W-MON", "fridays": "W-FRI", "workdays": "B"}
    times = {name: pd.date_range("2021-01-01", periods=42, freq=step) for name, step in steps.items()}
    frame = pd.concat(pd.DataFrame({"id": name, "time": each[:40], "y": 1.0}) for name, each in times.items())
    result = tsplug.forecast_many("naive", frame, h=2)
    assert {name: result[name].index.tolist() for name in times} == {k: v[40:].tolist() for k, v in times.items()}
    assert [result.fit(name).frequency for name in times] == [7, 12, 52, 52, 5]


def test_the_order_of_the_rows_does_not_matter_and_the_table_is_not_changed():
    shuffled = SALES.sample(frac=1, random_state=0)
    before = shuffled.copy()
    results = [tsplug.forecast_many(Ar1(), each, h=2).forecasts for each in (SALES, shuffled)]
    assert_frame_equal(*results, check_exact=True)
    assert_frame_equal(shuffled, before)


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        (SALES.pivot(index="ds", columns="unique_id", values="y"), {}),
        (SALES.pivot(index="ds", columns="unique_id", values="y").reset_index(), {}),
        ({name: series(SALES, name) for name in SALES["unique_id"].unique()}, {}),
        (SALES.set_index(["unique_id", "ds"])["y"], {}),
        (SALES.set_index("ds"), {}),
        (pa.Table.from_pandas(SALES), {}),
        (SALES.set_index("unique_id"), {}),
        (SALES.astype({"unique_id": "category", "y": "Float64"}), {}),
        (SALES.astype({"ds": str}), {}),
        (SALES.assign(remark="text"), {}),
        (SALES.set_axis(["shop", "month", "units"], axis=1), {"id": "shop"}),
        (SALES.set_axis([0, 1, 2], axis=1), {"id": 0, "time": 1, "value": 2}),
    ],
)
def test_every_layout_gives_the_same_forecasts(frame, names):
    expected = tsplug.forecast_many("drift", SALES, h=2).forecasts
    assert tsplug.forecast_many("drift", frame, h=2, **names).forecasts.to_numpy().tolist() == expected.values.tolist()


def test_several_id_columns_and_several_targets():
    frame = pd.DataFrame({"shop": [1, 1, 1, 1], "item": list("aabb"), "time": [1, 2] * 2, "u": [1, 3, 5, 7], "v": 9})
    result = tsplug.forecast_many(Average(), frame, h=1, id=["shop", "item"], value=["u", "v"])
    assert list(result) == [(1, "a"), (1, "b")]
    assert result[1, "b"]["mean"].to_dict() == {(3, "u"): 6, (3, "v"): 9}


@pytest.mark.parametrize(
    ("times", "values", "reason"),
    [
        (MONTHS, [np.nan] * 6, "missing in every row"),
        (MONTHS, [1, 2, np.inf, 4, 5, 6], "at 2020-03-01 is text or infinite"),
        (MONTHS, [1, 2, "n/a", 4, 5, 6], "at 2020-03-01 is text or infinite"),
        (MONTHS, np.array([1, 2, 1j, 4, 5, 6], object), "at 2020-03-01 is text or infinite"),
        (MONTHS[[0, 1, 1, 2]], [1, 2, 3, 4], "2020-02-01 is a duplicate"),
        (MONTHS.insert(2, pd.NaT), range(7), "no time"),
        (MONTHS[:2], [1, 2], "too short"),
        (MONTHS.delete(2), range(5), "takes no missing values"),
        (pd.to_datetime([0, 10, 20, 33, 43, 53], unit="h"), range(6), "not evenly spaced"),
    ],
)
def test_one_bad_series_costs_no_other(times, values, reason):
    frame = pd.concat([SALES, pd.DataFrame({"unique_id": "s2 bad", "ds": times, "y": values})])
    with pytest.warns(UserWarning, match="1 of 7 series failed"):
        result = tsplug.forecast_many(Ar1(), frame, h=2)
    assert result.failures["unique_id"].tolist() == ["s2 bad"] and reason in result.failures["reason"].item()
    assert_frame_equal(result.forecasts, tsplug.forecast_many(Ar1(), SALES, h=2).forecasts, check_index_type=False)
    assert result["s3"].equals(tsplug.forecast_many(Ar1(), SALES, h=2)["s3"]) and reason in repr(result)
    with pytest.raises(InputError, match=reason):
        result["s2 bad"]


def test_any_exception_of_a_plugin_is_a_failure_of_its_series_alone():
    with pytest.warns(UserWarning, match="ZeroDivisionError: bad luck"):
        result = tsplug.forecast_many(Spy([], (len(series(SALES, "s1")),)), SALES, h=1)
    assert result.failures["unique_id"].tolist() == ["s1"] and len(result) == 5


def test_rows_with_no_id_are_reported():
    frame = SALES.assign(unique_id=SALES["unique_id"].mask(SALES["unique_id"] == "s0"))
    with pytest.warns(UserWarning, match="Some rows have no id"):
        assert len(tsplug.forecast_many("naive", frame, h=1)) == 5


def test_when_every_series_fails_the_tables_keep_their_columns():
    with pytest.warns(UserWarning, match="6 of 6 series failed"):
        result = tsplug.forecast_many("naive", SALES.assign(y=np.nan), h=1)
    assert result.forecasts.shape == (0, 7) and len(result.failures) == 6 and result.notes.empty


PRICED = SALES.assign(price=np.random.default_rng(1).normal(size=len(SALES)))
LATER = PRICED.groupby("unique_id").cumcount(ascending=False) < 2


@pytest.mark.parametrize(
    "arguments",
    [
        {"frame": PRICED[~LATER], "future": PRICED[LATER].drop(columns="y").iloc[::-1]},
        {"frame": PRICED.assign(y=PRICED["y"].mask(LATER)), "xreg": "price"},
    ],
)
def test_regressors_are_matched_by_id_and_time_and_give_the_horizon(arguments):
    model = tsplug.model("arima", order=(1, 0, 0))
    result = tsplug.forecast_many(model, **arguments)
    for name, rows in PRICED.set_index("ds").groupby("unique_id"):
        alone = model.fit(rows["y"].iloc[:-2], rows["price"]).forecast(2, rows["price"])
        assert result[name]["mean"].to_dict() == alone.mean.to_dict()


@pytest.mark.parametrize("kind", [str, "category"])
def test_text_and_categories_are_factors_as_for_one_series(kind):
    table = SALES.assign(offer=np.random.default_rng(2).choice(["none", "flyer", "coupon"], len(SALES)))
    table, model = table.astype({"offer": kind}), tsplug.model("tslm", season=False)
    future = table[LATER].drop(columns="y").assign(offer=["none", "flyer"] * 6)  # which lacks the first level
    result = tsplug.forecast_many(model, table[~LATER], future=future)
    for name, rows in table[~LATER].set_index("ds").groupby("unique_id"):
        alone = model.fit(rows["y"], rows[["offer"]])
        assert result[name]["mean"].tolist() == alone.forecast(2, {"offer": ["none", "flyer"]}).mean.tolist()
        assert result.fit(name).coef.equals(alone.coef)


def test_a_regressor_that_all_series_share_needs_no_ids():
    wide = pd.DataFrame({"a": 1.0, "b": 2.0, "holiday": 0.0}, MONTHS[:4])
    result = tsplug.forecast_many(Average(), wide, future=pd.DataFrame({"holiday": [10, 20]}, MONTHS[4:]))
    assert result.forecasts["mean"].tolist() == [11, 21, 12, 22]


def test_a_series_that_lacks_a_future_regressor_fails_alone():
    with pytest.warns(UserWarning, match="s5: The regressor 'price' has no single number"):
        result = tsplug.forecast_many(Average(), PRICED[~LATER], h=2, future=PRICED[LATER].iloc[:-1])
    assert len(result) == 5


def test_fits_are_described_on_request():
    model = tsplug.model("arima", order=(1, 0, 0))
    row, alone = tsplug.forecast_many(model, SALES, h=1, describe=True).fits.iloc[2], model.fit(series(SALES, "s2"))
    assert row[["unique_id", "label", "aic", "ar1"]].tolist() == ["s2", alone.label, alone.aic, alone.coef["ar1"]]
    with pytest.raises(InputError, match="describe=True"):
        tsplug.forecast_many(model, SALES, h=1).fits  # noqa: B018


def test_a_series_too_short_for_its_intervals_keeps_its_forecast_and_says_so():
    frame = pd.concat([SALES, pd.DataFrame({"unique_id": "short", "ds": MONTHS, "y": [1, 3, 2, 5, 4, 6]})])
    result = tsplug.forecast_many(Ar1(), frame, h=1, level=95)
    assert result["short"].isna().iloc[0].to_dict() == {"mean": False, "lower_95": True, "upper_95": True}
    assert result.notes["unique_id"].tolist() == ["short"] and "no 95% interval" in result.notes["note"].item()


def test_a_result_survives_pickle_and_keeps_names_as_text():
    result = pickle.loads(pickle.dumps(tsplug.forecast_many("naive", SALES.replace({"s0": "<b>"}), h=1)))
    assert "<b>" not in result._repr_html_() and len(result["<b>"]) == 1


def test_the_progress_bar_counts_series_and_is_silent_off_a_terminal(capsys):
    tsplug.forecast_many(Average(), SALES, h=1)
    assert capsys.readouterr().err == ""
    tsplug.forecast_many(Average(), SALES, h=1, progress=True)
    assert "6/6" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frame": np.ones((9, 2))}, "must be a pandas DataFrame"),
        ({"frame": SALES.iloc[:0]}, "is empty"),
        ({"id": "uniqueid"}, "Did you mean 'unique_id'"),
        ({"value": "ds"}, "named twice"),
        ({"frame": SALES.rename(columns={"unique_id": "shop"})}, "read as wide.*id="),
        ({"frame": SALES.drop(columns="ds")}, "holds the times with time="),
        ({"frame": PRICED.rename(columns={"y": "units"})}, "which column to forecast with value="),
        ({"frame": SALES.assign(ds="Monday")}, "pandas.to_datetime"),
        ({"frame": PRICED, "xreg": "price"}, "takes no regressors"),
        ({"frame": PRICED, "xreg": "price", "future": SALES}, "future lacks the regressor 'price'"),
        ({"frame": long_table(101), "h": 1_000_000}, "pass the limit"),
        ({"frame": {"a": np.ones((3, 2))}}, "makes no table"),
        ({"frame": SALES.assign(unique_id=[[1]] * len(SALES))}, "cannot be sorted"),
        ({"frame": SALES.iloc[:2].assign(ds=["2020-03-29 01:00+01:00", "2020-03-29 03:00+02:00"])}, "mix zones"),
        ({"frame": SALES.rename(columns={"unique_id": "mean"}), "id": "mean"}, "'mean' has the name of a column"),
        ({"frame": SALES.rename(columns={"ds": "lower_80"})}, "'lower_80' has the name of a column"),
        ({"h": 0}, "horizon"),
        ({"frequency": 0}, "frequency must"),
        ({"model": "naiv"}, "Did you mean 'naive'"),
    ],
)
def test_a_fault_of_the_whole_call_is_raised(options, message):
    with pytest.raises(InputError, match=message):
        tsplug.forecast_many(**{"model": "naive", "frame": SALES, "h": 1, **options})

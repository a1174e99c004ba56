"""Several seasons, and the times that a plugin is handed."""

import pickle

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug import InputError, model


def history_of(y, **options):
    return model("naive").fit(y, **options).history


def dated(step, rows=400):
    return pd.Series(np.arange(float(rows)), pd.date_range("2024-01-01", periods=rows, freq=step))


@pytest.mark.parametrize(
    ("step", "periods"),
    [
        ("s", (60, 3600, 86400, 604800)),
        ("30min", (48, 336, 17532)),
        ("h", (24, 168, 8766)),
        ("D", (7, 365.25)),
        ("W", (52,)),
        ("ME", (12,)),
        ("YE", ()),
    ],
)
def test_dates_imply_their_seasons(step, periods):
    y = dated(step, 40)
    assert history_of(y).periods == history_of(y.to_period()).periods == periods
    assert history_of(y).frequency == (periods or (1,))[0]


def test_the_frequency_of_several_seasons_is_the_floor_of_the_longest():
    history = history_of(dated("D"), frequency=[365.25, 7])
    assert (history.frequency, history.periods) == (365, (7, 365.25))
    assert history_of(dated("h"), frequency=24).periods == (24,)
    assert history_of(dated("h"), frequency=1).periods == ()


def test_only_implied_seasons_are_left_out_for_want_of_rows():
    assert history_of(dated("h")).usable_periods() == (24, 168)
    assert history_of(dated("h")).usable_periods(cycles=3) == history_of(dated("h", 5)).usable_periods() == (24,)
    assert history_of(dated("h", 30), frequency=(24, 168)).usable_periods() == (24, 168)


def test_an_msts_keeps_its_seasons_while_it_keeps_its_step():
    y = tsplug.ts(np.arange(400.0), frequency=(24, 168))
    assert history_of(y.iloc[5:]).periods == (24, 168)
    assert history_of(y.iloc[::24]).periods == (7,)


@pytest.mark.parametrize("frequency", [(), (24, "168"), (0, 7), (7, np.nan), [[7, 14]]])
def test_bad_seasons_are_refused(frequency):
    with pytest.raises(InputError, match="frequency"):
        history_of(dated("D"), frequency=frequency)


def test_times_follow_the_rows_through_views_pickles_and_files(tmp_path):
    y = dated("MS", 40)
    model("naive").fit(y.iloc[:30]).save(tmp_path / "fit.tsplug")
    history = pickle.loads(pickle.dumps(tsplug.load(tmp_path / "fit.tsplug").history)).rows(4, 20)
    assert history.times.tolist() == y.index[4:20].tolist()
    assert history.with_values(history.y * 2).times_ahead(20).tolist() == y.index[20:].tolist()
    assert history_of(y.to_period()).times.tolist() == y.index.tolist()
    assert history_of(y.to_numpy()).times is history_of(tsplug.dataset("lynx")).times_ahead(1) is None


@pytest.mark.parametrize("name", ["snaive", "tslm"])
def test_a_period_stands_for_the_frequency(name):
    y = dated("h") + np.random.default_rng(0).normal(size=400)
    fit, plain = model(name, period=168).fit(y.iloc[:350]), model(name).fit(y.iloc[:350], frequency=168)
    assert fit.frequency == 24
    assert fit.apply(y.iloc[9:]).forecast(5).to_frame().equals(plain.apply(y.iloc[9:]).forecast(5).to_frame())
    many = tsplug.forecast_many(model(name, period=168), {"a": y.iloc[:350]}, h=5)
    assert np.allclose(many["a"], plain.forecast(5).to_frame())


@pytest.mark.live_r
@pytest.mark.parametrize("name", ["snaive", "tslm"])
def test_r_takes_the_same_period(name):
    y = tsplug.dataset("AirPassengers")
    ours, theirs = (model(each, period=5).fit(y.iloc[2:100]) for each in (name, f"r.{name}"))
    for rows in (y.iloc[2:100], y.iloc[9:]):
        assert np.allclose(ours.apply(rows).forecast(7).to_frame(), theirs.apply(rows).forecast(7).to_frame())
        assert np.allclose(ours.apply(rows).fitted, theirs.apply(rows).fitted, equal_nan=True)

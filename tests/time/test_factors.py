"""Categories and text are factors, as in R."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import tsplug
from tsplug import InputError

DAYS = pd.date_range("2024-01-01", periods=77)
RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"price": RANDOM.normal(size=77), "sky": RANDOM.choice(["sun", "Rain", "cloud"], 77)}, DAYS)
EFFECT = X["sky"].map({"cloud": 0.0, "Rain": -20.0, "sun": 30.0})
Y = (100 + 2 * X["price"] + EFFECT + RANDOM.normal(size=77)).rename("y")
DUMMIES = X[["price"]].assign(skyRain=X["sky"] == "Rain", skysun=X["sky"] == "sun")
TSLM = tsplug.model("tslm", trend=False, season=False)
EXPECTED = TSLM.fit(Y[:70], DUMMIES).forecast(7, DUMMIES).to_frame()

FORMS = {
    "text": X,
    "objects": X.astype({"sky": object}),
    "strings": X.astype({"sky": "string"}),
    "categories": X.astype({"sky": "category"}),
    "unused categories": X.astype({"sky": pd.CategoricalDtype(["hail", "sun", "fog", "cloud", "Rain"], ordered=True)}),
    "numbers": X.assign(sky=pd.Categorical(EFFECT)),
    "intervals": X.assign(sky=pd.cut(EFFECT, [-50, -10, 10, 50])),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_factor_forecasts_as_its_dummies_do(form, tmp_path):
    fit = TSLM.fit(Y[:70], table := FORMS[form])
    fit.save(tmp_path / "fit")
    for each in (fit, tsplug.load(tmp_path / "fit"), pickle.loads(pickle.dumps(fit))):
        assert_frame_equal(each.forecast(xreg=table).to_frame(), EXPECTED)
        assert each.forecast(xreg=table[70:71]).mean.item() == pytest.approx(EXPECTED["mean"].iloc[0])
        assert_frame_equal(each.apply(Y[68:70], table).forecast(7, table).to_frame(), EXPECTED)


def test_coefficients_have_rs_names_and_the_first_level_is_the_base():
    assert list(TSLM.fit(Y, X).coef.index[1:]) == ["price", "skyRain", "skysun"]
    assert list(TSLM.fit(Y, FORMS["unused categories"]).coef.index[2:]) == ["skycloud", "skyRain"]


@pytest.mark.parametrize("form", [lambda x: x.to_dict("list"), lambda x: x.to_numpy(), lambda x: x.to_numpy().tolist()])
def test_labels_need_no_table(form):
    assert_frame_equal(TSLM.fit(Y[:70], form(X[:70])).forecast(xreg=form(X[70:])).to_frame(), EXPECTED)


def test_a_level_is_the_same_as_a_number_and_as_text():
    fit = TSLM.fit(Y, pd.Categorical(EFFECT))
    means = [fit.forecast(xreg=ahead).mean.tolist() for ahead in ([30, 0], [30.0, 0.0], ["30", "0"])]
    assert means[0] == means[1] == means[2] == pytest.approx([130, 100], abs=1.5)


def test_booleans_may_have_gaps():
    sunny = (X["sky"] == "sun").astype("boolean").mask(DAYS[3] == DAYS)
    fit = TSLM.fit(Y, sunny)
    assert fit.forecast(xreg=[True]).mean.item() == pytest.approx(Y[sunny.fillna(False)].mean())


def test_a_missing_level_is_a_gap_in_the_past_and_an_error_ahead():
    table = X.assign(sky=X["sky"].mask(DAYS.isin(DAYS[[5, 72]])))
    fit = TSLM.fit(Y[:70], table)
    np.testing.assert_allclose(fit.coef, TSLM.fit(Y[:70].drop(DAYS[5]), X).coef)
    with pytest.raises(InputError, match="'sky' is missing at 2024-03-13"):
        fit.forecast(7, table)


def test_a_level_that_training_never_saw_is_refused_until_a_refit():
    table = X.assign(sky=X["sky"].mask(DAYS.isin(DAYS[[72, 76]]), "Blizzard"))
    fit = TSLM.fit(Y[:70], table)
    for use in (lambda: fit.forecast(7, table), lambda: fit.apply(Y, table), lambda: fit.update(Y[70:], table)):
        with pytest.raises(InputError, match=r"2024-03-13: The factor 'sky' has the new level 'Blizzard'"):
            use()
    pd.testing.assert_series_equal(fit.update(Y[70:], table, refit=True).coef, TSLM.fit(Y, table).coef)


def test_backtests_and_cross_checks_take_factors():
    results = (tsplug.backtest(TSLM, Y, 3, folds=4, xreg=table).forecasts for table in (X, DUMMIES))
    assert_frame_equal(*results)
    model = tsplug.model("arima", order=(1, 0, 0))
    assert tsplug.crosscheck(model, Y[:70], X, newxreg=X, against=model).verdict == "agree"


MODELS = [TSLM, tsplug.model("arima", order=(1, 0, 0)), tsplug.model("sklearn.linear", width=1)]
LATE = X.assign(sky=X["sky"].mask(DAYS.isin(DAYS[[72, 75]]), "Blizzard"))  # which sorts first, and so is the base


@pytest.mark.filterwarnings("ignore:.*failed")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_fold_knows_only_the_levels_of_its_own_rows(model):
    result = tsplug.backtest(model, Y, 1, initial=70, xreg=LATE, level=None)
    assert len(result.failures) == 1 and "new level 'Blizzard'" in result.failures["reason"].item()
    rows = result.forecasts.dropna(subset="mean")
    by_hand = [model.fit(Y[Y.index < day], LATE).forecast(1, LATE, None).mean.item() for day in rows["time"]]
    assert len(by_hand) == 6 and rows["mean"].tolist() == pytest.approx(by_hand)


@pytest.mark.filterwarnings("ignore:.*failed")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_each_of_many_series_knows_only_its_own_levels(model, tmp_path):
    tables = {"never": X.assign(y=Y[:74]), "before": LATE.assign(y=Y[:74]), "too late": LATE.assign(y=Y[:70])}
    table = pd.concat(tables, names=["id", "date"]).reset_index()
    result = tsplug.forecast_many(model, table, 3, value="y", xreg=["price", "sky"], level=None)
    assert result.failures["id"].tolist() == ["too late"] and "Blizzard" in result.failures["reason"].item()
    for name, xreg in {"never": X, "before": LATE}.items():
        expected = model.fit(Y[:74], xreg).forecast(3, xreg, None).mean
        result.fit(name).save(tmp_path / "fit")
        np.testing.assert_allclose(result[name]["mean"], expected)
        np.testing.assert_allclose(tsplug.load(tmp_path / "fit").forecast(3, xreg, None).mean, expected)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("sun", "no second level"),
        ([f"row {k}" for k in range(77)], "77 levels in 77 rows"),
        (["1,5", "2,5", "n/a", "1,5", "$3", "4%", "1e3"] * 11, "is text: '1,5'"),
        ([1.5, "high", 2, 3, 4, 5, 6] * 11, "is text: 'high'"),
        (DAYS.astype(str), "is text: '2024-01-01'"),
    ],
)
def test_what_is_no_factor_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        TSLM.fit(Y, X.assign(sky=column))


def test_a_coded_name_may_not_be_another_regressors():
    with pytest.raises(InputError, match="'skysun', which another regressor has"):
        TSLM.fit(Y, X.rename(columns={"price": "skysun"}))

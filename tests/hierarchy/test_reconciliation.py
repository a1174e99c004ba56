import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import tsplug
from tsplug.hierarchy.formula import METHODS, Hierarchy

IDS, FORMULA, ALL = ["state", "shop", "product"], "state/shop * product", "(all)"
TOP = (ALL, ALL, ALL)
FORECAST = tsplug.forecast_many


def assert_adds_up(table, columns, by=("time",)):
    bottom = table[(table[IDS] != ALL).all(axis=1)]
    for key, total in table[(table[IDS] == ALL).any(axis=1)].groupby(IDS):
        parts = bottom[((bottom[IDS].to_numpy() == key) | (np.array(key) == ALL)).all(axis=1)]
        assert_allclose(total[columns], parts.groupby(list(by) or np.zeros(len(parts)))[columns].sum(), 1e-9, 1e-9)


def awkward(sales):
    """With constant, all-zero, duplicated, lumpy and late series, and a shop that sells nothing."""
    sales = sales.copy()
    shop, product = sales["shop"], sales["product"]
    sales.loc[shop == "S1", "y"] = 0
    sales.loc[(shop == "N1") & (product == "a"), "y"] = 5
    sales.loc[(shop == "N2") & (product == "a"), "y"] = sales.loc[(shop == "N2") & (product == "b"), "y"].to_numpy()
    sales.loc[(shop == "N1") & (product == "b"), "y"] = np.maximum(0, 60 - 2.0 * np.arange(40))
    starts = {"a": "2022-06", "b": "2023-03", "c": "2023-04"}
    return sales[(shop != "N3") | (sales["time"] >= pd.to_datetime(product.map(starts)))]


@pytest.mark.parametrize(
    ("formula", "levels"),
    [
        ("a/b/c", ",a,ab,abc"),
        ("a * b", ",a,b,ab"),
        ("c * a/b", ",a,c,ab,ac,abc"),
        ("(a * b) / `c`", ",a,b,ab,abc"),
        ("a/(b*c)", ",a,ab,ac,abc"),
    ],
)
def test_a_formula_gives_its_levels(formula, levels):
    assert Hierarchy.checked(formula, None).levels() == set(map(frozenset, levels.split(",")))


@pytest.mark.parametrize("months", [12, 40])
def test_mint_is_the_formula_of_its_paper(sales, months):
    result = FORECAST("drift", sales.groupby(IDS).head(months), 3, hierarchy=FORMULA)
    fits, ids = [result.fit(each) for each in result], np.array(list(result))
    summing = ((ids[:, None] == ids[:12]) | (ids[:, None] == ALL)).all(axis=2)
    errors = np.array([fit.residuals.iloc[1:] for fit in fits])
    covariance, standard = errors @ errors.T / (months - 1), errors / errors.std(axis=1, keepdims=True)
    products, apart = standard[:, None] * standard, ~np.eye(len(fits), dtype=bool)
    intensity = products.var(axis=2, ddof=1)[apart].sum() / (months - 1) / (products.mean(axis=2)[apart] ** 2).sum()
    inverse = np.linalg.inv(np.where(apart, 1 - intensity, 1) * covariance)
    projection = summing @ np.linalg.solve(summing.T @ inverse @ summing, summing.T @ inverse)
    own = np.array([fit.forecast(3).to_frame() for fit in fits])
    assert_allclose(result.forecasts["mean"], (projection @ own[..., 0]).ravel())
    scaled, correlation = projection * (own[:, 2, 4] - own[:, 2, 0]), products.mean(axis=2)
    half_widths = (result.forecasts["upper_95"] - result.forecasts["mean"])[2::3]
    assert_allclose(half_widths, np.sqrt(np.diag(scaled @ correlation @ scaled.T)))


@pytest.mark.parametrize("floor", [None, 0, 1])
@pytest.mark.parametrize("method", METHODS)
def test_awkward_series_add_up_above_the_floor(sales, method, floor):
    result = FORECAST("tslm", awkward(sales), 6, hierarchy=FORMULA, reconcile=method, floor=floor)
    table, paths, total = result.forecasts, result.simulate(5), result.total()
    assert (len(result), len(result.failures)) == (12 + 6 + 4 + 2 + 3 + 1, 0)
    assert_adds_up(table, ["mean"])
    assert_adds_up(paths, list(range(5)))
    assert_adds_up(total, ["mean"], by=())
    for each in (table, total):
        assert (np.diff(each[["lower_95", "lower_80", "mean", "upper_80", "upper_95"]]) >= -1e-9).all()
    lowest = min(table["lower_95"].min(), paths[list(range(5))].min().min())
    assert table["mean"].min() < 0 if floor is None else lowest >= floor
    if floor is None and method in ("wls_var", "mint_shrink"):
        assert_allclose(result["N", "N1", "a"], 5, atol=1e-6)
        assert_allclose(result["S", ALL, ALL], 0, atol=1e-6)


@pytest.mark.filterwarnings("ignore:2 series have no fold")
def test_a_model_that_stays_above_zero_does_so_when_reconciled(sales):
    table, options = awkward(sales), {"hierarchy": FORMULA, "reconcile": "ols", "level": 80}
    for run in (FORECAST, partial(tsplug.backtest_many, folds=2)):
        result = run("croston", table, 3, **options).forecasts
        assert result["lower_80"].min() == 0
        assert_frame_equal(result, run("croston", table, 3, floor=0, **options).forecasts)
        assert run("croston", table, 3, floor=-100, **options).forecasts["lower_80"].min() < 0


def test_a_table_of_zeros_is_forecast_as_zeros(sales):
    for method in METHODS:
        result = FORECAST("naive", sales.assign(y=0), 2, hierarchy=FORMULA, reconcile=method)
        assert (result.forecasts.iloc[:, 4:] == 0).all().all()


def test_bottom_up_keeps_each_series_own_forecast_and_skewed_bounds(sales):
    model = tsplug.model("drift", box_cox=0)
    summed = FORECAST(model, sales, 3, hierarchy=FORMULA, reconcile="bottom_up")
    assert_frame_equal(summed.forecasts[:36], FORECAST(model, sales, 3, id=IDS).forecasts)


@pytest.mark.parametrize("method", ["bottom_up", "top_down", "mint_shrink"])
@pytest.mark.parametrize("bootstrap", [False, True])
def test_intervals_quantiles_totals_and_paths_agree(sales, method, bootstrap):
    result = FORECAST("naive", sales, 3, hierarchy=FORMULA, reconcile=method)
    table, paths = result.forecasts, result.simulate(4000, bootstrap=bootstrap).iloc[:, 4:].to_numpy()
    assert_allclose(result.quantiles([0.1, 0.5, 0.975])[[0.1, 0.5, 0.975]], table[["lower_80", "mean", "upper_95"]])
    assert_allclose(1.96 * paths.std(axis=1), table["upper_95"] - table["mean"], 0.06)
    total = result.total()
    assert_allclose(1.96 * paths.reshape(-1, 3, 4000).sum(axis=1).std(axis=1), total["upper_95"] - total["mean"], 0.08)


def test_a_series_that_the_model_fails_on_is_noted_and_stood_in_for(sales):
    sales.loc[39, "y"] = -1
    result = FORECAST(tsplug.model("drift", box_cox=0), sales, 2, hierarchy=FORMULA, reconcile="bottom_up")
    assert_allclose(result["N", "N1", "a"]["mean"], sales["y"][28:40].mean())
    assert "the mean of its last values stood in" in result.notes["note"].item()
    with pytest.raises(tsplug.InputError, match="Every series failed"):
        FORECAST(tsplug.model("drift", box_cox=0), sales.assign(y=-1), 2, hierarchy=FORMULA)


def test_a_total_takes_an_earlier_value_for_a_gap_and_zero_before_a_start(sales):
    full = sales.groupby("time")["y"].sum().to_numpy(copy=True)
    full[[0, 5, 20]] += [-sales["y"][0], sales["y"][4] - sales["y"][5], sales["y"][8] - sales["y"][20]]
    full[30] = np.nan
    gappy = sales.drop([0, 5, 20, *range(30, 480, 40)])
    result = FORECAST("naive", gappy, 1, hierarchy=FORMULA)
    assert_allclose(result.history(TOP), full)
    assert result.notes["note"].iloc[-1].endswith("stands in: 2.")
    tested = tsplug.backtest_many("naive", gappy, 1, cutoffs=["2021-07", "2021-08"], hierarchy=FORMULA).forecasts
    assert_allclose(tested["actual"][-2:], [full[19], np.nan])


def test_a_total_has_the_mean_regressor_and_the_commonest_level(sales):
    random = np.random.default_rng(2)
    sales = sales.assign(price=random.random(480), deal=np.where(np.arange(480) % 40 % 3, "none", "half"))
    sales.loc[:39, "deal"] = random.choice(["none", "half"], 40)
    past, later = sales[sales["time"] < "2023-03"], sales[sales["time"] >= "2023-03"].drop(columns="y")
    result = FORECAST("tslm", past, future=later, hierarchy=FORMULA, reconcile="top_down")
    xreg = sales.groupby("time").agg({"price": "mean", "deal": "last"})
    alone = tsplug.model("tslm").fit(past.groupby("time")["y"].sum(), xreg[:38]).forecast(2, xreg[38:])
    assert_allclose(result[TOP], alone.to_frame())


@pytest.mark.filterwarnings("ignore:2 series have no fold")
@pytest.mark.parametrize("method", METHODS)
def test_a_fold_is_the_forecast_from_the_rows_known_then(sales, method):
    table, options = awkward(sales), {"hierarchy": FORMULA, "reconcile": method, "floor": 0}
    tested = tsplug.backtest_many("tslm", table, 2, folds=3, step=6, **options).forecasts
    assert tested["origin"].nunique() == 3
    for origin, fold in tested.groupby("origin"):
        alone = FORECAST("tslm", table[table["time"] <= origin], 2, **options).forecasts
        assert_frame_equal(fold[alone.columns].reset_index(drop=True), alone)


@pytest.mark.filterwarnings("ignore:1 of 28 series failed")
def test_fits_are_saved_updated_and_reconciled(sales, tmp_path):
    table = awkward(sales).replace({"product": {"a": 1, "b": 2, "c": 10}}).infer_objects()
    early = table["time"] < "2023-03"
    fits = tsplug.fit_many("drift", table[early], hierarchy=FORMULA, reconcile="wls_var")
    whole = FORECAST("drift", table, 2, hierarchy=FORMULA, reconcile="wls_var").forecasts
    assert_frame_equal(fits.update(table[~early], refit=True).forecast(2).forecasts, whole)
    later = fits.update(table[~early])
    assert later[TOP].coef.equals(fits[TOP].coef)
    assert_allclose(later[TOP].y, table.groupby("time")["y"].sum())
    fits.save(tmp_path / "fits.tsplug")
    table[~early].to_pickle(tmp_path / "new.pickle")
    script = "import pandas, tsplug; print(tsplug.load('fits.tsplug').update(pandas.read_pickle('new.pickle'))"
    command = [sys.executable, "-c", script + ".forecast(2).forecasts.to_csv())"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert loaded.strip() == later.forecast(2).forecasts.to_csv().strip()


def test_a_result_is_the_same_from_several_cores_and_can_be_pickled(sales):
    result = FORECAST("naive", sales, 2, hierarchy=FORMULA, n_jobs=2)
    assert_frame_equal(
        pickle.loads(pickle.dumps(result)).total(), FORECAST("naive", sales, 2, hierarchy=FORMULA).total()
    )


def test_a_pooled_model_sees_nothing_after_a_cutoff(sales):
    model, changed = tsplug.model("sklearn.linear", width=2, pooled=True), sales.copy()
    changed.loc[changed["time"] > "2022-12-01", "y"] *= 3
    one, other = (
        tsplug.backtest_many(model, each, 2, cutoffs="2022-12", hierarchy=FORMULA) for each in (sales, changed)
    )
    assert_frame_equal(one.forecasts.drop(columns="actual"), other.forecasts.drop(columns="actual"))
    assert_adds_up(one.forecasts, ["mean", "actual"])


def test_any_backtest_takes_a_floor():
    tested = tsplug.backtest("drift", [9, 6, 3, 0, 0, 0], 2, initial=4, floor=0, level=None)
    assert (tested.forecasts["mean"] == 0).all()


def test_the_overview_counts_no_series_twice(sales):
    result = FORECAST("naive", sales, 2, hierarchy=FORMULA)
    assert result.summary()["share"].iloc[-1] == pytest.approx(100)
    assert_allclose(result.summed(5)[1], result[TOP]["mean"])


def test_ids_of_other_types_take_the_label_of_a_total(sales):
    polars = pytest.importorskip("polars")
    table = sales.assign(state=sales["state"].astype("category"), product=sales["product"].map(ord))
    assert list(FORECAST("naive", table, 1, hierarchy=FORMULA))[-2:] == [(ALL, ALL, 99), TOP]
    table = polars.from_pandas(table).with_columns(polars.col("state").cast(polars.Enum(["S", "N"])))
    assert FORECAST("naive", table, 1, hierarchy=FORMULA).forecasts.row(-2)[:3] == (ALL, ALL, "99")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"hierarchy": "state//shop"}, "nested, as in"),
        (None, {"hierarchy": "(state/shop * product"}, "nested, as in"),
        (None, {"hierarchy": ["state", "shop"]}, "nested, as in"),
        (None, {"hierarchy": "state/shop * state"}, "names a column twice"),
        (None, {"hierarchy": "state/shp * product"}, "Did you mean 'shop'"),
        (None, {"hierarchy": "state/shop", "id": IDS}, "must name each id column"),
        (None, {"hierarchy": None, "id": IDS, "reconcile": "ols"}, "Pass hierarchy"),
        (None, {"reconcile": "mint"}, "mint_shrink"),
        (lambda table: table.drop(39), {}, "must end together, but 1 end before"),
        (lambda table: table.replace("S1", ALL), {}, "names a total"),
        (lambda table: pd.concat([table, table[:1]]), {}, "needs all its parts, and N, N1, a cannot"),
        (lambda table: table.drop([k for k in range(40) if k % 3]), {}, "N, N1, a has another step"),
    ],
)
def test_bad_input_is_named(sales, change, options, message):
    with pytest.raises(tsplug.InputError, match=message):
        FORECAST("naive", change(sales) if change else sales, 2, **{"hierarchy": FORMULA} | options)


@pytest.mark.parametrize(("absent", "last"), [("zero", 0), ("missing", 38)])
def test_a_series_that_ends_early_is_forecast_from_the_common_end(sales, absent, last):
    result = FORECAST("naive", sales.drop(39), 1, hierarchy=FORMULA, reconcile="bottom_up", absent=absent)
    assert result["N", "N1", "a"]["mean"].to_dict() == {pd.Timestamp("2023-05-01"): last and sales["y"][last]}

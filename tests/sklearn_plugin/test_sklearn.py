import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skops.io
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge, RidgeCV, TweedieRegressor
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import tsplug
from mortality_study import study
from recordings import recorded
from tsplug import FitError, InputError
from tsplug_sklearn import storage
from tsplug_sklearn.forest import Forest

air = tsplug.dataset("AirPassengers")
MODELS = [
    tsplug.model("sklearn.linear"),
    tsplug.model("sklearn.knn", strategy="direct"),
    tsplug.model("sklearn.extra_trees", strategy="vector", n_estimators=3),
    tsplug.model("sklearn.custom", regressor=Ridge(alpha=2)),
]


class Homemade(RegressorMixin, BaseEstimator):
    def fit(self, inputs, targets):
        self.mean_ = targets.mean()
        return self

    def predict(self, inputs):
        return np.full(len(inputs), self.mean_)


class Interrupted(Homemade):
    def fit(self, inputs, targets):
        raise KeyboardInterrupt


def custom(regressor, **options):
    return tsplug.model("sklearn.custom", regressor=regressor, **options)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_conformance(model):
    tsplug.testing.check_forecaster(model)


def test_linear_gives_r_least_squares_under_r_names():
    fit, r = tsplug.model("sklearn.linear", width=3).fit(study.x_train), recorded("windows")
    assert list(fit.coef.index) == list(r["css"]["coef"]) == ["ar1", "ar2", "ar3", "intercept"]
    assert fit.coef.to_dict() == pytest.approx(r["least_squares"], abs=1e-8, rel=0)
    assert fit.se.to_dict() == pytest.approx(r["css"]["se"], rel=1e-3)
    assert (fit.sigma2, fit.loglik) == pytest.approx((r["css"]["sigma2"], r["css"]["loglik"]), rel=1e-6)


@pytest.mark.live_r
def test_linear_crosschecks_against_r():
    check = tsplug.crosscheck(tsplug.model("sklearn.linear", width=3), study.x_train)
    assert check.verdict in ("agree", "equivalent"), check


@pytest.mark.parametrize(
    ("model", "by_hand"),
    [
        (tsplug.model("sklearn.knn", width=12, scale=False), KNeighborsRegressor()),
        (
            tsplug.model("sklearn.knn", width=12, scale=False, n_neighbors=70, weights="distance"),
            KNeighborsRegressor(70, weights="distance"),
        ),
        (
            tsplug.model("sklearn.extra_trees", width=12, scale=False, n_estimators=5, seed=3),
            ExtraTreesRegressor(5, random_state=3),
        ),
        (custom(SVR(C=100), width=12, scale=False), SVR(C=100)),
    ],
)
def test_forecasts_equal_a_loop_written_by_hand(model, by_hand):
    inputs, targets = tsplug.Window(12).make(air)
    by_hand.fit(inputs[:, ::-1, 0], targets.ravel())
    path = air.tolist()
    for _ in range(5):
        path.append(by_hand.predict([path[:-13:-1]])[0])
    np.testing.assert_allclose(model.fit(air).forecast(5).mean, path[-5:])


@pytest.mark.parametrize(
    "regressor", [make_pipeline(StandardScaler(), SVR()), HistGradientBoostingRegressor(max_iter=3), PoissonRegressor()]
)
def test_a_regressor_with_one_output_gives_a_vector_and_is_saved(regressor, tmp_path):
    fit = custom(regressor, strategy="vector").fit(air, h=2)
    fit.save(tmp_path / "fit.tsplug")
    assert tsplug.load(tmp_path / "fit.tsplug").forecast().to_frame().equals(fit.forecast().to_frame())
    assert not hasattr(regressor, "n_features_in_")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_searches_processes_and_their_kind_load_and_refit_in_a_new_process(tmp_path):
    folds = TimeSeriesSplit(2)
    regressors = [
        GridSearchCV(PoissonRegressor(), {"alpha": [1, 2]}, cv=2),
        GridSearchCV(DecisionTreeRegressor(), {"max_depth": range(2, 4)}, cv=folds, scoring="neg_mean_absolute_error"),
        RandomizedSearchCV(Ridge(), {"alpha": stats.loguniform(1, 9), "max_iter": stats.randint(5, 9)}, n_iter=2, cv=2),
        GaussianProcessRegressor(2 * kernels.Matern() + kernels.WhiteKernel() + kernels.DotProduct() ** 2),
        make_pipeline(SelectKBest(f_regression, k=2), SplineTransformer(), RidgeCV(cv=folds)),
        HistGradientBoostingRegressor(max_iter=2, early_stopping=True, scoring="r2", min_samples_leaf=3),
        KNeighborsRegressor(p=3),
        TweedieRegressor(),
    ]
    fits = [custom(regressor, width=3).fit(air.iloc[:60]) for regressor in regressors]
    paths = [tmp_path / f"{at}.tsplug" for at in range(len(fits))]
    for fit, path in zip(fits, paths, strict=True):
        fit.save(path)
    script = """
import sys, tsplug
for fit in map(tsplug.load, sys.argv[1:]):
    again = fit.model.fit(tsplug.dataset("AirPassengers").iloc[:60])
    print(*fit.forecast(2, level=None).mean, *again.forecast(2, level=None).mean)
"""
    lines = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).splitlines()
    np.testing.assert_allclose(np.loadtxt(lines), [2 * fit.forecast(2, level=None).mean.tolist() for fit in fits])


def test_a_search_with_a_scorer_of_ones_own_is_not_saved():
    with pytest.raises(InputError, match="would run code"):
        storage.dumps(GridSearchCV(Ridge(), {"alpha": [1]}, scoring=lambda *given: 0))


def test_only_a_distribution_is_rebuilt_by_its_name():
    with pytest.raises(InputError, match="never loads"):
        storage.loads(skops.io.dumps(Ridge(alpha=(storage.SCIPY, "describe", ([1, 2],), {}))))


def test_a_neighbour_at_no_distance_takes_all_the_weight():
    fit = tsplug.model("sklearn.knn", weights="distance").fit(air)
    np.testing.assert_allclose(fit.fitted.iloc[12:], air.iloc[12:])


def test_a_random_regressor_takes_the_seed():
    tree = DecisionTreeRegressor(splitter="random")
    first, again, other = (custom(tree, seed=seed).fit(air).forecast(12).mean for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_conformal_intervals_cover_their_level():
    covered = []
    for seed in range(12):
        noise = np.random.default_rng(seed).normal(size=2400)
        y = np.convolve(noise, 0.7 ** np.arange(50))[:2400]
        scores = tsplug.backtest(tsplug.model("sklearn.linear", width=2), y, 3, 1200, refit=False).scores
        covered.append(scores[["coverage_80", "coverage_95"]].iloc[0])
    assert np.mean(covered, axis=0) == pytest.approx([80, 95], abs=3)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_eight_threads_give_what_one_does(model):
    def forecast(shift):
        return model.fit(air.iloc[shift:], h=3).forecast().mean.tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(forecast, range(8))) == list(map(forecast, range(8)))


def test_ctrl_c_is_not_taken_for_a_failed_fold():
    with pytest.raises(KeyboardInterrupt):
        tsplug.backtest(custom(Interrupted()), air, n_jobs=1)


def test_a_class_that_is_not_scikit_learns_is_neither_saved_nor_loaded(tmp_path):
    with pytest.raises(InputError, match=r"Homemade.*would run code"):
        custom(Homemade()).fit(air).save(tmp_path / "fit.tsplug")
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="never loads"):
        storage.loads(skops.io.dumps(Homemade()))


@pytest.mark.parametrize("outputs", [1, 3])
def test_a_forest_of_arrays_predicts_what_scikit_learn_does(outputs):
    from sklearn.ensemble import RandomForestRegressor

    inputs, new = np.random.default_rng(0).normal(size=(2, 60, 4))
    theirs = RandomForestRegressor(7, random_state=0).fit(inputs, inputs[:, :outputs].squeeze() ** 2)
    ours = Forest.checked(**Forest.of(theirs).pack())
    np.testing.assert_array_equal(ours.predict(new).squeeze(), theirs.predict(new))


@pytest.mark.parametrize(
    "nodes", [[[0, 0, 1], [-1, 0, 0]], [[0, 1, 2], [-1, 0, 0]], [[1, 1, 1], [-1, 0, 0]], [[0, 1, 1], [-1, 1, 1]]]
)
def test_a_damaged_forest_is_not_walked(nodes):
    assert Forest.checked([0], [[0, 1, 1], [-1, 0, 0]], [0, 0], [[5]], 1).predict(np.ones((1, 1))) == 5
    with pytest.raises(InputError, match="damaged decision tree"):
        Forest.checked([0], nodes, [0, 0], [[5]], 1)


def test_a_damaged_tree_is_not_walked():
    tree = DecisionTreeRegressor().fit([[0], [1]], [0, 1])
    tree.tree_.children_left[0] = 99
    with pytest.raises(InputError, match="damaged decision tree"):
        storage.loads(skops.io.dumps(tree))


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda: custom(LogisticRegression()), InputError, "must be a scikit-learn regressor"),
        (lambda: custom(Ridge), InputError, "must be a scikit-learn regressor"),
        (lambda: custom(Ridge(alpha=-1)).fit(air), FitError, "Ridge could not be fitted.*alpha"),
        (lambda: tsplug.model("sklearn.knn", n_neighbors=500).fit(air), InputError, "132 windows for 500"),
        (lambda: tsplug.model("sklearn.extra_trees", n_estimators=0), InputError, "n_estimators"),
    ],
)
def test_misuse_names_its_cause(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse()


@pytest.mark.parametrize("count", [1, 5])
def test_neighbours_among_many_windows_are_those_of_scikit_learn(count):
    y = np.random.default_rng(0).normal(size=6_000)
    inputs, targets = tsplug.Window(3).make(y)
    expected = KNeighborsRegressor(count).fit(inputs[..., 0], targets.ravel()).predict(y[None, -3:])
    fit = tsplug.model("sklearn.knn", width=3, n_neighbors=count).fit(y)
    np.testing.assert_allclose(fit.forecast(1, level=None).mean, expected)

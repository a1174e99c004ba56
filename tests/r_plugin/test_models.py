"""R's models give what an R user's own call gives, keep their parameters, and load safely."""

import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

import tsplug
from tsplug_r import RError, RForecaster, RWarning, run_script, session
from tsplug_r.values import encode

pytestmark = pytest.mark.live_r

# The model, its parameters, a dataset, and the call that an R user would write.
CALLS = [
    ("r.arima", {"order": (1, 1, 1), "dialect": "forecast"}, "WWWusage", "forecast(Arima(y, c(1, 1, 1)), h = 6)"),
    ("r.auto_arima", {"max_p": 1, "ic": "bic"}, "lynx", "forecast(auto.arima(y, max.p = 1, ic = 'bic'), h = 6)"),
    ("r.ets", {"components": "MAM", "damped": True}, "UKgas", "forecast(ets(y, 'MAM', TRUE), h = 6)"),
    ("r.ses", {"alpha": 0.3}, "Nile", "ses(y, 6, alpha = 0.3)"),
    ("r.holt", {"damped": True}, "airmiles", "holt(y, 6, damped = TRUE)"),
    ("r.holt_winters", {}, "UKgas", "hw(y, 6)"),
    ("r.mean", {"box_cox": 0}, "Nile", "meanf(y, 6, lambda = 0)"),
    ("r.window_mean", {"width": 5}, "Nile", "meanf(tail(c(y), 5), 6)"),
    ("r.naive", {}, "presidents", "naive(y, 6)"),
    ("r.snaive", {}, "UKgas", "snaive(y, 6)"),
    ("r.drift", {"box_cox": 0, "biasadj": True}, "airmiles", "rwf(y, 6, TRUE, lambda = 0, biasadj = TRUE)"),
    ("r.tslm", {}, "UKgas", "forecast(tslm(y ~ trend + season), h = 6)"),
    ("r.ar_ols", {"order": 2}, "lh", "forecast(replace(ar.ols(y, FALSE, 2), 'x', list(y)), h = 6)"),
    (
        "r.tbats",
        {"use_box_cox": True, "use_trend": False, "use_arma_errors": False},
        "woolyrnq",
        "forecast(tbats(y, TRUE, FALSE, use.arma.errors = FALSE), h = 6)",
    ),
    (
        "r.bats",
        {"use_box_cox": False, "use_trend": False, "use_arma_errors": False},
        "woolyrnq",
        "forecast(bats(y, FALSE, FALSE, use.arma.errors = FALSE), h = 6)",
    ),
    (
        "r.bagged_ets",
        {"num": 3},
        "airmiles",
        "{set.seed(1); forecast(baggedETS(y, bld.mbb.bootstrap(y, 3)), h = 6)['mean']}",
    ),
    ("r.stlf", {}, "USAccDeaths", "stlf(y, 6)"),
    ("r.stlf", {"method": "arima", "robust": True}, "UKgas", "stlf(y, 6, method = 'arima', robust = TRUE)"),
    ("r.thetaf", {}, "AirPassengers", "thetaf(y, 6)"),
    ("r.nnetar", {"repeats": 2, "seed": 5}, "lynx", "{set.seed(5); forecast(nnetar(y, repeats = 2), h = 6)}"),
    ("r.croston", {"alpha": 0.2}, "discoveries", "croston(y, 6, alpha = 0.2)"),
    ("r.holt_winters", {"dialect": "stats", "beta": False}, "UKgas", "forecast(HoltWinters(y, beta = FALSE), h = 6)"),
    ("r.struct_ts", {"type": "level"}, "Nile", "forecast(StructTS(y, 'level'), h = 6)"),
    ("r.dshw", {"period1": 2, "period2": 4}, "UKgas", "dshw(y, 2, 4, 6)"),
    ("r.splinef", {}, "airmiles", "splinef(y, 6)"),
    ("r.arfima", {}, "Nile", "forecast(arfima(y), h = 6)"),
]
# The same for a fit to `early`, which lacks the last eight rows, applied to `y`.
KEPT = "forecast(ets(y, model = {}, use.initial.values = TRUE), h = 6)".format
DSHW = "dshw(y, h = 6, model = dshw(early, 2, 4, lambda = 0.5))"
TWINS_APPLIED = [
    (
        "arima",
        {"order": (1, 0, 0), "seasonal": (0, 1, 1), "include_drift": True, "box_cox": 0, "dialect": "forecast"},
        "UKgas",
        "forecast(Arima(y, model = Arima(early, c(1, 0, 0), c(0, 1, 1), include.drift = TRUE, lambda = 0)), h = 6)",
    ),
    ("auto_arima", {}, "presidents", "forecast(Arima(y, model = auto.arima(early)), h = 6)"),
    ("ets", {"components": "MAM"}, "UKgas", KEPT("ets(early, 'MAM')")),
    ("ets", {"box_cox": 0}, "airmiles", KEPT("ets(early, lambda = 0)")),
    ("ses", {}, "Nile", KEPT("ses(early)$model")),
    ("ses", {"initial": "simple"}, "Nile", KEPT("ses(early, initial = 'simple')$model")),
    ("holt", {"damped": True}, "WWWusage", KEPT("holt(early, damped = TRUE)$model")),
    ("holt_winters", {}, "USAccDeaths", KEPT("hw(early)$model")),
]
APPLIED = [
    *((prefix + name, *rest) for name, *rest in TWINS_APPLIED for prefix in ("r.", "")),
    ("r.nnetar", {"repeats": 2}, "lynx", "{set.seed(1); forecast(nnetar(y, model = nnetar(early, repeats = 2)), 6)}"),
    ("r.dshw", {"period1": 2, "period2": 4, "box_cox": 0.5}, "UKgas", DSHW),
    ("r.arfima", {}, "Nile", "forecast(arfima(y, model = arfima(early)), h = 6)"),
]
SPLINE = "splinef(y, 6, method = 'mle')"


@dataclass(frozen=True)
class Spline(RForecaster):
    function = "splinef"
    returns_forecast = True

    method: str = "gcv"


def own_forecast(fit):
    """The mean and, unless the core supplies them, the 95% bounds."""
    if not fit.model.can().intervals:
        return fit.forecast(6, level=None).mean.to_numpy()[:, None]
    return fit.forecast(6, level=95).to_frame()[["mean", "lower_95", "upper_95"]].to_numpy()


@pytest.fixture(scope="module")
def plain_r(tmp_path_factory):
    """The forecast of each call, from one run of Rscript on R's own datasets, with none of the plugin's R code."""
    folder = tmp_path_factory.mktemp("plain")
    calls = sorted({each[2:] for each in (*CALLS, *APPLIED)} | {("airmiles", SPLINE)})
    lines = [f"answer({data}, function(y, early = head(y, -8)) {code})" for data, code in calls]
    (folder / "calls.R").write_text(
        "suppressMessages(library(forecast))\n"
        "answer <- function(y, call) with(call(y), {\n"
        "  numbers <- c(mean, if (exists('lower')) c(lower[, 2], upper[, 2]))\n"
        "  cat(sprintf('%.17g', numbers), '\\n', file = 'answers', append = TRUE)\n"
        "})\n" + "\n".join(lines)
    )
    finished = run_script("calls.R", cwd=folder, output=subprocess.PIPE)
    assert finished.returncode == 0, finished.stdout
    answers = (folder / "answers").read_text().splitlines()
    return {each: np.array(line.split(), float).reshape(-1, 6).T for each, line in zip(calls, answers, strict=True)}


def test_every_r_model_has_a_call_here():
    assert {name for name, *_ in CALLS} == set(tsplug.models().query("plugin == 'r'").index)


@pytest.mark.parametrize(("name", "parameters", "data", "code"), CALLS, ids=[name for name, *_ in CALLS])
def test_a_model_gives_what_the_call_in_r_gives_also_through_apply(name, parameters, data, code, plain_r):
    y = tsplug.dataset(data)
    fit = tsplug.model(name, **parameters).fit(y)
    np.testing.assert_allclose(own_forecast(fit), plain_r[data, code], rtol=1e-9)
    # Another processor's rounding, which sends these through the code that moves a fit to a new history.
    moved = fit.apply(y * (1 + 1e-14))
    np.testing.assert_allclose(own_forecast(moved), own_forecast(fit), rtol=1e-6)
    np.testing.assert_allclose(moved.residuals, fit.residuals, atol=1e-6 * fit.residuals.std())
    if not fit.model.can().fitted_in_hindsight:
        np.testing.assert_allclose(own_forecast(fit.apply(y.iloc[3:]))[:, 0], own_forecast(fit)[:, 0], rtol=1e-3)


@pytest.mark.parametrize(("name", "parameters", "data", "code"), APPLIED, ids=[name for name, *_ in APPLIED])
def test_apply_gives_what_r_gives_with_the_earlier_model(name, parameters, data, code, plain_r):
    y = tsplug.dataset(data)
    fit = tsplug.model(name, **parameters).fit(y.iloc[:-8]).apply(y)
    np.testing.assert_allclose(own_forecast(fit), plain_r[data, code], rtol=1e-9 if name.startswith("r.") else 1e-5)


@pytest.mark.parametrize("name", ["r.nnetar", "r.arfima"])
def test_a_model_made_of_another_packages_objects_forecasts_in_a_new_r(name, tmp_path):
    fit = tsplug.model(name).fit(tsplug.dataset("lh"))
    before = own_forecast(fit)
    fit.save(tmp_path / "fit.tsplug")
    session.current().stop()
    np.testing.assert_array_equal(own_forecast(tsplug.load(tmp_path / "fit.tsplug")), before)


def test_several_seasons_reach_a_twin_that_asks_for_them_as_an_msts():
    @dataclass(frozen=True)
    class Seasons(RForecaster):
        abilities = tsplug.Abilities()
        returns_forecast = True

        def periods(self, history):
            return history.usable_periods()

        def fit_code(self, history):
            return "fit <- list(mean = c(frequency(y), attr(y, 'msts'), is.ts(y)))"

    fit = Seasons().fit(np.arange(100.0), frequency=(7, 30.5))
    assert fit.forecast(4, level=None).mean.tolist() == [30, 7, 30.5, 1]
    assert "msts(" in fit.model.r_code(fit.history, fit.history.future_from(100, 4))


def test_what_r_prints_as_it_fits_stays_off_standard_output(capsys):
    with pytest.raises(RError):
        tsplug.model("r.ets", alpha=0.2, beta=0.3).fit(tsplug.dataset("Nile"))
    printed = capsys.readouterr()
    assert (printed.out, printed.err[:10]) == ("", "Model: ETS")


def test_the_map_of_a_twin_lacks_only_what_the_twin_passes_on_in_other_ways():
    elsewhere = {
        "r.bagged_ets": {"num", "block_size", "member_range"},
        "r.holt_winters": {"dialect"},
        "r.snaive": {"period"},
    }
    twins = [tsplug.model(name) for name, *_ in CALLS if name not in ("r.arima", "r.ar_ols")]  # whose maps are by hand
    twins = [each for each in twins if each.mapped]
    for twin in twins:
        functions = ["hw", "HoltWinters"] if twin.name == "r.holt_winters" else [twin.function]
        maps = [tsplug.spelling.r_function(each) for each in functions]
        lacking = {name for name in twin.parameters if not any(each.by_r_names({name: 1}) for each in maps)}
        assert lacking - {"seed", "npaths"} == elsewhere.get(twin.name, set()), twin.name
    assert len(twins) >= 16


def test_a_few_lines_wrap_another_r_function(plain_r):
    y = tsplug.dataset("airmiles")
    np.testing.assert_allclose(own_forecast(Spline("mle").fit(y)), plain_r["airmiles", SPLINE])


@pytest.mark.parametrize(
    "model",
    [
        tsplug.model("arima", order=(1, 0, 1), seasonal=(1, 0, 0), include_drift=True, box_cox=0),
        tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1), dialect="forecast"),
        tsplug.model("ets", components="MAM", damped=False),
        tsplug.model("tslm"),
        tsplug.model("drift"),
    ],
    ids=lambda model: model.name,
)
def test_apply_keeps_the_parameters_and_the_season_as_our_own_engine_does(model):
    y = tsplug.dataset("UKgas")
    ours, theirs = (each.fit(y.iloc[:80]).apply(y.iloc[7:-1]) for each in (model, model.twin()))
    np.testing.assert_allclose(own_forecast(theirs), own_forecast(ours), rtol=1e-3)


def test_the_twin_of_an_autoregression_takes_its_box_cox():
    check = tsplug.crosscheck(tsplug.model("statsmodels.autoreg", order=2, box_cox=0), tsplug.dataset("lynx"))
    assert (check.verdict, check.r_code) == ("agree", None)


def test_rs_refusal_is_a_fit_error():
    with pytest.raises(RError, match="non-stationary AR part from CSS") as raised:
        tsplug.model("r.arima", order=(1, 0, 0)).fit(tsplug.dataset("airmiles"))
    assert isinstance(raised.value, tsplug.FitError)


def test_rs_warning_is_a_warning_and_a_note():
    with pytest.warns(RWarning, match="frequency greater than 24"):
        fit = tsplug.model("r.ets").fit(tsplug.dataset("cmort").iloc[:120])
    assert any(note.startswith("R warned") for note in fit.notes)


def test_a_loaded_state_brings_no_code_into_r(tmp_path):
    model, y = tsplug.model("r.ets", components="ANN"), tsplug.dataset("Nile")
    packed = model.pack(model.fit(y).state)
    code = f"file.create('{tmp_path / 'ran'}')"
    kind, values, attributes = packed["kept"]
    names = encode([*attributes["names"][1], "series"])
    packed["kept"] = kind, [*values, encode(code)], attributes | {"names": names, "class": encode(["ets", "formula"])}
    kept = repr(model.unpack(packed).kept)
    assert "file.create" not in kept
    assert "formula" not in kept
    with pytest.raises(tsplug.InputError, match="damaged"):
        model.unpack(packed | {"kept": ("language", code, {})})

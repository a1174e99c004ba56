"""`crosscheck` from end to end: the five verdicts, and the evidence that comes with them."""

import pickle
import re
import runpy
import subprocess
from dataclasses import dataclass, replace

import numpy as np
import pytest

import tsplug
from recordings import ROOT
from tsplug import Abilities, Departure, Forecaster, Prediction, Summary
from tsplug.crosschecking.stability import REPEATS
from tsplug.spelling.model_text import parse_model

AR3 = tsplug.model("arima", order=(3, 0, 0), method="CSS")


@dataclass(frozen=True)
class Level(Forecaster):
    """The mean, whose twin stands in for an R that is as described by `r_is`."""

    abilities = Abilities(regressors=True, intervals=True)
    shift: float = 0
    r_is: str = "steady"
    note: str = ""

    def learn(self, history):
        return history.y.mean() + self.shift

    def predict(self, state, history, future):
        return Prediction(state + future.xreg.sum(axis=1), np.ones(future.h))

    def describe(self, state, history):
        return Summary("<Level>", {"mean": state}, {"mean": 1.0}, notes=(self.note,) if self.note else ())

    def twin(self):
        return StandIn(r_is=self.r_is)


@dataclass(frozen=True)
class StandIn(Level):
    def learn(self, history):
        trainings.append(history)
        if self.r_is == "refusing":
            raise tsplug.FitError("no can do")
        return history.y.mean() + 3 * (self.r_is == "erratic" and (history.y % 1).any())


@dataclass(frozen=True)
class Nudged(Forecaster):
    """Our AR(3), with ar1 held away from its estimate."""

    abilities = Abilities(intervals=True)
    by: float

    def learn(self, history):
        best = AR3.train(history).summary
        return replace(AR3, fixed=best.coef | {"ar1": best.coef["ar1"] + self.by}).train(history)

    def predict(self, state, history, future):
        return state.predict(history, future)

    def one_step(self, state, history):
        return tsplug.OneStep(*state.one_step(history))

    def describe(self, state, history):
        return state.summary

    def twin(self):
        return AR3.twin()


ADDS_ONE = Departure("Unlike R, it adds one.", ("coef", "residuals", *Departure.FORECASTS))
trainings = []
Y = np.arange(1.0, 21)


@pytest.fixture(scope="module")
def mortality():
    cmort = tsplug.dataset("cmort")
    time = cmort.index.to_numpy()
    return (cmort - np.polyval(np.polyfit(time, cmort, 1), time))[time < 1978]


@pytest.mark.parametrize(
    ("model", "verdict", "reason", "fits_in_r"),
    [
        (Level(), "agree", "within its tolerance", 1),
        (Level(r_is="erratic"), "agree", "within its tolerance", 1),
        (Level(0.01), "equivalent", "mean: 10.51 against 10.5", 1),
        (Level(1), "differ", "mean: 11.5 against 10.5", 1 + REPEATS),
        (Level(1, "erratic"), "r-unstable", "R moves mean by 3", 2),
        (Level(r_is="refusing"), "r-fails", "no can do", 1),
        (Level(1, note=ADDS_ONE), "r-fails", "it adds one", 1),
        (Level(1, note=Departure("Unlike R, it adds one.", Departure.FORECASTS)), "differ", "mean: 11.5", 1 + REPEATS),
        (Level(1, note=Departure("Unlike R, it adds one.", ("coef", "mean"))), "differ", "lower95", 1 + REPEATS),
        (Level(1, note=Departure("Unlike R, which stops, it goes on.")), "differ", "mean: 11.5", 1 + REPEATS),
        (Level(1, note="Unlike R, it is plain text."), "differ", "mean: 11.5", 1 + REPEATS),
        (Level(note=ADDS_ONE), "agree", "within its tolerance", 1),
    ],
)
def test_each_verdict_and_what_it_costs(model, verdict, reason, fits_in_r):
    trainings.clear()
    check = tsplug.crosscheck(model, Y)
    assert (check.verdict, len(trainings)) == (verdict, fits_in_r)
    assert reason in check.reason
    assert f"Verdict: {verdict}." in str(check)


def test_a_departure_keeps_its_figures_in_a_worker_and_in_a_wrapper():
    summary = pickle.loads(pickle.dumps(Summary("Level", notes=(ADDS_ONE, "Plain."))))
    departure, plain = summary.labelled_notes
    assert (departure, plain) == ("Level: Unlike R, it adds one.", "Level: Plain.")
    assert departure.figures == ADDS_ONE.figures
    with pytest.raises(tsplug.PluginError, match="not 'bounds'"):
        Departure("Unlike R, it is wide.", "bounds")


def test_the_table_shows_where_they_differ_and_rs_own_spread():
    table = tsplug.crosscheck(Level(1, "erratic"), Y, h=2).table
    assert table.loc["mean", ["ours", "reference", "difference", "within"]].tolist() == [11.5, 10.5, 1, False]
    assert table.loc["s.e. mean", "within"]
    assert table.loc["mean[2]", "spread"] == pytest.approx(3)


def test_a_reference_that_is_not_r_gets_no_excuses():
    assert tsplug.crosscheck(Level(1), Y, against=StandIn(r_is="erratic")).verdict == "differ"
    assert tsplug.crosscheck(Level(1, note=ADDS_ONE), Y, against=Level()).verdict == "differ"
    with pytest.raises(tsplug.FitError, match="no can do"):
        tsplug.crosscheck(Level(), Y, against=StandIn(r_is="refusing"))


def test_a_model_with_no_twin_needs_a_reference():
    with pytest.raises(tsplug.InputError, match=r"no twin in R.*against="):
        tsplug.crosscheck("combination", Y)


def test_regressors_go_on_as_given_or_at_their_last_values():
    given = tsplug.crosscheck(Level(), Y, {"x": Y}, newxreg={"x": [2, 3, 5]})
    assert given.ours.mean.ravel().tolist() == [12.5, 13.5, 15.5]
    held = tsplug.crosscheck(Level(), Y, {"x": Y}, h=3)
    assert held.ours.mean.ravel().tolist() == [30.5] * 3
    assert "hold each regressor at its last value" in str(held)
    assert len({given.data_hash, held.data_hash, tsplug.crosscheck(Level(), Y).data_hash}) == 3


def test_text_is_escaped_in_a_notebook():
    assert "&lt;Level&gt;" in tsplug.crosscheck(Level(), Y)._repr_html_()


@pytest.mark.live_r
class TestAgainstR:
    @pytest.mark.parametrize(("by", "verdict"), [(0, "agree"), (0.001, "equivalent"), (0.01, "differ")])
    def test_a_nudged_coefficient_changes_the_verdict(self, mortality, by, verdict):
        assert tsplug.crosscheck(Nudged(by), mortality).verdict == verdict

    def test_least_squares_on_windows_is_at_rs_optimum(self, mortality):
        assert tsplug.crosscheck(tsplug.model("sklearn.linear", width=3), mortality).verdict == "equivalent"

    def test_the_other_dialect_differs(self):
        ours = tsplug.model("arima", order=(1, 0, 0), dialect="forecast")
        check = tsplug.crosscheck(ours, tsplug.dataset("lh"), against=tsplug.model("r.arima", order=(1, 0, 0)))
        assert check.verdict == "differ"
        assert check.table.loc[["ar1", "sigma2"], "within"].tolist() == [True, False]

    def test_an_ill_chosen_reference_is_the_users_error_and_not_rs(self):
        with pytest.raises(tsplug.InputError, match=r"r\.ets takes no regressors"):
            tsplug.crosscheck(Level(), Y, {"x": Y}, against="r.ets")

    def test_the_r_code_prints_the_same_numbers_in_a_fresh_r(self, tmp_path):
        from tsplug_r import run_script

        belts, hostile = tsplug.dataset("Seatbelts"), '"); stop("ran'
        xreg = belts[["PetrolPrice", "kms"]].set_axis([hostile, "é"], axis=1)
        drivers = belts["drivers"].mask(np.arange(192) == 30)
        checks = [
            tsplug.crosscheck(
                tsplug.model("arima", order=(1, 0, 0), include_drift=True, box_cox=0), drivers, xreg, h=2
            ),
            tsplug.crosscheck("tslm", drivers, xreg, h=2),
            tsplug.crosscheck(tsplug.model("ets", components="MAN"), tsplug.dataset("Nile"), h=2),
            tsplug.crosscheck("snaive", drivers, h=2),
        ]
        (tmp_path / "check.R").write_text("cat('NEXT\\n')\n".join(check.r_code for check in checks))
        finished = run_script(tmp_path / "check.R", output=subprocess.PIPE)
        assert finished.returncode == 0, finished.stdout
        for check, printed in zip(checks, finished.stdout.split("NEXT"), strict=True):
            numbers = np.array(re.findall(r"-?\d+(?:\.\d+)?", printed), dtype=float)
            for figure in np.ravel([check.theirs.mean, check.theirs.lower95, check.theirs.upper95]):
                assert np.isclose(numbers, figure, rtol=1e-8).any(), printed
        assert checks[0].versions["forecast"] == "9.0.2"

    def test_the_demo_prints_rs_digits(self, capsys):
        with pytest.raises(SystemExit) as ended:
            runpy.run_path(str(ROOT / "examples" / "demo.py"))
        printed = " ".join(capsys.readouterr().out.split())
        assert not ended.value.code
        for expected in ("0.3918 0.4613 -0.0003 0.0569", "0.0490 0.0476 0.0492 1.9005", "32.5", "-1314.39"):
            assert expected in printed
        assert " arima against R: agree." in printed


@pytest.mark.live_r
@pytest.mark.filterwarnings("ignore::tsplug_r.RWarning")
@pytest.mark.parametrize(
    ("text", "y", "verdict", "words"),
    [
        ("auto_arima(box_cox='auto')", "presidents", "agree", ""),
        ("auto_arima(method='CSS')", "presidents", "r-fails", "without a CSS error"),
        ("auto_arima(approximation=True, truncate=50)", "woolyrnq", "r-fails", "truncate"),
        ("auto_arima(box_cox=0.3)", [5] * 9, "r-fails", "constant"),
        ("auto_arima(allowmean=False)", [5] * 9, "r-fails", "zero mean"),
        ("auto_arima(d=1)", [5, 8], "r-fails", "intervals vanish"),
        ("ets()", "presidents", "r-fails", "counts gaps as rows"),
        ("ets(box_cox='auto')", [5, 9, 6], "r-fails", "too few cycles"),
        ("drift(box_cox=0.5, biasadj=True)", [1, 0, 2, 0, 0, 1, 3, 0, 1, 0], "r-fails", "below zero"),
    ],
)
def test_a_known_departure_is_named_and_the_rest_agrees(text, y, verdict, words):
    check = tsplug.crosscheck(parse_model(text), tsplug.dataset(y) if isinstance(y, str) else y)
    assert (check.verdict, words in check.reason) == (verdict, True), check


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("text", "y"), [("ets(alpha=0.2, beta=0.3)", Y), ("ets(phi=0.5)", Y), ("arima()", np.full(9, 5.0))]
)
def test_a_fit_of_what_r_refuses_says_so(text, y):
    check = tsplug.crosscheck(parse_model(text), y)
    assert check.reason.startswith("R stopped")
    assert any(isinstance(note, Departure) for note in check.fit.notes)


@pytest.mark.live_r
def test_r_confirms_its_faulty_starting_covariance_and_excuses_no_fault_of_ours():
    y, fixed = tsplug.dataset("USAccDeaths"), {"ar1": 0.003, "sar1": -0.8, "sar2": -0.5}
    model = tsplug.model("arima", order=(1, 0, 0), seasonal=(2, 1, 0), fixed=fixed)
    for each in (model, tsplug.Transformed(model, "standardize")):
        check = tsplug.crosscheck(each, y)
        assert (check.verdict, "Gardner1980" in check.reason) == ("r-fails", True), check
    wrong = replace(model, fixed=fixed | {"sar2": -0.4})
    assert tsplug.crosscheck(wrong, y, against=model.twin()).verdict in ("differ", "r-unstable")

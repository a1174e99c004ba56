"""`tsplug.from_r`, and R's spelling in `--model`. None of this needs R, but the check of the usages."""

import os
from dataclasses import dataclass

import numpy as np
import pytest

import tsplug
import tsplug_r
from damaged_text import assert_model_or_input_error
from tsplug.plugin_system import registry
from tsplug.spelling import Expression, r_functions, read_call
from tsplug.spelling.model_text import parse_model

ROUNDS = int(os.environ.get("TSPLUG_FUZZ_ROUNDS", 60))
AIRLINE = "order=(0,1,1), seasonal=(0,1,1)"
CALLS = {
    "Arima(y, c(0,1,1), c(0,1,1), lambda=0)": f"arima({AIRLINE}, box_cox=0, dialect='forecast')",
    "fit <- stats::arima(log(y), seas=c(0,1,1), c(0L,1L,1L), meth='ML')  # ML": f"arima({AIRLINE}, method='ML')",
    "arima(y, c(0,1,1), list(order=c(0,1,1), period=7))": f"arima({AIRLINE}, period=7)",
    "arima(y, c(0,1,1), list(order=c(P=0,D=1,Q=1), period=NA))": f"arima({AIRLINE})",
    "arima(y, c(3,0,0), , X, fixed=c(rep(NA,2), 0, NA, NA), trans=F)": (
        "arima(order=(3,0,0), fixed={'ar3': 0}, transform_pars=False)"
    ),
    "Arima(x=y, order=c(1,1,0), include.drift=TRUE, optim.method='BFGS', lambda=1/4)": (
        "arima(order=(1,1,0), include_drift=True, box_cox=0.25, dialect='forecast')"
    ),
    "forecast::auto.arima(y, d=NA, D=1, ic='b', step=0, max.P=1, parallel=T, test.args=list(alpha=.01))": (
        "auto_arima(D=1, ic='bic', stepwise=False, max_P=1, test_args={'alpha': 0.01})"
    ),
    "sarima(y, 1, 1, 1, details=FALSE)": "arima(order=(1,1,1), include_drift=True)",
    "sarima.for(y, 12, 0,1,1, 0,1,1, 12)": f"arima({AIRLINE}, period=12)",
    "sarima(y, 2, 0, 0, no.constant=TRUE)": "arima(order=(2,0,0), include_mean=False)",
    "ets(y, 'MAM', TRUE, opt='mse', lambda=NULL)": "ets(components='MAM', damped=True, opt_crit='mse')",
    "hw(y, 24, 'mult', npaths=100)": "holt_winters(seasonal='multiplicative', npaths=100)",
    "holt(y, 5, T, init='s')": "holt(damped=True, initial='simple')",
    "ses(y, h=3, alpha=2e-1)": "ses(alpha=0.2)",
    "HoltWinters(y, gamma=FALSE, optim.start=c(beta=.2, alpha=.5, gamma=.1))": (
        "holt_winters(dialect='stats', gamma=False, optim_start=(0.5, 0.2, 0.1))"
    ),
    "meanf(y, lambda='auto')": "mean(box_cox='auto')",
    "rwf(y, 10, TRUE)": "drift",
    "rwf(y, lag=7)": "snaive(period=7)",
    "rwf(y)": "naive",
    "tslm(y ~ trend + price, data=d)": "tslm(season=False, trend=True)",
    "tbats(y, seasonal.periods=c(7, 365.25), use.parallel=FALSE)": "tbats(seasonal_periods=(7, 365.25))",
    "stlf(y, s.window='periodic', meth='rw')": "stlf(s_window='periodic', method='rwdrift')",
    "stlm(y, method='arima', max.p=1)": "stlf(method=auto_arima(seasonal=False, max_p=1))",
    "stlm(y, modelfunction=Arima, order=c(1,1,0))": "stlf(method=arima(order=(1,1,0), dialect='forecast'))",
    "baggedETS(y, bld.mbb.bootstrap(y, 10), model='ANN')": "bagged_ets(components='ANN', num=10, member_range=True)",
    "croston(y, type='sba')": "croston(type='sba')",
    "nnetar(y, 3, decay=0.5, MaxNWts=2000)": "nnetar(p=3, decay=0.5)",
    "ar.ols(y, order=2, aic=FALSE, demean=FALSE, intercept=TRUE)": "statsmodels.autoreg(order=2)",
}
PIECES = [*"()[]{},=:'\"-*/.#\\\n\0 0`~%L", "", "NULL", "NA", "TRUE", "1e999", "9" * 5000, "c()", "list()", "1:1e9"]
PIECES += ["rep(rep(1,9999),9999)", "c(a=1)", "list(a=list(b=1))", "\ud800", "(" * 300, "-" * 3000, "1/0", "...", "٣"]


@pytest.mark.parametrize("call", CALLS)
def test_a_call_gives_its_model(call):
    assert tsplug.from_r(call) == parse_model(CALLS[call])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("Arima(y, ordre=c(0,1,1))", "Unknown Arima argument 'ordre'. Did you mean 'order'"),
        ("Arima(y, include=TRUE)", "may be include.mean or include.drift or include.constant"),
        ("ets(y, damped=T, damped=F)", "given twice"),
        ("ets(y, dam=T, damp=F)", "given twice"),
        ("Arima(c(0,1,1))", "first argument of Arima is the series"),
        ("ets('MAM')", "first argument of ets is the series"),
        ("Arima(y, c(p,1,1))", "not a literal"),
        ("Arima(y, model=fit)", "cannot reproduce model = fit"),
        ("arima(y, SSinit='Ross')", "cannot reproduce SSinit = 'Rossignol2011'"),
        ("arima(y, method='CS')", "method"),
        ("arima(y, c(1,0,0), fixed=0)", "each of: ar1, intercept"),
        ("arima(y, xreg=X, fixed=c(NA, 1))", "regressor's coefficient"),
        ("mean_model(y, 0, TRUE, 4)", "no place for the argument 4"),
        ("tslm(y ~ trend * season)", "not a sum of names"),
        ("ar(y)", "method = 'ols'"),
        ("stats::Arima(y)", "knows forecast::Arima"),
        ("Arimma(y)", "Unknown R function"),
        ("ets(y", "never closed"),
        ("ets(y); ets(y)", "not one call"),
        ("ets(" + " " * 10_000 + ")", "the limit is 10,000"),
        (None, "text of an R call"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(tsplug.InputError, match=message):
        tsplug.from_r(call)


def test_the_command_line_takes_both_spellings():
    for text in ("Arima(y, c(0,1,1), lambda=0)", "Arima(order=c(0,1,1), lambda=0)", "ets(model='AAN')", "auto.arima()"):
        assert parse_model(text) == tsplug.from_r(text)
    assert parse_model("auto.arima") == tsplug.model("auto_arima")
    with pytest.warns(UserWarning, match="h in the R call is no part of the model"):
        parse_model("ses(y, h=3)")
    with pytest.raises(tsplug.InputError, match=r"cannot compute log\(y\)"):
        parse_model("ets(log(y))")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sample", CALLS)
def test_a_damaged_call_gives_a_model_or_an_input_error(sample):
    assert_model_or_input_error(tsplug.from_r, sample, PIECES, ROUNDS)


@pytest.mark.parametrize("name", r_functions())
def test_any_value_of_any_argument_gives_a_model_or_an_input_error(name):
    function, outcomes = r_functions()[name], set()
    values = (
        "NULL NA TRUE -1 0.5 Inf 'a' c(1,2) c(1,NA,'a') c(a=1) list(a=1) list() list(order=list(a=1),period=c(1,2)) x"
    )
    for usage in (function.usage, *function.dots):
        for argument, default in read_call(usage).arguments:
            for value in values.split():
                first = "y ~ trend" if name == "tslm" else "y, method='ols'" if name == "ar" else "y"
                try:
                    outcomes.add(type(tsplug.from_r(f"{name}({first}, {argument or default.text}={value})")))
                except tsplug.InputError:
                    outcomes.add(None)
    assert None in outcomes
    assert len(outcomes) > 1


@dataclass(frozen=True)
class Offset(tsplug.Forecaster):
    step_size: float = 1
    kind: str = "up"

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return np.full(future.h, history.y[-1] + self.step_size)


def test_a_plugin_declares_its_own_map(monkeypatch):
    class Plugin:
        @tsplug.hookimpl
        def tsplug_forecasters(self):
            return {"offset": Offset}

        @tsplug.hookimpl
        def tsplug_r_functions(self):
            usage = "shifts::shift(x, step.size, way = c('up', 'down'))"
            return {"shift": tsplug.RFunction(usage, "offset", renamed={"way": "kind"})}

    entry = type("Entry", (), {"name": "shifts", "dist": None, "load": lambda self: Plugin()})()
    plugins = registry.Registry([entry])
    monkeypatch.setattr(registry, "current", lambda: plugins)
    model = tsplug.from_r("shifts::shift(y, 2, w='d')")
    assert model == Offset(2, "down")
    assert r_functions()["shift"].to_arguments(model, None) == {"step.size": 2, "way": "down"}


@pytest.mark.live_r
def test_each_usage_has_the_arguments_of_the_installed_function_in_their_order():
    def listed(function):
        names = [name or value.text for name, value in read_call(function.usage).arguments]
        return [each for each in names if each != "damped" or function.name != "stlm"]  # which its dots take

    names = [f"{each.package}::{each.name}" for each in r_functions().values()]
    in_r = tsplug_r.call("function(all) lapply(all, function(each) names(formals(eval(str2lang(each)))))", all=names)
    assert [listed(each) for each in r_functions().values()] == in_r


def test_an_argument_that_is_not_literal_is_kept_as_text():
    call = read_call("f(window(y, end=c(1,2)) + 1, `a b`=-1:1, c=x[1,], d=2*3/4)")
    assert [each.value for each in call.arguments] == [
        Expression("window(y, end=c(1,2)) + 1"),
        (-1, 0, 1),
        Expression("x[1,]"),
        1.5,
    ]


@pytest.mark.parametrize("name", ["r.ets", "r.bagged_ets"])
def test_the_code_for_r_uses_the_same_map(name):
    history = tsplug.model("naive").fit([1, 2, 3]).history
    assert 'lambda = 0, model = "ANN"' in tsplug.model(name, components="ANN", box_cox=0).fit_code(history)

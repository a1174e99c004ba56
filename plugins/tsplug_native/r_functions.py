"""R's spellings of the models, for `tsplug.from_r`, `--model`, `tsplug port` and the code of a cross-check."""

from dataclasses import replace
from typing import Any

from tsplug import Forecaster, History, InputError, RFunction, spelling
from tsplug.spelling import Argument, Expression, Named
from tsplug_native.arima import r_functions as arima

ETS = (
    "model, damped, alpha, beta, gamma, phi, additive.only, lambda, biasadj, lower, upper, "
    "opt.crit = c('lik', 'amse', 'mse', 'sigma', 'mae'), nmse, bounds = c('both', 'usual', 'admissible'), "
    "ic = c('aicc', 'aic', 'bic'), restrict, allow.multiplicative.trend, use.initial.values"
)
INITIAL = "level, fan, initial = c('optimal', 'simple')"
SEASONAL = "seasonal = c('additive', 'multiplicative')"
CROSTON = "alpha, type = c('croston', 'sba', 'sbj')"
FORECAST = ("forecast(simulate, bootstrap, innov, npaths, PI)",)
PARALLEL = ("use.parallel", "parallel", "num.cores")
COMPONENTS = {"model": "components"}


class WalkFunction(RFunction):
    """`rwf` is one of three models."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        drift, lag = self.literal("drift", given.pop("drift", False)), self.literal("lag", given.pop("lag", 1))
        if lag == 1:
            return RFunction.to_model(replace(self, model="drift" if drift else "naive"), given, history)
        if drift:
            raise InputError(f"tsplug cannot reproduce {self.name} with both a drift and a lag above 1.")
        return RFunction.to_model(replace(self, model="snaive"), given, history, period=lag)


class TslmFunction(RFunction):
    """The terms of the formula other than trend and season are regressors, which belong to the data."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        formula = given.pop("formula", None)
        text = formula.text if isinstance(formula, Expression) else formula
        if not isinstance(text, str) or "~" not in text:
            raise InputError("tslm needs a formula, such as y ~ trend + season.")
        terms = [term.strip() for term in text.partition("~")[2].split("+")]
        if history is None and not all(term == "1" or term.replace(".", "_").isidentifier() for term in terms):
            raise InputError(f"The formula {text:.80} is not a sum of names. Compute its other terms as regressors.")
        return super().to_model(given, history, trend="trend" in terms, season="season" in terms)

    @property
    def series(self) -> tuple[str, ...]:
        return ()


class StlFunction(RFunction):
    """What `stlf` and `stlm` do not take themselves goes to the model of the adjusted series."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        if isinstance(letters := given.get("etsmodel"), str) and len(letters) == 3:
            given["etsmodel"] = letters[:2] + "N"  # as in R
        passed_on = given.pop("...", [])
        function = given.pop("modelfunction", None) or given.pop("forecastfunction", None)
        if function is None and not passed_on:
            return super().to_model(given, history)
        method = given.pop("method", "ets")
        settings: dict[str, Any]
        of_ets: dict[str, Any] = {
            name: given.pop(name) for name in ("etsmodel", "allow.multiplicative.trend") if name in given
        }
        if function is not None:
            name, settings = function.text if isinstance(function, Expression) else "", {}
            if name not in spelling.r_functions():
                raise InputError(f"tsplug cannot reproduce the function that {self.name} is to fit.")
        elif method == "ets":
            name, settings = "ets", {"model": of_ets.pop("etsmodel", "ZZN"), **of_ets}
        elif method == "arima":
            name, settings = "auto.arima", {"seasonal": False}
        else:
            name, settings = "rwf", {"drift": method == "rwdrift"}
        settings |= {"damped": given.pop("damped")} if "damped" in given else {}
        arguments = [Argument(None, Expression("y")), *map(Argument._make, settings.items()), *passed_on]
        return super().to_model(given, history, method=spelling.r_function(name)(arguments))


class BaggedFunction(RFunction):
    """The number of series and the size of a block are arguments of `bld.mbb.bootstrap`."""

    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        if (series := given.pop("bootstrapped_series", None)) is not None:
            if not (isinstance(series, Expression) and "bld.mbb.bootstrap(" in series.text):
                raise InputError("tsplug can reproduce only the bootstrapped_series of bld.mbb.bootstrap(y, num).")
            drawn: Any = BOOTSTRAP(spelling.read_call(series.text).arguments)
            parameters |= {"num": drawn.num, "block_size": drawn.block_size}
        return super().to_model(given, history, **parameters)


class HoltWintersFunction(RFunction):
    def to_model(self, given: dict[str, Any], history: History | None, **parameters: Any) -> Forecaster:
        if isinstance(given.get("optim.start"), Named):
            parameters["optim_start"] = dict(given.pop("optim.start"))
        # R takes TRUE for 1.
        given |= {name: 1 for name in ("alpha", "beta", "gamma") if given.get(name) is True}
        return super().to_model(given, history, **parameters)


BOOTSTRAP = RFunction("forecast::bld.mbb.bootstrap(x, num, block_size)", "bagged_ets")
FUNCTIONS = (
    *arima.FUNCTIONS,
    RFunction(f"forecast::ets(y, {ETS}, ...)", "ets", renamed=COMPONENTS, idle=("use.initial.values",)),
    RFunction(f"forecast::ses(y, h, {INITIAL}, alpha, lambda, biasadj, x, ...)", "ses", dots=FORECAST),
    RFunction(
        f"forecast::holt(y, h, damped, {INITIAL}, exponential, alpha, beta, phi, lambda, biasadj, x, ...)",
        "holt",
        dots=FORECAST,
    ),
    RFunction(
        f"forecast::hw(y, h, {SEASONAL}, damped, {INITIAL}, exponential, alpha, beta, gamma, phi, lambda, biasadj, "
        "x, ...)",
        "holt_winters",
        dots=FORECAST,
    ),
    HoltWintersFunction(
        f"stats::HoltWinters(x, alpha, beta, gamma, {SEASONAL}, start.periods, l.start, b.start, s.start, optim.start, "
        "optim.control = list())",
        "holt_winters",
        implied={"dialect": "stats"},
    ),
    RFunction("forecast::meanf(y, h, level, fan, lambda, biasadj, bootstrap, npaths, x)", "mean"),
    RFunction("forecast::mean_model(y, lambda, biasadj)", "mean"),
    RFunction("forecast::naive(y, h, level, fan, lambda, biasadj, ..., x)", "naive", dots=FORECAST),
    RFunction("forecast::snaive(y, h, level, fan, lambda, biasadj, ..., x)", "snaive", dots=FORECAST),
    WalkFunction("forecast::rwf(y, h, drift, level, fan, lambda, biasadj, lag, ..., x)", "naive", dots=FORECAST),
    WalkFunction("forecast::rw_model(y, lag, drift, lambda, biasadj)", "naive"),
    TslmFunction(
        "forecast::tslm(formula, data, subset, lambda, biasadj, ...)", "tslm", dots=("lm(weights)",), idle=("data",)
    ),
    *(
        RFunction(
            f"forecast::{name}(y, use.box.cox, use.trend, use.damped.trend, seasonal.periods, use.arma.errors, "
            "use.parallel, num.cores, bc.lower, bc.upper, biasadj, model, ...)",
            name,
            idle=PARALLEL,
        )
        for name in ("tbats", "bats")
    ),
    RFunction("forecast::thetaf(y, h, level, fan, lambda, biasadj, x, ...)", "thetaf", dots=FORECAST),
    RFunction("forecast::theta_model(y, lambda, biasadj)", "thetaf"),
    StlFunction(
        "forecast::stlf(y, h, s.window, t.window, robust, lambda, biasadj, x, ...)",
        "stlf",
        dots=(
            "forecast(method = c('ets', 'arima', 'naive', 'rwdrift'), etsmodel, forecastfunction, level, fan, xreg, "
            "newxreg, allow.multiplicative.trend, ..., damped)",
        ),
    ),
    StlFunction(
        "forecast::stlm(y, s.window, t.window, robust, method = c('ets', 'arima'), modelfunction, model, etsmodel, "
        "lambda, biasadj, xreg, allow.multiplicative.trend, x, ..., damped)",
        "stlf",
    ),
    *(
        BaggedFunction(
            f"forecast::{usage}",
            "bagged_ets",
            dots=(f"ets({ETS})",),
            renamed=COMPONENTS,
            implied={"member_range": True},
        )
        for usage in ("baggedETS(y, bootstrapped_series, ...)", "baggedModel(y, bootstrapped_series, fn = ets, ...)")
    ),
    RFunction(f"forecast::croston(y, h, {CROSTON}, x)", "croston"),
    RFunction(f"forecast::croston_model(y, {CROSTON})", "croston"),
    RFunction(
        "forecast::nnetar(y, p, P, size, repeats, xreg, lambda, model, subset, scale.inputs, parallel = FALSE, "
        "num.cores, x, ...)",
        "nnetar",
        dots=("nnet(weights, Wts, mask, skip = FALSE, rang = 0.7, decay, maxit, trace, MaxNWts, abstol, reltol)",),
        idle=("num.cores", "trace", "MaxNWts"),
    ),
)

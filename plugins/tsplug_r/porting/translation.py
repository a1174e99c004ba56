"""From the record of an R call to the fit and the forecast that reproduce it."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

import tsplug
from tsplug import Forecaster, InputError, spelling
from tsplug.spelling import Argument, Call, Expression
from tsplug_r.porting.recipes import Fitting, Forecasting, Series, columns_of, whole
from tsplug_r.porting.records import FORECASTS, PREPARATIONS, Record

GENERICS = {each.partition("::")[2] for each in FORECASTS}
USUAL_LEVELS = (80, 95)
# The forecast that R returned shows what came of these.
SEEN_IN_RESULT = ("object", "h", "n.ahead", "level", "fan", "PI", "se.fit", "prediction.interval", "newdata")
OF_FORECAST = (*SEEN_IN_RESULT, "xreg", "newxreg", "bootstrap", "simulate", "npaths", "lambda", "biasadj")
ADVICE = {"tsCV": "Use tsplug.backtest.", "simulate": "Use fit.simulate.", "VAR": "Use the model statsmodels.var."}
SEVERAL_SEASONS = ("stlf", "tbats", "bats")
MOST_IN_ETS, FEWEST_IN_ETS = 12, 4  # steps in a season, and values, for which `forecast(y)` chooses ets

read_call = lru_cache(maxsize=4096)(spelling.read_call)


@dataclass(frozen=True)
class Translation:
    fitting: Fitting | None  # if the call needs a new fit
    forecasting: Forecasting | None
    unseeded: tuple[str, ...] = ()  # the figures that rest on random numbers which cannot be drawn again


def is_preparation(record: Record) -> bool:
    return f"{record['package'][0]}::{record['name'][0]}" in PREPARATIONS


def translated(record: Record, source: Fitting | Record | None) -> Translation:
    """Raises InputError, with the reason, where tsplug cannot reproduce the call.

    `source` is what became of the earlier result that the call was given.
    """
    name = record["name"][0]
    if "problem" in record:
        raise InputError(record["problem"][0])
    if "call" not in record:
        raise InputError(f"tsplug does not reproduce {name}. {ADVICE.get(name, '')}".strip())
    if "source" in record and source is None:
        raise InputError("It builds on a result that was not ported, or that the script changed or read from a file.")
    given = {each.name: each.value for each in read_call(record["call"][0]).arguments if each.value is not None}
    if given.get("simulate") or "innov" in given:
        raise InputError(f"tsplug cannot reproduce {'innov' if 'innov' in given else 'simulate = TRUE'} of {name}.")
    if name in GENERICS and isinstance(source, Fitting) and "model" not in given:
        earlier, fitting = source, _changed_by_forecast(source, record, given)
    else:
        earlier, fitting = None, _fitting(record, source)
    if "mean" not in record:
        drawing = _drawing(record, source)
        unseeded = drawing["drew"][0] and "seed" not in drawing and "seed" in fitting.model.parameters
        return Translation(fitting, None, tsplug.Departure.FIGURES[1:] if unseeded else ())
    return _with_forecast(fitting, earlier, record, given)


def _fitting(record: Record, source: Fitting | Record | None) -> Fitting:
    call, xreg = read_call(record["call"][0]), columns_of(record, "xreg")
    if "y" not in (of_series := source if isinstance(source, dict) and "y" not in record else record):
        raise InputError(f"The series of {call.function} is not one of numbers.")
    y = Series.of(of_series)
    if isinstance(source, Fitting):
        return _with_earlier_fit(source, call, y, xreg)
    if source is not None:
        call = _bagged(call, y, source) if call.function.startswith("bagged") else _decomposed(call, source)
    elif call.function in GENERICS:
        call = _automatic(call, y)
    elif "formula" in record:
        call = Call(call.function, (Argument("formula", record["formula"][0]), *call.arguments))
    model = spelling.r_function(call.function)(call.arguments, y.history(xreg))
    if model.name.startswith("r."):
        raise InputError(f"tsplug has no {call.function} of its own. The model {model.text} runs it in R.")
    if model.name not in SEVERAL_SEASONS and int(max(y.periods, default=0)) != y.frequency:
        y = replace(y, periods=())  # an msts with a frequency of its own
    if (drawing := _drawing(record, source))["drew"][0] and "seed" in drawing and "mean" not in record:
        model = _with(model, seed=_seed(drawing))
    return Fitting(model, y, xreg)


def _with_earlier_fit(source: Fitting, call: Call, y: Series, xreg: Any) -> Fitting:
    """R's `model = fit`. ets estimates its starting states again, and only ARIMA places the data in time."""
    given, root = dict(call.arguments), source.source or source
    power = given.get("lambda")
    if power is not None and not _is_power_of(root, power):
        raise InputError(f"tsplug cannot reproduce another lambda than the fit's in {call.function}(model = ).")
    if root.model.name in ("ets", "ses", "holt", "holt_winters") and not given.get("use.initial.values"):
        return Fitting(tsplug.model("ets", components=source.fit), y, xreg, root, "components")
    root = source if source.how == "components" else root
    in_time = y.frequency == root.y.frequency and (root.model.name.endswith("arima") or y.start == root.y.start)
    return Fitting(root.model, y, xreg, root, "apply" if in_time else "restart")


def _automatic(call: Call, y: Series) -> Call:
    """`forecast(y)`, by the rule on its help page."""
    given = dict(call.arguments)
    for name in ("robust", "find.frequency"):
        if given.get(name):
            raise InputError(f"tsplug cannot reproduce {name} = TRUE of forecast.")
    if y.columns:
        raise InputError("tsplug does not reproduce forecast() of several series. Use tsplug.forecast_many.")
    rest = tuple(each for each in call.arguments if each.name not in (*SEEN_IN_RESULT, "robust", "find.frequency"))
    if len(y.values) < FEWEST_IN_ETS:
        return Call("meanf", tuple(each for each in rest if each.name != "allow.multiplicative.trend"))
    if y.frequency < MOST_IN_ETS + 1:
        return Call("ets", rest)
    return Call("stlf", rest) if len(y.values) > 2 * y.frequency else Call("ets", (Argument("model", "ZZN"), *rest))


def _decomposed(call: Call, decomposition: Record) -> Call:
    """`forecast(stl(y))` is `stlf(y)`."""
    of_stl = [each for each in read_call(decomposition["call"][0]).arguments if each.name != "x"]
    of_forecast = {name: value for name, value in call.arguments if name != "object"}
    if decomposition["name"] == ["mstl"]:
        of_forecast |= dict(of_stl)
    elif of_forecast.get("lambda") is not None:
        raise InputError("tsplug cannot undo a lambda that the script applied itself. Give it to the model.")
    else:
        window = dict(of_stl).get("s.window")
        of_forecast |= dict(of_stl) | {"s.window": "periodic" if isinstance(window, str) else window}
    return Call("stlf", tuple(map(Argument._make, of_forecast.items())))


def _bagged(call: Call, y: Series, bootstrap: Record) -> Call:
    if not np.array_equal(y.values, Series.of(bootstrap).values, equal_nan=True):
        raise InputError("tsplug cannot reproduce baggedETS of series that were bootstrapped from another.")
    drawn = Argument("bootstrapped_series", Expression(bootstrap["call"][0]))
    return Call(call.function, tuple(drawn if each.name == drawn.name else each for each in call.arguments))


def _changed_by_forecast(fitting: Fitting, record: Record, given: dict[str | None, Any]) -> Fitting:
    """R gives the forecast some of what tsplug gives the model."""
    name, power = record["name"][0], _power(fitting)
    if unknown := [each or "an unnamed argument" for each in given if each not in OF_FORECAST]:
        raise InputError(f"tsplug cannot reproduce {unknown[0]} of {name}.")
    if power is not None and Argument("lambda", None) in read_call(record["call"][0]).arguments:
        raise InputError("lambda = NULL leaves the Box-Cox step undone, which tsplug never does.")
    if "lambda" in given and not _is_power_of(fitting, given["lambda"]):
        raise InputError("tsplug cannot undo a lambda that the script applied itself. Give it to the model.")
    if power is not None and "mean.se" in record:
        raise InputError("predict leaves the Box-Cox step undone, which tsplug never does. Use forecast.")
    if "y" in record and not np.array_equal((newdata := Series.of(record)).values, fitting.y.values):
        return Fitting(fitting.model, newdata, None, fitting.source or fitting, "restart")
    if power is None or "biasadj" not in given:
        return fitting
    return _refitted(fitting, biasadj=bool(given["biasadj"]))


def _with_forecast(
    fitting: Fitting, earlier: Fitting | None, record: Record, given: dict[str | None, Any]
) -> Translation:
    h, seed = len(record["mean"]) // (len(fitting.y.columns) or 1), _seed(record)
    levels = levels_of(record)
    level = levels[0] if len(levels) == 1 else levels or None
    options: dict[str, Any] = {} if levels == USUAL_LEVELS else {"level": level}
    unseeded: tuple[str, ...] = ()
    if record["drew"][0] and levels and fitting.model.name != "bagged_ets":  # whose bounds rest on no path
        paths = {"npaths": given["npaths"]} if "npaths" in given else {}
        if given.get("bootstrap"):
            options |= {"bootstrap": True} | ({"paths": given["npaths"]} if paths else {})
            options |= {} if seed is None else {"seed": seed}
            seed = None if fitting.model.name == "mean" else seed  # whose paths also draw the error of the mean
        elif fitting.model.name == "nnetar":  # its seed is taken by the fit
            fitting, seed = _refitted(fitting, conformal=False, **paths), None
        elif "seed" in fitting.model.parameters:
            fitting = _refitted(fitting, **paths, **({} if seed is None else {"seed": seed}))
        else:
            seed = None
        if seed is None:
            unseeded = ("intervals", *["mean"] * bool(fitting.model.parameters.get("biasadj")))
    ahead = columns_of(record, "newxreg") or (columns_of(record, "xreg") if earlier else None)
    if ahead and fitting.xreg and len(ahead) == len(fitting.xreg):
        ahead = dict(zip(fitting.xreg, ahead.values(), strict=True))  # R matches them by position
    forecasting = Forecasting(fitting, h, ahead if fitting.xreg else None, options)
    return Translation(None if fitting is earlier else fitting, forecasting, unseeded)


def levels_of(record: Record) -> tuple[float, ...]:
    """Those of R's intervals. A standard error stands for the usual two, as does baggedETS' range at level 100."""
    if "lower" not in record:
        return USUAL_LEVELS if "mean.se" in record else ()
    levels = sorted({whole(round(level, 10)) for level in record["level"].tolist() if level > 0})
    return USUAL_LEVELS if levels == [100] else tuple(levels)


def _refitted(fitting: Fitting, **parameters: Any) -> Fitting:
    if (model := _with(fitting.model, **parameters)) == fitting.model:
        return fitting
    if fitting.how in ("apply", "restart"):
        raise InputError(f"tsplug cannot change {' or '.join(parameters)} of a fit that was applied to other data.")
    return replace(fitting, model=model)


def _with(model: Forecaster, **parameters: Any) -> Forecaster:
    return replace(model, **{name: value for name, value in parameters.items() if name in model.parameters})


def _drawing(record: Record, source: Fitting | Record | None) -> Record:
    """The call that drew a fit's random numbers: that of its bootstrapped series, if the script made those."""
    return source if isinstance(source, dict) and source["drew"][0] else record


def _seed(record: Record) -> int | None:
    """What `set.seed` was given, if nothing was drawn between it and the call."""
    return int(record["seed"][0]) if "seed" in record else None


def _power(fitting: Fitting) -> float | None:
    return fitting.fit.trained.summary.details.get("box_cox")


def _is_power_of(fitting: Fitting, power: Any) -> bool:
    """Where the power was chosen, the script hands on R's value, whose last digits are not ours."""
    own = _power(fitting)
    return own is not None and isinstance(power, int | float) and abs(power - own) < 1e-4

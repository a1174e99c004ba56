"""Awkward series, on which anything but a finite forecast or a clear error raises. Run, it tries random ARIMAs."""

import warnings
from collections import Counter

import numpy as np

import tsplug


def awkward(random):
    length = int(random.choice([1, 2, 3, 5, 9, 14, 26, 60, 170]))
    noise, time = random.normal(size=length), np.arange(length)
    shapes = (noise, noise.cumsum().cumsum(), 0 * time + 3, time, time % 4, 1.0 * (noise > 1.5), 1.3**time, noise**9)
    y = shapes[random.integers(len(shapes))] * 10.0 ** random.choice([0, 0, 0, -150, -9, 12, 150])
    y = y + random.choice([0, 0, 1e9])
    y[random.random(length) < random.choice([0, 0, 0.1, 0.6])] = np.nan
    return y


def refusal(model, y, frequency, xreg=None, *, may_be_too_short_for_intervals=False):
    """The clear error that the model gives, or None once its forecast of 30 steps has proved sound."""
    try:
        with warnings.catch_warnings(action="error"):
            fit = model.fit(y, None if xreg is None else xreg[:-30], frequency)
            forecast = fit.forecast(30, None if xreg is None else xreg[-30:])
            assert np.isfinite(forecast.mean).all()
            excused = may_be_too_short_for_intervals and "too short" in " ".join(fit.notes)
            lower, upper, shortfalls = forecast.intervals
            assert ((lower <= upper).all() or excused) and bool(shortfalls) == np.isinf(upper).any()
            assert len(fit.residuals) == len(y)
            assert fit.label in str(fit)
    except (tsplug.InputError, tsplug.FitError) as error:
        return error
    except Exception as error:
        error.add_note(f"{model.text}, frequency {frequency}, regressors: {xreg is not None}, y = {y.tolist()}")
        raise
    return None


def outcomes(count, seed=0):
    random, seen = np.random.default_rng(seed), Counter()
    for _ in range(count):
        y, frequency = awkward(random), int(random.choice([1, 2, 4, 12]))
        model = tsplug.model("auto_arima")
        if random.random() < 0.7:
            model = tsplug.model(
                "arima",
                order=random.integers((4, 3, 4)),
                seasonal=random.integers(3, size=3) * (frequency > 1 and len(y) > 3 * frequency),
                method=str(random.choice(["CSS-ML", "ML", "CSS"])),
                dialect=str(random.choice(["stats", "forecast"])),
                include_drift=bool(random.random() < 0.3),
            )
        xreg = random.normal(size=(len(y) + 30, 2)) if random.random() < 0.2 else None
        seen["refused" if refusal(model, y, frequency, xreg, may_be_too_short_for_intervals=True) else "forecast"] += 1
    return seen


if __name__ == "__main__":
    print(outcomes(1000, seed=1))

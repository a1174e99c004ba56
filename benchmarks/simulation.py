"""Sample paths and bootstrapped intervals of ETS and ARIMA, against R's with the same seed."""

from functools import partial

import harness

import tsplug
import tsplug_r

H = 24
MODELS = {
    "ets": (tsplug.model("ets"), "ets(y)"),
    "the airline model": (
        tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1), box_cox=0, dialect="forecast"),
        "Arima(y, c(0, 1, 1), c(0, 1, 1), lambda = 0)",
    ),
}


def seconds_in_r(fit: str, job: str, y: tsplug_r.Ts) -> float:
    timed = f"function(y) {{fit <- {fit}; simulate(fit, 1); set.seed(1); system.time({job})[['elapsed']]}}"
    return float(tsplug_r.call(timed, y=y)[0])


def main() -> None:
    air = tsplug.dataset("AirPassengers")
    harness.heading(f"Simulation: {H} steps of AirPassengers, from a fit")
    for name, (model, in_r) in MODELS.items():
        fit = model.fit(air)
        jobs = {
            "1,000 paths": (partial(fit.simulate, H, 1000, seed=1), f"replicate(1000, simulate(fit, {H}))"),
            "bootstrapped intervals, 5,000 paths": (
                lambda fit=fit: fit.forecast(H, bootstrap=True).to_frame(),
                f"forecast(fit, {H}, bootstrap = TRUE)",
            ),
        }
        for job, (ours, theirs) in jobs.items():
            peers = {"R": seconds_in_r(in_r, theirs, tsplug_r.Ts(air, 12, 1949))}
            harness.report(f"{name}: {job}", harness.seconds(ours, 10, warm=ours), peers)


if __name__ == "__main__":
    main()

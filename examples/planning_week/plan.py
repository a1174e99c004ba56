"""A demand planner's week, on the files of extract.py: choose a model, plan, and update. Needs the lightgbm extra."""

import pandas as pd

import tsplug

LEAD_TIME = 14  # days
TABLE = {"hierarchy": "region/store * item", "time": "day", "value": "units", "absent": "zero"}

sales, promotions = (pd.read_csv(name, parse_dates=["day"]) for name in ("sales.csv", "promotions.csv"))
trees = tsplug.model("lightgbm", pooled=True, objective="poisson", n_estimators=50, learning_rate=0.15)


def plan(fits, name):
    """Stock up to the 95% point of the demand over the lead time, which is the top of its 90% interval."""
    result = fits.forecast(LEAD_TIME, promotions, level=90, floor=0)
    result.forecasts.to_csv(f"{name}-days.csv", index=False)
    demand = result.total()
    demand["safety_stock"] = demand["upper_90"] - demand["mean"]
    demand.to_csv(f"{name}.csv", index=False)
    print(f"\n{result.title}", demand[demand["item"] == "(all)"].round(1).to_string(index=False), sep="\n")


# Which model? The days with no sale take their promotions from the calendar.
models = {"lightgbm": trees, "best": tsplug.model("best", models=["tslm", "snaive", "mean"])}
tested = tsplug.backtest_many(models, sales, LEAD_TIME, folds=2, step=LEAD_TIME, future=promotions, floor=0, **TABLE)
print(tested.leaderboard()[["RMSE", "MAE", "coverage_95"]].round(2))

# This week's plan adds up over items, stores and regions. Safety stocks do not, since risks are pooled.
fits = tsplug.fit_many(trees, sales, future=promotions, **TABLE)
fits.save("chain.tsplug")
plan(fits, "plan")

# Next week's rows bring a new item, which is forecast without training again.
fits = tsplug.load("chain.tsplug").update(pd.read_csv("next-week.csv", parse_dates=["day"]), future=promotions)
fits.save("chain.tsplug")
plan(fits, "next-plan")

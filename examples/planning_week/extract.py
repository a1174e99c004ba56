"""Writes synthetic extracts of a chain's daily sales into the current folder, for plan.py and plan.sh.

As in a real extract, a day with no sale has no row. One item is launched late, and one only in the next week.
"""

import argparse

import numpy as np
import pandas as pd

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--items", type=int, default=10)
parser.add_argument("--weeks", type=int, default=60, help="of history")
arguments = parser.parse_args()

random = np.random.default_rng(1)
days = pd.date_range("2024-01-01", periods=7 * (arguments.weeks + 3), name="day")
today, next_week = days[-22], days[-15]
stores = {"north": ["aberdeen", "leeds", "york"], "south": ["bath", "dover"]}
items = [f"item{number:02}" for number in range(arguments.items)]
promoted = pd.DataFrame(random.random((len(days) // 7, len(items))).repeat(7, axis=0) < 0.15, days, items).astype(int)
week = np.array([0.8, 0.8, 0.9, 1.0, 1.2, 1.5, 0.8])[days.day_of_week] * random.lognormal(0, 0.05, len(days))
launches = {items[-2]: days[-80], items[-1]: days[-21]}

parts = []
for region, own in stores.items():
    for store in own:
        for item in items:
            units = random.poisson(random.lognormal(1.5, 0.8) * week * (1 + 0.8 * promoted[item]))
            rows = pd.DataFrame({"region": region, "store": store, "item": item, "day": days, "units": units})
            rows["promotion"] = promoted[item].to_numpy()
            parts.append(rows[(units > 0) & (days >= launches.get(item, days[0]))])
sales = pd.concat(parts)

sales[sales["day"] <= today].to_csv("sales.csv", index=False)
sales[(sales["day"] > today) & (sales["day"] <= next_week)].to_csv("next-week.csv", index=False)
promoted.reset_index().melt("day", var_name="item", value_name="promotion").to_csv("promotions.csv", index=False)

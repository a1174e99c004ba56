"""Draws the README's picture: tsplug's forecast of the airline passengers, with R's on top of it."""

import sys

import tsplug

y = tsplug.dataset("AirPassengers")
ours, in_r = (tsplug.model(name).fit(y).forecast(24) for name in ("ets", "r.ets"))
ax = ours.plot()
ax.plot(in_r.index, in_r.mean, "o", color="black", fillstyle="none", markersize=4, label="R")
ax.legend(loc="upper left")
ax.figure.set_size_inches(9, 2.8)
ax.figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "forecast.png", dpi=90, bbox_inches="tight")

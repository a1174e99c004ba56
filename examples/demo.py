"""An AR(3) of detrended cardiovascular mortality, by tsplug's own engine, by statsmodels and by R, side by side."""

import sys

import numpy as np
import pandas as pd

import tsplug

cmort = tsplug.dataset("cmort")
time = cmort.index.to_numpy()
detrended = cmort - np.polyval(np.polyfit(time, cmort, 1), time)
train = detrended[time < 1978]

models = {name: tsplug.model(name, order=(3, 0, 0), method="CSS") for name in ("arima", "statsmodels.arima")}
try:
    checks = {name: tsplug.crosscheck(model, train, h=3) for name, model in models.items()}
except tsplug.PluginError as error:
    sys.exit(str(error))
ours = checks["arima"]

print(ours.fit, end="\n\n")
sides = {name: check.table["ours"] for name, check in checks.items()}
sides[f"R {ours.versions['R']}"] = ours.table["reference"]
table = pd.DataFrame(sides).loc[ours.table.index].rename_axis(None)
print(table[~table.index.str.startswith("residuals")].to_string(float_format="{:.6f}".format), end="\n\n")
for name, check in checks.items():
    print(f"{name} against R: {check.verdict}. {check.reason}")
sys.exit(any(check.verdict == "differ" for check in checks.values()))

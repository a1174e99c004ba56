import os

import pytest

import tsplug

os.environ.setdefault("MPLBACKEND", "Agg")


def pytest_runtest_setup(item):
    if item.get_closest_marker("live_r") and (reason := tsplug.model("r.arima").unavailable()):
        if os.environ.get("TSPLUG_REQUIRE_R"):
            pytest.fail(reason)
        pytest.skip(reason)

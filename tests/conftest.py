import os

import pytest

import tsplug.plugin_system.registry

os.environ.setdefault("MPLBACKEND", "Agg")


@pytest.fixture(autouse=True, scope="module")
def forget_registered_classes():
    """A class that one file of tests registers would change its name in the next."""
    yield
    tsplug.plugin_system.registry.current.cache_clear()


def pytest_runtest_setup(item):
    if item.get_closest_marker("live_r") and (reason := tsplug.model("r.arima").unavailable()):
        if os.environ.get("TSPLUG_REQUIRE_R"):
            pytest.fail(reason)
        pytest.skip(reason)

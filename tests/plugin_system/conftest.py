from functools import cache

import pytest

from tsplug.plugin_system import registry


@pytest.fixture
def fresh_registry(monkeypatch):
    """A registry that the test may change, loaded on first use."""
    monkeypatch.setattr(registry, "current", cache(registry.current.__wrapped__))

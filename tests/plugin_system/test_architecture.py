"""The core imports no plugin, plugins use public names only, and listing the models loads no engine."""

import ast
import json
import os
import subprocess
import sys
from functools import cache
from importlib import import_module
from types import ModuleType

import pytest

import tsplug
from recordings import ROOT

PLUGINS = {folder.name for folder in (ROOT / "plugins").glob("tsplug_*")}
ENGINES = {"numba", "scipy", "statsmodels", "tensorflow", "keras", "sklearn", "rpy2", "rattler", "dask", "matplotlib"}
ENGINES |= {"torch", "chronos", "huggingface_hub", "lightgbm", "sktime"}
NAMED_TUPLE_METHODS = ("_make", "_asdict", "_replace", "_fields")
LISTING_SECONDS = 0.7


def dotted(node):
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def names_used(source):
    """The full name of everything that the source imports, or reaches as an attribute of something imported."""
    nodes, imported = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: package + alias.name for alias in node.names}
    reached = [dotted(node).partition(".") for node in nodes if isinstance(node, ast.Attribute)]
    return {*imported.values(), *(f"{imported[first]}.{rest}" for first, _, rest in reached if first in imported)}


@cache
def is_public(name):
    """Whether each step is in its module's `__all__` or, where there is none, defined in it with no underscore."""
    owner = import_module(name.partition(".")[0])
    for part in name.split(".")[1:]:
        if part.startswith("_") and not part.endswith("__") and part not in NAMED_TUPLE_METHODS:
            return False
        if isinstance(owner, ModuleType) and not part.startswith("__"):
            if part not in getattr(owner, "__all__", vars(owner)):
                return False
            member = getattr(owner, part)
            if not hasattr(owner, "__all__") and getattr(member, "__module__", owner.__name__) != owner.__name__:
                return False
        owner = getattr(owner, part, None)
    return True


def offences(folder, forbidden):
    return [
        f"{path.relative_to(ROOT)}: {name}"
        for path in sorted(folder.rglob("*.py"))
        for name in names_used(path.read_text(encoding="utf-8"))
        if forbidden(name.partition(".")[0], name)
    ]


def in_a_new_process(code):
    # As after pip has installed it: with bytecode, which uv and PYTHONDONTWRITEBYTECODE leave out.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment, text=True))


def test_the_core_imports_no_plugin():
    assert len(PLUGINS) == 8
    assert offences(ROOT / "tsplug", lambda package, name: package in PLUGINS) == []


@pytest.mark.parametrize("folder", [*(f"plugins/{name}" for name in sorted(PLUGINS)), "examples"])
def test_plugins_and_examples_use_public_names_only(folder):
    others = {"tsplug", *PLUGINS} - {folder.removeprefix("plugins/")}
    assert offences(ROOT / folder, lambda package, name: package in others and not is_public(name)) == []


@pytest.mark.parametrize(
    "source",
    [
        "from tsplug.data.series import checked",
        "import tsplug.plugin_system.registry",
        "import tsplug as t; t.registry.current()",
        "from tsplug import checks; checks.unknown_name",
        "from tsplug import Trained; Trained._finish",
        "def f():\n from tsplug.crosschecking.stability import Repeats",
    ],
)
def test_a_private_name_would_be_noticed(source):
    assert not all(map(is_public, names_used(source)))


def test_every_public_name_loads():
    assert [name for name in tsplug.__all__ if not hasattr(tsplug, name)] == []


def test_listing_imports_no_engine_and_starts_no_process():
    modules, started = in_a_new_process(
        "import json, sys, tsplug\n"
        "started = []\n"
        "sys.addaudithook(lambda event, details: event == 'subprocess.Popen' and started.append(str(details[1])))\n"
        "tsplug.models(), tsplug.plugins()\n"
        "print(json.dumps([list(sys.modules), started]))"
    )
    assert set(modules) >= PLUGINS
    assert ENGINES.isdisjoint(modules)
    assert not [command for command in started if "worker.py" in command or "Rscript" in command]


def test_listing_is_quick():
    """In CPU time, and the best of several tries, so that a busy machine does not fail it."""
    code = "import time, tsplug; tsplug.models(); print(time.thread_time())"
    assert any(in_a_new_process(code) < LISTING_SECONDS for _ in range(10))


def test_eight_threads_may_be_the_first_to_ask():
    code = """
import json, sys, threading, tsplug
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
together = threading.Barrier(8)
def name(asked):
    together.wait()
    return tsplug.model(asked).name
print(json.dumps(list(ThreadPoolExecutor(8).map(name, ["arima", "ets", "r.ets", "keras.lstm"] * 2))))
"""
    assert in_a_new_process(code) == ["arima", "ets", "r.ets", "keras.lstm"] * 2

import subprocess
import sys

import joblib

WITH_WARM_UPS = """
import importlib, tsplug

@tsplug.hookimpl
def tsplug_warm_ups():
    return {name: lambda name=name: importlib.import_module(f"mine.{name}").stepped(1) for name in ("one", "other")}
"""
KERNEL = """
from tsplug.jit import kernel
from mine.constants import STEP

@kernel
def stepped(x):
    return x + STEP
"""
WITH_RUNTIME = """
import numpy as np
from tsplug.jit import kernel

@kernel
def varied(text):
    return np.dot(np.ones(3), np.ones(3)), hash(text) != hash(text + "c")
"""
READ_ONLY = """
import os, sys

def refuse_writing(event, details):
    if event == "os.mkdir" or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
        raise OSError(30, "Read-only file system")

sys.addaudithook(refuse_writing)
"""


def test_a_kernel_is_cached_until_a_file_that_it_imports_changes(tmp_path):
    (tmp_path / "mine" / "kernels").mkdir(parents=True)
    (tmp_path / "mine" / "kernels" / "steps.py").write_text(KERNEL)

    def run_with(step):
        (tmp_path / "mine" / "constants.py").write_text(f"STEP = {step}")
        command = [sys.executable, "-B", "-c", "from mine.kernels.steps import stepped; print(stepped(1))"]
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(finished.stdout), "compiling" in finished.stderr

    assert [run_with(1), run_with(1), run_with(20)] == [(2, True), (2, False), (21, True)]


def test_a_cache_that_cannot_be_written_is_read_and_none_is_needed(tmp_path):
    """Root may write anywhere, so the process is made to find every folder read-only."""
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "steps.py").write_text(KERNEL)
    (tmp_path / "mine" / "constants.py").write_text("STEP = 1")

    def run(prelude):
        command = [sys.executable, "-B", "-c", f"{prelude}\nfrom mine.steps import stepped; print(stepped(1))"]
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(finished.stdout), "compiling" in finished.stderr

    assert [run(READ_ONLY), run(""), run(READ_ONLY)] == [(2, True), (2, True), (2, False)]


def test_a_cached_kernel_runs_without_numbas_compiler(tmp_path):
    (tmp_path / "mine.py").write_text(WITH_RUNTIME)
    code = "import sys, mine; print(*mine.varied('ab'), 'numba.np.arraymath' in sys.modules)"
    runs = [subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, text=True) for _ in range(2)]
    assert [each.split() for each in runs] == [["3.0", "True", "True"], ["3.0", "True", "False"]]


def test_the_warm_ups_reach_every_kernel():
    code = """
import importlib, pkgutil, tsplug.builtin, tsplug.diagnostics, tsplug.windows, tsplug_native, tsplug_sklearn
from tsplug.jit.cache import KernelCache
for plugin in (tsplug.builtin, tsplug_native, tsplug_sklearn):
    for warm_up in plugin.tsplug_warm_ups().values():
        warm_up()
for package in (tsplug_native, tsplug_sklearn, tsplug.diagnostics, tsplug.windows):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        for name, each in vars(importlib.import_module(module.name)).items():
            if isinstance(getattr(each, "_cache", None), KernelCache) and each.__module__ == module.name:
                print(module.name, name, bool(each.signatures))
"""
    reached = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert len(reached) > 20 and [each for each in reached if not each.endswith("True")] == []


def test_a_first_use_runs_its_warm_ups_in_other_processes(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "constants.py").write_text("STEP = 1")
    for name in ("one", "other"):
        (tmp_path / "mine" / f"{name}.py").write_text(KERNEL)
    (tmp_path / "mine" / "__init__.py").write_text(WITH_WARM_UPS)
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1")
    (tmp_path / "mine-1.dist-info" / "entry_points.txt").write_text("[tsplug]\nmine = mine")
    code = """
import tsplug, mine.one, mine.other
with tsplug.jit.side_by_side("one", "other"):
    print([(each.stepped(1), len(each.stepped.stats.cache_hits)) for each in (mine.one, mine.other)])
"""
    printed = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, text=True)
    loaded = int(joblib.cpu_count() > 1)
    assert printed.strip() == str([(2, loaded), (2, loaded)])

"""The built wheel does the main job outside the checkout, even where it cannot write beside its code."""

import os
import subprocess
import sys

from recordings import ROOT

PROGRAM = """
import tsplug, tsplug_native, tsplug_r, sys
assert all(each.__file__.startswith(sys.argv[1]) for each in (tsplug, tsplug_native, tsplug_r))
print(tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1)).fit(tsplug.dataset("USAccDeaths")))
"""


def test_the_wheel_runs_and_caches_its_kernels_elsewhere(tmp_path):
    site = tmp_path / "site"
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    for source in [ROOT / "tsplug", *(ROOT / "plugins").glob("tsplug_*")]:
        files = [path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        assert [path for path in files if not (site / path.relative_to(source.parent)).exists()] == []

    # Permissions do not stop root, but a file in the cache folder's place does.
    for package in list(site.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    variables = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", PROGRAM, site]
    first, second = (
        subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False)
        for _ in range(2)
    )
    assert "-0.4303  -0.5528" in first.stdout, first.stderr
    assert first.stderr.count("\n") == first.stderr.count("compiling kernels") == 1
    assert (second.stdout, second.stderr) == (first.stdout, "")

"""R's recorded answers, and the check that R still gives them."""

import json
import math
import os
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent.parent


@cache
def recorded(name):
    """The answers that r_reference/<name>.R recorded. R's NA is None."""
    return _answers(ROOT / "r_reference" / f"{name}.json")


def assert_r_repeats(name, tmp_path, *, record=None, rel=1e-6, skip=lambda part: False):
    """Run r_reference/<name>.R again and compare what it writes with `record`, by default <name>.json beside it.

    `skip` picks the recorded lists and dicts to leave out, such as the cases on which R does not repeat itself.
    """
    from tsplug_r import run_script

    record = record or ROOT / "r_reference" / f"{name}.json"
    environment = {"TSPLUG_RECORD_FOLDER": os.fspath(tmp_path)}
    finished = run_script(f"r_reference/{name}.R", cwd=ROOT, environment_variables=environment, output=subprocess.PIPE)
    assert finished.returncode == 0, finished.stdout
    found = list(differences(_answers(record), _answers(tmp_path / record.name), rel, skip, name))
    assert not found, "\n".join(found[:20])


def differences(old, new, rel, skip, where):
    if isinstance(old, dict | list) and skip(old):
        return
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        for key in old:
            yield from differences(old[key], new[key], rel, skip, f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, rel, skip, f"{where}[{place}]")
    elif isinstance(old, int | float) and isinstance(new, int | float):
        if not math.isclose(old, new, rel_tol=rel, abs_tol=1e-9):
            yield f"{where}: recorded {old}, now {new}"
    elif old != new:
        yield f"{where}: recorded {old!r:.200}, now {new!r:.200}"


def _answers(path):
    return json.loads(path.read_text(encoding="utf-8"))["answers"]

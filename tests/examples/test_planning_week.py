import runpy
import shlex
import sys
from string import Template

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from recordings import ROOT
from tsplug.cli import main

FOLDER = ROOT / "examples" / "planning_week"


def run_script(script):
    """In this process, which spares three starts of the command."""
    variables = {}
    for line in script.read_text().replace("\\\n", " ").splitlines():
        words = [Template(word).substitute(variables) for word in shlex.split(line, comments=True)]
        if len(words) == 1:
            variables.update([words[0].split("=", 1)])
        elif words[:1] == ["tsplug"]:
            with pytest.raises(SystemExit) as stopped:
                main(words[1:])
            assert not stopped.value.code


def test_python_and_the_command_line_make_the_same_plans(tmp_path, monkeypatch):
    pytest.importorskip("lightgbm")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tsplug.fitting.sampling.USUAL_PATHS", 100)
    monkeypatch.setattr(sys, "argv", ["extract.py", "--items", "3", "--weeks", "20"])
    for name in ("extract.py", "plan.py"):
        runpy.run_path(str(FOLDER / name))
    plans = {name: pd.read_csv(name) for name in ("plan.csv", "next-plan.csv")}
    run_script(FOLDER / "plan.sh")
    for (name, plan), items in zip(plans.items(), (2, 3), strict=True):
        assert_frame_equal(pd.read_csv(name), plan.drop(columns="safety_stock"))
        parts, total = plan[: 5 * items], plan.iloc[-1]
        assert len(plan) == 8 * (items + 1)
        assert total["mean"] == pytest.approx(parts["mean"].sum())
        assert 0 < total["safety_stock"] < parts["safety_stock"].sum()

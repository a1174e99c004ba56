"""`tsplug r install PACKAGE...`, on a stand-in for the reference R. The download is replaced."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import rattler

import tsplug
import tsplug_r
from tsplug_r import packages

FILES = {
    "r-fma": ["lib/R/library/fma/DESCRIPTION", "lib/libnew.so", "lib/libold.so", "conda-meta/r-fma.json"],
    "r-fpp2": ["lib/R/library/fpp2/DESCRIPTION", "lib/R/library/fpp2/data/a.rda", "conda-meta/r-fpp2.json"],
}


def record(name):
    return SimpleNamespace(name=SimpleNamespace(normalized=name), size=1)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def conda(tmp_path, monkeypatch):
    """R with one package. `after_unpacking` runs when the new ones have been written, and `asked` is what is solved."""
    prefix = tmp_path / "r"
    for name in (
        "tsplug-complete",
        "lib/libold.so",
        "lib/R/library/forecast/DESCRIPTION",
        "conda-meta/r-forecast.json",
    ):
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_text("old")
    state = SimpleNamespace(prefix=prefix, before=contents(prefix), after_unpacking=lambda: None, asked=[])

    async def solve(channels, specs, gateway, pinned_packages, **_):
        state.asked.append((specs, [each.name.normalized for each in pinned_packages]))
        return [*pinned_packages, *map(record, FILES)]

    async def link(records, target, *_, **__):
        for name in (name for each in records for name in FILES[each.name.normalized]):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_text("new")
        state.after_unpacking()

    monkeypatch.setenv("TSPLUG_R_PREFIX", str(prefix))
    monkeypatch.delenv("TSPLUG_R", raising=False)
    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", link)
    monkeypatch.setattr(rattler, "PrefixRecord", SimpleNamespace(from_path=lambda path: record(path.stem)))
    monkeypatch.setattr(rattler, "PackageRecord", SimpleNamespace(sort_topologically=list))
    return state


def test_packages_are_added_and_nothing_that_is_there_changes(conda):
    assert packages.add(["fpp2", "forecast"]) == ["fpp2"]
    assert conda.asked == [(["r-forecast", "r-fpp2"], ["r-forecast"])]
    assert contents(conda.prefix) == {name: "new" for names in FILES.values() for name in names} | conda.before
    assert packages.add(["FPP2"]) == []


def test_a_broken_download_leaves_r_as_it_was(conda):
    conda.after_unpacking = lambda: 1 / 0
    with pytest.raises(tsplug.PluginError, match="Nothing was added"):
        packages.add(["fpp2"])
    assert contents(conda.prefix) == conda.before


@pytest.mark.parametrize("moves", range(5))
def test_an_interrupted_move_leaves_no_package_without_its_needs_and_a_rerun_ends_it(conda, monkeypatch, moves):
    left, rename = iter(range(moves)), Path.rename

    def interrupted(path, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", interrupted)
        packages.add(["fpp2"])
    needs = ["lib/libnew.so", *FILES["r-fma"][:1], *FILES["r-fpp2"][:2]]
    present = [name in contents(conda.prefix) for name in needs]
    assert present == sorted(present, reverse=True)
    assert present[-1] == present[-2]
    packages.add(["fpp2"])
    assert set(needs) <= set(contents(conda.prefix))


@pytest.mark.parametrize("name", ["forecast=8.0", "other::fpp2", "../x", "fpp2 hts", "", "*", "a\n", "r-fpp2"])
def test_only_a_packages_name_is_taken(conda, name):
    with pytest.raises(tsplug.InputError, match="not the name of an R package"):
        packages.add([name])
    assert not conda.asked


def test_the_users_own_r_is_never_changed(conda, monkeypatch):
    monkeypatch.setenv("TSPLUG_R", "own")
    with pytest.raises(tsplug.PluginError, match="never changes your own R"):
        packages.add(["fpp2"])


@pytest.mark.live_r
def test_a_script_that_lacks_a_package_is_told_the_command(tmp_path):
    (tmp_path / "s.R").write_text("require(absentOne); absentTwo::f()")
    printed = tsplug_r.run_script(tmp_path / "s.R", output=subprocess.PIPE).stdout
    assert "run: tsplug r install absentOne" in printed
    assert "run: tsplug r install absentTwo" in printed

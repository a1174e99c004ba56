"""`tsplug r install | status | run`, and life without R. The download is replaced, so no test uses the network."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import rattler

import tsplug
from tsplug.cli import main
from tsplug_r import environment, install, session


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    """An empty place for R, with no worker running."""
    monkeypatch.setenv("TSPLUG_R_PREFIX", str(tmp_path / "r"))
    monkeypatch.delenv("TSPLUG_R", raising=False)
    monkeypatch.setattr(session, "_sessions", {})
    return tmp_path / "r"


@pytest.fixture
def downloads(prefix, monkeypatch):
    """What each download does after it has written its first file; by default nothing."""
    steps = []

    async def solve(*_, **__):
        return []

    async def link(records, target, *_, **__):
        (target / "lib").mkdir()  # fails if an earlier attempt was not cleared away
        if steps:
            steps.pop(0)()

    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", link)
    monkeypatch.setattr(install, "_try_it", lambda: None)
    return steps


def run(capfd, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["r", *arguments])
    return ended.value.code, "".join(capfd.readouterr())


def raiser(error):
    def step():
        raise error

    return step


def test_without_r_its_models_say_what_to_run_and_the_others_work(prefix, capfd):
    nile, models = tsplug.dataset("Nile"), tsplug.models()
    assert not models["installed"][models["plugin"] == "r"].any()
    assert tsplug.model("naive").fit(nile).forecast(1).mean.iloc[0] == 740
    for needs_r in (lambda: tsplug.model("r.ets").fit(nile), lambda: tsplug.crosscheck("naive", nile)):
        with pytest.raises(tsplug.PluginError, match="Run: tsplug r install"):
            needs_r()
    assert run(capfd, "status") == (1, "R is not installed. Run: tsplug r install\n")
    assert not prefix.exists()


def test_a_second_install_does_nothing_unless_forced(downloads, capfd):
    assert "R is now installed" in run(capfd, "install")[1]
    assert environment.unavailable() is None
    assert "R is already installed" in run(capfd, "install")[1]
    assert "R is now installed" in run(capfd, "install", "--force")[1]


@pytest.mark.parametrize(
    ("error", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (RuntimeError("no route"), tsplug.PluginError)]
)
def test_a_broken_off_install_is_not_taken_for_r_and_can_be_run_again(downloads, error, seen):
    install.install()
    downloads.append(raiser(error))
    with pytest.raises(seen):
        install.install(force=True)
    assert "not installed" in environment.unavailable()
    assert install.install()


def test_two_installs_at_once_download_once(downloads):
    started, second_waits = threading.Event(), threading.Event()
    downloads.append(lambda: (started.set(), second_waits.wait(60)))
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(install.install)
        assert started.wait(60)
        second = pool.submit(install.install, say=lambda message: second_waits.set())
    assert (first.result(), second.result()) == (True, False)


def test_a_folder_of_other_files_is_left_alone(prefix, downloads):
    prefix.mkdir()
    (prefix / "thesis.tex").write_text("mine")
    with pytest.raises(tsplug.PluginError, match="holds files that tsplug did not install"):
        install.install(force=True)
    assert [each.name for each in prefix.iterdir()] == ["thesis.tex"]


def test_windows_is_told_the_way_round_before_any_download(prefix, downloads, monkeypatch):
    monkeypatch.setattr(environment, "WINDOWS", True)
    for needs_r in (install.install, lambda: tsplug.crosscheck("naive", tsplug.dataset("Nile"))):
        with pytest.raises(tsplug.PluginError, match=r"no rpy2.*WSL.*TSPLUG_R=own"):
            needs_r()
    assert not prefix.exists()


@pytest.mark.live_r
def test_r_runs_with_no_writable_home(monkeypatch):
    monkeypatch.setenv("TSPLUG_R_PREFIX", str(environment.prefix()))
    monkeypatch.setenv("HOME", os.devnull)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(session, "_sessions", {})
    assert tsplug.crosscheck("naive", tsplug.dataset("Nile")).verdict == "agree"
    session.current().stop()


@pytest.mark.parametrize("folder", ["my cache", "R&D", "o'neil"])
def test_a_folder_that_r_cannot_run_in_is_refused_before_the_download(prefix, downloads, monkeypatch, folder):
    monkeypatch.setenv("TSPLUG_R_PREFIX", str(prefix / folder))
    with pytest.raises(tsplug.PluginError, match="Set TSPLUG_R_PREFIX to another folder"):
        install.install()
    assert not prefix.exists()


def test_a_damaged_install_says_how_to_mend_it(downloads):
    install.install()
    with pytest.raises(tsplug.PluginError, match="tsplug r install --force"):
        tsplug.model("r.ets").fit(tsplug.dataset("Nile"))
    with pytest.raises(tsplug.PluginError, match="tsplug r install --force"):
        session.run_script(__file__)


@pytest.mark.parametrize(("choice", "remedy"), [("own", "Rscript was not found"), ("mine", "'reference' or 'own'")])
def test_the_choice_of_r_is_checked(prefix, monkeypatch, choice, remedy):
    monkeypatch.setenv("TSPLUG_R", choice)
    monkeypatch.setenv("R_HOME", str(prefix))
    assert remedy in tsplug.model("r.ets").unavailable()


@pytest.mark.live_r
def test_status_shows_the_versions(capfd):
    code, shown = run(capfd, "status")
    assert code == 0
    assert shown.startswith("R 4.5")
    assert "forecast 9.0.2" in shown


@pytest.mark.live_r
def test_run_passes_on_arguments_and_the_exit_code(tmp_path, capfd):
    (tmp_path / "my script.R").write_text("cat(commandArgs(TRUE)); quit(status = 7)")
    assert run(capfd, "run", str(tmp_path / "my script.R"), "a b") == (7, "a b")
    code, shown = run(capfd, "run", str(tmp_path / "absent.R"))
    assert code == 2
    assert "There is no file" in shown

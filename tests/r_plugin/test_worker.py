"""The worker process under threads, signals, crashes and time-outs."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tsplug
from tsplug_r import session
from tsplug_r.values import decode

pytestmark = [pytest.mark.live_r, pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /proc")]

# Says which process it is and where its scratch folder lies, then computes for ever.
ENDLESS = """
writeLines(c(Sys.getpid(), tempdir()), paste0(path, ".part"))
file.rename(paste0(path, ".part"), path)
repeat {}
"""
NILE_AR1 = "tsplug.model('r.arima', order=(1, 0, 0)).fit(tsplug.dataset('Nile')).coef['ar1']"


def in_r(code, **variables):
    return decode(session.evaluate(code, variables).value)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def busy_worker(path):
    wait_until(path.exists)
    pid, scratch = path.read_text().splitlines()
    return int(pid), Path(scratch)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except FileNotFoundError, ProcessLookupError:
        return True


def python(code, **options):
    return subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, **options)


def test_eight_threads_get_their_own_answers_from_one_process():
    model, nile = tsplug.model("r.arima", order=(1, 0, 0)), tsplug.dataset("Nile")

    def work(shift):
        return model.fit(nile + 1000 * shift).forecast(1).mean.iloc[0], in_r("Sys.getpid()")[0]

    session.current().stop()
    with ThreadPoolExecutor(8) as pool:
        forecasts, processes = zip(*pool.map(work, range(32)), strict=True)
    assert forecasts == pytest.approx([828.66 + 1000 * shift for shift in range(32)], abs=0.1)
    assert len(set(processes)) == 1


def test_a_kill_in_mid_call_is_an_error_and_fits_live_on(tmp_path):
    fit = tsplug.model("r.arima", order=(1, 0, 0)).fit(tsplug.dataset("Nile"))
    before = fit.forecast(3).to_frame()
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(in_r, ENDLESS, path=str(tmp_path / "busy"))
        os.kill(busy_worker(tmp_path / "busy")[0], signal.SIGKILL)
        with pytest.raises(tsplug.PluginError, match="ended without an answer"):
            pending.result()
    assert fit.forecast(3).to_frame().equals(before)


def test_a_death_between_calls_goes_unnoticed():
    pid = int(in_r("Sys.getpid()")[0])
    os.kill(pid, signal.SIGKILL)
    session.current().worker.process.wait()
    assert in_r("Sys.getpid()") != pid


def test_a_time_out_ends_r_and_no_late_reply_is_taken_for_the_next(monkeypatch):
    pid = int(in_r("Sys.getpid()")[0])
    with monkeypatch.context() as patch:
        patch.setenv("TSPLUG_R_TIMEOUT", "0.1")
        with pytest.raises(tsplug.PluginError, match=r"no answer in 0\.1 s"):
            in_r("Sys.sleep(60); 'late'")
    assert has_ended(pid)
    assert in_r("'next'") == ["next"]


@pytest.mark.parametrize("given", ["soon", "0", "-1", "nan"])
def test_a_bad_time_out_is_refused(monkeypatch, given):
    monkeypatch.setenv("TSPLUG_R_TIMEOUT", given)
    with pytest.raises(tsplug.InputError, match="TSPLUG_R_TIMEOUT must be a positive number"):
        in_r("1")


def test_ctrl_c_ends_the_call_and_the_next_one_works(tmp_path):
    code = f"""
import signal, tsplug
from tsplug_r import session
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits SIG_IGN
try:
    session.evaluate({ENDLESS!r}, {{"path": "busy"}})
except KeyboardInterrupt:
    print("interrupted", round({NILE_AR1}, 4))
"""
    with python(code, cwd=tmp_path, start_new_session=True) as user:
        pid, scratch = busy_worker(tmp_path / "busy")
        os.killpg(user.pid, signal.SIGINT)  # as a terminal does
        assert user.communicate(timeout=120)[0] == "interrupted 0.5063\n"
    assert has_ended(pid)
    assert not scratch.exists()


def test_r_does_not_outlive_a_killed_parent(tmp_path):
    code = f"from tsplug_r import session; session.evaluate({ENDLESS!r}, {{'path': 'busy'}})"
    with python(code, cwd=tmp_path) as user:
        pid, scratch = busy_worker(tmp_path / "busy")
        user.kill()
    wait_until(lambda: has_ended(pid))
    assert not scratch.exists()


def test_r_starts_after_tensorflow_and_ignores_the_settings_of_another_r(tmp_path):
    if tsplug.model("keras.linear").unavailable() or os.environ.get("TSPLUG_R") == "own":
        pytest.skip("needs TensorFlow and the reference R")
    (tmp_path / ".Rprofile").write_text("file.create('profile-ran'); quit('no')")
    foreign = dict.fromkeys(["R_HOME", "R_LIBS", "RPY2_CFFI_MODE"], str(tmp_path)) | {"LC_ALL": "C"}
    with python(
        f"import tensorflow, tsplug; print(round({NILE_AR1}, 4))", cwd=tmp_path, env=os.environ | foreign
    ) as user:
        assert user.communicate(timeout=300)[0] == "0.5063\n"
    assert not (tmp_path / "profile-ran").exists()

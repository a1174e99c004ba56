"""The R worker as its parent sees it: started on first use, and ended on Ctrl-C, time-out or exit."""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn, TextIO, cast

from tsplug import FitError, InputError, PluginError
from tsplug_r import environment
from tsplug_r.values import decode, encode, members

DEFAULT_TIMEOUT = 3600
PROFILE = Path(__file__).with_name("profile.R")
WATCHDOG = Path(__file__).with_name("watchdog.py")
# R swallows Ctrl-C, so it gets its own session, or on Windows its own group, and the parent handles the signal.
APART: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}


class RError(FitError):
    """R raised an error."""


class RWarning(UserWarning):
    """R gave a warning."""


class Reply(NamedTuple):
    value: Any  # still encoded
    warnings: list[str]


class Worker:
    """One R process. After any failure of `ask` it must be stopped, as a late reply would answer the next request."""

    def __init__(self, launch: environment.Launch) -> None:
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self.process = subprocess.Popen(
                [launch.python, "-P", Path(__file__).with_name("worker.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
                env=launch.variables,
                **APART,
            )
        except OSError as error:
            self.log.close()
            raise _not_started(error) from None
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def ask(self, request: Any, timeout: float) -> Any:
        with suppress(OSError):  # a dead worker is reported below, by its missing reply
            pickle.dump(request, self.requests, protocol=4)
            self.requests.flush()
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                # Short waits, because Windows does not interrupt a long one for Ctrl-C.
                return self.replies.get(timeout=min(left, 0.25)) or self._report_death()
        raise PluginError(f"R gave no answer in {timeout:g} s and was stopped. Set TSPLUG_R_TIMEOUT to wait longer.")

    def stop(self) -> None:
        with suppress(OSError):
            self.requests.close()  # the worker removes its scratch folder and ends
        try:
            self.process.wait(2)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.log.close()

    def _read(self) -> None:
        with cast(IO[bytes], self.process.stdout) as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.replies.put(pickle.load(pipe))
        self.replies.put(None)

    def _report_death(self) -> NoReturn:
        self.log.seek(0)
        last_words = "\n".join(self.log.read().decode(errors="replace").strip().splitlines()[-5:])
        raise PluginError(
            "The R process ended without an answer. The next call starts a new one; "
            f"if that ends too, run: tsplug r install --force\n{last_words}".strip()
        )


class Session:
    """Lets one call at a time into R, which is not safe in threads."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.worker: Worker | None = None

    def ask(self, request: Any) -> Any:
        timeout = _timeout()
        with self.lock:
            if self.worker is None or self.worker.process.poll() is not None:
                self.stop()
                self.worker = Worker(environment.launch())
            try:
                return self.worker.ask(request, timeout)
            except BaseException:
                self.stop()
                raise

    def stop(self) -> None:
        worker, self.worker = self.worker, None
        if worker is not None:
            worker.stop()


_sessions: dict[int, Session] = {}


def current() -> Session:
    """The session of this process. A forked child gets its own, and leaves its parent's pipes alone."""
    return _sessions.setdefault(os.getpid(), Session())


atexit.register(lambda: current().stop())


def evaluate(code: str, variables: Mapping[str, Any], output: TextIO | None = None) -> Reply:
    """Run R code among the variables. Its errors and warnings become Python's, and what it prints is printed."""
    result, printed = current().ask((code, encode(variables)))
    print(printed, end="", file=output)
    parts = members(result)
    if "error" in parts:
        message = " ".join(decode(parts["error"])[0].split())
        if absent := decode(parts["absent"]):
            raise PluginError(f"R says: {message}. {environment.remedy_for(absent[0])}")
        raise RError(f"R stopped with: {message}")
    said = [" ".join(each.split()) for each in decode(parts["warnings"])]
    for message in said:
        warnings.warn(message, RWarning, stacklevel=3)
    return Reply(parts["value"], said)


def call(function: str, /, **arguments: Any) -> Any:
    """Call an R function, given by its name or its source, with the forecast package attached."""
    code = f"attach_packages('forecast')\ndo.call(({function}), arguments)"
    return decode(evaluate(code, {"arguments": arguments}).value)


def seconds(function: str, /, **arguments: Any) -> float:
    """The time that such a call takes inside R, without the transfer of its data."""
    timed = f"""function(...) {{
        job <- compiler::cmpfun({function})
        started <- Sys.time()
        suppressWarnings(job(...))
        as.numeric(Sys.time() - started, units = "secs")
    }}"""
    return float(call(timed, **arguments)[0])


@cache
def versions() -> dict[str, str]:
    """The versions of R and of those forecasting packages that it has."""
    code = """
    packages <- Filter(function(each) nzchar(system.file(package = each)), c("forecast", "astsa"))
    c(R = format(getRversion()), vapply(packages, function(each) format(packageVersion(each)), ""))
    """
    return decode(evaluate(code, {}).value)


def run_script(
    script: str | os.PathLike[str],
    *arguments: str,
    cwd: Path | None = None,
    environment_variables: Mapping[str, str] | None = None,
    output: int | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run a file with Rscript, in a process of its own. `output=subprocess.PIPE` captures all that it prints."""
    streams = {"stdout": output, "stderr": output and subprocess.STDOUT}
    path = script_path(script, cwd)
    with running_script(path, arguments, environment_variables or {}, cwd=cwd, **streams) as process:
        printed, _ = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, printed)


def script_path(script: str | os.PathLike[str], cwd: Path | None = None) -> Path:
    if not (path := Path(cwd or "", script).absolute()).is_file():
        raise InputError(f"There is no file {os.fspath(script)}. Give the path of an R script.")
    return path


@contextmanager
def running_script(
    path: Path, arguments: Sequence[str], variables: Mapping[str, str], *scratch: str, **options: Any
) -> Iterator[subprocess.Popen[str]]:
    """Rscript, with our profile in place of the user's. The `options` are those of `Popen`.

    If the block or this process ends first, the script is killed and its `scratch` folders are removed.
    """
    launch = environment.launch()
    own = {"R_PROFILE_USER": str(PROFILE), "TSPLUG_R_REMEDY": environment.remedy_for("PACKAGE")}
    options |= {"env": {**launch.variables, **own, **variables}, "encoding": "utf-8", "errors": "replace", **APART}
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-I", "-S", WATCHDOG, *scratch], **streams, **APART) as watchdog:
        try:
            process = subprocess.Popen([launch.rscript, path, *arguments], **options)
        except OSError as error:
            raise _not_started(error) from None
        with process:
            try:
                cast(IO[bytes], watchdog.stdin).write(b"%d " % process.pid)
                yield process
            finally:
                watchdog.communicate(b"" if process.poll() is None else b"ended")


def _not_started(error: OSError) -> PluginError:
    return PluginError(f"R could not be started ({error}). Run: tsplug r install --force")


def _timeout() -> float:
    given = os.environ.get("TSPLUG_R_TIMEOUT") or DEFAULT_TIMEOUT
    with suppress(ValueError):
        if float(given) > 0:
            return float(given)
    raise InputError(f"TSPLUG_R_TIMEOUT must be a positive number of seconds, not {given!r}.")

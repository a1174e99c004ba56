"""Builds the reference R from conda-forge, without root or conda."""

import asyncio
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from tsplug import PluginError
from tsplug_r import environment, session
from tsplug_r.values import encode, members

STARTED_MARK = "tsplug-started"
DOWNLOADS = "tsplug-downloads"
SHELL_SYNTAX = re.compile(r"""[\s"'`$&;|<>()\\:]""")


def install(force: bool = False, say: Callable[[str], None] = print) -> bool:
    """Install the reference R unless it is there; return whether anything was done. A second caller waits its turn."""
    if environment.WINDOWS:
        raise PluginError(environment.NOT_ON_WINDOWS)
    prefix = environment.prefix()
    # R starts through shell scripts that hold this path without quotes.
    if found := SHELL_SYNTAX.search(str(prefix)):
        raise PluginError(
            f"R cannot run in {prefix}, which has {found[0]!r} in it. Set TSPLUG_R_PREFIX to another folder."
        )
    with sole_installer(say):
        if environment.completion_mark().exists() and not force:
            return False
        _start_afresh(prefix)
        _download_and_link(prefix, say)
        _try_it()
        environment.completion_mark().write_text("\n".join(environment.SPECS) + "\n")
        return True


@contextmanager
def sole_installer(say: Callable[[str], None]) -> Iterator[None]:
    """Waits for any other install to end, and keeps the next one waiting."""
    prefix = environment.prefix()
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{prefix}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            say("Another install is running. Waiting for it...")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise PluginError(
            f"R cannot be installed in {prefix}: {error}. Set TSPLUG_R_PREFIX to another folder."
        ) from None


def _start_afresh(prefix: Path) -> None:
    """An interrupted install may have left half-written packages. Its downloads are kept."""
    if prefix.exists() and any(prefix.iterdir()) and not (prefix / STARTED_MARK).exists():
        raise PluginError(f"{prefix} holds files that tsplug did not install. Set TSPLUG_R_PREFIX to a new folder.")
    prefix.mkdir(exist_ok=True)
    (prefix / STARTED_MARK).touch()
    environment.completion_mark().unlink(missing_ok=True)
    for path in set(prefix.iterdir()) - {prefix / STARTED_MARK, prefix / DOWNLOADS}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _download_and_link(prefix: Path, say: Callable[[str], None]) -> None:
    import rattler

    cache = prefix / DOWNLOADS  # not rattler's own, in the home folder, which may not be writable

    async def solve_and_install() -> None:
        say("Choosing packages from conda-forge...")
        system = rattler.VirtualPackage.detect()
        gateway = rattler.Gateway(cache / "repodata")
        records = await rattler.solve(["conda-forge"], environment.SPECS, gateway, virtual_packages=system)
        size = sum(record.size or 0 for record in records) / 1e6
        say(f"Installing {len(records)} packages (up to {size:.0f} MB to download) in {prefix}...")
        await rattler.install(records, prefix, cache / "packages", execute_link_scripts=False, show_progress=True)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors share no narrower base
        raise PluginError(
            f"R could not be installed: {error}\nCheck the network and the free disk space, and run the command again."
        ) from None


def _try_it() -> None:
    worker = session.Worker(environment.reference_launch())
    try:
        result, _ = worker.ask(("library(forecast); NULL", encode({})), session.DEFAULT_TIMEOUT)
    finally:
        worker.stop()
    if error := members(result).get("error"):
        raise PluginError(f"R was installed but cannot load forecast: {error[1][0]}")

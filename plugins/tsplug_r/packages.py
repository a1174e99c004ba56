"""Adds R packages from conda-forge to the reference R, and changes nothing that it already has."""

import asyncio
import os
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from tsplug import InputError, PluginError
from tsplug_r import environment
from tsplug_r.install import DOWNLOADS, sole_installer

PACKAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.]{0,80}[A-Za-z0-9]")
LIBRARY = Path("lib", "R", "library")
RECORDS = "conda-meta"
STAGE = "tsplug-stage"


def checked(packages: Iterable[str]) -> list[str]:
    """Names as R writes them. conda would read anything else as a version, a channel or an address."""
    packages = list(dict.fromkeys(packages))
    for name in packages:
        if not PACKAGE_NAME.fullmatch(name):
            raise InputError(f"{name!r:.100} is not the name of an R package. Write it as in library(fpp2).")
    if packages and environment.uses_own_r():
        raise PluginError("TSPLUG_R is 'own', and tsplug never changes your own R. Use its install.packages.")
    return packages


def add(packages: Iterable[str], say: Callable[[str], None] = print) -> list[str]:
    """Add the packages that the reference R lacks, with what they need, and return their names.

    They are unpacked apart and then moved in, each whole and after what it needs, so R may be running meanwhile.
    """
    prefix, packages = environment.prefix(), checked(packages)
    with sole_installer(say):
        if not environment.completion_mark().exists():
            raise PluginError("R is not installed. Run: tsplug r install")
        present = {each.name.lower() for each in (prefix / LIBRARY).iterdir()}
        if not (wanted := [name for name in packages if name.lower() not in present]):
            return []
        shutil.rmtree(stage := prefix / STAGE, ignore_errors=True)
        try:
            _move_in(stage, prefix, _unpacked(wanted, stage, prefix, say))
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    return wanted


def _unpacked(wanted: list[str], stage: Path, prefix: Path, say: Callable[[str], None]) -> list[str]:
    """The conda names of the new packages, each after those that it needs."""
    import rattler
    from rattler.exceptions import SolverError

    cache = prefix / DOWNLOADS
    installed = [rattler.PrefixRecord.from_path(path) for path in (prefix / RECORDS).glob("*.json")]
    names = [record.name.normalized for record in installed]

    async def solve_and_install() -> list[str]:
        say("Choosing packages from conda-forge...")
        records = await rattler.solve(
            ["conda-forge"],
            [*names, *(f"r-{name.lower()}" for name in wanted)],
            rattler.Gateway(cache / "repodata"),
            pinned_packages=installed,
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        new = [record for record in records if record.name.normalized not in names]
        say(f"Adding {len(new)} packages (up to {sum(record.size or 0 for record in new) / 1e6:.0f} MB to download)...")
        await rattler.install(
            new, stage, cache / "packages", execute_link_scripts=False, alternative_target_prefix=prefix
        )
        return [record.name.normalized for record in rattler.PackageRecord.sort_topologically(list(new))]

    try:
        return asyncio.run(solve_and_install())
    except SolverError as error:
        raise PluginError(
            f"conda-forge has no {' or no '.join(wanted)} that fits the reference R, which is unchanged. "
            f"Check the spelling.\n{str(error).strip():.600}"
        ) from None
    except Exception as error:  # rattler's other errors share no narrower base
        raise PluginError(f"Nothing was added: {error}\nCheck the network and the free disk space.") from None


def _move_in(stage: Path, prefix: Path, order: list[str]) -> None:
    """First the shared libraries, then each R package in one step, and last the records, so that a rerun finishes."""
    packages = sorted((stage / LIBRARY).glob("*"), key=lambda path: _rank(f"r-{path.name.lower()}", order))
    files = [
        Path(folder, name)
        for folder, inner, names in os.walk(stage)
        if not Path(folder).is_relative_to(stage / LIBRARY)
        for name in [*names, *(each for each in inner if Path(folder, each).is_symlink())]
    ]
    records = [path for path in files if path.parent == stage / RECORDS]
    for path in [*(set(files) - set(records)), *packages, *records]:
        if not os.path.lexists(target := prefix / path.relative_to(stage)):
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)


def _rank(name: str, order: list[str]) -> int:
    return order.index(name) if name in order else len(order)

"""Where R is: the reference R in the user's cache folder, or the user's own R and rpy2."""

import os
import shutil
import sys
from importlib import util
from pathlib import Path
from typing import NamedTuple

import platformdirs

from tsplug import PluginError

SPECS = ("r-base=4.5", "r-forecast=9.0.2", "r-astsa", "rpy2=3.6", "python")
WINDOWS = sys.platform == "win32"
NOT_ON_WINDOWS = (
    "R cannot be installed on Windows, because conda-forge has no rpy2 for R 4.5 there. Run tsplug under WSL, or use "
    "your own R with the forecast package: pip install rpy2, and set TSPLUG_R=own."
)
# Settings of another R or Python, which would make the reference R load foreign packages.
FOREIGN_SETTINGS = ("R_", "PYTHON", "RPY2_", "LD_LIBRARY_PATH", "DYLD_")


class Launch(NamedTuple):
    """How to start the selected R."""

    python: str  # one that has rpy2
    rscript: str
    variables: dict[str, str]


def prefix() -> Path:
    """The folder of the reference R."""
    return Path(os.environ.get("TSPLUG_R_PREFIX") or platformdirs.user_cache_path("tsplug") / "r-4.5").absolute()


def completion_mark() -> Path:
    """A file that the install writes last, so that an interrupted one is never taken for R."""
    return prefix() / "tsplug-complete"


def uses_own_r() -> bool:
    return os.environ.get("TSPLUG_R") == "own"


def unavailable() -> str | None:
    """What to run to get R, or None if it is there."""
    if os.environ.get("TSPLUG_R", "") not in ("", "own", "reference"):
        return f"TSPLUG_R is {os.environ['TSPLUG_R']!r}. Set it to 'reference' or 'own', or unset it."
    if not uses_own_r():
        if os.path.exists(completion_mark()):  # Path.exists raises where the home folder is closed to this user
            return None
        return NOT_ON_WINDOWS if WINDOWS else "R is not installed. Run: tsplug r install"
    if _own_rscript() is None:
        return "TSPLUG_R is 'own', but Rscript was not found. Set R_HOME or PATH, or unset TSPLUG_R."
    if util.find_spec("rpy2") is None:
        return "TSPLUG_R is 'own', but rpy2 is not installed. Run: pip install rpy2"
    return None


def remedy_for(package: str) -> str:
    """What to do about an R package that is missing."""
    if uses_own_r():
        return f"Install {package} in your own R, which `tsplug r status` shows."
    return f"To add it, run: tsplug r install {package}"


def launch() -> Launch:
    if reason := unavailable():
        raise PluginError(reason)
    if uses_own_r():
        return Launch(sys.executable, str(_own_rscript()), {**os.environ, "LANGUAGE": "en"})
    return reference_launch()


def reference_launch() -> Launch:
    root = prefix()
    home = root / "lib" / "R"
    variables = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_SETTINGS)}
    variables |= {
        "R_HOME": str(home),
        "R_LIBS_USER": str(home / "library"),
        "R_ENVIRON_USER": os.devnull,
        "R_PROFILE_USER": os.devnull,  # rpy2 starts an Rscript of its own, which would run a .Rprofile
        "OPENBLAS_NUM_THREADS": "1",  # sums in a fixed order, whatever the number of cores
        "PATH": os.pathsep.join([str(root / "bin"), os.environ.get("PATH", os.defpath)]),
        "PYTHONNOUSERSITE": "1",
        "LANGUAGE": "en",
    }
    return Launch(str(root / "bin" / "python"), str(home / "bin" / "Rscript"), variables)


def _own_rscript() -> str | None:
    home = os.environ.get("R_HOME")
    return shutil.which("Rscript", path=os.path.join(home, "bin") if home else None)

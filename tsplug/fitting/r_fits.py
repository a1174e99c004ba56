"""Opens the fits that R saved. The core reads the file, and the plugin that claims the object's class rebuilds it."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from tsplug.contract.r_objects import RFit, RObject
from tsplug.data.series import checked
from tsplug.errors import InputError, PluginError, unknown_name
from tsplug.files.r_parsing import as_data, parsed
from tsplug.files.sources import DECOMPRESSORS
from tsplug.files.table import MAX_FILE_BYTES, quoted
from tsplug.fitting.fit import Fit
from tsplug.fitting.scale import Scale
from tsplug.fitting.trained import Trained
from tsplug.plugin_system import registry

# The limits grow with the file, so that a small one is always quick. A fit has a few hundred objects.
MOST_OBJECTS = 100_000
MOST_BYTES, MOST_EXPANSION = 64 * 2**20, 50


def load_r_fit(path: str | PathLike[str], name: str | None = None) -> Fit:
    """The fit in an .rds file; in an .RData file or a list, the one called `name` or the only one."""
    try:
        content, size = _content(Path(path).expanduser())
        tree = parsed(content, MOST_OBJECTS + size // 4)
        saved = _chosen(as_data(tree.object), name)
        rebuild = registry.current().find("r_fits", _known_class(saved), "R class")
        with np.errstate(all="ignore"):
            return _fit(rebuild(saved), ".".join(map(str, tree.versions.serialized.to_bytes(3))))
    except PluginError:
        raise
    except InputError as error:
        raise InputError(f"Cannot load {path}. {error}") from error
    except Exception as error:  # the content is not ours to trust, so any fault in using it is the file's
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        raise InputError(
            f"{path} is truncated, damaged or not a saved tsplug fit, nor one of R's ({type(error).__name__}: "
            f"{error!s:.200}). Copy it again, or save the fit anew; in R, alone and with saveRDS()."
        ) from error


def _content(path: Path) -> tuple[bytes, int]:
    """The file's bytes, decompressed, and its size."""
    size = path.stat().st_size
    limit = min(MOST_BYTES + MOST_EXPANSION * size, MAX_FILE_BYTES)
    with path.open("rb") as file:
        opener = next((each for magic, each in DECOMPRESSORS.items() if file.peek().startswith(magic)), None)
        content = (file if opener is None else opener(file)).read(limit + 1)
    if len(content) > limit:
        raise InputError(f"It expands to more than {limit:,} bytes. In R, save the fit alone, with compress = FALSE.")
    return content, size


def _known_class(saved: RObject) -> str:
    return next((each for each in saved.classes if each in registry.current().claims("r_fits")), "")


def _chosen(whole: RObject, name: str | None) -> RObject:
    is_list = not whole.classes and isinstance(whole.value, tuple) and not whole.texts
    members = dict(zip(whole.names, whole.value, strict=False)) if is_list else {}
    fits = {key: each for key, each in members.items() if _known_class(each)}
    if name is not None:
        if name not in fits:
            raise unknown_name("fit", name, fits)
        return fits[name]
    if len(fits) > 1:
        raise InputError(f"It holds the fits {quoted(list(fits))}. Choose one with name=, or save it alone in R.")
    if _known_class(saved := next(iter(fits.values()), whole)):
        return saved
    held = f"an R object of class {whole.classes[-1]!r:.60}" if whole.classes else "no fit"
    hint = "For a forecast, save its $model." if "forecast" in whole.classes else "tsplug.read opens R's data."
    known = quoted(list(registry.current().claims("r_fits")))
    raise InputError(f"It holds {held}, and tsplug rebuilds fits of the classes {known}. {hint}")


def _fit(rebuilt: RFit, r_version: str) -> Fit:
    model, (history, timeline) = rebuilt.model, checked(rebuilt.y, rebuilt.xreg)
    scale = Scale.of(model, history)
    state, summary = rebuilt.restore(history.with_values(scale.forward(history.values)))
    summary = scale.described(model, replace(summary, details={**summary.details, "r_version": r_version}))
    return Fit(Trained(model, state, history.columns, scale, 0, summary), history, timeline)

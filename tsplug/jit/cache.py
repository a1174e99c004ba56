"""Where compiled kernels are kept. This builds on numba's internals, so pyproject.toml bounds its version.

numba's own cache reads only from a folder that it can write to, fails where there is none, and watches only the
kernel's own file.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, cast

from numba.core import caching, config
from numba.core.runtime import rtsys

from tsplug.jit import ahead

IMPORT = re.compile(r"^ *(?:from|import) (\.*)([\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


class KernelCache(caching.NullCache):
    """Reads from any of numba's folders, and writes to the first that allows it, if one does."""

    def __init__(self, function: Callable[..., Any]) -> None:
        chosen: list[Any] = [caching.UserProvidedCacheLocator] if config.CACHE_DIR else []  # type: ignore[attr-defined]
        locators = chosen or [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        self._folders = [_cache_in(locator)(function) for locator in locators]

    def writable(self) -> bool:
        for folder in self._folders:
            with suppress(OSError):
                folder._impl.locator.ensure_cache_path()
                return True
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (compiled := self._load(signature, context)) is None:
            _give_notice()
            if self.writable() and ahead.warm_what_is_needed():
                return self._load(signature, context)
        return compiled

    def _load(self, signature: Any, context: Any) -> Any:
        for folder in self._folders:
            with suppress(OSError):
                if (compiled := folder.load_overload(signature, context)) is not None:
                    return compiled
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        for folder in self._folders:
            with suppress(OSError):
                return folder.save_overload(signature, compiled)
        return None


@cache
def _give_notice() -> None:
    print("tsplug: compiling kernels for this machine; this happens once.", file=sys.stderr)


@cache
def _cache_in(locator: Any) -> Any:
    class Locator(locator):
        @classmethod
        def from_function(cls, function: Callable[..., Any], path: str) -> Any:
            located = cls(function, path)
            located.stamp = _digest(Path(path), function.__module__.partition(".")[0])
            return located

        def get_source_stamp(self) -> str:
            return self.stamp

    class Results(caching.CompileResultCacheImpl):
        _locator_classes = [Locator]  # noqa: RUF012

    class Cache(caching.FunctionCache):
        _impl_class = Results

        def load_overload(self, signature: Any, context: Any) -> Any:
            # numba would first import its whole compiler, and SciPy. Compiled code needs only these symbols.
            rtsys.initialize(context)
            import_module("numba.cpython.hashing")
            return cast(Any, self)._load_overload(signature, context)

    return Cache


@cache
def _digest(path: Path, package: str) -> str:
    """Of a kernel's file and all that it imports from its package: subroutines and constants are compiled in."""
    found, unread = {path}, [path]
    while unread:
        new = set(_imported_files(unread.pop(), package)) - found
        found |= new
        unread += new
    return hashlib.sha256(b"".join(each.read_bytes() for each in sorted(found))).hexdigest()


@cache
def _imported_files(path: Path, package: str) -> list[Path]:
    roots = [Path(folder) for folder in getattr(sys.modules[package], "__path__", ())]
    files: list[Path] = []
    for dots, module, names in IMPORT.findall(path.read_text(encoding="utf-8")):
        if not dots and module.partition(".")[0] != package:
            continue
        for folder in [path.parents[len(dots) - 1]] if dots else [root.parent for root in roots]:
            base = folder.joinpath(*module.split("."))
            for name in re.findall(r"\w+", names) or [""]:
                # `from a import b` names the module b, or else something that a defines.
                options = ((base / name).with_suffix(".py"), base.with_suffix(".py"), base / "__init__.py")
                files += islice(filter(Path.is_file, options), 1)
    return files

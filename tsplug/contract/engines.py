"""Whether a model's engine is installed, found without importing it."""

from importlib import util

_found_modules: set[str] = set()


def missing_modules(modules: tuple[str, ...], extra: str | None) -> str | None:
    """What to run if any of `modules` is not installed."""
    if _found_modules.issuperset(modules):
        return None
    # Looking for a submodule would import its package.
    absent = " ".join(module for module in modules if util.find_spec(module.partition(".")[0]) is None)
    if not absent:
        _found_modules.update(modules)  # absent ones are looked for again, as a notebook may install them
        return None
    remedy = f'pip install "tsplug[{extra}]"' if extra else f"pip install {absent}"
    return f"Not installed: {absent}. Run: {remedy}."

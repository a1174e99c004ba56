"""The errors that tsplug raises on purpose. Each message names the cause and the remedy."""

import os
import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class TsplugError(Exception):
    """Base of every error that tsplug raises on purpose."""


class InputError(TsplugError, ValueError):
    """The data or a parameter cannot be used as given."""


class FitError(TsplugError, RuntimeError):
    """The input is valid, but the model could not be fitted to it or could not forecast."""


class PluginError(TsplugError, RuntimeError):
    """A plugin is missing, broken, or lacks its engine."""


def warn(note: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in tsplug the cause is."""
    warnings.warn(note, category, skip_file_prefixes=(os.path.dirname(__file__) + os.sep,))


def unknown_name(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a misspelt name, with the nearest right one."""
    choices = [str(choice) for choice in known]
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(str(name).lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(choices[:60]) + (", ..." if len(choices) > 60 else "")
    return InputError(f"Unknown {kind} {name!r}.{hint} " + (f"Choose from: {listed}." if choices else "There is none."))

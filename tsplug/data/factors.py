"""Regressors of categories or text, coded as R codes a factor: a column of 0 and 1 for each level but the first."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from tsplug.contract.history import Array, History, read_only
from tsplug.errors import InputError

if TYPE_CHECKING:  # every model imports this, and the command line's help must not wait for pandas
    import pandas as pd

MAX_LEVELS = 1_000
MAX_CODED_VALUES = 500_000_000
NUMBER_OR_DATE = re.compile(r"[\W_]*\d[\d\W]*(e[-+]?\d+)?", re.IGNORECASE)

Levels = tuple[str, ...]


class Design(tuple[str, ...]):
    """The names of the coded columns. As a history's `xreg_names`, it takes the levels wherever the history goes."""

    terms: dict[str, Levels | None]  # the regressors as the user gives them; None for one of numbers

    def __new__(cls, terms: Mapping[str, Levels | None]) -> Self:
        names = (name + level for name, levels in terms.items() for level in (("",) if levels is None else levels[1:]))
        design = super().__new__(cls, names)
        design.terms = dict(terms)
        return design

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.terms,)


class Numbered(NamedTuple):
    """Regressors before they are coded: one column each, in which a factor has the positions of its levels."""

    values: Array
    terms: dict[str, Levels | None]

    @classmethod
    def of_coded(cls, xreg: Array, names: tuple[str, ...]) -> Numbered:
        """The inverse of `coded`."""
        terms = terms_of(names)
        values, first = np.empty((len(xreg), len(terms))), 0
        for column, levels in enumerate(terms.values()):
            weights = np.ones(1) if levels is None else np.arange(1.0, len(levels))
            values[:, column] = (xreg[:, first : first + len(weights)] * weights).sum(axis=1)
            first += len(weights)
        return cls(values, terms)

    def names_in_use(self, rows: Any = slice(None)) -> tuple[str, ...]:
        """The names of the coded columns, without the levels that none of `rows` has, as in R's `lm`."""
        terms = dict(self.terms)
        for column, (name, levels) in enumerate(terms.items()):
            if levels is not None:
                used = np.unique(self.values[rows, column])
                terms[name] = tuple(levels[int(position)] for position in used[used == used])
        return names_of(terms)

    def coded(self, names: tuple[str, ...]) -> Array:
        """The columns `names`. A level that is missing, or that is not among theirs, gives NaN."""
        if not isinstance(names, Design):
            return self.values
        if len(self.values) * len(names) > MAX_CODED_VALUES:
            raise InputError(
                f"The factors make {len(names):,} columns of {len(self.values):,} rows; the limit is "
                f"{MAX_CODED_VALUES:,} values. Merge their rare levels."
            )
        parts = []
        for column, levels in zip(self.renumbered(names.terms).T, names.terms.values(), strict=True):
            column = column[:, None]
            parts.append(column if levels is None else (column == np.arange(1, len(levels))) + 0 * column)
        return np.hstack(parts)

    def unseen(self, names: tuple[str, ...]) -> tuple[int, str] | None:
        """The first row with a level that `names` lack, and the error to give for it."""
        if not isinstance(names, Design):
            return None
        for row, column in np.argwhere(np.isnan(self.renumbered(names.terms)) & ~np.isnan(self.values))[:1].tolist():
            name = list(self.terms)[column]
            level, known = (self.terms[name] or ())[int(self.values[row, column])], names.terms[name] or ()
            listed = ", ".join(map(repr, known[:12])) + ", ..." * (len(known) > 12)
            return row, (
                f"The factor {name!r} has the new level {level!r:.60}, whose effect is unknown: the model was "
                f"trained on {listed}. Use one of those, or fit it to rows that have the new one."
            )
        return None

    def renumbered(self, terms: Mapping[str, Levels | None]) -> Array:
        """The values as positions among other levels; NaN for a level that is not one of them."""
        values = self.values.copy()
        for column, (own, wanted) in enumerate(zip(self.terms.values(), terms.values(), strict=True)):
            if own is not None and wanted is not None and own != wanted:
                values[:, column] = _positions(own, wanted)[np.nan_to_num(values[:, column], nan=-1).astype(np.intp)]
        return values


def terms_of(names: tuple[str, ...]) -> dict[str, Levels | None]:
    """The regressors that the user gives for the coded columns `names`, with the levels of the factors."""
    return names.terms if isinstance(names, Design) else dict.fromkeys(names)


def names_of(terms: Mapping[str, Levels | None]) -> tuple[str, ...]:
    """The inverse of `terms_of`."""
    if all(levels is None for levels in terms.values()):
        return tuple(terms)
    design = Design(terms)
    if len(set(design)) < len(design):
        repeated = max(design, key=design.count)
        raise InputError(f"A factor's name and level make {repeated!r}, which another regressor has. Rename one.")
    return design


def names_to_fit(numbered: Numbered) -> tuple[str, ...]:
    """`names_in_use`, after refusing the factors that no model could learn from."""
    names = numbered.names_in_use()
    for name, levels in terms_of(names).items():
        if levels is not None and len(levels) < 2:
            raise InputError(
                f"The factor {name!r} has no second level, so it explains nothing. Leave it out or, if its missing "
                'values mean that nothing happened, make them a level, as with fillna("none").'
            )
        if levels is not None and len(levels) > min(MAX_LEVELS, len(numbered.values) - 1):
            raise InputError(
                f"The factor {name!r} has {len(levels):,} levels in {len(numbered.values):,} rows; it may have "
                f"{MAX_LEVELS:,}, and fewer than the rows. Merge its rare levels, or leave it out."
            )
    return names


def learnable(history: History) -> tuple[str, ...]:
    """`xreg_names` without the levels that no observed row has, as in an early fold or one series of many."""
    if not isinstance(history.xreg_names, Design):
        return history.xreg_names
    complete = ~np.isnan(history.values).all(axis=1)
    return Numbered.of_coded(history.xreg, history.xreg_names).names_in_use(complete)


def recoded(xreg: Array, names: tuple[str, ...], wanted: tuple[str, ...], strict: bool = False) -> Array:
    """The columns `names` as the read-only columns `wanted`. A level that those lack is NaN, unless `strict`."""
    if terms_of(names) == terms_of(wanted):
        return xreg
    numbered = Numbered.of_coded(xreg, names)
    if strict and (unseen := numbered.unseen(wanted)):
        raise InputError(unseen[1])
    return read_only(numbered.coded(wanted))


def with_level_numbers(
    frame: pd.DataFrame, names: tuple[str, ...] | None = None
) -> tuple[pd.DataFrame, dict[str, Levels | None]]:
    """`frame` with each factor's labels replaced by their positions among its levels, and those levels.

    The factors are those of a fit's `names`, whatever their type here; else the columns of categories or text.
    """
    frame, terms = frame.copy(deep=False), dict[str, Levels | None]()
    for place, (name, column) in enumerate(list(frame.items())):
        terms[str(name)] = None
        if _is_factor(column) if names is None else terms_of(names).get(str(name)) is not None:
            codes, terms[str(name)] = _level_numbers(column)
            frame.isetitem(place, codes)
    return frame, terms


def in_order(levels: Iterable[str]) -> Levels:
    """Text in the order that R gives it in an English locale, as far as letter case goes."""
    return tuple(sorted(levels, key=lambda level: (level.casefold(), level.swapcase())))


def _is_factor(column: pd.Series) -> bool:
    """Text that is mostly numbers or dates is none: it was misread, and is refused as text."""
    if column.dtype.name == "category":
        return True
    if column.dtype.kind not in "OU" or not all(issubclass(kind, str) for kind in set(map(type, column.dropna()))):
        return False
    counts = column.value_counts().to_dict()
    return 2 * sum(count for text, count in counts.items() if NUMBER_OR_DATE.fullmatch(str(text))) < sum(
        counts.values()
    )


def _level_numbers(column: pd.Series) -> tuple[Array, Levels]:
    found: Any
    if ordered := column.dtype.name == "category":
        codes, found = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, found = column.factorize()
    labels = [_label(each) for each in found]
    levels = tuple(dict.fromkeys(labels)) if ordered else in_order(set(labels))
    return _positions(labels, levels)[codes], levels


def _positions(labels: Iterable[str], levels: Levels) -> Array:
    """Each label's position among `levels` or NaN, and a last NaN for the code -1 of a missing label."""
    positions = {level: position for position, level in enumerate(levels)}
    return np.array([*(positions.get(label, np.nan) for label in labels), np.nan])


def _label(level: Hashable) -> str:
    """A level is known by its text, so that 3, 3.0 and "3" from a file are one."""
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    return str(int(level)) if isinstance(level, float | np.floating) and level.is_integer() else str(level)

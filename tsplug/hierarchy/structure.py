"""Which series add up to which. The bottom series come first, then the totals, and the grand total last."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.hierarchy.formula import Hierarchy

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ALL = "(all)"


@dataclass(frozen=True, eq=False)
class Structure:
    members: Indices  # (levels, bottom series): the series of each level that each is a part of
    chain: list[int]  # levels from the grand total to the bottom, each nested in the one before

    @classmethod
    def of(cls, hierarchy: Hierarchy, ids: pd.DataFrame) -> tuple[Structure, pd.DataFrame]:
        """The structure above the bottom series `ids`, and the ids of all its series."""
        names = hierarchy.columns
        levels = sorted(hierarchy.levels(), key=lambda level: (-len(level), [name not in level for name in names]))
        codes = {str(name): pd.factorize(column, sort=True)[0] for name, column in ids.items()}
        members, examples = [np.arange(len(ids))], [np.arange(len(ids))]
        for level in levels[1:]:
            keys = np.zeros(len(ids), np.intp)
            for kept in filter(level.__contains__, codes):
                keys = pd.factorize(keys * len(ids) + codes[kept], sort=True)[0]
            members.append(keys + sum(map(len, examples)))
            examples.append(np.unique(keys, return_index=True)[1])
        all_ids, sizes = ids.take(np.concatenate(examples)).reset_index(drop=True), list(map(len, examples))
        for name, column in all_ids.items():
            categorical = isinstance(column.dtype, pd.CategoricalDtype)
            if categorical and ALL not in column.cat.categories:
                column = column.cat.add_categories(ALL)
            elif not (categorical or pd.api.types.is_string_dtype(column)):
                column = column.astype(object)
            all_ids[name] = column.where(np.repeat([str(name) in level for level in levels], sizes), ALL)
        chain = [levels.index(frozenset(names[:depth])) for depth in range(len(names) + 1)]
        return cls(np.array(members), chain), all_ids

    @property
    def bottom(self) -> int:
        return self.members.shape[1]

    @property
    def size(self) -> int:
        return self.members.item(-1) + 1

    @cached_property
    def totals(self) -> csr_array:
        """The rows of the summing matrix that are totals."""
        rows = self.members[1:].ravel() - self.bottom
        return _ones_at(rows, np.arange(len(rows)) % self.bottom, (self.size - self.bottom, self.bottom))

    @cached_property
    def parts(self) -> Array:
        """How many bottom series each series has."""
        return np.bincount(self.members.ravel()).astype(float)

    def among(self, series: Indices) -> Structure:
        """The structure of these series, which are some of the bottom ones and all the totals above those."""
        return Structure(np.searchsorted(series, self.members[:, series[series < self.bottom]]), self.chain)

    def summed(self, bottom: Array) -> Array:
        """All the series, from the rows of the bottom ones."""
        return np.vstack([bottom, self.totals @ bottom])

    def shared_out(self, values: Array, weights: Array) -> Array:
        """Bottom series that add up to the grand total of `values`.

        Level by level, parts share what they lack of their total by their `weights`, or equally if all are zero.
        """
        values = values.copy()
        for parts, totals, adder in self._descent:
            own, whole = weights[parts], (adder @ weights[parts])[totals]
            equal = np.ones_like(own) / np.bincount(totals)[totals, None]
            shares = np.divide(own, whole, equal, where=whole > 0)
            values[parts] += shares * (values[totals] - (adder @ values[parts])[totals])
        return values[: self.bottom]

    @cached_property
    def _descent(self) -> list[tuple[Indices, Indices, csr_array]]:
        """For each link of the chain: the series below, the total above each, and the matrix that adds them up."""
        links = []
        for above, below in pairwise(self.members[self.chain]):
            parts, examples = np.unique(below, return_index=True)
            totals = above[examples]
            links.append((parts, totals, _ones_at(totals, np.arange(len(parts)), (self.size, len(parts)))))
        return links


def _ones_at(rows: Indices, columns: Indices, shape: tuple[int, int]) -> csr_array:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows)), (rows, columns)), shape)

"""Parses R's serialisation with rdata, within limits. Nothing in it is evaluated."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RData, RObjectType

# rdata's public functions set no limit on time or memory, and decompress whatever they meet.
from rdata.parser._ascii import ParserASCII
from rdata.parser._parser import Parser
from rdata.parser._xdr import ParserXDR

from tsplug.contract.r_objects import NULL, RObject
from tsplug.errors import InputError
from tsplug.files.sources import R_HEADER
from tsplug.files.table import refuse_long

NUMBERS_AN_OBJECT = 50  # that take as long to make as one object takes to parse
CHAINS = (RObjectType.LIST, RObjectType.LANG)


class _Limited(Parser):
    """Counts what it makes, since a few bytes can stand for a billion objects."""

    def __init__(self, data: memoryview, most_objects: int) -> None:
        compact_forms = {kind: partial(self._expanded, kind) for kind in DEFAULT_ALTREP_MAP}
        super().__init__(data, expand_altrep=True, altrep_constructor_dict=compact_forms)  # type: ignore[misc, arg-type]
        self.limit = self.left = most_objects

    def parse_R_object(self, *arguments: Any, **options: Any) -> Any:
        self._spend(1)
        return super().parse_R_object(*arguments, **options)

    def _parse_bytecode(self, references: Any, repeated: Any = None) -> Any:
        return super()._parse_bytecode(
            references, [None] * self._spend(self.parse_int()) if repeated is None else repeated
        )

    def _expanded(self, kind: bytes, state: Any) -> Any:
        if kind.startswith(b"compact"):
            refuse_long(int(state.value[0]))
            self._spend(int(state.value[0]) // NUMBERS_AN_OBJECT)
        elif kind == b"deferred_string":
            self._spend(len(state.value[0].value))
        return DEFAULT_ALTREP_MAP[kind](state)

    def _spend(self, objects: int) -> int:
        self.left -= abs(objects)
        if self.left < 0:
            raise InputError(f"The R file holds more than the limit of {self.limit:,} objects. Save less in it.")
        return objects


class _Binary(_Limited, ParserXDR):
    pass


class _Text(_Limited, ParserASCII):
    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        self._spend(length // 5)
        return super()._parse_array_values(dtype, length)


def parsed(content: bytes, most_objects: int) -> RData:
    """The tree of an .rds or .rda file, once that is decompressed."""
    header = R_HEADER.match(content)
    if header is None:
        raise ValueError("it does not begin as R's files do")
    parser = (_Binary if header["binary"] else _Text)(memoryview(content)[header.end() :], most_objects)
    with warnings.catch_warnings(action="ignore"):  # of flags that R never sets
        tree = parser.parse_all()
    parser.check_complete()
    return tree


def as_data(node: Any) -> RObject:
    """A node of the tree, without what lies inside its functions and environments."""
    kind, value = node.info.type, node.value
    if kind == RObjectType.NILVALUE:
        return NULL
    attributes = {} if node.attributes is None else dict(_links(node.attributes))
    if kind in CHAINS:
        names, items = zip(*_links(node), strict=True)
        return RObject(items, attributes | {"names": RObject(names)})
    if kind in (RObjectType.LGL, RObjectType.INT, RObjectType.REAL):
        return RObject(floats(value), attributes)
    if kind in (RObjectType.STR, RObjectType.VEC):
        return RObject(tuple(map(_text if kind == RObjectType.STR else as_data, value)), attributes)
    return RObject(None, attributes)


def floats(numbers: Any) -> Any:
    """With NaN for NA. R's own NA is a signalling NaN, on which NumPy would warn."""
    values: Any = np.ma.filled(np.ma.array(numbers, dtype=float), np.nan)
    return np.where(np.isnan(values), np.nan, values)


def _links(node: Any) -> Iterator[tuple[str, RObject]]:
    """The names and values of a pairlist."""
    while node.info.type in CHAINS:
        tag, (item, node) = node.tag, node.value
        yield "" if tag is None else _text((tag.referenced_object or tag).value), as_data(item)


def _text(node: Any) -> str:
    return (node.value or b"").decode("latin-1" if node.info.gp & CharFlags.LATIN1 else "utf-8", "replace")

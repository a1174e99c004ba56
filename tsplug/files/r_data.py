"""R's .rds and .rda files. They are parsed as data; no R runs."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import rdata

from tsplug import checks
from tsplug.data.series import ts
from tsplug.errors import InputError, unknown_name
from tsplug.files.r_parsing import NUMBERS_AN_OBJECT, floats, parsed
from tsplug.files.table import Table

Attributes = Mapping[str, Any]
MOST_OBJECTS = checks.MAX_ROWS // NUMBERS_AN_OBJECT  # beyond those that the file spells out


def r_table(content: bytes, name: str | None) -> Table:
    """The object in an .rds file; in an .rda file or a list, the one called `name` or the only one that is data."""
    classes: dict[Any, Any] = {"ts": _ts, "POSIXct": _instants, "integer64": _integers}
    classes["zoo"] = lambda data, attributes: Table.of_frame(_frame(data), pd.Index(attributes["index"]))
    classes |= dict.fromkeys(("Date", "yearweek", "yearmonth", "yearquarter"), _dates)
    with warnings.catch_warnings(action="ignore"):  # of each class, such as tbl_df, that is read as its parent
        try:
            tree = parsed(content, MOST_OBJECTS + len(content) // 4)
            _date_xts_indexes(tree.object)
            found = rdata.conversion.convert(tree, {**rdata.conversion.DEFAULT_CLASS_MAP, **classes})
        except AssertionError, NotImplementedError:
            raise InputError(
                "The R file is damaged, or holds something other than data, such as a function or a fitted model. "
                "Save the series alone with saveRDS()."
            ) from None
    objects = {str(key): each for key, each in found.items()} if isinstance(found, dict) else {"x": found}
    usable = {key: each for key, each in objects.items() if isinstance(each, Table | pd.DataFrame) or _is_numbers(each)}
    if not usable:
        raise InputError("The R file holds no ts, zoo, data frame, matrix or vector of numbers. Save one of those.")
    if name is None and len(usable) > 1:
        raise InputError(f"The R file holds {', '.join(map(repr, usable))}. Choose one with sheet= (--sheet).")
    name = next(iter(usable)) if name is None else name
    if name not in usable:
        raise unknown_name("R object", name, usable)
    return _table(usable[name], name)


def _date_xts_indexes(node: Any) -> None:
    """An xts index is seconds with a zone but no class, so the conversion would drop the zone."""
    kinds = rdata.parser.RObjectType
    if node.attributes is not None and node.info.type in (kinds.REAL, kinds.INT) and not node.info.object:
        attributes = rdata.conversion.convert(node.attributes)
        if "tclass" in attributes and "tzone" in attributes:
            times = _instants(node.value, attributes)
            node.value = times if "POSIXt" in attributes["tclass"] else times.tz_localize(None)
    for child in [node.attributes, *(node.value if node.info.type in (kinds.LIST, kinds.VEC) else ())]:
        if child is not None:
            _date_xts_indexes(child)


def _table(data: Any, name: str) -> Table:
    if isinstance(data, pd.DataFrame):
        return Table.of_frame(data if data.index.dtype.kind == "i" else data.reset_index(names=""))
    table = data if isinstance(data, Table) else Table.of_frame(_frame(data))
    return replace(table, names=[name]) if table.names == [""] else table


def _is_numbers(data: Any) -> bool:
    return hasattr(data, "dtype") and data.dtype.kind in "if" and data.ndim in (1, 2) and data.size > 0


def _frame(data: Any) -> pd.DataFrame:
    values = floats(data).reshape(len(data), -1)
    if hasattr(data, "dims") and data.ndim == 2 and data.dims[1] in data.coords:
        return pd.DataFrame(values, columns=data.coords[data.dims[1]].values)
    width = values.shape[1]
    return pd.DataFrame(values, columns=[""] if width == 1 else [f"Series {each + 1}" for each in range(width)])


def _ts(data: Any, attributes: Attributes) -> Table:
    start, _, frequency = map(float, attributes["tsp"])
    table = Table.of_frame(_frame(data), ts(np.zeros(len(data)), start, frequency).index)
    return replace(table, periods=tuple(sorted(map(float, attributes.get("msts", ())))))


def _integers(doubles: Any, attributes: Attributes) -> Any:
    """bit64 keeps each integer in the bits of a double, and the least one for NA."""
    whole = np.ma.getdata(doubles).view(np.int64)
    return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)


def _dates(days: Any, attributes: Attributes) -> Any:
    return pd.to_datetime(floats(days), unit="D").as_unit("us").array


def _instants(seconds: Any, attributes: Attributes) -> Any:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(floats(seconds), unit="s", utc=True).round("us").as_unit("us").tz_convert(zone).array

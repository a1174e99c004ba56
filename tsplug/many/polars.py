"""A Polars table gives Polars results. The work is done in pandas, and narwhals converts at the edges."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, cast

import pandas as pd

from tsplug.hierarchy.structure import ALL


def is_polars(table: Any) -> bool:
    return type(table).__module__.partition(".")[0] == "polars" and hasattr(table, "collect_schema")


def from_polars(table: Any) -> pd.DataFrame:
    import narwhals as nw

    frame = nw.from_native(table).lazy().collect()
    widest = [name for name, kind in frame.schema.items() if kind in (nw.Int128, nw.UInt128)]  # which Arrow lacks
    return frame.with_columns(nw.col(name).cast(nw.Int64) for name in widest).to_pandas()


def answers_in_kind[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function of a model and a table."""

    @wraps(function)
    def run(model: Any, frame: Any, *arguments: Any, **options: Any) -> Any:
        result = function(model, frame, *arguments, **options)
        if not is_polars(frame):
            return result
        import narwhals as nw

        return InPolars(result, dict(nw.from_native(frame).collect_schema()))

    return cast(Function, run)


def in_pandas(result: Any) -> Any:
    """The same result, with its tables in pandas."""
    return result._result if isinstance(result, InPolars) else result


class InPolars:
    """A result whose tables are Polars DataFrames, with any index as their first columns."""

    def __init__(self, result: Any, schema: dict[str, Any]) -> None:
        self._result, self._schema = result, schema

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "_repr_html_":
            raise AttributeError(name)
        return self._converted(getattr(self._result, name))

    def __dir__(self) -> list[str]:
        return dir(self._result)

    def __getitem__(self, series_id: Any) -> Any:
        return self._converted(self._result[series_id])

    def __iter__(self) -> Iterator[Any]:
        return iter(self._result)

    def __len__(self) -> int:
        return len(self._result)

    def __bool__(self) -> bool:
        return bool(self._result)

    def __repr__(self) -> str:
        return repr(self._result)

    def _converted(self, value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            return self._table(value)
        if getattr(value, "__self__", None) is self._result:
            return wraps(value)(lambda *arguments, **options: self._converted(value(*arguments, **options)))
        return InPolars(value, self._schema) if hasattr(type(value), "failures") else value

    def _table(self, table: pd.DataFrame) -> Any:
        import narwhals as nw

        names = ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table.columns]
        table = table.set_axis(names, axis=1).reset_index(drop=table.index.names == [None])
        # The ids of a hierarchy hold "(all)" too, so they become text.
        summed = [
            name
            for name in self._schema
            if name in table and table[name].dtype.kind == "O" and table[name].isin([ALL]).any()
        ]
        table = table.astype(dict.fromkeys(summed, str))
        given = {name: kind for name, kind in self._schema.items() if name not in summed}
        frame = nw.from_native(nw.from_native(table).to_polars())
        # pandas has no type for plain dates, and forgets an Enum's, so joins with the user's tables would fail.
        times = [kind for kind in given.values() if kind in (nw.Date, nw.Datetime)]
        kinds = {name: times[0] for name, kind in frame.schema.items() if kind == nw.Datetime and len(times) == 1}
        kinds |= {name: kind for name, kind in given.items() if name in frame.columns and kind in (nw.Date, nw.Enum)}
        return frame.with_columns(nw.col(name).cast(kind) for name, kind in kinds.items()).to_native()

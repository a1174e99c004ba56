"""The tables and pictures that the templates lay out."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from tsplug.plots.canvas import detached
from tsplug.reports import tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 2000
METADATA = ("Creator", "Date", "Format", "Type")  # left out of pictures
STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, so that every script shows
    "svg.hashsalt": "tsplug",
    "path.simplify_threshold": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
}


class HtmlTable(NamedTuple):
    header: list[str]
    rows: list[tuple[str, ...]]
    numeric: list[bool]
    left_out: int


class Picture(NamedTuple):
    source: str
    description: str


def table(frame: pd.DataFrame, digits: int = tables.DIGITS, most_rows: int = MOST_ROWS) -> HtmlTable:
    cells = tables.rounded(frame.iloc[:most_rows], digits)
    numeric = [dtype.kind in "fiu" for dtype in frame.dtypes]
    return HtmlTable(list(cells.columns), list(cells.itertuples(index=False)), numeric, len(frame) - len(cells))


def picture(draw: Callable[[Axes], object], height: float = 0.9) -> Picture:
    """A plot as the address of an image. An SVG that is loaded as an image can run nothing."""
    from matplotlib import style

    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = detached(height)
        draw(ax := figure.subplots())
        figure.savefig(svg := io.BytesIO(), format="svg", dpi=150, metadata=dict.fromkeys(METADATA))
        description = ax.get_title("left").replace(r"\$", "$")
    return Picture(f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}", description)

"""Reads series from files as people save them: delimited text, workbooks, Parquet and R's data files."""

from tsplug.files.reading import read
from tsplug.files.table import ReadNote

__all__ = ["ReadNote", "read"]

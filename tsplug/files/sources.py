"""From a path or an open file to a table, whatever the format. The content decides, as extensions often lie."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from bs4 import UnicodeDammit

from tsplug import checks
from tsplug.errors import InputError, TsplugError
from tsplug.files.delimited import split_text
from tsplug.files.layout import find_table
from tsplug.files.table import MAX_FILE_BYTES, ReadNote, Table, refuse_long

Source = str | PathLike[str] | IO[bytes] | IO[str]

DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
R_HEADER = re.compile(rb"(?:RD[XA][23]\r?\n)?(?:(?P<binary>X\n)(?=\0\0\0)|A\r?\n(?=[23]\r?\n\d{6}\r?\n\d{6}))")
PARQUET_GROWTH = 4  # typed values take less memory than text, so the limit on them is higher
BLOCK = 1 << 26
ENCODINGS = ["utf-8", "windows-1252"]  # for text with no byte-order mark


def open_table(source: Source, sheet: str | None, separator: str | None, encoding: str | None) -> Table:
    name = str(source if isinstance(source, str | PathLike) else getattr(source, "name", "the file"))
    try:
        table = _table_of(_content(source), sheet, separator, encoding)
    except TsplugError, ReadNote:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}. Check the path and the file.") from None
    except Exception as error:  # each format's library has errors of its own for a damaged file
        raise InputError(
            f"Cannot read {name} ({error!r:.200}). Check that it holds a table, and save it again."
        ) from error
    if not len(table) or not table.columns:
        raise InputError("The file has no rows of numbers. Check that the data were saved, below the header.")
    return table


def _content(source: Source, unpacked: bool = False) -> bytes | str:
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        _refuse_large(path.stat().st_size)
        with path.open("rb") as file:
            return _content(file)
    if not hasattr(source, "read"):
        raise InputError(f"Pass the path of a file, or an open file, not a {type(source).__name__}.")
    blocks: list[Any] = [source.read(BLOCK)]
    while block := source.read(BLOCK):
        blocks.append(block)
        _refuse_large(sum(map(len, blocks)))
    content = blocks[0][:0].join(blocks)
    for magic, decompressed in DECOMPRESSORS.items():
        if isinstance(content, bytes) and content.startswith(magic) and not unpacked:
            return _content(decompressed(io.BytesIO(content)), unpacked=True)
    return content


def _refuse_large(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file holds more than the limit of {MAX_FILE_BYTES:,} bytes. Split it, or drop columns.")


def _table_of(content: bytes | str, sheet: str | None, separator: str | None, encoding: str | None) -> Table:
    if isinstance(content, bytes):
        if content.startswith(WORKBOOKS):
            return _workbook(content, sheet)
        if content.startswith(b"PAR1"):
            return _parquet(content)
        if R_HEADER.match(content):
            from tsplug.files.r_data import r_table

            return r_table(content, sheet)
        content = _text(content, encoding) if content else ""
    if len(content) > checks.MAX_ROWS:
        refuse_long(content.count("\n") or content.count("\r"))
    return find_table(split_text(content, separator))


def _text(content: bytes, encoding: str | None) -> str:
    with suppress(LookupError, ValueError):
        if encoding is not None:
            return content.decode(encoding)
        if not (decoded := UnicodeDammit(content, user_encodings=ENCODINGS)).contains_replacement_characters:
            return decoded.unicode_markup or ""
    tried = "UTF-8, UTF-16 or Windows-1252, nor as another known format" if encoding is None else repr(encoding)
    raise InputError(f"The file cannot be read as text in {tried}. Name its encoding with encoding= (--encoding).")


def _workbook(content: bytes, sheet: str | None) -> Table:
    from tsplug.files.workbooks import sheet_table

    if zipfile.is_zipfile(io.BytesIO(content)):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        _refuse_large(sum(member.file_size for member in members))
        if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
            raise InputError("The file is a zip archive, not a workbook. Unpack it, and pass the table inside.")
    return sheet_table(content, sheet)


def _parquet(content: bytes) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(content))
    refuse_long(file.metadata.num_rows)
    _refuse_large(8 * file.metadata.num_rows * file.metadata.num_columns // PARQUET_GROWTH)
    frame = file.read().to_pandas(split_blocks=True)
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        frame = frame.reset_index(names=None if any(frame.index.names) else "time", allow_duplicates=True)
    return Table.of_frame(frame)

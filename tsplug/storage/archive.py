"""The container of a saved fit: a zip file of one JSON document and the arrays and bytes that it refers to."""

from __future__ import annotations

import json
import os
import zipfile
from pathlib import Path
from typing import Any

import tsplug
from tsplug.errors import InputError
from tsplug.storage.atomic import FileError, replacing

# Version 2 added kinds, and fields with defaults, so a file of version 1 is read as it is.
FORMAT_VERSION = 2
DOCUMENT = "fit.json"
# Larger contents are stored as they are, so no honest file expands by more than this.
MOST_COMPRESSED_BYTES = 16 * 2**20


def write(path: str | os.PathLike[str], content: Any, members: dict[str, bytes]) -> None:
    document = {"format_version": FORMAT_VERSION, "written_by": f"tsplug {tsplug.__version__}", "fit": content}
    members = {DOCUMENT: json.dumps(document, allow_nan=False, separators=(",", ":")).encode(), **members}
    small = sum(map(len, members.values())) <= MOST_COMPRESSED_BYTES
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            # A ZipInfo carries a fixed date, so that equal fits give equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED if small else zipfile.ZIP_STORED, 1)


def read(path: str | os.PathLike[str]) -> tuple[Any, dict[str, bytes]]:
    """What `write` was given. Checksums are verified."""
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    with file:
        try:
            members = _members(zipfile.ZipFile(file), os.fstat(file.fileno()).st_size)
            document = json.loads(members.pop(DOCUMENT))
            version = int(document["format_version"])
            content = document["fit"] if version <= FORMAT_VERSION else None
        except Exception as error:  # zipfile, zlib and json raise a dozen kinds between them
            raise damaged(path, error) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} that tsplug "
            f"{tsplug.__version__} reads. Upgrade tsplug."
        )
    return content, members


def damaged(path: str | os.PathLike[str], error: Exception) -> InputError:
    return InputError(
        f"{path} is truncated, damaged or not a saved tsplug fit ({type(error).__name__}: {error!s:.200}). "
        "Copy it again, or save the fit anew."
    )


def _members(archive: zipfile.ZipFile, size: int) -> dict[str, bytes]:
    listed = archive.infolist()
    if sum(each.file_size for each in listed) > size + MOST_COMPRESSED_BYTES:
        raise ValueError("it expands more than a saved fit does")
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in listed):
        raise ValueError("it is compressed as no saved fit is")
    # Reading no more than the declared size bounds the memory even where that size is false.
    return {each.filename: archive.open(each).read(each.file_size) for each in listed}

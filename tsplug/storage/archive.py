"""The container of a saved fit: a zip file of one JSON document and the arrays and bytes that it refers to."""

import json
import os
import weakref
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import tsplug
from tsplug.errors import InputError, PluginError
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


def is_archive(path: str | os.PathLike[str]) -> bool:
    with _opened(path) as file:
        return file.read(2) == b"PK"


def _opened(path: str | os.PathLike[str]) -> IO[bytes]:
    try:
        return Path(path).expanduser().open("rb")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


class Archive(Mapping[str, bytes]):
    """What `write` was given. The file stays open, and each member is read, and its checksum verified, on demand."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path
        file = _opened(path)
        self.close = weakref.finalize(self, file.close)
        with self.distrusted():
            self._zip = zipfile.ZipFile(file)
            listed = self._zip.infolist()
            self.size = sum(each.file_size for each in listed)
            if self.size > os.fstat(file.fileno()).st_size + MOST_COMPRESSED_BYTES:
                raise ValueError("it expands more than a saved fit does")
            if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in listed):
                raise ValueError("it is compressed as no saved fit is")
            document = json.loads(self[DOCUMENT])
            version = int(document["format_version"])
            self.content: Any = document["fit"] if version <= FORMAT_VERSION else None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} that tsplug "
                f"{tsplug.__version__} reads. Upgrade tsplug."
            )

    def __getitem__(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        # Reading no more than the declared size bounds the memory even where that size is false.
        return self._zip.open(member).read(member.file_size)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._zip.namelist() if name != DOCUMENT)

    def __len__(self) -> int:
        return len(self._zip.namelist()) - 1

    @contextmanager
    def distrusted(self) -> Iterator[None]:
        """The content is not ours to trust, so any fault in reading it or building from it is the file's."""
        try:
            yield
        except PluginError:
            raise
        except Exception as error:
            raise InputError(
                f"{self.path} is truncated, damaged or not a saved tsplug fit "
                f"({type(error).__name__}: {error!s:.200}). Copy it again, or save the fit anew."
            ) from error

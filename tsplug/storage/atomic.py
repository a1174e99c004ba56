"""Writes a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from tsplug.errors import InputError


class FileError(InputError, OSError):
    """A file cannot be read or written."""


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete. On any failure, `path` stays as it was."""
    target = Path(path).expanduser().resolve()
    if os.path.exists(target) and not target.is_file():
        raise FileError(f"Cannot write {path}: it is not an ordinary file. Give the name of a file.")
    draft = target.with_name(f".tsplug-{uuid4().hex}.part")
    try:
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. "
            "Check that the folder exists, is writable and has room."
        ) from error

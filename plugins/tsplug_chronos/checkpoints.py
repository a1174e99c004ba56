"""Finds a model's two files, in a folder or on the Hugging Face hub, and tells its revisions apart."""

import hashlib
import re
import shlex
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tsplug import PluginError

FILES = CONFIG, WEIGHTS = "config.json", "model.safetensors"  # nothing else is fetched or read
DIGEST = "sha256:"


@dataclass(frozen=True)
class Checkpoint:
    """A hub name and its commit, or a folder's full path and the digest of its files."""

    source: str
    revision: str

    def __post_init__(self) -> None:
        if not re.fullmatch(f"[0-9a-f]{{40}}|{DIGEST}[0-9a-f]{{64}}", self.revision):
            raise ValueError(f"{self.revision!r} is no revision of a model.")

    @classmethod
    def of(cls, name: str, revision: str | None) -> Checkpoint:
        folder = Path(name).expanduser()
        if not folder.is_dir():
            if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
                raise PluginError(f"{name!r} is neither a folder nor a hub name such as 'amazon/chronos-2'.")
            return cls(name, _commit(name, revision))
        if revision is not None:
            raise PluginError(f"{name!r} is a folder, which has no revisions. Leave out revision.")
        return cls(str(folder.resolve()), _digest(folder.resolve()))

    def folder(self) -> Path:
        """Where the files are, after downloading any that the hub's cache lacks."""
        if not self.revision.startswith(DIGEST):
            return [_downloaded(self.source, self.revision, name) for name in FILES][-1].parent
        if _digest(Path(self.source)) != self.revision:
            raise PluginError(f"The model in {self.source} has changed since this fit. Restore it, or fit again.")
        return Path(self.source)


@lru_cache(maxsize=16)
def _commit(name: str, revision: str | None) -> str:
    """Asked once in a process, and not for each series."""
    return _downloaded(name, revision, CONFIG).parent.name


def _downloaded(name: str, revision: str | None, file: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.RemoteEntryNotFoundError) as error:
        at = f" at revision {revision}" if revision else ""
        raise PluginError(f"There is no folder {name!r}, and the hub has no {file} of that name{at}.") from error
    except Exception as error:  # the client's own errors, and those of its HTTP library
        command = shlex.join(["hf", "download", name, *FILES, *(["--revision", revision] if revision else [])])
        raise PluginError(
            f"{name} is not on this machine, and could not be downloaded ({type(error).__name__}). Check the name, "
            f"connect to huggingface.co and unset HF_HUB_OFFLINE. Or run `{command} --cache-dir models` on another "
            "machine, copy that folder here, and set HF_HUB_CACHE to it."
        ) from error


def _digest(folder: Path) -> str:
    if absent := [name for name in FILES if not (folder / name).is_file()]:
        raise PluginError(
            f"{folder} has no {absent[0]}. A model is a {CONFIG} and a {WEIGHTS}, as `save_pretrained` writes them. "
            "Pickled weights are never loaded."
        )
    stamps = ((folder / name).stat() for name in FILES)
    return _hashed(folder, tuple((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in stamps))


@lru_cache(maxsize=16)
def _hashed(folder: Path, stamps: tuple[tuple[int, ...], ...]) -> str:
    """`stamps` only keys the cache, so that files are read again when they change."""
    whole = hashlib.sha256()
    for name in FILES:
        with (folder / name).open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return DIGEST + whole.hexdigest()

"""Networks as the bytes of `.keras` files, which are loaded without running code from them."""

import inspect
import io
import json
import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tsplug import InputError
from tsplug_keras.engine import KERAS_LOCK, keras, seeded
from tsplug_keras.inspection import all_layers

MEMBERS = ["config.json", "metadata.json", "model.weights.h5"]
# Safe mode still imports modules and calls functions that a file names, so only these may be named.
TRUSTED = re.compile(
    r"keras\.(layers|initializers|regularizers|constraints|optimizers(\.schedules)?|losses|metrics|src\.ops\.\w+)"
    r"\.[A-Z]\w*"
    r"|keras\.(Sequential|DTypePolicy|src\.models\.functional\.Functional)"
    r"|None\.__(keras_tensor|tensor|numpy|tuple|slice|ellipsis)__"
)
READS_CODE_OR_FILES = re.compile(r"Lambda|TFSM|Torch|Jax|Flax|Lookup|TextVectorization")


def dumps(model: Any) -> bytes:
    data = _written(model)
    if unsafe := _untrusted(data):
        raise InputError(
            f"The network cannot be saved, because loading its {unsafe} would run code from the file. Use Keras's own "
            "layers, mark yours with @keras.saving.register_keras_serializable(), or keep the fit with pickle."
        )
    return data


def loads(data: bytes, compile: bool = False) -> Any:
    if unsafe := _untrusted(data):
        raise InputError(f"The network asks for {unsafe:.80}. If that is a class of yours, import it before loading.")
    return _read(data, safe_mode=True, compile=compile)


def serialize(model: Any) -> tuple[bytes, dict[str, Any]]:
    """For pickle and copies, which are trusted: any model, with the user's classes and functions."""
    return _written(model), custom_objects(model)


def deserialize(data: bytes, objects: dict[str, Any], compile: bool = False) -> Any:
    return _read(data, safe_mode=False, custom_objects=objects, compile=compile)


def custom_objects(model: Any) -> dict[str, Any]:
    """The user's own layers, loss and optimiser, by the names that Keras looks them up by."""
    parts = all_layers(model) + ([model.optimizer, *keras.tree.flatten(model.loss)] if model.compiled else [])
    named = [each if inspect.isfunction(each) else type(each) for each in parts]
    return {each.__name__: each for each in named if not each.__module__.startswith(("keras.", "builtins"))}


def _written(model: Any) -> bytes:
    with tempfile.TemporaryDirectory() as folder, KERAS_LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are saving a model that has not yet been built|__array__ implementation")
        path = Path(folder, "network.keras")
        try:
            keras.saving.save_model(model, path)
        except (NotImplementedError, TypeError) as error:
            raise InputError(f"Keras cannot store this network. Give its layers a get_config. {error}") from error
        return path.read_bytes()


def _read(data: bytes, **options: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder, seeded(0):
        path = Path(folder, "network.keras")
        path.write_bytes(data)
        return keras.saving.load_model(path, **options)


def _untrusted(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sorted(archive.namelist()) != MEMBERS or sum(each.file_size for each in archive.infolist()) > len(data):
            return "extra files"
        config = json.loads(archive.read("config.json"))
    return ", ".join(dict.fromkeys(_untrusted_names(config)))


def _untrusted_names(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and "class_name" in node:
        name = node["config"] if node["class_name"] == "function" else node["class_name"]
        known_as = name if node["class_name"] == "function" else node.get("registered_name")
        own = TRUSTED.fullmatch(f"{node.get('module')}.{name}") and not READS_CODE_OR_FILES.search(str(name))
        if not own and str(known_as) not in keras.saving.get_custom_objects():
            yield name if isinstance(name, str) else "function"
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _untrusted_names(child)

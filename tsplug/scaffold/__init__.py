"""Writes a new plugin: a small package that installs and passes the conformance kit as it is."""

import keyword
import os
import re
from importlib import resources
from pathlib import Path
from string import Template

from tsplug.errors import InputError
from tsplug.plugin_system import registry

MAX_NAME = 50
FILES = {
    "pyproject.toml": "pyproject.txt",
    "README.md": "readme.txt",
    "$module.py": "module.txt",
    "tests/test_$name.py": "test.txt",
}


def new_plugin(name: str, folder: str | os.PathLike[str] = ".") -> Path:
    """Write the package tsplug-NAME, with the model NAME, inside `folder`, and return its path."""
    model = re.sub(r"^tsplug_", "", str(name).lower().replace("-", "_"))
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", model) or keyword.iskeyword(model) or len(model) > MAX_NAME:
        raise InputError(
            f"{name!r} cannot name a plugin. Use up to {MAX_NAME} letters, digits and hyphens, such as 'my-model', "
            "starting with a letter, and no keyword of Python."
        )
    if model in registry.current().claims("forecasters") or model in registry.current().plugins:
        raise InputError(f"There is already a model or a plugin named {model!r}. Choose another name.")
    words = {
        "name": model,
        "module": f"tsplug_{model}",
        "distribution": f"tsplug-{model.replace('_', '-')}",
        "Class": model.title().replace("_", "").removesuffix("Model") + "Model",
    }
    root = Path(folder, words["distribution"])
    try:
        root.mkdir(parents=True)
        (root / "tests").mkdir()
        for path, source in FILES.items():
            template = Template((resources.files(__name__) / "template" / source).read_text(encoding="utf-8"))
            (root / Template(path).substitute(words)).write_text(template.substitute(words), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{root} cannot be created: {error.strerror}. Choose another name or folder.") from None
    return root

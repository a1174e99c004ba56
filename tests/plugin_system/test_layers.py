"""The core's imports run one way, so that it can be read from the bottom up."""

import ast
from graphlib import CycleError, TopologicalSorter

import pytest

from recordings import ROOT

CORE = ROOT / "tsplug"
LAYERS = """
errors checks progress contract linalg boxcox specs plugin_system jit data regressors synthetic datasets scaffold
files fitting scoring running hierarchy transforms diagnostics windows wrappers builtin spelling crosschecking
backtesting many storage testing plots reports cli toolkit __main__
""".split()  # noqa: SIM905
# The methods that call upward, for the user's convenience.
CONVENIENCES = {"fit", "train", "name", "twin", "plot", "save", "accuracy"}
PUBLIC = {
    alias.name: node.module or alias.name
    for node in ast.parse((CORE / "__init__.pyi").read_text()).body
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
}


def imports(node, place="module"):
    """Each module of the core that is named under `node`, with its place: "module", "typing" or a function's name."""
    for child in ast.iter_child_nodes(node):
        inner = place
        if isinstance(child, ast.FunctionDef) and place == "module":
            inner = child.name
        elif isinstance(child, ast.If) and "TYPE_CHECKING" in ast.dump(child.test):
            inner = "typing"
        elif isinstance(child, ast.ImportFrom) and (child.module or "").partition(".")[0] == "tsplug":
            for alias in child.names:
                name = f"{child.module}.{alias.name}".removeprefix("tsplug.")
                yield PUBLIC.get(name, name), place
        elif isinstance(child, ast.Attribute) and getattr(child.value, "id", "") == "tsplug" and child.attr in PUBLIC:
            yield PUBLIC[child.attr], place
        yield from imports(child, inner)


def upward(layer, source):
    """The imports from higher layers, but for the conveniences and the types that they return."""
    found = [each for each in imports(ast.parse(source)) if LAYERS.index(each[0].split(".")[0]) > LAYERS.index(layer)]
    for_conveniences = {name for name, place in found if place in CONVENIENCES}
    return [
        name
        for name, place in found
        if place not in CONVENIENCES and not (place == "typing" and name.rpartition(".")[0] in for_conveniences)
    ]


def file_of(name):
    path = CORE.joinpath(*name.split("."))
    options = (
        path.with_suffix(".py"),
        path / "__init__.py",
        path.parent.with_suffix(".py"),
        path.parent / "__init__.py",
    )
    return next(each for each in options if each.is_file())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    files = [*CORE.glob(f"{layer}.py"), *CORE.glob(f"{layer}/**/*.py")]
    assert files
    assert {path.name: found for path in files if (found := upward(layer, path.read_text(encoding="utf-8")))} == {}


def test_every_module_is_in_a_layer():
    assert {path.relative_to(CORE).parts[0].removesuffix(".py") for path in CORE.rglob("*.py")} == {*LAYERS, "__init__"}


@pytest.mark.parametrize(
    "source",
    [
        "from tsplug.fitting.fit import Fit",
        "from tsplug import Fit",
        "def learn():\n return tsplug.Trained",
        "if TYPE_CHECKING:\n from tsplug.many.rows import Rows",
    ],
)
def test_an_upward_import_would_be_noticed(source):
    assert upward("contract", source)


def test_no_files_import_each_other_in_a_circle():
    graph = {
        path: {file_of(name) for name, place in imports(ast.parse(path.read_text("utf-8"))) if place == "module"}
        for path in CORE.rglob("*.py")
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(str(path.relative_to(CORE)) for path in reversed(error.args[1])))

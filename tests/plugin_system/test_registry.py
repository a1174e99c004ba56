"""Finding plugins, surviving broken ones, and registering a class by hand."""

import sys
from dataclasses import dataclass
from importlib import invalidate_caches

import numpy as np
import pytest

import tsplug
from tsplug.cli import main

pytestmark = pytest.mark.usefixtures("fresh_registry")

MODEL = """
import numpy as np, tsplug

class Seven(tsplug.Forecaster):
    "Always seven."
    def learn(self, history): pass
    def predict(self, state, history, future): return np.full(future.h, 7.0)
"""


def offering(offers, hook="tsplug_forecasters()"):
    return f"{MODEL}\n@tsplug.hookimpl\ndef {hook}: return {offers}\n"


@dataclass(frozen=True)
class Constant(tsplug.Forecaster):
    value: float

    def learn(self, history):
        return None

    def predict(self, state, history, future):
        return np.full(future.h, self.value)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a distribution of one module on the path, laid out as pip leaves it."""
    monkeypatch.syspath_prepend(tmp_path)

    def install(name, source, entry=None):
        (tmp_path / f"stranger_{name}.py").write_text(source)
        (info := tmp_path / f"stranger_{name}-1.2.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: stranger-{name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[tsplug]\n{entry or name} = stranger_{name}\n")
        invalidate_caches()

    yield install
    for name in [name for name in sys.modules if name.startswith("stranger_")]:
        del sys.modules[name]


def first_forecast(name, **parameters):
    return tsplug.model(name, **parameters).fit([1, 2, 3]).forecast(1, level=None).mean.iloc[0]


def test_our_own_plugins_load():
    plugins = tsplug.plugins()
    ours = {"core", "native", "statsmodels", "r", "keras", "sklearn", "chronos", "lightgbm", "sktime"}
    assert ours <= set(plugins.index)
    assert plugins["error"].isna().all()
    assert tsplug.models().loc["arima", ["plugin", "regressors", "installed"]].tolist() == ["native", True, True]


def test_a_strangers_model_is_listed_and_runs(install):
    install("good", offering("{'seven': Seven}"))
    assert first_forecast("seven") == 7
    assert tsplug.models().loc["seven", ["plugin", "summary"]].tolist() == ["good", "Always seven."]
    assert tsplug.plugins().loc["good", ["version", "models"]].tolist() == ["1.2", ["seven"]]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import not_a_module", "No module named 'not_a_module'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (MODEL, "implements no hook"),
        (offering("{}", "tsplug_forecaster()"), "unknown hook 'tsplug_forecaster'"),
        (offering("{}", "tsplug_forecasters(register)"), "register"),
        (offering("1 / 0"), "ZeroDivisionError"),
        (offering("1 / 0", "tsplug_datasets()"), "ZeroDivisionError"),
        (offering("{'broken': Seven()}"), "Register the class itself"),
        (offering("{'broken': tsplug.Forecaster}"), "must define learn and predict"),
        (offering("{7: Seven}"), "A name must be text"),
        (offering("{'broken': [1, 2]}", "tsplug_datasets()"), "must be registered as a function"),
    ],
    ids=lambda value: value[-30:].strip(),
)
def test_a_broken_plugin_is_reported_and_the_rest_work(install, source, error):
    install("a", offering("{'before': Seven}"))
    install("broken", source)
    install("z", offering("{'after': Seven}"))
    assert [first_forecast(name) for name in ("before", "after", "naive")] == [7, 7, 3]
    errors = tsplug.plugins()["error"].dropna()
    assert list(errors.index) == ["broken"]
    assert error in errors["broken"]
    with pytest.raises(tsplug.InputError, match="The plugin 'broken' failed to load"):
        tsplug.model("broken")


def test_a_name_claimed_twice_is_an_error_on_use_of_that_name_alone(install):
    install("rival", offering("{'naive': Seven, 'seven': Seven}"))
    with pytest.raises(tsplug.PluginError, match=r"'rival'.*each claim the model 'naive'"):
        tsplug.model("naive")
    assert (first_forecast("seven"), first_forecast("drift")) == (7, 4)
    assert "also claims 'naive'" in tsplug.plugins().loc["rival", "error"]


def test_two_plugins_may_share_an_entry_points_name(install):
    install("one", offering("{'first': Seven}"), entry="same")
    install("two", offering("{'second': Seven}"), entry="same")
    assert (first_forecast("first"), first_forecast("second")) == (7, 7)


@pytest.mark.parametrize("imported_first", [False, True])
def test_a_plugin_may_use_tsplug_while_it_is_imported(install, imported_first):
    install("eager", "import tsplug\nINNER = tsplug.model('naive')\n" + offering("{'seven': Seven}"))
    if imported_first:
        __import__("stranger_eager")
    assert first_forecast("seven") == 7


def test_a_missing_engine_is_listed_and_named_on_use(install):
    install("heavy", offering("{'seven': Seven}") + "Seven.requires = ('not_an_engine',)")
    assert not tsplug.models().loc["seven", "installed"]
    assert "pip install not_an_engine" in tsplug.plugins().loc["heavy", "missing"]
    with pytest.raises(tsplug.PluginError, match="pip install not_an_engine"):
        first_forecast("seven")


def test_a_plugin_adds_datasets_and_commands(install, capsys):
    install("data", offering("{'three': lambda: tsplug.ts([1, 2, 3])}", "tsplug_datasets()"))
    install("command", offering("{'greet': lambda: print('hello')}", "tsplug_commands()"))
    assert tsplug.dataset("three").tolist() == [1, 2, 3]
    with pytest.raises(SystemExit):
        main(["greet"])
    assert capsys.readouterr().out == "hello\n"


def test_a_class_is_registered_in_a_notebook_and_again_after_an_edit(tmp_path):
    tsplug.register("mine", type("Draft", (Constant,), {}))
    tsplug.register("mine", Constant)
    assert type(tsplug.model("mine", value=5)) is Constant
    tsplug.model("mine", value=5).fit(np.arange(40.0)).save(tmp_path / "fit.tsplug")
    assert tsplug.load(tmp_path / "fit.tsplug").forecast(1).mean.iloc[0] == 5
    assert tsplug.plugins().loc["local", "models"] == ["mine"]


def test_registering_never_overwrites_a_plugins_model():
    with pytest.raises(tsplug.PluginError, match="'native' already has a model 'arima'"):
        tsplug.register("arima", Constant)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("arma", {}, "Did you mean 'arima'"),
        ("arima", {"ordr": (1, 0, 0)}, "Did you mean 'order'"),
        ("transformed", {"model": "naive"}, "needs the parameter transforms"),
        (["arima"], {}, "Unknown model"),
    ],
)
def test_a_wrong_name_gets_the_nearest_right_one(name, parameters, message):
    with pytest.raises(tsplug.InputError, match=message):
        tsplug.model(name, **parameters)

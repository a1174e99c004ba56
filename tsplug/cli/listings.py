"""`tsplug models`, `tsplug datasets` and `tsplug plugins`: what is installed."""

import inspect
import re
from annotationlib import type_repr
from dataclasses import MISSING, Field, asdict, fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import tsplug
from tsplug.cli import console
from tsplug.cli.options import Writing, flattened
from tsplug.plugin_system import registry

plugins_app = typer.Typer()


def models(
    name: Annotated[str | None, Argument(help="A model, to show its parameters.")] = None, *, writing: Writing
) -> None:
    """List the models, or show one model's parameters.

    \b
    Examples:
      tsplug models
      tsplug models arima
      tsplug models --format json
    """
    from tsplug.cli.outputs import Outputs

    outputs = Outputs(writing)
    if name is None:
        outputs.table(tsplug.models().reset_index(), layout=_model_list)
    else:
        forecaster = registry.forecaster_class(name)
        outputs.table(_parameters(forecaster), _introduction(name, forecaster), layout=console.prose)
    _note_broken_plugins()
    outputs.deliver()


def datasets(writing: Writing) -> None:
    """List the example series that DATA may name, with their sources.

    \b
    Example:
      tsplug datasets
    """
    from tsplug.cli.outputs import Outputs

    outputs = Outputs(writing)
    outputs.table(tsplug.datasets.catalogue().reset_index(), layout=console.prose)
    outputs.deliver()


@plugins_app.callback(invoke_without_command=True)
@flattened
def plugins(context: typer.Context, writing: Writing) -> None:
    """List the plugins, or start a new one.

    \b
    Examples:
      tsplug plugins
      tsplug plugins new croston
    """
    if context.invoked_subcommand is None:
        from tsplug.cli.outputs import Outputs

        outputs = Outputs(writing)
        outputs.table(tsplug.plugins().reset_index(), layout=_plugin_list)
        outputs.deliver()


@plugins_app.command()
def new(
    name: Annotated[str, Argument(help="The new model's name.")],
    folder: Annotated[Path, Option(metavar="PATH", help="Where to make the package.")] = Path(),
) -> None:
    """Write a small package with one model, which installs and passes its tests at once.

    \b
    Example:
      tsplug plugins new croston
    """
    package = tsplug.scaffold.new_plugin(name, folder)
    console.show(f"Wrote {package}. Next:\n  pip install -e {package} pytest\n  pytest {package}")


def _model_list(table: Any) -> str:
    summaries = table["summary"].where(table["installed"], "(Not installed.) " + table["summary"])
    listed = console.prose(table[["name"]].assign(summary=summaries))
    return f"{listed}\n\nFor a model's abilities and parameters: tsplug models NAME"


def _plugin_list(table: Any) -> str:
    problems = [
        f"{row['name']}: {row[column]}"
        for _, row in table.iterrows()
        for column in ("error", "missing")
        if isinstance(row[column], str)
    ]
    listed = console.prose(table.drop(columns=["error", "missing"]))
    return "\n\n".join([listed, "\n".join(problems)]).strip("\n")


def _introduction(name: str, forecaster: Any) -> str:
    can = [ability for ability, has in asdict(forecaster.abilities).items() if has]
    lines = [f"{name}: {inspect.getdoc(forecaster)}", "", f"Abilities: {', '.join(can) or 'none'}"]
    if forecaster.r_twin:
        lines.append(f"In R: {forecaster.r_twin}")
    return "\n".join([*lines, forecaster.unavailable() or ""]).strip()


def _parameters(forecaster: Any) -> Any:
    import pandas as pd

    rows = [(each.name, _default(each), _type(each)) for each in fields(forecaster) if each.init]
    return pd.DataFrame(rows, columns=["parameter", "default", "type"])


def _default(field: Field[Any]) -> str:
    if field.default_factory is not MISSING:
        return repr(field.default_factory())
    return "(required)" if field.default is MISSING else repr(field.default)


def _type(field: Field[Any]) -> str:
    spelt = field.type if isinstance(field.type, str) else type_repr(field.type)
    return re.sub(r"\b(?:[a-z_]\w*\.)+(?=[A-Za-z])", "", spelt)


def _note_broken_plugins() -> None:
    for name, plugin in registry.current().plugins.items():
        if plugin.error:
            console.note(f"The plugin {name!r} failed to load: {plugin.error}")

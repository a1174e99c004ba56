"""The `tsplug` command."""

import sys

import typer

from tsplug import registry
from tsplug.errors import TsplugError


def main() -> None:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(lambda: None)
    for name in registry.current().claims("commands"):
        command = registry.current().find("commands", name, "command")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    try:
        app(prog_name="tsplug")
    except TsplugError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)

"""The `tsplug` command. Its modules import pandas and the engines only inside a command, so that help is instant."""

import atexit
import gc
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import tsplug
from tsplug.cli import backtest, compiling, crosscheck, diagnose, forecast, listings
from tsplug.cli.console import chatter_set_aside, note, say
from tsplug.cli.options import flattened
from tsplug.errors import FitError, TsplugError
from tsplug.plugin_system import registry

FAILED, BAD_INPUT, BUG = 1, 2, 3
COMMANDS = (forecast.forecast, backtest.backtest, crosscheck.crosscheck, diagnose.diagnose, compiling.compile)
LISTINGS = (listings.models, listings.datasets)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its code."""
    if arguments is None:  # the process is ours
        # Searching pandas' and numba's objects for garbage, as they load and at exit, would take half of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: note(str(message))
        try:
            _application()(args=arguments, prog_name="tsplug")
        except TsplugError as error:
            say(f"Error: {error}")
            sys.exit(FAILED if isinstance(error, FitError) else BAD_INPUT)
        except MemoryError:
            say("Error: The memory ran out. Use fewer rows, series or steps, or a smaller model.")
            sys.exit(BAD_INPUT)
        except Exception:
            traceback.print_exc()
            say("This is a fault in tsplug or in a plugin, not in your input.")
            sys.exit(BUG)  # Python's own code, 1, would pass for the verdict "differ"


def _application() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 110, "help_option_names": ["--help", "-h"]},
    )
    for command in COMMANDS + LISTINGS:
        app.command()(chatter_set_aside()(flattened(command)))
    app.add_typer(listings.plugins_app, name="plugins")
    taken = {"plugins", *(command.__name__ for command in COMMANDS + LISTINGS)}
    for name, offers in registry.current().claims("commands").items():
        if name in taken or len(offers) > 1:
            note(f"The command {name!r} of {' and '.join(map(repr, offers))} is left out: its name is claimed twice.")
            continue
        (offered,) = offers.values()
        try:
            _add(app, name, offered)
        except Exception as error:
            note(f"The command {name!r} of the plugin {next(iter(offers))!r} is broken: {error}")
    return app


def _add(app: typer.Typer, name: str, offered: object) -> None:
    if not callable(offered):
        raise TypeError(f"{offered!r} is neither a function nor a typer.Typer.")
    trial = typer.Typer()
    # Typer builds all commands at once, so one that it cannot build would stop the others.
    for each in (trial, app):
        if isinstance(offered, typer.Typer):
            each.add_typer(offered, name=name)
        else:
            each.command(name)(offered)
        if each is trial:
            typer.main.get_command(trial)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tsplug {tsplug.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """R's forecasts, with proof. DATA is a file, a dataset's name, or - for standard input.

    \b
    Examples:
      tsplug forecast sales.csv --horizon 12 --output forecast.csv
      tsplug backtest AirPassengers --model ets --model snaive --horizon 12
      tsplug crosscheck cmort --model "arima(order=(3,0,0), method='CSS')"

    Exits 0 on success, 1 for the verdict "differ" or a failed series, and 2 for bad input.
    """

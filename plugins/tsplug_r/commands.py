"""`tsplug port`, and `tsplug r install | status | run`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tsplug_r import environment, session

app = typer.Typer(help="Install the reference R, show its state, or run a script with it.", no_args_is_help=True)


@app.command()
def install(
    packages: Annotated[
        list[str] | None, typer.Argument(metavar="[PACKAGE]...", help="R packages to add from conda-forge.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Install again, even if it is there.")] = False,
) -> None:
    """Install R 4.5 with forecast 9.0.2 in your cache folder (about 380 MB to download), or add packages to it."""
    from tsplug_r.install import install
    from tsplug_r.packages import add, checked

    packages, say = checked(packages or ()), partial(typer.echo, err=True)
    done = install(force, say)
    typer.echo(f"R is {'now' if done else 'already'} installed in {environment.prefix()}")
    if packages:
        added = add(packages, say)
        typer.echo(f"Added {', '.join(added)}" if added else f"It already has {', '.join(packages)}")


@app.command()
def status() -> None:
    """Start R and show its versions. Exits 1 if there is no R."""
    if reason := environment.unavailable():
        typer.echo(reason)
        raise typer.Exit(1)
    typer.echo(", ".join(f"{name} {version}" for name, version in session.versions().items()))
    typer.echo(f"{'Your own' if environment.uses_own_r() else 'The reference'} R: {environment.launch().rscript}")


@app.command()
def run(
    script: Annotated[Path, typer.Argument(help="A file of R code, such as that of a cross-check.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="Passed on to the script.")] = None,
) -> None:
    """Run an R script with the R that tsplug uses."""
    raise typer.Exit(session.run_script(script, *arguments or ()).returncode)


def port(
    script: Annotated[Path, typer.Argument(help="A file of R code. It is run, as Rscript would run it.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="Passed on to the script.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a Python script, with its data in NAME.data.json."),
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the evidence as one HTML page.")] = None,
) -> None:
    """Run an R script, and reproduce its models and forecasts with tsplug's own.

    The script runs unchanged and with your rights, as under Rscript, so port only one that you trust. What it prints
    goes to standard error. Exits 1 if any answer differs from R's, and else 2 if the script stopped.

    \b
    Example:
      tsplug port analysis.R --output analysis.py --report evidence.html
    """
    from tsplug_r.porting.command import run

    raise typer.Exit(run(script, arguments or [], output, report))

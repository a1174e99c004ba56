"""`tsplug r install | status | run`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tsplug_r import environment, session

app = typer.Typer(help="Install the reference R, show its state, or run a script with it.", no_args_is_help=True)


@app.command()
def install(
    force: Annotated[bool, typer.Option("--force", help="Install again, even if it is there.")] = False,
) -> None:
    """Install R 4.5 with forecast 9.0.2 in your cache folder (about 380 MB to download)."""
    from tsplug_r.install import install

    done = install(force, say=partial(typer.echo, err=True))
    typer.echo(f"R is {'now' if done else 'already'} installed in {environment.prefix()}")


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

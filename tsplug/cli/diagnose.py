"""`tsplug diagnose`."""

from typing import Annotated

from typer import Option

from tsplug.cli import console
from tsplug.cli.options import Data, Plot, Reading, Writing
from tsplug.errors import InputError


def diagnose(
    data: Data,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="TEXT", help="Fit this model, and test its residuals too.")
    ] = None,
    *,
    reading: Reading,
    writing: Writing,
    plot: Plot = None,
) -> None:
    """Test a series for unit roots, a season and autocorrelation.

    \b
    Examples:
      tsplug diagnose sales.csv --plot sales.png
      tsplug diagnose AirPassengers --model ets
    """
    from tsplug.cli import findings
    from tsplug.cli.data import load_column
    from tsplug.cli.outputs import Outputs
    from tsplug.fitting import printing
    from tsplug.spelling.model_text import parse_model

    outputs = Outputs(writing, [data], plot=plot)
    described = None if model is None else parse_model(model)
    if reading.xreg and described is None:
        raise InputError("--xreg names the regressors of a model. Give one with --model, or leave it out.")
    loaded = load_column(data, reading)
    fit = None if described is None else described.fit(loaded.y, loaded.xreg, reading.seasons, 1)
    console.notes([] if fit is None else fit.notes)
    heading = "" if fit is None else printing.estimates(fit)
    outputs.table(findings.table(loaded.y, reading.seasons, fit), heading, layout=console.prose)
    outputs.plot(lambda figure: findings.draw(figure, loaded.y, reading.seasons, fit), height=1.5)
    outputs.deliver()

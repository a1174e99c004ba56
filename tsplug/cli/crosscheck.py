"""`tsplug crosscheck`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from tsplug.cli import console
from tsplug.cli.options import Data, Failures, Future, Many, Reading, Report, Writing, horizon_option

if TYPE_CHECKING:
    from tsplug.cli.outputs import Outputs
    from tsplug.crosschecking import CrossCheck


def crosscheck(
    data: Data,
    model: Annotated[str, Option("--model", "-m", metavar="TEXT", help="See `tsplug models`.")] = "auto_arima",
    against: Annotated[
        str | None, Option(metavar="TEXT", help="A model, or an .rds file of a fit. [default: the same model in R]")
    ] = None,
    horizon: Annotated[int | None, horizon_option("Steps to compare. [default: the regressors', else 12]")] = None,
    *,
    reading: Reading,
    future: Future = None,
    many: Many,
    writing: Writing,
    failures: Failures = None,
    report: Report = None,
    r_code: Annotated[Path | None, Option(metavar="FILE", help="Write an R script that prints R's numbers.")] = None,
) -> None:
    """Compare a model with R's, figure by figure. Exits 1 if they differ.

    \b
    Examples:
      tsplug crosscheck cmort --model "arima(order=(3,0,0), method='CSS')"
      tsplug crosscheck sales.csv -m ets --report evidence.html --r-code check.R
      tsplug crosscheck Nile -m "statsmodels.arima(order=(1,1,1))" --against "arima(order=(1,1,1))"
      tsplug crosscheck sales.csv -m ets --against fit.rds
      tsplug crosscheck shops.csv --id shop -m auto_arima -o verdicts.csv
    """
    import tsplug
    from tsplug.cli.data import Several, load, regressors_ahead
    from tsplug.cli.outputs import Outputs
    from tsplug.crosschecking.saved import names_r_file
    from tsplug.spelling.model_text import parse_model

    saved = Path(against) if against and names_r_file(against) else None
    outputs = Outputs(writing, [data, future, saved], failures=failures, report=report, r_code=r_code)
    ours, reference = parse_model(model), None if against is None or saved else parse_model(against)
    loaded = load(data, reading, many, [ours])
    if isinstance(loaded, Several):
        outputs.refuse("r_code", reason="is for one series. Leave it out.")
        if future or saved:
            option = "--future" if future else "A fit in --against"
            raise tsplug.InputError(f"{option} is for the cross-check of one series. Leave it out.")
        with console.failures_reported():
            checks = tsplug.crosscheck_many(ours, loaded.frame, h=horizon, against=reference, **loaded.roles)
        differs = _show_many(checks, outputs)
    else:
        outputs.refuse("failures", reason="is for many series. Leave it out, or pass --id or --wide.")
        ahead = None if future is None and loaded.future is None else regressors_ahead(loaded, future, reading)
        check = tsplug.crosscheck(ours, loaded.y, loaded.xreg, reading.seasons, horizon, ahead, saved or reference)
        differs = _show_one(check, outputs, r_code is not None)
    outputs.deliver()
    raise typer.Exit(int(differs))


def _show_one(check: CrossCheck, outputs: Outputs, with_code: bool) -> bool:
    evidence = {"verdict": check.verdict, "reason": check.reason, "notes": check.notes}
    evidence |= {"model": check.model.text, "reference": check.reference.text, "data_sha256": check.data_hash}
    verdict = f"Verdict: {check.verdict}. {check.reason}"
    outputs.table(check.table.reset_index(), verdict, readable=check.__repr__, envelope=evidence)
    outputs.report(check)
    if with_code:
        if check.r_code is None:
            outputs.refuse("r_code", reason="needs a model that runs in R, and neither does. Leave it out.")
        outputs.add("r_code", check.r_code or "")
    return check.verdict == "differ"


def _show_many(checks: Any, outputs: Outputs) -> bool:
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in checks.counts.items() if count)
    outputs.table(checks.verdicts, f"Verdicts: {counts}", readable=checks.__repr__)
    outputs.report(checks)
    outputs.failures(checks.failures)
    return bool(checks.counts["differ"])

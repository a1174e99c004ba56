"""The work of `tsplug port`."""

from contextlib import ExitStack
from pathlib import Path

from tsplug import InputError, toolkit
from tsplug_r import environment, session
from tsplug_r.porting.result import Port, port
from tsplug_r.porting.writing import python_script

STANDARD_ERROR = 2
DIFFERS, STOPPED = 1, 2


def run(script: Path, arguments: list[str], output: Path | None, report: Path | None) -> int:
    """The exit code."""
    session.script_path(script)
    if output is not None and output.suffix != ".py":
        raise InputError(f"--output writes a Python script, so end {output.name or 'its name'} in .py.")
    data = (output or script).with_name(f"{(output or script).stem}.data.json")
    named = {"output": output, "output's data": output and data, "report": report}
    toolkit.refuse_unwritable({option: path for option, path in named.items() if path}, [script])
    toolkit.say(f"Running {script} in R, as Rscript would ({environment.launch().rscript}).")
    result = port(script, *arguments, output=STANDARD_ERROR)
    _show(result)
    contents = {}
    if output or report:
        python, values = python_script(result, data.name)
        contents = {output: python, data: values} if output else {}
    if report:
        from tsplug_r.porting.report import page

        contents[report] = page(result, python)
    with ExitStack() as drafts:
        for path, content in contents.items():
            drafts.enter_context(toolkit.replacing(path)).write(content.encode(errors="replace"))
    for path in contents:
        toolkit.say(f"Wrote {path}")
    return DIFFERS if result.counts["differ"] else STOPPED if result.stopped else 0


def _show(result: Port) -> None:
    table = toolkit.prose(result.table) if result.steps else ""
    parts = table, "\n".join(result.remarks), "\n".join(filter(None, (result.summary, result.stopped)))
    toolkit.show("\n\n".join(filter(None, parts)))

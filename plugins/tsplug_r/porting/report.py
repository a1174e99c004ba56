"""The evidence for a port, as one page."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsplug import crosschecking, reports
from tsplug_r.porting.result import VERDICTS, Line, Port

MOST_SECTIONS = 200
MOST_SCRIPT_CHARACTERS = 200_000
FIGURES = ["figure", "tsplug", "R", "difference", "tolerance", "within"]


def page(port: Port, python: str) -> str:
    """HTML that needs no other file and runs no script. `python` is the ported script."""
    counts = port.counts
    is_whole = not (port.stopped or counts["not-ported"] or counts["unchecked"]) and bool(port.steps)
    return reports.rendered(
        Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
        title=f"Port of {port.script.name}",
        outcome="differ" if counts["differ"] else "agree" if is_whole else "",
        port=port,
        facts={"Script": port.script.name, "SHA-256": hashlib.sha256(port.source).hexdigest(), **port.versions},
        notes=port.remarks,
        calls=reports.table(port.table),
        sections=[_section(line) for line in port.lines if line.worst.judgement.comparison][:MOST_SECTIONS],
        most_sections=MOST_SECTIONS,
        tolerances=crosschecking.TOLERANCES,
        verdicts=VERDICTS,
        scripts={"The R script": port.source.decode(errors="replace"), "The Python script": python},
        most_characters=MOST_SCRIPT_CHARACTERS,
    )


def _section(line: Line) -> dict[str, Any]:
    step = line.worst
    comparison, level = step.judgement.comparison, step.judgement.level
    assert comparison is not None
    rows = [
        [name.replace("95[", f"{level:g}["), *map(_spelt, values, (10, 10, 2, 2), strict=True), within]
        for name, *values, within in comparison.rows(brief=("residuals", "mean", "lower95", "upper95"))
        if within is not None
    ]
    figures = reports.table(pd.DataFrame(rows, columns=FIGURES))._replace(numeric=[False, *[True] * 4, False])
    facts = {"tsplug": step.spelling, "tsplug's fit": comparison.ours.label, "R's fit": comparison.reference.label}
    if len(line.steps) > 1:
        facts["Shown"] = f"Call {line.steps.index(step) + 1:,} of {len(line.steps):,}, the first with the worst verdict"
    return {
        "line": line,
        "step": step,
        "facts": {name: text for name, text in facts.items() if text},
        "figures": figures,
    }


def _spelt(value: float, digits: int) -> str:
    return "" if np.isnan(value) else f"{value:.{digits}g}"

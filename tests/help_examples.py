"""The examples on the help pages of forecast's models, taken from the installed package, and checks of a port."""

import json
import os
import re
import subprocess
import sys

import numpy as np

import tsplug_r
from tsplug_r.porting.writing import python_script

EXTRACT = """function(topics, folder, slow) {
  pages <- tools::Rd_db("forecast")
  for (topic in topics) {
    file <- file.path(folder, paste0(topic, ".R"))
    file.create(file)  # a page may have no example
    tools::Rd2ex(pages[[paste0(topic, ".Rd")]], file, commentDontrun = !slow, commentDonttest = !slow)
    writeLines(c("library(forecast); pdf(NULL); set.seed(1)", readLines(file)), file)
  }
}"""
RUN = """
import json, runpy, sys, tsplug
variables = runpy.run_path(sys.argv[1])
def numbers(value):
    return [each.to_frame().to_dict("list") for each in (value if isinstance(value, list) else [value])]
def is_forecast(value):
    return isinstance(value[0] if isinstance(value, list) else value, tsplug.Forecast)
found = {name: numbers(value) for name, value in variables.items() if name != "each" and is_forecast(value)}
print(json.dumps(found), file=open(sys.argv[2], "w"))
"""


def write_examples(topics, folder, slow=False):
    """`slow` takes in the parts that R's own checks leave out."""
    tsplug_r.call(EXTRACT, topics=list(topics), folder=str(folder), slow=slow)
    return [folder / f"{topic}.R" for topic in topics]


def mentions(script, functions):
    """The line and the name of each call of `functions` in the text, which tells what a port must find."""
    call = re.compile(rf"(?<![\w.$])({'|'.join(map(re.escape, functions))})\(")
    lines = enumerate(script.read_text().splitlines(), 1)
    return {(number, name) for number, line in lines for name in call.findall(line.partition("#")[0])}


def forecasts_without_r(port, folder):
    """Runs the written script in a new process with no R, and gives its forecasts by variable."""
    script, found = folder / f"{port.script.stem}_ported.py", folder / "found.json"
    for path, text in zip((script, folder / "ported.json"), python_script(port, "ported.json"), strict=True):
        path.write_text(text, encoding="utf-8")
    no_r = os.environ | {"TSPLUG_R_PREFIX": str(folder / "absent"), "TSPLUG_R": "reference"}
    subprocess.run([sys.executable, "-c", RUN, script, found], env=no_r, check=True, stdout=subprocess.DEVNULL)
    return json.loads(found.read_text())


def unreproduced(port, found):
    """The places of the forecasts that agreed with R's, but that the written script does not give."""
    given = [each for forecasts in found.values() for each in forecasts]

    def is_given(step):
        parts, level = step.judgement.comparison.parts, step.judgement.level
        columns = {"mean": "mean", "lower95": f"lower_{level:g}", "upper95": f"upper_{level:g}"}
        judged = {name: parts[kind] for kind, name in columns.items() if kind in parts}
        judged = {name: part for name, part in judged.items() if not np.isnan(part.tolerance).all()}
        return any(all(_fits(each.get(name, ()), part) for name, part in judged.items()) for each in given)

    agreed = [step for step in port.steps if step.forecasting and step.judgement.verdict == "agree"]
    return [str(step.place) for step in agreed if not is_given(step)]


def _fits(values, part):
    is_alike = len(values) == part.reference.size
    return is_alike and not part._replace(ours=np.reshape(values, part.reference.shape)).missed().any()

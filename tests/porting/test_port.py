"""`tsplug port`, on live R. Each script is run once."""

import ast
import os
import signal
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

import tsplug
import tsplug_r
from help_examples import forecasts_without_r, mentions, unreproduced, write_examples
from tsplug.cli import main
from tsplug_r.porting import port

pytestmark = pytest.mark.live_r

# A comment gives the calls that are expected on its line, and their verdict if that is not "agree".
STYLES = r"""
suppressMessages(library(forecast)); pdf(NULL); rm(list = ls())
air <- window(AirPassengers, end = c(1958, 12)); air[30] <- NA
fit <- Arima(air, c(0, 1, 1), seas = c(0, 1, 1), lam = 0)  # Arima
fc <- forecast(fit, 12, lev = c(0.5, 0.9), biasadj = TRUE)  # forecast
later <- Arima(window(AirPassengers, start = 1955), model = fit)  # Arima
forecast(later, h = 2)  # forecast
for (p in 0:2) {
  m <- forecast::Arima(lh, order = c(p, 0, 0))  # Arima*3
  f <- forecast(m, p + 1)  # forecast*3
  f <- forecast(m, p + 1)  # forecast*3
}
smooth <- function(y, ...) ets(y, "AAN", ...)  # ets*2
fits <- lapply(list(Nile, airmiles), smooth, damped = TRUE)
autos <- sapply(list(Nile, WWWusage), auto.arima)  # auto.arima*2
piped <- USAccDeaths %>%
  ets(model = "ANA") %>%  # ets
  forecast(h = 4)  # forecast
again <- ets(window(USAccDeaths, start = 1974), model = piped$model)  # ets
kept <- ets(Nile[1:60], model = fits[[1]], use.initial.values = TRUE) |> forecast(3)  # ets forecast
predict(arima(LakeHuron, c(2, 0, 0), xreg = time(LakeHuron) - 1920), n.ahead = 3, newxreg = 53:55)  # arima predict
X <- cbind(sar1 = 1:48, `a "b"` = sin(1:48))
forecast(do.call("Arima", list(lh, xreg = X, fixed = c(NA, 0, NA))), xreg = X[1:2, ])  # Arima forecast
forecast(Nile, h = 3)  # forecast
forecast(stl(USAccDeaths, "per", robust = TRUE), method = "naive", h = 3)  # forecast
stlf(msts(taylor[1:700], c(48, 336)), h = 3, method = "rwdrift")  # stlf
set.seed(7); naive(Nile, h = 3, bootstrap = TRUE, npaths = 50)  # naive
set.seed(8); forecast(ets(WWWusage, "MMN"), 3, npaths = 50)  # ets forecast
set.seed(9); net <- nnetar(lynx, 2, repeats = 2, maxit = 5)  # nnetar
forecast(net, 2)  # forecast
nnetar(lynx, 1, repeats = 2, maxit = 5)  # nnetar:unchecked
set.seed(3); bag <- baggedETS(Nile, bld.mbb.bootstrap(Nile, 3), model = "ANN")  # baggedETS
forecast(bag, 2)  # forecast
set.seed(4); bag <- baggedModel(Nile, bld.mbb.bootstrap(Nile, 2), fn = ets, model = "ANN")  # baggedModel
line <- tslm(ldeaths ~ trend + fourier(ldeaths, 2), lambda = 0)  # tslm
forecast(line, data.frame(fourier(ldeaths, 2, 300)))  # forecast
forecast(tslm(log(ldeaths) ~ trend + I(trend^2) + season), h = 3)  # tslm forecast
predict(HoltWinters(co2, 0.5, 0.01, 0.5), 3, prediction.interval = TRUE, level = 0.8)  # HoltWinters predict
astsa::sarima.for(WWWusage, 3, 1, 1, 1, plot = FALSE)  # sarima.for
drifting <- Arima(Nile, c(0, 1, 1), include.drift = TRUE, lambda = "auto")  # Arima
forecast(Arima(window(Nile, 1900), model = drifting), 2, lambda = drifting$lambda)  # Arima forecast:r-fails
forecast.ets(ets(msts(co2[1:40], c(4, 12), ts.frequency = 4), "ANA"), 2)  # ets forecast.ets
errors <- tsCV(Nile, rwf, drift = TRUE)  # tsCV:not-ported
odd <- arima(lh, c(1, 0, 0), optim.method = "CG")  # arima:not-ported
predict(odd)  # predict:not-ported
try(ets(Nile, "XYZ"), silent = TRUE)  # ets:not-ported
changed <- fit; changed$coef[1] <- 0
forecast(changed)  # forecast:not-ported
forked <- parallel::mclapply(1:2, function(q) arima(lh, c(0, 0, q)), mc.cores = 2)  # arima*2
predict(forked[[2]])  # predict
source("helper.R"); helper(Nile)
if (sys.nframe() == 0) cat(commandArgs(TRUE), fit$series, deparse(fit$call)[1], "\n")
"""


def ported(folder, text, *arguments):
    (folder / "script.R").write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch, (folder / "printed.txt").open("w") as printed:
        patch.chdir(folder)
        return port("script.R", *arguments, output=printed)


def command(capfd, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["port", *map(str, arguments)])
    return ended.value.code, *capfd.readouterr()


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("styles")
    (folder / "helper.R").write_text("helper <- function(y) {\n  meanf(y, 2)\n}\n")
    return ported(folder, STYLES, "an argument")


def test_each_call_is_found_on_its_line_with_its_verdict(styles):
    expected = {("helper.R:2", "meanf", 1, "agree")}
    for number, line in enumerate(STYLES.splitlines(), 1):
        for call in line.partition("  # ")[2].split():
            name, _, verdict = call.partition(":")
            name, _, count = name.partition("*")
            expected.add((str(number), name, int(count or 1), verdict or "agree"))
    assert set(styles.table.drop(columns="tsplug").itertuples(index=False, name=None)) == expected, styles.remarks
    assert styles.stopped is None
    assert any("cannot reproduce optim.method = 'CG'" in remark for remark in styles.remarks)
    assert not any("not compared" in remark for remark in styles.remarks)


def test_the_script_prints_what_it_prints_under_rscript(styles):
    folder = styles.script.parent
    plain = tsplug_r.run_script("script.R", "an argument", cwd=folder, output=subprocess.PIPE).stdout
    printed = (folder / "printed.txt").read_text()
    assert "an argument air Arima(y = air" in printed
    # The unseeded network has other weights each time.
    assert [each for each in printed.splitlines() if "sigma^2" not in each][-40:] == [
        each for each in plain.splitlines() if "sigma^2" not in each and "Registered" not in each
    ][-40:]


def test_the_written_script_gives_the_forecasts_with_no_r(styles, tmp_path):
    found = forecasts_without_r(styles, tmp_path)
    assert {"fc", "piped", "kept"} <= set(found)
    assert list(found["fc"][0]) == ["mean", "lower_50", "upper_50", "lower_90", "upper_90"]
    assert unreproduced(styles, found) == []
    found["fc"][0]["mean"][3] *= 1.001
    assert unreproduced(styles, found) == ["5"]


def test_the_examples_of_the_help_pages(tmp_path):
    topics = "Arima auto.arima ets ses forecast.rw_model forecast.mean_model forecast.stl forecast.theta_model tslm"
    pages = write_examples([*topics.split(), "forecast.HoltWinters", "forecast.ts", "nnetar"], tmp_path)
    # Drawing takes most of their time.
    no_plots = "plot <- lines <- autoplot <- function(x, ...) invisible(force(x))\n"
    result = ported(tmp_path, no_plots + "".join(page.read_text() for page in pages))
    assert result.stopped is None
    assert {(step.place.line, step.function) for step in result.steps} == mentions(
        result.script, [*tsplug.spelling.r_functions(), "forecast"]
    )
    assert result.counts["agree"] > 30
    assert not result.counts["differ"]
    assert unreproduced(result, forecasts_without_r(result, tmp_path)) == []


def test_a_wrong_answer_is_differ_and_exits_1(tmp_path, capfd):
    """The script swaps one of the package's own methods, so R's forecast is no longer that of the model."""
    (tmp_path / "s.R").write_text(
        "suppressMessages(library(forecast))\n"
        "forecast.mean_model <- function(object, ...) {\n"
        "  fc <- forecast:::forecast.mean_model(object, ...); fc$mean[2] <- fc$mean[2] + 1; fc }\n"
        "fc <- forecast(mean_model(Nile))\n"
    )
    code, shown, said = command(capfd, tmp_path / "s.R")
    assert code == 1
    assert "Line 4, forecast: differ: Out of tolerance: mean[2]" in shown
    assert "as Rscript would" in said


def test_a_script_that_stops_is_reported_so_far_and_its_text_stays_text(tmp_path, capfd):
    nasty = "</pre><script>alert(1)</script>\u2028import os\x0c\x1b[31m"
    script = tmp_path / 'a""" b.R'
    script.write_text(
        f"`print` <- cbind(`{nasty}` = 1:48); data <- lh\n"
        f"import <- predict(arima(data, xreg = print), 1, 49)  # {nasty}\n"
        "library(notThere)\nnever parsed(\n",
        encoding="utf-8",
    )
    code, shown, _ = command(capfd, script, "-o", tmp_path / "out.py", "--report", tmp_path / "out.html")
    assert code == 2
    assert "2 calls: 2 agree." in shown
    assert "stopped at line 3" in shown
    assert "run: tsplug r install notThere" in shown
    tree = ast.parse((tmp_path / "out.py").read_text(encoding="utf-8"))
    assert [node.names[0].name for node in ast.walk(tree) if isinstance(node, ast.Import)] == ["json", "tsplug"]
    assert [node.targets[0].id for node in tree.body if isinstance(node, ast.Assign)] == (
        ["data", "y", "xreg", "newxreg", "fit", "forecast"]
    )
    page = BeautifulSoup((tmp_path / "out.html").read_text(encoding="utf-8"), "html.parser")
    assert not page.find("script")
    assert "<script>alert(1)</script>" in page.get_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--report", "s.R"], "would overwrite an input"), (["-o", "s.txt"], "in .py"), (["-o", "no/s.py"], "no folder")],
)
def test_a_bad_output_is_refused_before_the_script_runs(tmp_path, capfd, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.R").write_text("file.create('ran')")
    code, _, said = command(capfd, "s.R", *options)
    assert (code, [each.name for each in tmp_path.iterdir()]) == (2, ["s.R"])
    assert message in said


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("blow", ["SIGKILL", "SIGINT"])
def test_a_port_that_is_killed_leaves_no_output_and_no_r(blow, tmp_path):
    (tmp_path / "s.R").write_text(
        "fit <- arima(lh, c(1, 0, 0))\n"
        "busy <- function() repeat tryCatch(Sys.sleep(1), interrupt = identity)\n"
        "child <- parallel::mcparallel(busy()); message('half-way ', Sys.getpid()); busy()\n"
    )
    (tmp_path / "s.py").write_text("earlier")
    (scratch := tmp_path / "scratch").mkdir()
    # A job in the background inherits SIG_IGN.
    program = "import signal, tsplug.cli; signal.signal(signal.SIGINT, signal.default_int_handler); tsplug.cli.main()"
    line = [sys.executable, "-c", program, "port", "s.R", "-o", "s.py", "--report", "s.html"]
    with subprocess.Popen(line, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as job:
        r = int(next(each for each in job.stderr if each.startswith(b"half-way")).split()[1])
        job.send_signal(signal.Signals[blow])
        try:
            said = job.communicate(timeout=30)[1]  # the pipe stays open while R or its child lives
        except subprocess.TimeoutExpired:
            os.killpg(r, signal.SIGKILL)
            raise
    assert job.returncode == {"SIGKILL": -9, "SIGINT": 130}[blow] and b"Traceback" not in said
    assert sorted(each.name for each in tmp_path.iterdir()) == ["s.R", "s.py", "scratch"]
    assert (tmp_path / "s.py").read_text() == "earlier" and not list(scratch.glob("tsplug*"))

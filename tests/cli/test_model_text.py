import os

import pytest

import tsplug
from damaged_text import assert_model_or_input_error
from tsplug.spelling.model_text import parse_model

ROUNDS = int(os.environ.get("TSPLUG_FUZZ_ROUNDS", 400))
TEXTS = [
    "arima(order=(1, 1, 1), seasonal=[0, 1, 1], fixed={'ar1': -0.5}, method='ML', box_cox=None)",
    "auto_arima(max_p=3, stepwise=False)",
    "ets(components='MAM', damped=True, alpha=0.5)",
    "r.arima(order=(3, 0, 0))",
    "on_residuals(first=tslm(), second=arima(order=(2, 0, 0)))",
    "transformed(model=naive(), transforms=[log(), difference()])",
    "sklearn.knn(width=12)",
]
PIECES = [*"()[]{},=:'\"-*.#\\\n\0 0", "", "None", "True", "1e999", "9" * 5000, "1j", "b'x'", "...", "{1}", "()", "[]"]
PIECES += ["{}", "naive()", "log()", "'x'", "f'{1}'", "\ud800", "(" * 300, "-" * 3000, "0x" + "f" * 5000, "9" * 400]


def test_the_text_gives_the_same_model_as_python():
    assert parse_model(" arima(order=(0,1,1), fixed={'ma1': -.5},) ") == tsplug.model(
        "arima", order=(0, 1, 1), fixed={"ma1": -0.5}
    )
    assert parse_model("ets") == parse_model("ets()") == tsplug.model("ets")


@pytest.mark.parametrize("text", TEXTS)
def test_a_models_own_text_reads_back(text):
    model = parse_model(text)
    assert parse_model(model.text) == model


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arima(order=c(0,1,1), box_cox=0)", r"as a tuple here: \(0, 1, 1\)"),
        ("arima(include_mean=FALSE)", "Write FALSE as False"),
        ("arima(include.mean=False)", "all in tsplug's spelling, or all in R's"),
        ("arima(lambda=0)", "Unknown arima argument 'lambda'"),
        ("arima(method=CSS)", "Text needs quotes"),
        ("arima(0,1,1)", "needs its name"),
        ("arima(ordr=(0,1,1))", "Did you mean 'order'"),
        ("arima(order=(0,1,1)", "never closed"),
        ("arima(period=2, period=3)", "twice"),
        ("arima(period=9**9**9)", "not a plain value"),
        ("arima(" + " " * 10_000 + ")", "the limit is 10,000"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(tsplug.InputError, match=message):
        parse_model(text)


@pytest.mark.parametrize("form", ["arima(period={})", "arima(); {}", "arima() or {}", "arima(**{})", "{}"])
def test_nothing_in_the_text_runs(form, tmp_path):
    with pytest.raises(tsplug.InputError):
        parse_model(form.format(f"open({str(tmp_path / 'ran')!r}, mode='w')"))
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sample", TEXTS)
def test_damaged_text_gives_a_model_or_an_input_error(sample):
    assert_model_or_input_error(parse_model, sample, PIECES, ROUNDS)

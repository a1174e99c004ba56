"""A report is one page that needs no other file, and in which users' text stays text."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tsplug
from toys import Average
from tsplug import reports

NAME = '"><script>alert(1)</script> & $x$ 東京'
Y = tsplug.dataset("USAccDeaths").rename(NAME)
WIDE = pd.DataFrame({NAME: Y, "empty": np.nan})
NAIVE, DRIFT = tsplug.model("naive"), tsplug.model("drift")

RESULTS = {
    "forecast": lambda: NAIVE.fit(Y).forecast(3),
    "forecast of two targets": lambda: Average().fit(WIDE.fillna(1)).forecast(2),
    "forecast from one value": lambda: NAIVE.fit(Y.iloc[:1]).forecast(1),
    "backtest": lambda: tsplug.backtest({NAME: NAIVE, "drift": DRIFT}, Y, 2, folds=3),
    "crosscheck": lambda: tsplug.crosscheck(NAIVE, Y, against=DRIFT),
    "many forecasts": lambda: tsplug.forecast_many(NAIVE, WIDE, 2),
    "many backtests": lambda: tsplug.backtest_many({NAME: NAIVE}, WIDE, 2, folds=2),
    "many crosschecks": lambda: tsplug.crosscheck_many(NAIVE, WIDE, against=DRIFT),
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


@pytest.mark.filterwarnings("ignore:.*failures")
@pytest.mark.parametrize("kind", RESULTS)
def test_a_page_stands_alone_and_escapes_names(kind, tmp_path):
    reports.write(RESULTS[kind](), path := tmp_path / "report.html")
    page = Page(path.read_text("utf-8"))
    assert not page.tags & {"script", "link", "iframe"}
    assert any(NAME in text for text in page.texts)
    assert bool(page.addresses) == ("crosscheck" not in kind)
    for address in page.addresses:
        picture = ElementTree.fromstring(base64.b64decode(address.removeprefix("data:image/svg+xml;base64,")))
        assert not picture.findall(".//{*}script")


def test_a_forecasts_page_holds_its_numbers():
    texts = Page(reports.page(tsplug.model("snaive").fit(Y).forecast(2))).texts
    assert texts[texts.index("1979.083") + 1] == f"{Y.iloc[-11]:.2f}"


def test_a_crosschecks_page_is_evidence():
    check = RESULTS["crosscheck"]()
    texts = Page(reports.page(check)).texts
    assert {"Verdict: differ", check.data_hash, *check.versions.values(), *check.tolerances.values()} <= set(texts)
    for figure, row in check.table.dropna(subset=["ours", "reference"]).iterrows():
        shown = texts[texts.index(figure) + 1 :][:2]
        np.testing.assert_allclose([float(each) for each in shown], row[["ours", "reference"]].tolist(), rtol=1e-9)


def test_only_a_result_has_a_report():
    with pytest.raises(tsplug.InputError, match="not of a Series"):
        reports.page(Y)


def test_the_page_of_many_forecasts_opens_with_the_total_and_groups_the_failures():
    days, level = pd.date_range("2024-01-01", periods=42), np.ones(42)
    series = {"small": level, "large": 100 * level, "falling": 42.0 - np.arange(42), "stopped": level[:30]}
    table = {name: pd.Series(values, days[: len(values)]) for name, values in series.items()}
    with pytest.warns(UserWarning, match="2 of 6 series failed"):
        result = tsplug.forecast_many(DRIFT, table | {f"new {k}": table["small"][-1:] for k in (1, 2)}, 7)
    summary = result.summary().set_index("id")
    assert summary.loc["large"].tolist() == [700, 700, pytest.approx(100 * 700 / 735), ""]
    assert summary.loc["falling", "recent"] == 7 * 7.5 and "below zero" in summary.loc["falling", "attention"]
    assert summary.loc["stopped", "attention"] == "its data end before the table's"
    past, ahead, count = result.summed(3)
    assert (past.tolist(), ahead.iloc[:2].tolist(), count) == ([104, 103, 102], [101, 100], 3)
    assert past.index[-1] == days[-1]
    texts = Page(reports.page(result)).texts
    order = ["The largest series", "large", "small", "Series that need attention", "new 1; new 2", "Forecasts"]
    assert sorted(order, key=texts.index) == order and any(text.startswith("686, over the 3 series") for text in texts)


def test_a_page_is_made_when_every_series_fails():
    with pytest.warns(UserWarning, match="1 of 1 series failed"):
        assert "missing in every row" in reports.page(tsplug.forecast_many(NAIVE, WIDE[["empty"]], 2))

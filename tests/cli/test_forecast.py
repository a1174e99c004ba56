import io
import json
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import tsplug

AIR = tsplug.dataset("AirPassengers")
AIRLINE = "arima(order=(0,1,1), seasonal=(0,1,1))"
REGRESSION = "-m 'tslm(trend=False, season=False)' --format csv"


def airline():
    return tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1)).fit(AIR)


def test_the_default_is_auto_dated_after_the_data(run):
    table = run("forecast air.csv --horizon 12 --format csv").table
    assert list(table) == ["time", "mean", "lower_80", "upper_80", "lower_95", "upper_95"]
    assert table["time"].tolist() == [f"1961-{month:02}-01" for month in range(1, 13)]
    np.testing.assert_allclose(table.iloc[:, 1:], tsplug.model("auto").fit(AIR).forecast(12).to_frame())


@pytest.mark.live_r
def test_auto_arimas_forecast_is_rs(run):
    ours, rs = (
        run(f"forecast air.csv -h 12 --format csv -m {model}").table for model in ("auto_arima", "r.auto_arima")
    )
    pd.testing.assert_frame_equal(ours, rs, rtol=0, atol=1e-3 * (rs["upper_95"] - rs["mean"]).min())


def test_a_reader_gets_the_fit_and_a_rounded_table(run):
    result = run(f"forecast air.csv -m '{AIRLINE}' -h 1 --level 90%")
    assert result.out.startswith("ARIMA(0,1,1)(0,1,1)[12]\n")
    expected = airline().forecast(1, level=90).to_frame().iloc[0]
    assert result.out.split()[-8:] == ["time", *expected.index, "1961-01-01", *(f"{each:.3f}" for each in expected)]


def test_standard_input_with_notes_kept_off_standard_output(run, monkeypatch):
    piped = "Monat;Menge\n2024-01;1,5\n2024-02;2,5\n2024-04;3,5\n2024-05;4,5\n".encode("utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    result = run("forecast - -m naive -h 1 --format json")
    assert [(row["time"], row["mean"]) for row in json.loads(result.out)] == [("2024-06-01", 4.5)]
    assert "Note: 1 time has no row" in result.err


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_an_output_file_reads_back(run, suffix):
    assert run(f"forecast air.csv -m '{AIRLINE}' -h 5 -o out.{suffix}").code == 0
    written = tsplug.read(f"out.{suffix}")
    np.testing.assert_allclose(written, airline().forecast(5).to_frame(), rtol=1e-15)
    assert written.index[0] == pd.Timestamp("1961-01-01")


def test_regressors_ahead_come_from_the_last_rows_or_from_a_file(run):
    sales = pd.read_csv("sales.csv")
    sales.assign(units=sales["units"][:30]).to_csv("open.csv", index=False)
    sales[:30].to_csv("past.csv", index=False)
    sales[["price", "month"]][::-1].to_csv("plan.csv", index=False)
    sales[["price"]][30:].to_csv("untimed.csv", index=False)
    for source in ("open.csv", "past.csv --future plan.csv", "past.csv --future untimed.csv"):
        np.testing.assert_allclose(
            run(f"forecast {source} --xreg PRICE {REGRESSION}").table["mean"], sales["units"][30:]
        )


def test_a_saved_fit_forecasts_again_and_after_new_data(run):
    first = run(f"forecast air.csv -m '{AIRLINE}' -h 3 --save air.tsplug --format csv")
    assert run("forecast --load air.tsplug --format csv").out == first.out
    pd.read_csv("air.csv")[:100].assign(other=1).to_csv("earlier.csv", index=False)
    table = run("forecast earlier.csv --load air.tsplug --replace --format csv").table
    np.testing.assert_allclose(table["mean"], airline().apply(AIR.iloc[:100]).forecast(3).mean)
    assert table["time"][0] == "1957-05-01"


@pytest.mark.parametrize("columns", [["Month", "Passengers"], ["Passengers"]], ids=["dated", "with no times"])
def test_newer_rows_join_the_saved_history(run, columns):
    air = pd.read_csv("air.csv")[columns]
    for name, part in {"old": air[:130], "newer": air[130:], "all": air}.items():
        part.to_csv(f"{name}.csv", index=False)
    run("forecast old.csv -m tslm --frequency 12 -h 3 --save old.tsplug")
    model = tsplug.model("tslm")
    for name in ("newer", "all"):
        result = run(f"forecast {name}.csv --load old.tsplug --format csv")
        np.testing.assert_allclose(result.table["mean"], model.fit(AIR.iloc[:130]).apply(AIR).forecast(3).mean)
        assert "gained 14 rows and had 0 revised" in result.err
    refitted = run("forecast newer.csv --load old.tsplug --refit --format csv").table
    np.testing.assert_allclose(refitted["mean"], model.fit(AIR).forecast(3).mean)


def test_a_text_column_is_a_factor_in_every_file(run):
    sales = pd.read_csv("sales.csv").assign(sky=["sun", "rain", "fog", "sun"] * 9)
    sales["units"] += 20 * (sales["sky"] == "sun")
    for name, part in {"old": sales[:28], "new": sales[28:34], "plan": sales[34:].drop(columns="units")}.items():
        part.to_csv(f"{name}.csv", index=False)
    sales[34:][["sky", "price"]].to_csv("untimed.csv", index=False)
    table = run(f"forecast old.csv --xreg price,sky --future new.csv --save old.tsplug {REGRESSION}").table
    np.testing.assert_allclose(table["mean"], sales["units"][28:34])
    for plan in ("plan", "untimed"):
        table = run(f"forecast new.csv --load old.tsplug --future {plan}.csv --format csv").table
        np.testing.assert_allclose(table["mean"], sales["units"][34:])


def test_quantiles_totals_and_paths_are_the_librarys(run):
    line = f"forecast air.csv -m '{AIRLINE}' -h 3 --bootstrap --floor 440 --seed 7 --format csv"
    forecast = airline().forecast(3, bootstrap=True, floor=440, seed=7)
    table = run(f"{line} --quantiles 0.1,0.99").table
    assert list(table)[-2:] == ["quantile_0.1", "quantile_0.99"]
    np.testing.assert_allclose(table.iloc[:, 1:], forecast.to_frame().join(forecast.quantiles([0.1, 0.99])))
    assert run(f"{line} --total").table.iloc[0].to_dict() == pytest.approx(forecast.total().to_dict())
    paths = run(f"{line} --paths 4").table.set_index("time")
    np.testing.assert_allclose(paths, airline().simulate(3, paths=4, seed=7, bootstrap=True, floor=440))


@pytest.mark.parametrize("data", ["air.csv -m naive", "shops.csv --id shop -m naive", "sales.csv -m statsmodels.var"])
@pytest.mark.parametrize("shown", ["--quantiles 0.5", "--total", "--paths 2"])
def test_each_table_suits_each_format(run, data, shown):
    line = f"forecast {data} -h 2 {shown}"
    expected = run(f"{line} --format csv").table
    assert set(expected) < set(run(line).out.split())
    workbook = partial(pd.read_excel, engine="openpyxl")
    for suffix, read in {"json": pd.read_json, "parquet": pd.read_parquet, "xlsx": workbook}.items():
        assert run(f"{line} -o out.{suffix}").code == 0
        np.testing.assert_allclose(read(f"out.{suffix}").iloc[:, -1], expected.iloc[:, -1])


def test_each_of_many_series_has_the_distribution_that_it_has_alone(run):
    pd.read_csv("shops.csv").query("shop == 'north'").drop(columns="shop").to_csv("north.csv", index=False)
    for shown in ("--quantiles 0.95,0.5", "--total"):
        options = f"-m drift -h 3 --bootstrap --floor 170 --seed 3 {shown} --format csv"
        many = run(f"forecast shops.csv --id shop {options}").table.set_index("shop")
        alone = run(f"forecast north.csv {options}").table
        pd.testing.assert_frame_equal(many.loc[["north"]].reset_index(drop=True), alone, check_dtype=False)


def test_the_saved_fits_of_many_series_take_newer_rows(run):
    sales = pd.read_csv("sales.csv").assign(sky=["sun", "rain", "fog", "sun"] * 9)
    both = pd.concat([sales.assign(shop=7), sales.assign(shop=8, units=2 * sales["units"])])
    for name, part in {"old": both.index < 28, "new": both.index.isin(range(28, 33))}.items():
        both[part].to_csv(f"{name}.csv", index=False)
    both[both.index >= 28].drop(columns="units").to_csv("plan.csv", index=False)
    assert (
        run(f"forecast old.csv --id shop --xreg price,sky --future plan.csv --save cli.tsplug {REGRESSION}").code == 0
    )
    old, model = pd.read_csv("old.csv", parse_dates=["month"]), tsplug.model("tslm", trend=False, season=False)
    tsplug.fit_many(model, old, id="shop", value="units", xreg=["price", "sky"]).save("python.tsplug")
    for saved in ("cli", "python"):
        table = run(f"forecast new.csv --load {saved}.tsplug --future plan.csv --format csv").table
        np.testing.assert_allclose(table["mean"], both["units"][both.index >= 33])


def test_the_saved_fits_of_a_wide_table_take_newer_rows(run):
    sales = pd.read_csv("sales.csv")
    sales[:33].to_csv("old.csv", index=False)
    sales[33:].to_csv("new.csv", index=False)
    run("forecast old.csv --wide -m snaive -h 12 --save old.tsplug")
    expected = run("forecast sales.csv --wide -m snaive -h 12 --format csv").table
    pd.testing.assert_frame_equal(run("forecast new.csv --load old.tsplug --refit --format csv").table, expected)


@pytest.mark.parametrize("many", ["", "--id shop"])
def test_future_names_the_regressors(run, many):
    sales = pd.read_csv("sales.csv").assign(**{"shop": "a"} if many else {})
    sales[:30].to_csv("past.csv", index=False)
    sales[30:].assign(units=None).to_csv("plan.csv", index=False)
    result = run(f"forecast past.csv {many} --future plan.csv {REGRESSION}")
    np.testing.assert_allclose(result.table["mean"], sales["units"][30:])
    assert "columns of --future: 'price'." in result.err


def test_a_workbook_of_many_forecasts_has_a_wide_sheet(run):
    run("forecast shops.csv --id shop -m naive -h 2 -o out.xlsx")
    long, wide = pd.read_excel("out.xlsx", sheet_name=None, engine="calamine").values()
    assert list(wide) == ["shop", "1951-07-01", "1951-08-01", "1955-09-01", "1955-10-01"]
    assert wide["shop"].tolist() == ["=1+1", "north"]
    assert wide.set_index("shop").stack().dropna().tolist() == long["mean"].tolist()


def test_a_folder_of_parquet_files_is_forecast_as_one_file_is(run):
    Path("parts").mkdir()
    shops = pd.read_csv("shops.csv", parse_dates=["Month"])
    for part in range(2):
        shops[part::2].to_parquet(f"parts/{part}.parquet", index=False)
    found, expected = (run(f"forecast {each} --id shop -m drift -h 2 --format csv") for each in ("parts", "shops.csv"))
    pd.testing.assert_frame_equal(found.table, expected.table)


def test_several_seasons(run):
    run("forecast air.csv -m naive --frequency 4,12 --save air.tsplug")
    assert tsplug.load("air.tsplug").periods == (4, 12)


def test_absent_rows_may_be_zeros(run):
    Path("slow.csv").write_text("item,year,y\n" + "".join(f"a,{2001 + k},4\n" for k in (0, 1, 2, 4, 5, 7)))
    line = "forecast slow.csv --id item -m mean -h 1 --format csv --absent"
    assert [run(f"{line} {absent}").table["mean"].item() for absent in ("zero", "missing")] == [3, 4]


@pytest.mark.parametrize("option", ["-o", "--report", "--save"])
def test_no_output_overwrites_the_input_under_another_name(run, monkeypatch, option):
    before = Path("air.csv").read_bytes()
    Path("soft.csv").symlink_to("air.csv")
    Path("hard.csv").hardlink_to("air.csv")
    for data, name in product(["-", "air.csv"], ["air.csv", "soft.csv", "hard.csv"]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(before)))
        assert "would overwrite" in run(f"forecast {data} -m naive {option} {name}").err
    assert run(f"forecast - -m naive {option} sales.csv").code == 0
    assert Path("air.csv").read_bytes() == before


def test_each_of_many_series_continues_its_own_dates(run):
    table = run("forecast shops.csv --id shop -m naive -h 1 --format csv").table
    assert table.iloc[:, :3].values.tolist() == [["'=1+1", "1955-09-01", 347], ["north", "1951-07-01", 178]]
    wide = run("forecast sales.csv --wide -m naive -h 1 --format csv").table
    assert wide.iloc[:, :3].values.tolist() == [["units", "1952-01-01", 100], ["price", "1952-01-01", 0]]


def test_many_series_with_regressors(run):
    sales = pd.read_csv("sales.csv")
    both = pd.concat([sales.assign(shop="a"), sales.assign(shop="b", units=2 * sales["units"])])
    both[both.index < 30].to_csv("past.csv", index=False)
    both[both.index >= 30].drop(columns="units").to_csv("own.csv", index=False)
    sales[30:].drop(columns="units").to_csv("common.csv", index=False)
    for plan in ("own.csv", "common.csv"):
        table = run(f"forecast past.csv --id shop --xreg price --future {plan} {REGRESSION}").table
        np.testing.assert_allclose(table["mean"], both["units"][both.index >= 30])


def test_jobs_and_a_cluster_change_no_digit(run):
    from distributed import LocalCluster

    line = f"forecast shops.csv --id shop -m '{AIRLINE}' -h 3 --format csv"
    alone = run(line).table
    pd.testing.assert_frame_equal(run(f"{line} --jobs 2").table, alone, check_exact=True)
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        pd.testing.assert_frame_equal(
            run(f"{line} --cluster {cluster.scheduler_address}").table, alone, check_exact=True
        )
        assert cluster.scheduler.n_tasks > 0


def test_a_failed_series_exits_1_and_the_others_are_written(run):
    Path("shops.csv").write_text(Path("shops.csv").read_text() + "1950-01,5,new\n")
    result = run(f"forecast shops.csv --id shop -m '{AIRLINE}' -h 2 -o out.csv --failures failed.csv")
    assert result.code == 1
    assert "Failed: new: " in result.err
    assert len(pd.read_csv("out.csv")) == 4
    assert pd.read_csv("failed.csv")["shop"].tolist() == ["new"]


def test_a_formula_stays_text_in_a_workbook(run):
    run("forecast shops.csv --id shop -m naive -h 1 -o out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_stays_text_in_csv(name):
    from tsplug.reports.tables import as_text

    written = as_text(pd.DataFrame({name: [name, "-5"], "y": [-1.5, 2]})).decode()
    assert written == f"'{name},y\n'{name},-1.5\n-5,2.0\n"


def test_control_characters_do_not_reach_the_terminal(run):
    Path("shops.csv").write_text(Path("shops.csv").read_text().replace("north", "\x1b[2Jnorth"))
    shown = run("forecast shops.csv --id shop -m naive -h 1").out
    assert "\x1b" not in shown
    assert r"\x1b[2Jnorth" in shown


def test_a_failed_run_leaves_the_files_as_they_were(run, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("precious")
    Path("shops.csv").write_text("shop,year,y\na,2001,1\nb,2001,2\n")
    before = sorted(Path().iterdir())
    assert run("forecast sales.csv -o out.csv").code == 2
    assert run(f"forecast shops.csv --id shop -m '{AIRLINE}' -o out.csv").code == 1
    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space left" in run("forecast air.csv -m naive -o out.csv --save air.tsplug").err
    assert Path("out.csv").read_text() == "precious"
    assert sorted(Path().iterdir()) == before


def test_what_a_model_prints_stays_out_of_the_result(run):
    done = run("forecast air.csv -m 'auto_arima(trace=True)' -h 2 --format csv")
    assert len(done.table) == 2 and "ARIMA(0,1,0)" in done.err

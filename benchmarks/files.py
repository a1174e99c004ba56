"""Reading files: `tsplug.read`, which is told nothing, beside pandas, which is told each file's format."""

import harness  # isort: skip
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import tsplug

RANDOM = np.random.default_rng(2027)
JENA = "%d.%m.%Y %H:%M:%S"


def table(rows: int, columns: int, step: str, form: str | None) -> pd.DataFrame:
    times = pd.date_range("2009-01-01 00:10" if "min" in step else "2009-01-01", periods=rows, freq=step)
    values = pd.DataFrame(RANDOM.normal(1000, 400, (rows, columns)).round(2)).add_prefix("value ")
    return pd.concat([pd.DataFrame({"time": times.strftime(form) if form else times}), values], axis=1)


def told(path: Path, form: str, **options: str) -> pd.DataFrame:
    frame = pd.read_csv(path, **options)
    return frame.assign(time=pd.to_datetime(frame["time"], format=form))


def compare(job: str, path: Path, peer: partial, **options: str) -> None:
    ours, theirs = pd.DataFrame(tsplug.read(path, **options)), peer(path)
    np.testing.assert_allclose(ours.iloc[:, -1], theirs.iloc[:, -1], rtol=1e-12)
    repeats = 3 if len(ours) > 10_000 else 20
    taken = harness.seconds(lambda: tsplug.read(path, **options), repeats)
    harness.report(job, taken, {"pandas": harness.seconds(lambda: peer(path), repeats)})


def main(folder: Path) -> None:
    harness.heading("Reading files")
    path, day = folder / "data", "%Y-%m-%d"
    table(144, 1, "MS", "%Y-%m").to_csv(path, index=False)
    compare("144 months", path, partial(told, form="%Y-%m"))
    table(3650, 1, "D", "%m/%d/%Y").to_csv(path, index=False)
    compare("3,650 days as 01/31/2009", path, partial(told, form="%m/%d/%Y"))

    weather = table(420_000, 14, "10min", JENA)
    weather.to_csv(path, index=False)
    compare("420,000 rows, 15 columns, times as 01.01.2009 00:10:00", path, partial(told, form=JENA))
    german = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
    weather.rename(columns={"value 0": "Höhe"}).to_csv(path, index=False, **german)
    compare("The same in Windows text with decimal commas", path, partial(told, form=JENA, **german))

    days = table(100, 0, "D", day)["time"]
    shops = pd.DataFrame({"shop": np.arange(10_000).repeat(100), "time": np.tile(days, 10_000)})
    shops.assign(units=RANDOM.poisson(20, len(shops))).to_csv(path, index=False)
    compare("10,000 series of 100 days, long", path, partial(told, form=day), id="shop")
    table(120, 5000, "MS", day).to_csv(path, index=False)
    compare("5,000 series of 120 months, wide", path, partial(told, form=day))

    table(1_000_000, 5, "10min", None).to_parquet(path)
    compare("Parquet, a million rows", path, partial(pd.read_parquet))
    table(20_000, 5, "h", None).to_excel(book := folder / "data.xlsx", index=False, engine="xlsxwriter")
    compare("Excel, 20,000 rows", book, partial(pd.read_excel, engine="calamine"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

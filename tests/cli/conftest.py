import io
import shlex
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import tsplug
from tsplug.cli import main


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds air.csv, sales.csv and shops.csv."""
    monkeypatch.chdir(tmp_path)
    months = pd.date_range("1949-01", periods=144, freq="MS").strftime("%Y-%m")
    air = pd.DataFrame({"Month": months, "Passengers": tsplug.dataset("AirPassengers").to_numpy()})
    air.to_csv("air.csv", index=False)
    price = np.arange(36) ** 2 % 7
    pd.DataFrame({"month": months[:36], "units": 100 - 3 * price, "price": price}).to_csv("sales.csv", index=False)
    shops = [air[:30].assign(shop="north"), air[20:80].assign(shop="=1+1")]
    pd.concat(shops).to_csv("shops.csv", index=False)

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(shlex.split(line))
        return Run(stopped.value.code, *capsys.readouterr())

    return run

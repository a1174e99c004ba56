"""Other objects, damaged files and files that would fill memory are refused."""

import bz2
import gzip
import lzma
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import tsplug

FILES = Path(__file__).parent / "files"
HEADER = b"X\n" + struct.pack(">3i", 2, 0x40503, 0x20300)
LIST, BYTECODE, NULL = 19, 21, 254


def ints(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def load(content, tmp_path):
    (tmp_path / "fit.rds").write_bytes(content)
    return tsplug.load(tmp_path / "fit.rds")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a_regression", "class 'lm', and tsplug rebuilds fits of the classes 'Arima', 'ets'"),
        ("a_forecast", r"save its \$model"),
        ("a_series", "class 'ts'.*tsplug.read"),
        ("css_with_gaps", "CSS with gaps"),
        ("edited", "do not give the fitted values that R saved"),
        ("subclass", "'Arimax' is another package's"),
    ],
)
def test_other_objects(name, message):
    with pytest.raises(tsplug.InputError, match=message):
        tsplug.load(FILES / f"{name}.rds")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "truncated, damaged or not"),
        (lambda: b"year,value\n1,2\n", "truncated, damaged or not"),
        (lambda: gzip.compress((FILES / "ets_short.rds").read_bytes()), "does not begin as R's files do"),
        (lambda: b"RDX3\n" + (FILES / "ets_short.rds").read_bytes(), "does not begin as R's files do"),
        (lambda: (FILES / "arima_xreg.rds").read_bytes() + b"more", "damaged"),
        (lambda: gzip.compress(HEADER + bytes(100 * 2**20), 1), "expands to more than"),
        (lambda: gzip.compress(HEADER + ints(LIST, 10**6) + ints(NULL) * 10**6), "limit of 10.,... objects"),
        (lambda: HEADER + ints(BYTECODE, 2**31 - 1), "limit of"),
        (lambda: b"A\n2\n263427\n131840\n14\n2000000000\n", "limit of"),
        (lambda: HEADER + ints(LIST, 1) * 10_000, "RecursionError"),
        (lambda: (FILES.parent.parent / "files/r/sequence.rds").read_bytes(), "the limit"),
    ],
)
def test_foreign_files_and_bombs(make, message, tmp_path):
    with pytest.raises(tsplug.InputError, match=message):
        load(make(), tmp_path)


def damaged(content, random):
    """Cut short, or with a random byte, or with an awkward integer or double."""
    place = int(random.integers(len(content)))
    patch = [
        None,
        random.bytes(1),
        ints(int(random.choice([-1, 0, 1, 2, 13, 400, 2**31 - 1, -(2**31)]))),
        struct.pack(">d", random.choice([np.nan, np.inf, -1, 0, 0.5, 1e9, 1e308])),
    ][random.integers(4)]
    return content[:place] if patch is None else content[:place] + patch + content[place + len(patch) :]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "decompress"),
    [
        ("arima_gaps_fixed", lzma.decompress),
        ("arima_css", bz2.decompress),
        *((name, gzip.decompress) for name in ("auto_arima", "ets_box_cox", "holt_winters_trend", "bats_arma")),
    ],
)
def test_a_damaged_fit_is_refused_or_usable(name, decompress, tmp_path):
    content, random, refused = decompress((FILES / f"{name}.rds").read_bytes()), np.random.default_rng(1), 0
    for _ in range(60):
        try:
            fit = load(damaged(content, random), tmp_path)
        except tsplug.InputError:
            refused += 1
            continue
        assert fit.label in repr(fit)
        with suppress(tsplug.FitError):
            assert np.isfinite(fit.forecast(3).mean).all()
    assert refused > 10

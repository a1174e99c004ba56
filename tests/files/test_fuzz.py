"""Whatever the bytes, the reader gives a table of floats on rising times, or an InputError."""

import io
import os
import random
from pathlib import Path

import pandas as pd
import pytest

import tsplug

pytestmark = pytest.mark.filterwarnings("error", "ignore::tsplug.files.ReadNote")

ROUNDS = int(os.environ.get("TSPLUG_FUZZ_ROUNDS", 60))
FRAME = pd.DataFrame({"date": pd.date_range("2024-01-28", periods=6), "y": [1.5, 2, None, 4000, 5, 6]})
TEXTS = [
    FRAME.to_csv(index=False),
    "Title\n\nshop;Monat;Umsatz\n"
    + "".join(f"{s};0{m}.2024;1.23{m},5\n" for s in "ab" for m in range(1, 6))
    + "Total;;9",
    "year,month,day,hour,y\n" + "".join(f"2010,1,2,{hour},{hour}.5\n" for hour in range(6)),
    "date\ttime\ty\n" + "".join(f"1/13/11\t0{hour}:30+01:00\t{hour}%\n" for hour in range(6)),
    '"","time","y"\n' + "".join(f'"{at + 1}",{1949 + at / 12:.3f},{at}\n' for at in range(6)),
    "shop,2001,2002,2003,2004\na,1,2,3,4\nb,5,6,7,8\n",
]
PIECES = [*',;\t \n\r".-+/:0129eé\0', "", "NA", "inf", "1e999", "9" * 25, "0000-00-00", "9999-12-31", "24:00", "Q4"]
PIECES += ["Jan", "total", "year", "hour", "date", "shop", "\u0663", "2024-01-01T00:00Z", "FY2024", "1e18", "-1e-320"]
OPTIONS = [{}] * 5 + [
    {"id": "shop"},
    {"time": False},
    {"value": "y"},
    {"timezone": "Europe/Berlin"},
    {"dayfirst": True},
]
OPTIONS += [{"time": "date"}, {"time": ["year", "month"]}, {"xreg": "y"}, {"decimal": ","}, {"separator": " "}]


def mutated(content, pieces, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        at = chance.randrange(len(content) + 1)
        old, new = content[at : at + chance.choice([0, 1, 1, 2, 4, 10, 1000])], chance.choice(pieces)
        everywhere = old and chance.random() < 0.3
        content = content.replace(old, new) if everywhere else content[:at] + new + content[at + len(old) :]
    return content


def assert_read_or_refused(content, options):
    try:
        read = pd.DataFrame(tsplug.read(io.BytesIO(content), **options))
    except tsplug.InputError:
        return
    except Exception as error:
        error.add_note(f"On {content!r:.1000} with {options}")
        raise
    assert len(read) and read.dtypes.iloc[-1] == "float64", content
    assert read.index.is_monotonic_increasing and read.index.is_unique, content


@pytest.mark.parametrize("sample", range(len(TEXTS)))
def test_damaged_text(sample):
    chance = random.Random(sample)
    for _ in range(ROUNDS):
        assert_read_or_refused(mutated(TEXTS[sample], PIECES, chance).encode(), chance.choice(OPTIONS))


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "monthly_plain.rds", "monthly_ascii.rds", "frame.rds"])
def test_damaged_binary_files(kind):
    content, chance = io.BytesIO(), random.Random(0)
    if kind == "parquet":
        FRAME.to_parquet(content)
    elif kind == "xlsx":
        FRAME.to_excel(content, engine="xlsxwriter")
    else:
        content.write((Path(__file__).parent / "r" / kind).read_bytes())
    for _ in range(ROUNDS):
        assert_read_or_refused(mutated(content.getvalue(), [b"", b"\0", b"\x7f", b"\xff\xff", b"7"], chance), {})

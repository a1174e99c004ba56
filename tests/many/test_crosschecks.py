from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import tsplug
from toys import Average, long_table

SALES = long_table(4)


@dataclass(frozen=True)
class WrongOnce(Average):
    rows: int

    def learn(self, history):
        return super().learn(history) + (len(history) == self.rows)


def test_verdicts_are_counted_and_misses_are_listed():
    frame = pd.concat([SALES, SALES.iloc[:5].assign(unique_id="empty", y=np.nan)])
    with pytest.warns(UserWarning, match="1 of 5 series failed"):
        result = tsplug.crosscheck_many(WrongOnce((SALES["unique_id"] == "s2").sum()), frame, against=Average())
    assert result.counts[result.counts > 0].to_dict() == {"agree": 3, "differ": 1, "failed": 1}
    assert result.misses["unique_id"].tolist() == ["s2"] and result["s2"].verdict == "differ"
    assert "missing in every row" in result.failures["reason"].item() and "s2 differs" in repr(result)


@pytest.mark.live_r
def test_the_airline_model_agrees_with_r_on_each_series():
    result = tsplug.crosscheck_many(tsplug.model("arima", order=(0, 1, 1), seasonal=(0, 1, 1)), SALES)
    assert result.counts["agree"] == 4 and "arima(" in result["s0"].r_code

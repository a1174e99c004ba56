import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def sales():
    """Monthly sales of three products in four shops of two states, with a swing that all share."""
    random, times = np.random.default_rng(1), pd.date_range("2020-01-01", periods=40, freq="MS")
    common = random.normal(0, 1, 40)
    parts = [
        pd.DataFrame({"state": shop[0], "shop": shop, "product": product, "time": times}).assign(
            y=random.uniform(10, 30) + common + random.normal(0, 2, 40)
        )
        for shop in ("N1", "N2", "N3", "S1")
        for product in "abc"
    ]
    return pd.concat(parts, ignore_index=True)

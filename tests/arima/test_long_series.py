import numpy as np
import pytest
from scipy.signal import lfilter

from tsplug.specs import ArimaOrders
from tsplug_native.arima import abridgement
from tsplug_native.arima.estimation import estimate
from tsplug_native.arima.optimum import Optimum
from tsplug_native.arima.sample import Sample


@pytest.mark.parametrize("method", ["CSS", "ML"])
@pytest.mark.parametrize(
    ("ar", "d", "ma", "needs_middle"),
    [(0.6, 0, -0.4, False), (-0.3, 1, 0.9, False), (0.5, 1, -0.999, True), (0.9995, 0, 0.1, True)],
)
def test_the_ends_and_the_lagged_products_give_the_sums_of_all_rows(monkeypatch, method, ar, d, ma, needs_middle):
    random = np.random.default_rng(d)
    x = random.normal(size=(30_001 + d, 1))
    y = 2 * x[:, 0] + lfilter([1, ma], np.poly([ar, d]), random.normal(size=len(x)))
    orders = ArimaOrders(1, d, 1, 0, 0, 1, 4)

    def sums(sample):
        found = Optimum.find(orders, sample, method, dict(enumerate([ar, ma, 0.2, 2.1])))
        return found.score, found.squares, found.all_squares, found.count

    abridged = Sample.of(y, x, orders)
    monkeypatch.setattr(abridgement, "FEWEST_ROWS", len(y))
    whole = sums(Sample.of(y, x, orders))
    assert sums(abridged) == pytest.approx(whole, rel=1e-11)
    abridged.differenced[15_000] += 100
    assert (sums(abridged) != pytest.approx(whole, rel=1e-11)) == needs_middle
    assert len(estimate.signatures) == 1

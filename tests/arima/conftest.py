import numpy as np
import pytest

from tsplug.crosschecking import Answer, compare


@pytest.fixture
def assert_agrees():
    """Checks a fit against an answer of r_reference/arima.R, by the tolerances of `crosscheck`."""

    def check(fit, recorded, newxreg=None, figures=("coef", "se", "sigma2", "loglik", "mean", "lower95", "upper95")):
        theirs = Answer(recorded.get("label", fit.label), **{name: recorded[name] for name in figures})
        ours = Answer.of(fit, len(recorded["mean"]), newxreg)
        assert ours.label == theirs.label
        assert list(ours.coef) == list(theirs.coef)
        assert compare(ours, theirs).misses == []
        assert np.isfinite(ours.mean).all()

    return check

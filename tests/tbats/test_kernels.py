import numpy as np
import pytest
from numpy.testing import assert_allclose

from tsplug import History
from tsplug_native.tbats.fitting import Fitter
from tsplug_native.tbats.forecasting import Model
from tsplug_native.tbats.form import DAMPED, LINEAR, NO_TREND, Form
from tsplug_native.tbats.kernels.estimation import estimate
from tsplug_native.tbats.state import TbatsState

FORMS = [
    Form(False, NO_TREND),
    Form(True, LINEAR, p=2, q=1),
    Form(True, DAMPED, (12.0,), p=1, q=2),
    Form(False, LINEAR, (4.0, 6.0, 24.0)),
    Form(True, NO_TREND, (12.0,), (5,), q=1),
    Form(False, DAMPED, (24.0, 168.0), (11, 6), p=2),
    Form(False, NO_TREND, (7.0, 120.5), (3, 40)),
]


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_the_search_scores_the_model_of_the_paper(form):
    y = np.exp(3 + np.random.default_rng(0).normal(0, 0.1, 501).cumsum())
    y[[40, 41, 300]] = np.nan
    fit = Fitter(y, 0.5, (-1.0, 2.0), []).fit(form)
    model = Model(TbatsState(form, fit.parameters, fit.seeds, 1.0, fit.aic, y))
    step = model.one_step(History(y[:, None], np.empty((501, 0))), biasadj=False)
    assert_allclose(fit.errors, step.residuals, atol=1e-8)


@pytest.mark.parametrize("form", [form._replace(box_cox=False, p=0, q=0) for form in FORMS], ids=str)
def test_the_admissible_region_ends_where_an_eigenvalue_reaches_rs_radius(form):
    y, seeds, random = np.zeros(3), np.zeros(form.seeds), np.random.default_rng(1)
    problem = Fitter(y, np.nan, (0.0, 1.0), [])._problem(form, np.append(y, seeds))._replace(refusal=np.inf)
    start = np.array([{"alpha": 0.5, "phi": 0.9, "beta": 0.01}.get(name, 0.0) for name in form.names])
    for _ in range(3):
        inside, outside = start, start + 50 * random.normal(size=len(start)) * (np.array(form.names) != "phi")
        for _ in range(35):
            middle = (inside + outside) / 2
            admitted = estimate(problem, y, middle.copy())[0] < np.inf
            inside, outside = (middle, outside) if admitted else (inside, middle)
        model = Model(TbatsState(form, inside, seeds, 1.0, 0.0, y))
        radius = np.abs(np.linalg.eigvals(model.transition - np.outer(model.system.gain, model.observation))).max()
        assert radius == pytest.approx(1.01, abs=1e-4 if sum(form.harmonics) > 24 else 1e-7)

import numba
import numpy as np
import pytest

from tsplug_keras.kernels.products import add_product

call = numba.njit(lambda total, left, right: add_product(total, left, right))


@pytest.mark.parametrize("rows", [1, 4, 7, 8, 13, 36])
def test_every_tile_adds_its_share(rows):
    random = np.random.default_rng(rows)
    total, left, right = (random.random(shape, np.float32) for shape in ((rows, 48), (rows, 5), (5, 48)))
    expected = total + left @ right
    call(total, left, right)
    np.testing.assert_allclose(total, expected, rtol=1e-6)


@pytest.mark.parametrize("shapes", [[(2, 10), (2, 3), (3, 10)], [(2, 16), (2, 3), (4, 16)], [(3, 16), (2, 3), (3, 16)]])
def test_matrices_that_do_not_fit_are_not_read(shapes):
    with pytest.raises(ValueError, match="do not fit"):
        call(*(np.zeros(shape, np.float32) for shape in shapes))

import pytest
from tsplug_theta import Theta

from tsplug.testing import cases


@pytest.mark.parametrize("case", cases(Theta()), ids=str)
def test_conforms(case):
    case()

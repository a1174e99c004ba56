import pytest
from tsplug_structural import Structural

from tsplug.testing import cases


@pytest.mark.parametrize("case", cases(Structural()), ids=str)
def test_conforms(case):
    case()

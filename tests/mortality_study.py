"""The names of examples/mortality.py: the detrended cmort series and its eight networks."""

import runpy
from pathlib import Path
from types import SimpleNamespace

study = SimpleNamespace(**runpy.run_path(str(Path(__file__).parent.parent / "examples" / "mortality.py")))

"""The core's dataclasses that a file may hold. Their names and fields are part of the format."""

from functools import cache

from tsplug import transforms
from tsplug.contract.history import History
from tsplug.contract.summary import Summary
from tsplug.data.time import grids
from tsplug.data.time.timeline import Timeline
from tsplug.fitting.conformal import Calibration


@cache
def record_classes() -> dict[str, type]:
    all_grids = [each for each in vars(grids).values() if isinstance(each, type) and issubclass(each, grids.Grid)]
    classes = (History, Summary, Timeline, Calibration, *all_grids, *transforms.BY_NAME.values())
    return {each.__name__: each for each in classes}

"""The core's dataclasses that a file may hold. Their names and fields are part of the format."""

from functools import cache

from tsplug import transforms
from tsplug.arrays import History, Summary
from tsplug.conformal import Calibration
from tsplug.time import grids
from tsplug.time.timeline import Timeline


@cache
def record_classes() -> dict[str, type]:
    all_grids = [each for each in vars(grids).values() if isinstance(each, type) and issubclass(each, grids.Grid)]
    classes = (History, Summary, Timeline, Calibration, *all_grids, *transforms.BY_NAME.values())
    return {each.__name__: each for each in classes}

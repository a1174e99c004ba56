"""The core's dataclasses that a file may hold. Their names and fields are part of the format."""

import datetime
from decimal import Decimal
from uuid import UUID

from tsplug import transforms
from tsplug.contract.history import History
from tsplug.contract.summary import Summary
from tsplug.data.time.inference import GRIDS
from tsplug.data.time.timeline import Timeline
from tsplug.fitting.conformal import Calibration

# Ids and names as databases give them, each of which its text restores.
WRITTEN: dict[str, type] = {"date": datetime.date, "time": datetime.time, "uuid": UUID, "decimal": Decimal}
RECORDS: dict[str, type] = {
    each.__name__: each for each in (History, Summary, Timeline, Calibration, *GRIDS, *transforms.BY_NAME.values())
}

"""For a description whose parameters settle whether it has a season."""

from dataclasses import dataclass, replace
from functools import cached_property

from tsplug.contract.abilities import Abilities
from tsplug.contract.forecaster import Forecaster


@dataclass(frozen=True)
class MaybeSeasonal(Forecaster):
    """With no season, the core leaves trading days consecutive, and puts no gap at a holiday."""

    @property
    def may_be_seasonal(self) -> bool:
        return True

    def can(self) -> Abilities:
        return self._abilities

    @cached_property
    def _abilities(self) -> Abilities:
        return replace(self.abilities, seasonal=self.may_be_seasonal)

"""The few numbers about a pile and the outside air that the mode rules judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from app.advice.conditions import settled
from app.advice.reasons import Reason
from app.advice.settings import AdviceSettings
from app.grain.arrays import Flags, Floats
from app.grain.facts import WarehouseFacts
from app.grain.places.geometry import Geometry
from app.grain.psychrometrics import (
    Branch,
    GrainType,
    dew_point_c,
    grain_dew_point_c,
    table_wetter_pct,
    vapour_pressure_mmhg,
)

SAFE_MOISTURE_PCT: dict[GrainType, float] = {
    "wheat": 12.5,
    "paddy": 13.5,
    "japonica_paddy": 14.5,
    "corn": 14.0,
    "soybean": 13.0,
    "milled_rice": 14.0,
}
STORAGE_LIMITS_C = {"low": (15.0, 20.0), "quasi_low": (20.0, 25.0)}  # mean and hottest point, GB/T 29890


def class_limits_c(facts: WarehouseFacts) -> tuple[float, float] | None:
    """For the mean and the hottest point. None without a storage class that has any."""
    return STORAGE_LIMITS_C.get(facts.storage_class or "")


def point_limit_code(filled: bool) -> str:
    return "silent_point_over_limit" if filled else "point_over_limit"


def safe_moisture_pct(facts: WarehouseFacts) -> float:
    """Of an unknown grain, the strictest."""
    usual_pct = SAFE_MOISTURE_PCT[facts.grain] if facts.grain else min(SAFE_MOISTURE_PCT.values())
    return facts.safe_moisture_pct or usual_pct


def limits_c(facts: WarehouseFacts) -> tuple[float, float]:
    """Where the class has none, the milder ones are the aim."""
    return class_limits_c(facts) or STORAGE_LIMITS_C["quasi_low"]


@dataclass(frozen=True)
class Air:
    temperature_c: float
    rh_pct: float
    precipitation_mm: float | None = None

    @cached_property
    def dew_point_c(self) -> float:
        return float(dew_point_c(vapour_pressure_mmhg(self.temperature_c, self.rh_pct)))


@dataclass(frozen=True)
class Pile:
    facts: WarehouseFacts
    moisture_pct: float | None
    mean_c: float  # of the buried sensors, like the next two
    layers_c: tuple[float, ...]  # top first
    coldest_c: float  # the coldest layer, or a cold core that layer means hide
    surface_c: float  # the colder of the top sensors and the headspace, over the last day
    headspace_c: float | None

    @property
    def spread_c(self) -> float:
        return max(self.layers_c) - min(self.layers_c)

    @property
    def safe_moisture_pct(self) -> float:
        return safe_moisture_pct(self.facts)

    @property
    def limits_c(self) -> tuple[float, float]:
        return limits_c(self.facts)

    def target_c(self, settings: AdviceSettings) -> float:
        """A storage class's limit caps the target."""
        target_c = self.facts.target_temperature_c
        if target_c is None:
            target_c = settings.subtropical_target_c if self.facts.subtropical else settings.target_c
        return min([target_c, *(class_limits_c(self.facts) or ())])

    def storage_limits_passed(self, hottest_c: float, *, filled: bool = False) -> list[Reason]:
        """The mean's first. Without a storage class there are no limits."""
        limits_c = class_limits_c(self.facts) or ()
        checks = zip(("mean_over_limit", point_limit_code(filled)), (self.mean_c, hottest_c), limits_c, strict=False)
        return [Reason.of(code, grain_c=c, limit_c=limit_c) for code, c, limit_c in checks if settled(c - limit_c) > 0]

    def storage_excess_c(self, fields_c: Floats, among: Flags, geometry: Geometry) -> Floats:
        """(day, row, column, layer) to (day, 2): how far these sensors' mean, and the hottest, lie above the limits."""
        fields_c = fields_c.astype(np.float64)
        grain_c = np.column_stack([geometry.mean(fields_c, among), fields_c[:, among].max(1)])
        return np.asarray(grain_c - self.limits_c).round(4)

    def changed_by(self, mean_c: float, layers_c: Sequence[float]) -> "Pile":
        """Layers are matched from the floor up. A cold core is taken to stay as cold."""
        count = len(self.layers_c)
        changes_c = [*[layers_c[0]] * count, *layers_c][-count:]
        changed_c = tuple(layer_c + change_c for layer_c, change_c in zip(self.layers_c, changes_c, strict=True))
        return replace(self, mean_c=self.mean_c + mean_c, layers_c=changed_c, coldest_c=min(self.coldest_c, *changed_c))

    def dew_points_c(self, temperature_c: float, added_pct: float = 0, branch: Branch = "desorption") -> list[float]:
        """Of air in equilibrium with the grain, for each type it may be. Unknown moisture counts as safe moisture."""
        return [
            _dew_point_c(g, (self.moisture_pct or self._safe_pct(g)) + added_pct, temperature_c, branch)
            for g in self._possible_grains
        ]

    def core_dew_points_c(self) -> list[float]:
        """By the equations alone, as the classifier has learnt them."""
        return self.dew_points_c(self.coldest_c, self._room_pct, "adsorption")

    def core_limits_c(self) -> list[float]:
        """Air with a higher dew point would wet the coldest grain past safe moisture, or its own if that is higher.

        That is by the standard's table, in which the same air leaves grain wetter than the equations say.
        """
        core_c, limits_c = self.coldest_c, []
        for grain in self._possible_grains:
            most_pct = (self.moisture_pct or self._safe_pct(grain)) + self._room_pct
            limits_c.append(_dew_point_c(grain, most_pct - table_wetter_pct(grain, core_c), core_c, "adsorption"))
        return limits_c

    @property
    def _room_pct(self) -> float:
        return max(self.safe_moisture_pct - self.moisture_pct, 0) if self.moisture_pct else 0

    @property
    def _possible_grains(self) -> list[GrainType]:
        return [self.facts.grain] if self.facts.grain else list(SAFE_MOISTURE_PCT)

    def _safe_pct(self, grain: GrainType) -> float:
        return self.facts.safe_moisture_pct or SAFE_MOISTURE_PCT[grain]


@lru_cache(256)
def _dew_point_c(grain: GrainType, moisture_pct: float, temperature_c: float, branch: Branch) -> float:
    """A fan plan asks the same for every hour in which the fans are off."""
    return float(grain_dew_point_c(grain, moisture_pct, temperature_c, branch))

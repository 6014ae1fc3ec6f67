"""The ventilation modes, one record each. Other code asks the record, and never compares a mode's name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from app.advice.conditions import Condition, at_least, unmet
from app.advice.pile import Air, Pile
from app.advice.reasons import Reason
from app.advice.rules import needs, permits
from app.advice.settings import AdviceSettings
from app.grain.facts import WarehouseFacts
from app.grain.log import Mode

Fan = Literal["pile", "headspace"]


@dataclass(frozen=True, kw_only=True)
class ModeRules:
    name: Mode
    fans: Fan  # the air of the pile's fans crosses the grain
    need: Callable[[Pile, bool, AdviceSettings], Condition]  # the flag says whether it is running already
    air_limits: Callable[[Pile, Air, bool], list[Condition]]
    # Whether its air may come soon, given the lowest temperature that is within reach.
    worth_waiting_for: Callable[[Pile, float], bool]
    obstacles: Callable[[Pile], list[Condition]] = lambda pile: []  # why no air at all would do
    suits: Callable[[WarehouseFacts], bool] = lambda facts: True  # False for a house that can never use it
    max_rh_pct: Callable[[AdviceSettings], float] = lambda settings: settings.max_rh_pct
    # Why a run is finished although the need remains. The flag says whether the run is logged.
    air_spent: Callable[[Pile, Air, bool], Reason | None] = lambda pile, air, run_is_logged: None
    max_sample_age_days: int | None = None
    lowers_temperature: bool = False  # that is its aim: it has a target and an energy limit, and can wait for cold air
    averts_danger: bool = False  # its need never waits for a price
    adds_water: bool = False  # that is its aim, so it must end before any layer is too wet

    @property
    def crosses_pile(self) -> bool:
        return self.fans == "pile"

    def permits(self, pile: Pile, air: Air, running: bool, settings: AdviceSettings) -> list[Condition]:
        """The mode is allowed if all are met."""
        own = self.obstacles(pile) or self.air_limits(pile, air, running)
        core = permits.cold_core_guards(pile, air, settings) if self.crosses_pile else []
        limit_pct = self.max_rh_pct(settings)
        humidity = at_least(limit_pct - air.rh_pct, "air_humidity", "% RH", rh_pct=air.rh_pct, limit_pct=limit_pct)
        return [*permits.rain_guard(air), *own, *(guard for guard in core if guard not in own), humidity]

    def may_run(self, pile: Pile, air: Air, running: bool, settings: AdviceSettings) -> bool:
        """Needed and allowed, by the rules alone."""
        needed = self.need(pile, running, settings).met
        return needed and all(condition.met for condition in self.permits(pile, air, running, settings))

    def sample_guards(self, sample_age_days: float | None) -> list[Condition]:
        limit_days = self.max_sample_age_days
        if limit_days and sample_age_days and sample_age_days > limit_days:
            return [unmet("old_sample", age_days=sample_age_days, limit_days=limit_days)]
        return []


COOLING = ModeRules(
    name="cooling",
    fans="pile",
    need=needs.cooling,
    air_limits=permits.for_cooling,
    worth_waiting_for=lambda pile, air_c: air_c <= permits.cooling_starts_at_c(pile),
    air_spent=needs.cooling_stage_finished,
    lowers_temperature=True,
)
ANTI_CONDENSATION = ModeRules(
    name="anti_condensation",
    fans="pile",
    need=needs.anti_condensation,
    air_limits=permits.for_anti_condensation,
    worth_waiting_for=lambda pile, air_c: air_c <= pile.coldest_c,
    averts_danger=True,
)
DRYING = ModeRules(
    name="dehumidification",
    fans="pile",
    need=needs.drying,
    air_limits=permits.for_drying,
    worth_waiting_for=lambda pile, air_c: not permits.drying_obstacles(pile),
    obstacles=permits.drying_obstacles,
    suits=permits.may_be_shallow,
    averts_danger=True,
)
HEADSPACE_AIRING = ModeRules(
    name="heat_dissipation",
    fans="headspace",
    need=needs.headspace_airing,
    air_limits=permits.for_headspace_airing,
    worth_waiting_for=lambda pile, air_c: False,  # its need comes and goes with the sun, and the pile stays closed
    air_spent=needs.headspace_aired,
    suits=lambda facts: facts.headspace_fan_m3_h != 0,
)
CONDITIONING = ModeRules(
    name="conditioning",
    fans="pile",
    need=needs.conditioning,
    air_limits=permits.for_conditioning,
    worth_waiting_for=lambda pile, air_c: not permits.moisture_obstacles(pile),
    obstacles=permits.moisture_obstacles,
    suits=permits.may_be_shallow,
    max_rh_pct=lambda settings: settings.max_conditioning_rh_pct,
    max_sample_age_days=7,  # only a sample shows that the goal is reached
    adds_water=True,
)

# In the rules' order of preference.
MODES = {rules.name: rules for rules in (COOLING, ANTI_CONDENSATION, DRYING, HEADSPACE_AIRING, CONDITIONING)}
PILE_MODES = tuple(name for name, rules in MODES.items() if rules.crosses_pile)


def fans_of(mode: Mode | None) -> Fan:
    """A run that is logged without a mode is taken to use the pile's."""
    return MODES[mode].fans if mode else "pile"

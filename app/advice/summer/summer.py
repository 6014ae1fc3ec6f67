"""A house's summer at one moment: what keeps its fans off, and what its equipment should do.

Running equipment and open windows exclude each other. Fans through the pile come first, since their air is free. The
equipment comes before airing the headspace, which would switch it off every night.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from app.advice.clearance import Clearance
from app.advice.observation import Observation
from app.advice.pile import Pile
from app.advice.reasons import Reason
from app.advice.rules.modes import ANTI_CONDENSATION, CONDITIONING, COOLING, MODES, PILE_MODES
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.advice.summer.cold_core import cold_core
from app.advice.summer.equipment_needs import EQUIPMENT_RULES, Case, Equipment, Need
from app.advice.summer.headspace import OUTSIDE_COLDER_C, is_cooled
from app.advice.summer.reports import ColdCore, EquipmentAction, EquipmentAdvice, SummerSealing, setpoints
from app.advice.summer.sealing import reason_of, summer_sealing
from app.grain.log import EquipmentKind, EquipmentRun, Mode

COOLS_ON_C = 3.0  # below the limit, once a sealed house has been opened for it
Bars = dict[Mode, Reason]  # why a mode is ruled out, whatever the air


@dataclass(frozen=True)
class Summer:
    situation: Situation
    seen: Observation
    clearance: Clearance
    settings: AdviceSettings
    last_equipment: Sequence[EquipmentAdvice] = ()
    last_sealing: SummerSealing | None = None
    is_cooling: bool = False  # by a go-ahead that still stands
    conditioning_bar: Reason | None = None

    @property
    def pile(self) -> Pile | None:
        return None if self.clearance.empty else self.seen.pile

    @cached_property
    def logged(self) -> dict[EquipmentKind, EquipmentRun]:
        """The runs under way."""
        now, log = self.situation.now, self.situation.log
        return {entry.kind: entry for entry in log if isinstance(entry, EquipmentRun) and entry.covers(now)}

    @cached_property
    def is_cooled(self) -> bool:
        return self.pile is not None and is_cooled(self.situation, self.pile)

    @cached_property
    def running(self) -> dict[EquipmentKind, float | None]:
        """With the setpoint last advised. As with the fans, advice counts as followed unless the log says otherwise."""
        unlogged = [each for each in self.last_equipment if not each.logged or each.kind in self.logged]
        seen: list[EquipmentKind] = ["air_conditioning"] if self.is_cooled and "chilling" not in self.logged else []
        return dict.fromkeys([*seen, *self.logged]) | setpoints(unlogged)

    @cached_property
    def sealing(self) -> SummerSealing | None:
        return summer_sealing(self.situation, self.last_sealing) if self.pile else None

    @cached_property
    def core(self) -> ColdCore | None:
        return cold_core(self.situation, self.pile, self.settings) if self.pile else None

    @cached_property
    def lasting_bars(self) -> Bars:
        """Those that the fan plan keeps to as well."""
        bars: Bars = {CONDITIONING.name: self.conditioning_bar} if self.conditioning_bar else {}
        if self.situation.facts.headspace_fan_m3_h == 0:
            bars |= {mode: Reason.of("no_headspace_fans") for mode in MODES if mode not in PILE_MODES}
        if self.sealing and not self._has_real_need:
            bars[COOLING.name] = reason_of(self.sealing)
        if self.pile and self.pile.headspace_c is not None and "air_conditioning" in self.running:
            bars[ANTI_CONDENSATION.name] = self._cooled(self.pile.headspace_c)
        if self.clearance.inspected.found_insects:
            bars |= dict.fromkeys(PILE_MODES, Reason.of("fumigate_before_fans"))
        return bars

    @cached_property
    def bars(self) -> Bars:
        """Before anything is advised for the equipment."""
        pile, air = self.pile, self.seen.air
        if not (self.is_cooled and pile and air and pile.headspace_c is not None):
            return self.lasting_bars
        may_take_over = air.temperature_c <= pile.headspace_c - OUTSIDE_COLDER_C
        modes = [mode for mode in MODES if not (may_take_over and MODES[mode].lowers_temperature)]
        return dict.fromkeys(modes, self._cooled(pile.headspace_c)) | self.lasting_bars

    def bars_beside(self, equipment: Sequence[EquipmentAdvice]) -> Bars:
        """With what is due to run, or is logged as running."""
        if kind := next((each.kind for each in equipment if self._is_due(each)), None):
            return self.bars | dict.fromkeys(MODES, Reason.of(f"closed_for_{kind}")) | self.lasting_bars
        if kind := next(iter(self.logged), None):
            return dict.fromkeys(MODES, Reason.of(f"end_{kind}_first")) | self.bars
        return self.bars

    def equipment(
        self, valid_until: datetime, *, pile_fans: bool, headspace_fans: bool, may_start: bool
    ) -> list[EquipmentAdvice]:
        """For all that is fitted or logged. Only the hourly job `may_start` anything, or let it run on after a stop.

        The `pile_fans` run or are to start, and the `headspace_fans` are logged as running.
        """
        advice: list[EquipmentAdvice] = []
        for kind, rules in EQUIPMENT_RULES.items():
            if not (rules.is_fitted(self.situation.facts) or kind in self.logged):
                continue
            need = self._need(rules, pile_fans, advice)
            wants_power = need.setpoint_c is not None
            if wants_power and (wait := self._why_wait(rules, headspace_fans, may_start)):
                need = Need(None, [wait, *need.reasons])
            advice.append(
                EquipmentAdvice(
                    kind=kind,
                    action=self._action(kind, need.setpoint_c),
                    setpoint_c=need.setpoint_c,
                    valid_until=None if need.setpoint_c is None else valid_until,
                    reasons=[*self._new_setpoint(kind, need.setpoint_c), *need.reasons],
                    logged=kind in self.logged,
                    wants_power=wants_power,
                )
            )
        return advice

    def _need(self, rules: Equipment, pile_fans: bool, others: list[EquipmentAdvice]) -> Need:
        clearance, pile, buried_c, gas = self.clearance, self.pile, self.seen.buried_c, self.clearance.gas
        under_gas = [] if self.settings.equipment_under_gas and not rules.opens_house else [*gas.sealed, *gas.doubts]
        if dangers := [*clearance.fire, *under_gas, *clearance.handling, *clearance.empty]:
            return Need(None, dangers)
        if pile_fans:
            return Need(None, [Reason.of("fans_take_over")])
        if any(EQUIPMENT_RULES[each.kind].opens_house and (each.logged or self._is_due(each)) for each in others):
            return Need(None, [Reason.of("house_open_for_chiller")])
        if (doubts := [*clearance.unconfirmed, *clearance.grain]) or pile is None or buried_c is None:
            return self._in_doubt(rules, doubts)
        need = rules.need(Case(self.situation, pile, buried_c, self.core, self.settings, self.running))
        if need.setpoint_c is None:
            return need
        if rules.crosses_pile and clearance.inspected.found_insects:
            return Need(None, [Reason.of("fumigate_before_fans")])
        if rules.kind not in self.logged:
            if rules.opens_house and (weather := [*clearance.air, *clearance.rain]):
                return Need(None, weather)
            if rules.crosses_pile and clearance.heating and not clearance.inspected.of_all:
                return Need(None, [*clearance.heating, Reason.of("inspect_before_equipment")])
        return Need(need.setpoint_c, [*gas.warnings, *need.reasons])

    def _why_wait(self, rules: Equipment, headspace_fans: bool, may_start: bool) -> Reason | None:
        closed_house = [kind for kind in self.logged if not EQUIPMENT_RULES[kind].opens_house]
        if not self.situation.has_power_for(rules.kind):
            return Reason.of("depot_has_no_power")
        if headspace_fans:
            return Reason.of("headspace_fans_run")
        if rules.opens_house and closed_house and rules.kind not in self.logged:
            return Reason.of(f"end_{closed_house[0]}_first")
        return None if may_start or rules.kind in setpoints(self.last_equipment) else Reason.of("advice_pending")

    def _is_due(self, advice: EquipmentAdvice) -> bool:
        return advice.wants_power and self.situation.has_power_for(advice.kind)

    def _in_doubt(self, rules: Equipment, doubts: list[Reason]) -> Need:
        """Nothing starts. But to stop air conditioners in a closed house for a late scan would only harm the grain."""
        run = self.logged.get(rules.kind)
        was_to_stop = any(each.kind == rules.kind and each.action == "stop" for each in self.last_equipment)
        setpoint_c = run and (run.setpoint_c or self.running[rules.kind])
        if setpoint_c and not rules.crosses_pile and not was_to_stop:
            return Need(setpoint_c, [*self.clearance.gas.warnings, Reason.of("leave_as_it_is"), *doubts])
        return Need(None, doubts)

    def _action(self, kind: EquipmentKind, setpoint_c: float | None) -> EquipmentAction:
        if setpoint_c is None:
            return "stop" if kind in self.running else "keep_off"
        headspace_c = self.pile and self.pile.headspace_c
        seems_held = kind in self.running and kind != "chilling" and (headspace_c or np.inf) <= setpoint_c + 0.5
        return "keep_running" if kind in self.logged or seems_held else "start"

    def _new_setpoint(self, kind: EquipmentKind, setpoint_c: float | None) -> list[Reason]:
        logged_c = self.logged[kind].setpoint_c if kind in self.logged else None
        if setpoint_c is None or logged_c is None or abs(logged_c - setpoint_c) < 1:
            return []
        return [Reason.of("change_setpoint", logged_c=logged_c, setpoint_c=setpoint_c)]

    @property
    def _has_real_need(self) -> bool:
        """For cooling. The other modes are needed only for a danger, or at the keeper's wish."""
        pile, buried_c = self.pile, self.seen.buried_c
        if pile is None or buried_c is None:
            return False
        mean_limit_c, point_limit_c = pile.limits_c
        room_c = COOLS_ON_C * self.is_cooling
        is_warm = pile.mean_c > mean_limit_c - room_c or max(pile.layers_c) > point_limit_c - room_c
        is_warm = is_warm or bool(pile.storage_limits_passed(float(np.nanmax(buried_c))))
        return is_warm or bool(self.clearance.heating) or (pile.moisture_pct or 0) > pile.safe_moisture_pct

    def _cooled(self, headspace_c: float) -> Reason:
        return Reason.of("headspace_is_cooled", headspace_c=headspace_c)

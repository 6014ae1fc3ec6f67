"""Hours of simulated warehouses for the classifier to learn from, and what the rules say of each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from app.advice.decision.recommendation import contenders
from app.advice.observation import headspace_rh_pct, measure_pile, mode_input
from app.advice.pile import SAFE_MOISTURE_PCT, Air, Pile
from app.advice.rules.modes import MODES, PILE_MODES
from app.advice.settings import AdviceSettings
from app.classifier.inputs import ModeInput
from app.classifier.training import Examples
from app.grain.clock import to_datetime
from app.grain.facts import WarehouseFacts
from app.grain.log import Mode
from app.grain.quality.air import check_air
from app.progress import Progress
from app.service.models.mode_trials import TRIAL_HOURS
from app.simulate.chance import Chance
from app.simulate.population import random_warehouse
from app.simulate.warehouse import SimulatedWarehouse

HOURS_A_HOUSE = 1000

Labeller = Callable[[SimulatedWarehouse, int, int, AdviceSettings], Examples | None]


class Hour(NamedTuple):
    number: int  # in the house's weather
    pile: Pile
    example: ModeInput
    modes: list[Mode]  # among which the advice may choose, in the rules' order


def rule_label(modes: Sequence[Mode]) -> dict[str, float]:
    """All goes to the first in the rules' order."""
    return {mode: float(mode == modes[0]) for mode in modes} or {"none": 1.0}


def rule_labelled_hours(house: SimulatedWarehouse, hours: int, seed: int, settings: AdviceSettings) -> Examples | None:
    drawn = random_hours(house, hours, seed, settings)
    return Examples.of([hour.example for hour in drawn], [rule_label(hour.modes) for hour in drawn]) if drawn else None


def random_hours(house: SimulatedWarehouse, count: int, seed: int, settings: AdviceSettings) -> list[Hour]:
    """Of the full house, each with its own draw of what the keeper has recorded and set."""
    chance, truth, buried, readings = Chance(seed), house.truth, ~house.in_air, check_air(house.air)
    last_scan = np.searchsorted(house.scans.times, truth.times, "right") - 1
    fill_at_scan = truth.fill[np.searchsorted(truth.times, house.scans.times)]
    full = np.flatnonzero(((last_scan >= 0) & (truth.fill == 1) & (fill_at_scan[last_scan] == 1))[:-TRIAL_HOURS])
    hours = []
    for hour in np.random.default_rng(seed).choice(full, count if full.size else 0).tolist():
        field_c = house.true_c[last_scan[hour]].astype(np.float64)
        headspace_c = truth.headspace_c[max(hour - 23, 0) : hour + 1] if house.instruments.headspace else None
        facts, moisture_pct = _keepers_records(house, float(truth.moisture_pct[hour]), chance)
        pile = measure_pile(
            field_c,
            buried,
            facts,
            moisture_pct=moisture_pct,
            surface_c=float(min(field_c[..., 0].mean(), np.inf if headspace_c is None else headspace_c.mean())),
            headspace_c=None if headspace_c is None else float(headspace_c[-1]),
        )
        air, inside_rh_pct = air_at(house, hour), headspace_rh_pct(readings, to_datetime(truth.times[hour]), settings)
        running = chance.pick(
            {(): 0.6, ("cooling",): 0.1, tuple(sorted(PILE_MODES)): 0.05} | {(m,): 0.07 for m in list(MODES)[1:]}
        )
        example = mode_input(pile, np.where(buried, field_c, np.nan), air, running, settings, inside_rh_pct)
        modes = contenders(modes_open(pile, air, running, settings), running[0] if len(running) == 1 else None)
        hours.append(Hour(hour, pile, example, modes))
    return hours


def air_at(house: SimulatedWarehouse, hour: int) -> Air:
    weather = house.weather
    rain_mm = float(weather.rain_mm[hour]) if house.instruments.rain_gauge else None
    return Air(float(weather.temperature_c[hour]), float(weather.rh_pct[hour]), rain_mm)


def _keepers_records(
    house: SimulatedWarehouse, moisture_pct: float, chance: Chance
) -> tuple[WarehouseFacts, float | None]:
    """Shallow piles, wet grain and moisture goals come more often than in life, or two modes would hardly occur."""
    design = house.design
    facts = WarehouseFacts(
        grain=chance.pick({design.grain: 0.85, "milled_rice": 0.03, None: 0.12}),
        depth_m=chance.pick({design.depth_m: 0.3, chance.between(1.5, 3.3): 0.6, None: 0.1}),
        subtropical=chance.happens(0.85 if design.region in ("hot_humid", "south_west") else 0.15),
        target_temperature_c=chance.between(0, 20) if chance.happens(0.2) else None,
        safe_moisture_pct=SAFE_MOISTURE_PCT[design.grain] + chance.between(-1, 1) if chance.happens(0.15) else None,
        target_moisture_pct=chance.between(11.5, 15) if chance.happens(0.4) else None,
    )
    return facts, float(np.clip(moisture_pct + chance.between(-2.5, 3.5), 7, 25)) if chance.happens(0.8) else None


def simulated_examples(
    label: Labeller, seed: int, houses: int, settings: AdviceSettings, progress: Progress
) -> list[Examples]:
    chance, parts = Chance(seed), list[Examples]()
    while len(parts) < houses:
        house = random_warehouse(chance.seed(), days=chance.whole(20, 365))
        if examples := label(house, HOURS_A_HOUSE, chance.seed(), settings):
            parts.append(examples)
            progress(len(parts), houses, "simulating warehouses")
    return parts


def modes_open(pile: Pile, air: Air, running: Sequence[str], settings: AdviceSettings) -> list[Mode]:
    return [name for name, mode in MODES.items() if mode.may_run(pile, air, name in running, settings)]

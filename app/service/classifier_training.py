"""Training the mode classifier: on rule-labelled hours of simulated warehouses, or on a depot's own fan log."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from app.advice.facts import Mode, WarehouseFacts
from app.advice.guards import house_guards
from app.advice.modes import MODES, PILE_MODES, may_run
from app.advice.observation import measure_pile, mode_input, observe
from app.advice.pile import SAFE_MOISTURE_PCT, Air, Pile
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.classifier.features import encode
from app.classifier.inputs import CLASSES, ModeInput
from app.classifier.model import ModeClassifier
from app.classifier.network import NetworkConfig, ResNetAttention
from app.classifier.training import Examples, Progress, fit, score
from app.errors import InputError, TooFewReadingsError
from app.simulate.chance import Chance
from app.simulate.population import random_warehouse
from app.simulate.warehouse import SimulatedWarehouse

HOUSES = 400
HOURS_A_HOUSE = 1000
STEPS_A_HOUSE = 10
MIN_RUNS = 20
REHEARSED_HOUSES, FAN_LOG_STEPS = 8, 300


def _silent(done: int, total: int, text: str) -> None:
    """The progress of callers who want none."""


def train_on_simulated(
    seed: int,
    device: torch.device | str,
    houses: int = HOUSES,
    attention: bool = True,
    progress: Progress = _silent,
) -> ModeClassifier:
    """The card's scores are from a tenth as many other warehouses, each with its own generated weather."""
    if houses < 1 or seed < 0:
        raise InputError("training needs at least one warehouse, and a seed that is not negative")
    parts = _simulated_examples(seed, houses + max(houses // 10, 1), AdviceSettings(), progress)
    training = Examples.joined(parts[:houses]).first_answer_only()
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = ResNetAttention(NetworkConfig(training.facts.shape[1], attention=attention)).to(device)
    fit(network.train(), training, STEPS_A_HOUSE * houses, 6e-3, seed, progress)
    card: dict[str, Any] = {"data": "simulated warehouses, rule-labelled", "seed": seed, "houses": houses}
    if houses == HOUSES and attention:
        card["command"] = f"granair train classifier --seed {seed} --out models_store/classifier.safetensors"
    classifier = ModeClassifier(network, card)
    classifier.card["scores"] = agreement_with_rules(classifier, Examples.joined(parts[houses:]))
    return classifier


def agreement_with_rules(classifier: ModeClassifier, examples: Examples) -> dict[str, Any]:
    """Of the bare network, before any veto."""
    return score(examples.right.argmax(1), classifier.probabilities(examples.profiles, examples.facts).argmax(1))


def train_on_fan_log(
    base: ModeClassifier,
    situations_with_chosen_mode: Iterable[tuple[Situation, Mode]],
    settings: AdviceSettings,
    seed: int = 0,
    progress: Progress = _silent,
) -> ModeClassifier:
    """Each situation is that at the start of a run. Runs that the rules would not have advised teach nothing.

    The latest quarter is held out: the card's `scores` say how often each model's advice names the keeper's mode there.
    """
    runs, skipped = [], 0
    for situation, chosen in situations_with_chosen_mode:
        seen = observe(situation, settings)
        if seen.pile and seen.air and seen.buried_c is not None and not house_guards(situation, seen, [], settings):
            open_modes = _open_modes(seen.pile, seen.air, (), settings)
            if chosen in open_modes:
                runs.append(
                    (situation.now, mode_input(seen.pile, seen.buried_c, seen.air, (), settings), open_modes, chosen)
                )
                continue
        skipped += 1
    if len(runs) < MIN_RUNS:
        raise TooFewReadingsError(
            f"training on the fan log needs {MIN_RUNS} runs in a mode that was needed and allowed at their start; "
            f"there are {len(runs)}, and {skipped} others"
        )
    _, inputs, options, choices = zip(*sorted(runs, key=lambda run: run[0]), strict=True)
    split = len(runs) * 3 // 4
    logged = Examples.of(inputs[:split], [[choice] for choice in choices[:split]])
    # The log shows only hours with fans on. Simulated ones, where any open mode counts, keep the rest in memory.
    rehearsed = Examples.joined(_simulated_examples(seed, REHEARSED_HOUSES, settings, progress))
    network = deepcopy(base.network).eval()
    mixed = Examples.joined([rehearsed, *[logged] * max(len(rehearsed) // (4 * split), 1)])
    fit(network, mixed, FAN_LOG_STEPS, 5e-4, seed, progress)
    tuned = ModeClassifier(network, {"data": "a depot's fan log", "base": base.name, "seed": seed})
    held_out = (inputs[split:], options[split:], choices[split:])
    tuned.card["scores"] = {
        "runs": len(runs),
        "skipped_runs": skipped,
        "held_out_runs": len(runs) - split,
        "agreement": _agreement_with_keepers(tuned, *held_out),
        "base_agreement": _agreement_with_keepers(base, *held_out),
    }
    return tuned


def rule_labelled_hours(house: SimulatedWarehouse, hours: int, seed: int, settings: AdviceSettings) -> Examples | None:
    """Random hours of the full house, each with its own draw of what the keeper has recorded and set."""
    chance, truth, weather = Chance(seed), house.truth, house.weather
    buried = ~house.in_air
    last_scan = np.searchsorted(house.scans.times, truth.times, "right") - 1
    fill_at_scan = truth.fill[np.searchsorted(truth.times, house.scans.times)]
    full = np.flatnonzero((last_scan >= 0) & (truth.fill == 1) & (fill_at_scan[last_scan] == 1))
    if not full.size:
        return None
    inputs, answers = [], []
    for hour in np.random.default_rng(seed).choice(full, hours).tolist():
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
        rain_mm = float(weather.rain_mm[hour]) if house.instruments.rain_gauge else None
        air = Air(float(weather.temperature_c[hour]), float(weather.rh_pct[hour]), rain_mm)
        running = chance.pick(
            {(): 0.6, ("cooling",): 0.1, tuple(sorted(PILE_MODES)): 0.05} | {(m,): 0.07 for m in MODES[1:]}
        )
        inputs.append(mode_input(pile, np.where(buried, field_c, np.nan), air, running, settings))
        answers.append(_open_modes(pile, air, running, settings) or ["none"])
    return Examples.of(inputs, answers)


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


def _simulated_examples(seed: int, houses: int, settings: AdviceSettings, progress: Progress) -> list[Examples]:
    chance, parts = Chance(seed), list[Examples]()
    while len(parts) < houses:
        house = random_warehouse(chance.seed(), days=chance.whole(20, 365))
        if examples := rule_labelled_hours(house, HOURS_A_HOUSE, chance.seed(), settings):
            parts.append(examples)
            progress(len(parts), houses, "simulating warehouses")
    return parts


def _open_modes(pile: Pile, air: Air, running: Sequence[str], settings: AdviceSettings) -> list[str]:
    return [mode for mode in MODES if may_run(mode, pile, air, mode in running, settings)]


def _agreement_with_keepers(
    classifier: ModeClassifier, inputs: Sequence[ModeInput], options: Sequence[Sequence[str]], choices: Sequence[str]
) -> float:
    is_open = [[name in modes for name in CLASSES] for modes in options]
    advised = np.where(is_open, classifier.probabilities(*encode(inputs)), -1).argmax(1)
    return round(float(np.mean(advised == [CLASSES.index(choice) for choice in choices])), 3)

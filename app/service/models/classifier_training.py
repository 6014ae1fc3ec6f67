"""Training the mode classifier: on labelled hours of simulated warehouses, or on a depot's own fan log."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from app.advice.clearance import clearance
from app.advice.observation import mode_input, observe
from app.advice.settings import AdviceSettings
from app.advice.situation import Situation
from app.classifier.model import ModeClassifier
from app.classifier.network import NetworkConfig, ResNetAttention
from app.classifier.training import Examples, fit, score
from app.errors import InputError, TooFewReadingsError
from app.forecast.training.loop import seeded
from app.grain.log import Mode
from app.progress import Progress, no_progress
from app.service.models.rule_labelled import modes_open, rule_labelled_hours, simulated_examples
from app.service.models.twin_labelled import twin_labelled_hours

HOUSES = 250
STEPS_A_HOUSE, LEARNING_RATE = 16, 6e-3
HEADS = 4
MIN_RUNS = 20
REHEARSED_HOUSES, FAN_LOG_STEPS = 8, 300


def train_on_simulated(
    seed: int,
    device: torch.device | str,
    houses: int = HOUSES,
    progress: Progress = no_progress,
) -> ModeClassifier:
    """The card's scores are from a tenth as many other warehouses, each with its own generated weather."""
    if houses < 1 or seed < 0:
        raise InputError("training needs at least one warehouse, and a seed that is not negative")
    parts = simulated_examples(twin_labelled_hours, seed, houses + max(houses // 10, 1), AdviceSettings(), progress)
    training = Examples.joined(parts[:houses])
    with seeded(seed):
        network = ResNetAttention(NetworkConfig(training.facts.shape[1], heads=HEADS)).to(device)
    fit(network.train(), training, STEPS_A_HOUSE * houses, LEARNING_RATE, seed, progress)
    card: dict[str, Any] = {
        "data": "simulated warehouses: rule-labelled, and twin-labelled where the rules leave a choice",
        "seed": seed,
        "houses": houses,
    }
    if houses == HOUSES:
        card["command"] = f"granair train classifier --seed {seed} --out models_store/classifier.safetensors"
    classifier = ModeClassifier(network, card)
    classifier.card["scores"] = agreement_with_labels(classifier, Examples.joined(parts[houses:]))
    return classifier


def agreement_with_labels(classifier: ModeClassifier, examples: Examples) -> dict[str, Any]:
    """Of the bare network, before any veto."""
    return score(examples, classifier.probabilities(examples.profiles, examples.facts))


def train_on_fan_log(
    base: ModeClassifier,
    situations_with_chosen_mode: Iterable[tuple[Situation, Mode]],
    settings: AdviceSettings,
    seed: int = 0,
    progress: Progress = no_progress,
) -> ModeClassifier:
    """Each situation is that at the start of a run. Runs that the rules would not have advised teach nothing.

    The latest quarter is held out: the card's `scores` say how often each model's advice names the keeper's mode there.
    """
    runs, skipped = [], 0
    for situation, chosen in situations_with_chosen_mode:
        seen = observe(situation, settings)
        if seen.pile and seen.air and seen.buried_c is not None and not clearance(situation, seen, settings).refusals:
            open_modes = modes_open(seen.pile, seen.air, (), settings)
            if chosen in open_modes:
                field_c = situation.geometry.to_levels(seen.buried_c)
                example = mode_input(seen.pile, field_c, seen.air, (), settings, seen.headspace_rh_pct)
                runs.append((situation.now, example, {mode: float(mode == chosen) for mode in open_modes}))
                continue
        skipped += 1
    if len(runs) < MIN_RUNS:
        raise TooFewReadingsError(
            f"training on the fan log needs {MIN_RUNS} runs in a mode that was needed and allowed at their start; "
            f"there are {len(runs)}, and {skipped} others"
        )
    _, inputs, labels = zip(*sorted(runs, key=lambda run: run[0]), strict=True)
    split = len(runs) * 3 // 4
    logged, held_out = Examples.of(inputs[:split], labels[:split]), Examples.of(inputs[split:], labels[split:])
    # The log shows only hours with fans on. Simulated ones that leave no choice keep the rest in memory.
    rehearsed = Examples.joined(simulated_examples(rule_labelled_hours, seed, REHEARSED_HOUSES, settings, progress))
    rehearsed = rehearsed.select(~rehearsed.has_choice)
    network = deepcopy(base.network).eval()
    mixed = Examples.joined([rehearsed, *[logged] * max(len(rehearsed) // (4 * split), 1)])
    fit(network, mixed, FAN_LOG_STEPS, 5e-4, seed, progress)
    tuned = ModeClassifier(network, {"data": "a depot's fan log", "base": base.name, "seed": seed})
    tuned.card["scores"] = {
        "runs": len(runs),
        "skipped_runs": skipped,
        "held_out_runs": len(runs) - split,
        "agreement": _agreement_with_keepers(tuned, held_out),
        "base_agreement": _agreement_with_keepers(base, held_out),
    }
    return tuned


def _agreement_with_keepers(classifier: ModeClassifier, runs: Examples) -> float:
    advised = runs.advised(classifier.probabilities(runs.profiles, runs.facts))
    return round(float(np.mean(advised == runs.shares.argmax(1))), 3)

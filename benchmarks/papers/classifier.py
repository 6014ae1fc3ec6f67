"""The classifier beside its paper's baselines: python -m benchmarks.papers.classifier WEATHER_FOLDER [HOUSE_FOLDER...]

Every variant is trained as the shipped model was, on fewer simulated houses and steps. It is scored on other simulated
houses under real weather, and on hours of the real houses, all labelled as in training.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from app.advice.clearance import clearance
from app.advice.climate import air_by_month, local_climate
from app.advice.observation import mode_input, observe
from app.advice.pile import Air
from app.classifier.model import ModeClassifier, load_classifier
from app.classifier.training import Examples, fit
from app.forecast.training.loop import seeded
from app.grain.facts import WarehouseFacts
from app.grain.quality.air import check_air
from app.progress import no_progress
from app.service.models.classifier_training import LEARNING_RATE, agreement_with_labels
from app.service.models.mode_trials import TRIAL_HOURS, Trial, resting_twin
from app.service.models.rule_labelled import HOURS_A_HOUSE, modes_open, rule_label, simulated_examples
from app.service.models.twin_labelled import twin_labelled_hours
from app.simulate.population import random_warehouse
from app.twin.house import all_to_hours, to_hours
from benchmarks.advice_replay import situations
from benchmarks.papers.classifier_variants import VARIANTS
from benchmarks.parts.advice_weather import real_years
from benchmarks.parts.forecast_houses import read_house, write_table
from benchmarks.parts.rules_alone import SETTINGS

TRAINING_HOUSES, STEPS = 100, 1000
FIRST_SEED = 2**32  # training draws its warehouses' seeds below this
SCORES = "accuracy", "macro_precision", "macro_recall", "macro_f1", "cross_entropy", "choice_accuracy"


def unseen_hours(folder):
    weathers = [weather for _, weather in real_years(folder, 1)]
    parts = [
        twin_labelled_hours(random_warehouse(seed, 365, weather), HOURS_A_HOUSE, seed, SETTINGS)
        for seed, weather in enumerate(weathers, FIRST_SEED)
    ]
    return Examples.joined([part for part in parts if part])


def real_hours(folder):
    """Each air reading with a fresh scan, with the fans taken to be off. The twin assumes usual fans and grain."""
    (scans, air), facts = read_house(folder), WarehouseFacts(subtropical=folder.name.startswith("south"))
    read = check_air(air)
    read = read.select(np.isfinite(read.outside_c + read.outside_rh_pct))
    climate, read_h = local_climate(air_by_month(read, {}), None, facts.subtropical), all_to_hours(read.times)
    inputs, labels = [], []
    for situation in situations(scans, air, facts):
        seen = observe(situation, SETTINGS)
        if not (seen.pile and seen.air) or clearance(situation, seen, SETTINGS).refusals:
            continue
        modes = modes_open(seen.pile, seen.air, (), SETTINGS)
        inputs.append(mode_input(seen.pile, seen.buried_c, seen.air, (), SETTINGS, seen.headspace_rh_pct))
        labels.append(rule_label(modes))
        if len(modes) > 1:
            ahead_h = to_hours(situation.now) + np.arange(1, TRIAL_HOURS)
            ahead = (np.interp(ahead_h, read_h, values).tolist() for values in (read.outside_c, read.outside_rh_pct))
            twin, airs = resting_twin(situation.now, facts, [], seen.buried_c), [seen.air, *map(Air, *ahead)]
            labels[-1] = Trial(twin, seen.pile, airs, climate, situation.zone, SETTINGS).label(modes)
    return Examples.of(inputs, labels)


def trained(name, examples, seed, steps=STEPS):
    with seeded(seed):
        network = VARIANTS[name](examples.facts.shape[1])
    fit(network.train(), examples, steps, LEARNING_RATE, seed, no_progress)
    return ModeClassifier(network, {})


def report(title, examples, models):
    scores = {name: [agreement_with_labels(model, examples) for model in each] for name, each in models.items()}
    shipped, choices = scores["shipped"][0], examples.select(examples.has_choice)
    print(f"{title}: {shipped}")
    print("Choices that the twin makes out of order:", (choices.shares.argmax(1) != choices.options.argmax(1)).sum())
    print("The labels' own entropy:", -(examples.shares * np.log(examples.shares.clip(1e-9))).sum(1).mean(), "\n")
    rows = [
        [
            name,
            sum(parameter.numel() for parameter in models[name][0].network.parameters()),
            *(f"{np.mean([run.get(score, np.nan) for run in runs]):.4f}" for score in SCORES),
            " / ".join(str(run["macro_f1"]) for run in runs),
        ]
        for name, runs in scores.items()
    ]
    write_table(["mean of the seeds", "parameters", *SCORES, "F1 by seed"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("weather", type=Path, help="a folder of CITY.csv files")
    parser.add_argument("houses", nargs="*", type=Path, help="each with grain.csv and air.csv")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1], help="of the first weights and the batches")
    arguments = parser.parse_args()
    tests = {"Simulated houses": unseen_hours(arguments.weather)}
    if arguments.houses:
        tests["Real houses"] = Examples.joined(list(map(real_hours, arguments.houses)))
    training = Examples.joined(simulated_examples(twin_labelled_hours, 0, TRAINING_HOUSES, SETTINGS, no_progress))
    models = defaultdict(list)
    for seed in arguments.seeds:
        for name in VARIANTS:
            models[name].append(trained(name, training, seed))
            print(name, f"seed {seed}", file=sys.stderr, flush=True)
    for title, examples in tests.items():
        report(title, examples, models | {"shipped": [load_classifier(None, "cpu")]})


if __name__ == "__main__":
    main()

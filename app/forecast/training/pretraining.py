"""The recipes for the shipped `default` weights: simulated warehouses, and nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import starmap

import numpy as np
import torch
from torch import Tensor

from app.errors import InputError
from app.forecast.base import KIND, Forecaster
from app.forecast.cable_model import DEFAULT_NETWORK, CableModel
from app.forecast.default import DefaultForecaster
from app.forecast.history_limits import HISTORY_DAYS, MIN_HISTORY_DAYS
from app.forecast.layers.tcn_mamba import NetworkConfig
from app.forecast.training.loop import Schedule, fit, seeded
from app.forecast.windows import Timeline, Windows
from app.grain.clock import to_local
from app.grain.daily import daily_history
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.quality.air import check_air
from app.grain.quality.scans import check_scans
from app.progress import Progress, no_progress
from app.simulate.events import HotSpot, of_kind
from app.simulate.population import random_warehouse
from app.weights import load_weights, shipped_path, weights_digest

COMMAND = "granair train forecaster --seed {seed} --out models_store/forecaster.safetensors"
SILO_COMMAND = "granair train forecaster --silos --seed {seed} --out models_store/silo_forecaster.safetensors"
KEPT_CABLES = 4
BATCH_SENSORS = 256
SHORT_HISTORY_SHARE, SHORTEST_DAYS = 0.25, 10
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.05
PATIENCE_EPOCHS = 6


@dataclass(frozen=True)
class Recipe:
    houses: int = 6000
    days: int = 730
    epochs: int = 10
    steps_per_epoch: int = 1000


FULL_RECIPE = Recipe()
SILO_RECIPE = Recipe(houses=1500, epochs=6)  # these start from the weights for flat houses
SILO_LEARNING_RATE = 1e-3


class Population:
    """Simulated houses, joined by their number of layers, from which batches are drawn."""

    def __init__(self, houses: list[Timeline]) -> None:
        by_layers = defaultdict(list)
        for house in houses:
            by_layers[house.grain_c.shape[2]].append(house)
        self._timelines = [Timeline.joined(group) for group in by_layers.values()]
        self._origins = [timeline.origins(MIN_HISTORY_DAYS) for timeline in self._timelines]

    def batches(self, count: int, rng: np.random.Generator, device: torch.device) -> Iterator[tuple[Windows, Tensor]]:
        """Windows of the mean cable and one other, with what was measured next. Some lose early history."""
        sizes = np.array([len(origins) for origins in self._origins])
        for group in rng.choice(len(sizes), count, p=sizes / sizes.sum()):
            timeline = self._timelines[group]
            origins, cables = timeline.draw(self._origins[group], BATCH_SENSORS, rng)
            short_days = np.exp(rng.uniform(np.log(SHORTEST_DAYS), np.log(HISTORY_DAYS), len(origins))).astype(int)
            history_days = np.where(rng.random(len(origins)) < SHORT_HISTORY_SHARE, short_days, HISTORY_DAYS)
            windows = timeline.windows(origins, cables, device, history_days)
            yield _varied(windows, timeline.targets(origins, cables, device), rng)


def _varied(windows: Windows, measured_c: Tensor, rng: np.random.Generator) -> tuple[Windows, Tensor]:
    """The same days, a little warmer or colder and earlier or later, so that no weather is learned by heart.

    Some also lose an air sensor, or have had one moved to a warmer or cooler place.
    """
    count, like = len(measured_c), measured_c.new_tensor
    offset_c = like(rng.normal(0, 0.7, (count, 1, 1, 1)))
    moved = np.arange(HISTORY_DAYS)[:, None] < HISTORY_DAYS - rng.exponential(100, (count, 1, 2))
    faults_c = moved * rng.normal(0, 3, (count, 1, 2)) * (rng.random((count, 1, 2)) < 0.1)
    faults_c += np.where(rng.random((count, 1, 2)) < 0.08, np.nan, 0)
    varied = windows._replace(
        grain_c=windows.grain_c + offset_c,
        air_c=windows.air_c + offset_c[:, 0] + like(faults_c),
        season=windows.season + like(rng.normal(0, 0.04, count)),
    )
    return varied, measured_c + offset_c


def simulated_house(seed: int, days: int, silo: bool = False) -> Timeline:
    """A few cables of a random warehouse, read through the same quality control as a real one."""
    house, rng = random_warehouse(seed, days, silo=silo), np.random.default_rng(seed)
    scans = check_scans(house.scans, house.design.layout)
    history = daily_history(scans, check_air(house.air), house.zone, layout=house.design.layout)
    handled = to_local(house.truth.times[house.truth.pile_fans | (house.truth.fill % 1 > 0)], house.zone)
    dates = np.datetime64(history.first_day) + np.arange(len(history))
    timeline = Timeline.of(history, unlearned=np.isin(dates, handled.astype("datetime64[D]")))
    # Hot spots are rare and matter most, so their cables are kept first.
    places = [(spot.row - 1) * history.grid.columns + spot.column - 1 for spot in of_kind(house.events, HotSpot)]
    hung = history.geometry.for_networks.cables.tolist()
    hot = [hung.index(place) + 1 for place in places if place in hung]
    cables = [0, *hot, *rng.integers(1, timeline.grain_c.shape[1], KEPT_CABLES)][: 1 + KEPT_CABLES]
    return replace(timeline, grain_c=timeline.grain_c[:, cables], measured=timeline.measured[:, cables])


def train_default(
    seed: int = 0,
    recipe: Recipe = FULL_RECIPE,
    *,
    silos: bool = False,
    device: torch.device | None = None,
    progress: Progress = no_progress,
    make_model: Callable[[NetworkConfig], CableModel] = CableModel,
    make_house: Callable[[int, int, bool], Timeline] = simulated_house,
) -> Forecaster:
    """With `silos`, the shipped weights for flat houses go on to learn from silos."""
    if recipe.houses < 2 or recipe.epochs < 1 or seed < 0:
        raise InputError("training needs at least two houses, one epoch and a seed that is not negative")
    house_seeds = np.random.default_rng(seed).integers(2**32, 2**48, recipe.houses)  # small ones are left to benchmarks
    houses = []
    for house_seed in house_seeds.tolist():
        houses.append(make_house(house_seed, recipe.days, silos))
        progress(len(houses), recipe.houses, "simulating warehouses")
    start = load_weights(shipped_path(KIND), KIND)[0] if silos else None
    model, scores = _train_on(houses, make_model, seed, recipe, start, device or torch.device("cpu"), progress)
    command, whole_recipe = (SILO_COMMAND, SILO_RECIPE) if silos else (COMMAND, FULL_RECIPE)
    card = {
        "preset": "default",
        "config": asdict(model.network.config),
        "command": command.format(seed=seed) if recipe == whole_recipe else None,
        "seed": seed,
        "trained_on": f"simulated silos, from the weights {weights_digest(start)[:8]}"
        if start
        else "simulated warehouses",
        "training": asdict(recipe),
        "scores": scores,
    }
    return DefaultForecaster(model, card)


def _train_on(
    houses: list[Timeline],
    make_model: Callable[[NetworkConfig], CableModel],
    seed: int,
    recipe: Recipe,
    start: dict[str, Tensor] | None,
    device: torch.device,
    progress: Progress,
) -> tuple[CableModel, dict[str, float]]:
    """One house in twenty is held out, to stop the training and to score it."""
    rng, held_out = np.random.default_rng(seed), len(houses) // 20 + 1
    training = Population(houses[held_out:])
    validation = list(Population(houses[:held_out]).batches(min(held_out, 100), rng, device))

    with seeded(seed):
        model = make_model(DEFAULT_NETWORK).to(device)
        if start:
            model.load_state_dict(start)
        scores = fit(
            model,
            _optimisers(model, SILO_LEARNING_RATE if start else LEARNING_RATE),
            lambda: starmap(model.loss, training.batches(recipe.steps_per_epoch, rng, device)),
            lambda: float(torch.stack(list(starmap(model.loss, validation))).mean()),
            Schedule(recipe.epochs, recipe.steps_per_epoch, PATIENCE_EPOCHS, _warm_up_then_decay, max_gradient_norm=1),
            progress,
        )
    with torch.no_grad():
        errors_c = [(model(windows, HORIZON_DAYS).grain_c - measured_c).flatten() for windows, measured_c in validation]
    changes_c = [(windows.grain_c[:, -1:] - measured_c).flatten() for windows, measured_c in validation]
    for name, parts in (("rmse_c", errors_c), ("persistence_rmse_c", changes_c)):
        scores[f"held_out_sensor_{name}"] = float(torch.cat(parts).square().nanmean().sqrt())
    return model, scores


def _optimisers(model: CableModel, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which it trains in fewer steps; AdamW for the rest."""
    hidden: list[tuple[str, Tensor]] = []
    rest: list[tuple[str, Tensor]] = []
    for name, parameter in model.named_parameters():
        is_hidden = parameter.ndim == 2 and min(parameter.shape) > DEFAULT_NETWORK.outputs
        (hidden if is_hidden else rest).append((name, parameter))
    return [
        torch.optim.Muon(hidden, rate, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, (0.9, 0.98), weight_decay=0),
    ]


def _warm_up_then_decay(share_done: float) -> float:
    return min(0.05 + 50 * share_done, 1 - share_done)

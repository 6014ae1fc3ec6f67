"""The one recipe for the shipped `default` weights: simulated warehouses, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from torch import Tensor

from app.forecast.base import BAND_SHARE, Forecaster
from app.forecast.cable_model import DEFAULT_NETWORK, CableModel, forecast_loss
from app.forecast.default import DefaultForecaster
from app.forecast.history_limits import HISTORY_DAYS, MIN_HISTORY_DAYS
from app.forecast.training import Progress, Schedule, fit, no_progress, seeded
from app.forecast.windows import Timeline, Windows
from app.grain.air_quality import check_air
from app.grain.clock import to_local
from app.grain.daily import daily_history
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.quality import check_scans
from app.simulate.population import random_warehouse

KEPT_CABLES = 6
BATCH_SENSORS = 256
SHORT_HISTORY_SHARE = 0.25
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.05
PATIENCE_EPOCHS = 10


@dataclass(frozen=True)
class Recipe:
    houses: int = 3000
    days: int = 730
    epochs: int = 20
    steps_per_epoch: int = 1000


FULL_RECIPE = Recipe()


class Population:
    """Simulated houses, joined by their number of layers, from which batches are drawn."""

    def __init__(self, houses: list[Timeline]) -> None:
        by_layers = defaultdict(list)
        for house in houses:
            by_layers[house.grain_c.shape[2]].append(house)
        self._timelines = [Timeline.joined(group) for group in by_layers.values()]
        self._origins = [timeline.origins(MIN_HISTORY_DAYS) for timeline in self._timelines]

    def batches(self, count: int, rng: np.random.Generator, device: torch.device) -> Iterator[tuple[Windows, Tensor]]:
        """Windows of the mean cable and one other, with what was measured next. Some lose history, or the air."""
        sizes = np.array([len(origins) for origins in self._origins])
        for group in rng.choice(len(sizes), count, p=sizes / sizes.sum()):
            timeline = self._timelines[group]
            origins = rng.choice(self._origins[group], BATCH_SENSORS // (2 * timeline.grain_c.shape[2]))
            cables = rng.integers([0, 1], [1, KEPT_CABLES + 1], (len(origins), 2))
            short_days = np.exp(rng.uniform(np.log(MIN_HISTORY_DAYS - 4), np.log(HISTORY_DAYS), len(origins))).astype(
                int
            )
            history_days = np.where(rng.random(len(origins)) < SHORT_HISTORY_SHARE, short_days, HISTORY_DAYS)
            windows = timeline.windows(origins, cables, device, history_days)
            airless = torch.as_tensor(rng.random((len(origins), 1, 2)) < 0.08, device=device)
            yield (
                windows._replace(air_c=windows.air_c.masked_fill(airless, np.nan)),
                timeline.targets(origins, cables, device),
            )


def simulated_house(seed: int, days: int) -> Timeline:
    """A few cables of a random warehouse, read through the same quality control as a real one."""
    house, rng = random_warehouse(seed, days), np.random.default_rng(seed)
    history = daily_history(check_scans(house.scans), check_air(house.air), house.zone)
    handled = house.truth.times[house.truth.pile_fans | (house.truth.fill < 1)]
    handled_days = (to_local(handled, house.zone).astype("datetime64[D]") - np.datetime64(history.first_day)).astype(
        int
    )
    timeline = Timeline.of(history, np.isin(np.arange(len(history)), handled_days))
    cables = [0, *rng.integers(1, timeline.grain_c.shape[1], KEPT_CABLES)]
    return replace(timeline, grain_c=timeline.grain_c[:, cables], measured=timeline.measured[:, cables])


def train_default(
    seed: int = 0, recipe: Recipe = FULL_RECIPE, *, device: torch.device | None = None, progress: Progress = no_progress
) -> Forecaster:
    rng = np.random.default_rng(seed)
    houses = []
    for house_seed in rng.integers(2**32, 2**48, recipe.houses).tolist():  # small seeds stay unseen, for benchmarks
        houses.append(simulated_house(house_seed, recipe.days))
        progress(len(houses), recipe.houses, "simulating warehouses")
    model, scores = train_on(houses, seed, recipe, device or torch.device("cpu"), progress)
    card = {
        "preset": "default",
        "config": asdict(model.network.config),
        "command": f"granair train forecaster --seed {seed} --out models_store/forecaster.safetensors",
        "seed": seed,
        "trained_on": "simulated warehouses",
        "training": asdict(recipe),
        "scores": scores,
    }
    return DefaultForecaster(model, card)


def train_on(
    houses: list[Timeline], seed: int, recipe: Recipe, device: torch.device, progress: Progress
) -> tuple[CableModel, dict[str, float]]:
    """One house in twenty is held out, to stop the training and to score it."""
    rng, held_out = np.random.default_rng(seed), len(houses) // 20 + 1
    training = Population(houses[held_out:])
    validation = list(Population(houses[:held_out]).batches(min(held_out, 100), rng, device))

    def losses(batches: Iterator[tuple[Windows, Tensor]]) -> Iterator[Tensor]:
        return (forecast_loss(model(windows, HORIZON_DAYS), measured_c, BAND_SHARE) for windows, measured_c in batches)

    with seeded(seed):
        model = CableModel(DEFAULT_NETWORK).to(device)
        scores = fit(
            model,
            _optimisers(model),
            lambda: losses(training.batches(recipe.steps_per_epoch, rng, device)),
            lambda: float(torch.stack(list(losses(iter(validation)))).mean()),
            Schedule(recipe.epochs, recipe.steps_per_epoch, PATIENCE_EPOCHS, _warm_up_then_decay, max_gradient_norm=1),
            progress,
        )
    with torch.no_grad():
        errors_c = [(model(windows, HORIZON_DAYS).grain_c - measured_c).flatten() for windows, measured_c in validation]
    changes_c = [(windows.grain_c[:, -1:] - measured_c).flatten() for windows, measured_c in validation]
    for name, parts in (("rmse_c", errors_c), ("persistence_rmse_c", changes_c)):
        scores[f"held_out_sensor_{name}"] = float(torch.cat(parts).square().nanmean().sqrt())
    return model, scores


def _optimisers(model: CableModel) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which it trains in fewer steps; AdamW for the rest."""
    hidden, rest = [], []
    for name, parameter in model.named_parameters():
        is_hidden = parameter.ndim == 2 and min(parameter.shape) > DEFAULT_NETWORK.outputs
        (hidden if is_hidden else rest).append((name, parameter))
    return [
        torch.optim.Muon(hidden, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, LEARNING_RATE, (0.9, 0.98), weight_decay=0),
    ]


def _warm_up_then_decay(share_done: float) -> float:
    return min(0.05 + 50 * share_done, 1 - share_done)

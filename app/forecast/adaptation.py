"""Learning on site: a copy of the current model studies one warehouse's earlier days and is judged on its later ones."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch

from app.errors import TooFewReadingsError
from app.forecast.base import BAND_SHARE, Forecaster
from app.forecast.cable_model import CableModel, forecast_loss
from app.forecast.default import DefaultForecaster
from app.forecast.history_limits import ADAPT_HISTORY_DAYS, MIN_ADAPT_DAYS, MIN_HISTORY_DAYS
from app.forecast.windows import Timeline
from app.grain.arrays import Integers
from app.grain.daily import DailyHistory
from app.grain.field_forecast import HORIZON_DAYS

TRIAL_DAYS = 120
MIN_ORIGINS = 15
STEPS = 30
BATCH_SENSORS = 192
TRIAL_SENSORS = 1500
LEARNING_RATE = 2e-4
WINNING_RATIO = 0.97  # a smaller gain on one season is luck as often as not


@dataclass(frozen=True)
class Adaptation:
    candidate: Forecaster
    won: bool
    scores: dict[str, float]  # on the trial days


def adapt(current: Forecaster, history: DailyHistory, seed: int = 0) -> Adaptation:
    """Only the `default` preset adapts; any other comes back as its own candidate, and does not win."""
    if not isinstance(current, DefaultForecaster):
        return Adaptation(current, won=False, scores={})
    history = history.cut(len(history) - ADAPT_HISTORY_DAYS, len(history))
    split = len(history) - TRIAL_DAYS
    if len(history) < MIN_ADAPT_DAYS or not history.scanned[:split].any():
        raise TooFewReadingsError(f"learning on site needs {MIN_ADAPT_DAYS} days of readings; there are {len(history)}")
    earlier, whole = Timeline.of(history.cut(0, split)), Timeline.of(history)
    lessons, trials = earlier.origins(MIN_HISTORY_DAYS), whole.origins(split + 1)
    if min(len(lessons), len(trials)) < MIN_ORIGINS:
        raise TooFewReadingsError(
            f"learning on site needs {MIN_ORIGINS} quiet scanned days both before and within the last {TRIAL_DAYS} "
            f"days; there are {len(lessons)} and {len(trials)}"
        )
    rng = np.random.default_rng(seed)
    model = _study(current.model, earlier, lessons, rng)
    trial_batch = _draw(whole, trials, TRIAL_SENSORS, rng)
    before, after = (_trial_rmse_c(contender, whole, *trial_batch) for contender in (current.model, model))
    scores = {"current_rmse_c": before, "candidate_rmse_c": after}
    card = current.card | {
        "adapted": {
            "from": current.name,
            "seed": seed,
            "trained_until": str(history.day(split - 1)),
            "judged_until": str(history.last_day),
            "scores": scores,
        }
    }
    return Adaptation(DefaultForecaster(model, card), after < WINNING_RATIO * before, scores)


def _draw(timeline: Timeline, origins: Integers, sensors: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Origins, each with the mean cable and one other."""
    _, cables, layers = timeline.grain_c.shape
    count = max(sensors // (2 * layers), 1)
    return np.resize(rng.permutation(origins), count), rng.integers([0, 1], [1, cables], (count, 2))


def _study(model: CableModel, timeline: Timeline, origins: Integers, rng: np.random.Generator) -> CableModel:
    model, device = deepcopy(model), model.network.device
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        batch = _draw(timeline, origins, BATCH_SENSORS, rng)
        rolled = model(timeline.windows(*batch, device), HORIZON_DAYS)
        optimiser.zero_grad()
        forecast_loss(rolled, timeline.targets(*batch, device), BAND_SHARE).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    return model


def _trial_rmse_c(model: CableModel, timeline: Timeline, origins: Integers, cables: Integers) -> float:
    device = model.network.device
    with torch.inference_mode():
        rolled = model(timeline.windows(origins, cables, device), HORIZON_DAYS)
    return float((rolled.grain_c - timeline.targets(origins, cables, device)).square().nanmean().sqrt().nan_to_num())

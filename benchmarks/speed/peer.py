"""The default forecast beside Chronos-2's, both warm and in this process."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.parts.forecast_houses import checked_history, read_house, write_table
from benchmarks.parts.simulated_depot import simulated_house


def time_against_chronos(real_house: Path | None) -> None:
    """Granair forecasts every sensor from raw daily values. Chronos-2 gets the block means, gaps filled, jointly."""
    import torch
    from chronos import Chronos2Pipeline

    from app.forecast.forecaster import load_forecaster
    from app.forecast.history_limits import HISTORY_DAYS
    from app.grain.field_forecast import HORIZON_DAYS
    from app.grain.places.blocks import MEAN, block_states

    ours = load_forecaster(None, torch.device("cpu"))
    chronos = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    simulated = simulated_house(0, 730)
    houses = {"Simulated 7 × 10 × 4": checked_history(simulated.scans, simulated.air)}
    houses |= {real_house.name: checked_history(*read_house(real_house))} if real_house else {}
    rows = []
    for name, history in houses.items():
        means_c = block_states(history.filled_c)[..., MEAN].reshape(len(history), -1).T
        ours_s = _best_s(lambda history=history: ours.forecast(history.cut(0, len(history))), repeats=10)
        for days in (len(history), HISTORY_DAYS):
            context = torch.tensor(means_c[None, :, -days:], dtype=torch.float32)
            peer_s = _best_s(partial(chronos.predict, context, prediction_length=HORIZON_DAYS), repeats=3)
            rows.append([name, len(means_c), ours_s, days, peer_s, f"{peer_s / ours_s:.0f}×"])
    write_table(["House", "Blocks", "Granair, s", "Days shown to Chronos-2", "Chronos-2, s", "Faster by"], rows)


def _best_s(work: Callable[[], object], repeats: int) -> float:
    """On one thread or on all, since passing small tensors between cores can cost more than it gains."""
    import torch

    from benchmarks.forecast_speed import timed

    seconds = []
    for threads in (1, len(os.sched_getaffinity(0))):
        torch.set_num_threads(threads)
        seconds.append(timed(work, repeats)[0])
    return min(seconds)

"""What each module of the forecaster's network buys: python -m benchmarks.papers.forecaster FOLDER...

Every variant is trained as the shipped model was, on a tenth of its simulated houses and steps, and then forecasts
the real houses from weekly origins. Under one seed, all variants see the same batches in the same order.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import gmean

from app.forecast.base import Forecaster
from app.forecast.history_limits import HISTORY_DAYS
from app.forecast.scoring import Scorer, Scores
from app.forecast.training import pretraining
from app.grain.field_forecast import HORIZON_DAYS
from app.grain.places.blocks import VARIABLES
from app.service.jobs.backtest import read_origins, weekly
from benchmarks.forecast_accuracy import FIRST_ORIGIN_DAYS, as_table, figures, known_on
from benchmarks.papers.forecaster_variants import VARIANTS, variant_model
from benchmarks.parts.forecast_houses import checked_history, read_house, write_table

RECIPE = pretraining.Recipe(houses=600, epochs=1, steps_per_epoch=1000)


def trained(names: Sequence[str], seed: int, recipe: pretraining.Recipe) -> Iterator[tuple[str, Forecaster]]:
    """The product's own training, with only the network exchanged. The houses are simulated once for all variants."""
    simulated_house = cache(pretraining.simulated_house)
    for name in names:
        make_model = partial(variant_model, name)
        yield name, pretraining.train_default(seed, recipe, make_model=make_model, make_house=simulated_house)


class RealHouse:
    """What was known at each origin, and what was measured afterwards."""

    def __init__(self, folder: Path, origins_folder: Path | None) -> None:
        self.name, readings = folder.name, read_house(folder)
        history = checked_history(*readings)
        if origins_folder:
            origins = read_origins(origins_folder / f"{self.name}.txt")
        else:
            origins = list(map(history.day, weekly(history.scanned, FIRST_ORIGIN_DAYS, len(history) - HORIZON_DAYS)))
        self._known = [known_on((*readings, UTC, None), origin, HISTORY_DAYS) for origin in origins]
        self._scorer = Scorer(history)

    def score(self, forecaster: Forecaster, out: Path | None) -> Scores:
        forecasts = list(map(forecaster.forecast, self._known))
        if out:
            out.mkdir(parents=True, exist_ok=True)
            pl.concat(map(as_table, forecasts)).write_csv(out / f"{self.name}.csv", float_precision=4)
        return sum(map(self._scorer.score, forecasts), Scores())


def run_figures(forecaster: Forecaster, houses: Sequence[RealHouse], out: Path | None) -> dict[str, float]:
    by_house = np.array([figures(house.score(forecaster, out)) for house in houses])
    rmse_c, _, coverage, interval_score, *ratios = gmean(by_house).tolist()
    return {
        **{house.name: float(row[0]) for house, row in zip(houses, by_house, strict=True)},
        "RMSE": rmse_c,
        "coverage": coverage,
        "interval score": interval_score,
        **{f"{name} / persistence": ratio for name, ratio in zip(VARIABLES[1:], ratios, strict=True)},
        "simulated sensors' RMSE": forecaster.card["scores"]["held_out_sensor_rmse_c"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="each with grain.csv and air.csv")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--origins", type=Path, help="a folder with HOUSE.txt for each house, one date a line")
    parser.add_argument("--out", type=Path, help="a folder for the forecasts, as VARIANT/SEED/HOUSE.csv")
    arguments = parser.parse_args()
    houses = [RealHouse(folder, arguments.origins) for folder in arguments.folders]
    runs, parameters = defaultdict(list), {}
    for seed in arguments.seeds:
        for name, forecaster in trained(arguments.variants, seed, RECIPE):
            found = run_figures(forecaster, houses, arguments.out and arguments.out / name / str(seed))
            print(name, f"seed {seed}", found, file=sys.stderr)
            runs[name].append(found)
            parameters[name] = sum(tensor.numel() for tensor in forecaster.weights().values())

    means = pl.concat(pl.DataFrame(each).mean() for each in runs.values())
    rows = [[name, parameters[name], *row] for name, row in zip(runs, means.rows(), strict=True)]
    write_table(["mean of the seeds", "parameters", *means.columns], rows)
    by_seed = [[name, *(run["RMSE"] for run in each)] for name, each in runs.items()]
    write_table(["RMSE", *(f"seed {seed}" for seed in arguments.seeds)], by_seed)


if __name__ == "__main__":
    main()

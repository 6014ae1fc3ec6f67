"""The classifier against the rules' order, in closed loop under real weather: python -m benchmarks.classifier FOLDER

Each simulated house is stored from June to December. Its keeper follows the hourly advice, logs no runs, and samples
the moisture weekly. Neither the fan plan nor the bar on conditioning holds the advice back.
The order reversed shows how much the choice can matter at all.
"""

import argparse
import sys
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from scipy.stats import sem

from app.advice.clearance import clearance
from app.advice.decision.recommendation import advise
from app.advice.observation import observe
from app.advice.pile import Air
from app.advice.prices import Prices
from app.advice.rules.modes import ANTI_CONDENSATION, MODES, PILE_MODES
from app.classifier.model import load_classifier
from app.grain.ageing import warm_days
from app.service.models.rule_labelled import modes_open
from benchmarks.parts.advice_loop import WatchedHouse
from benchmarks.parts.advice_weather import real_years
from benchmarks.parts.forecast_houses import write_table
from benchmarks.parts.rules_alone import SETTINGS

PRICES = Prices()
SCAN_EVERY_H, SAMPLE_EVERY_H = 12, 7 * 24
SEASON_HOURS = 214 * 24
HEADSPACE_FAN_KW = 3.0
# The design, and what the keeper has set. Drying and conditioning need a shallow pile.
HOUSES = {
    "deep": ({}, {}),
    "shallow, wet": ({"depth_m": 2.8, "moisture_pct": 14.0}, {}),
    "shallow, too dry": ({"depth_m": 2.8, "moisture_pct": 11.0}, {"target_moisture_pct": 12.0}),
}
FIGURES = (
    "Cost, CNY/t",
    "Warm days",
    "Water lost, kg/t",
    "Condensation risk, °C·days",
    "Wet grain, point-days",
    "Go-ahead hours",
    "Hours with a choice",
    "Hours out of order",
)


def reversed_order(_):
    return {mode: (place + 1) / 15 for place, mode in enumerate(MODES)}


def advised(house, sample, previous, classify):
    """What is seen, the advice, whether several modes were open, and whether the rules' order had given another."""
    situation = replace(house.situation(), log=[sample])
    seen = replace(observe(situation, SETTINGS), headspace_rh_pct=float(house.simulation.headspace_rh_pct[-1]))
    known = situation, seen, clearance(situation, seen, SETTINGS)
    advice = in_order = advise(*known, previous=previous, classify=None, settings=SETTINGS)
    has_choice = sum(verdict.needed and verdict.allowed for verdict in advice.modes) > 1
    if has_choice and classify:
        advice = advise(*known, previous=previous, classify=classify, settings=SETTINGS)
    return seen.pile, advice, has_choice, advice.mode != in_order.mode


def stored_season(city, weather, kind, classify):
    """The FIGURES. The sensors are exact, so they are the simulator's truth."""
    design, goals = HOUSES[kind]
    house = WatchedHouse(city, weather, **design)
    house.facts, simulation = house.facts.model_copy(update=goals), house.simulation
    advice = pile = None
    counts, exposures = np.zeros(3), []
    while (hour := house.hour) < SEASON_HOURS:
        if is_scanned := hour % SCAN_EVERY_H == 1:
            house.scan()
        if hour % SAMPLE_EVERY_H == 1:
            sample = house.situation().log[0].model_copy(update={"time": weather.time(hour)})
        air = Air(float(weather.temperature_c[hour]), float(weather.rh_pct[hour]), float(weather.rain_mm[hour]))
        truth = simulation.truth
        # Hours in which nothing runs or could start are passed over, for speed.
        if (
            is_scanned
            or advice.mode != "none"
            or modes_open(replace(pile, headspace_c=truth.headspace_c[-1]), air, (), SETTINGS)
        ):
            pile, advice, *choice = advised(house, sample, advice, classify)
            counts += [advice.mode != "none", *choice]
        if is_scanned:
            risk = ANTI_CONDENSATION.need(replace(pile, moisture_pct=float(truth.moisture_pct[-1])), False, SETTINGS)
            wettest_pct = max(truth.moisture_pct[-1], simulation.lowest_metre_moisture_pct())
            wetness_pct = max(wettest_pct - pile.safe_moisture_pct, 0)
            exposures.append([warm_days(house.scans_c[-1]).mean(), risk.met and risk.margin, wetness_pct])
        simulation.advance(1, advice.mode in PILE_MODES, advice.mode not in ("none", *PILE_MODES))

    truth, facts = simulation.truth, house.facts
    warm, condensation, wetness = np.sum(exposures, 0) * SCAN_EVERY_H / 24
    before_pct, after_pct = truth.moisture_pct[[0, -1]]
    lost_share = (before_pct - after_pct) / (100 - after_pct)
    kwh = truth.pile_fans.sum() * facts.fan_power_kw + truth.headspace_fans.sum() * HEADSPACE_FAN_KW
    cost = PRICES.electricity_per_kwh * kwh / facts.tonnes + PRICES.warm_day_per_tonne * warm
    cost += PRICES.water_cost(lost_share, 1, before_pct, pile.safe_moisture_pct)
    return np.array([cost, warm, 1000 * lost_share, condensation, wetness, *counts])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("weather", type=Path, help="a folder of CITY.csv files")
    parser.add_argument("--years", type=int, default=3, help="of each city; the kinds of house take turns")
    arguments = parser.parse_args()
    classifier = load_classifier(None, "cpu")
    kinds, runs = list(HOUSES), []
    for _, years in groupby(real_years(arguments.weather, 6), lambda year: year[0]):
        for city, weather in islice(years, arguments.years):
            kind = kinds[len(runs) % len(kinds)]
            chosen = stored_season(city, weather, kind, classifier)
            *_, choice_h, out_of_order_h = chosen  # without such hours, another chooser would give the same season
            in_order = stored_season(city, weather, kind, None) if out_of_order_h else chosen
            runs.append([in_order, chosen, stored_season(city, weather, kind, reversed_order) if choice_h else chosen])
            print(city, weather.start.year, kind, np.round(runs[-1], 3).tolist(), file=sys.stderr, flush=True)

    in_order, *others = np.swapaxes(runs, 0, 1)
    changes = [[f"{np.mean(d):+.3f} ± {sem(d):.3f}" for d in (each - in_order).T] for each in others]
    print(f"{len(runs)} seasons. Changes against the rules' order are paired, with their standard errors.\n")
    write_table(
        ["A season", "Rules' order", "Classifier", "Order reversed"],
        list(zip(FIGURES, in_order.mean(0).tolist(), *changes, strict=True)),
    )


if __name__ == "__main__":
    main()

"""Generated weather beside real weather: python -m benchmarks.weather_generator FOLDER

FOLDER holds CITY.csv files with time, outside_temperature, outside_humidity and precipitation, hourly from a midnight.
"""

import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from app.simulate.climate import CLIMATES, generate_weather
from app.simulate.weather import ZONE, Weather, season_angle

CITIES = {
    "shenyang": "cold_humid",
    "beijing": "temperate_dry",
    "shanghai": "temperate_humid",
    "chengdu": "south_west",
    "guangzhou": "hot_humid",
}
GENERATED_DAYS = 30 * 365


def describe(weather, temperature_c, rh_pct, rain_mm):
    """The three series may have gaps, which are left out."""
    by_day_c, angle = temperature_c.reshape(-1, 24), season_angle(weather.times[12::24])
    january, july = np.cos(angle) > 0.965, np.cos(angle) < -0.965
    harmonics = np.column_stack([angle**0, *(wave(k * angle) for k in (1, 2) for wave in (np.cos, np.sin))])
    mean_c, mean_rh = by_day_c.mean(1), rh_pct.reshape(-1, 24).mean(1)
    known = np.isfinite(mean_c)
    anomaly_c = mean_c - harmonics @ np.linalg.lstsq(harmonics[known], mean_c[known])[0]
    memory = [np.nanmean(anomaly_c[lag:] * anomaly_c[:-lag]) / np.nanvar(anomaly_c) for lag in (1, 3, 10)]
    cycle_c, raining_pct = np.nanmean(by_day_c, 0), 100 * np.mean(rain_mm[rain_mm >= 0] > 0)
    return {
        "January, July °C": f"{np.nanmean(mean_c[january]):.1f}, {np.nanmean(mean_c[july]):.1f}",
        "Daily swing °C, warmest hour": f"{np.ptp(cycle_c):.1f}, {cycle_c.argmax()}",
        "Anomaly SD °C": f"{np.nanstd(anomaly_c):.1f}",
        "Its correlation after 1, 3, 10 days": ", ".join(f"{value:.2f}" for value in memory),
        "Daily RH %, SD": f"{np.nanmean(mean_rh):.0f}, {np.nanstd(mean_rh):.0f}",
        "Rain mm a year, % of hours": f"{8766 * np.nanmean(rain_mm):.0f}, {raining_pct:.1f}",
        "RH % in rain": f"{np.nanmean(rh_pct[rain_mm > 0]):.0f}",
    }


def main(folder):
    rows = {}
    for city, region in CITIES.items():
        table = pl.read_csv(folder / f"{city}.csv", infer_schema_length=None)
        start = datetime.fromisoformat(table["time"][0]).replace(tzinfo=ZONE)
        series = [
            table.select(pl.when(pl.col(name).is_between(low, high)).then(name)).to_series().to_numpy()
            for name, low, high in (
                ("outside_temperature", -55, 55),
                ("outside_humidity", 1, 100),
                ("precipitation", 0, 500),
            )
        ]
        made = generate_weather(CLIMATES[region], start, 24 * GENERATED_DAYS, seed=0)
        rows[city.title()] = describe(Weather.from_readings(start, *series), *series)
        rows[f"`{region}`"] = describe(made, made.temperature_c, made.rh_pct, made.rain_mm)
    print("| |", " | ".join(next(iter(rows.values()))), "|\n" + "|---" * 8 + "|")
    for name, row in rows.items():
        print("|", name, "|", " | ".join(row.values()), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

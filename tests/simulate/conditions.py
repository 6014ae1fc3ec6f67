"""Plain weather and a plain house, in which one process at a time can be watched."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from app.grain.readings import Grid
from app.simulate.design import Design, Instruments
from app.simulate.weather import ZONE, Weather

START = datetime(2024, 1, 1, tzinfo=ZONE)
EXACT = Instruments(step_c=1e-4, noise_c=0, bias_c=0, air_noise_c=0)
PLAIN = Design(
    grid=Grid(3, 3, 4),
    temperature_c=20,
    ground_c=20,
    patchiness_c=0,
    convection_m_per_day_c=0,
    surface_mixing_per_day=0,
    respiration_c_per_day=0,
    airflow_unevenness=0,
    cable_unevenness_m=0,
)


def plain(**changes):
    return replace(PLAIN, **changes)


def day(number):
    return START + timedelta(days=number)


def steady(days, temperature_c=20.0, rh_pct=60.0):
    """Sunless; the temperature may be an hourly array."""
    zeros = np.zeros(24 * days)
    return Weather(START, zeros + temperature_c, zeros + rh_pct, zeros, zeros, 35)

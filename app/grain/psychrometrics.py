"""Water vapour in air and in grain, by the CAE equations that the ventilation regulations use.

Moisture is in % wet basis. Every function takes scalars or arrays, and NaN gives NaN. The equations were fitted
above 0 °C and over water, so colder values are extrapolated.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from app.grain.arrays import Floats

GrainType = Literal["wheat", "paddy", "japonica_paddy", "corn", "soybean", "milled_rice"]
Branch = Literal["desorption", "adsorption"]
Values: TypeAlias = float | Floats


class Isotherm(NamedTuple):
    a1: float
    a2: float
    b1: float
    b2: float
    d: float


# Wheat, paddy and corn are published. Soybean and milled rice are fitted to table B.1 of LS/T 1202-2002.
ISOTHERMS: dict[str, dict[Branch, Isotherm]] = {
    "wheat": {
        "desorption": Isotherm(4.212, 4.796, 7.493, 4.028, 202.031),
        "adsorption": Isotherm(4.874, 4.767, 4.671, 3.639, 201.676),
    },
    "paddy": {
        "desorption": Isotherm(4.431, 4.883, 7.758, 4.373, 205.097),
        "adsorption": Isotherm(4.606, 4.561, 4.918, 3.613, 202.632),
    },
    "corn": {
        "desorption": Isotherm(4.393, 4.845, 7.843, 3.858, 203.892),
        "adsorption": Isotherm(4.812, 4.479, 4.783, 3.799, 202.164),
    },
    "soybean": {
        "desorption": Isotherm(3.948, 3.829, 5.395, 2.781, 192.256),
        "adsorption": Isotherm(4.555, 4.533, 3.537, 1.814, 193.385),
    },
    "milled_rice": {
        "desorption": Isotherm(5.436, 5.425, 8.530, 5.419, 214.678),
        "adsorption": Isotherm(4.851, 4.797, 7.099, 5.071, 208.349),
    },
}
ISOTHERMS["japonica_paddy"] = ISOTHERMS["paddy"]
# How far table B.1 lies above the adsorption equation near safe moisture: in points of moisture, at 0 °C and at 30 °C.
_TABLE_WETTER_PCT: dict[GrainType, tuple[float, float]] = {
    "wheat": (1.4, 0.5),
    "paddy": (1.3, 0.7),
    "japonica_paddy": (1.2, 0.6),
    "corn": (1.5, 1.5),
    "soybean": (0.8, 0.8),
    "milled_rice": (0.1, 0.0),
}

_KELVIN = 273  # not 273.15: the constants were fitted with this
_SLOPE_K = 474242


def equilibrium_humidity_mmhg(
    grain: str, moisture_pct: Values, temperature_c: Values, branch: Branch = "desorption"
) -> Floats:
    """The vapour pressure at which the grain neither takes up nor gives off water (EAH)."""
    a1, a2, b1, b2, d = ISOTHERMS[grain][branch]
    e1, e2 = np.exp((b1 - moisture_pct) / a1), np.exp((b2 - moisture_pct) / a2)
    exponent = (d / 222 * (e1 - e2) + 0.9845) * _heat_term(temperature_c) + d * (1 - e1) - 68.57
    pressure_mmhg: Floats = np.exp(exponent / 87.72)
    return pressure_mmhg


def equilibrium_rh_pct(
    grain: str, moisture_pct: Values, temperature_c: Values, branch: Branch = "desorption"
) -> Floats:
    """The relative humidity of the air between the kernels (ERH)."""
    pressure_mmhg = equilibrium_humidity_mmhg(grain, moisture_pct, temperature_c, branch)
    return np.minimum(100 * pressure_mmhg / saturation_pressure_mmhg(temperature_c), 100)


def table_wetter_pct(grain: GrainType, temperature_c: float) -> float:
    """By how much air wets grain further in the standard's table than by the adsorption equation."""
    cold_pct, warm_pct = _TABLE_WETTER_PCT[grain]
    return cold_pct + (warm_pct - cold_pct) * min(max(temperature_c / 30, 0), 1)


def saturation_pressure_mmhg(temperature_c: Values) -> Floats:
    return np.exp((0.9845 * _heat_term(temperature_c) + 133.43) / 87.72)


def vapour_pressure_mmhg(temperature_c: Values, rh_pct: Values) -> Floats:
    return saturation_pressure_mmhg(temperature_c) * rh_pct / 100


def air_dew_point_c(temperature_c: Values, rh_pct: Values) -> Floats:
    return np.asarray(_SLOPE_K / (_SLOPE_K / (_KELVIN + temperature_c) - 89.1 * np.log(rh_pct) + 410.34) - _KELVIN)[()]


def grain_dew_point_c(grain: str, moisture_pct: Values, temperature_c: Values, branch: Branch = "desorption") -> Floats:
    """A surface colder than this is wetted by air that comes out of the grain."""
    return dew_point_c(equilibrium_humidity_mmhg(grain, moisture_pct, temperature_c, branch))


def dew_point_c(pressure_mmhg: Values) -> Floats:
    """Comparing these dew points is comparing the vapour pressures, in a unit that keepers use."""
    return _SLOPE_K / (1872.63 - 89.1 * np.log(pressure_mmhg)) - _KELVIN


def _heat_term(temperature_c: Values) -> Floats:
    return 1737.1 - _SLOPE_K / (_KELVIN + np.asarray(temperature_c, np.float64))

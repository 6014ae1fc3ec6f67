"""One likely pile in plain numbers, for planners that try many schedules an hour at a time.

pile = hourly_pile(twin)
pile = pile.after_an_hour(air_c=3.0, rh_pct=60.0)  # of fans; an hour without them changes nothing
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from app.grain.arrays import Floats
from app.grain.exchange import exchange, grain_heat_j_kg_k, humidity_kg_kg
from app.grain.psychrometrics import GrainType
from app.twin.air import Steps
from app.twin.cells import CELLS, DEPTHS, THICKNESS
from app.twin.pores import KELVIN, STEPS_PER_PCT, USUAL_GRAIN, pores
from app.twin.state import Twin

_QUARTERS = (np.arange(4)[:, None] == (4 * DEPTHS).astype(int)) * THICKNESS  # (quarter, cell)
_QUARTERS /= _QUARTERS.sum(1, keepdims=True)


@dataclass(frozen=True, slots=True)
class _Column:
    """What stays the same from hour to hour. Cells count from the inlet."""

    pores: list[tuple[float, float]]
    cells: list[tuple[float, float, float, float]]  # kg of air a kg an hour, contact, approach, share of the mass
    sensors: list[tuple[int, float, float]]  # for each layer: a cell, the next cell's weight, and a correction in °C
    layer_shares: list[float]
    heat_j_kg_k: float
    warming_c: float
    humidity_factor: float
    start_pct: float


@dataclass(frozen=True, slots=True)
class HourlyPile:
    layers_c: tuple[float, ...]  # the buried layers, top first
    mean_c: float  # of the buried sensors
    water_lost_share: float  # of the grain's mass, since the start; at the usual moisture if there is no sample
    _cells: list[tuple[float, float]]  # °C and % moisture
    _column: _Column

    @property
    def wettest_gain_pct(self) -> float:
        """How far the wettest quarter of the depth lies above the whole pile's moisture at the start."""
        return float((_QUARTERS @ self.gains_pct).max())

    @property
    def gains_pct(self) -> Floats:
        """(cell,) from the inlet on: how far each lies above the whole pile's moisture at the start."""
        return np.array([pct - self._column.start_pct for _, pct in self._cells])

    def with_gains(self, gains_pct: Floats) -> "HourlyPile":
        start_pct, moisture_pct = self._column.start_pct, self._column.start_pct + gains_pct
        cells = [(grain_c, pct) for (grain_c, _), pct in zip(self._cells, moisture_pct.tolist(), strict=True)]
        mean_pct = float(THICKNESS @ moisture_pct)
        return _read(cells, self._column, (start_pct - mean_pct) / (100 - mean_pct))

    def with_airflow(self, share: float) -> "HourlyPile":
        """Under other fans, which move this share of the air."""
        cells = [(ratio * share, met, approach, mass) for ratio, met, approach, mass in self._column.cells]
        return replace(self, _column=replace(self._column, cells=cells))

    def change_since(self, start: "HourlyPile") -> tuple[float, list[float]]:
        """Of the mean, and of each layer that has sensors, in °C."""
        layers = zip(self.layers_c, start.layers_c, self._column.layer_shares, strict=True)
        layers_c = [now_c - then_c for now_c, then_c, share in layers if share > 1e-6]
        return self.mean_c - start.mean_c, layers_c

    def after_an_hour(self, air_c: float, rh_pct: float) -> "HourlyPile":
        column, cells, mean_pct = self._column, [], 0.0
        air_kg_kg = float(humidity_kg_kg(air_c, rh_pct)) * column.humidity_factor
        air_c += column.warming_c
        table, heat_j_kg_k = column.pores, column.heat_j_kg_k
        for (grain_c, moisture_pct), (ratio, met, approach, share) in zip(self._cells, column.cells, strict=True):
            level, heat_k = table[min(int(moisture_pct * STEPS_PER_PCT), len(table) - 1)]
            per_k = 1 / (grain_c + KELVIN)
            pore_kg_kg = math.exp(level - heat_k * per_k)
            slope = pore_kg_kg * heat_k * per_k * per_k
            grain_c, moisture_pct, uptake = exchange(
                grain_c, moisture_pct, pore_kg_kg, slope, air_c, air_kg_kg, ratio, approach, heat_j_kg_k
            )
            air_c += met * (grain_c - air_c)
            air_kg_kg += met * uptake
            mean_pct += share * moisture_pct
            cells.append((grain_c, moisture_pct))
        return _read(cells, column, (column.start_pct - mean_pct) / (100 - mean_pct))


def hourly_pile(twin: Twin) -> HourlyPile:
    """The mean of the candidates of the likelier direction, with the core and the edges as one column."""
    piles, sensors = twin.piles, twin.grain.sensors
    layers_c = sensors.layer_means(piles.read(piles.grain_c).mean(2))
    piles = piles.select(piles.downward == (piles.downward.mean() > 0.5))
    arrays = (piles.traits, piles.grain_c, piles.wetted_pct)
    traits, grain_c, wetted_pct = (array.mean(-1, keepdims=True) for array in arrays)
    pile = replace(piles, traits=traits, downward=piles.downward[:1], grain_c=grain_c, wetted_pct=wetted_pct)
    grain_c, moisture_pct = pile.along_air(np.stack([grain_c, pile.moisture_pct]))[..., 0] @ sensors.mass_share
    met, approach = (share[:, 0, 0] for share in pile.contact)
    ratio = sensors.mass_share @ pile.air_kg_kg_h[:, 0] * met / THICKNESS
    place = pile.weights[0] @ np.arange(CELLS)[:: 1 if pile.downward[0] else -1]
    cell = place.astype(int).clip(max=CELLS - 2)
    correction_c = layers_c - np.interp(place, np.arange(CELLS), grain_c)
    warming_c, humidity_factor = pile.inlet(Steps(*np.zeros((len(Steps._fields), 1)))._replace(air_kg_kg=np.ones(1)))
    column = _Column(
        pores=_pores_as_lists(twin.house.facts.grain or USUAL_GRAIN),
        cells=list(zip(ratio.tolist(), met.tolist(), approach.tolist(), THICKNESS.tolist(), strict=True)),
        sensors=list(zip(cell.tolist(), (place - cell).tolist(), correction_c.tolist(), strict=True)),
        layer_shares=sensors.layer_share.tolist(),
        heat_j_kg_k=grain_heat_j_kg_k(twin.grain.moisture_pct),
        warming_c=warming_c.item(),
        humidity_factor=humidity_factor.item(),
        start_pct=float(THICKNESS @ moisture_pct),
    )
    return _read(list(zip(grain_c.tolist(), moisture_pct.tolist(), strict=True)), column, 0.0)


def _read(cells: list[tuple[float, float]], column: _Column, water_lost_share: float) -> HourlyPile:
    layers_c = tuple(
        cells[cell][0] + onward * (cells[cell + 1][0] - cells[cell][0]) + correction_c
        for cell, onward, correction_c in column.sensors
    )
    mean_c = sum(layer_c * share for layer_c, share in zip(layers_c, column.layer_shares, strict=True))
    return HourlyPile(layers_c, mean_c, water_lost_share, cells, column)


@cache
def _pores_as_lists(grain: GrainType) -> list[tuple[float, float]]:
    return list(zip(*(terms.tolist() for terms in pores(grain)), strict=True))

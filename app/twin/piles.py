"""Many candidate piles, stepped together. Each is two columns of cells: the core and the edges."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from app.grain.arrays import Flags, Floats, Integers
from app.grain.exchange import AIR_KG_M3, exchange, grain_heat_j_kg_k
from app.twin.air import Steps
from app.twin.cells import CELLS, DEPTHS, THICKNESS, conduction, reading_weights, spreading
from app.twin.pores import Pores
from app.twin.sensors import EDGES, Sensors
from app.twin.traits import Trait

HUMIDITY_PER_C = 0.066  # at the same relative humidity, warmer air holds this much more water
PAUSE_SWING = 0.45  # of the share of the time for which unlogged fans run
WANDER_H = 36.0  # how long a pause, or an error in the air, tends to last
_SURFACE_M = 0.3  # how deep the headspace and the ground act on the grain
_THICKNESS = THICKNESS[:, None, None].astype(np.float32)
_share_below = np.vectorize(NormalDist().cdf)


@dataclass(frozen=True)
class Grain:
    """What all candidates share."""

    pores: Pores
    moisture_pct: float  # as last sampled, or what is usual
    depth_m: float
    sensors: Sensors


@dataclass(frozen=True)
class Piles:
    grain: Grain
    ground_c: float  # under the floor, taken to be as warm as the lowest layer was at the start
    traits: Floats  # (trait, candidate)
    downward: Flags  # (candidate,)
    grain_c: Floats  # (cell, zone, candidate), from the top; like the next
    wetted_pct: Floats  # points of moisture gained

    def select(self, which: Flags | Integers) -> Self:
        arrays = ("traits", "downward", "grain_c", "wetted_pct")
        return replace(self, **{name: getattr(self, name)[..., which] for name in arrays})

    @cached_property
    def weights(self) -> Floats:
        return reading_weights(self.traits, self.grain.sensors.layers)

    def read(self, cells: Floats) -> Floats:
        """(..., cell, zone, candidate) to (..., layer, zone, candidate): the values at the buried sensors."""
        by_candidate = cells.reshape(-1, *cells.shape[-3:]).transpose(3, 1, 0, 2)
        count, _, others, zones = by_candidate.shape
        values = (self.weights @ by_candidate.reshape(count, CELLS, -1)).reshape(count, -1, others, zones)
        return values.transpose(2, 1, 3, 0).reshape(*cells.shape[:-3], -1, zones, count)

    def whole(self, cells: Floats) -> Floats:
        """(..., cell, zone, candidate) to (..., candidate): the mean over all the grain."""
        return np.asarray(np.einsum("...czn,cz->...n", cells, np.outer(THICKNESS, self.grain.sensors.mass_share)))

    def through(self, read_c: Floats) -> Self:
        """Bent as little as it takes to give these (layer, zone) readings."""
        missed_c = read_c[..., None] - self.read(self.grain_c)
        bend_c = np.einsum("ncl,lzn->czn", spreading(self.weights, self.grain.depth_m), missed_c)
        return replace(self, grain_c=self.grain_c + bend_c)

    def along_air(self, cells: Floats) -> Floats:
        """From the top down to from the inlet on, or back."""
        upside_down = cells[..., ::-1, :, :]
        if self.downward.all() or not self.downward.any():
            return cells if self.downward[0] else upside_down
        return np.where(self.downward, cells, upside_down)

    @cached_property
    def airflow_m3_h_t(self) -> Floats:
        return np.asarray(np.exp(self.traits[Trait.LOG_AIRFLOW].clip(-3, 5.5)))

    @cached_property
    def air_kg_kg_h(self) -> Floats:
        """(zone, candidate)"""
        edge = np.exp(self.traits[Trait.LOG_EDGE_AIRFLOW].clip(-1.5, 1.5) * self.grain.sensors.has_core)
        shares = np.stack([np.ones_like(edge), edge])
        return np.asarray(AIR_KG_M3 / 1000 * self.airflow_m3_h_t * shares / (self.grain.sensors.mass_share @ shares))

    @cached_property
    def contact(self) -> tuple[Floats, Floats]:
        """(cell, 1, candidate): the share of the air that meets a cell's grain, and how far it nears its humidity."""
        smear, sorption = np.exp(self.traits[[Trait.LOG_SMEAR, Trait.LOG_SORPTION]].clip(-6, 1))
        return -np.expm1(-_THICKNESS / smear), -np.expm1(-_THICKNESS / sorption)

    @property
    def moisture_pct(self) -> Floats:
        """As the grain behaves, which a sample need not show."""
        return np.asarray(self.grain.moisture_pct + self.traits[Trait.MOISTURE_BIAS_PCT] + self.wetted_pct)

    def eagerness(self, steps: Steps, pause: Floats) -> Floats:
        """(step, candidate): the duty, before it is cut at 0 and 1."""
        usual = self.traits[Trait.DUTY] + PAUSE_SWING * pause
        return np.asarray(usual + np.outer(steps.colder_c, self.traits[Trait.DUTY_PER_C]))

    def duty(self, steps: Steps) -> Floats:
        """(step, candidate): the share of the time for which unlogged fans run."""
        return np.asarray(self.eagerness(steps, self.traits[Trait.PAUSE]).clip(0, 1))

    def first_duty(self, steps: Steps) -> Floats:
        """The same, if they were started at any moment of these steps. The PAUSE trait says at which."""
        start_h = _share_below(-self.traits[Trait.PAUSE]) * steps.hours.sum()
        started = ((steps.hours.cumsum()[:, None] - start_h) / steps.hours[:, None]).clip(0, 1)
        return np.asarray(started * self.eagerness(steps, self.no_pause).clip(0, 1))

    @property
    def no_pause(self) -> Floats:
        """(candidate,): the PAUSE trait of fans that run all the time, as they do when just started."""
        return np.asarray((1 - self.traits[Trait.DUTY]) / PAUSE_SWING)

    def inlet(self, steps: Steps) -> tuple[Floats, Floats]:
        """(step, candidate), in °C and kg/kg. Fans that suck air down stand after the grain, and do not warm it."""
        traits = self.traits
        bias_c = traits[Trait.AIR_BIAS_C] + np.outer(steps.doubt_c, traits[Trait.AIR_ERROR])
        # From night to day the air warms without taking up water.
        heat_c = np.outer(steps.daily, traits[Trait.DAILY_BIAS_C])
        heat_c += np.exp(traits[Trait.LOG_FAN_HEAT].clip(max=2)) * ~self.downward
        return steps.air_c[:, None] + bias_c + heat_c, steps.air_kg_kg[:, None] * np.exp(HUMIDITY_PER_C * bias_c)

    def wander(self, hours: float, rng: np.random.Generator) -> Self:
        traits, kept = self.traits.copy(), np.exp(-hours / WANDER_H)
        wandering = [Trait.PAUSE, Trait.AIR_ERROR]
        traits[wandering] = kept * traits[wandering] + np.sqrt(1 - kept**2) * unrelated(rng, 2, traits)
        return replace(self, traits=traits)

    def rest(self, steps: Steps) -> Self:
        """Conduction, and what the headspace and the walls do meanwhile."""
        hours, depth_m = float(steps.hours.sum()), self.grain.depth_m
        air_c = steps.air_c @ steps.hours / hours
        rates = [Trait.LOG_SURFACE_RATE, Trait.LOG_FLOOR_RATE, Trait.LOG_WALL_RATE]
        surface, floor, wall = np.exp(self.traits[rates].clip(max=1)) * hours / 24
        grain_c = np.tensordot(conduction(depth_m, hours), self.grain_c, 1)
        near_top = np.exp(-DEPTHS * depth_m / _SURFACE_M)[:, None, None]
        grain_c -= np.expm1(-surface * near_top) * (air_c + self.traits[Trait.HEADSPACE_C] - grain_c)
        grain_c -= np.expm1(-floor * near_top[::-1]) * (self.ground_c - grain_c)
        walled = slice(EDGES if self.grain.sensors.has_core else 0, None)
        grain_c[:, walled] -= np.expm1(-wall) * (air_c - grain_c[:, walled])
        return replace(self, grain_c=grain_c)

    def blow(self, steps: Steps, fan_hours: Floats, course: Floats | None = None) -> Self:
        """Runs the fans for (step, candidate) hours. `course` gets each step's `grain_c` and `wetted_pct`, stacked."""
        running = np.flatnonzero(fan_hours.any(1))
        if not len(running):
            if course is not None:
                course[:] = self.grain_c, self.wetted_pct
            return self
        inlet = self.inlet(steps.select(running))
        start = np.stack([self.grain_c, self.moisture_pct])
        states = _sweep(self, self.along_air(start), fan_hours[running], *inlet, recorded=course is not None)
        states = self.along_air(states)
        states[:, 1] += self.wetted_pct - start[1]
        if course is not None:
            course[:] = states[np.cumsum(fan_hours.any(1))]
        return replace(self, grain_c=states[-1, 0], wetted_pct=states[-1, 1])


def unrelated(rng: np.random.Generator, rows: int, others: Floats) -> Floats:
    """Normal draws that have no chance correlation with the (row, candidate) others, which would pass for a cause."""
    draws = rng.standard_normal((rows, others.shape[1]))
    draws -= draws.mean(1, keepdims=True)
    others = others - others.mean(1, keepdims=True)
    products = others @ others.T + 1e-10 * np.eye(len(others))  # a row that does not vary has nothing to take out
    draws -= np.linalg.solve(products, others @ draws.T).T @ others
    return np.asarray(draws / np.sqrt(np.mean(draws**2, 1, keepdims=True)))


def _sweep(
    piles: Piles, start: Floats, fan_hours: Floats, inlet_c: Floats, inlet_kg_kg: Floats, recorded: bool
) -> Floats:
    """(step, temperature or moisture, cell, zone, candidate), the start included; unless recorded, only the end.

    Air passes the cells in turn, which NumPy cannot do at once. So each cell runs one step behind the one before it,
    and all of them move on together.
    """
    count, state = len(fan_hours), start.astype(np.float32)
    grain_c, moisture_pct = state
    states = np.repeat(state[None], count + 1, 0) if recorded else state[None]
    air_c, air_kg_kg = np.zeros((2, CELLS + 1, *grain_c.shape[1:]), np.float32)
    met, approach = (np.broadcast_to(share, grain_c.shape).astype(np.float32) for share in piles.contact)
    ratio_h = (piles.air_kg_kg_h * met / _THICKNESS).astype(np.float32)
    hours_backwards = fan_hours[::-1, None].astype(np.float32)
    heat_j_kg_k = grain_heat_j_kg_k(piles.grain.moisture_pct)
    for turn in range(count + CELLS - 1):
        first, stop = max(turn - count + 1, 0), min(turn + 1, CELLS)
        cells, onward = slice(first, stop), slice(first + 1, stop + 1)
        if turn < count:
            air_c[0], air_kg_kg[0] = inlet_c[turn], inlet_kg_kg[turn]
        ratio = ratio_h[cells] * hours_backwards[count - 1 - turn + first : count - 1 - turn + stop]
        grain_c[cells], moisture_pct[cells], uptake = exchange(
            grain_c[cells],
            moisture_pct[cells],
            *piles.grain.pores.humidity(moisture_pct[cells], grain_c[cells]),
            air_c[cells],
            air_kg_kg[cells],
            ratio,
            approach[cells],
            heat_j_kg_k,
        )
        air_c[onward] = air_c[cells] + met[cells] * (grain_c[cells] - air_c[cells])
        air_kg_kg[onward] = air_kg_kg[cells] + met[cells] * uptake
        if recorded:
            index = np.arange(first, stop)
            states[turn + 1 - index, :, index] = state[:, cells].swapaxes(0, 1)
    return states

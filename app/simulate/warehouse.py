"""Running a simulated warehouse, at once or hour by hour."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

import numpy as np

from app.errors import InputError
from app.grain.arrays import Flags, Floats, Integers
from app.grain.exchange import humidity_kg_kg
from app.grain.log import EquipmentKind
from app.grain.readings import AirReadings, Scans, Series
from app.simulate import physics
from app.simulate.design import Design, Instruments
from app.simulate.drive import hourly_drive
from app.simulate.events import Event, HotSpot, Loading, PileFans, SlowCooling, of_kind
from app.simulate.instruments import read_air, read_scans, scan_schedule
from app.simulate.mesh import Mesh, RoundMesh, sensor_positions_m
from app.simulate.weather import ZONE, Weather

_PATCH_RADIUS_M = 1.5
_WASHING_M3_T = 400  # the air that takes two thirds of a hot spot away
_SKIN_M = 0.1  # a sensor less deep than this feels the air directly
_AIR_SPREAD = 0.06  # how unevenly sensors in the air feel the roof
_ROOF_SHARE_PER_M, _LARGEST_ROOF_SHARE = 0.03, 0.3  # above a silo's grain


@dataclass(frozen=True)
class Truth(Series):
    """What really happened in the hour up to each time."""

    pile_fans: Flags
    slow_cooling: Flags
    headspace_fans: Flags
    fill: Floats  # 1 is full and 0 empty; between them, loading or unloading goes on
    mean_c: Floats  # of all the grain, like the next
    moisture_pct: Floats
    headspace_c: Floats
    removed_w_m2: Floats  # by the air conditioners, for each m² of floor
    recirculated: Flags
    chilled: Flags


@dataclass(frozen=True)
class SimulatedWarehouse:
    scans: Scans
    air: AirReadings
    design: Design
    instruments: Instruments
    weather: Weather
    events: tuple[Event, ...]  # with a PileFans for each unbroken run, however it was switched
    truth: Truth
    true_c: Floats  # the scans without noise and faults
    sensor_depth_m: Floats  # (row, column, layer), in the full house
    zone: tzinfo = ZONE

    @property
    def in_air(self) -> Flags:
        return (self.sensor_depth_m <= 0) & self.design.fitted


class Simulation:
    """Covers the weather's hours. `hour` indexes the next of them to be run."""

    def __init__(
        self,
        design: Design,
        weather: Weather,
        events: Sequence[Event] = (),
        instruments: Instruments | None = None,
        seed: int = 0,
    ) -> None:
        self.design, self.weather, self.events = design, weather, tuple(events)
        self.instruments = instruments or Instruments()
        self.hour = 0
        self._seed, self._rng = seed, np.random.default_rng(seed)
        self._mesh = RoundMesh(design) if design.silo else Mesh(design)
        self._pile = pile = self._mesh.pile(self._rng)
        positions_m = sensor_positions_m(design, self._rng)
        self.sensor_depth_m, self._fitted = positions_m[..., 2], design.fitted
        self._probes = self._mesh.interpolation(positions_m.reshape(-1, 3))
        self._roof_share = self._rng.normal(0, _AIR_SPREAD, self.sensor_depth_m.size)
        if design.silo:  # it is emptied from the top down, and its tall headspace is layered
            uncovered_at = 1 - self.sensor_depth_m / design.depth_m
            self._roof_share += (-self.sensor_depth_m.ravel() * _ROOF_SHARE_PER_M).clip(0, _LARGEST_ROOF_SHARE)
        else:
            uncovered_at = positions_m[..., 1] / design.length_m
        self._uncovered_at = uncovered_at.clip(0.01, 0.99).ravel()
        scanned = scan_schedule(self.instruments, weather.times, events, np.random.default_rng([seed, 1]))
        self._drive = hourly_drive(design, weather, events, scanned)
        self._loadings = {event.within(weather.times).start: event for event in of_kind(events, Loading)}
        self._scans_c: list[Floats] = []
        self._slow_airflow_m3_h_t, self._slowly_cooled = np.zeros(len(weather)), np.zeros(len(weather), bool)
        for cooling in of_kind(events, SlowCooling):
            self._slow_airflow_m3_h_t[cooling.within(weather.times)] = cooling.airflow_m3_h_t
        self._slow_switches = (np.flatnonzero(np.diff(self._slow_airflow_m3_h_t)) + 1).tolist()

        # Hot spots and truckloads are smaller than the core's cells. Conduction is linear, so each is carried apart:
        # a fixed shape over the sensors, with a strength that conduction and the fans wear down.
        self._spots = of_kind(events, HotSpot)
        shapes = [design.patchiness_c * 0.6 * self._rng.standard_normal(design.grid)]
        for spot in self._spots:
            centres_m = positions_m[spot.points(design.grid)]
            distance_m = np.linalg.norm(positions_m[..., None, :] - centres_m, axis=-1).min(-1)
            shapes.append(np.exp(-0.5 * (distance_m / spot.radius_m) ** 2))
        self._shapes = np.array(shapes, np.float32).reshape(len(shapes), -1)
        radii_m = np.array([_PATCH_RADIUS_M, *(spot.radius_m for spot in self._spots)])
        self._fading = 1.5 * design.diffusivity_m2_s * 3600 / radii_m**2
        self._feeding_c = np.zeros((len(weather), len(shapes)))
        for index, spot in enumerate(self._spots, 1):
            self._feeding_c[spot.within(weather.times), index] = spot.rise_c_per_day / 24
        self._strength = np.zeros((len(weather) + 1, len(shapes)))  # at the start of each hour

        layers, grain_layers, cells = len(pile.upward), len(pile.thickness_m), len(pile.rim)
        headspace_c, headspace_kg_kg, mean_c, mean_moisture_pct = np.full((4, len(weather)), self._drive.roof_c[0])
        self._state = physics.State(
            np.full((layers, cells), (pile.ground_c + design.temperature_c) / 2),
            np.zeros((grain_layers, cells)),
            np.zeros((grain_layers, cells)),
            np.zeros(cells),
            np.zeros(layers),
            headspace_c,
            headspace_kg_kg,
            mean_c,
            mean_moisture_pct,
            np.zeros(len(weather)),
            np.zeros(len(weather), bool),
        )
        self._load(design.temperature_c, design.moisture_pct)

    @property
    def time(self) -> datetime:
        return self.weather.time(self.hour - 1)

    @property
    def truth(self) -> Truth:
        """So far; its last values are the present state."""
        drive, state = self._drive, self._state
        done = (drive.pile_fans, self._slowly_cooled, drive.headspace_fans, drive.fill)
        results = (state.mean_c, state.mean_moisture_pct, state.headspace_c)
        equipment = (state.removed_w_m2, state.recirculated, (drive.chiller_c < physics.OFF_C) & ~drive.pile_fans)
        return Truth(self.weather.times, *done, *results, *equipment).select(slice(self.hour))

    @property
    def headspace_rh_pct(self) -> Floats:
        """So far, by hour, like the `truth`."""
        state, done = self._state, slice(self.hour)
        saturated_kg_kg = humidity_kg_kg(state.headspace_c[done], np.array(100.0))
        return np.asarray((100 * state.headspace_kg_kg[done] / saturated_kg_kg).clip(5, 100))

    def layer_moisture_pct(self) -> Floats:
        """At present, from the top down."""
        return np.asarray(self._state.moisture_pct @ self._pile.area_share)

    def lowest_metre_moisture_pct(self) -> float:
        """At present. Fans that blow up wet this grain first."""
        pile = self._pile
        lowest = pile.thickness_m[::-1].cumsum()[::-1] - pile.thickness_m / 2 <= 1
        return float(np.average(self.layer_moisture_pct(), weights=pile.thickness_m * lowest))

    def sensors_c(self) -> Floats:
        """The present (row, column, layer) temperatures, without noise or faults; NaN where there is no sensor."""
        grain_c = physics.sample(self._state.temperature_c, *self._probes)
        return np.asarray(self._at_sensors(grain_c[None], np.array([self.hour - 1]))[0])

    def set_equipment(self, kind: EquipmentKind, setpoint_c: float | None) -> None:
        """From now on. None switches it off."""
        drive = self._drive
        series = {"recirculation": drive.recirculate_above_c, "air_conditioning": drive.setpoint_c}
        series.get(kind, drive.chiller_c)[self.hour :] = physics.OFF_C if setpoint_c is None else setpoint_c

    def advance(
        self, hours: int = 1, pile_fans: bool | Flags | None = None, headspace_fans: bool | Flags | None = None
    ) -> None:
        """Fans are switched for all the hours or for each; None leaves them to the events."""
        stop = self.hour + hours
        if not self.hour <= stop <= len(self.weather):
            raise InputError(f"cannot advance {hours} hours: the weather has {len(self.weather) - self.hour} left")
        for switched, running in ((pile_fans, self._drive.pile_fans), (headspace_fans, self._drive.headspace_fans)):
            if switched is not None:
                running[self.hour : stop] = switched
        step_h = min(max(self.instruments.scan_every_h, 3), 6)
        while self.hour < stop:
            if loading := self._loadings.get(self.hour):
                self._load(loading.temperature_c, loading.moisture_pct)
            end = min([stop, *(hour for hour in (*self._loadings, *self._slow_switches) if hour > self.hour)])
            if self._slow_airflow_m3_h_t[self.hour]:  # each step decides anew whether the air is cold enough
                end = min(end, (self.hour // step_h + 1) * step_h)
            self._run_until(end, step_h)

    def finish(self) -> SimulatedWarehouse:
        """Runs the remaining hours and reads the instruments."""
        self.advance(len(self.weather) - self.hour)
        rng, weather, truth = np.random.default_rng([self._seed, 2]), self.weather, self.truth
        scanned = self._drive.scanned
        true_c = self._at_sensors(np.concatenate(self._scans_c), np.flatnonzero(scanned))
        switches = np.flatnonzero(np.diff(truth.pile_fans, prepend=False, append=False)).reshape(-1, 2)
        runs = [PileFans(weather.time(on - 1), weather.time(off - 1)) for on, off in switches]
        inside_c = truth.headspace_c + self.instruments.inside_roof_share * (self._drive.roof_c - truth.headspace_c)
        return SimulatedWarehouse(
            read_scans(self.instruments, weather.times[scanned], true_c, self.events, rng),
            read_air(self.instruments, weather, inside_c, self.headspace_rh_pct, scanned, self.events, rng),
            self.design,
            self.instruments,
            weather,
            tuple(of_kind([*runs, *(event for event in self.events if not isinstance(event, PileFans))], Event)),
            truth,
            true_c,
            self.sensor_depth_m,
        )

    def _run_until(self, end: int, step_h: int) -> None:
        pile, drive, airflow_m3_h_t = self._pile, self._drive, self.design.airflow_m3_h_t
        if self._cools_slowly_until(end):
            # To the physics it is a run of the pile fans with little air, which no motor warms.
            self._slowly_cooled[self.hour : end] = True
            airflow_m3_h_t = float(self._slow_airflow_m3_h_t[self.hour])
            share = airflow_m3_h_t / self.design.airflow_m3_h_t
            pile = pile._replace(fan_kg_m2=share * pile.fan_kg_m2, fan_heat_c=0.0)
            drive = drive._replace(pile_fans=self._slowly_cooled)
        self._scans_c.append(physics.advance(pile, drive, self._state, self.hour, end, step_h, *self._probes))
        washing = airflow_m3_h_t / _WASHING_M3_T
        physics.fade(self._strength, self._feeding_c, self._fading, washing, drive.pile_fans, self.hour, end)
        self.hour = end

    def _cools_slowly_until(self, end: int) -> bool:
        drive, hours = self._drive, slice(self.hour, end)
        if not self._slow_airflow_m3_h_t[self.hour] or drive.pile_fans[hours].any() or drive.fill[hours].min() < 1:
            return False
        grain_c = self._state.mean_c[self.hour - 1] if self.hour else self.design.temperature_c
        return bool(drive.outside_c[hours].mean() < grain_c)

    def _load(self, temperature_c: float, moisture_pct: float) -> None:
        state, grain = self._state, slice(len(self._pile.thickness_m))
        state.temperature_c[grain] = temperature_c + 0.8 * self.design.patchiness_c * self._mesh.patches(self._rng)
        state.moisture_pct[:] = moisture_pct + 0.2 * self.design.patchiness_c * self._mesh.patches(self._rng)
        state.layer_c[:] = state.temperature_c @ self._pile.area_share
        self._strength[self.hour] = 0
        self._strength[self.hour, 0] = 1

    def _at_sensors(self, grain_c: Floats, hours: Integers) -> Floats:
        """(scan, row, column, layer) from the (scan, sensor) grain temperatures of the cells."""
        air_share = (1 - self.sensor_depth_m.ravel() / _SKIN_M).clip(0, 1)
        values_c = grain_c + self._strength[hours + 1].astype(np.float32) @ self._shapes
        series = (self._state.headspace_c, self._drive.roof_c, self._drive.fill)
        air_c, roof_c, fill = (values[hours.clip(0)] for values in series)
        physics.expose(values_c, air_c, roof_c, fill, air_share, self._roof_share, self._uncovered_at)
        values_c[:, ~self._fitted.ravel()] = np.nan
        return np.asarray(values_c.reshape(-1, *self.design.grid))


def simulate(
    design: Design,
    weather: Weather,
    events: Sequence[Event] = (),
    instruments: Instruments | None = None,
    seed: int = 0,
) -> SimulatedWarehouse:
    return Simulation(design, weather, events, instruments, seed).finish()

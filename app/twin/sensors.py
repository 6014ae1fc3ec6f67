"""The sensors as the twin sees them: buried layers, each with a core and edges."""

from functools import cached_property

import numpy as np

from app.errors import TooFewReadingsError
from app.grain.arrays import Flags, Floats, Integers
from app.grain.daily import usable
from app.grain.places.filling import fill_field
from app.grain.places.geometry import Geometry
from app.twin.house import House, all_to_hours
from app.wording.messages import Message

NO_SCAN_OF_GRAIN = Message("no_scan_of_grain", "there is no usable scan of the grain")
CORE, EDGES = 0, 1
SCAN_EVERY_H = 6  # of closer scans the first is used, and always the newest


class Sensors:
    """Arrays are (scan, cable, layer), over the layers that lie in the grain. A silo's layers are its levels."""

    def __init__(self, house: House) -> None:
        scans, (rows, columns, self.all_layers) = house.scans, house.scans.grid
        times_h = all_to_hours(scans.times)
        spaced = np.diff(times_h // SCAN_EVERY_H, prepend=-1) > 0
        scans = scans.select(spaced | (times_h > times_h[-1:] - SCAN_EVERY_H))
        geometry = self._geometry = house.geometry
        buried = geometry.to_levels(house.buried)
        counts = buried.sum((0, 1))
        self.first_layer = int((2 * counts >= counts.max()).argmax())  # those above it hang in the air
        self.buried: Flags = buried.reshape(rows * columns, -1)[:, self.first_layer :]
        # The lowest sensor of a bare cable counts as buried, but follows the air.
        covered = np.asarray(self.buried.sum(1) > 1)
        if covered.any():
            self.buried = self.buried & covered[:, None]
        read_c = geometry.to_levels(scans.temperatures_c)
        read_c = read_c.reshape(len(scans), rows * columns, self.all_layers)[..., self.first_layer :]
        read_c = np.where(self.buried, read_c, np.nan)
        good = np.flatnonzero(usable(scans) & np.isfinite(read_c).any((1, 2)))
        if not len(good):
            raise TooFewReadingsError(NO_SCAN_OF_GRAIN)
        times_h = all_to_hours(scans.times[good])
        kept = np.diff(times_h // SCAN_EVERY_H, prepend=-1) > 0
        kept[-1] = True
        self.times_h, self.read_c = times_h[kept], read_c[good[kept]]
        self.plan = rows, columns
        self.buried = self.buried & np.isfinite(self.read_c).any((0, 2)).reshape(-1, 1)  # houses lack cables
        self.layers = self.buried.shape[1]

        floor_share = np.outer(_floor_shares(rows), _floor_shares(columns)).ravel()
        if not geometry.is_box:
            floor_share = (geometry.weights[..., 0] * geometry.fitted.any(-1)).ravel()
        inner = geometry.inner_cables
        self.has_core = bool(self.buried[inner].any(0).all() and self.buried[~inner].any(0).all())
        self.zone_of_cable: Integers = np.where(inner & self.has_core, CORE, EDGES)
        # Without cables of its own, the core is taken to be like the edges.
        in_zone = np.stack([inner, ~inner]) | (not self.has_core)
        weights = geometry.weights[..., 0].reshape(-1, 1)
        self._members = (in_zone[..., None] & self.buried) * weights  # (zone, cable, layer)
        self.mass_share: Floats = in_zone @ floor_share / (in_zone @ floor_share).sum()  # (zone,)
        counts = self._members.sum(1).T + 1e-9
        self.sensor_share: Floats = counts / counts.sum(1, keepdims=True)  # (layer, zone)
        self.layer_share: Floats = counts.sum(1) / counts.sum()

    @cached_property
    def last_c(self) -> Floats:
        """(cable, layer): the last scan without gaps."""
        return np.asarray(self.filled_c(len(self.times_h) - 1, len(self.times_h))[0])

    def filled_c(self, first: int, stop: int) -> Floats:
        """A few scans before the first help to fill the gaps."""
        since = max(first - 8, 0)
        read_c = self.read_c[since:stop]
        if (np.isnan(read_c[first - since :]) & self.buried).any():
            field_c = read_c.reshape(len(read_c), *self.plan, -1)
            levelled = self._geometry.levelled
            in_grain = Geometry(levelled.fitted[..., self.first_layer :], levelled.layout)
            read_c = fill_field(field_c, in_grain).reshape(read_c.shape)
        return np.nan_to_num(read_c[first - since :])

    def zone_means(self, values: Floats) -> Floats:
        """(..., cable, layer) to (..., layer, zone). A layer without sensors lies between its neighbours."""
        means = np.einsum("...cl,zcl->...lz", values, self._members / self._members.sum(1, keepdims=True).clip(1e-9))
        if len(measured := np.flatnonzero(self.buried.any(0))) == self.layers:
            return np.asarray(means)
        weights = np.array([np.interp(np.arange(self.layers), measured, unit) for unit in np.eye(len(measured))])
        return np.asarray(weights.T @ means[..., measured, :])

    def layer_means(self, by_zone: Floats) -> Floats:
        """(..., layer, zone) to (..., layer)."""
        return np.asarray((by_zone * self.sensor_share).sum(-1))

    @cached_property
    def course_c(self) -> Floats:
        """(scan, layer): the summed mean change of the points that two scans share, so a dropout is no movement."""
        steps_c = np.diff(self.read_c, axis=0, prepend=self.read_c[:1]).swapaxes(1, 2).copy()
        shared = np.isfinite(steps_c)
        return np.asarray((np.where(shared, steps_c, 0).sum(2) / shared.sum(2).clip(1)).cumsum(0, dtype=np.float64))

    @property
    def deep(self) -> slice:
        """The layers that the weather does not reach."""
        return slice(min(1, self.layers - 1), None)


def _floor_shares(cables: int) -> Floats:
    """A cable at the wall stands for half as much floor as the others."""
    shares = np.ones(cables)
    shares[[0, -1]] = 0.5
    return shares

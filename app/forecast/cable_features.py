"""What the `default` preset's network is fed.

Tensors are (window, cable, layer, ...) with days last; what a whole house shares has 1 for cables and layers.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from app.forecast.seasons import fit_seasons, harmonics
from app.forecast.windows import Windows

STEP_DAYS = 10  # one time step of the network, in and out
WINDOW_DAYS = 6 * STEP_DAYS
SPREAD_FLOOR_C = 0.4
CURVE_DAYS = (-30.0, 0.0, 10.0, 30.0, 91.0, 182.0)  # where the yearly curves are read, from a step's start
MEMORY_DAYS = [-90, -120, -180, -270, -335, -365]
OWN_FEATURES, NEIGHBOURS, CONTEXT_FEATURES = 8 * STEP_DAYS, 5, 64


class NetworkInput(NamedTuple):
    """The arguments of `TcnMamba`, one node a sensor."""

    own: Tensor
    neighbourhood: Tensor
    present: Tensor
    context: Tensor


class Features:
    """All that is known at the origins. `at` adds what changes while the forecast rolls."""

    def __init__(self, windows: Windows, leads: int) -> None:
        grain_c = windows.grain_c.permute(0, 2, 3, 1)
        steps_c = (grain_c.diff(prepend=grain_c[..., :1]) * windows.disturbed[:, None, None]).cumsum(-1)
        calm_c = grain_c + steps_c[..., -1:] - steps_c  # ends at the same value, without the disturbed days' changes
        self._season = windows.season
        self._grain_c, self._calm_c = grain_c[..., -WINDOW_DAYS:], calm_c[..., -WINDOW_DAYS:]
        self.spread_c = self._calm_c.std(-1, keepdim=True) + SPREAD_FLOOR_C
        self._present = _neighbourhood(torch.ones_like(self.spread_c)).flatten(0, 2)[..., 0]
        self._character = _beside([*_behaviour(windows, calm_c, self.spread_c), *_circumstances(windows)])
        grain_curves, air_curves = _yearly_curves(windows)
        self._curves = _beside([grain_curves, air_curves])

        # These run on into the forecast, where no air is known and no day is scanned.
        self._air_c = functional.pad(windows.air_c[:, None, None, -WINDOW_DAYS:].mT, (0, leads), value=math.nan)
        basis = harmonics(windows.season, torch.arange(1 - WINDOW_DAYS, leads + 1, device=grain_c.device))
        self._air_anomaly = (self._air_c - air_curves @ basis.mT[:, None, None]).nan_to_num().clamp(-15, 15) / 4
        flags = torch.stack([windows.scanned, windows.disturbed, windows.begun], 1)
        self._flags = functional.pad(flags[:, None, None, :, -WINDOW_DAYS:].float(), (0, leads))

    def at(self, forecast_c: Tensor) -> tuple[NetworkInput, Tensor]:
        """The input for the step after the days forecast so far, and the latest temperatures."""
        start = forecast_c.shape[-1]
        days = slice(start, start + WINDOW_DAYS)
        grain_c, calm_c = (torch.cat([past_c, forecast_c], -1)[..., days] for past_c in (self._grain_c, self._calm_c))
        last_c, air_c = grain_c[..., -1:], self._air_c[..., days]
        own = [
            ((calm_c - last_c) / self.spread_c)[..., None, :],
            _squash(air_c.nan_to_num() - last_c[..., None]) * air_c.isfinite(),
            self._air_anomaly[..., days],
            self._flags[..., days],
        ]
        basis = harmonics(self._season, start + last_c.new_tensor(CURVE_DAYS))[:, None, None]
        curves_c = self._curves @ basis.mT - last_c[..., None]
        now = CURVE_DAYS.index(0)
        trends_c = curves_c[..., now + 1 : now + 3] - curves_c[..., now, None]
        seasonal = _squash(curves_c).flatten(-2), trends_c.flatten(-2) / 2, basis[..., now, 1:]
        return NetworkInput(
            _time_steps(_beside(own)).flatten(2),
            _time_steps(_squash(_neighbourhood(grain_c) - last_c[..., None])),
            self._present,
            _beside([self._character, *seasonal, last_c / 10 - 2]).flatten(0, 2),
        ), last_c


def _squash(difference_c: Tensor) -> Tensor:
    """Linear, then a square root: a core's tenths and a headspace's tens of degrees fit one range."""
    return difference_c * (difference_c.square() + 1).rsqrt().sqrt() / 2


def _beside(parts: list[Tensor]) -> Tensor:
    """Joins along the axis after the sensors', repeating what sensors share."""
    sensors = [max(part.shape[axis] for part in parts) for axis in range(3)]
    return torch.cat([part.expand(*sensors, *part.shape[3:]) for part in parts], 3)


def _time_steps(channels: Tensor) -> Tensor:
    """(window, cable, layer, channel, day) to (sensor, time step, channel, day of the step)."""
    return torch.unflatten(channels.flatten(0, 2), -1, (-1, STEP_DAYS)).transpose(1, 2)


def _neighbourhood(values: Tensor) -> Tensor:
    """A new axis: the sensor, those above and below it (0 if none), its layer's mean and the top layer's mean."""
    padded = functional.pad(values, (0, 0, 1, 1))
    places = values, padded[:, :, :-2], padded[:, :, 2:], values[:, :1], values[:, :1, :1]
    return _beside([place[:, :, :, None] for place in places])


def _yearly_curves(windows: Windows) -> tuple[Tensor, Tensor]:
    """Coefficients for each sensor (window, cable, layer, 1, 5) and for the two airs (window, 1, 1, 2, 5)."""
    count, days, cables, layers = windows.grain_c.shape
    basis = harmonics(windows.season, torch.arange(1 - days, 1, device=windows.season.device))
    grain = fit_seasons(basis, windows.grain_c.flatten(2), windows.begun).mT.reshape(count, cables, layers, -1)
    air = torch.cat([fit_seasons(basis, air_c, air_c[..., 0].isfinite()) for air_c in windows.air_c.chunk(2, -1)], -1)
    # An air that was never measured is taken to have the top layer's seasons.
    air = torch.where(windows.air_c.isfinite().any(1)[..., None], air.mT, grain[:, 0, :1])
    return grain[..., None, :], air[:, None, None]


def _behaviour(windows: Windows, calm_c: Tensor, spread_c: Tensor) -> list[Tensor]:
    """What kind of sensor this is, in statistics that a small network would be slow to find by itself."""
    quiet = (windows.begun & ~windows.disturbed)[:, None, 3:]
    moves_c = calm_c[..., 3:] - calm_c[..., :-3]
    bends_c = moves_c.diff().abs()
    drivers_c = torch.cat([windows.air_c.mT, calm_c[:, 0, :1]], 1)
    pushes_c = ((drivers_c[..., 3:] - drivers_c[..., :-3]).nan_to_num() * quiet)[:, None]

    def jitter(days: int) -> Tensor:
        quiet_days = quiet[:, None, :, -days:].sum(-1, keepdim=True).clamp(min=1)
        return (bends_c[..., -days:].sum(-1, keepdim=True) / quiet_days + 0.02).log() + 2

    def response(days: int) -> Tensor:
        """How much of the headspace's, the outside air's and the top layer's three-day changes reaches it."""
        energy = pushes_c[..., -days:].square().sum(-1)[:, :, None] + 10
        return (2 * moves_c[..., -days:] @ pushes_c[..., -days:].mT / energy).clamp(-3, 3)

    return [
        jitter(15),
        jitter(180),
        _neighbourhood(torch.cat([jitter(WINDOW_DAYS), spread_c.log()], -1)).flatten(-2),
        response(20),
        response(120),
        _squash(calm_c[..., MEMORY_DAYS] - calm_c[..., -1:]),
    ]


def _circumstances(windows: Windows) -> list[Tensor]:
    """Where the sensor hangs, and how much history and air there is."""
    _, _, cables, layers = windows.grain_c.shape
    cable, layer = (torch.arange(count, device=windows.season.device) for count in (cables, layers))
    place = layer == 0, layer == 1, layer == layers - 1, (layer + 0.5) / layers, torch.full_like(layer, layers) / 4
    known = torch.cat([windows.begun[..., None], windows.air_c.isfinite()], -1).float()
    amounts = torch.cat([known.mean(1).sqrt(), known[:, -STEP_DAYS:, 1:].mean(1)], -1)
    return [torch.stack(place, -1).clamp(max=3)[None, None], (cable == 0)[None, :, None, None], amounts[:, None, None]]

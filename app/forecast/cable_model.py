"""The `default` preset's network at work: what it is fed, and how it rolls ten days at a time.

Tensors are (window, cable, layer, ...), with days last. Temperatures enter as differences from the sensor's latest
value, through asinh, which keeps a core's tenths and a headspace's tens of degrees in one range.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from app.forecast.network import NetworkConfig, TcnMamba
from app.forecast.seasons import fit_seasons, harmonics
from app.forecast.windows import Windows

STEP_DAYS = 10  # one time step of the network, in and out
WINDOW_DAYS = 6 * STEP_DAYS
SPREAD_FLOOR_C = 0.4
CURVE_DAYS = (-30.0, 0.0, 10.0, 30.0, 91.0, 182.0)  # where the yearly curves are read, from a step's start
DEFAULT_NETWORK = NetworkConfig(
    own_features=8 * STEP_DAYS,
    neighbours=5,
    neighbour_features=STEP_DAYS,
    context_features=64,
    outputs=2 * STEP_DAYS,
    width=48,
    mamba_blocks=1,
    mamba_states=4,
    mamba_expansion=1,
    short_span=2,
    head_width=192,
    dropout=0.0,
)


class Rolled(NamedTuple):
    """Both are (window, lead, cable, layer)."""

    grain_c: Tensor
    half_band_c: Tensor


class CableModel(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.network = TcnMamba(config)

    def forward(self, windows: Windows, leads: int) -> Rolled:
        steps = math.ceil(leads / STEP_DAYS)
        long_c = windows.grain_c.permute(0, 2, 3, 1)
        calm_c = _without_interventions(long_c, windows.unquiet)
        spread_c = calm_c[..., -WINDOW_DAYS:].std(-1, keepdim=True) + SPREAD_FLOOR_C
        character = _character(windows, calm_c, spread_c)
        grain_curves, air_curves = _yearly_curves(windows)
        air_c, air_anomaly, air_known, flags = _daily_inputs(windows, air_curves, steps * STEP_DAYS)
        present = _neighbourhood(torch.ones_like(spread_c), edge=0).flatten(0, 2)[..., 0]
        grain_c, calm_c = long_c[..., -WINDOW_DAYS:], calm_c[..., -WINDOW_DAYS:]
        rolled = []
        for start in range(0, steps * STEP_DAYS, STEP_DAYS):
            days, last_c = slice(start, start + WINDOW_DAYS), grain_c[..., -1:]
            basis = harmonics(windows.season, start + last_c.new_tensor(CURVE_DAYS))[:, None, None]
            own = [
                ((calm_c - last_c) / spread_c)[..., None, :],
                _squash(air_c[..., days] - last_c[..., None]) * air_known[..., days],
                air_anomaly[..., days],
                flags[..., days],
            ]
            curves_c = _beside([grain_curves, air_curves]) @ basis.mT - last_c[..., None]
            trends_c = curves_c[..., 2:4] - curves_c[..., 1:2]
            context = [character, _squash(curves_c).flatten(-2), trends_c.flatten(-2) / 2, basis[..., 1, 1:]]
            output = self.network(
                _time_steps(_beside(own)).flatten(2),
                _time_steps(_squash(_neighbourhood(grain_c, edge=0) - last_c[..., None])),
                present,
                _beside([*context, last_c / 10 - 2]).flatten(0, 2),
            )
            increments, band = output.unflatten(0, last_c.shape[:3]).chunk(2, -1)
            next_c = last_c + increments.cumsum(-1) * spread_c / STEP_DAYS
            rolled.append((next_c, functional.softplus(band) * spread_c))
            grain_c, calm_c = (torch.cat([x[..., STEP_DAYS:], next_c], -1) for x in (grain_c, calm_c))
        return Rolled(*(torch.cat(part, -1)[..., :leads].permute(0, 3, 1, 2) for part in zip(*rolled, strict=True)))


def _squash(difference_c: Tensor) -> Tensor:
    return difference_c * (difference_c.square() + 1).rsqrt().sqrt() / 2


def _beside(parts: list[Tensor]) -> Tensor:
    """Joins along the axis after the sensors', repeating what a whole house shares."""
    sensors = [max(part.shape[axis] for part in parts) for axis in range(3)]
    return torch.cat([part.expand(*sensors, *part.shape[3:]) for part in parts], 3)


def _time_steps(channels: Tensor) -> Tensor:
    """(window, cable, layer, channel, day) to (sensor, time step, channel, day of the step)."""
    return channels.flatten(0, 2).unflatten(-1, (-1, STEP_DAYS)).transpose(1, 2)


def _neighbourhood(values: Tensor, edge: float) -> Tensor:
    """A new axis: the sensor, those above and below it, its layer's mean and the top layer's mean."""
    padded = functional.pad(values, (0, 0, 1, 1), value=edge)
    return _beside(
        [x[:, :, :, None] for x in (values, padded[:, :, :-2], padded[:, :, 2:], values[:, :1], values[:, :1, :1])]
    )


def _without_interventions(grain_c: Tensor, unquiet: Tensor) -> Tensor:
    """The same series, ending at the same value, with the changes of unquiet days taken out."""
    steps_c = (grain_c.diff(prepend=grain_c[..., :1]) * unquiet[:, None, None]).cumsum(-1)
    return grain_c + steps_c[..., -1:] - steps_c


def _yearly_curves(windows: Windows) -> tuple[Tensor, Tensor]:
    """Coefficients for each sensor (window, cable, layer, 1, 5) and for the two airs (window, 1, 1, 2, 5)."""
    _, days, cables, layers = windows.grain_c.shape
    basis = harmonics(windows.season, torch.arange(1 - days, 1, device=windows.season.device))
    grain = fit_seasons(basis, windows.grain_c.flatten(2), windows.begun).mT.unflatten(1, (cables, layers))
    air = torch.cat([fit_seasons(basis, x, x[..., 0].isfinite()) for x in windows.air_c.split(1, -1)], -1).mT
    # An air that was never measured is taken to have the top layer's seasons.
    air = torch.where(windows.air_c.isfinite().any(1)[..., None], air, grain[:, 0, :1])
    return grain[..., None, :], air[:, None, None]


def _daily_inputs(windows: Windows, air_curves: Tensor, leads: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """(window, 1, 1, channel, day) through the window and on into the forecast, where no air is known."""
    air_c = functional.pad(windows.air_c[:, -WINDOW_DAYS:].mT, (0, leads), value=math.nan)[:, None, None]
    basis = harmonics(windows.season, torch.arange(1 - WINDOW_DAYS, leads + 1, device=air_c.device))
    anomaly = (air_c - air_curves @ basis.mT[:, None, None]).nan_to_num().clamp(-15, 15) / 4
    past = torch.stack([windows.scanned, windows.unquiet, windows.begun], 1)[:, None, None, :, -WINDOW_DAYS:]
    return air_c.nan_to_num(), anomaly, air_c.isfinite(), functional.pad(past.float(), (0, leads))


def _character(windows: Windows, calm_c: Tensor, spread_c: Tensor) -> Tensor:
    """What kind of sensor this is, in statistics that a small network would be slow to find by itself."""
    _, cables, layers, _ = calm_c.shape
    quiet = (windows.begun & ~windows.unquiet)[:, None, None, 1:]
    changes_c = calm_c.diff()
    bends_c = (changes_c[..., 3:] - changes_c[..., :-3]).abs()
    jitter = [
        ((bends_c[..., -days:].sum(-1) / quiet[..., -days:].sum(-1).clamp(min=1) + 0.02).log() + 2)[..., None]
        for days in (15, WINDOW_DAYS, 3 * WINDOW_DAYS)
    ]
    # How much of the headspace's, the outside air's and the top layer's three-day changes reaches the sensor.
    drivers_c = torch.cat([windows.air_c.mT, calm_c[:, 0, :1]], 1)
    pushes_c = ((drivers_c[..., 3:] - drivers_c[..., :-3]).nan_to_num() * quiet[:, 0, :, 2:])[:, None]
    moves_c = calm_c[..., 3:] - calm_c[..., :-3]
    responses = [
        2 * moves_c[..., -days:] @ pushes_c[..., -days:].mT / (pushes_c[..., -days:].square().sum(-1)[:, :, None] + 10)
        for days in (2 * STEP_DAYS, 2 * WINDOW_DAYS)
    ]
    layer = torch.arange(layers, device=calm_c.device)
    place = torch.stack(
        [layer == 0, layer == 1, layer == layers - 1, (layer + 0.5) / layers, torch.full_like(layer, layers) / 4], -1
    )
    is_mean = torch.arange(cables, device=calm_c.device) == 0
    known = torch.cat([windows.begun[..., None], windows.air_c.isfinite()], -1).float()
    amounts = torch.cat([known.mean(1).sqrt(), known[:, -STEP_DAYS:, 1:].mean(1)], -1)
    return _beside(
        [
            *jitter[::2],
            _neighbourhood(jitter[1], edge=0)[..., 0],
            _neighbourhood(spread_c.log(), edge=0)[..., 0],
            *(response.clamp(-3, 3) for response in responses),
            _squash(calm_c[..., [-90, -120, -180, -270, -365, -335]] - calm_c[..., -1:]),
            place[None, None],
            is_mean[None, :, None, None],
            amounts[:, None, None],
        ]
    )


def forecast_loss(rolled: Rolled, measured_c: Tensor, band_share: float) -> Tensor:
    """Squared error in units of the band, so that calm sensors count too, plus the band's quantile loss."""
    scored = measured_c.isfinite()
    error_c = (rolled.grain_c - measured_c.nan_to_num()) * scored
    scale_c = rolled.half_band_c.detach() + SPREAD_FLOOR_C
    accuracy = functional.huber_loss(error_c / scale_c, torch.zeros_like(error_c), reduction="none", delta=2) * scale_c
    excess_c = (error_c.detach().abs() - rolled.half_band_c) * scored
    return (accuracy + torch.maximum(band_share * excess_c, (band_share - 1) * excess_c)).sum() / scored.numel()

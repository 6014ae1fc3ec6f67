"""Smooth pictures of a layer from the values at its nodes. For the eye only: no decision rests on them.

Positions are in sensor steps: row 1, column 1 is the first cable, and the walls lie half a step outside the last ones.
"""

from functools import lru_cache

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import map_coordinates

from app.grain.arrays import Floats
from app.grain.blocks import axis_groups

FINE_UP_TO_SENSORS = 16
MIN_FLOW_C = 0.2  # a sensor step; weaker gradients are the sensors' own noise
SEEDS_ALONG = 9
STEPS = 8

Line = list[tuple[float, float]]


def positions(sensors: int) -> Floats:
    """Where a grid has its values along an axis. Every sensor and block centre is among them."""
    return np.linspace(0.5, sensors + 0.5, sensors * (4 if sensors <= FINE_UP_TO_SENSORS else 2) + 1)


def smooth(nodes: Floats, rows: int, columns: int) -> Floats:
    """(x, y, layer), of sensors or of blocks, to (layer, row position, column position).

    A spline overshoots beside a hot spot, so a layer is held between its lowest and highest node.
    """
    layers = np.moveaxis(nodes, -1, 0).astype(np.float64)
    grids = _weights(rows, nodes.shape[0]) @ layers @ _weights(columns, nodes.shape[1]).T
    return np.asarray(grids.clip(layers.min((1, 2), keepdims=True), layers.max((1, 2), keepdims=True)))


def slopes(grids: Floats, rows: int, columns: int) -> Floats:
    """(axis, layer, row position, column position), in units a sensor step."""
    return np.stack(np.gradient(grids, positions(rows), positions(columns), axis=(1, 2)))


def streamlines(gradients: Floats, rows: int, columns: int) -> list[list[Line]]:
    """By layer, short paths of (row, column) down the gradients, which are shaped as `slopes` gives them."""
    size, layers = np.array([[rows], [columns]]), gradients.shape[1]
    spacing = max(max(rows, columns) / SEEDS_ALONG, 0.75)
    counts = np.maximum(size[:, 0] / spacing, 1).round().astype(int)
    layer, *lattice = np.indices((layers, *counts)).reshape(3, -1)
    path = [0.5 + (np.array(lattice) + 0.5) * size / counts[:, None]]
    to_index = (np.array(gradients.shape[2:])[:, None] - 1) / size
    alive, lengths, last = np.ones(len(layer), bool), np.ones(len(layer), int), np.zeros_like(path[0])
    for _ in range(STEPS):
        where = [layer, *((path[-1] - 0.5) * to_index)]
        flow = -np.array([map_coordinates(part, where, order=1, mode="nearest") for part in gradients])
        strength = np.hypot(*flow)
        path.append(path[-1] + flow / np.maximum(strength, MIN_FLOW_C) * spacing / STEPS)
        inside = ((path[-1] >= 0.5) & (path[-1] <= size + 0.5)).all(0)
        alive &= inside & (strength >= MIN_FLOW_C) & ((flow * last).sum(0) >= 0)  # it turns back in a cold spot
        lengths, last = lengths + alive, flow
    points = np.transpose(path, (2, 0, 1)).round(2).tolist()
    drawn = lengths > STEPS // 2
    return [[points[seed][: lengths[seed]] for seed in np.flatnonzero(drawn & (layer == z))] for z in range(layers)]


@lru_cache(256)
def _weights(sensors: int, nodes: int) -> Floats:
    """(position, node): cubic from four nodes up, of lower order below, and level beyond the outer nodes."""
    centres = [(cut.start + cut.stop + 1) / 2 for cut in axis_groups(sensors)]
    at = np.arange(1.0, sensors + 1) if nodes == sensors else np.array(centres)
    if nodes == 1:
        return np.ones((len(positions(sensors)), 1))
    return np.asarray(
        make_interp_spline(at, np.eye(nodes), k=min(3, nodes - 1))(positions(sensors).clip(at[0], at[-1]))
    )

"""Blocks of neighbouring sensors, and the five variables of their thermal state."""

from itertools import accumulate, product

import numpy as np

from app.grain.arrays import Floats
from app.grain.readings import Grid

VARIABLES = ("mean", "variance", "gradient_x", "gradient_y", "gradient_z")
MEAN, VARIANCE = 0, 1
GRADIENTS = slice(2, 5)


def axis_groups(points: int) -> list[slice]:
    """Pairs of points; an odd one joins the middle pair, so 7 gives 2, 3, 2."""
    sizes = [2] * (points // 2) or [0]
    sizes[len(sizes) // 2] += points % 2
    return [slice(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def block_shape(grid: Grid) -> tuple[int, int, int]:
    x, y, z = (len(axis_groups(points)) for points in grid)
    return x, y, z


def block_states(field_c: Floats) -> Floats:
    """(..., row, column, layer) to (..., block_x, block_y, block_z, variable). A block with a gap is all NaN.

    Variance is the population's. Gradients are in °C a sensor step: next minus this for x and y, upper minus
    lower for z, and 0 along an axis with one point.
    """
    groups = [list(enumerate(axis_groups(points))) for points in field_c.shape[-3:]]
    states = np.empty((*field_c.shape[:-3], *map(len, groups), len(VARIABLES)))
    space = (-3, -2, -1)
    for (x, rows), (y, columns), (z, layers) in product(*groups):
        block = field_c[..., rows, columns, layers].astype(np.float64)
        gradients = (
            sign * (block.take(-1, axis) - block.take(0, axis)).mean((-2, -1)) / max(block.shape[axis] - 1, 1)
            for axis, sign in zip(space, (1, 1, -1), strict=True)
        )
        states[..., x, y, z, :] = np.stack([block.mean(space), block.var(space), *gradients], -1)
    states[np.isnan(states[..., MEAN])] = np.nan
    return states

"""Where a house's cables hang, seen from above, and how much of the floor each stands for.

A layout may say little: a silo's rings without a measure, or x and y without rings. What it lacks is worked out here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from app.grain.arrays import Flags, Floats, Integers
from app.grain.places.layout import Cable, Layout

SAME_LINE_STEPS = 0.3  # cables that lie closer than this, across the line, hang in one row, column or ring
FLOOR_POINTS = 120  # along each wall, at which a flat house's floor is given to the nearest cable


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Arrays have an entry for each cable's place in the grid, and 0 where no cable hangs."""

    lines: Integers  # (cable, 2): its row and column as it really hangs; in a silo its ring and its turn in that
    sections: Integers  # (cable, 2): the x and y of its blocks
    inner: Flags  # it does not hang next to a wall
    positions: Floats  # (cable, 2): in metres, or in steps if the layout has no measure
    step: float = 1.0  # from a cable to the next, in the same unit
    radius: float | None = None  # of a silo, likewise
    floor_shares: Floats | None = None  # 1 on average; None unless the cables' places are known


@lru_cache(16)  # every stored forecast and every cut of a history asks again
def grid_plan(rows: int, columns: int) -> FloorPlan:
    """The cables hang as they are stored."""
    lines = np.indices((rows, columns)).reshape(2, -1).T
    return FloorPlan(lines, _flat_sections(lines), _off_the_walls(lines), lines.astype(float))


def floor_plan(layout: Layout, hung: Flags) -> FloorPlan | None:
    """`hung` is (row, column): the cables that have sensors. None for a flat house that lacks x and y."""
    rows, columns = hung.shape
    listed = {(cable.row - 1, cable.column - 1): cable for cable in layout.cables}
    listed = {(row, column): cable for (row, column), cable in listed.items() if row < rows and column < columns}
    for row, column in np.argwhere(hung).tolist():
        listed.setdefault((row, column), Cable(row=row + 1, column=column + 1))
    if not listed:
        return None
    cables, numbers = list(listed.values()), [row * columns + column for row, column in listed]
    working = hung.ravel()[numbers] | (not hung.any())
    if layout.shape == "round":
        plan = _round_plan(cables, working, layout.diameter_m)
    # Real rows and columns place a cable better than a guess does. Labelled cables, stored in one row, have none.
    elif (positions_m := _stated_positions_m(cables)) is not None and (rows == 1 or np.isfinite(positions_m).all()):
        plan = _flat_plan(positions_m, working)
    else:
        return None

    def on_the_grid(values: np.ndarray) -> np.ndarray:
        spread = np.zeros((hung.size, *values.shape[1:]), values.dtype)
        spread[numbers] = values
        return spread

    arrays: dict[str, Any] = {name: on_the_grid(x) for name, x in vars(plan).items() if isinstance(x, np.ndarray)}
    return replace(plan, **arrays)


def axis_groups(points: int) -> list[slice]:
    """How blocks cut an axis: into pairs of points. An odd one joins the middle pair, so 7 gives 2, 3, 2."""
    sizes = [2] * (points // 2) or [0]
    sizes[len(sizes) // 2] += points % 2
    return [slice(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def group_numbers(points: int) -> Integers:
    """For each point of an axis, the index of its group."""
    groups = axis_groups(points)
    return np.arange(len(groups)).repeat([group.stop - group.start for group in groups])


def _flat_plan(positions_m: Floats, working: Flags) -> FloorPlan:
    """A cable without a place is put in the widest gap, and in the nearest row and column."""
    placed = np.isfinite(positions_m).all(1)
    stated_m, lines = positions_m[placed], np.zeros(positions_m.shape, int)
    step_m = _step(stated_m)
    lines[placed] = np.column_stack([_ranks(along_m, SAME_LINE_STEPS * step_m) for along_m in stated_m.T])
    # The far walls are taken to lie as far from the last cables as the near ones do from the first.
    low_m, high_m = stated_m.min(0), stated_m.max(0)
    gap_m = np.where((low_m >= 0) & (low_m <= step_m), low_m, step_m / 2)
    fractions = (np.indices((FLOOR_POINTS, FLOOR_POINTS)).reshape(2, -1).T + 0.5) / FLOOR_POINTS
    floor_m = low_m - gap_m + fractions * (high_m - low_m + 2 * gap_m)
    from scipy.spatial import KDTree  # slow to import, and few houses need it

    for cable in np.flatnonzero(~placed):
        between_m = floor_m.clip(low_m, high_m)
        gaps_m = KDTree(positions_m[np.isfinite(positions_m).all(1)]).query(between_m)[0]
        positions_m[cable] = between_m[np.argmax(gaps_m)]
        lines[cable] = lines[placed][np.abs(stated_m - positions_m[cable]).argmin(0), [0, 1]]
    areas = np.zeros(len(lines))
    areas[working] = np.bincount(KDTree(positions_m[working]).query(floor_m)[1], minlength=working.sum()).clip(1)
    shares = areas / areas[working].mean()
    return FloorPlan(lines, _flat_sections(lines), _off_the_walls(lines), positions_m, step_m, None, shares)


def _round_plan(cables: Sequence[Cable], working: Flags, diameter_m: float | None) -> FloorPlan:
    """Without x and y, cables of which nothing is known are drawn as the outermost ring."""
    stated_m, numbers = _stated_positions_m(cables), np.array([cable.ring for cable in cables], float)
    known = stated_m is not None or np.isfinite(numbers).all()
    if stated_m is None:
        rings = _ranks(np.nan_to_num(numbers, nan=np.finfo(float).max), 0)
        positions, radius = _evenly_on_rings(rings)
        scale = diameter_m / 2 / radius if diameter_m else 1
        positions, radius = positions * scale, radius * scale
    else:
        rings, positions, radius = _as_measured(numbers, stated_m, diameter_m)

    angles = np.arctan2(*positions.T[::-1])
    turns, sectors = np.zeros((2, len(cables)), int)
    for ring in range(rings.max() + 1):
        members = np.flatnonzero(rings == ring)
        members = members[np.argsort((angles[members] - angles[members[0]]) % (2 * np.pi), kind="stable")]
        turns[members], sectors[members] = np.arange(len(members)), group_numbers(len(members))
    shares = np.zeros(len(cables))
    shares[working] = _ring_areas(rings[working], positions[working], radius)
    return FloorPlan(
        np.column_stack([rings, turns]),
        np.column_stack([rings, sectors]),
        rings < rings.max(),
        positions,
        _step(positions),
        float(radius),
        shares / shares[working].mean() if known else None,
    )


def _as_measured(numbers: Floats, positions_m: Floats, diameter_m: float | None) -> tuple[Integers, Floats, float]:
    """Rings, positions and the silo's radius, from ring numbers and positions that are NaN where not stated.

    A cable without a place is put in the widest gap of its ring, or of the outer one.
    """
    placed = np.isfinite(positions_m).all(1)
    if ((positions_m[placed].min(0) > 0) | (positions_m[placed].max(0) < 0)).any():  # measured from a corner, then
        positions_m = positions_m - positions_m[placed].mean(0)
    radii_m, step_m = np.hypot(*positions_m[placed].T), _step(positions_m[placed])
    if np.isnan(numbers[placed]).any():
        numbers[placed] = 1 + _ranks(radii_m, SAME_LINE_STEPS * step_m)
    rings = _ranks(np.nan_to_num(numbers, nan=numbers[placed].max()), 0)
    measured = np.unique(rings[placed])
    radius_m = radii_m.max() + step_m * (rings.max() - measured[-1] + 0.5)
    if diameter_m and diameter_m / 2 >= radii_m.max():
        radius_m = diameter_m / 2
    # A ring without any measure lies between its neighbours, the centre and the wall.
    ring_radii_m = {-0.5 if (rings == 0).sum() > 1 else 0: 0.0, rings.max() + 0.5: radius_m}
    ring_radii_m |= {ring: radii_m[rings[placed] == ring].mean() for ring in measured.tolist()}
    for cable in np.flatnonzero(~placed):
        angles = np.sort(np.arctan2(*positions_m[(rings == rings[cable]) & np.isfinite(positions_m).all(1)].T[::-1]))
        gaps = np.diff(angles, append=angles[:1] + 2 * np.pi)
        angle = (angles + gaps / 2)[gaps.argmax()] if len(angles) else 0
        out_m = np.interp(rings[cable], *np.transpose(sorted(ring_radii_m.items())))
        positions_m[cable] = out_m * np.cos(angle), out_m * np.sin(angle)
    return rings, positions_m, float(radius_m)


def _evenly_on_rings(rings: Integers) -> tuple[Floats, float]:
    """Positions and the silo's radius. Rings lie a step apart, and half a step from the wall."""
    counts = np.bincount(rings)
    radii = np.arange(len(counts)) + 0.5 * (counts[0] > 1)
    turns = np.array([(rings[:index] == ring).sum() for index, ring in enumerate(rings)])
    angles = 2 * np.pi * turns / counts[rings]
    return radii[rings, None] * np.column_stack([np.cos(angles), np.sin(angles)]), float(radii[-1] + 0.5)


def _ring_areas(rings: Integers, positions: Floats, radius: float) -> Floats:
    """A ring stands for the floor halfway to the next rings, and a cable for its arc halfway to the next cables."""
    rings = _ranks(rings.astype(float), 0)
    radii = np.bincount(rings, np.hypot(*positions.T)) / np.bincount(rings)
    outwards = np.argsort(radii, kind="stable")
    edges = np.concatenate([[0], (radii[outwards][1:] + radii[outwards][:-1]) / 2, [radius]])
    angles, areas = np.arctan2(*positions.T[::-1]), np.zeros(len(rings))
    for ring, area in zip(outwards, np.diff(edges**2), strict=True):
        members = np.flatnonzero(rings == ring)
        members = members[np.argsort(angles[members])]
        gaps = np.diff(angles[members], append=angles[members[0]] + 2 * np.pi)
        areas[members] = area * (gaps + np.roll(gaps, 1))
    return areas.clip(min=1e-6 * areas.max())  # cables that are said to hang in one spot still count


def _stated_positions_m(cables: Sequence[Cable]) -> Floats | None:
    """NaN for a cable that has none. None unless most have one."""
    positions_m = np.array([(cable.x_m, cable.y_m) for cable in cables], float)
    placed = np.isfinite(positions_m).all(1)
    return positions_m if placed.mean() > 0.5 and np.ptp(positions_m[placed], axis=0).any() else None


def _step(positions: Floats) -> float:
    """The usual distance from a cable to the nearest other."""
    nearest = [
        np.min(gaps, where=gaps > 0, initial=np.inf) for gaps in (np.hypot(*(positions - x).T) for x in positions)
    ]
    return float(np.nan_to_num(np.median(nearest), posinf=1))


def _ranks(values: Floats, tolerance: float) -> Integers:
    """From 0 upwards. Values that lie within the tolerance of each other share a rank."""
    distinct, which = np.unique(values, return_inverse=True)
    return np.asarray(np.cumsum(np.diff(distinct, prepend=distinct[0]) > tolerance)[which])


def _flat_sections(lines: Integers) -> Integers:
    return np.column_stack([group_numbers(along.max(initial=0) + 1)[along] for along in lines.T])


def _off_the_walls(lines: Integers) -> Flags:
    return np.asarray(((lines > 0) & (lines < lines.max(0, initial=0))).all(1))

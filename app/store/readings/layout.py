"""One grid for scans that each came in a box of their own.

A smaller box is a partial scan, lost cables or a refilled house; a larger one is a stray index or a refilled house.
What tells them apart is how long the box lasts, which axes differ, and whether the scans paused in between.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import prod
from typing import NoReturn

import numpy as np

from app.errors import TooLargeError
from app.grain.arrays import Flags, Integers, Times
from app.grain.grid_limit import MAX_POINTS
from app.grain.readings import Grid, Scans
from app.wording.messages import Message

SETTLED_DAYS = 3  # days with scans
REFILL_PAUSE = np.timedelta64(7, "D")
PARTS_WITHIN = np.timedelta64(10, "m")
STRAY_GAP = 3  # empty planes between the house and a stray point
USUAL_AXIS = 50  # sensors; a box within this is never the odd one, so one stray scan cannot lock out a house's own
FEW = 0.1  # of a house's points


@dataclass(frozen=True)
class _Era:
    """Consecutive days on which the scans filled the same box."""

    box: Grid
    first: np.datetime64
    last: np.datetime64
    days: int


def on_one_grid(groups: Sequence[Scans], recent: np.datetime64) -> Scans:
    """`groups` hold the scans of each box. Only those from `recent` on decide the grid."""
    seen = [_seen(group, recent) for group in groups]
    extents = [_without_strays(points) for points in seen]
    cores = {extent: _core(points) for extent, points in zip(extents, seen, strict=True)}
    times = np.concatenate([group.times for group in groups])
    boxes = np.repeat(extents, [len(group) for group in groups], axis=0)
    order = np.argsort(times)
    times, boxes = times[order], boxes[order]
    start = np.searchsorted(times, recent)
    grid = _grid_in_force(times[start:], boxes[start:], cores)
    if prod(grid) > MAX_POINTS:  # boxes that belong to no one house: the commonest holds
        kinds, counts = np.unique(boxes[start:], axis=0, return_counts=True)
        grid = Grid(*kinds[counts.argmax()].tolist())
    since = _last_change(times, boxes, grid, cores)
    if len(groups) == 1 and groups[0].grid == grid:
        return _join_parts(groups[0])
    times = times[times >= since]
    values_c = np.full((len(times), *grid), np.nan, np.float32)
    marked = np.zeros(values_c.shape, bool) if any(group.marked_faulty is not None for group in groups) else None
    for whole in groups:
        group = whole.select(slice(np.searchsorted(whole.times, since), None))
        places, (rows, columns, layers) = np.searchsorted(times, group.times), np.minimum(grid, group.grid)
        values_c[places, :rows, :columns, :layers] = group.temperatures_c[:, :rows, :columns, :layers]
        if marked is not None and group.marked_faulty is not None:
            marked[places, :rows, :columns, :layers] = group.marked_faulty[:, :rows, :columns, :layers]
    return _join_parts(Scans(times, values_c, marked))


def check_common_grid(warehouse_id: str, box: Grid, others: Iterable[Grid]) -> None:
    """Boxes that are each within the limit can span a grid far past it, such as 500 x 4 x 4 and 4 x 500 x 4."""
    common = Grid(*np.max([box, *others], axis=0).tolist())
    if max(box) > USUAL_AXIS and prod(common) > MAX_POINTS:
        refuse_grid(warehouse_id, box, common)


def refuse_grid(warehouse_id: str, box: Grid, common: Grid) -> NoReturn:
    own, spanned = ("x".join(map(str, each)) for each in (box, common))
    raise TooLargeError(
        Message(
            "grids_span_too_much",
            "a scan of {warehouse} has {own} points, and with the warehouse's other scans it would span {spanned}; "
            "the limit is {limit:,} a warehouse. Are its rows, columns and layers mixed up?",
            warehouse=warehouse_id,
            own=own,
            spanned=spanned,
            limit=MAX_POINTS,
        )
    )


def _seen(group: Scans, recent: np.datetime64) -> Flags:
    first = np.searchsorted(group.times, recent) if group.times[-1] >= recent else 0
    return np.asarray(~np.isnan(group.temperatures_c[first:]).all(0))


def _planes(seen: Flags) -> list[Integers]:
    """For each axis, the points at each index."""
    return [seen.sum((1, 2)), seen.sum((0, 2)), seen.sum((0, 1))]


def _without_strays(seen: Flags) -> Grid:
    strays = np.zeros_like(seen)
    for axis, counts in enumerate(_planes(seen)):
        used = np.flatnonzero(counts)
        for end in used[:-1][np.diff(used) > STRAY_GAP] + 1:
            if counts[end:].sum() <= max(FEW * counts.sum(), 1):
                np.moveaxis(strays, axis, 0)[end:] = True
    if not (kept := seen & ~strays).any() or not strays.any():
        return Grid(*seen.shape)
    return Grid(*(int(np.flatnonzero(counts)[-1]) + 1 for counts in _planes(kept)))


def _core(seen: Flags) -> Grid:
    """The box without outer planes that hold next to nothing, such as the tip of one long cable."""
    seen = seen[*map(slice, _without_strays(seen))]
    return Grid(*(int(np.flatnonzero(counts >= counts.max() / 3)[-1]) + 1 for counts in _planes(seen)))


def _eras(times: Times, boxes: Integers) -> list[_Era]:
    starts = np.unique(times.astype("datetime64[D]"), return_index=True)[1]
    daily = np.maximum.reduceat(boxes, starts).tolist()
    ends = np.append(starts[1:], len(times)) - 1
    runs = ((box, list(days)) for box, days in groupby(range(len(daily)), daily.__getitem__))
    return [_Era(Grid(*box), times[starts[days[0]]], times[ends[days[-1]]], len(days)) for box, days in runs]


def _grid_in_force(times: Times, boxes: Integers, cores: dict[Grid, Grid]) -> Grid:
    eras = _eras(times, boxes)
    settled = [era for era in eras if era.days >= SETTLED_DAYS]
    if not settled:  # the largest size that two scans agree on
        return Grid(*np.sort(boxes, axis=0)[-2 if len(boxes) > 2 else -1].tolist())
    if np.greater(cores.get(eras[-1].box, settled[-1].box), settled[-1].box).any():
        return eras[-1].box  # whole new planes of sensors are no stray, and must not wait to be seen
    grid = settled[-1].box
    for era in reversed(settled[:-1]):
        if _refilled(era, grid, times, cores):
            break
        grid = Grid(*np.maximum(grid, era.box).tolist())
    return grid


def _refilled(era: _Era, grid: Grid, times: Times, cores: dict[Grid, Grid]) -> bool:
    """Cables that fail or come back change the width or the length, but not both, nor the depth."""
    rows, columns, layers = np.not_equal(era.box, grid) & np.not_equal(
        cores.get(era.box, era.box), cores.get(grid, grid)
    )
    following = times[np.searchsorted(times, era.last) :][: SETTLED_DAYS + 1]
    paused = (np.diff(following) > REFILL_PAUSE).any()
    return bool(layers or (rows and columns) or ((rows or columns) and paused))


def _last_change(times: Times, boxes: Integers, grid: Grid, cores: dict[Grid, Grid]) -> np.datetime64:
    """The time of the first scan that belongs to `grid`."""
    since = None
    for era in reversed([era for era in _eras(times, boxes) if era.days >= SETTLED_DAYS]):
        if not _refilled(era, grid, times, cores):
            since = None  # whatever smaller box came between was an outage
            continue
        if since is None:
            like_era = np.flatnonzero((boxes == era.box).all(1) & (times <= era.last + np.timedelta64(1, "D")))
            after = int(like_era[-1]) + 1 if len(like_era) else int(np.searchsorted(times, era.last, "right"))
            since = times[min(after, len(times) - 1)]
        if np.greater(era.box, grid).any():
            break
    return np.datetime64(times[0] if since is None else since)


def _join_parts(scans: Scans) -> Scans:
    """Some systems stamp each cable as they reach it. Such parts become one scan, at the time of the last."""
    close = np.flatnonzero(np.diff(scans.times) <= PARTS_WITHIN)
    values_c, marked = scans.temperatures_c, scans.marked_faulty
    kept = np.ones(len(scans), bool)
    for index in close[(np.isnan(values_c[close]) | np.isnan(values_c[close + 1])).all((1, 2, 3))]:
        known = ~np.isnan(values_c[index])
        if np.isnan(values_c[index + 1][known]).all():
            values_c[index + 1][known], kept[index] = values_c[index][known], False
            if marked is not None:
                marked[index + 1] |= marked[index]
    return scans if kept.all() else scans.select(kept)

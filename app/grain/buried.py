"""Which sensors lie in the grain: cables are often longer than the pile is deep, so top points hang in the air."""

from typing import NamedTuple

import numpy as np

from app.grain.arrays import Flags, Floats, Integers
from app.grain.daily import DailyHistory
from app.grain.places.geometry import Geometry

MEMORY_DAYS = 120
MIN_SCANS = 5
WEATHER_DAYS = 3
AIR_JITTER_C = 0.55  # a hand's depth of grain already smooths the weather to less than this
AIR_JITTER_RATIO = 3  # against the calmest layer, whose jitter is the sensors' own noise
NEAR_AIR_C = 2.0
FAR_FROM_BOTTOM_C = 3.0
# A silo's level changes, so there the evidence fades fast.
LEVEL_MEMORY_DAYS = 8
AIR_AGREEMENT = 0.55  # the share of the air's moves that a sensor in it makes, for all its noise
AIRY_MOVE_C = 1.5  # a sensor that moves so much has not been covered, however much more the air moves
LARGEST_MOVE_C = 2.0  # of the air from scan to scan; no larger one counts for more
EMPTY_SHARE = 0.9  # of the sensors, which follow the air in an empty silo
FIRST_TRUST_C2 = 1.0  # in the verdict by jitter, as one move of the air by 1 °C
LEAST_TRUST_C2 = 0.02  # added at every scan, so that air that stands still changes no verdict
AIR_WITNESSES = 3  # the fewest cables whose tops tell how the air moves, if there are so many
STUCK_DAYS = 21  # the grain's surface never keeps one value for so long
SILENT_DAYS = 3  # for which a silent sensor keeps its own verdict


class _Signs(NamedTuple):
    """What each sensor shows by itself, whatever lies above it."""

    in_air: Flags
    clearly: Flags  # it makes the air's very moves, and is not merely restless
    borrowed: Flags  # it has not answered enough, so that its verdict is that of the others


def buried_sensors(history: DailyHistory) -> Flags:
    """(row, column, layer), judged from the last MEMORY_DAYS. The history needs at least one scan.

    A point is in the air only if all above it are, and the bottom layer always counts as buried.
    In a silo, clear movement with the air outweighs both rules. A place without a sensor is not buried.
    """
    return np.array(buried_by_scan(history)[-1])


def grain_blocks(history: DailyHistory) -> Flags:
    """(block_x, block_y, block_z): those with a buried sensor."""
    return history.geometry.blocks_with(buried_sensors(history))


def buried_by_scan(history: DailyHistory) -> Flags:
    """(scanned day, row, column, layer). A flat house has the same verdict throughout; a silo's level may change."""
    levelled = history.levelled
    geometry, (in_air, judged) = levelled.geometry, _usually_in_air(levelled)
    if geometry.is_round:
        in_air = np.where(judged, in_air, _like_the_others(in_air, judged))
    if geometry.is_round and (airy_tops := in_air & geometry.cable_tops).any():
        at_first = _Signs(in_air, in_air & judged, ~judged)
        in_air = _above_the_grain(_moves_with_air(levelled, airy_tops, at_first), geometry)
    else:
        in_air = _from_the_top(in_air, geometry) & ~_lowest(geometry)
    buried = history.geometry.to_layers(geometry.fitted & ~(in_air | _stuck_in_air(levelled, in_air)))
    return np.broadcast_to(buried, (history.scanned.sum(), *history.grid))


def _stuck_in_air(history: DailyHistory, in_air: Flags) -> Flags:
    """Shaped like `in_air`. A sensor that is stuck just above the grain keeps still as one in a heap would.

    But most of its level is in the air, and it has not changed at all since it was too, or for weeks.
    """
    geometry, days = history.geometry, np.flatnonzero(history.scanned)
    airy, still = geometry.fitted & in_air, geometry.fitted & ~in_air
    among_air = still & (_per_level(airy) > _per_level(still))
    doubted = among_air.reshape(-1, *geometry.grid).any(0)
    if len(days) < MIN_SCANS or not doubted.any():
        return np.zeros_like(in_air)
    day = days[:, None]
    values_c = history.measured_c[:, doubted][days]
    measured = np.maximum.accumulate(np.where(np.isfinite(values_c), np.arange(len(days))[:, None], 0))
    held_c = np.take_along_axis(values_c, measured, 0)
    changed = np.abs(np.diff(held_c, axis=0, prepend=np.nan)) > 0
    last_change, last_in_air = (
        np.maximum.accumulate(np.where(flags, day, days[0])) for flags in (changed, in_air[..., doubted])
    )
    stuck = np.zeros((len(days), *geometry.grid), bool)
    stuck[:, doubted] = (last_change <= last_in_air) | (day - last_change >= STUCK_DAYS)
    stuck = stuck if in_air.ndim == stuck.ndim else stuck[-1]
    return _from_the_top(in_air | (stuck & among_air), geometry) & ~_lowest(geometry)


def _per_level(marked: Flags) -> Integers:
    return np.asarray(marked.sum((-3, -2), keepdims=True))


def _lowest(geometry: Geometry) -> Flags:
    return np.asarray(geometry.fitted & (geometry.levels == geometry.layers[-1]))


def _from_the_top(marked: Flags, geometry: Geometry) -> Flags:
    """Those above which every sensor is marked too."""
    return np.logical_and.accumulate(marked | ~geometry.fitted, axis=-1)


def _up_to_the_top(marked: Flags) -> Flags:
    """Those marked, and all above them."""
    return np.logical_or.accumulate(marked[..., ::-1], axis=-1)[..., ::-1]


def _above_the_grain(signs: _Signs, geometry: Geometry) -> Flags:
    """(scan, row, column, level). A stuck sensor keeps as still as a buried one, but no grain lies on top of air.

    Beneath the level at which most cables keep still, a duct or a wall may move a sensor, so there it frees no other.
    """
    fitted, half = geometry.fitted, len(geometry.cables) / 2
    still = fitted & ~signs.in_air
    covered = np.logical_or.accumulate(still.sum((1, 2), keepdims=True) >= half, axis=-1)
    above_hopper = _up_to_the_top(fitted.sum((0, 1)) >= half)
    uncovered = (above_hopper & ~covered) | _from_the_top(signs.in_air | signs.borrowed, geometry)
    clearly = fitted & signs.in_air & signs.clearly
    in_air = _from_the_top(signs.in_air | _up_to_the_top(clearly & uncovered), geometry)
    # A cable whose lower part never answered seems to end at the floor. An empty silo keeps its lowest level.
    lowest = _lowest(geometry)
    holds_grain = still[:, lowest].mean(1)[:, None, None, None] >= 0.5
    return np.asarray(in_air & (~lowest | (clearly & holds_grain)))


def _like_the_others(in_air: Flags, judged: Flags) -> Flags:
    """The verdict of most of those judged at each sensor's level.

    A level without any is in the air if the next one below is, and buried if the next above is. Else it keeps its own.
    """
    counts = judged.sum((0, 1))
    airy = 2 * (in_air & judged).sum((0, 1)) > counts
    known, levels = np.flatnonzero(counts), np.arange(len(counts))
    below = np.append(airy[known], False)[np.searchsorted(known, levels)]
    above = np.append(True, airy[known])[np.searchsorted(known, levels, "right")]
    return np.asarray(below | (above & in_air))


def _moves_with_air(history: DailyHistory, airy_tops: Flags, at_first: _Signs) -> _Signs:
    """For each scan. Only measured values count, since a filled one may keep still wherever it hangs.

    One comes out of the grain by making the air's very moves, which fans do not make it do. It goes under again only
    by keeping still, since the roof moves each sensor in the air a little differently.
    """
    days, geometry = np.flatnonzero(history.scanned), history.geometry
    moves_c = np.where(geometry.fitted, np.diff(history.measured_c[days], axis=0), np.nan)
    of_air_c = _moves_of_air_c(moves_c[:, airy_tops], geometry.levels[airy_tops])
    lowest, silent_days = _lowest(geometry), np.where(at_first.borrowed, np.inf, 0)
    agreement, likeness = at_first.in_air.astype(float), at_first.clearly.astype(float)
    trust_c2, signs = FIRST_TRUST_C2, [at_first]
    for own_c, air_c, gap_days in zip(moves_c, of_air_c.tolist(), np.diff(days).tolist(), strict=True):
        size_c, seen, in_air = max(abs(air_c), 1e-3), np.isfinite(own_c), signs[-1].in_air
        alike, restless = 1 - np.abs(own_c - air_c) / size_c, np.abs(own_c) / min(size_c, AIRY_MOVE_C)
        weight_c2 = min(size_c, LARGEST_MOVE_C) ** 2
        trust_c2 = trust_c2 * np.exp(-gap_days / LEVEL_MEMORY_DAYS) + LEAST_TRUST_C2 + weight_c2
        agreement += np.where(seen, np.where(in_air, restless, alike).clip(0, 1) - agreement, 0) * weight_c2 / trust_c2
        likeness += np.where(seen, alike.clip(0, 1) - likeness, 0) * weight_c2 / trust_c2
        following = alike > AIR_AGREEMENT
        floor_follows = (seen & lowest).any() and following[seen & lowest].all()
        if size_c > AIRY_MOVE_C and floor_follows and following[seen].mean() > EMPTY_SHARE:
            # The silo is empty, and the next grain may reach any height.
            agreement, likeness, trust_c2 = airy_tops.astype(float), np.zeros_like(likeness), FIRST_TRUST_C2
        silent_days = np.where(seen, 0, silent_days + gap_days)
        if (borrowed := geometry.fitted & ~seen & (silent_days > SILENT_DAYS)).any():
            agreement[borrowed] = _like_the_others(agreement > AIR_AGREEMENT, geometry.fitted & ~borrowed)[borrowed]
        signs.append(_Signs(agreement > AIR_AGREEMENT, likeness > AIR_AGREEMENT, borrowed))
    return _Signs(*map(np.array, zip(*signs, strict=True)))


def _moves_of_air_c(tops_c: Floats, levels: Integers) -> Floats:
    """(move, top) to (move,): by the highest that answered, since new grain may have covered the others. Else 0."""
    answered = np.where(np.isfinite(tops_c), levels, np.inf)
    highest = levels <= np.sort(answered)[:, :AIR_WITNESSES][:, -1:]
    witnesses_c = np.where(highest, tops_c, np.nan)
    witnesses_c[np.isnan(witnesses_c).all(1)] = 0
    return np.asarray(np.nanmedian(witnesses_c, axis=1))


def _usually_in_air(history: DailyHistory) -> tuple[Flags, Flags]:
    """Also gives the sensors that answered enough to be judged. In a flat house all are, by their filled values."""
    geometry, days = history.geometry, np.flatnonzero(history.scanned)
    days = days[days > days[-1] - MEMORY_DAYS]
    fields_c, bottom = history.filled_c[days], geometry.layers[-1]
    seen = geometry.fitted & (np.isfinite(history.measured_c[days]) | (not geometry.is_round))
    air_c = nearest_air_c(history)[days]
    reads_like_air = _reads_like_air(fields_c, air_c, fields_c[..., bottom, None], seen)
    if len(days) < MIN_SCANS:
        return reads_like_air, np.asarray(seen.any(0))
    jitters, judged = _jitters_like_air(fields_c, days.astype(np.float32), seen)
    return np.where(judged, jitters, reads_like_air), judged


def nearest_air_c(history: DailyHistory) -> Floats:
    """By day: the headspace's, or else the outside air's."""
    return np.where(np.isnan(history.inside_c), history.outside_c, history.inside_c)


def _jitters_like_air(fields_c: Floats, days: Floats, seen: Flags) -> tuple[Flags, Flags]:
    """Jitter is a scan's distance from the line between scans a few days before and after it."""
    span_days = min(WEATHER_DAYS, len(days) // MIN_SCANS)
    before, after = np.searchsorted(days, days - span_days, "right") - 1, np.searchsorted(days, days + span_days)
    middle = np.flatnonzero((before >= 0) & (after < len(days)))
    middle = middle[(seen[before[middle]] & seen[middle] & seen[after[middle]]).any((1, 2, 3))]
    if not len(middle):
        return np.zeros_like(seen[0]), np.zeros_like(seen[0])
    before, after = before[middle], after[middle]
    seen = seen[before] & seen[middle] & seen[after]
    share = ((days[middle] - days[before]) / (days[after] - days[before]))[:, None, None, None]
    jitter_c = np.abs(fields_c[middle] - fields_c[before] - share * (fields_c[after] - fields_c[before])) * seen
    calmest_c = _calmest_layer_c(jitter_c, seen)
    # Fans and an empty house shake every layer, so such scans tell nothing.
    calm = calmest_c <= 2 * np.quantile(calmest_c, 0.25) + 0.05
    counts = seen[calm].sum(0, dtype=jitter_c.dtype)
    typical_c, judged = jitter_c[calm].sum(0) / counts.clip(1), counts >= min(MIN_SCANS, calm.sum() / 2)
    restless = typical_c > AIR_JITTER_RATIO * max(float(_calmest_layer_c(typical_c, judged)), 0.05)
    # In a calm season the air itself moves little; but no grain lies above a point that moves as much as the top one.
    tops = Geometry(judged).cable_tops
    undamped = typical_c > 0.75 * typical_c.sum(-1, where=tops, keepdims=True)
    seconds = Geometry(judged & ~tops).cable_tops
    undamped = np.where(tops, (undamped & seconds).any(-1, keepdims=True), undamped)
    return np.asarray(restless & ((typical_c > AIR_JITTER_C) | undamped)), judged


def _calmest_layer_c(jitter_c: Floats, counted: Flags) -> Floats:
    """(..., row, column, layer) to (...): the least of the layers' means."""
    totals_c, counts = (jitter_c * counted).sum((-3, -2)), counted.sum((-3, -2), dtype=jitter_c.dtype)
    return np.asarray((totals_c / counts.clip(1)).min(-1, where=counts > 0, initial=np.inf))


def _reads_like_air(fields_c: Floats, air_c: Floats, bottom_c: Floats, seen: Flags) -> Flags:
    """With too few scans to see movement: at the air's temperature, while the bottom of the cable is not."""
    near_air = np.abs(fields_c - air_c[:, None, None, None]) < NEAR_AIR_C
    airy = seen & near_air & (np.abs(fields_c - bottom_c) > FAR_FROM_BOTTOM_C)
    return np.asarray(2 * airy.sum(0) >= seen.sum(0).clip(1))

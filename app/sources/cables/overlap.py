"""Compares unknown cables with stored ones on the days that both were read. The same cables read the same."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from app.grain.places.labels import Place
from app.sources.cables.mentions import Mention, Mentions, Readings, StoredHouse

DAY_S = 86_400
ONE_SCAN_S = 600
COMPARED_S = 14 * DAY_S  # the newest days of those that both span
FEWEST_REPEATS = 2  # one may be chance


class Overlap(NamedTuple):
    shares_days: bool = False
    repeats: bool = False  # most of what can be compared is stored already


def find_overlap(
    new: Collection[Mention], absent: Collection[Place], mentions: Mentions, read: Readings[Mention], house: StoredHouse
) -> Overlap:
    spans_s = [mentions.spans_s[each] for each in new if each in mentions.spans_s]
    if not (spans_s and absent and (stored_s := house.scans_span_s())):
        return Overlap()
    until_s = min(max(last_s for _, last_s in spans_s), stored_s[1] + DAY_S)
    since_s = max(min(first_s for first_s, _ in spans_s), stored_s[0] - DAY_S, until_s - COMPARED_S)
    if since_s > until_s:
        return Overlap()
    stored = {
        time_s: Counter(_plain(values_c) for place, values_c in scan.items() if place in absent)
        for time_s, scan in house.readings(since_s - DAY_S, until_s + DAY_S).items()
    }
    times_s = sorted(stored)

    def near(time_s: int, within_s: int) -> list[int]:
        return times_s[bisect_left(times_s, time_s - within_s) : bisect_right(times_s, time_s + within_s)]

    shares_days, repeated = False, []
    for time_s, scan in read(since_s, until_s).items():
        cables = Counter(_plain(values_c) for mention, values_c in scan.items() if mention in new)
        shares_days |= bool(cables and near(time_s, DAY_S))
        if same_scan := [stored[each] for each in near(time_s, ONE_SCAN_S) if stored[each]]:
            distinct = (cable for cable, count in cables.items() if count == 1)  # in even grain, many cables read alike
            repeated += [any(known[cable] == 1 for known in same_scan) for cable in distinct]
    return Overlap(shares_days, sum(repeated) >= FEWEST_REPEATS and sum(repeated) > len(repeated) / 2)


def _plain(values_c: list[float]) -> tuple[float, ...]:
    """The same whichever end a table counts from, and whether or not it was rounded to tenths."""
    return tuple(sorted(round(value_c, 1) for value_c in values_c))

"""Notices when unknown labels come as known ones go. They may be the same cables, and would double the house."""

import re
from collections import defaultdict
from dataclasses import dataclass

from app.grain.places.labels import Place, label_key
from app.sources.cables.mentions import Identity, Mention, Mentions, StoredHouse
from app.sources.cables.overlap import DAY_S, ONE_SCAN_S, Overlap
from app.wording.messages import Message

SEVERAL = 2
ABOUT_AS_MANY = 1.5  # the larger number over the smaller


@dataclass(frozen=True)
class Change:
    new: list[Mention]
    ended: list[Mention]  # the table has them only before the new ones
    gone: int  # those, and the known cables that it lacks
    example: str  # a new one's name, as `find_by_name` would find it

    @property
    def reason(self) -> Message:
        return Message(
            "labels_changed",
            "{new} unknown cables such as {example!r} come while {gone} known ones are absent, so the labels may have "
            "changed. If they are the same cables or replace them, {first}name the cables in its layout as this table "
            "does, or forget its readings. If they are further cables, import them together with readings of the "
            "others from the same days",
            new=len(self.new),
            example=self.example,
            gone=self.gone,
            first=Message("earlier_first", "import the earlier readings alone, then ") if self.ended else "",
        )


def find_change(
    new: list[Mention], absent: list[Identity], mentions: Mentions, house: StoredHouse, overlap: Overlap
) -> Change | None:
    """`new` have no place yet. `absent` are the house's cables that the table lacks."""
    spans = mentions.spans_s
    if overlap.repeats:
        return _change(new, [], len(absent), mentions)
    by_first_day = defaultdict(list)
    for mention in filter(spans.__contains__, new):
        by_first_day[spans[mention][0] // DAY_S].append(mention)
    for _, coming in sorted(by_first_day.items()):
        if len(coming) < SEVERAL:
            continue
        start_s, end_s = min(spans[each][0] for each in coming), max(spans[each][1] for each in coming)
        # Where each cable has its own time, those of a single scan follow each other too.
        ended = [
            mention
            for mention, (first_s, last_s) in spans.items()
            if last_s < start_s and (first_s < last_s or start_s - last_s > DAY_S / 2)
        ]
        gone, arriving = [*absent, *(each.identity for each in ended)], [each.identity for each in coming]
        alike, alone = bool(_styles(arriving) & _styles(gone)), len(coming) == len(spans)
        fewer, more = sorted((len(coming), len(gone)))
        as_many = fewer >= SEVERAL and more <= ABOUT_AS_MANY * fewer
        if not as_many and not (alone and not alike and len(gone) > len(coming)):
            continue
        if alike and not ended and (alone or not numbered_within_rings([*gone, *(each.identity for each in spans)])):
            in_other_rings = not {ring for ring, *_ in arriving} & {ring for ring, *_ in gone}
            if in_other_rings or _lies_beside(start_s, end_s, house, overlap):
                continue  # another part of the house
        return _change(coming, ended, len(gone), mentions)
    return None


def _change(new: list[Mention], ended: list[Mention], gone: int, mentions: Mentions) -> Change:
    repeat = numbered_within_rings([each.identity for each in mentions.spans_s.keys() - ended])
    return Change(new, ended, gone, new[0].whole_name if repeat or new[0].row_label else new[0].label)


def find_by_name(mentions: list[Mention], places: dict[str, Place]) -> dict[Mention, Place]:
    """A name is the label alone, unless that comes again in other rings, or else the label with its ring."""
    repeat = numbered_within_rings([each.identity for each in mentions])
    found = {}
    for mention in mentions:
        alone = None if repeat else places.get(mention.identity[2])
        if place := alone or places.get(label_key(mention.whole_name)):
            found[mention] = place
    return found


def numbered_within_rings(cables: list[Identity]) -> bool:
    """Then a known label may stand for another cable once the numbering has changed."""
    return len({(row, label) for _, row, label in cables}) < len(set(cables))


def _lies_beside(start_s: int, end_s: int, house: StoredHouse, overlap: Overlap) -> bool:
    """The stored cables were read on days of these, and began with them or have been read for as long."""
    stored_s = house.scans_span_s()
    return not stored_s or (
        overlap.shares_days and (start_s < stored_s[0] + DAY_S or end_s <= stored_s[1] + ONE_SCAN_S)
    )


def _styles(cables: list[Identity]) -> set[str]:
    """The same for A1 and B07, but not for 7. A ring counts only by whether it is a word."""
    return {
        re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", f"{ring.strip('0123456789')} {row} {label}"))
        for ring, row, label in cables
    }

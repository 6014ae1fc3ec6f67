"""What a house's files and sources call its cables, and what else they have told of them.

This is kept apart from the layout, so that a label keeps its place whatever the keeper renames or removes.
"""

import re
import unicodedata
from bisect import bisect
from functools import lru_cache
from typing import Any

from app.grain.places.layout import Cable, Layout
from app.strict import Strict

Place = tuple[int, int]  # row and column, from 1
WIDEST_HOUSE_M = 200
FARTHEST_M = 1000
MOST_RINGS = 20  # a higher number is an id
_NUMBER = re.compile(r"'?第?\s*(?:0(?=\d))*+(\d+)(?:\.0+)?\s*[#号根行排列圈环]?")
_OUTWARDS = "中心|中央|centre|center", "内|inner", "中|middle", "外|outer"


class KnownCable(Strict):
    row: int
    column: int
    label: str = ""  # this and the next two as `label_key` gives them. Empty if files give it by its place or number
    ring_label: str = ""
    row_label: str = ""
    is_added: bool = False  # to a house of numbered cables, so that no number stands for its place
    name: str | None = None  # the first that it was given
    x_m: float | None = None
    y_m: float | None = None
    ring: int | None = None  # where an export gave one beside the ring's label
    sensors: int | None = None  # by which it is turned over, where tables count from the bottom

    @property
    def order(self) -> list[list[tuple[int, str]]]:
        return [in_order(label) for label in (self.ring_label, self.row_label, self.label)]


class Labels(Strict):
    numbered: bool  # a cable's plain number is its position in the grid
    cables: tuple[KnownCable, ...] = ()

    @property
    def is_in_metres(self) -> bool:
        """Whether the cables' x and y can be, rather than in centimetres or on a map's grid."""
        axes = zip(*((cable.x_m, cable.y_m) for cable in self.cables), strict=True)
        known = [[value for value in axis if value is not None] for axis in axes]
        return all(max(m) - min(m) <= WIDEST_HOUSE_M and max(map(abs, m)) <= FARTHEST_M for m in known if m)

    @property
    def is_round(self) -> bool:
        """Among cables that lie in a grid, a ring that is the same for all says nothing. A ring 0 may mean none."""
        rings = {cable.ring_label for cable in self.cables} - {""}
        in_a_grid = self.numbered or all(cable.row_label or not cable.label for cable in self.cables)
        return len(rings) > 1 or bool(rings - {"0"} and not in_a_grid)

    def told(self) -> dict[Place, dict[str, Any]]:
        """The fields of each `Cable`, as far as imports have given them."""
        rings, in_metres = _ring_numbers({cable.ring_label for cable in self.cables} - {""}), self.is_in_metres
        return {
            (cable.row, cable.column): {
                "name": cable.name,
                "ring": cable.ring or rings.get(cable.ring_label),
                "x_m": cable.x_m if in_metres else None,
                "y_m": cable.y_m if in_metres else None,
            }
            for cable in self.cables
        }


@lru_cache(4096)  # each batch of a table repeats them for every house
def label_key(text: str) -> str:
    """The same for K01 and k01, and for 7, 07 and 7#. A number stays text, since an id may have any length."""
    text = unicodedata.normalize("NFKC", text).strip().casefold()
    return number[1] if (number := _NUMBER.fullmatch(text)) else text


def in_order(label: str) -> list[tuple[int, str]]:
    """Sorts K2 before K10, and the inner ring before the outer."""
    outwards = [turn for turn, words in enumerate(_OUTWARDS) if re.match(words, label)]
    pieces = [(int(piece), "") if piece.isdecimal() else (-1, piece) for piece in re.findall(r"\d+|\D+", label)]
    return [(min(outwards, default=len(_OUTWARDS)), ""), *pieces]


def with_what_is_new(layout: Layout, before: Labels | None, now: Labels, *, keep_shape: bool) -> Layout:
    """Where the layout differs from what imports told before, the keeper has changed it, and that stands."""
    cables, told_before = {(cable.row, cable.column): cable for cable in layout.cables}, before.told() if before else {}
    for place, told in now.told().items():
        if place in cables or place not in told_before:  # else the keeper has removed it
            cable, earlier = cables.get(place, Cable(row=place[0], column=place[1])), told_before.get(place, {})
            untouched = {name: value for name, value in told.items() if getattr(cable, name) == earlier.get(name)}
            cables[place] = Cable.model_validate(cable.model_dump() | untouched)
    listed = _in_label_order(list(cables), len(layout.cables), now)
    shape = "round" if now.is_round and not keep_shape else layout.shape
    return layout.model_copy(update={"cables": tuple(cables[place] for place in listed), "shape": shape})


def _in_label_order(places: list[Place], old: int, labels: Labels) -> list[Place]:
    """Cables follow each other around a ring as they are listed. Those after the `old` ones go where their labels
    belong, unless the old ones are in an order of the keeper's."""
    labelled = [cable for cable in labels.cables if cable.label]
    for by_ring in (True, False) if all(cable.ring_label for cable in labelled) else (False,):
        keys = {(cable.row, cable.column): cable.order[0 if by_ring else 1 :] for cable in labelled}
        listed = [place for place in places[:old] if place in keys]
        if listed == sorted(listed, key=keys.__getitem__):
            turns = {place: turn for turn, place in enumerate(places)}
            ahead_of = [*(turns[place] for place in listed), old]
            new = sorted((place for place in places[old:] if place in keys), key=keys.__getitem__)
            slots = {place: ahead_of[bisect(listed, keys[place], key=keys.__getitem__)] - 0.5 for place in new}
            return sorted([*(place for place in places if place not in slots), *new], key=(turns | slots).__getitem__)
    return places


def _ring_numbers(labels: set[str]) -> dict[str, int]:
    if all(label.isdecimal() and int(label) <= MOST_RINGS for label in labels):
        return {label: int(label) + ("0" in labels) for label in labels}
    return {label: number for number, label in enumerate(sorted(labels, key=in_order), 1)}

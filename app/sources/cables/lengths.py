"""How many sensors each cable has. A table that counts them from the bottom is turned over by that."""

from itertools import pairwise

from app.grain.places.labels import KnownCable, Place
from app.sources.cables.mentions import Mention, Mentions, StoredHouse
from app.sources.settings import ReadOptions
from app.wording.messages import Message

STRAY_GAP = 3  # a sensor that lies beyond more missing ones says nothing of its cable's length


class Lengths:
    """Works out `sensors` and `refused`. Cables without an entry lie in level layers, as in a table of rows."""

    def __init__(
        self,
        warehouse: str,
        mentions: Mentions,
        places: dict[Mention, Place],
        known: dict[Place, KnownCable],
        house: StoredHouse,
        options: ReadOptions,
    ) -> None:
        self.sensors: dict[Mention, int] = {}
        self.refused: dict[Mention, Message] = {}
        self.changed: list[str] = []  # cables that earlier tables were turned over by another length
        self.least_layers = 0  # of the level ones
        places = {mention: place for mention, place in places.items() if mention.label}
        stated = _stated(options.lengths_of(warehouse), places, known)
        hint = options.hint("cable_lengths", "5,3,3")
        if stated is None:
            reason = Message(
                "length_for_each_cable",
                "give a length for each cable of the warehouse, in the order of their labels, as in {option}",
                option=hint,
            )
            self.refused = dict.fromkeys(places, reason)
            return
        shown = {(cable.row, cable.column): cable.sensors for cable in (house.layout.cables if house.layout else ())}
        is_round = bool(house.layout and house.layout.shape == "round")
        for mention, place in places.items():
            cable = known.get(place) or KnownCable(row=place[0], column=place[1])
            length = stated.get(place) or shown.get(place) or cable.sensors
            if not length and not is_round and (cable.row_label or not cable.label):
                continue
            length = length or max(house.cable_lengths().get(place, 0), _reach(mentions.layers[mention]))
            if (highest := mentions.highest_read.get(mention, 0)) > length:
                self.refused[mention] = Message(
                    "sensor_beyond_cable",
                    "the cable {cable!r} has a sensor {sensor} from the bottom, but {length} sensors for all that is "
                    "known: if it has more, set its `sensors` in the layout, or give {option}",
                    cable=mention.label,
                    sensor=highest,
                    length=length,
                    option=hint,
                )
            elif length:
                self.sensors[mention] = length
                self.changed += [cable.name or mention.label] if cable.sensors not in (None, length) else []
        if places.keys() - self.sensors.keys() and house.cable_lengths().keys() - places.values():
            self.least_layers = max(house.cable_lengths().values())  # the longest cable may be among the absent


def _stated(
    lengths: tuple[int, ...] | None, places: dict[Mention, Place], known: dict[Place, KnownCable]
) -> dict[Place, int] | None:
    """They are those of the house's cables, or else of the table's. None if they fit neither."""
    if not lengths:
        return {}
    labelled = [place for place, cable in sorted(known.items(), key=lambda pair: pair[1].order) if cable.label]
    in_table = set(places.values())
    if in_table <= set(labelled):
        for cables in (labelled, [place for place in labelled if place in in_table]):
            if len(cables) == len(lengths):
                return dict(zip(cables, lengths, strict=True))
        return None
    turns = {place: mention.turn for mention, place in places.items()}
    fitting = {place: lengths[turn] for place, turn in turns.items() if turn is not None and turn < len(lengths)}
    return fitting if len(fitting) == len(turns) else None


def _reach(layers: set[int]) -> int:
    """From 1."""
    strays_from = (lower for lower, upper in pairwise(sorted(layers)) if upper - lower > STRAY_GAP + 1)
    return next(strays_from, max(layers, default=0))

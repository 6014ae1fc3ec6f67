"""What is known of a house's cables, by place, and what an import adds to it: labels, names and positions."""

from collections import Counter
from typing import Any

from app.grain.places.labels import KnownCable, Place, label_key
from app.grain.places.layout import Cable
from app.sources.cables.mentions import Identity, Mention, Mentions, StoredHouse
from app.sources.limits import MAX_LABEL_CHARACTERS
from app.wording.messages import Message


class Register:
    def __init__(self, house: StoredHouse, mentions: Mentions) -> None:
        self._mentions = mentions
        self.known = {(cable.row, cable.column): cable for cable in (house.labels.cables if house.labels else ())}
        self.labelled = {_identity(cable): place for place, cable in self.known.items() if cable.label}
        self.shown = {(cable.row, cable.column): cable for cable in (house.layout.cables if house.layout else ())}
        self._names = {cable.name for cables in (self.known, self.shown) for cable in cables.values()}
        identities = {*self.labelled, *(each.identity for each in mentions.numbers if each.label)}
        self._labels_repeat = len({label for *_, label in identities}) < len(identities)
        self._before = dict(self.known)

    def at(self, place: Place) -> KnownCable:
        return self.known.get(place) or KnownCable(row=place[0], column=place[1])

    def change(self, place: Place, **fields: Any) -> None:
        self.known[place] = self.at(place).model_copy(update=fields)

    def drop_label(self, place: Place) -> None:
        self.labelled.pop(_identity(self.at(place)), None)
        self.change(place, label="", row_label="")

    def undo(self, place: Place) -> None:
        self.known.pop(place, None)
        if place in self._before:
            self.known[place] = self._before[place]

    def describe(self, stated: dict[Mention, Place]) -> dict[Mention, Message]:
        """Beside a row and a column, a cable's label is only its name. Returns those that are refused."""
        refused = {}
        at_place, with_name = Counter(stated.values()), Counter(each.name for each in stated)
        for mention, place in stated.items():
            # What the layout has already may be the keeper's word, which an export brings back.
            shown = self.shown.get(place) or Cable(row=place[0], column=place[1])
            is_new_name = with_name[mention.name] == 1 and mention.name not in self._names and not shown.name
            if at_place[place] == 1:
                ring = "" if shown.ring else label_key(mention.ring_label)
                self._tell(mention, place, name=mention.name if is_new_name else None, ring_label=ring)
                if mention.source[2] and (reason := self._restore_label(mention, place)):
                    refused[mention] = reason
        return refused

    def _restore_label(self, mention: Mention, place: Place) -> Message | None:
        """An export says what the depot's own tables call the cable, whatever its name."""
        (ring, row, label), cable = mention.source, self.at(place)
        if (own := self.labelled.get(mention.source, place)) != place:
            return Message(
                "export_has_cable_elsewhere",
                "the cable {cable!r} is kept at row {row}, column {column}, and this export has it elsewhere: "
                "forget the warehouse's readings, and import the export first",
                cable=label,
                row=own[0],
                column=own[1],
            )
        if not cable.label:
            number = int(cable.ring_label) if ring and cable.ring_label.isdecimal() else None
            labels = {"label": label, "row_label": row, "ring_label": ring or cable.ring_label, "ring": number or None}
            self.known[place] = cable.model_copy(update=labels)
            self.labelled[_identity(self.known[place])] = place
        return None

    def enter(self, mention: Mention, place: Place, *, by_number: bool = False) -> None:
        """A plain number is not remembered, so that a grid that is stated later can still lay the cables out."""
        cable = self.at(place)
        ring, row, label = mention.identity
        if (by_number and not ring and not cable.label) or (cable.label and (cable.ring_label or not ring)):
            self._tell(mention, place)
            return
        self.labelled.pop(_identity(cable), None)
        self.labelled[ring or cable.ring_label, row, label] = place
        labels = {"label": label, "row_label": row, "ring_label": ring or cable.ring_label}
        self.known[place] = cable.model_copy(update=labels)
        self._tell(mention, place, name=cable.name or self._new_name(mention, place))

    def _tell(self, mention: Mention, place: Place, **told: Any) -> None:
        """What was told first holds."""
        cable = self.at(place)
        news = {name: value for name, value in told.items() if value and not getattr(cable, name)}
        if cable.x_m is None and (spot := self._mentions.spot(mention)):
            news |= {"x_m": spot[0], "y_m": spot[1]}
        if news:
            self.known[place] = cable.model_copy(update=news)
            self._names.add(self.known[place].name)

    def names_for(self, mention: Mention) -> list[str]:
        """The best first. Where labels come again in other rings or rows, each goes with its ring or row."""
        names = mention.name, "" if self._labels_repeat or mention.column else mention.label, mention.whole_name
        return [name[:MAX_LABEL_CHARACTERS] for name in names if name]

    def _new_name(self, mention: Mention, place: Place) -> str | None:
        if place in self.shown and self.shown[place].name:
            return None
        names, suffix = self.names_for(mention), f" ({place[0]}-{place[1]})"
        names.append(names[0][: MAX_LABEL_CHARACTERS - len(suffix)] + suffix)
        return next((name for name in names if name not in self._names), None)


def _identity(cable: KnownCable) -> Identity:
    return cable.ring_label, cable.row_label, cable.label

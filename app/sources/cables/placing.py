"""Gives each cable its place in the grid.

Where cables are numbered from 1, the number is the position. Any other label gets a place once, and keeps it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import count, groupby

from app.grain.places.labels import WIDEST_HOUSE_M, Labels, Place, in_order, label_key
from app.sources.cables.changed_labels import find_by_name, find_change, numbered_within_rings
from app.sources.cables.lengths import Lengths
from app.sources.cables.mentions import Mention, Mentions, Readings, StoredHouse
from app.sources.cables.numbering import MISSING_COLUMNS, in_turn, positions_of, starts_numbered
from app.sources.cables.overlap import find_overlap
from app.sources.cables.register import Register
from app.sources.limits import MAX_INDEX
from app.sources.rows import outside_limit
from app.sources.settings import ReadOptions
from app.wording.messages import Joined, Message

SHOWN = 5


class Placing:
    """Works out `places`, `lengths`, `refused` and the house's new `labels`. It stores nothing."""

    def __init__(
        self, warehouse: str, mentions: Mentions, readings: Readings[Mention], house: StoredHouse, options: ReadOptions
    ) -> None:
        self.warehouse, self.mentions, self.options, self.labels_before = warehouse, mentions, options, house.labels
        self.places: dict[Mention, Place] = {}
        self.refused: dict[Mention, Message] = {}
        self.remarks: list[Message] = []
        self.lengths: Lengths | None = None  # if the tables count from the bottom
        rows, columns = mentions.beside
        exported = {(each.row, each.column) for each in mentions.numbers if each.source[2]}
        is_labelled_export = bool(exported) and mentions.read_beside <= exported and not house.has_scans
        if columns and not house.has_scans and not is_labelled_export:  # as if those that give places had come first
            house = replace(
                house, has_scans=True, rows_and_columns=lambda: (rows, columns), most_columns=lambda: columns
            )
        self._house, self._grid = house, options.grid_of(warehouse)
        self._waiting = sorted((each for each in mentions.numbers if each.label), key=_in_order)
        self._cables = Register(house, mentions)

        self.places |= {each: (each.row, each.column) for each in mentions.numbers if each.row and each.column}
        self.refused |= self._cables.describe(self.places)
        self._find(lambda mention: self._cables.labelled.get(mention.identity))
        self._find_without_ring()
        self._find_by_name({place: cable.name for place, cable in self._cables.known.items()})
        names = {place: cable.name for place, cable in self._cables.shown.items()}
        by_numbers = not is_labelled_export and starts_numbered(self._waiting, names.values(), self._grid)
        self._numbered = house.labels.numbered if house.labels else house.has_scans or by_numbers
        if self._numbered:
            self._find_by_number()
        self._find_by_name(names)
        self._meet_changed_labels(readings)
        self._place_the_new()
        self._refuse_what_lies_outside()
        if options.layers_from == "bottom":
            self._measure()
        self.labels = self._labels()
        del self._house  # its functions may hold a connection

    # Cables that the house has already

    def _find(self, find: Callable[[Mention], Place | None], *, by_number: bool = False) -> None:
        """The outermost ring first: where the ring was not read, its cables had overwritten the inner ones."""
        for mention in reversed(self._unplaced()):
            if place := self._cables.labelled.get(mention.identity) or find(mention):
                self._settle(mention, place, by_number=by_number)

    def _find_without_ring(self) -> None:
        """One table may give the ring, and another not."""
        in_any_ring = defaultdict(list)
        for (_, row, label), place in self._cables.labelled.items():
            in_any_ring[row, label].append(place)

        def find(mention: Mention) -> Place | None:
            ring, row, label = mention.identity
            if ring:
                return self._cables.labelled.get(("", row, label))
            if len(found := in_any_ring[row, label]) > 1:
                hint = self.options.column_hint("ring")
                self.refused[mention] = Message(
                    "cable_in_several_rings",
                    "several rings have a cable {cable!r}: name the ring with {option}",
                    cable=mention.label,
                    option=hint,
                )
            return found[0] if len(found) == 1 else None

        self._find(find)

    def _find_by_name(self, names: dict[Place, str | None]) -> None:
        """Among cables that have no label yet."""
        places = {label_key(name): place for place, name in names.items() if name}

        def find(mention: Mention) -> Place | None:
            found = (places.get(label_key(name)) for name in self._cables.names_for(mention))
            return next((place for place in found if place and not self._cables.at(place).label), None)

        self._find(find)

    # Plain numbers

    def _find_by_number(self) -> None:
        waiting = [each for each in self._unplaced() if each.number is not None]
        for mention in waiting:
            if mention.turn is None:
                hint = self.options.hint("index_base", "1,1,0" if mention.first is None else "0,0,1")
                self.refused[mention] = Message(
                    "cables_or_layers_from_zero",
                    "only the cables or only the layers seem to count from 0: give {option}",
                    option=hint,
                )
        if not waiting:
            return
        positions = positions_of(waiting, self._grid, self._width, 0 if self._grid else self._stored_box[1])
        if len(positions) < len(waiting):
            positions = positions_of(waiting, self._grid, self._width, self._house.most_columns())

        def find(mention: Mention) -> Place | None:
            if not (place := positions.get(mention)):
                return None
            cable = self._cables.at(place)
            has_other_number = cable.label.isdecimal() or label_key(cable.name or "").isdecimal()
            return None if cable.is_added or has_other_number or (cable.label and mention.ring_label) else place

        self._find(find, by_number=True)
        if not self._grid and self.places.keys() & {each for each in positions if not each.ring_label}:
            rows = (
                Message("one_row", "one row")
                if self._width == 1
                else Message("rows_as_stored", "{count} rows, like the stored scans", count=self._width)
            )
            hint = self.options.hint("grid", "ROWSxCOLUMNSxLAYERS")
            self.remarks.append(
                Message(
                    "cables_put_in_rows",
                    "the cables have no positions and were put in {rows}; {option} lays them out",
                    rows=rows,
                    option=hint,
                )
            )

    @cached_property
    def _stored_box(self) -> tuple[int, int]:
        return self._house.rows_and_columns()

    @cached_property
    def _width(self) -> int:
        if self._grid:
            return self._grid[0]
        return (
            self._stored_box[0]
            if self._numbered
            else max((row for row, _ in self._cables.known | self._cables.shown), default=1)
        )

    # Known cables under other labels

    def _meet_changed_labels(self, readings: Readings[Mention]) -> None:
        if not (new := self._unplaced()) or self._may_be_old_cables(new):
            return
        cables = {place: identity for identity, place in self._cables.labelled.items()}
        if self._numbered and self._house.has_scans:
            cables = dict.fromkeys(self._house.cable_lengths(), ("", "", "1")) | cables
        present = set(self.places.values())
        absent = {place: identity for place, identity in cables.items() if place not in present}
        overlap = find_overlap(set(new), absent, self.mentions, readings, self._house)
        if not (change := find_change(new, list(absent.values()), self.mentions, self._house, overlap)):
            return
        renumbered = numbered_within_rings([*self._cables.labelled, *(each.identity for each in self._waiting)])
        doubtful = self._waiting if renumbered else change.new
        free = cables.keys() if renumbered else {*absent, *map(self.places.get, change.ended)}
        # The keeper's names count before those that the cables were first given.
        names = [
            (cable.name, place) for each in (self._cables.known, self._cables.shown) for place, cable in each.items()
        ]
        found = find_by_name(doubtful, {label_key(name): place for name, place in names if name and place in free})
        if len(set(found.values())) == len(doubtful) and not (renumbered and change.ended):
            for place in found.values():
                self._cables.drop_label(place)
            for mention, place in found.items():
                self._settle(mention, place)
        else:
            self._refuse(dict.fromkeys(doubtful, change.reason))

    # New cables

    def _place_the_new(self) -> None:
        """In the order of their labels, at the next free places."""
        if not (new := self._unplaced()):
            return
        if self._may_be_old_cables(new):
            reason = Message(
                "cable_not_among_names",
                "it has cables already, and {cable!r} is not among their names: "
                "name them in its layout as this table does, or forget its readings first",
                cable=self._cables.names_for(new[0])[0],
            )
            self.refused |= dict.fromkeys(new, reason)
            return
        taken = {
            *self.places.values(),
            *self._cables.known,
            *(place for place, cable in self._cables.shown.items() if cable.name),
        }
        if self._numbered:  # an empty place within the grid belongs to a number
            columns = max([self._stored_box[1], *(column for _, column in self.places.values())])
            if columns < (most := self._house.most_columns()) <= columns + MISSING_COLUMNS:  # further out lie strays
                columns = most
            taken |= {in_turn(turn, self._width) for turn in range(self._width * columns)}
        free = (place for turn in count() if (place := in_turn(turn, self._width)) not in taken)
        for mention in new:
            if not mention.row_label:
                self._settle(mention, self._cables.labelled.get(mention.identity) or next(free))
        self._place_in_rows([each for each in new if each.row_label], taken | self._cables.known.keys())
        for place in map(self.places.__getitem__, new) if self._numbered else ():
            self._cables.change(place, is_added=True)
        names = list(dict.fromkeys(self._cables.at(self.places[each]).name or each.label for each in new))
        shown: str = Joined(names[:SHOWN])
        if len(names) > SHOWN:
            shown = Message("and_more_cables", "{cables} and {count:,} more", cables=shown, count=len(names) - SHOWN)
        self.remarks.append(
            Message("cables_new", "the cables {cables} are new; check their places in the layout", cables=shown)
        )

    def _may_be_old_cables(self, new: list[Mention]) -> bool:
        """Under other labels. New places would double the house."""
        if any(each.label for each in self.places) or any(each.number is not None for each in new):
            return False
        named = not self._cables.labelled and any(cable.name for cable in self._cables.shown.values())
        return named or (self._numbered and self._house.has_scans)

    def _place_in_rows(self, new: list[Mention], taken: set[Place]) -> None:
        """A column's label lies in the same column in every row, as far as there is room."""
        rows = {row_label: row for (_, row_label, _), (row, _) in self._cables.labelled.items()}
        columns = {label: column for (*_, label), (_, column) in self._cables.labelled.items()}
        free_rows = count(max((row for row, _ in taken), default=0) + 1)
        for mention in new:
            if mention.identity[1] not in rows:
                rows[mention.identity[1]] = mention.row or next(free_rows)
        ends = Counter(dict(sorted(taken)))  # each row's last column
        for label, group in groupby(sorted(new, key=lambda each: _in_order(each)[2]), lambda each: each.identity[2]):
            in_rows = {mention: rows[mention.identity[1]] for mention in group}
            usual = columns.get(label) or max(ends[row] for row in in_rows.values()) + 1
            for mention, row in in_rows.items():
                wanted = row, mention.column or usual
                place = self._cables.labelled.get(mention.identity) or (
                    wanted if wanted not in taken else (row, ends[row] + 1)
                )
                self._settle(mention, place)
                taken.add(place)
                ends[row] = max(ends[row], place[1])

    def _refuse_what_lies_outside(self) -> None:
        rows, columns = self._grid[:2] if self._grid else (MAX_INDEX, MAX_INDEX)
        limit = outside_limit("x".join(map(str, self._grid or ())))
        self._refuse(
            {
                mention: Message(
                    "cable_outside",
                    "the cable {cable!r} (row {row}, column {column}) lies outside {limit}",
                    cable=mention.label,
                    row=row,
                    column=column,
                    limit=limit,
                )
                for mention, (row, column) in self.places.items()
                if row > rows or column > columns
            }
        )

    def _refuse(self, reasons: dict[Mention, Message]) -> None:
        """What these have told is forgotten."""
        self.refused |= reasons
        for place in {self.places.pop(mention) for mention in reasons if mention in self.places}:
            self._cables.undo(place)

    def _measure(self) -> None:
        self.lengths = Lengths(
            self.warehouse, self.mentions, self.places, self._cables.known, self._house, self.options
        )
        self._refuse(self.lengths.refused)
        for mention, sensors in self.lengths.sensors.items():
            self._cables.change(self.places[mention], sensors=sensors)
        if changed := self.lengths.changed:
            self.remarks.append(
                Message(
                    "turned_by_other_length",
                    "earlier readings of {cables} were turned over by another length; "
                    "if that was wrong, forget the readings and import them again",
                    cables=Joined(changed[:SHOWN]),
                )
            )

    # What is remembered

    def _settle(self, mention: Mention, place: Place, *, by_number: bool = False) -> None:
        self.places[mention] = place
        self._cables.enter(mention, place, by_number=by_number)

    def _labels(self) -> Labels | None:
        if not self._cables.known:
            return self.labels_before
        labels = Labels(numbered=self._numbered, cables=tuple(cable for _, cable in sorted(self._cables.known.items())))
        if not labels.is_in_metres:
            self.remarks.append(
                Message(
                    "places_not_in_metres",
                    "left the cables' x and y, which are not metres within a house of {width_m} m",
                    width_m=WIDEST_HOUSE_M,
                )
            )
        return labels

    def _unplaced(self) -> list[Mention]:
        return [each for each in self._waiting if each not in self.places and each not in self.refused]


def _in_order(mention: Mention) -> list[list[tuple[int, str]]]:
    return [in_order(label) for label in mention.identity]

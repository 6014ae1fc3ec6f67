"""Where a table's points lie: at a row and a column, or on a cable that has only a number or a label."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from app.grain.arrays import Flags, Floats, Integers
from app.grain.places.labels import label_key
from app.sources.cables.mentions import BY_LABEL, Mention, Mentions, StoredHouse
from app.sources.cells import SUMMARY_WORDS, excerpt, no_number, numbers, says_nothing
from app.sources.headers import SOURCE_LABELS
from app.sources.limits import MAX_INDEX, MAX_LABEL_CHARACTERS, MAX_POINTS, USUAL_INDEX
from app.sources.rows import Reason, Rows, outside_limit, size_text
from app.sources.settings import ReadOptions
from app.wording.messages import Joined, Message, Term

AXES = ("row", "column", "layer")
POSITIONS = (*AXES, "cable", "ring", "x", "y", "z", "x_m", "y_m", "other_layer", *SOURCE_LABELS)
SAMPLED_POINTS = 5000
_NO_LABEL = re.compile(rf"-\d+|({SUMMARY_WORDS})(值|温|温度|粮温)?:?")


class PointCells:
    """What a batch says of where its points lie: text by meaning, with an entry for each point."""

    def __init__(
        self, rows: Rows, of: Integers, cells: dict[str, pl.Series], names: list[str], house: Integers
    ) -> None:
        self.rows, self.of, self.cells, self.names = rows, of, cells, names
        self.house = house[of]  # each point's place in `names`

    @property
    def usable(self) -> Flags:
        return self.rows.usable[self.of]

    def refuse(self, which: Flags, reason: Reason) -> None:
        self.rows.refuse(which, reason, self.of)

    def numbers(self, meaning: str, *, words: bool = False, whole: bool = False) -> Floats:
        """NaN throughout if the table does not give it."""
        if meaning not in self.cells:
            return np.full(len(self.of), np.nan)
        values, unreadable = numbers(self.cells[meaning], words=words, whole=whole)
        self.refuse(unreadable, lambda at: no_number(Term(meaning), self.cells[meaning][at]))
        return values

    def given(self, meaning: str) -> Flags:
        return self.cells[meaning].is_not_null().to_numpy() if meaning in self.cells else np.zeros(len(self.of), bool)

    def count(self, which: Flags) -> Integers:
        """For each house, among the usable points."""
        return np.bincount(self.house[which & self.usable], minlength=len(self.names))


class PositionReader:
    """Reads one table's positions, and remembers its habits: where the indices start, and what x, y and z are."""

    def __init__(
        self, options: ReadOptions, mentions: dict[str, Mentions], stored: Callable[[str], StoredHouse]
    ) -> None:
        self.options, self._mentions, self._stored = options, mentions, stored
        self.remarks: set[Message] = set()
        self._bases: dict[str, int] = {}
        self._vertical: str | None = None
        self._in_metres: dict[str, bool] = {}
        self._with_cable_zero: set[str] = set()

    def read(self, points: PointCells, grids: Integers, layers: Integers | None = None) -> Integers:
        """(axis, point), from 0, with BY_LABEL for a row that is not yet known. `layers` are from 0, if given."""
        stated = np.ones((3, len(points.of)))
        if layers is None:
            stated[2] = points.numbers("layer")
            self._settle_x_y_z(points, stated[2])
        self._settle_x_y(points)
        by_cable = points.given("cable") & ~points.given("row") & ~points.given("column")
        plain = np.zeros((2, len(points.of)), bool)
        if points.cells.keys() & {"row", "column"}:
            for axis in (0, 1):
                stated[axis], plain[axis] = _plain_numbers(points, AXES[axis], by_cable)
        else:
            points.refuse(~by_cable, _missing("cable"))
        _check_index(points, "layer", stated[2])
        if not plain.all():  # a label has no say in where the indices start
            stated[:2] = np.where(plain, stated[:2], stated[2])
        if layers is not None:
            stated[2] = stated[0]
        index: Integers = np.where(points.usable, stated, 1).astype(np.int32)
        index -= self._index_bases(points, index, by_cable)
        if layers is not None:
            index[2] = layers
        if not plain.all():
            index[:2] *= plain
        self._check_range(points, index, grids)
        _refuse_sensor_ids(points, index[2])
        if not plain.all() or points.cells.keys() & {"cable", "ring", "x_m", "source_cable"}:
            self._mention(points, index, plain)
        return index

    def _settle_x_y_z(self, points: PointCells, layers: Floats) -> None:
        """A column of layers tells which axis is the vertical one."""
        cells, header, hint = points.cells, points.rows.header, self.options.column_hint
        usable = points.usable

        def follows(meaning: str, layers: Floats) -> bool:
            apart = (numbers(cells[meaning])[0] - layers)[usable]
            return bool((apart == 0).mean() > 0.9 or (np.ptp(apart) == 0 and np.ptp(layers[usable]) > 0))

        if not usable.any():
            return
        if "other_layer" in cells and not follows("layer", others := numbers(cells["other_layer"])[0]):
            for axis in filter(lambda axis: axis in cells and follows(axis, others), ("row", "column", "x", "y")):
                other, vertical = (header.names[header.place[meaning]] for meaning in ("other_layer", axis))
                either = Joined([hint("layer", vertical), self.options.hint("ignore", other)], " or ")
                points.refuse(
                    points.usable,
                    Message(
                        "other_vertical_axis",
                        "{column} says that the vertical axis is {vertical}: give {options}",
                        column=other,
                        vertical=vertical,
                        options=either,
                    ),
                )
        if "z" in cells:
            fitting = [axis for axis in "xyz" if follows(axis, layers)]
            self._vertical = self._vertical or (fitting[0] if len(fitting) == 1 else None)
            vertical = self._vertical or (fitting or ["z"])[-1]
            row, column = (axis for axis in "xyz" if axis != vertical)
            if not self._vertical:
                names = [header.names[header.place[axis]] for axis in (row, column)]
                say = Joined([hint("row", names[0]), hint("column", names[1])], " ")
                points.refuse(
                    points.usable,
                    Message(
                        "level_axes_unclear",
                        "it is not clear which two of x, y and z are level: say {options}",
                        options=say,
                    ),
                )
            cells["row"], cells["column"] = cells[row], cells[column]
            del cells["x"], cells["y"], cells["z"]

    def _settle_x_y(self, points: PointCells) -> None:
        """Beside a cable, x and y are either its row and column, or metres."""
        if "x" not in points.cells or "z" in points.cells:
            return
        values, usable = np.array([numbers(points.cells[axis])[0] for axis in "xy"]), points.usable
        for code in np.flatnonzero(points.count(usable)):
            if (name := points.names[code]) not in self._in_metres:
                own = usable & (points.house == code)
                self._in_metres[name] = _are_metres(values[:, own], self._stored(name), points.given("ring")[own].any())
        in_metres = pl.Series(np.array([self._in_metres.get(name, False) for name in points.names])[points.house])
        for axis, index in zip("xy", AXES, strict=False):
            cells = points.cells.pop(axis)
            points.cells[index], points.cells[f"{axis}_m"] = cells.set(in_metres, None), cells.set(~in_metres, None)

    def _index_bases(self, points: PointCells, stated: Integers, by_cable: Flags) -> Integers:
        if self.options.index_base:
            return np.array(self.options.index_base, np.int32)[:, None]
        names, house, usable = points.names, points.house, points.usable
        zeros, ones = (
            np.array([np.bincount(house[usable & (axis == base)], minlength=len(names)) for axis in stated]).T
            for base in (0, 1)
        )
        # A few zeros are strays, the more so if layers alone tell; a plane of them on some axes could be either base.
        enough = np.where(points.count(by_cable) > 0, 0.5, 0.25)[:, None] if by_cable.any() else 0.25
        from_zero = np.asarray(((zeros > 0) & (zeros >= ones * enough)).all(1))
        planes = (zeros > 1) & (zeros >= ones / 2)
        unclear = planes.any(1) & ~from_zero & np.array([name not in self._bases for name in names])
        hints = [self.options.hint("index_base", size_text(1 - axes, ",")) for axes in planes]
        points.refuse(
            unclear[house],
            lambda at: Message(
                "some_axes_from_zero", "only some axes seem to count from 0: give {option}", option=hints[house[at]]
            ),
        )
        for code in np.flatnonzero(~unclear & (np.bincount(house[usable], minlength=len(names)) > 0)):
            if self._bases.setdefault(names[code], 0 if from_zero[code] else 1) == 0:
                self.remarks.add(
                    Message("layers_from_zero", "layers were read as counting from 0")
                    if by_cable.all()
                    else Message("all_from_zero", "rows, columns and layers were read as counting from 0")
                )
        return np.array([self._bases.get(name, 1) for name in names], np.int32)[house]

    def _check_range(self, points: PointCells, index: Integers, grids: Integers) -> None:
        hint, of = self.options.hint("index_base", "0"), points.of
        points.refuse(
            index.min(0) < 0,
            Message("stray_zero_index", "an index is 0 while the others count from 1 (or give {option})", option=hint),
        )
        limits = np.where(grids > 0, grids, MAX_INDEX)[of].T

        def outside(at: int) -> Message:
            limit = outside_limit(size_text(limits[:, at]) if grids[of[at], 0] else None)
            if points.given("row")[at]:
                return Message(
                    "point_outside",
                    "the point {point} (row, column, layer) lies outside {limit}",
                    point=size_text(index[:, at] + 1, ", "),
                    limit=limit,
                )
            return Message(
                "layer_outside", "the layer {layer} lies outside {limit}", layer=index[2, at] + 1, limit=limit
            )

        points.refuse((index - limits).max(0) >= 0, outside)

    def _mention(self, points: PointCells, index: Integers, plain: Flags) -> None:
        """Notes each distinct cable, and writes its number into the index of the points that have no place yet."""
        of_a_cable = *AXES[:2], "cable", "ring", "x_m", "y_m", *SOURCE_LABELS
        texts = {name: points.cells[name] for name in of_a_cable if name in points.cells}
        places = {f"{AXES[axis]}_index": (index[axis] + 1) * plain[axis] for axis in (0, 1) if plain[axis].any()}
        frame = pl.DataFrame({"house": points.house, **texts, **places}).with_row_index("at").filter(points.usable)
        groups = frame.group_by(pl.exclude("at"), maintain_order=True).agg("at")
        group = np.zeros(len(points.of), np.int64)
        group[groups["at"].explode().drop_nulls().to_numpy()] = np.arange(len(groups)).repeat(groups["at"].list.len())
        cables = groups.drop("at").to_dicts()
        if not cables:
            return
        faults = {number: fault for number, cable in enumerate(cables) if (fault := _label_fault(cable))}
        points.refuse(np.isin(np.arange(len(cables)), list(faults))[group], lambda at: faults[group[at]])
        metres = []
        for axis in ("x_m", "y_m") if {"x_m", "y_m"} <= texts.keys() else ():
            values_m, unreadable = numbers(groups[axis])
            points.refuse(
                unreadable[group], Message("cable_place_no_number", "the cable's {axis} is no number", axis=axis[0])
            )
            metres.append(values_m)
        zero = (cable["house"] for cable in cables if label_key(cable.get("cable") or "") == "0")
        self._with_cable_zero.update(points.names[code] for code in zero)
        mention_numbers = np.zeros(len(cables), np.int32)
        for at in np.flatnonzero(np.bincount(group[points.usable])).tolist():
            name, spot = points.names[cables[at]["house"]], [float(axis[at]) for axis in metres]
            mention = _as_mention(cables[at], self._first_cable(name))
            known = spot and np.isfinite(spot).all()
            mention_numbers[at] = self._mentions[name].add(mention, (spot[0], spot[1]) if known else None)
        labelled = ~plain.all(0)
        index[0, labelled], index[1, labelled] = BY_LABEL, mention_numbers[group[labelled]]

    def _first_cable(self, warehouse: str) -> int | None:
        if self.options.index_base:
            return self.options.index_base[1]
        return 1 if self._bases.get(warehouse, 1) else 0 if warehouse in self._with_cable_zero else None


def _plain_numbers(points: PointCells, axis: str, by_cable: Flags) -> tuple[Floats, Flags]:
    """Of rows or columns: the numbers, and where they are positions rather than labels or ids."""
    cells = points.cells[axis]
    values, unreadable = numbers(cells)
    plain = ~by_cable
    if (odd := unreadable | (values > MAX_INDEX)).any():
        # Beside a usual row or column, an odd one is a mistake.
        labelled = (points.count(odd) > 0) & (points.count(values <= USUAL_INDEX) == 0)
        plain &= ~(labelled[points.house] & (unreadable | ~np.isnan(values)))
        points.refuse(plain & unreadable, lambda at: no_number(Term(axis), cells[at]))
    _check_index(points, axis, values if plain.all() else np.where(plain, values, 1))
    return values, plain


def _check_index(points: PointCells, axis: str, values: Floats) -> None:
    points.refuse(np.isnan(values), _missing(axis))
    wrong = (values < 0) | (values > MAX_POINTS) | (values != np.floor(values))
    points.refuse(
        wrong,
        lambda at: Message(
            "no_whole_index",
            "the {axis} {value:g} is no whole number up to the limit of {limit}",
            axis=Term(axis),
            value=values[at],
            limit=MAX_INDEX,
        ),
    )


def _missing(meaning: str) -> Message:
    return Message("position_missing", "the {meaning} is missing", meaning=Term(meaning))


def _are_metres(x_y: Floats, house: StoredHouse, has_ring: bool) -> bool:
    """Whole numbers stay rows and columns in a house that has been read that way."""
    if house.labels and any(cable.x_m is not None or not house.labels.numbered for cable in house.labels.cables):
        return True
    is_index = ((x_y >= 0) & (x_y <= MAX_INDEX) & (x_y == np.floor(x_y))).all(0)
    if is_index.mean() < 0.9:
        return True
    has_gaps = any(len(np.unique(axis)) <= np.ptp(axis) * 2 / 3 for axis in x_y[:, is_index])
    return not house.has_scans and (has_ring or has_gaps)


def _refuse_sensor_ids(points: PointCells, layers: Integers) -> None:
    """Sensors that are numbered on from cable to cable would each be taken for a layer. The first points tell."""
    first = np.flatnonzero(points.usable)[:SAMPLED_POINTS]
    if not (layers[first] >= 5).any():
        return
    cable = {name: points.cells[name].gather(first) for name in (*AXES[:2], "cable", "ring") if name in points.cells}
    sensors = pl.DataFrame({"house": points.house[first], "layer": layers[first], **cable}).unique()
    counts = sensors.group_by("house").agg(pl.struct(*cable).n_unique(), pl.n_unique("layer"), pl.len())
    for code, cables, distinct_layers, total in counts.iter_rows():
        if cables > 1 and distinct_layers == total >= 3 * cables:
            points.refuse(
                points.house == code,
                Message("sensors_numbered_on", "the sensors are numbered on from cable to cable, and not along each"),
            )


def _as_mention(cable: dict[str, Any], first: int | None) -> Mention:
    texts = defaultdict(str, {name: text for name, text in cable.items() if isinstance(text, str)})
    ring, name = ("" if _is_no_label(texts[each]) else texts[each] for each in ("ring", "cable"))
    row, column = cable.get("row_index") or None, cable.get("column_index") or None
    if row and column:
        in_ring, in_row, label = ("" if _is_no_label(texts[each]) else label_key(texts[each]) for each in SOURCE_LABELS)
        return Mention(ring_label=ring, row=row, column=column, name=name, source=(in_ring, in_row, label))
    if texts["row"]:
        return Mention(texts["column"], ring, texts["row"], row, column, name)
    return Mention(name, ring, first=first)


def _label_fault(cable: dict[str, Any]) -> Message | None:
    """Of the labels that place it."""
    placing = [axis for axis in AXES[:2] if not cable.get(f"{axis}_index")] if cable.get("row") else ["cable", "ring"]
    for meaning in placing:
        if (text := cable.get(meaning)) and _is_no_label(text) and not (meaning == "ring" and says_nothing(text)):
            return Message(
                "no_label",
                "the {meaning} {text!r} is no number, nor a name of up to {limit} characters",
                meaning=Term(meaning),
                text=excerpt(text),
                limit=MAX_LABEL_CHARACTERS,
            )
    return None


@lru_cache(4096)
def _is_no_label(text: str) -> bool:
    unfit = len(text) > MAX_LABEL_CHARACTERS or any(unicodedata.category(each) == "Cc" for each in text)
    return unfit or says_nothing(text) or bool(_NO_LABEL.fullmatch(label_key(text)))

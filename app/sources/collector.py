"""Gathers points that come in any order into scans, at about 20 bytes a point."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import pairwise
from math import prod

import numpy as np
import polars as pl

from app.errors import InputError, TooLargeError
from app.grain.arrays import Flags, Floats, Integers, Times
from app.grain.places.labels import Place
from app.grain.readings import AirReadings, Scans
from app.sources.cables.mentions import BY_LABEL, Mention, Mentions, StoredHouse
from app.sources.cables.placing import Placing
from app.sources.headers import AIR, STATES
from app.sources.limits import MAX_POINTS
from app.sources.rows import Claims, size_text
from app.sources.sequences import is_padding
from app.sources.settings import PeriodKind, ReadOptions
from app.sources.shapes import Points
from app.sources.units import Unit
from app.wording.messages import Message

_TIME_BITS = 33  # a key is a warehouse's number followed by the time in seconds
MAX_EMPTY_CELLS = 100_000_000
EMPTY_CELLS_A_POINT = 500  # so that a small request cannot ask for much memory


@dataclass
class Delivery:
    """All that was read for one warehouse."""

    scans: list[Scans] = field(default_factory=list)  # one for each box that scans came in
    air: AirReadings = field(default_factory=AirReadings.empty)
    observed: dict[str, tuple[Times, Floats]] = field(default_factory=dict)  # moisture, and states that are 0 or 1
    periods: list[tuple[PeriodKind, datetime, datetime | None]] = field(default_factory=list)
    unreadable: dict[str, Times] = field(default_factory=dict)  # by meaning, or "scan" or "air" for a whole row
    placing: Placing | None = None  # of its cables, if the tables name any
    grain_unit: Unit | None = None  # that its temperatures were read in

    @property
    def has_values(self) -> bool:
        return bool(self.scans or len(self.air) or self.observed or self.periods)


@dataclass(frozen=True)
class _Part:
    keys: Integers  # of its scans
    scan: Integers  # each point's place in `keys`
    index: Integers
    values_c: Floats
    faulty: Flags
    lengths: Integers | None  # of each point's cable, or 0, if layers count from the bottom
    padded: bool  # as in `Points`

    def select(self, kept: Flags) -> "_Part":
        used, scan = np.unique(self.scan[kept], return_inverse=True)
        lengths = None if self.lengths is None else self.lengths[kept]
        points = self.index[:, kept], self.values_c[kept], self.faulty[kept], lengths
        return _Part(self.keys[used], scan, *points, self.padded)


class Collector:
    """Where the same value comes twice, the later one counts; but of states and rain, the higher."""

    def __init__(self, options: ReadOptions, stored: Callable[[str], StoredHouse]) -> None:
        self.options, self._stored = options, stored
        self.mentions: dict[str, Mentions] = defaultdict(Mentions)  # by warehouse
        self.deliveries: dict[str, Delivery] = defaultdict(Delivery)
        self.left_out: list[InputError] = []  # why scans or cables were
        self.conflicts = 0  # points that came again with another value
        self._numbers: dict[str, int] = {}
        self._parts: list[_Part] = []
        self._units: dict[int, Unit] = {}
        self._least_layers: dict[str, int] = {}
        self._series: list[pl.DataFrame] = []
        self._unreadable: dict[str, list[Integers]] = defaultdict(list)

    @property
    def oversized(self) -> list[Message]:
        return [error.message for error in self.left_out]

    def keys(self, names: list[str], house: Integers, times: Times) -> Integers:
        numbers = np.array([self._numbers.setdefault(name, len(self._numbers)) for name in names], np.int64)
        return np.asarray((numbers[house] << _TIME_BITS) + times.astype(np.int64))

    def add_points(self, keys: Integers, points: Points, usable: Flags) -> Claims:
        kept = usable[points.of]
        rows = np.flatnonzero(np.bincount(points.of[kept], minlength=len(keys)))
        scan = np.zeros(len(keys), np.int32)
        scan_keys, scan[rows] = np.unique(keys[rows], return_inverse=True)
        values_c = points.values_c[kept].astype(np.float32)
        faulty = points.faulty[kept] | np.isin(values_c, np.array(self.options.fault_values, np.float32))
        index = points.index[:, kept].astype(np.int16)
        of = points.of[kept].astype(np.int32)
        lengths = None
        if self.options.layers_from == "bottom":
            lengths = np.zeros(len(of), np.int16) if points.lengths is None else points.lengths[kept].astype(np.int16)
        self._parts.append(part := _Part(scan_keys, scan[of], index, values_c, faulty, lengths, points.padded))
        self._units |= dict.fromkeys(np.unique(scan_keys >> _TIME_BITS).tolist(), points.unit)

        def claims() -> pl.DataFrame:
            sensor = np.array([2**32, 2**16, 1]) @ part.index
            columns = {"row": of, "key": part.keys[part.scan], "sensor": sensor, "value": part.values_c}
            return pl.DataFrame(columns).drop_nans("value")

        return claims

    def add_series(self, keys: Integers, values: dict[str, Floats], usable: Flags) -> None:
        """Values of a warehouse as a whole, by meaning."""
        frame = pl.DataFrame({"key": keys, **values}, nan_to_null=True).filter(usable)
        self._series.append(_last_known(frame.filter(pl.any_horizontal(pl.exclude("key").is_not_null()))))

    def add_unreadable(self, meaning: str, keys: Integers) -> None:
        self._unreadable[meaning].append(keys)

    def finish(self) -> dict[str, Delivery]:
        """By warehouse."""
        names = list(self._numbers)
        self._place_cables(names)
        for number, scans in self._scans(names):
            self.deliveries[names[number]].grain_unit = self._units[number]
            self.deliveries[names[number]].scans.append(scans)
        if self._series:
            series = _last_known(pl.concat(self._series, how="diagonal")).sort("key")
            for (number,), frame in series.group_by((pl.col("key") // 2**_TIME_BITS).alias("number")):
                _deliver_series(frame, self.deliveries[names[int(str(number))]])
        for meaning, parts in self._unreadable.items():
            keys = np.unique(np.concatenate(parts))
            for number in np.unique(keys >> _TIME_BITS).tolist():
                self.deliveries[names[number]].unreadable[meaning] = _times(keys[keys >> _TIME_BITS == number])
        return dict(sorted(self.deliveries.items()))

    def _place_cables(self, names: list[str]) -> None:
        """Puts a row and a column in place of each mention's number."""
        if not self.mentions:
            return
        places: list[Place] = []
        lengths: list[int] = []
        for part in self._parts:
            self._describe_mentions(part, names)
        starts, stated = np.zeros(len(names), np.int64), self._stated_boxes(len(names))
        for name, mentions in self.mentions.items():
            number = self._numbers[name]
            mentions.beside = tuple(stated[number].tolist())
            if any(mention.source[2] for mention in mentions.numbers):
                mentions.read_beside = self._read_places(number)
            readings = partial(self._readings, name)
            placing = Placing(name, mentions, readings, self._stored(name), self.options)
            self.deliveries[name].placing = placing
            self.left_out += [InputError(reason.at(name)) for reason in dict.fromkeys(placing.refused.values())]
            starts[number] = len(places)
            places += [placing.places.get(mention, (0, 0)) for mention in mentions.numbers]
            if placing.lengths:
                lengths += [placing.lengths.sensors.get(mention, 0) for mention in mentions.numbers]
                self._least_layers[name] = placing.lengths.least_layers
        rows_and_columns = np.array(places, np.int16).reshape(-1, 2).T - 1
        for at, part in enumerate(self._parts):
            labelled = part.index[0] == BY_LABEL
            mention = starts[part.keys >> _TIME_BITS][part.scan[labelled]] + part.index[1, labelled]
            part.index[:2, labelled] = rows_and_columns[:, mention]
            if (left := part.index[0] < 0).any():
                self.add_unreadable("scan", part.keys[np.unique(part.scan[left])])
            if part.lengths is not None:
                part.lengths[labelled] = np.array(lengths, np.int16)[mention]
                left |= (part.lengths > 0) & (part.index[2] >= part.lengths)  # only padding lies there
            if left.any():
                self._parts[at] = part.select(~left)

    def _describe_mentions(self, part: _Part, names: list[str]) -> None:
        """Notes when each cable was read, and which sensors it has if that matters."""
        labelled = part.index[0] == BY_LABEL
        keys, layers = part.keys[part.scan[labelled]], part.index[2, labelled] + 1
        points = pl.DataFrame(
            {"house": keys >> _TIME_BITS, "cable": part.index[1, labelled], "time": keys % 2**_TIME_BITS}
        )
        found = [pl.min("time").alias("first"), pl.max("time")]
        if part.lengths is not None:
            values_c = part.values_c[labelled]
            listed, read = ~(np.isnan(values_c) & part.padded), ~is_padding(values_c, self.options)
            points = points.with_columns(listed=layers * listed, read=layers * read)
            found += [pl.col("listed").unique(), pl.max("read")]
        for (house,), cables in points.group_by("house", "cable").agg(found).group_by("house"):
            mentions = self.mentions[names[house]]
            by_number = list(mentions.numbers)
            for _, number, first_s, last_s, *sensors in cables.iter_rows():
                mention = by_number[number]
                before_s = mentions.spans_s.get(mention, (first_s, last_s))
                mentions.spans_s[mention] = min(first_s, before_s[0]), max(last_s, before_s[1])
                if sensors:
                    mentions.layers[mention] |= set(sensors[0]) - {0}
                    mentions.highest_read[mention] = max(sensors[1], mentions.highest_read.get(mention, 0))

    def _readings(self, name: str, since_s: int, until_s: int) -> dict[int, dict[Mention, list[float]]]:
        """Of the cables that have no place yet."""
        found: dict[int, dict[Mention, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
        by_number, house_key = list(self.mentions[name].numbers), self._numbers[name] << _TIME_BITS
        for part in self._parts:
            times_s = part.keys - house_key
            read = ((times_s >= since_s) & (times_s <= until_s))[part.scan] & (part.index[0] == BY_LABEL)
            read &= ~np.isnan(part.values_c)
            if part.padded and part.lengths is not None:  # it will not be stored
                read &= ~is_padding(part.values_c, self.options)
            points = times_s[part.scan[read]], *part.index[1:, read], part.values_c[read]
            for time_s, number, layer, value_c in zip(*(each.tolist() for each in points), strict=True):
                found[time_s][by_number[number]][layer] = value_c
        return {time_s: {each: [*read.values()] for each, read in scan.items()} for time_s, scan in found.items()}

    def _read_places(self, house: int) -> set[Place]:
        """Of the points that came with their places."""
        places: set[Place] = set()
        for part in self._parts:
            read = (part.keys >> _TIME_BITS == house)[part.scan] & ~np.isnan(part.values_c)
            places.update(
                pl.DataFrame(part.index[:2, read & (part.index[0] != BY_LABEL)].T + 1, orient="row").unique().rows()
            )
        return places

    def _stated_boxes(self, houses: int) -> Integers:
        """(house, 2): the rows and columns of the points that came with their places."""
        boxes = np.zeros((houses, 2), np.int64)
        for part in self._parts:
            stated = part.index[0] != BY_LABEL
            for box, index in zip(boxes.T, part.index, strict=False):
                np.maximum.at(box, (part.keys >> _TIME_BITS)[part.scan[stated]], index[stated].astype(np.int64) + 1)
        return boxes

    def _scans(self, names: list[str]) -> Iterator[tuple[int, Scans]]:
        keys = np.unique(np.concatenate([np.empty(0, np.int64), *(part.keys for part in self._parts)]))
        if not len(keys):
            return
        numbers, boxes = keys >> _TIME_BITS, self._boxes(keys, names)
        sizes = boxes.prod(0)
        for at in np.flatnonzero(sizes > MAX_POINTS):
            reason = Message(
                "scan_too_large",
                "a scan of {warehouse} spans {grid} points; the limit is {limit:,} a warehouse",
                warehouse=names[numbers[at]],
                grid=size_text(boxes[:, at]),
                limit=MAX_POINTS,
            )
            self.left_out.append(TooLargeError(reason))
        sizes[sizes > MAX_POINTS] = 0
        points = sum(len(part.scan) for part in self._parts)
        if sizes.sum() > min(MAX_EMPTY_CELLS, MAX_POINTS * 100 + EMPTY_CELLS_A_POINT * points) + 2 * points:
            if not self.options.offers("column"):
                raise TooLargeError(Message("scans_mostly_gaps", "the scans are almost empty: send fewer at a time"))
            raise TooLargeError(
                Message(
                    "scans_almost_empty",
                    "nearly every point has a time of its own, so the scans are almost empty: "
                    "name the column that a scan's points share, with {option}",
                    option=self.options.column_hint("time"),
                )
            )
        order = np.lexsort((keys, *boxes, numbers))
        starts = np.empty_like(sizes)
        starts[order] = np.cumsum(sizes[order]) - sizes[order]
        values_c, faulty = self._fill(keys, boxes, starts, sizes)
        kinds = np.vstack([numbers, boxes])[:, order]
        for first, stop in pairwise([0, *np.flatnonzero(np.diff(kinds).any(0)) + 1, len(order)]):
            group = order[first:stop]
            if sizes[group[0]]:
                shape = (len(group), *boxes[:, group[0]].tolist())
                cells = slice(starts[group[0]], starts[group[0]] + prod(shape))
                marks = faulty[cells].reshape(shape) if faulty[cells].any() else None
                yield int(numbers[group[0]]), Scans(_times(keys[group]), values_c[cells].reshape(shape), marks)

    def _boxes(self, keys: Integers, names: list[str]) -> Integers:
        """(axis, scan): the stated grid, or else as far as the scan's points reach."""
        stated = [self.options.grid_of(name) or (1, 1, self._least_layers.get(name) or 1) for name in names]
        boxes: Integers = np.array(stated, np.int64)[keys >> _TIME_BITS].T.copy()
        for part in self._parts:
            scan = np.searchsorted(keys, part.keys)[part.scan]
            for box, index in zip(boxes, part.index, strict=True):
                np.maximum.at(box, scan, index.astype(np.int64) + 1)
            if part.lengths is not None:
                np.maximum.at(boxes[2], scan, part.lengths.astype(np.int64))
        if self.options.layers_from == "bottom":  # a partial scan must be turned over like its neighbours
            for layers in np.split(boxes[2], np.flatnonzero(np.diff(keys >> _TIME_BITS)) + 1):
                usual = pl.Series(layers).rolling_quantile(0.5, "higher", 7, min_samples=1, center=True)
                layers[:] = np.maximum(layers, usual.to_numpy())
        return boxes

    def _fill(self, keys: Integers, boxes: Integers, starts: Integers, sizes: Integers) -> tuple[Floats, Flags]:
        values_c, faulty = np.full(sizes.sum(), np.nan, np.float32), np.zeros(sizes.sum(), bool)
        while self._parts:
            part = self._parts.pop(0)
            scan = np.searchsorted(keys, part.keys)[part.scan]
            row, column, layer = part.index
            if part.lengths is not None:
                layer = np.where(part.lengths > 0, part.lengths, boxes[2][scan]) - 1 - layer
            known = ~np.isnan(part.values_c) & (sizes[scan] > 0)
            cells = (starts[scan] + (row * boxes[1][scan] + column) * boxes[2][scan] + layer)[known]
            new_c, before_c = part.values_c[known], values_c[cells]
            values_c[cells], faulty[cells] = new_c, part.faulty[known]
            self.conflicts += int(((values_c[cells] != new_c) | (np.abs(before_c - new_c) > 0)).sum())
        return values_c, faulty


def air_claims(keys: Integers, series: dict[str, Floats], usable: Flags) -> Claims:
    """Each of the air's meanings counts as a sensor."""
    values = {meaning: series[meaning] for meaning in series.keys() & AIR}
    frame = pl.DataFrame({"key": keys, **values}).with_row_index("row").filter(usable)
    return lambda: frame.unpivot(index=["row", "key"], variable_name="sensor").drop_nans("value")


def _times(keys: Integers) -> Times:
    return np.asarray(keys & (2**_TIME_BITS - 1), "datetime64[s]")


def _last_known(frame: pl.DataFrame) -> pl.DataFrame:
    alarms = [meaning for meaning in ("precipitation", *STATES) if meaning in frame.columns]
    return frame.group_by("key").agg(pl.exclude(alarms).last(ignore_nulls=True), pl.col(alarms).max())


def _deliver_series(frame: pl.DataFrame, delivery: Delivery) -> None:
    times, unknown = _times(frame["key"].to_numpy()), np.full(len(frame), np.nan)
    air = np.array([frame[meaning].to_numpy() if meaning in frame.columns else unknown for meaning in AIR])
    delivery.air = AirReadings(times, *air).select(~np.isnan(air).all(0))
    for meaning in set(frame.columns) - {"key", "number", *AIR}:
        if (known := frame[meaning].is_not_null().to_numpy()).any():
            delivery.observed[meaning] = times[known], frame[meaning].to_numpy()[known]

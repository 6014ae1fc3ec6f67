"""The points in each shape of table: a row a point, a packed string, a blob, or a column a point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from app.grain.arrays import Flags, Floats, Integers
from app.sources.cables.mentions import BY_LABEL, Mentions, StoredHouse
from app.sources.cells import excerpt, trimmed
from app.sources.limits import USUAL_INDEX
from app.sources.positions import POSITIONS, PointCells, PositionReader
from app.sources.rows import Rows
from app.sources.sequences import laid_out, read_blobs, read_wide, stated_lengths
from app.sources.settings import USUAL_ORDER, ReadOptions
from app.sources.units import BLOB_SCALE, Unit
from app.wording.messages import Message

MOST_RINGS = 6


@dataclass(frozen=True)
class Points:
    of: Integers  # each point's row of the table
    index: Integers  # (axis, point), as `PositionReader.read` gives it
    values_c: Floats
    faulty: Flags
    unit: Unit  # that the values were read in
    lengths: Integers | None = None  # of each point's cable, or 0, if they placed the points
    padded: bool = False  # a blank may lie past its cable's end


class PointReader:
    """Reads one table's points."""

    def __init__(
        self, options: ReadOptions, mentions: dict[str, Mentions], stored: Callable[[str], StoredHouse]
    ) -> None:
        self.options, self._positions = options, PositionReader(options, mentions, stored)
        self.remarks = self._positions.remarks

    def read(self, rows: Rows, names: list[str], house: Integers) -> Points:
        """`house` is each row's place in `names`."""
        options, shape = self.options, rows.header.shape
        grids = np.array([options.grid_of(name) or (0, 0, 0) for name in names])[house]
        fahrenheit = rows.header.names_fahrenheit("temperature", "packed", "blob", "points")
        unit = Unit.of("grain", options, named_fahrenheit=fahrenheit, scale=BLOB_SCALE if shape == "blob" else 1)
        cells = {meaning: rows.text(meaning) for meaning in (*POSITIONS, "temperature", "faulty") if rows.has(meaning)}
        if shape in ("wide", "blob"):
            run = read_wide(rows, unit, options) if shape == "wide" else read_blobs(rows, unit, options, house)
            scan_sizes = np.where(grids[:, :2].prod(1) > 1, grids.prod(1), USUAL_INDEX + 1)
            if cells and (run.order + 1 < scan_sizes[run.of])[rows.usable[run.of]].all():  # a row is one cable
                run = run.select((run.order < grids[run.of, 2]) | (grids[run.of, 2] == 0) | ~run.blank)
                cells = {meaning: texts.gather(run.of) for meaning, texts in cells.items()}
                index = self._positions.read(PointCells(rows, run.of, cells, names, house), grids, run.order)
                return Points(run.of, index, run.values_c, run.faulty, unit, padded=True)
            run, index, lengths = laid_out(rows, run, grids, stated_lengths(rows, options, names, house), options)
            return Points(run.of, index, run.values_c, run.faulty, unit, lengths)
        of, cells = _packed(rows, options) if shape == "packed" else (np.arange(len(rows.frame)), cells)
        points = PointCells(rows, of, cells, names, house)
        values_c = unit.temperatures_c(points.numbers("temperature", whole=unit.scale < 1), options.fault_values)
        faulty = points.numbers("faulty", words=True) > 0
        index = self._positions.read(points, grids)
        if options.cable_lengths and not (options.layers_from == "bottom" and (index[0] == BY_LABEL).any()):
            self.remarks.add(
                Message("lengths_not_used", "the cables' lengths were not used, since each point has its position")
            )
        if shape == "packed" and not options.point_order:
            _refuse_rings_as_layers(points, index, options)
        return Points(of, index, values_c, faulty, unit)


def _packed(rows: Rows, options: ReadOptions) -> tuple[Integers, dict[str, pl.Series]]:
    """Each point's row, and its parts by meaning."""
    order = options.point_order or USUAL_ORDER
    cells = rows.text("packed").str.replace_many(["，", "｜"], [",", "|"])
    items = cells.str.split("|").to_frame("item").with_row_index("of").explode("item")
    items = items.filter(pl.col("item").str.strip_chars() != "")
    of, texts = items["of"].to_numpy().astype(np.int64), items["item"]
    counts = texts.str.count_matches(",", literal=True).to_numpy() + 1

    def reason(at: int) -> Message:
        likely = (*order, *["skip"] * min(counts[at] - len(order), 9)) if counts[at] > 3 else None
        hint = options.hint(
            "point_order", ",".join((likely or ("temperature", "cable", "sensor"))[: max(counts[at], 3)])
        )
        return Message(
            "point_has_other_parts",
            "{text!r} is not {order}; if its parts are others, name them, as in {option}",
            text=excerpt(texts[at]),
            order=",".join(order),
            option=hint,
        )

    rows.refuse(counts != len(order), reason, of)
    parts = zip(order, texts.str.splitn(",", len(order)).struct.unnest(), strict=True)
    return of, {"layer" if name == "sensor" else name: trimmed(part) for name, part in parts if name != "skip"}


def _refuse_rings_as_layers(points: PointCells, index: Integers, options: ReadOptions) -> None:
    """Each ring has more cables than the one within it, or other ones. A house's layers have much the same."""
    starts = np.searchsorted(points.of, np.arange(len(points.rows.frame) + 1))
    scans = np.flatnonzero(points.rows.usable & (np.diff(starts) > 0))
    for row in scans[np.unique(points.house[starts[scans]], return_index=True)[1]]:  # one scan of each house tells
        first = starts[row]
        scan = index[:, first : starts[row + 1]]
        if not 2 <= len(layers := np.unique(scan[2])) <= MOST_RINGS:
            continue
        rows, columns = ([np.unique(scan[axis, scan[2] == layer]) for layer in layers] for axis in (0, 1))
        for cables, sensors, order in ((rows, columns, "cable,sensor"), (columns, rows, "sensor,cable")):
            counts = list(map(len, cables))
            widens = (np.diff(counts) > 0).all() and counts[-1] >= 2 * counts[0]
            numbered_outwards = len(np.unique(np.concatenate(cables))) == sum(counts) > len(layers)
            if (widens or numbered_outwards) and min(map(len, sensors)) > max(len(layers), 2):
                silo, flat = (
                    options.hint("point_order", x) for x in (f"temperature,ring,{order}", ",".join(USUAL_ORDER))
                )
                reason = Message(
                    "layers_look_like_rings",
                    "the layers look like a silo's rings: give {silo}, or {flat} if they are layers",
                    silo=silo,
                    flat=flat,
                )
                points.refuse(points.house == points.house[first], reason)

"""Points that come one after another, without positions: the columns of a wide table, or the words of a blob."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from app.grain.arrays import Flags, Floats, Integers
from app.grain.quality.codes import ALL_CODES, is_any
from app.grain.quality.constants import KNOWN_FILLER_C
from app.grain.quality.traces import RATED_MAX_C
from app.sources.cells import excerpt, no_number, numbers, trimmed
from app.sources.limits import MAX_INDEX, MAX_POINTS
from app.sources.rows import Rows, size_text
from app.sources.settings import ReadOptions, parse_lengths
from app.sources.units import SIXTEENTHS, WORD_CODES, Unit
from app.wording.messages import Joined, Message

NOT_FITTED = 0x9999
NO_ANSWER = 0xFFFF  # would pass for -0.1 °C


@dataclass(frozen=True)
class Sequences:
    """Arrays have an entry for each value, row by row."""

    of: Integers  # its row of the table
    order: Integers  # within that row
    values_c: Floats
    faulty: Flags
    blank: Flags  # it may lie beyond the grid

    def select(self, kept: Flags) -> "Sequences":
        return self if kept.all() else replace(self, **{name: array[kept] for name, array in vars(self).items()})


def read_wide(rows: Rows, unit: Unit, options: ReadOptions) -> Sequences:
    columns, height = rows.header.wide, len(rows.frame)
    cells = trimmed(pl.concat([rows.frame[str(column)] for column in columns], rechunk=True))
    values, unreadable = numbers(cells, whole=unit.scale < 1)
    values, unreadable = values.reshape(-1, height).T.ravel(), unreadable.reshape(-1, height).T.ravel()
    of, order = np.divmod(np.arange(len(cells)), len(columns))

    def reason(at: int) -> Message:
        return no_number(rows.header.names[columns[order[at]]], cells[int(order[at] * height + of[at])])

    rows.refuse(unreadable, reason, of)
    values_c = unit.temperatures_c(values, options.fault_values)
    return Sequences(of, order, values_c, np.zeros(len(of), bool), np.isnan(values))


def read_blobs(rows: Rows, unit: Unit, options: ReadOptions, house: Integers) -> Sequences:
    cells = rows.text("blob")
    blobs = cells.str.replace_all(r"^(0[xX]|\\x)|[\s-]", "").str.decode("hex", strict=False)
    unreadable = (blobs.is_null() & cells.is_not_null()).to_numpy()
    rows.refuse(
        unreadable, lambda at: Message("not_hexadecimal", "{text!r} is not hexadecimal", text=excerpt(cells[at]))
    )
    sizes = blobs.bin.size().fill_null(0).to_numpy().astype(np.int64)
    wrong = (sizes % 2 == 1) | (sizes > 2 * MAX_POINTS)
    rows.refuse(
        wrong,
        lambda at: Message(
            "blob_size",
            "the blob has {size} bytes, not two for each of up to {limit:,} points",
            size=sizes[at],
            limit=MAX_POINTS,
        ),
    )
    taken = np.flatnonzero(rows.usable & (sizes > 0))
    codes = np.frombuffer(b"".join(blobs.gather(taken)), ">u2" if options.byte_order == "big" else "<u2")
    of, words = np.repeat(taken, sizes[taken] // 2), codes.astype(np.int16)
    blank = np.isin(codes, (NOT_FITTED, NO_ANSWER, 0))
    if options.byte_order is None:
        as_read, swapped = (
            np.bincount(of, np.abs(values.astype(np.int32)) <= unit.written(RATED_MAX_C), len(sizes))
            for values in (words, words.byteswap())
        )
        hint, filled = options.hint("byte_order", "big"), np.bincount(of, ~blank, len(sizes))
        rows.refuse(
            swapped - as_read > filled / 4,
            Message("blob_high_byte_first", "the blob seems to hold the high byte first: give {option}", option=hint),
        )
    if options.grain_scale is None:
        measured = rows.usable[of] & ~blank & ~np.isin(words, WORD_CODES)
        _refuse_sixteenths(rows, options, house, house[of[measured]], words[measured])
    return Sequences(of, np.arange(len(of)) - np.searchsorted(of, of), unit.blob_c(words), codes == NO_ANSWER, blank)


def _refuse_sixteenths(
    rows: Rows, options: ReadOptions, house: Integers, word_house: Integers, words: Integers
) -> None:
    """Sensors that count sixteenths often step by whole or half degrees, which tenths would hardly do by chance."""
    finer = np.bincount(word_house, words % 8 != 0)
    for code in np.flatnonzero(finer == 0):
        distinct = np.unique(words[word_house == code])
        if len(distinct) >= (6 if (distinct % 16).any() else 4):
            sixteenths, tenths = (options.hint("grain_scale", f"{scale}") for scale in (SIXTEENTHS, 0.1))
            reason = Message(
                "blob_in_sixteenths",
                "the blob seems to hold sixteenths of a degree: give {sixteenths}, or {tenths} if it holds tenths",
                sixteenths=sixteenths,
                tenths=tenths,
            )
            rows.refuse(house == code, reason)


def stated_lengths(rows: Rows, options: ReadOptions, names: list[str], house: Integers) -> pl.Series:
    """For each row, its cables' numbers of sensors as text, such as 5,3,3; or null."""
    stated = [",".join(map(str, options.lengths_of(name) or ())) or None for name in names]
    lengths = pl.Series(stated, dtype=pl.String).gather(house)
    if not rows.header.counts:
        return lengths
    counts = [trimmed(rows.frame[str(column)]) for column in rows.header.counts]
    own = pl.select(pl.concat_str([count.fill_null("0") for count in counts], separator=",")).to_series()
    return lengths.fill_null(own.set(own.str.contains("^[0,]*$"), None))


def laid_out(
    rows: Rows, points: Sequences, grids: Integers, lengths: pl.Series, options: ReadOptions
) -> tuple[Sequences, Integers, Integers]:
    """The points that have a place, their (axis, point), and their cables' stated lengths or 0.

    They run down each cable, then across the width.
    """
    of, order = points.of, points.order
    sizes, wanted, by_grid = np.bincount(of, minlength=len(grids)), grids.prod(1), lengths.is_null().to_numpy()
    unequal = Message(
        "for_unequal_cables", "{option} for cables of unequal length", option=options.hint("cable_lengths", "5,3,3")
    )

    def misfit(at: int) -> Message:
        grid = size_text(grids[at])
        if rows.header.shape == "blob":
            return Message(
                "blob_misfits_grid",
                "the blob has {size} bytes, but the grid {grid} needs {needed}",
                size=2 * sizes[at],
                grid=grid,
                needed=2 * wanted[at],
            )
        return Message(
            "points_misfit_grid",
            "there are {count} points, but the grid {grid} has {needed}",
            count=sizes[at],
            grid=grid,
            needed=wanted[at],
        )

    def placeless(at: int) -> Message:
        return Message(
            "points_without_positions",
            "the {count} points have no positions: give {grid}, or {unequal}, or {cable} if a row is one cable",
            count=sizes[at],
            grid=options.hint("grid", "ROWSxCOLUMNSxLAYERS"),
            unequal=unequal,
            cable=options.column_hint("cable"),
        )

    def too_few(at: int) -> Message:
        return Message(
            "too_few_points", "{misfit}; put it right, or give {unequal}", misfit=misfit(at), unequal=unequal
        )

    rows.refuse(by_grid & (wanted == 0) & (sizes > 0), placeless)
    rows.refuse(by_grid & (sizes > 0) & (sizes < wanted), too_few)
    spare = order >= wanted[of]
    rows.refuse(spare & ~points.blank & by_grid[of], lambda at: misfit(of[at]), of)
    cable, layer = np.divmod(order, np.maximum(grids[:, 2], 1)[of])
    length = np.zeros(len(of), np.int16)
    for text in lengths.drop_nulls().unique():
        own = (lengths == text).fill_null(False).to_numpy() & rows.usable & (sizes > 0)
        try:
            counts = np.array(parse_lengths(text))
        except ValueError as error:
            rows.refuse(
                own,
                Message(
                    "lengths_unreadable",
                    "the cables' lengths {text!r}: {cause}",
                    text=excerpt(text),
                    cause=error.args[0],
                ),
            )
            continue
        at = own[of]
        cable[at], layer[at], spare[at] = _by_lengths(rows, points.select(at), counts, sizes, grids, options)
        length[at] = counts.take(cable[at], mode="clip")
    kept = ~spare & rows.usable[of]
    points, cable, layer = points.select(kept), cable[kept], layer[kept]
    column, row = np.divmod(cable, np.maximum(grids[:, 0], 1)[points.of])
    if not by_grid.all():
        limits = np.where(grids > 0, grids, MAX_INDEX)[points.of]
        outside = (column >= limits[:, 1]) | (layer >= limits[:, 2])
        rows.refuse(
            outside,
            lambda at: Message(
                "cables_misfit_grid", "the cables do not fit into the grid {grid}", grid=size_text(limits[at])
            ),
            points.of,
        )
    return points, np.array([row, column, layer]), length[kept]


def is_padding(values_c: Floats, options: ReadOptions) -> Flags:
    """Whether they may stand past a cable's end."""
    return np.asarray(np.isnan(values_c) | is_any(values_c, (0, KNOWN_FILLER_C, *ALL_CODES, *options.fault_values)))


def _by_lengths(
    rows: Rows, points: Sequences, counts: Integers, sizes: Integers, grids: Integers, options: ReadOptions
) -> tuple[Integers, Integers, Flags]:
    """Each value's cable and layer, and whether it is padding. Cables lie back to back, or in slots of one size."""
    of, order, values_c = points.of, points.order, points.values_c
    padding = points.blank | is_padding(values_c, options)
    ends, slots = np.cumsum(counts), np.where(grids[:, 2] > 0, grids[:, 2], sizes // len(counts))

    def reading(cable: Integers, layer: Integers, too_short: Flags) -> tuple[Flags, Integers, Integers, Flags]:
        spare = layer >= np.append(counts, 0)[np.minimum(cable, len(counts))]
        return np.bincount(of, too_short[of] | (spare & ~padding), len(sizes)) > 0, cable, layer, spare

    passed = np.searchsorted(ends, order, "right")
    back_to_back = reading(passed, order - np.append(0, ends)[passed], sizes < ends[-1])
    no_slots = (slots < counts.max()) | np.where(grids[:, 2] > 0, sizes < slots * len(counts), sizes % len(counts) > 0)
    in_slots = reading(*np.divmod(order, np.maximum(slots, 1)[of]), no_slots)
    misfits, cable, layer, spare = min(back_to_back, in_slots, key=lambda each: int(each[0].sum()))
    remedies = [options.hint("grid", "ROWSxCOLUMNSxLAYERS")]
    if rows.header.counts:
        remedies.append(options.hint("ignore", rows.header.names[rows.header.counts[0]]))

    def reason(at: int) -> Message:
        return Message(
            "points_misfit_cables",
            "the {count} points do not fit cables of {lengths}: list any padding as a fault value, as in {padding}, "
            "or give {options}",
            count=sizes[at],
            lengths=size_text(counts, ", "),
            padding=options.hint("fault_value", "-99"),
            options=Joined(remedies, " and "),
        )

    rows.refuse(misfits, reason)
    return cable, layer, spare

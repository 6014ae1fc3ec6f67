"""Rows that claim the same sensor and time. The later one is a correction, unless an unread column tells them apart."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.grain.arrays import Integers
from app.sources.headers import NAMES, Header, plain
from app.sources.rows import LINE, Claims
from app.sources.settings import ReadOptions
from app.wording.messages import Joined, Message, Term


class UnreadColumns:
    """Of one table: a fingerprint of each unread cell, which takes less room than its text."""

    def __init__(self, header: Header, options: ReadOptions, unit: Term) -> None:
        self._header, self._options, self._unit = header, options, unit
        self._columns = [str(index) for index in header.unread]
        self._batches: list[tuple[Claims, Integers, list[Integers]]] = []

    def add(self, frame: pl.DataFrame, claims: Claims | None) -> None:
        if claims and self._columns:
            marks: list[Integers] = [
                frame[column].fill_null("").hash().to_numpy().astype(np.uint32) for column in self._columns
            ]
            marks = [np.broadcast_to(x[0], len(x)) if (x == x[0]).all() else x for x in marks]
            self._batches.append((claims, frame[LINE].to_numpy().astype(np.uint32), marks))

    def check(self) -> None:
        if not self._batches:
            return
        frame = pl.concat(self._frame(*batch) for batch in self._batches)
        differ = pl.col(self._columns).n_unique().over("sensor", "key") > 1
        clashes = frame.filter(pl.col("value").n_unique().over("sensor", "key") > 1).filter(pl.any_horizontal(differ))
        if clashes.is_empty():
            return
        first = clashes.join(clashes.head(1), on=["sensor", "key"], how="semi").sort(LINE)
        # A column of warehouses or rings has few values; one of ids has many.
        columns = sorted((x for x in self._columns if first[x].n_unique() > 1), key=lambda x: frame[x].n_unique())
        other = first.filter(pl.col(columns[0]) != first[columns[0]][0])
        names = [self._header.names[int(column)].strip() for column in columns]
        raise InputError(
            Message(
                "rows_differ_unread",
                "{unit}s {first} and {second} give one sensor two values at one time, and differ in {columns}, "
                "which is not read: {remedies}",
                unit=self._unit,
                first=first[LINE][0],
                second=other[LINE][0],
                columns=Joined(names, " and "),
                remedies=self._remedies(names),
            )
        )

    def _frame(self, claims: Claims, lines: Integers, marks: list[Integers]) -> pl.DataFrame:
        frame = claims()
        rows = frame["row"].to_numpy()
        unread = {column: each[rows] for column, each in zip(self._columns, marks, strict=True)}
        return frame.hstack(pl.DataFrame({LINE: lines[rows], **unread}))

    def _remedies(self, names: list[str]) -> Joined:
        place, shape = self._header.place, self._header.shape
        has_cable = "cable" in place
        possible = {"warehouse": True, "ring": has_cable and "ring" not in place, "time": True}
        possible |= {"cable": shape in ("wide", "blob") and not has_cable}
        by_name = [meaning for meaning, aliases in NAMES.items() if plain(names[0]) in aliases]
        meanings = by_name or [meaning for meaning, is_possible in possible.items() if is_possible]
        remedies = [
            Message(
                "if_it_means",
                "if it is the {meaning}, give {option}",
                meaning=Term(each),
                option=self._options.column_hint(each, names[0]),
            )
            for each in meanings
        ]
        ignore = Joined((self._options.hint("ignore", name) for name in names), " ")
        corrects = Message(
            "if_it_corrects",
            "if the later {unit} corrects the earlier, give {options}",
            unit=self._unit,
            options=ignore,
        )
        return Joined([*remedies, corrects], "; ")

"""Cables get their places while a table is read. Before its scans are stored, those places are made certain."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import numpy as np
import sqlalchemy as sa

from app.errors import ConflictError
from app.grain.places.labels import Place, with_what_is_new
from app.grain.places.layout import Layout
from app.grain.readings import Scans
from app.sources.cables.mentions import Mention, StoredHouse
from app.sources.cables.placing import Placing
from app.sources.collector import Delivery
from app.store import layouts
from app.store.readings.revisions import LATEST
from app.store.readings.series import (
    LAYOUT_MEMORY,
    first_scan_time,
    last_scan_time,
    load_scans,
    load_scans_as_received,
    most_columns,
)
from app.wording.messages import Message


def stored_house(connect: Callable[[], AbstractContextManager[sa.Connection]], warehouse_id: str) -> StoredHouse:
    def rows_and_columns() -> tuple[int, int]:
        now = datetime.now(UTC)
        with connect() as connection:
            return load_scans(connection, warehouse_id, now, now).grid[:2]

    def widest() -> int:
        with connect() as connection:
            return most_columns(connection, warehouse_id)

    def last_time() -> datetime:
        with connect() as connection:
            return last_scan_time(connection, warehouse_id, LATEST) or datetime.now(UTC)

    @cache
    def cable_lengths() -> dict[Place, int]:
        last = last_time()
        with connect() as connection:
            read = ~np.isnan(load_scans(connection, warehouse_id, last - LAYOUT_MEMORY, last).temperatures_c).all(0)
        return {(row, column): layer for row, column, layer in (np.argwhere(read) + 1).tolist()}  # the last stays

    with connect() as connection:
        known = layouts.load_labels(connection, warehouse_id), layouts.load_layout(connection, warehouse_id)
        first = first_scan_time(connection, warehouse_id)
    if first is None:
        return StoredHouse(*known)

    def span_s() -> tuple[int, int]:
        return int(first.timestamp()), int(last_time().timestamp())

    def readings(since_s: int, until_s: int) -> dict[int, dict[Place, list[float]]]:
        span = datetime.fromtimestamp(since_s, UTC), datetime.fromtimestamp(until_s, UTC)
        with connect() as connection:
            return _by_place(load_scans_as_received(connection, warehouse_id, *span), since_s, until_s)

    return StoredHouse(*known, True, rows_and_columns, widest, cable_lengths, span_s, readings)


def _by_place(groups: list[Scans], since_s: int, until_s: int) -> dict[int, dict[Place, list[float]]]:
    found: dict[int, dict[Place, list[float]]] = defaultdict(dict)
    for scans in groups:
        for time_s, scan_c in zip(scans.times.astype(np.int64).tolist(), scans.temperatures_c, strict=True):
            for row, column in np.argwhere(~np.isnan(scan_c).all(2)).tolist() if since_s <= time_s <= until_s else ():
                found[time_s][row + 1, column + 1] = scan_c[row, column][~np.isnan(scan_c[row, column])].tolist()
    return found


def keep_places(connection: sa.Connection, warehouse_id: str, delivery: Delivery, source: str) -> Delivery:
    """With the warehouse locked, and before the scans show. If another writer was first, their cables are moved."""
    if not (early := delivery.placing):
        return delivery
    if early.labels == early.labels_before == layouts.load_labels(connection, warehouse_id):
        return delivery
    house = stored_house(lambda: nullcontext(connection), warehouse_id)

    def readings(since_s: int, until_s: int) -> dict[int, dict[Mention, list[float]]]:
        return {
            time_s: {mention: values_c[place] for mention, place in early.places.items() if place in values_c}
            for time_s, values_c in _by_place(delivery.scans, since_s, until_s).items()
        }

    placing = Placing(warehouse_id, early.mentions, readings, house, early.options)
    for mention in early.places.keys() - placing.places.keys():
        raise ConflictError(
            Message(
                "changed_meanwhile",
                "{warehouse} was changed meanwhile, and now {cause}",
                warehouse=warehouse_id,
                cause=placing.refused[mention],
            )
        )
    if early.lengths and placing.lengths and not early.lengths.sensors.items() <= placing.lengths.sensors.items():
        raise ConflictError(
            Message(
                "lengths_changed_meanwhile",
                "the cables of {warehouse} got other lengths meanwhile; import the readings again",
                warehouse=warehouse_id,
            )
        )
    if placing.labels and placing.labels != house.labels:
        layouts.save_labels(connection, warehouse_id, placing.labels)
        before, is_keepers = house.layout or Layout(), layouts.was_edited(connection, warehouse_id)
        if (layout := with_what_is_new(before, house.labels, placing.labels, keep_shape=is_keepers)) != before:
            layouts.save_layout(connection, warehouse_id, layout, f"{layouts.BY_SOURCE}{source[:64]}")
    moves = {old: placing.places[mention] for mention, old in early.places.items()}
    if all(old == new for old, new in moves.items()):
        return delivery
    return replace(delivery, scans=[_moved(scans, moves) for scans in delivery.scans], placing=placing)


def _moved(scans: Scans, moves: dict[Place, Place]) -> Scans:
    cables = [(row, column) for row, column in (np.argwhere(~np.isnan(scans.temperatures_c).all((0, 3))) + 1).tolist()]
    if not cables:
        return scans
    old, new = np.array(cables).T - 1, np.array([moves.get(place, place) for place in cables]).T - 1
    values_c = np.full((len(scans), *(new.max(1) + 1), scans.grid.layers), np.nan, np.float32)
    values_c[:, *new] = scans.temperatures_c[:, *old]
    if scans.marked_faulty is None:
        return Scans(scans.times, values_c)
    marked = np.zeros(values_c.shape, bool)
    marked[:, *new] = scans.marked_faulty[:, *old]
    return Scans(scans.times, values_c, marked)

"""Showing and correcting a warehouse's layout."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import pairwise
from math import cos, pi, sin
from typing import Annotated, Any

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field, ValidationError

from app.advice.situation import LOOKBACK_DAYS
from app.errors import InputError, explain_invalid
from app.grain.daily import daily_history, usable
from app.grain.grid_limit import MAX_POINTS
from app.grain.places.drawing import Drawing
from app.grain.places.geometry import Geometry
from app.grain.places.layout import Cable, Layout
from app.grain.quality.coverage import fitted
from app.grain.quality.scans import CheckedScans
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.service.situations import load_checked
from app.store.layouts import load_layout, save_layout
from app.store.results.changes import record_change
from app.store.warehouses import input_revision
from app.wording.callers import Key
from app.wording.messages import Message

MOST_RINGS = 20


class LayoutChange(Layout):
    """What it does not name stays as it is, also within a cable. Null makes a value unknown again."""

    cables: tuple[Cable, ...] = Field(
        (), max_length=MAX_POINTS, description="By row and column. If all are listed, their order is kept"
    )
    rings: tuple[Annotated[int, Field(ge=1)], ...] | None = Field(
        None,
        min_length=1,
        max_length=MOST_RINGS,
        description="Makes it a silo, and deals the cables out in their order: so many to each ring, from the centre",
    )
    radii_m: tuple[Annotated[float, Field(ge=0, le=100)], ...] | None = Field(
        None, max_length=MOST_RINGS, description="Of those rings. Each ring's cables are spaced evenly around it"
    )


class LayoutView(BaseModel):
    layout: Layout = Field(description="It lists every cable that has readings")
    drawing: Drawing = Field(description="Of the cables that have readings")


def read_layout(depot: Depot, warehouse_id: str) -> LayoutView:
    return preview_layout(depot, warehouse_id, {})


def preview_layout(depot: Depot, warehouse_id: str, changes: Mapping[str, Any]) -> LayoutView:
    """As it would be after `change_layout`."""
    with depot.store.read() as connection:
        return _changed(load_layout(connection, warehouse_id), _recent_scans(connection, warehouse_id), changes)


def change_layout(depot: Depot, warehouse_id: str, changes: Mapping[str, Any], author: str) -> LayoutView:
    """`changes` are those of a `LayoutChange`. The readings stay where they are."""
    with depot.store.read() as connection:
        scans = _recent_scans(connection, warehouse_id)
    with depot.store.write() as connection:
        input_revision(connection, warehouse_id, lock=True)
        known = load_layout(connection, warehouse_id)
        view = _changed(known, scans, changes)
        if view.layout != _with_every_cable(known or Layout(), scans):
            save_layout(connection, warehouse_id, view.layout, author)
            record_change(connection, warehouse_id, "facts_changed")
    return view


def _recent_scans(connection: sa.Connection, warehouse_id: str) -> CheckedScans:
    return load_checked(connection, warehouse_id, datetime.now(UTC), LOOKBACK_DAYS)[0]


def _changed(known: Layout | None, scans: CheckedScans, changes: Mapping[str, Any]) -> LayoutView:
    layout = _with_every_cable(known or Layout(), scans)
    if changes:
        try:
            layout = _applied(layout, LayoutChange.model_validate(changes))
        except ValidationError as error:
            raise InputError(explain_invalid(error.errors())) from None
    geometry = Geometry(fitted(scans), layout)
    if usable(scans).any():
        geometry = daily_history(scans, AirReadings.empty(), UTC, layout=layout).geometry
    if changes:
        _check(layout, geometry)
    return LayoutView(layout=layout, drawing=Drawing.of(geometry))


def _with_every_cable(layout: Layout, scans: CheckedScans) -> Layout:
    listed = {(cable.row, cable.column) for cable in layout.cables}
    places = (np.argwhere(fitted(scans).any(-1)) + 1).tolist()
    unlisted = [Cable(row=row, column=column) for row, column in places if (row, column) not in listed]
    return layout.model_copy(update={"cables": (*layout.cables, *unlisted)})


def _applied(layout: Layout, change: LayoutChange) -> Layout:
    cables = {(cable.row, cable.column): cable.model_dump() for cable in layout.cables}
    named = [(cable.row, cable.column) for cable in change.cables]
    for (row, column), count in Counter(named).items():
        if count > 1:
            raise InputError(
                Message(
                    "cable_listed_twice",
                    "the cable at row {row}, column {column} is listed twice",
                    row=row,
                    column=column,
                )
            )
        if (row, column) not in cables:
            raise InputError(
                Message("no_cable_there", "no cable has readings at row {row}, column {column}", row=row, column=column)
            )
    for place, cable in zip(named, change.cables, strict=True):
        cables[place] |= cable.model_dump(exclude_unset=True)
    ordered = [cables[place] for place in (named if len(named) == len(cables) else cables)]
    stated = change.model_dump(exclude_unset=True, exclude={"cables", "rings", "radii_m"})
    if change.rings or change.radii_m:
        if stated.setdefault("shape", "round") != "round":
            raise InputError(Message("rings_need_silo", "only a round silo has rings").at(Key("rings")))
        _deal_out(ordered, change.rings or (), change.radii_m)
    return Layout.model_validate(layout.model_dump() | stated | {"cables": ordered})


def _deal_out(cables: list[dict[str, Any]], rings: tuple[int, ...], radii_m: tuple[float, ...] | None) -> None:
    if radii_m and (len(radii_m) != len(rings) or any(inner >= outer for inner, outer in pairwise(radii_m))):
        raise InputError(
            Message("radius_for_each_ring", "give the rings, and a radius for each, from the centre outwards").at(
                Key("radii_m")
            )
        )
    if sum(rings) != len(cables):
        raise InputError(
            Message(
                "rings_miscounted",
                "these hold {stated} cables, and the warehouse has {count}",
                stated=sum(rings),
                count=len(cables),
            ).at(Key("rings"))
        )
    turns = ((ring, 2 * pi * turn / count) for ring, count in enumerate(rings) for turn in range(count))
    for cable, (ring, angle) in zip(cables, turns, strict=True):
        x_m, y_m = (round(radii_m[ring] * part(angle), 2) + 0.0 if radii_m else None for part in (cos, sin))
        cable |= {"ring": ring + 1, "x_m": x_m, "y_m": y_m}


def _check(layout: Layout, geometry: Geometry) -> None:
    """Slips that would misname a hot spot, or weigh the grain wrongly."""
    names = Counter(cable.name for cable in layout.cables if cable.name)
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(Message("cable_name_twice", "two cables are named {name!r}", name=twice[0]))
    if any((cable.x_m is None) != (cable.y_m is None) for cable in layout.cables):
        raise InputError(Message("x_and_y", "a cable needs both x and y, or neither"))
    places_m = Counter((cable.x_m, cable.y_m) for cable in layout.cables if cable.x_m is not None)
    if shared := [place for place, count in places_m.items() if count > 1]:
        raise InputError(
            Message(
                "cables_in_one_place", "two cables hang at x {x_m:g}, y {y_m:g}", x_m=shared[0][0], y_m=shared[0][1]
            )
        )
    radius_m = geometry.plan.radius
    if layout.diameter_m and radius_m and radius_m > layout.diameter_m / 2 + 1e-6:
        raise InputError(
            Message(
                "cable_outside_silo",
                "a cable hangs outside a silo that is {diameter_m:g} m wide",
                diameter_m=layout.diameter_m,
            )
        )

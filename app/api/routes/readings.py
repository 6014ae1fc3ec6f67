"""Readings in and out. Sending them twice changes nothing, and a request is stored wholly or not at all."""

import json
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi import Path as InPath
from pydantic import Field, StrictFloat, ValidationError

from app.api.access import Author, KnownWarehouse, ThisDepot, router_for
from app.api.array_response import ArrayResponse
from app.api.paging import Page, Paging
from app.api.routes.weather_hours import AirUnits
from app.api.uploads import Body, take_in
from app.errors import InputError, explain_invalid
from app.service.depot import Depot
from app.service.intake.imports import Arrival, ImportReport, import_records, import_upload
from app.service.intake.ticket import Ticket
from app.service.views.readings_pages import AirReading, Limits, Scan, air_page, scans_page
from app.sources.files.json_sheet import json_items
from app.sources.settings import USUAL_ORDER, ReadOptions, UnitOptions
from app.strict import Strict
from app.wording.messages import Message, Term

viewer, operator = router_for("viewer", "readings"), router_for("operator", "readings")
ROUTERS = [viewer, operator]

Value = StrictFloat | None
Time = Annotated[str, Field(description="Depot time, unless it has an offset", examples=["2025-05-01T14:00:00"])]
_RECORD = {
    "hwdm": "house-1",
    "jcsj": "2025-05-01 14:00:00",
    "cfww": 21.5,
    "cfws": 62,
    "cfnw": 19.8,
    "cfns": 55,
    "lswdzjh": "16.2,1,1,1|12.4,2,1,1|16.0,1,1,2|12.1,2,1,2",
}

UPLOAD_ID = r"^[A-Za-z0-9_-]{1,64}$"


class NewScan(Strict):
    time: Time
    temperatures_c: list[list[list[Value]]] = Field(
        description="By row, column and layer (top first); null, or a shorter list, where there is no value",
        examples=[[[[16.2, 12.4], [16.0, None]]]],
    )

    def record(self) -> dict[str, Any]:
        points = (
            f"{'' if value is None else value},{layer},{row},{column}"
            for row, cables in enumerate(self.temperatures_c, 1)
            for column, cable in enumerate(cables, 1)
            for layer, value in enumerate(cable, 1)
        )
        return {"time": self.time, "packed": "|".join(points)}


class NewAirReading(Strict):
    time: Time
    inside_temperature: Value = Field(None, description="°C, in the headspace", examples=[19.8])
    inside_humidity: Value = Field(None, description="% RH", examples=[55])
    outside_temperature: Value = Field(None, examples=[21.5])
    outside_humidity: Value = Field(None, examples=[62])
    precipitation: Value = Field(None, description="mm", examples=[0])

    def record(self) -> dict[str, Any]:
        return self.model_dump()


async def _span(
    depot: ThisDepot,
    since: Annotated[str | None, Query(description="A date or time; included", examples=["2025-05-01"])] = None,
    until: Annotated[str | None, Query(description="A date or time; included")] = None,
) -> Limits:
    return depot.parse_time(since) if since else None, depot.parse_time(until, date_as_end=True) if until else None


def _units(
    air: AirUnits,
    grain_unit: Annotated[str | None, Query(description="C (the default) or F")] = None,
    grain_scale: Annotated[float | None, Query(description="0.1 for tenths; by default 1, and 0.1 in blobs")] = None,
) -> dict[str, Any]:
    return {"grain_unit": grain_unit, "grain_scale": grain_scale, **air}


Units = Annotated[dict[str, Any], Depends(_units)]


def _options(
    units: Units,
    warehouse: Annotated[str | None, Query(description="Overrides the name in the data")] = None,
    column: Annotated[list[str] | None, Query(description="MEANING=NAME, such as time=batch")] = None,
    ignore: Annotated[list[str] | None, Query(description="A column that is not read")] = None,
    grid: Annotated[str | None, Query(description="ROWSxCOLUMNSxLAYERS, for wide, blob and cable forms")] = None,
    cable_lengths: Annotated[
        str | None, Query(description="Such as 5,3,3, for wide and blob forms, or layers counted from the bottom")
    ] = None,
    point_order: Annotated[str | None, Query(description="Of packed points: temperature,ring,cable,sensor")] = None,
    zone: Annotated[str | None, Query(description="The zone of the times, if not the depot's")] = None,
    date_order: Annotated[str | None, Query(description="dmy or mdy, for dates such as 01/02/2024")] = None,
    index_base: Annotated[str | None, Query(description="0 or 1; 0,0,1 sets each axis")] = None,
    layers_from: Annotated[str | None, Query(description="top (the default) or bottom")] = None,
    byte_order: Annotated[str | None, Query(description="little (the default) or big, for blobs")] = None,
    fault_value: Annotated[list[float] | None, Query(description="A value that means a fault here")] = None,
    period: Annotated[str | None, Query(description="Rows are periods of this kind, such as fumigation")] = None,
) -> ReadOptions:
    stated = dict(locals())
    return ReadOptions.from_command(**stated.pop("units"), **stated)


Span = Annotated[Limits, Depends(_span)]
Options = Annotated[ReadOptions, Depends(_options)]


@viewer.get("/warehouses/{warehouse_id}/readings", response_model=Page[Scan])
def list_scans(depot: ThisDepot, warehouse_id: KnownWarehouse, span: Span, paging: Paging) -> ArrayResponse:
    """Scans as received, newest first, with the reason for each rejected value. A page ends at 500,000 points."""
    scans, total = scans_page(depot, warehouse_id, span, paging.offset, paging.limit)
    return ArrayResponse(paging.model_copy(update={"limit": len(scans)}).of(scans, total))


@viewer.get("/warehouses/{warehouse_id}/air")
def list_air(depot: ThisDepot, warehouse_id: KnownWarehouse, span: Span, paging: Paging) -> Page[AirReading]:
    """Air readings as received, newest first."""
    return paging.of(*air_page(depot, warehouse_id, span, paging.offset, paging.limit))


def _body(schema: dict[str, Any], media_type: str = "application/json") -> dict[str, Any]:
    """The routes below read their bodies themselves, since FastAPI would hold each whole in memory."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def _list_of(model: type[Strict]) -> dict[str, Any]:
    return _body({"type": "array", "minItems": 1, "items": model.model_json_schema()})


@operator.post("/warehouses/{warehouse_id}/readings", openapi_extra=_list_of(NewScan))
async def push_scans(request: Request, depot: ThisDepot, warehouse_id: str, units: Units) -> ImportReport:
    """Stores scans, and registers the warehouse if it is new. A scan of a known time corrects or completes it."""
    return await take_in(request, depot, partial(_store_list, NewScan, _for_one(warehouse_id, units)))


@operator.post("/warehouses/{warehouse_id}/air", openapi_extra=_list_of(NewAirReading))
async def push_air(request: Request, depot: ThisDepot, warehouse_id: str, units: Units) -> ImportReport:
    """Stores air readings. A value that is left out does not erase one that is stored."""
    return await take_in(request, depot, partial(_store_list, NewAirReading, _for_one(warehouse_id, units)))


_RECORDS = {"anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "object"}], "examples": [[_RECORD]]}


@operator.post("/records", openapi_extra=_body(_RECORDS))
async def push_records(request: Request, depot: ThisDepot, options: Options) -> ImportReport:
    """Stores platform records, or any records whose keys are the columns of a file that Granair reads."""
    report = await take_in(request, depot, partial(_store_records, options))
    request.state.changed_log = any(house.log_changes for house in report.warehouses)  # for the audit log
    return report


@operator.post("/imports", openapi_extra=_body({"type": "string", "format": "binary"}, "application/octet-stream"))
async def upload_file(
    request: Request,
    depot: ThisDepot,
    author: Author,
    options: Options,
    name: Annotated[str, Query(max_length=255, description="What messages call the file")] = "the upload",
    dry_run: Annotated[bool, Query(description="Report what would be stored, and store nothing")] = False,
    upload_id: Annotated[str | None, Query(pattern=UPLOAD_ID, description="A new one of yours, to cancel by")] = None,
) -> ImportReport:
    """Imports the CSV, xls, xlsx or JSON file that is the request's body, as `granair import` does."""
    with request.app.state.uploads.running(author, upload_id) as ticket:
        label = name if "name" in request.query_params else Term("the upload")
        return await take_in(request, depot, partial(_store_file, label, options, dry_run, ticket))


@operator.delete("/imports/{upload_id}", status_code=204)
async def cancel_upload(request: Request, author: Author, upload_id: Annotated[str, InPath(pattern=UPLOAD_ID)]) -> None:
    """After a 204, this key's upload with that `upload_id` stores nothing. A 409 means that it is too late."""
    request.app.state.uploads.cancel(author, upload_id)


def _for_one(warehouse_id: str, units: dict[str, Any]) -> ReadOptions:
    return UnitOptions.from_command(None, None, warehouse=warehouse_id, point_order=USUAL_ORDER, **units)


def _store_list(
    model: type[NewScan | NewAirReading], options: ReadOptions, depot: Depot, body: Body, arrived: Arrival | None
) -> ImportReport:
    text = _text(body)
    if not re.match(r"\s*\[\s*[^\s\]]", text):
        raise InputError(Message("list_needed", "Input should be a list with at least 1 item").at("body"))

    def records() -> Iterator[dict[str, Any]]:
        for index, item in enumerate(json_items(text, json.JSONDecoder())):
            try:
                yield model.model_validate(item).record()
            except ValidationError as error:
                located = ({**each, "loc": ("body", index, *each["loc"])} for each in error.errors())
                raise InputError(explain_invalid(located)) from None

    return import_records(depot, records, options, arrived=arrived)


def _store_records(options: ReadOptions, depot: Depot, body: Body, arrived: Arrival | None) -> ImportReport:
    return import_records(depot, partial(json_items, _text(body), json.JSONDecoder()), options, arrived=arrived)


def _store_file(
    name: str, options: ReadOptions, dry_run: bool, ticket: Ticket, depot: Depot, body: Body, arrived: Arrival | None
) -> ImportReport:
    if isinstance(body, Path):
        return import_upload(depot, body, name, options, dry_run=dry_run, arrived=arrived, ticket=ticket)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(body)
        return import_upload(depot, path, name, options, dry_run=dry_run, ticket=ticket)


def _text(body: Body) -> str:
    content = body.read_bytes() if isinstance(body, Path) else body
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(Message("json_not_utf8", "JSON must be in UTF-8").at("body")) from None

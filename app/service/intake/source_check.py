"""Tries each source and says what was understood of its latest rows. Nothing is stored."""

from datetime import UTC, datetime, timedelta

import numpy as np
from pydantic import BaseModel, Field

from app.errors import GranairError
from app.grain.clock import to_datetime
from app.grain.quality.coverage import coverage
from app.service.depot import Depot
from app.service.intake.plausibility import check_source, layer_means_c, newest_scans
from app.service.intake.source_pace import full_hour, index_warning, lacks_index
from app.service.intake.source_reading import EVERY_WAREHOUSE, believable_span, read_span
from app.sources.collector import Delivery
from app.sources.database.mysql import MySqlTable, open_table
from app.sources.database.settings import SourceSettings
from app.sources.headers import STATES
from app.sources.limits import FUTURE_ALLOWANCE
from app.store.readings.series import warehouses_without_scans
from app.store.warehouses import warehouse_ids

SAMPLE = timedelta(days=30)
SAMPLE_BYTES = 8_000_000
_SHAPES = {
    "point": "a row a point",
    "packed": "a packed string a scan",
    "blob": "a blob a scan",
    "wide": "a row a scan",
}


class WarehouseReport(BaseModel):
    warehouse: str
    grid: tuple[int, int, int] | None = None
    last_scan: datetime | None = None
    faulty_share: float | None = Field(None, description="Of the fitted points' values that are missing or rejected")
    layer_means_c: list[float | None] = Field([], description="In the last scan with good values, top first")
    last_air: datetime | None = None
    log_kinds: list[str] = []
    going_on: list[str] = Field([], description="The kinds whose period has begun and not ended")


class SourceReport(BaseModel):
    name: str
    error: str | None = None
    shape: str | None = None
    columns: dict[str, str] = Field({}, description="The column taken for each meaning")
    unread_columns: list[str] = []
    warehouses: list[WarehouseReport] = []
    warnings: list[str] = []


def check_sources(depot: Depot) -> list[SourceReport]:
    reports = []
    for name, source in depot.settings.sources.items():
        reports.append(report := SourceReport(name=name))
        try:
            with open_table(source, depot.zone) as table:
                _check(depot, source, table, report)
        except GranairError as error:
            report.error = str(error)
    _warn_of_unscanned(depot, reports)
    return reports


def _warn_of_unscanned(depot: Depot, reports: list[SourceReport]) -> None:
    """A name that is spelt another way would keep a fumigation from the house that it is in."""
    with depot.store.read() as connection:
        scanned = set(warehouse_ids(connection)) - set(warehouses_without_scans(connection))
    scanned |= {EVERY_WAREHOUSE, *(house.warehouse for report in reports for house in report.warehouses if house.grid)}
    for report in reports:
        if names := [house.warehouse for house in report.warehouses if house.warehouse not in scanned]:
            report.warnings.append(
                f"no scans are known of {', '.join(names[:10])}. If another table spells a name differently, set rename"
            )


def _check(depot: Depot, source: SourceSettings, table: MySqlTable, report: SourceReport) -> None:
    header, (since, until) = table.header, believable_span(source, table)
    report.shape = _SHAPES.get(header.shape or "", "air readings or log entries")
    report.columns = {meaning: header.names[index] for meaning, index in header.place.items()}
    report.unread_columns = header.unused
    if header.wide:
        report.columns["points"] = f"{header.names[header.wide[0]]} to {header.names[header.wide[-1]]}"
    table.check_zone()
    if table.has_times_off_their_date(until):
        table.stop_going_by_date()
    if not source.period and lacks_index(rows_scanned := table.rows_scanned()):
        report.warnings.append(index_warning(rows_scanned))
    if undated := table.count_undated(until):
        report.warnings.append(f"{undated:,} rows have no time, a placeholder or one in the future, and are skipped")
    starts = max(since, until - 2 * FUTURE_ALLOWANCE), max(since, until - SAMPLE), since  # the cheapest search first
    last_row = next(filter(None, (table.edge("last", start, until) for start in starts)), None)
    if last_row is None:
        report.warnings.append("there is no row with a usable time")
        return
    hours = table.hours(max(since, full_hour(last_row - SAMPLE)), until)[::-1]
    affordable = np.searchsorted(np.cumsum([hour.size_bytes for hour in hours]), SAMPLE_BYTES)
    first = hours[min(int(affordable), len(hours) - 1)].start if hours else since
    reading = read_span(depot, source, table, first, until)
    if reading.skipped:
        skipped = f"{reading.skipped.total():,} of the latest rows cannot be used: {'; '.join(reading.reasons)}"
        if reading.deliveries:
            report.warnings.append(skipped)
        else:
            report.error = skipped
    report.warnings += reading.remarks
    report.warehouses = [_describe(name, delivery) for name, delivery in reading.deliveries.items()]
    report.warnings += check_source(depot, reading.deliveries, source)


def _describe(name: str, delivery: Delivery) -> WarehouseReport:
    kinds = {meaning.removeprefix("standing_") for meaning in delivery.observed} | {
        kind for kind, *_ in delivery.periods
    }
    now = datetime.now(UTC)
    going_on = {kind for kind, (_, values) in delivery.observed.items() if kind in STATES and values[-1]}
    going_on |= {kind for kind, start, end in delivery.periods if start <= now and (end is None or end > now)}
    last_air = to_datetime(delivery.air.times[-1]) if len(delivery.air) else None
    house = WarehouseReport(warehouse=name, last_air=last_air, log_kinds=sorted(kinds), going_on=sorted(going_on))
    if not delivery.scans:
        return house
    scans = newest_scans(delivery)
    good_share = coverage(scans).good_share
    house.grid, house.last_scan = scans.grid, to_datetime(scans.times[-1])
    house.faulty_share = None if good_share is None else 1 - good_share
    counts, means_c = layer_means_c(scans)
    if counts.any():
        house.layer_means_c = [None if np.isnan(mean) else float(mean) for mean in means_c[counts.any(1)][-1]]
    return house

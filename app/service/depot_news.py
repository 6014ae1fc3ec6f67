"""What the sources and the other warehouses say that bears on a warehouse's clearance."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from app.advice.depot_plan.ledger import has_caps
from app.advice.observation import DAY
from app.advice.reasons import Reason
from app.advice.situation import AirLender, DepotNews, UnreadableReport
from app.grain.clock import wall_time
from app.grain.log import GAS_LINGERS, HANDLED, SEALED, Handling
from app.grain.names import may_be_one_house, plain_spellings
from app.service.depot import Depot
from app.service.intake.source_state import IMPORTS, SourceState, source_states
from app.sources.limits import FUTURE_ALLOWANCE
from app.sources.topics import RAIN
from app.store.log import load_entries, load_sealings
from app.store.readings.outside_sensors import newest_outside_air, without_outside_air
from app.store.readings.series import last_scan_time, warehouses_without_scans
from app.store.reported_states import Feed, last_on_anywhere, last_unreadable, times_on
from app.store.results.allotment import load_allotment
from app.store.warehouses import input_revision, warehouse_ids

WITHOUT_SENSOR_AFTER = timedelta(days=7)  # a shorter silence is a fault, and withholds the go-ahead


def depot_news(depot: Depot, connection: sa.Connection, wanted: Collection[str], now: datetime) -> dict[str, DepotNews]:
    """By warehouse, for those that are wanted. It has no allotted hours, which do not reach back to a past moment."""
    states, unscanned = source_states(connection, depot.settings), set(warehouses_without_scans(connection))
    alike = _alike_without_recent_scans(depot, connection, wanted, now)
    sealings = load_sealings(connection, unscanned.union(*alike.values()))
    sealings = [(name, sealing) for name, sealing in sealings if now - (sealing.end or now) < 2 * GAS_LINGERS]
    sealed_unscanned = sorted({name for name, sealing in sealings if name in unscanned and sealing.covers(now)})
    news, lenders = {}, _air_lenders(connection, wanted, now)
    for each in wanted:
        doubts = [_source_doubts(depot, states, each, now)]
        doubts += [_namesake_doubts(depot, connection, name, now) for name in sorted(alike[each])]
        if lender := lenders.get(each):
            doubts.append(DepotNews(other_doubts=_source_doubts(depot, states, lender.warehouse_id, now).other_doubts))
        news[each] = DepotNews(
            gas_doubts=[reason for part in doubts for reason in part.gas_doubts],
            other_doubts=[reason for part in doubts for reason in part.other_doubts],
            namesakes=[(name, sealing) for name, sealing in sealings if name in alike[each]],
            sealed_without_scans=[name for name in sealed_unscanned if name != each and name not in alike[each]],
            air_lender=lender,
            sources_fresh_until=doubts[0].sources_fresh_until,
        )
    return news


def live_news(depot: Depot, connection: sa.Connection, wanted: Collection[str], now: datetime) -> dict[str, DepotNews]:
    """For the present."""
    return with_allotted_hours(depot, connection, depot_news(depot, connection, wanted, now))


def with_allotted_hours(depot: Depot, connection: sa.Connection, news: dict[str, DepotNews]) -> dict[str, DepotNews]:
    if not has_caps(depot.settings.depot):
        return news
    allotment = load_allotment(connection, depot.settings.depot)
    shared = {}
    for each, own in news.items():
        hours, equipment = allotment.share_of(each) if allotment else ((), ())
        has_power_cap = depot.settings.depot.max_power_kw is not None
        shared[each] = replace(own, allotted_hours=hours, allotted_equipment=equipment if has_power_cap else None)
    return shared


def unreadable_reports(
    depot: Depot, connection: sa.Connection, warehouse_id: str, now: datetime
) -> list[UnreadableReport]:
    """Those of a source that was removed from the settings no longer count, since nothing could correct them."""
    sources = {Feed.of(warehouse_id, name, "").source for name in (*depot.settings.sources, IMPORTS)}
    reports = last_unreadable(connection, warehouse_id, now + FUTURE_ALLOWANCE)
    return [report for report in reports if report.source in sources]


def _air_lenders(connection: sa.Connection, wanted: Collection[str], now: datetime) -> dict[str, AirLender]:
    """For those without an outside sensor: the warehouse that has the newest outside reading."""
    since = now - WITHOUT_SENSOR_AFTER
    lacking = without_outside_air(connection, wanted, since, now)
    if not (lacking and (newest := newest_outside_air(connection, since, now))):
        return {}
    rain_time = last_on_anywhere(connection, RAIN, now - DAY, now + FUTURE_ALLOWANCE)
    return dict.fromkeys(lacking, AirLender(newest, input_revision(connection, newest), rain_time))


def _alike_without_recent_scans(
    depot: Depot, connection: sa.Connection, wanted: Collection[str], now: datetime
) -> dict[str, set[str]]:
    """Two names that both get scans are two houses, however alike."""
    by_spelling: dict[str, set[str]] = {spelling: set() for each in wanted for spelling in plain_spellings(each)}
    for name in warehouse_ids(connection):
        for spelling in plain_spellings(name):
            if spelling in by_spelling:
                by_spelling[spelling].add(name)

    def lacks_scans(name: str) -> bool:
        last = last_scan_time(connection, name, now)
        return last is None or now - last > timedelta(days=depot.settings.advice.max_grain_age_days)

    others = {each: {n for s in plain_spellings(each) for n in by_spelling[s]} - {each} for each in wanted}
    return {each: set(filter(lacks_scans, names)) for each, names in others.items()}


def _source_doubts(depot: Depot, states: dict[str, SourceState], warehouse_id: str, now: datetime) -> DepotNews:
    life = _trusted_for(depot)
    gas, others, deadlines = [], [], []
    for name, state in states.items():
        source = depot.settings.sources[name]
        may_tell_of_gas = state.reports_sealing or not state.columns_known
        is_for_it = source.warehouse is None or may_be_one_house(source.warehouse, warehouse_id)
        if not is_for_it or not (may_tell_of_gas or state.reports_rain or state.reports_handling):
            continue
        is_left_out = state.rows_not_stored or (source.all_warehouses and warehouse_id not in state.served)
        if state.last_success and not is_left_out and now - state.last_success <= life:
            deadlines.append(state.last_success + life)
        elif may_tell_of_gas:
            gas.append(Reason.of("sealing_source_unread", source=name))
        else:
            others.append(Reason.of("rain_source_unread" if state.reports_rain else "handling_in_doubt", source=name))
        unplaced = {topic for topic, named in state.unplaced if named is None or may_be_one_house(named, warehouse_id)}
        if "gas" in unplaced:
            gas.append(Reason.of("gas_report_unreadable", source=name))
        if "handling" in unplaced:
            others.append(Reason.of("handling_in_doubt", source=name))
        if state.unplaced_rain_at and abs(now - state.unplaced_rain_at) <= life:
            others.append(Reason.of("precipitation_unreadable", time=wall_time(state.unplaced_rain_at, depot.zone)))
    return DepotNews(gas, others, sources_fresh_until=min(deadlines, default=None))


def _namesake_doubts(depot: Depot, connection: sa.Connection, name: str, now: datetime) -> DepotNews:
    """What was reported under a name that may be another warehouse's."""
    unreadable = unreadable_reports(depot, connection, name, now)
    gas = [Reason.of("gas_report_unreadable", source=report.source) for report in unreadable if report.kind in SEALED]
    is_busy = (
        any(report.kind in HANDLED for report in unreadable)
        or any(isinstance(entry, Handling) and entry.covers(now) for entry, _ in load_entries(connection, name))
        or bool(times_on(connection, name, RAIN, now - _trusted_for(depot), now + FUTURE_ALLOWANCE))
    )
    return DepotNews(gas, [Reason.of("namesake_busy", warehouse=name)] if is_busy else [])


def _trusted_for(depot: Depot) -> timedelta:
    """A report is believed for as long as the air."""
    return timedelta(hours=depot.settings.advice.max_air_age_h)

"""Everything known about one warehouse at one moment: the input of advice and alerts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from typing import NamedTuple

import numpy as np

from app.advice.climate import AirByMonth, LocalClimate, air_by_month, local_climate
from app.advice.demand.index import Demand
from app.advice.prices import Prices
from app.advice.reading_doubts import ReadingDoubts
from app.advice.reasons import Reason
from app.grain.ageing import Ageing
from app.grain.arrays import Flags, Floats
from app.grain.clock import lies_south
from app.grain.daily import DailyHistory
from app.grain.facts import WarehouseFacts
from app.grain.field_forecast import FieldForecast
from app.grain.interventions import empty_days
from app.grain.log import Handling, LogEntry, Sealing
from app.grain.lots import Lot, find_lots, oldest_loading
from app.grain.places.geometry import Geometry
from app.grain.places.layout import Layout
from app.grain.quality.scans import CheckedScans, geometry_of
from app.grain.readings import AirReadings
from app.grain.unloading import Unloading, buried_after, unloadings_in
from app.rounding import rounded
from app.simulate.climate import Region
from app.twin.learned import Learned

LOOKBACK_DAYS = 120
HEADSPACE_FANS = "headspace_fans"  # among the equipment that the depot gives power to


class AirLender(NamedTuple):
    """The warehouse whose outside air stands in for that of one without a sensor."""

    warehouse_id: str
    input_revision: int  # so that its new readings are news
    last_rain: datetime | None  # at any warehouse of the depot, since the lender may have no gauge


@dataclass(frozen=True)
class DepotNews:
    """What the sources and the other warehouses say that bears on this one."""

    gas_doubts: Sequence[Reason] = ()  # sources that may know of a fumigation, and are unread or unreadable
    other_doubts: Sequence[Reason] = ()  # the same for rain and handling
    namesakes: Sequence[tuple[str, Sealing]] = ()  # sealings under names that may be this one, spelt another way
    sealed_without_scans: Sequence[str] = ()  # any other sealed warehouses that have no scans
    air_lender: AirLender | None = None
    allotted_hours: tuple[datetime, ...] | None = None  # in which its pile fans may run, in order; None without caps
    allotted_equipment: tuple[str, ...] | None = None  # what else of it has power now; None without a cap
    sources_fresh_until: datetime | None = field(default=None, repr=False)  # each pull moves it, so it is no news


class UnreadableReport(NamedTuple):
    """A source's newest report of one kind that could not be read."""

    kind: str  # a sealing's or a handling's, or "precipitation", "air" or "scan"
    source: str
    time: datetime


@dataclass(frozen=True)
class Situation:
    """The readings are checked, reach LOOKBACK_DAYS back from the last scan, and stop at `now`."""

    now: datetime
    zone: tzinfo
    facts: WarehouseFacts  # with the depot's setting for `subtropical` filled in, if it has one
    log: Sequence[LogEntry]  # as it counts, oldest first; nothing that starts after `now`
    scans: CheckedScans
    air: AirReadings
    history: DailyHistory | None  # None without a usable scan
    forecast: FieldForecast | None = None  # the latest one; its origin may be old
    demand: Demand | None = None  # of that forecast
    weather: AirReadings | None = None  # the hourly forecast of the outside air
    weather_by_open_meteo: bool = False
    learned: Learned | None = None  # what earlier fan runs have taught the twin
    prices: Prices = field(default_factory=Prices)
    max_power_kw: float | None = None  # of the depot
    climate_region: Region | None = None  # as set
    earlier_air: AirByMonth = field(default_factory=dict)  # from before the readings
    ageing: Ageing | None = None  # the warm days up to some day of the readings
    coming: Sequence[Sealing | Handling] = ()  # logged by `now`, to start later
    news: DepotNews = field(default_factory=DepotNews)
    reading_doubts: ReadingDoubts = field(default_factory=ReadingDoubts)
    rain_times: Sequence[datetime] = ()  # at which some source reported rain lately, whatever the others said
    unreadable: Sequence[UnreadableReport] = ()
    # A clock that runs fast stamps readings with a time that has not yet come.
    air_stamped_ahead: timedelta = timedelta()  # how long before its own time the last air reading was received
    next_reading_time: datetime | None = None  # of the first stored reading that is stamped later than `now`
    early_air: AirReadings | None = None  # received by `now`, and stamped later
    early_scans: CheckedScans | None = None
    layout: Layout | None = None

    def local_day(self, moment: datetime) -> str:
        return moment.astimezone(self.zone).date().isoformat()

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    @property
    def closures_ahead(self) -> list[Sealing | Handling]:
        """The logged periods, other than this house's present ones, during which its fans must be off."""
        return [*self.coming, *(sealing for _, sealing in self.news.namesakes)]

    @cached_property
    def air_by_month(self) -> AirByMonth:
        return air_by_month(self.air, self.earlier_air)

    @cached_property
    def climate(self) -> LocalClimate:
        return local_climate(self.air_by_month, self.climate_region, self.facts.subtropical, lies_south(self.zone))

    def last_air(self, days: float, days_ago: float = 0) -> AirReadings:
        return self.air.between(self.now - timedelta(days_ago + days), self.now - timedelta(days_ago))

    def mean_outside_c(self, days: float, days_ago: float = 0) -> float | None:
        """Over the last days; None without a reading."""
        return _mean(self.last_air(days, days_ago).outside_c)

    def mean_headspace_c(self, days: float, days_ago: float = 0) -> float | None:
        return _mean(self.last_air(days, days_ago).inside_c)

    @property
    def weather_credit(self) -> list[Reason]:
        """Open-Meteo's licence asks for it wherever its forecast is used."""
        return [Reason.of("weather_by_open_meteo")] if self.weather_by_open_meteo else []

    def is_allotted(self, moment: datetime) -> bool:
        """Whether the depot's shared power and fans are this warehouse's in that hour."""
        hours = self.news.allotted_hours
        return hours is None or moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0) in hours

    def has_power_for(self, equipment: str) -> bool:
        return self.news.allotted_equipment is None or equipment in self.news.allotted_equipment

    @cached_property
    def geometry(self) -> Geometry:
        return self.history.geometry if self.history else geometry_of(self.scans, self.layout)

    @cached_property
    def buried(self) -> Flags:
        """(row, column, layer): the sensors that exist and lie in the grain; none without a history."""
        return buried_after(self.history, self.unloadings) if self.history else np.zeros(self.scans.grid, bool)

    @cached_property
    def unloadings(self) -> list[Unloading]:
        return unloadings_in(self.lots, self.zone)

    @cached_property
    def grain_shares(self) -> Floats:
        """(row, column, layer): the share of the grain that each sensor stands for."""
        weights = self.buried * self.geometry.weights
        return np.asarray(weights / (weights.sum() or 1))

    @cached_property
    def daily_mean_c(self) -> Floats:
        """The grain's, by day of the history."""
        fields_c = self.history.filled_c[:, self.buried] if self.history else np.empty((0, 0))
        return np.asarray(fields_c @ self.grain_shares[self.buried])

    @property
    def week_change_c(self) -> float | None:
        """Of the grain's mean, over the seven days before the last scan."""
        means_c = self.daily_mean_c
        return rounded(means_c[-1] - means_c[-8], 2) if len(means_c) > 7 else None

    @cached_property
    def empty_days(self) -> Flags:
        """By day of the history; a single False without one."""
        return empty_days(self.history) if self.history else np.zeros(1, bool)

    @cached_property
    def lots(self) -> list[Lot]:
        """The last is the present one."""
        return find_lots(self.log, self.now)

    @cached_property
    def oldest_loading(self) -> Handling | None:
        return oldest_loading(self.lots)

    @cached_property
    def filled_on(self) -> date | None:
        """When the oldest loading ended, or the day after the house was last seen empty if that is later."""
        history, known, loading = self.history, self.ageing, self.oldest_loading
        days = [min(loading.end or self.now, self.now).astimezone(self.zone).date()] if loading else []
        if history:
            days += [history.day(index + 1) for index in np.flatnonzero(self.empty_days)[-1:]]
            # The earlier record remembers empty days from before the readings.
            days += [known.filled_on] if known and known.filled_on and known.filled_on <= history.first_day else []
        return max(days, default=None)


def _mean(values: Floats) -> float | None:
    return float(np.nanmean(values)) if np.isfinite(values).any() else None

"""Everything known about one warehouse at one moment: the input of advice and alerts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from app.advice.facts import Handling, LogEntry, Sealing, WarehouseFacts
from app.grain.daily import DailyHistory
from app.grain.field_forecast import FieldForecast
from app.grain.quality import CheckedScans
from app.grain.readings import AirReadings

LOOKBACK_DAYS = 120


@dataclass(frozen=True)
class Situation:
    """The readings are checked, reach LOOKBACK_DAYS back from the last scan, and stop at `now`."""

    now: datetime
    zone: tzinfo
    facts: WarehouseFacts  # with the depot's setting for `subtropical` filled in, if it has one
    log: Sequence[LogEntry]  # oldest first; nothing that starts after `now`
    scans: CheckedScans
    air: AirReadings
    history: DailyHistory | None  # None without a usable scan
    forecast: FieldForecast | None  # the latest one; its origin may be old
    air_stamped_ahead: timedelta = timedelta()  # how long before its own time the last air reading was received
    coming: Sequence[Sealing | Handling] = ()  # logged by `now`, to start later

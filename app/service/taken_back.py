"""Takes out of a warehouse's memory what came of log entries that were since corrected or withdrawn.

Alerts and advice each build on the last, so a wrong entry would otherwise outlive itself. The hours and days that it
bore on are gone through again, with the log as it now stands.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from app.advice.alerts.findings import Finding
from app.advice.alerts.kinds import ALERT_KINDS
from app.advice.assess import Memory, assess, follow_alerts
from app.advice.decision.wetting import wetting_of, with_wetting
from app.advice.observation import DAY, HOUR
from app.advice.situation import Situation
from app.grain.log import Handling, MoistureSample, Period, as_it_counts, start_of
from app.service.depot import Depot
from app.service.situations import load_situation
from app.store.log import LogRecord, taken_back_since
from app.store.results.advice import advice_before
from app.store.results.alerts import findings_open_before

COMMIT_SLACK = timedelta(minutes=1)  # an entry may be stamped a little before it can be seen
ADVICE_RUN_UP_H = 25  # a stop is remembered for a day
ALERT_RUN_UP_DAYS = 30


def without_taken_back(
    depot: Depot, connection: sa.Connection, warehouse_id: str, present: Situation, memory: Memory
) -> Memory:
    findings, last = memory.findings, memory.advice
    if last is None:
        return memory

    def at(moment: datetime) -> Situation:
        return load_situation(depot, connection, warehouse_id, moment, news=present.news)

    settings = depot.settings.advice, depot.settings.alerts
    changes = taken_back_since(connection, warehouse_id, last.time - COMMIT_SLACK)
    wrong = [(old.entry, since) for old, new in changes if (since := _wrong_since(old, new)) and since <= last.time]
    if about_grain := [since for entry, since in wrong if isinstance(entry, MoistureSample | Handling)]:
        found = findings_open_before(connection, warehouse_id, min(about_grain))
        for moment in _days_since(min(about_grain), present):
            found = follow_alerts(at(moment), _resting_on_samples(found), *settings)
        findings = [
            *(each for each in findings if each not in _resting_on_samples(findings)),
            *_resting_on_samples(found),
        ]
    if wrong and last.mode == "none":  # after a go-ahead, rightly given or not, the fans are taken to be on
        since = min(since for _, since in wrong)
        hours = [last.time - before_h * HOUR for before_h in range(ADVICE_RUN_UP_H, -1, -1)]
        wetting = wetting_of(last.modes)  # the water that earlier go-aheads put in is not taken back
        last = advice_before(connection, warehouse_id, since)
        for moment in (hour for hour in hours if hour >= since):
            last = assess(at(moment), Memory(findings, last), *settings).advice
        last = last and with_wetting(last, wetting)
    return Memory(findings, last)


def _wrong_since(old: LogRecord, new: LogRecord | None) -> datetime | None:
    """From when the log now says something else; None if only a note or the energy was corrected."""
    if new is None:
        return start_of(old.entry)
    before, after = (as_it_counts(record.entry, record.end_unconfirmed) for record in (old, new))
    told = [entry.model_dump(exclude={"note", "energy_kwh", "end", "planned_end"}) for entry in (before, after)]
    if told[0] != told[1]:
        return min(start_of(before), start_of(after))
    if isinstance(before, Period) and isinstance(after, Period) and before.end != after.end:
        return min(filter(None, (before.end, after.end)))
    return None


def _days_since(since: datetime, present: Situation) -> list[datetime]:
    """A moment of each recent day, and that of each sample."""
    sampled = (entry.time for entry in present.log if isinstance(entry, MoistureSample))
    daily = (present.now - days * DAY for days in range(1, ALERT_RUN_UP_DAYS + 1))
    return sorted(moment for moment in {since, *sampled, *daily} if since <= moment < present.now)


def _resting_on_samples(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if ALERT_KINDS[finding.kind].rests_on_samples]

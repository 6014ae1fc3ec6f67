"""Spring sealing: once the house is closed for the summer, only a real need opens it."""

from datetime import date, timedelta

import numpy as np

from app.advice.reasons import Reason
from app.advice.situation import Situation
from app.advice.summer.calendar import AUTUMN, MIDSUMMER, SPRING, day_in_year
from app.advice.summer.reports import SummerSealing
from app.grain.log import SpringSealing

SPELL_DAYS, WARMER_C = 10, 2.0  # air this much warmer than the grain for this long means that spring has come
EARLIEST_SEALING_DAYS = 30  # before the coldest day; an earlier entry is last summer's


def summer_sealing(situation: Situation, previous: SummerSealing | None) -> SummerSealing | None:
    """As logged, or else as it is due. It is over once a spell of air after midsummer was colder than the grain."""
    present, spells = day_in_year(situation), _spells(situation)
    is_autumn = present > AUTUMN or any(day > MIDSUMMER and gap_c < 0 for day, gap_c in spells)
    filled, entries = situation.filled_on or date.min, [e for e in situation.log if isinstance(e, SpringSealing)]
    this_year = [e for e in entries if (situation.today - _day(situation, e)).days <= present + EARLIEST_SEALING_DAYS]
    if is_autumn:
        return None
    if this_year:  # the keeper's word counts, also that the house is open again
        since = _day(situation, this_year[-1])
        return (
            SummerSealing(since=since, logged=True) if this_year[-1].covers(situation.now) and since >= filled else None
        )
    if (
        previous
        and not previous.logged
        and previous.since >= filled
        and 0 <= (situation.today - previous.since).days <= present
    ):
        return previous
    warm = (day for day, gap_c in spells if SPRING <= day <= MIDSUMMER and gap_c > WARMER_C)
    dates = (situation.today - timedelta(days=present - day) for day in warm)
    return next((SummerSealing(since=due, logged=False) for due in dates if due >= filled), None)


def reason_of(sealing: SummerSealing) -> Reason:
    return Reason.of("sealed_for_summer" if sealing.logged else "sealing_due", since=sealing.since.isoformat())


def _day(situation: Situation, entry: SpringSealing) -> date:
    return entry.start.astimezone(situation.zone).date()


def _spells(situation: Situation) -> list[tuple[int, float]]:
    """For the spells since the coldest day: the last day in the year, and how far the air was above the grain."""
    history = situation.history
    if history is None or len(history) < SPELL_DAYS:
        return []
    gap_c, spell = history.outside_c - situation.daily_mean_c, np.ones(SPELL_DAYS)
    read, total_c = (np.convolve(values, spell, "valid") for values in (np.isfinite(gap_c), np.nan_to_num(gap_c)))
    days = day_in_year(situation) - (situation.today - history.last_day).days - np.arange(len(read))[::-1]
    counted = (read >= SPELL_DAYS / 2) & (days >= 0)
    return list(zip(days[counted].tolist(), (total_c[counted] / read[counted]).tolist(), strict=True))

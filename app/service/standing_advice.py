"""The advice that stands now, so that safety does not hang on the worker being alive and quick.

Stored advice is served as it is only while nothing that it was worked out from has changed. Otherwise the warehouse
is assessed again on the spot. That can withdraw a go-ahead, but only the hourly job gives one.
"""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime

import sqlalchemy as sa

from app.advice.advice import ADVICE_LIFE, Advice
from app.advice.assess import Assessment
from app.advice.observation import HOUR
from app.advice.reasons import Reason
from app.advice.situation import DepotNews
from app.advice.summer.reports import setpoints
from app.service.assessment import Assessor, Inputs, assess_inputs, basis_of, full_report, load_live_inputs
from app.service.depot import Depot
from app.service.depot_news import live_news
from app.store.results.advice import (
    Report,
    ReportedPlan,
    ReportHead,
    Summary,
    announce_action,
    last_heads,
    last_plans,
    last_summary,
)
from app.store.results.changes import ChangeDetail, last_action_change
from app.store.warehouses import input_revision, input_revisions

Looks = dict[str, tuple[ReportHead, ReportHead]]  # by warehouse: stored advice, and its last assessment on the spot


def is_outdated(summary: Summary, now: datetime) -> bool:
    return abs(now - summary.time) > ADVICE_LIFE  # or given while the clock was ahead


def invites_action(said: Summary | ChangeDetail) -> bool:
    """Whether it sends somebody to the fans, to the equipment or into the house."""
    return said.mode not in (None, "none") or said.action == "inspect" or bool(setpoints(said.equipment))


def standing_report(depot: Depot, connection: sa.Connection, stored: Report, now: datetime) -> Report:
    warehouse_id = stored.warehouse_id
    news = live_news(depot, connection, [warehouse_id], now)[warehouse_id]
    if _still_stands(stored, input_revision(connection, warehouse_id), news, now):
        return stored
    return _report_again(depot, load_live_inputs(depot, connection, warehouse_id, now, news), stored.summary)


def standing_summaries(
    depot: Depot, connection: sa.Connection, heads: Collection[ReportHead], now: datetime
) -> dict[str, Summary]:
    summaries = {head.warehouse_id: head.summary for head in heads}
    for inputs in _overtaken(depot, connection, heads, now):
        each = inputs.warehouse_id
        summaries[each] = _assess_again(depot, inputs, summaries[each], "list")[1].summary
    return summaries


def standing_plans(depot: Depot, connection: sa.Connection, now: datetime) -> dict[str, ReportedPlan]:
    """Of every warehouse that has been advised."""
    plans = last_plans(connection)
    for inputs in _overtaken(depot, connection, list(plans.values()), now):
        report = _report_again(depot, inputs, plans[inputs.warehouse_id].summary)
        plans[inputs.warehouse_id] = ReportedPlan(**dict(report), **dict(report.details))
    return plans


def announce_withdrawals(depot: Depot, only: Collection[str] | None = None, looks: Looks | None = None) -> None:
    """Enters among the changes every go-ahead, or call to inspect, that readers no longer get as it was.

    A caller that repeats this keeps `looks`, so that no warehouse is assessed twice on the same inputs. Advice that a
    release without a basis left is not announced here: the worker's first run replaces it.
    """
    looks = {} if looks is None else looks
    with depot.store.read() as connection:
        heads = {each: head for each, head in last_heads(connection).items() if only is None or each in only}
        inviting = [_last_look(looks, head) for head in heads.values() if head.basis and invites_action(head.summary)]
        standing, now = {}, datetime.now(UTC)
        for inputs in _overtaken(depot, connection, inviting, now) if inviting else ():
            each = inputs.warehouse_id
            standing[each] = _assess_again(depot, inputs, heads[each].summary, "list")[1]
        told = {each: last_action_change(connection, each) for each in standing}
    for each, head in standing.items():
        stored, change = heads[each], told[each]
        if _withdraws(head.summary, stored.summary) and (change is None or _withdraws(head.summary, change.detail)):
            with depot.store.write() as connection:
                input_revision(connection, each, lock=True)
                if last_summary(connection, each) == stored.summary:  # or the job has spoken since
                    announce_action(connection, each, head.summary)
        looks[each] = stored, _as_look(head, now)


def _last_look(looks: Looks, stored: ReportHead) -> ReportHead:
    looked_at, look = looks.get(stored.warehouse_id, (None, stored))
    return look if looked_at == stored else stored


def _as_look(head: ReportHead, now: datetime) -> ReportHead:
    """It stands as stored advice of this moment would, but not past the lapse of the advice that it was given for."""
    lapses = None if is_outdated(head.summary, now) else head.summary.time + ADVICE_LIFE
    recheck_at = min(filter(None, (head.recheck_at, lapses)), default=None)
    return head.model_copy(update={"summary": head.summary.model_copy(update={"time": now}), "recheck_at": recheck_at})


def _withdraws(summary: Summary, earlier: Summary | ChangeDetail) -> bool:
    if setpoints(earlier.equipment).keys() - setpoints(summary.equipment).keys():
        return True
    if earlier.mode != "none":
        return summary.mode != earlier.mode or (summary.gas_warning is not None and earlier.gas_warning is None)
    return earlier.action == "inspect" and summary.action != "inspect" and summary.mode == "none"


def _still_stands(stored: ReportHead, revision: int, news: DepotNews, now: datetime) -> bool:
    is_due = is_outdated(stored.summary, now) or (stored.recheck_at is not None and now >= stored.recheck_at)
    return not is_due and stored.basis == basis_of(revision, news)


def _overtaken(
    depot: Depot, connection: sa.Connection, heads: Collection[ReportHead], now: datetime
) -> Iterator[Inputs]:
    """The present inputs of those whose stored advice no longer stands."""
    news = live_news(depot, connection, [head.warehouse_id for head in heads], now)
    revisions = input_revisions(connection)
    for head in heads:
        each = head.warehouse_id
        if not _still_stands(head, revisions[each], news[each], now):
            yield load_live_inputs(depot, connection, each, now, news[each])


def _report_again(depot: Depot, inputs: Inputs, given: Summary) -> Report:
    assessment, head = _assess_again(depot, inputs, given, "reader")
    report = full_report(head, assessment, inputs.forecast_id)
    _date_as_given(report.details.advice, given)
    return report


def _assess_again(depot: Depot, inputs: Inputs, given: Summary, by: Assessor) -> tuple[Assessment, ReportHead]:
    last, now = inputs.memory.advice, inputs.situation.now
    classify = (lambda _: last.probabilities) if last and last.probabilities else None  # readers load no network
    age_h = abs(now - given.time) / HOUR
    unconfirmed = [Reason.of("advice_outdated", age_h=age_h)] if is_outdated(given, now) else []
    assessment, head = assess_inputs(depot, inputs, classify, unconfirmed, by=by)
    if head.summary.mode != "none" and given.mode == "none":
        assessment, head = assess_inputs(depot, inputs, classify, [Reason.of("advice_pending")], by=by)
    _date_as_given(head.summary, given)
    return assessment, head


def _date_as_given(said: Summary | Advice, given: Summary) -> None:
    """A reader's assessment does not renew the advice."""
    said.time, lapses = given.time, given.time + ADVICE_LIFE
    said.valid_until = said.valid_until and min(said.valid_until, lapses)
    for each in said.equipment:
        each.valid_until = each.valid_until and min(each.valid_until, lapses)

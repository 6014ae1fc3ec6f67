"""One warehouse's operations and lots, from its log, its facts and its readings."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property

import sqlalchemy as sa

from app.advice.observation import DAY, HOUR
from app.advice.reasons import Reason
from app.advice.records.energy import airflow_m3_h, energies_kwh, power_kw
from app.advice.records.grain_state import GrainState
from app.advice.records.lot_facts import LotFacts
from app.advice.records.lots import LotAccount, account
from app.advice.records.operations import Operation, Run, group_runs
from app.advice.records.record import OperationRecord, RunLine
from app.advice.records.results import Disturbance, Result, judge
from app.advice.records.water import samples_around, water_loss_t
from app.errors import NotFoundError, UnavailableError
from app.grain.log import ENTRY, EquipmentRun, FanRun, Handling, LogEntry, start_of
from app.grain.lots import find_lots
from app.rounding import rounded
from app.service.depot import Depot
from app.service.records.authors import who_changed
from app.service.records.figures import Course, Figures
from app.store.log import load_log, load_operation_marks, versions
from app.store.readings.revisions import EARLIEST, LATEST
from app.store.results.record_figures import save_figures, scan_times_between
from app.store.warehouses import facts_entered, input_revision, load_facts
from app.wording.messages import Message


class Books:
    """From one snapshot of the store. Nothing is worked out until it is asked for."""

    def __init__(self, depot: Depot, connection: sa.Connection, warehouse_id: str, now: datetime) -> None:
        self._depot, self._connection, self.id, self.now = depot, connection, warehouse_id, now
        self.revision = input_revision(connection, warehouse_id)
        self.all_records = load_log(connection, warehouse_id, withdrawn=True)
        self.records = [record for record in self.all_records if not record.withdrawn_at]
        self.log: list[LogEntry] = [record.entry for record in self.records]
        self.versions = versions(self.all_records)
        self.history = load_facts(connection, warehouse_id)
        self.figures = Figures(depot, connection, warehouse_id)

    @cached_property
    def operations(self) -> list[Operation]:
        """Oldest first."""
        marks, runs = load_operation_marks(self._connection, self.id), []
        for record in self.records:
            if isinstance(entry := record.entry, FanRun):
                ids = tuple(each.id for each in self.versions[record.id])
                runs.append(Run(ids, entry, reach(self._depot, entry, self.now), marks.get(ids[0])))

        def scanned_between(since: datetime, until: datetime) -> bool:
            return len(scan_times_between(self._connection, self.id, since, until)) > 0

        return group_runs(runs, [entry for entry in self.log if isinstance(entry, Handling)], scanned_between)

    @cached_property
    def _lot_facts(self) -> LotFacts:
        return LotFacts(self.history, facts_entered(self._connection, self.id), find_lots(self.log, self.now))

    def operation_with(self, record_id: int) -> Operation:
        """By any record of any of its runs."""
        for operation in self.operations:
            if any(record_id in run.record_ids for run in operation.runs):
                return operation
        raise NotFoundError(
            Message(
                "no_such_fan_run",
                "log record {record} of warehouse {warehouse!r} is no fan run that still counts",
                record=record_id,
                warehouse=self.id,
            )
        )

    def result(self, operation: Operation) -> Result:
        return self._judged(operation, *self._states(operation))

    def run_lines(self, operation: Operation) -> list[RunLine]:
        energies, lines = energies_kwh(operation, self.history), []
        for run in operation.runs:
            chain, energy_kwh = self.versions[run.record_ids[-1]], energies.get(run)
            line = RunLine(
                record_id=run.record_ids[-1],
                entry=run.entry,
                fans=run.fan_set,
                hours=run.entry.end and rounded((run.entry.end - run.entry.start) / HOUR, 2),
                energy_kwh=energy_kwh and rounded(energy_kwh, 1),
                starts_operation=run.starts_operation,
                started_by=chain[0].recorded_by,
                ended_by=run.entry.end and (who_changed(chain).ended_by or chain[0].recorded_by),
            )
            lines.append(line)
        return lines

    def record(self, operation: Operation) -> OperationRecord:
        facts, disturbances, sets = self.history.at(operation.start), self._disturbances(operation), operation.fan_sets
        (before, after), course = self._states(operation), self._course(operation)
        result, prediction = self._judged(operation, before, after), None
        samples = samples_around(
            operation, [each for lot in self._lot_facts.lots for each in lot.samples], disturbances
        )
        sampled_t = estimated_t = None
        if course and operation.fans == "pile":  # the headspace's air does not cross the grain
            sampled_t, prediction = water_loss_t(facts.tonnes, *samples), course.prediction
            estimated_t = prediction.water_loss_t.value if prediction and prediction.water_loss_t else None
            result.missing += [] if prediction else [Reason.of("no_prediction")]
        airflow = airflow_m3_h(facts, sets[0]) if len(sets) == 1 else None
        return OperationRecord(
            **dict(result),
            id=operation.id,
            warehouse_id=self.id,
            start=operation.start,
            end=operation.end,
            modes=operation.modes,
            fans=sets,
            runs=self.run_lines(operation),
            facts=facts,
            airflow_m3_h=airflow,
            airflow_m3_h_t=rounded(airflow / facts.tonnes, 3) if airflow and facts.tonnes else None,
            power_kw=power_kw(facts, sets[0]) if len(sets) == 1 else None,
            before=before,
            after=after,
            air=course and course.air,
            sample_before=samples[0],
            sample_after=samples[1],
            water_loss_t=estimated_t if sampled_t is None else sampled_t,
            water_from="samples" if sampled_t is not None else None if estimated_t is None else "estimate",
            prediction=prediction,
        )

    def accounts(self, since: datetime = EARLIEST, until: datetime = LATEST) -> list[LotAccount]:
        """Of the lots that were in store between the two moments, with the operations that began between them."""
        accounts = []
        for lot in self._lot_facts.lots:
            first, last = max(since, lot.loading.start if lot.loading else since), min(until, lot.until)
            if first <= (last := min(last, lot.unloaded or last)):
                operations = [self.record(each) for each in self.operations if first <= each.start <= last]
                accounts.append(account(self.id, lot, operations, self.history, self._lot_facts.remarks, first, last))
        return accounts

    def store_fresh_figures(self, *, wait: bool = True) -> None:
        """Once the snapshot is closed."""
        if self.figures.fresh:
            with self._depot.store.write(wait=wait) as connection:
                if input_revision(connection, self.id, lock=True) == self.revision:  # or a scan may have come since
                    save_figures(connection, self.id, self.figures.fresh.values())

    def _judged(self, operation: Operation, before: GrainState | None, after: GrainState | None) -> Result:
        result = judge(operation, self.history, before, after, self._disturbances(operation), self.now)
        result.missing += self._lot_facts.remarks(operation.start)
        return result

    def _states(self, operation: Operation) -> tuple[GrainState | None, GrainState | None]:
        after = self.figures.state_after(operation.end, self.now) if operation.end else None
        return self.figures.state_before(operation.start), after

    def _course(self, operation: Operation) -> Course | None:
        if operation.end is None or operation.end > self.now:
            return None
        known = b"".join(ENTRY.dump_json(entry) for entry in self.log if start_of(entry) <= operation.start)
        return self.figures.course(operation, f"{self.history.at(operation.start)!r} {known!r}")

    def _disturbances(self, operation: Operation) -> list[Disturbance]:
        found = []
        for entry in self.log:
            if isinstance(entry, Handling):
                found.append(Disturbance("grain_moved", entry.start, reach(self._depot, entry, self.now)))
            elif isinstance(entry, EquipmentRun) and entry.kind == "chilling":
                found.append(Disturbance("chilled_too", entry.start, reach(self._depot, entry, self.now)))
        others = (each for each in self.operations if each is not operation and each.fans == "pile")
        return found + [Disturbance("scans_shared", each.start, each.until) for each in others]


@contextmanager
def open_books(depot: Depot, warehouse_id: str) -> Iterator[Books]:
    """What had to be worked out is stored for the next reader, since there may be no worker to do that."""
    with depot.store.read() as connection:
        yield (books := Books(depot, connection, warehouse_id, datetime.now(UTC)))
    with suppress(UnavailableError):  # it is busy, or can only be read
        books.store_fresh_figures(wait=False)


def reach(depot: Depot, period: FanRun | EquipmentRun | Handling, now: datetime) -> datetime:
    """Its end. One that was never logged runs out, as in the advice."""
    return period.end or max(period.start, min(now, period.start + depot.settings.advice.max_fan_run_days * DAY))

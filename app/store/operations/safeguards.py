"""What a restore must not undo: that a key was revoked, and that a house is or was lately under gas."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from app.grain.log import GAS_LINGERS, SEALED, GasTest, LogEntry, Sealing, start_of
from app.store.log import SOURCE_AUTHOR, LogRecord, add_entry, load_log, withdraw
from app.store.pages import as_dicts
from app.store.readings.revisions import LATEST
from app.store.reported_states import Feed, State, load_states, save_states
from app.store.tables import api_keys, log_entries
from app.store.warehouses import register, warehouse_ids

AUTHOR = "restore"
OF_GAS = (*SEALED, "gas_test")


class _Kept(NamedTuple):
    record: LogRecord
    source_key: str | None
    reports: dict[datetime, State]  # its source's "on" and "off" since its start; the next "off" ends it only by these


@dataclass(frozen=True)
class Safeguards:
    revoked_keys: list[dict[str, Any]]
    gas: dict[str, list[_Kept]]  # by warehouse
    false_tests: dict[str, list[LogEntry]]  # passed, and then taken back

    @classmethod
    def of(cls, connection: sa.Connection, now: datetime) -> Self:
        revoked = as_dicts(connection.execute(api_keys.select().where(api_keys.c.revoked_at.is_not(None))))
        gas, false_tests = {}, {}
        for warehouse_id in warehouse_ids(connection):
            log = load_log(connection, warehouse_id, withdrawn=True, kinds=OF_GAS)
            standing = [record for record in log if not record.withdrawn_at]
            gas[warehouse_id] = [_with_source(connection, warehouse_id, each) for each in _of_gas(standing, now)]
            passed: list[LogEntry] = [each.entry for each in log if isinstance(each.entry, GasTest) and each.entry.safe]
            false_tests[warehouse_id] = [test for test in passed if all(each.entry != test for each in standing)]
        return cls(list(revoked), gas, false_tests)

    def put_back(self, connection: sa.Connection) -> list[str]:
        """Into the restored store. Returns the warehouses whose log had to be changed."""
        for key in self.revoked_keys:
            _revoke(connection, key)
        return [each for each in self.gas if self._put_gas_back(connection, each)]

    def _put_gas_back(self, connection: sa.Connection, warehouse_id: str) -> bool:
        """Only what tells of more gas than the backup does, since the restore may be meant to undo a false end."""
        log = load_log(connection, warehouse_id, kinds=OF_GAS)
        false_tests = [record for record in log if record.entry in self.false_tests[warehouse_id]]
        for record in false_tests:
            withdraw(connection, warehouse_id, record.id, AUTHOR)
        restored = [_Kept(record, _source_key(connection, record), {}) for record in log]
        lacking = [new for new in self.gas[warehouse_id] if not any(_covers(old, new) for old in restored)]
        restored = [old for old in restored if not any(_covers(old, new) for new in self.gas[warehouse_id])]
        for new in lacking:
            register(connection, warehouse_id)  # its scans may come again
            if replaced := next((old for old in restored if _is_outdated_by(old, new)), None):
                restored.remove(replaced)
            add_entry(
                connection,
                warehouse_id,
                new.record.entry,
                new.record.recorded_by,
                corrects_id=replaced.record.id if replaced else None,
                source_key=new.source_key,  # so that its source can still end it
                end_unconfirmed=new.record.end_unconfirmed,
            )
            save_states(connection, _feed(warehouse_id, new.record), new.reports)
        return bool(false_tests or lacking)


def _with_source(connection: sa.Connection, warehouse_id: str, record: LogRecord) -> _Kept:
    key = _source_key(connection, record)
    reports = load_states(connection, _feed(warehouse_id, record), start_of(record.entry)) if key else {}
    return _Kept(record, key, reports)


def _source_key(connection: sa.Connection, record: LogRecord) -> str | None:
    key: str | None = connection.scalar(sa.select(log_entries.c.source_key).filter_by(id=record.id))
    return key


def _feed(warehouse_id: str, record: LogRecord) -> Feed:
    return Feed(warehouse_id, record.recorded_by.removeprefix(SOURCE_AUTHOR), record.entry.kind)


def _revoke(connection: sa.Connection, key: dict[str, Any]) -> None:
    """One that the backup lacks is entered as revoked, since a later backup that has it may be restored next."""
    same = api_keys.c.sha256 == key["sha256"]
    connection.execute(api_keys.update().where(same).filter_by(revoked_at=None).values(revoked_at=key["revoked_at"]))
    if not connection.execute(api_keys.select().where(same | (api_keys.c.name == key["name"]))).first():
        connection.execute(api_keys.insert(), {name: value for name, value in key.items() if name != "id"})


def _of_gas(log: list[LogRecord], now: datetime) -> list[LogRecord]:
    """Sealings that are planned, go on or may linger, and a failed test that no later test or airing has outdated."""
    sealings = [record for record in log if isinstance(record.entry, Sealing)]
    cleared = [end for end in map(_gas_until, sealings) if end <= now]
    cleared += [record.entry.time for record in log if isinstance(record.entry, GasTest) and record.entry.safe]
    failed = [record for record in log if _is_failed_test(record.entry, max(cleared, default=None))]
    return [record for record in sealings if _gas_until(record) > now - 2 * GAS_LINGERS] + failed


def _is_failed_test(entry: LogEntry, since: datetime | None) -> bool:
    return isinstance(entry, GasTest) and not entry.safe and entry.time >= (since or entry.time)


def _gas_until(record: LogRecord) -> datetime:
    end = record.entry.end if isinstance(record.entry, Sealing) and not record.end_unconfirmed else None
    return end or LATEST


def _covers(old: _Kept, new: _Kept) -> bool:
    """A source may end its own record at the next pull, so that covers no other's, and no end that was only planned."""
    before, after = old.record, new.record
    if not _same_sealing(before, after):
        return before.entry == after.entry
    if old.source_key and (old.source_key != new.source_key or after.end_unconfirmed):
        return old.source_key == new.source_key and before.end_unconfirmed and before.entry == after.entry
    return _gas_until(before) >= _gas_until(after)


def _is_outdated_by(old: _Kept, new: _Kept) -> bool:
    may_correct = new.source_key in (None, old.source_key)
    return may_correct and _same_sealing(old.record, new.record) and _gas_until(old.record) <= _gas_until(new.record)


def _same_sealing(one: LogRecord, other: LogRecord) -> bool:
    return isinstance(one.entry, Sealing) and isinstance(other.entry, Sealing) and one.entry.start == other.entry.start

"""What a restore must not undo: that a key was revoked, and that a house is or was lately under gas."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import sqlalchemy as sa

from app.grain.log import GAS_LINGERS, GasTest, LogEntry, Sealing
from app.store.log import LogRecord, add_entry, load_log, withdraw
from app.store.pages import as_dicts
from app.store.readings.revisions import LATEST
from app.store.tables import api_keys, log_entries
from app.store.warehouses import register, warehouse_ids

AUTHOR = "restore"


@dataclass(frozen=True)
class Safeguards:
    revoked_keys: list[dict[str, Any]]
    logs: dict[str, list[LogRecord]]  # by warehouse, with the withdrawn records
    source_keys: dict[int, str | None]  # by record

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        revoked = as_dicts(connection.execute(api_keys.select().where(api_keys.c.revoked_at.is_not(None))))
        logs = {each: load_log(connection, each, withdrawn=True) for each in warehouse_ids(connection)}
        rows = connection.execute(sa.select(log_entries.c.id, log_entries.c.source_key))
        return cls(list(revoked), logs, {row.id: row.source_key for row in rows})

    def put_back(self, connection: sa.Connection, now: datetime) -> list[str]:
        """Into the restored store. Returns the warehouses whose log had to be changed."""
        for key in self.revoked_keys:
            _revoke(connection, key)
        return [each for each in self.logs if self._put_gas_back(connection, each, now)]

    def _put_gas_back(self, connection: sa.Connection, warehouse_id: str, now: datetime) -> bool:
        """Only what tells of more gas than the backup does, since the restore may be meant to undo a false end."""
        log, restored = self.logs[warehouse_id], load_log(connection, warehouse_id)
        standing = [record for record in log if not record.withdrawn_at]
        taken_back = [record.entry for record in log if isinstance(record.entry, GasTest) and record.entry.safe]
        taken_back = [test for test in taken_back if all(record.entry != test for record in standing)]
        false_tests = [record for record in restored if record.entry in taken_back]
        for record in false_tests:
            withdraw(connection, warehouse_id, record.id, AUTHOR)
        lacking = [record for record in _of_gas(standing, now) if not any(_covers(old, record) for old in restored)]
        shorter = {old.entry.start: old.id for old in restored if isinstance(old.entry, Sealing)}
        for record in lacking:
            register(connection, warehouse_id)  # its scans may come again
            add_entry(
                connection,
                warehouse_id,
                record.entry,
                record.recorded_by,
                corrects_id=shorter.pop(record.entry.start, None) if isinstance(record.entry, Sealing) else None,
                source_key=self.source_keys[record.id],  # so that its source can still end it
                end_unconfirmed=record.end_unconfirmed,
            )
        return bool(false_tests or lacking)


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


def _covers(old: LogRecord, new: LogRecord) -> bool:
    if isinstance(old.entry, Sealing) and isinstance(new.entry, Sealing):
        return old.entry.start == new.entry.start and _gas_until(old) >= _gas_until(new)
    return old.entry == new.entry

"""Cancelling an upload by its id. tests/dashboard/test_upload_cancel.py has each stage, in a browser."""

import pytest
import sqlalchemy as sa

from app.service.intake import imports, long_imports
from app.store import tables

CONTENT = "仓号,时间,行,列,层,粮温\n1号仓,2025-05-01 14:00,1,1,1,20.5\n".encode()


def test_a_cancel_may_overtake_its_upload_or_come_too_late(depot, api):
    client = api("operator")
    assert client.delete("/imports/1").status_code == 204
    assert client.post("/imports?upload_id=1", content=CONTENT).json()["code"] == "upload_cancelled"
    assert client.post("/imports?upload_id=2", content=b"").status_code == 422
    assert client.post("/imports?upload_id=3&dry_run=true", content=CONTENT).is_success
    assert [client.delete(f"/imports/{each}").status_code for each in "123"] == [204] * 3
    assert depot.warehouses() == []
    assert client.post("/imports?upload_id=4", content=CONTENT).is_success
    assert client.delete("/imports/4").json()["code"] == "too_late_to_cancel"
    assert client.post("/imports?upload_id=4", content=CONTENT).json()["code"] == "upload_id_taken"


@pytest.mark.parametrize(
    ("short_rows", "module", "step"),
    [(1000, imports, "save_reported_log"), (0, imports, "save_reported_log"), (0, long_imports, "save_scans")],
    ids=["before a short commit", "before a long commit", "while staging"],
)
def test_what_was_written_before_the_cancel_is_gone(depot, store_kind, api, monkeypatch, short_rows, module, step):
    client, write = api("operator"), getattr(module, step)

    def write_and_cancel(*arguments, **options):
        client.app.state.uploads.cancel("key:operator", "1")
        return write(*arguments, **options)

    monkeypatch.setattr(long_imports, "SHORT_ROWS", short_rows)
    monkeypatch.setattr(module, step, write_and_cancel)
    assert client.post("/imports?upload_id=1", content=CONTENT).json()["code"] == "upload_cancelled"
    with depot.store.read() as connection:
        written = (tables.scans, tables.warehouses, tables.pending_imports)
        assert [connection.scalar(sa.select(sa.func.count()).select_from(table)) for table in written] == [0, 0, 0]

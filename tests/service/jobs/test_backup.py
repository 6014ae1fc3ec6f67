import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from app.advice.gas import gas_in
from app.errors import ConflictError, InputError
from app.grain.log import GasTest, MoistureSample, Sealing
from app.service.depot import Depot
from app.service.jobs import backup
from app.service.settings import Settings
from app.service.situations import load_situation
from app.store.log import add_entry, load_log, withdraw
from app.store.operations.keys import create_key, find_key, revoke_key
from app.store.operations.sessions import end_session, find_session, open_session
from app.store.source_log import SourceLog
from app.store.tables import log_entries, metadata
from tests.houses import DAY, NOON, add_house, this_hour
from tests.lived_in import live_in


def contents(depot):
    with depot.store.read() as connection:
        return {
            name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
        }


def test_a_backup_restores_whole_from_sqlite_into_mysql_and_back(depot, networks, mysql_server):
    version = live_in(depot, networks)
    original = contents(depot)
    assert {name for name, rows in original.items() if not rows} == {"pending_imports"}
    stores = [mysql_server.url(mysql_server.new_database()), None]
    source = depot
    for number, url in enumerate(stores):
        backup.write_backup(source, Path("backup.zip"))
        source = Depot.open(Settings(data_dir=Path(f"data-{number}"), database_url=url))
        restored = backup.restore_backup(source, Path("backup.zip"))
        assert (restored.warehouses, restored.saved_before) == (["一号仓"], None)
        assert contents(source) == original
        assert source.model_path(version).read_bytes() == depot.model_path(version).read_bytes()
    assert Path("backup.zip").stat().st_mode & 0o077 == 0


def test_restoring_over_data_must_be_asked_for_and_saves_it_first(depot, store_kind, granair):
    add_house(depot, "old", NOON)
    granair("backup", "old.zip")
    add_house(depot, "new", NOON)
    assert "--replace" in granair("restore", "old.zip", fails=True)
    with depot.store.lock("worker"):
        assert "stop it first" in granair("restore", "old.zip", "--replace", fails=True)
    saved = granair("restore", "old.zip", "--replace").split()[-1].rstrip(".")
    assert depot.warehouses() == ["old"]
    granair("restore", saved, "--replace")
    assert depot.warehouses() == ["new", "old"]


@pytest.mark.parametrize("damage", ["cut", "flipped", "hollow", "text"])
def test_a_damaged_backup_changes_nothing(depot, damage):
    add_house(depot, "a", NOON)
    path, before = Path("backup.zip"), contents(depot)
    backup.write_backup(depot, path)
    whole = path.read_bytes()
    path.write_bytes({"cut": whole[:-200], "flipped": whole[:900] + bytes(8) + whole[908:]}.get(damage, b"text"))
    if damage == "hollow":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("granair.db", "")
    with pytest.raises(InputError, match="nothing was changed"):
        backup.restore_backup(depot, path, replace=True)
    assert contents(depot) == before


def test_a_backup_never_overwrites_another_kind_of_file(depot):
    with pytest.raises(ConflictError):
        backup.write_backup(depot, Path("granair-data/granair.db"))


def test_a_backup_is_of_one_moment_while_others_write(depot, store_kind, monkeypatch):
    add_house(depot, "a", NOON)
    copy_store = backup.copy_store

    def copy_while_writing(source, target):
        source.exec_driver_sql("SELECT * FROM warehouses").all()
        add_house(depot, "b", NOON)
        copy_store(source, target)

    monkeypatch.setattr(backup, "copy_store", copy_while_writing)
    assert backup.write_backup(depot, Path("backup.zip")) == ["a"]


def test_daily_backups_rotate_and_leave_other_files_alone(depot):
    add_house(depot, "a", NOON, days=2)
    backup.write_backup(depot, depot.backup_folder / "mine.zip")
    start = datetime(2025, 1, 1, tzinfo=UTC)
    for half_days in range(20):
        if backup.backup_is_due(depot, now := start + half_days * DAY / 2):
            backup.write_scheduled_backup(depot, now)
    assert list(backup.scheduled_backups(depot)) == [start + days * DAY for days in range(3, 10)]
    assert len(list(depot.backup_folder.iterdir())) == 8


def test_a_backup_from_the_wrong_folder_leaves_the_good_one(depot, granair, monkeypatch):
    add_house(depot, "a", NOON)
    for _ in range(2):
        granair("backup", "good.zip")
    good = Path("good.zip").read_bytes()
    monkeypatch.setenv("GRANAIR_DATA_DIR", "elsewhere")
    assert "no warehouses" in granair("backup", "good.zip", fails=True)
    add_house(Depot.open(), "b", NOON)
    assert "holds warehouse 'a'" in granair("backup", "good.zip", fails=True)
    assert Path("good.zip").read_bytes() == good


def test_forgetting_removes_one_warehouses_readings_but_not_what_the_keeper_entered(
    depot, store_kind, networks, granair
):
    live_in(depot, networks)
    add_house(depot, "other", NOON, days=3)
    before = contents(depot)
    saved = granair("warehouse", "forget", "一号仓").split()[-1].rstrip(".")
    after = contents(depot)
    assert [len(after[name]) for name in ("scans", "forecasts", "trigger_events", "advice", "alerts")] == [
        3,
        0,
        0,
        0,
        0,
    ]
    assert (after["facts"], after["log_entries"]) == (before["facts"], before["log_entries"])
    granair("warehouse", "forget", "一号仓", "--entirely")
    assert depot.warehouses() == ["other"]
    granair("restore", saved, "--replace")
    assert contents(depot)["scans"] == before["scans"]


def test_a_restore_brings_back_no_revoked_key_and_no_ended_session(depot, store_kind, granair):
    add_house(depot, "a", NOON, days=2)
    granair("backup", "keyless.zip")
    with depot.store.write() as connection:
        lost, kept = create_key(connection, "lost", "admin"), create_key(connection, "kept", "viewer")
        token = open_session(connection, "kept")
    granair("backup", "keys.zip")
    with depot.store.write() as connection:
        revoke_key(connection, "lost")
        end_session(connection, token)
    for file, working in (("keys.zip", "kept (viewer)"), ("keyless.zip", "none"), ("keys.zip", "kept (viewer)")):
        assert f"Keys that work now: {working}." in granair("restore", file, "--replace")
        with depot.store.read() as connection:
            assert (find_key(connection, lost), find_session(connection, token)) == (None, None)
            assert bool(find_key(connection, kept)) == (file == "keys.zip")


def gas_codes(depot, warehouse_id):
    with depot.store.read() as connection:
        return [each.code for each in gas_in(load_situation(depot, connection, warehouse_id, this_hour())).warnings]


def test_a_restore_opens_no_house_that_was_known_to_be_under_gas(depot, store_kind, granair):
    now = this_hour()
    going_on = Sealing(kind="fumigation", start=now - 5 * DAY)
    ended = going_on.model_copy(update={"end": now - 2 * DAY})
    for name in ("sealed", "prolonged", "failed", "untested", "falsely-ended", "long-aired"):
        add_house(depot, name, now, days=2)
    with depot.store.write() as connection:
        too_short = add_entry(connection, "prolonged", ended, "keeper")
        still_on = add_entry(connection, "falsely-ended", going_on, "keeper")
        add_entry(connection, "untested", ended, "keeper")
        passed = add_entry(connection, "untested", GasTest(time=now - DAY, safe=True), "keeper")
    granair("backup", "old.zip")
    with depot.store.write() as connection:
        add_entry(connection, "sealed", going_on, "keeper")
        add_entry(connection, "prolonged", going_on, "keeper", corrects_id=too_short.id)
        add_entry(connection, "failed", GasTest(time=now - DAY, safe=False), "keeper")
        withdraw(connection, "untested", passed.id, "keeper")
        add_entry(connection, "falsely-ended", ended, "keeper", corrects_id=still_on.id)
        add_entry(connection, "long-aired", GasTest(time=now - 95 * DAY, safe=False), "keeper")
        add_entry(connection, "long-aired", Sealing(kind="fumigation", start=now - 99 * DAY, end=now - 90 * DAY), "k")
        SourceLog(connection, "new", "plant", "fumigation").put_periods({going_on.start: None})
    assert "kept for: failed, new, prolonged, sealed, untested." in granair("restore", "old.zip", "--replace")
    assert {name: gas_codes(depot, name) for name in depot.warehouses()} == {
        **{name: ["fumigation"] for name in ("sealed", "prolonged", "falsely-ended", "new")},
        "failed": ["gas_test_failed"],
        "untested": ["gas_may_linger"],
        "long-aired": [],
    }
    with depot.store.write() as connection:
        SourceLog(connection, "new", "plant", "fumigation").put_periods({ended.start: ended.end})
        assert [record.entry for record in load_log(connection, "new")] == [ended]
        assert [record.entry for record in load_log(connection, "prolonged")] == [going_on]


def plant(connection):
    return SourceLog(connection, "a", "plant", "fumigation")


@pytest.mark.parametrize("doubt", ["keeper", "plan"])
def test_after_a_restore_a_source_ends_no_sealing_that_was_known_to_go_on(depot, granair, doubt):
    now = this_hour()
    start, end = now - 20 * DAY, now - 15 * DAY
    add_house(depot, "a", now, days=2)
    with depot.store.write() as connection:
        plant(connection).put_periods({start: None})
    granair("backup", "old.zip")
    with depot.store.write() as connection:
        plant(connection).put_periods({start: end})
        [ended] = load_log(connection, "a")
        if doubt == "keeper":
            add_entry(connection, "a", Sealing(kind="fumigation", start=start), "keeper", corrects_id=ended.id)
        else:  # the end was still to come when it arrived
            connection.execute(log_entries.update().filter_by(id=ended.id).values(end_unconfirmed=True))
    sealed = gas_codes(depot, "a")
    granair("restore", "old.zip", "--replace")
    with depot.store.write() as connection:
        plant(connection).put_periods({start: end})
    assert gas_codes(depot, "a") == sealed != []


def test_a_source_of_on_and_off_can_end_a_sealing_that_a_restore_kept(depot, granair):
    now = this_hour()
    add_house(depot, "a", now, days=2)
    granair("backup", "old.zip")
    with depot.store.write() as connection:
        plant(connection).put_states({now - 5 * DAY: "on"})
    granair("restore", "old.zip", "--replace")
    with depot.store.write() as connection:
        plant(connection).put_states({now - DAY: "off"})
        assert [(each.entry.start, each.entry.end) for each in load_log(connection, "a")] == [
            (now - 5 * DAY, now - DAY)
        ]


@pytest.mark.parametrize(
    ("stored", "refusal"),
    [('{"kind": "moisture"}', None), ('{"kind": "fumigation"}', "record of gas"), ('{"kin', "cannot be copied")],
)
def test_restoring_over_a_damaged_log(depot, granair, stored, refusal):
    add_house(depot, "a", NOON, days=2)
    granair("backup", "old.zip")
    with depot.store.write() as connection:
        add_entry(connection, "a", MoistureSample(time=NOON, moisture_pct=12), "keeper")
        connection.exec_driver_sql("UPDATE log_entries SET entry = ?", (stored,))
    said = granair("restore", "old.zip", "--replace", fails=bool(refusal))
    assert all(words in said for words in ((refusal, "restore into an empty one") if refusal else ("Restored 1",)))
    with depot.store.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM log_entries").scalar() == bool(refusal)


def test_a_restore_leaves_a_sources_sealing_beside_the_keepers_own(depot, granair):
    now = this_hour()
    add_house(depot, "a", now, days=2)
    with depot.store.write() as connection:
        plant(connection).put_periods({now - DAY: None})
    granair("backup", "old.zip")
    with depot.store.write() as connection:
        add_entry(connection, "a", Sealing(kind="fumigation", start=now - DAY), "keeper")
    granair("restore", "old.zip", "--replace")
    with depot.store.read() as connection:
        assert [each.recorded_by for each in load_log(connection, "a")] == ["source:plant", "keeper"]

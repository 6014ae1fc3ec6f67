"""A silo whose tables change. Each sensor always reads a value of its own, so one that moves shows."""

from pathlib import Path

import numpy as np
import pytest

from app.errors import InputError
from app.service.intake.imports import import_paths, import_records
from app.service.intake.pull import pull_sources
from app.service.layouts import change_layout
from app.service.reports.readings_export import export_readings
from app.sources.settings import ReadOptions
from app.store.operations.forgetting import forget
from tests.sources.depot_database import DepotDatabase
from tests.sources.samples import layout_of, stored, stored_log

HOUSE = "1号仓"
LENGTHS, RINGS, ALL = (6, 4, 4, 4, 3, 3, 3, 3), (1, 2, 2, 2, 3, 3, 3, 3), range(1, 9)
SILO = np.array([[10 + n + s / 10 if s <= LENGTHS[n - 1] else np.nan for s in range(1, 7)] for n in ALL], np.float32)
LABELS = {
    "K": lambda n: {"ring": RINGS[n - 1], "cable": f"K{n:02}"},
    "K alone": lambda n: {"cable": f"K{n:02}"},
    "halves": lambda n: {"cable": f"{'AB'[n > 4]}{(n - 1) % 4 + 1}"},
    "outwards": lambda n: {"ring": RINGS[n - 1], "cable": n},
    "within rings": lambda n: {"ring": RINGS[n - 1], "cable": n - RINGS.index(RINGS[n - 1])},
    "worded rings": lambda n: LABELS["within rings"](n) | {"ring": ("中心", "内圈", "外圈")[RINGS[n - 1] - 1]},
    "numbers": lambda n: {"cable": n},
    "ids": lambda n: {"cable": 9000 + n},
    "other ids": lambda n: {"cable": 9100 + n},
    "L": lambda n: {"ring": RINGS[n - 1], "cable": f"L{n:02}"},
    "L in other rings": lambda n: {"ring": RINGS[n - 1] + 3, "cable": f"L{n:02}"},
}


def table(days, labels="K", cables=ALL, *, bottom=False, without=()):
    return [
        {"warehouse": HOUSE, "time": f"2024-06-{day:02} 09:00", **LABELS[labels](n)}
        | {"sensor": LENGTHS[n - 1] + 1 - s if bottom else s, "temperature": 10 + n + s / 10}
        for day in days
        for n in cables
        for s in range(1, LENGTHS[n - 1] + 1)
        if (n, s) not in without
    ]


def push(depot, records, **options):
    return import_records(depot, records, ReadOptions(**options))


def push_from_bottom(depot, days, labels="K", cables=ALL, without=(), **options):
    return push(depot, table(days, labels, cables, bottom=True, without=without), layers_from="bottom", **options)


def assert_in_place(depot, days, expected=SILO):
    values_c = stored(depot).temperatures_c[:, 0]
    assert values_c.shape == (days, *expected.shape)
    read = ~np.isnan(values_c)
    assert read.any((1, 2)).all()
    np.testing.assert_array_equal(values_c[read], np.broadcast_to(expected, values_c.shape)[read])


def edit(depot, **cables):
    changes = [{"row": 1, "column": int(column[1:]), **change} for column, change in cables.items()]
    change_layout(depot, HOUSE, {"cables": changes}, "Li")


def names(depot):
    return [cable.name for cable in layout_of(depot).cables]


@pytest.mark.parametrize("labels", ["K", "ids", "within rings"])
def test_each_cable_is_turned_over_by_its_own_length(depot, labels):
    push_from_bottom(depot, [1, 2, 3], labels, without=[(3, 4)])
    push_from_bottom(depot, range(4, 8), labels, cables=ALL[1:])
    push_from_bottom(depot, [8], labels, without=[(1, 1), (1, 2), (3, 1), (5, 1)])
    assert_in_place(depot, 8)


def test_a_length_may_come_from_readings_that_counted_from_the_top(depot):
    push(depot, table([1]))
    push_from_bottom(depot, [2], without=[(1, 1), (2, 1)])
    assert_in_place(depot, 2)


def test_stated_lengths_are_used_and_remembered(depot):
    with pytest.raises(InputError, match="a length for each cable"):
        push_from_bottom(depot, [1], cable_lengths="6,4")
    report = push_from_bottom(depot, [1], without=[(2, 1)], cable_lengths=LENGTHS)
    assert not any("not used" in note for note in report.notes)
    push_from_bottom(depot, [2], cables=[2, 3], cable_lengths=LENGTHS)
    push_from_bottom(depot, [3])
    assert_in_place(depot, 3)


def test_a_cable_that_turns_out_longer_is_refused_until_its_length_is_stated(depot):
    push_from_bottom(depot, [1], without=[(2, 1)])
    with pytest.raises(InputError, match=r"'K02' has a sensor 4 from the bottom, but 3 .*`sensors`.*--cable-lengths"):
        push_from_bottom(depot, [2])
    edit(depot, c2={"sensors": 4})
    assert any("earlier readings of K02" in note for note in push_from_bottom(depot, [2]).notes)
    np.testing.assert_array_equal(stored(depot).temperatures_c[-1, 0], SILO)


def test_a_stray_sensor_does_not_lengthen_its_cable(depot):
    records = table([1, 2], bottom=True)
    with pytest.raises(InputError, match="'K01' has a sensor 40"):
        push(depot, [*records, records[0] | {"sensor": 40}], layers_from="bottom")


def test_numbered_cables_of_a_flat_house_stay_level_without_the_longest(depot):
    push_from_bottom(depot, [1], "numbers")
    push_from_bottom(depot, [2], "numbers", cables=ALL[1:])
    assert_in_place(depot, 2, np.array([np.roll(cable, 6 - n) for cable, n in zip(SILO, LENGTHS, strict=True)]))


@pytest.mark.parametrize(("by_cable", "lengths"), [(True, None), (True, LENGTHS), (False, LENGTHS)])
def test_sensors_across_from_the_bottom(depot, by_cable, lengths):
    upwards = [[float(value) for value in cable[:n][::-1]] for cable, n in zip(SILO, LENGTHS, strict=True)]
    rows = (
        [({"cable": f"K{n}"}, values) for n, values in enumerate(upwards)] if by_cable else [({}, np.hstack(upwards))]
    )
    scan = {"warehouse": HOUSE, "time": "2024-06-01 09:00"}
    records = [scan | cable | {f"S{n}": float(x) for n, x in enumerate(values, 1)} for cable, values in rows]
    push(depot, records, layers_from="bottom", cable_lengths=lengths)
    np.testing.assert_array_equal(stored(depot).temperatures_c[0, 0], SILO)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("K", "outwards", "{cable}"),
        ("ids", "other ids", "{cable}"),
        ("numbers", "ids", "{cable}"),
        ("within rings", "outwards", "{cable}"),
        ("outwards", "within rings", "{ring}-{cable}"),
    ],
)
def test_changed_labels_are_refused_until_the_cables_are_named_so(depot, old, new, name):
    with pytest.raises(InputError, match="import the earlier readings alone"):
        push(depot, table([1, 2], old) + table([3], new))
    push(depot, table([1, 2], old))
    with pytest.raises(InputError, match=r"the labels may have changed.*name the cables in its layout"):
        push(depot, table([3], new))
    edit(depot, **{f"c{n}": {"name": name.format(**LABELS[new](n))} for n in ALL})
    push(depot, table([3], new))
    push(depot, table([4], new, cables=[3]))
    assert_in_place(depot, 4)


def test_changed_labels_of_another_style_are_refused_for_old_days_and_in_parts(depot):
    push(depot, table([1, 2]))
    for records in (table([1, 2], "outwards"), table([3], "outwards", [2, 3])):
        with pytest.raises(InputError, match="the labels may have changed"):
            push(depot, records)


@pytest.mark.parametrize(("old", "new"), [("K", "L"), ("K", "L in other rings"), ("ids", "other ids")])
@pytest.mark.parametrize(
    ("days", "cables"), [([4, 5, 6], ALL), ([5], ALL), (range(1, 10), ALL), ([5], [2, 3]), ([5, 6], [2])]
)
def test_stored_readings_under_other_labels_are_refused_until_the_cables_are_named_so(depot, old, new, days, cables):
    push(depot, table([4, 5, 6], old))
    with pytest.raises(InputError, match="the labels may have changed"):
        push(depot, table(days, new, cables))
    assert_in_place(depot, 3)
    edit(depot, **{f"c{n}": {"name": str(LABELS[new](n)["cable"])} for n in cables})
    push(depot, table(days, new, cables))
    assert_in_place(depot, len({4, 5, 6, *days}))


def test_stored_readings_are_recognised_upside_down_and_with_corrections(depot):
    push(depot, table([1, 2]))
    records = table([1, 2], "L", bottom=True)
    records[0]["temperature"] += 1
    with pytest.raises(InputError, match="the labels may have changed"):
        push(depot, records, layers_from="bottom")


@pytest.mark.parametrize("days", [[1, 2], [8]])
def test_other_labels_on_old_days_that_have_no_scans_are_refused(depot, days):
    push(depot, table([5, 12]))
    with pytest.raises(InputError, match="the labels may have changed"):
        push(depot, table(days, "L"))


@pytest.mark.parametrize("labels", ["K", "K alone", "halves", "ids", "within rings"])
def test_a_silo_may_come_in_parts(depot, labels):
    push(depot, table([1, 2], labels, ALL[:4]))
    push(depot, table([1, 2, 3], labels, ALL[4:]))
    assert_in_place(depot, 3)


def test_even_grain_in_whole_degrees_does_not_pass_for_repeated_cables(depot):
    field_c = (12 + 0.4 * np.arange(6) + np.random.default_rng(0).normal(0, 0.3, (16, 6))).round()
    records = [
        {"warehouse": HOUSE, "time": f"2024-06-0{day} 09:00", "cable": f"K{cable + 1:02}", "sensor": sensor + 1}
        | {"temperature": value_c}
        for (cable, sensor), value_c in np.ndenumerate(field_c)
        for day in (1, 2, 3)
    ]
    half = len(records) // 2
    push(depot, records[:half])
    push(depot, records[half:])
    with pytest.raises(InputError, match="the labels may have changed"):
        push(depot, [each | {"cable": each["cable"].replace("K", "L")} for each in records])


def test_further_cables_come_together_with_the_others(depot):
    push(depot, table([1, 2], "ids", ALL[:4]))
    with pytest.raises(InputError, match="import them together"):
        push(depot, table([3], "ids", ALL[4:]))
    push(depot, table([3, 4], "ids"))
    assert_in_place(depot, 4)


def test_a_source_whose_labels_change_still_reports_gas(depot, mysql_server):
    database = DepotDatabase(mysql_server)
    columns = "warehouse TEXT, time DATETIME, ring INT, cable TEXT, sensor INT, temperature FLOAT, fumigation INT"
    database.create("silo", columns, [[*row.values(), 0] for row in table([1, 2])])
    depot = database.connect(depot, silo={"table": "silo"})
    pull_sources(depot)
    database.insert("silo", [[*row.values(), 1] for row in table([3], "outwards")])
    pull_sources(depot)
    database.connection.close()
    assert_in_place(depot, 2)
    assert [(each.entry.kind, each.entry.end) for each in stored_log(depot)] == [("fumigation", None)]


@pytest.mark.parametrize(("reordered", "listed"), [(False, range(1, 9)), (True, (8, 7, 5, 4, 3, 2, 1, 6))])
def test_a_late_cable_is_listed_between_its_neighbours(depot, reordered, listed):
    push(depot, table([1], cables=[1, 2, 3, 4, 5, 7, 8]))
    if reordered:
        edit(depot, **{f"c{n}": {} for n in range(7, 0, -1)})
    push(depot, table([2]))
    assert names(depot) == [f"K0{n}" for n in listed]
    assert_in_place(depot, 2, SILO[[0, 1, 2, 3, 4, 6, 7, 5]])


@pytest.mark.parametrize("labels", ["K", "K alone", "worded rings", "ids"])
def test_an_export_keeps_the_label_of_a_renamed_cable(depot, labels):
    push(depot, table([1], labels))
    edit(depot, c3={"name": "East"})
    layout = layout_of(depot)
    export_readings(depot, HOUSE, Path("out.csv"))
    with depot.store.write() as connection:
        forget(connection, HOUSE, entirely=True)
    import_paths(depot, [Path("out.csv")], ReadOptions())
    push(depot, table([2], labels))
    assert layout_of(depot) == layout
    assert_in_place(depot, 2)


def test_numbers_stay_positions_after_an_export_in_which_a_cable_has_a_label(depot):
    records = table([1, 2], "numbers", ALL[:7]) + table([1, 2], "K alone", [8])
    push(depot, records[: len(table([1], cables=ALL[:7]))])
    push(depot, records)
    export_readings(depot, HOUSE, Path("out.csv"))
    with depot.store.write() as connection:
        forget(connection, HOUSE, entirely=True)
    import_paths(depot, [Path("out.csv")], ReadOptions())
    push(depot, table([3], "numbers", ALL[:7]) + table([3], "K alone", [8]))
    assert_in_place(depot, 3)


def test_an_export_is_refused_where_its_cables_have_other_places(depot):
    push(depot, table([1]))
    export_readings(depot, HOUSE, Path("out.csv"))
    push(depot, table([1], cables=ALL[1:]), warehouse="other")
    with pytest.raises(InputError, match="import the export first"):
        import_paths(depot, [Path("out.csv")], ReadOptions(warehouse="other"))


@pytest.mark.parametrize(
    ("place", "options", "shape"),
    [
        (lambda n: {"row": n % 2 + 1, "column": n // 2 + 1, "ring": 1}, {}, "flat"),
        (lambda n: {"cable": n + 1, "ring": 1}, {"grid": "2x2x1"}, "flat"),
        (lambda n: {"row": n % 2 + 1, "column": n // 2 + 1, "ring": n % 2 + 1}, {}, "round"),
        (lambda n: {"cable": f"K{n}", "ring": 1}, {}, "round"),
    ],
)
def test_one_ring_beside_a_grid_makes_no_silo(depot, place, options, shape):
    point = {"warehouse": HOUSE, "time": "2024-06-01 09:00", "layer": 1, "temperature": 12}
    push(depot, [point | place(n) for n in range(4)], **options)
    assert layout_of(depot).shape == shape

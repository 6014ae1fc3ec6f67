import re
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from app.api.body_limit import BodyLimit
from app.service.views import readings_pages
from tests.houses import NOON, add_house
from tests.sources.samples import FIELD, TIMES, assert_is_the_house, in_point_order, packed, stored

SCANS = [{"time": TIMES[n], "temperatures_c": FIELD[n].tolist()} for n in (0, 1)]
HOUSE = "/warehouses/1号仓"


def test_pushing_scans_twice_changes_nothing(depot, store_kind, api):
    counts = [api("operator").post(f"{HOUSE}/readings", json=SCANS).json()["warehouses"][0]["scans"] for _ in range(2)]
    assert counts == [{"new": 2, "corrected": 0, "unchanged": 0}, {"new": 0, "corrected": 0, "unchanged": 2}]
    assert_is_the_house(stored(depot))
    page = api("viewer").get(f"{HOUSE}/readings", params={"limit": 1}).json()
    assert (page["total"], page["next_offset"]) == (2, 1)
    assert page["items"][0]["time"] == "2024-06-14T14:00:00+08:00"
    assert page["items"][0]["temperatures_c"] == FIELD[1].tolist()
    assert api("viewer").get(f"{HOUSE}/readings", params={"until": "2024-06-13"}).json()["total"] == 1
    assert api("viewer").get(f"{HOUSE}/readings?offset=9").json() == {"items": [], "total": 2, "next_offset": None}


def test_rejected_values_keep_their_reason_across_a_change_of_grid(api, monkeypatch):
    scans = [{"time": f"2024-06-{day:02} 14:00", "temperatures_c": [[[20 + day / 10, 15]] * 4]} for day in range(1, 6)]
    scans[1]["temperatures_c"] = [[[-127, None], [20.2, 15], [20.2, 15], [20.2, 15, 14]]]
    scans += [{"time": f"2024-06-{day:02} 14:00", "temperatures_c": [[[day, 14, 500]] * 2] * 2} for day in range(6, 10)]
    api().post(f"{HOUSE}/readings", json=scans)
    items = api().get(f"{HOUSE}/readings").json()["items"]
    assert [len(item["rejected"]) for item in items] == [4, 4, 4, 4, 0, 0, 0, 2, 0]
    assert items[7]["rejected"] == [
        {"row": 1, "column": 1, "layer": 1, "value_c": -127, "reason": "fault_code"},
        {"row": 1, "column": 4, "layer": 3, "value_c": 14, "reason": "outside_grid"},
    ]
    monkeypatch.setattr(readings_pages, "PAGE_POINTS", 20)
    assert api().get(f"{HOUSE}/readings").json()["next_offset"] == 2


@pytest.mark.parametrize("path", ["readings", "air"])
def test_a_page_is_a_part_of_the_whole_list(depot, api, path):
    add_house(depot, "a", NOON)
    for limits in ({}, {"since": "2025-02-27"}, {"until": "2025-02-28"}):
        whole = api().get(f"/warehouses/a/{path}", params={"limit": 1000, **limits}).json()
        assert whole["items"]
        for offset, limit in ((0, 1), (0, 5), (3, 2), (5, 1), (0, 100), (999, 1)):
            page = api().get(f"/warehouses/a/{path}", params={"offset": offset, "limit": limit, **limits}).json()
            assert (page["items"], page["total"]) == (whole["items"][offset : offset + limit], whole["total"])


def test_air(api):
    readings = [{"time": "2024-06-13T06:00:00Z", "outside_temperature": 21.5, "outside_humidity": 999}]
    assert api().post(f"{HOUSE}/air", json=readings).json()["warehouses"][0]["air"]["new"] == 1
    (item,) = api().get(f"{HOUSE}/air").json()["items"]
    assert (item["time"], item["outside_temperature"]) == ("2024-06-13T14:00:00+08:00", 21.5)
    assert (item["inside_temperature"], item["rejected"]) == (None, ["outside_humidity"])


def test_a_frozen_air_station_is_rejected_on_every_page(api):
    start = datetime(2024, 6, 1)
    times = [str(start + timedelta(hours=hour)) for hour in range(400)]
    air = [{"time": time, "outside_temperature": 10 + min(n, 50) % 3} for n, time in enumerate(times)]
    api().post(f"{HOUSE}/readings", json=SCANS)
    api().post(f"{HOUSE}/air", json=air)
    for offset in (0, 150):
        items = api().get(f"{HOUSE}/air", params={"offset": offset}).json()["items"]
        assert [item["rejected"] for item in items] == [["outside_temperature"]] * 100


def test_platform_records(depot, api):
    records = [{"hwdm": "1号仓", "jcsj": TIMES[n], "lswdzjh": packed(FIELD[n])} for n in (0, 1)]
    refused = api().post("/records", json=[records[0], {**records[1], "lswdzjh": "1,2"}])
    assert (refused.status_code, depot.warehouses()) == (422, [])
    assert "record 2" in refused.json()["detail"]
    assert [api().post("/records", json=body).status_code for body in (records[0], records)] == [200, 200]
    assert_is_the_house(stored(depot))


def test_upload(depot, api):
    rows = [["仓号", "批次", *range(24)], *(["1号仓", TIMES[n], *in_point_order(FIELD[n])] for n in (0, 1))]
    body = "\n".join(",".join(map(str, row)) for row in rows).encode("gb18030")
    options = {"grid": "2x3x4", "column": "time=批次"}
    refused = api().post("/imports", content=body, params={"name": "六月.csv"})
    assert refused.json()["detail"].startswith("六月.csv: no time column")
    assert api().post("/imports", content=body, params={**options, "dry_run": True}).json()["dry_run"]
    assert depot.warehouses() == []
    assert api().post("/imports", content=body, params=options).json()["warehouses"][0]["readings"] == 48
    assert_is_the_house(stored(depot))


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (f"{HOUSE}/readings", b'[{"time": "soon", "temperatures_c": [[[1]]]}]'),
        (f"{HOUSE}/readings", b'[{"time": "2024-06-13", "temperatures_c": [[[NaN]]]}]'),
        (f"{HOUSE}/readings", b'[{"time": "2024-06-13", "temperatures_c": []}]'),
        (f"{HOUSE}/air", b'[{"time": "2199-01-01", "outside_temperature": 1}]'),
        (f"{HOUSE}/air", b'[{"time": "\\ud800", "outside_temperature": 1}]'),
        ("/warehouses/%20/air", b'[{"time": "2024-06-13", "outside_temperature": 1}]'),
        ("/records", b"[{}]"),
        ("/records", b'{"hwdm": "\\ud800", "jcsj": "2024-06-13", "lswdzjh": "1,1,1,1"}'),
        ("/imports?grid=2x3", b"x"),
        *(
            ("/imports", body)
            for body in (b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b'[{"a": ', b"[" * 9999)
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_is_explained_and_a_viewer_cannot_push(depot, api, path, body):
    assert api().post(path, content=body, headers={"content-type": "application/json"}).status_code == 422
    assert api("viewer").post(path, content=body).status_code == 403
    assert depot.warehouses() == []


@pytest.mark.parametrize("path", ["/records", "/imports"])
@pytest.mark.parametrize("chunked", [False, True])
def test_body_limit(api, path, chunked):
    client = TestClient(BodyLimit(api().app, max_bytes=100), base_url=str(api().base_url), headers=api().headers)
    response = client.post(path, content=iter([b" " * 60] * 2) if chunked else b" " * 120)
    assert (response.status_code, response.headers["content-type"]) == (413, "application/problem+json")
    assert client.post(path, content=b" " * 100).status_code == 422


def test_scans_that_span_too_large_a_grid_together_are_refused(depot, api):
    wide, long = (
        {"time": f"2024-06-1{day} 14:00", "temperatures_c": [[[15] * 4] * columns] * rows}
        for day, (rows, columns) in enumerate([(500, 4), (4, 500)])
    )
    together = api().post(f"{HOUSE}/readings", json=[wide, long])
    assert (together.status_code, depot.warehouses()) == (413, [])
    assert "would span 500x500x4" in together.json()["detail"]
    apart = [wide, long, long | {"time": wide["time"]}]
    assert [api().post(f"{HOUSE}/readings", json=[scan]).status_code for scan in apart] == [200, 413, 413]
    assert api().get(f"{HOUSE}/readings").json()["total"] == 1


def scans_of(cables, days=(1,)):
    return [{"time": f"2024-06-{day:02} 14:00", "temperatures_c": cables(day)} for day in days]


AHEAD = (datetime.now(UTC) + timedelta(hours=5)).isoformat()
ADVISED = {
    "fault": ("readings", scans_of(lambda _: [[[-9999] * 2, [7777] * 2] + [[5555] * 2] * 3]), "leave such values out"),
    "air fault": ("air", [{"time": TIMES[0], "outside_temperature": 20, "outside_humidity": 0.5}], "leave such"),
    "date": ("air", [{"time": "01/02/2024 10:00", "outside_temperature": 5}], "write it as 2025-05-01"),
    "zone": ("air", [{"time": AHEAD, "outside_temperature": 5}], "with its offset"),
    "layers": ("readings", scans_of(lambda day: [[[15, 15 + day % 2]] * 4], range(1, 9)), "the top layer first"),
    "ragged": ("readings", scans_of(lambda _: [[[15, 15]] * 4] + [[[]] * 4] * 2), '"new":1'),
}


@pytest.mark.parametrize(("path", "body", "advice"), ADVISED.values(), ids=ADVISED)
def test_a_push_is_told_of_no_option_that_it_does_not_take(api, path, body, advice):
    answer = api("operator").post(f"{HOUSE}/{path}", json=body).text
    assert advice in answer
    assert set(re.findall(r"(\w+)=", answer)) <= {"grain_unit", "grain_scale", "humidity_scale"}


def test_a_pushed_forecast_is_not_told_of_fault_values(api):
    hours = [{"time": AHEAD, "outside_temperature": 20, "outside_humidity": 0.5}]
    detail = api("operator").post("/weather", json=hours).json()["detail"]
    assert detail.endswith("give humidity_scale=100; if 0.5 means a fault, leave such values out")

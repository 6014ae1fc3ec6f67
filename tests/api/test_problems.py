"""Refusals and notes have codes, and sentences in the request's language."""

import re

import pytest
from fastapi.testclient import TestClient

from app.api import uploads
from app.api.application import create_app
from app.service.depot import Depot
from app.service.intake.facts import change_facts
from tests.processes import new_key

CHINESE = {"Accept-Language": "zh"}
AMBIGUOUS = "仓号,时间,行,列,层,粮温\n1号仓,01/05/2025 14:00,1,1,1,20.5\n".encode()
SAMPLE = {"kind": "moisture", "time": "2025-05-01T08:00:00Z", "moisture_pct": 12}
RUN = {"kind": "fan_run", "start": "2025-05-02T08:00:00Z"}


@pytest.mark.parametrize("small_bytes", [1000, 10], ids=["thread", "child"])
def test_a_refusal_names_its_options(api, monkeypatch, small_bytes):
    monkeypatch.setattr(uploads, "SMALL_REQUEST_BYTES", small_bytes)
    problem = api().post("/imports?name=a.csv", content=AMBIGUOUS, headers=CHINESE).json()
    assert (problem["code"], problem["options"]) == ("date_ambiguous", ["date_order"])
    assert problem["values"]["where"] == ["a.csv", {"code": "line", "values": {"unit": "line", "number": 2}}]
    assert re.fullmatch("a.csv：第 2 行：日期有两种读法.*date_order=dmy 或 date_order=mdy", problem["detail"])


def test_notes_are_english_unless_chinese_is_asked_for(api):
    content = AMBIGUOUS.replace("粮温".encode(), "粮温,备注".encode())
    english, chinese = (api().post("/imports?date_order=dmy", content=content, headers=h).json() for h in ({}, CHINESE))
    assert english["notes"] == ["the upload: left the columns 备注"]
    assert chinese["notes"] == ["上传的文件：未读取这些列：备注"]
    values = {"columns": ["备注"], "where": ["the upload"]}
    assert (
        english["coded_notes"] == chinese["coded_notes"] == [{"code": "columns_left", "values": values, "options": []}]
    )


@pytest.mark.parametrize(
    ("method", "path", "body", "code"),
    [
        ("GET", "/warehouses/b/advice", None, "no_such_warehouse"),
        ("GET", "/nothing", None, "no_such_route"),
        ("GET", "/warehouses/a/advice", None, "no_run_yet"),
        ("GET", "/warehouses/a/air?since=昨天", None, "no_time"),
        ("GET", "/warehouses?limit=0", None, "invalid"),
        ("DELETE", "/warehouses/a/log/7", None, "no_such_record"),
        ("POST", "/warehouses/a/log", SAMPLE | {"time": "2190-01-01T00:00:00Z"}, "entry_in_future"),
        ("POST", "/warehouses/a/log", SAMPLE | {"time": "昨天", "moisture_pct": 99}, "invalid"),
        ("POST", "/warehouses/a/log", RUN | {"end": SAMPLE["time"]}, "invalid"),
        ("PATCH", "/warehouses/a", {"cooling_stages": "2-30:8", "house_code": "1", "harvest_year": 2020.5}, "invalid"),
        ("PATCH", "/warehouses/a/layout", {"rings": [3]}, "rings_miscounted"),
        ("POST", "/imports?grid=3&zone=火星", None, "invalid"),
        ("POST", "/imports", None, "file_empty"),
    ],
)
def test_a_keeper_reads_no_english(depot, method, path, body, code):
    change_facts(depot, "a", {}, "Li", create=True)
    browser = TestClient(create_app(depot), base_url="http://testserver/api/v1", headers=CHINESE)
    session = browser.post("/session", headers={"Authorization": f"Bearer {new_key(depot, 'Li')}"}).json()
    problem = browser.request(method, path, json=body, headers={"X-CSRF-Token": session["csrf_token"]}).json()
    said = " ".join([problem["detail"], *problem.get("fields", {}).values()]).replace("Asia/Shanghai", "")
    assert (problem["code"], re.findall("[A-Za-z]{2,}", said)) == (code, [])


def test_failures_outside_the_routes_speak_chinese_too(depot, monkeypatch):
    client = TestClient(create_app(depot), headers=CHINESE, raise_server_exceptions=False)
    keyed = {"Authorization": f"Bearer {new_key(depot, 'Li')}"}
    monkeypatch.setattr(Depot, "warehouses", lambda *_: 1 / 0)
    answers = [
        client.get("/api/v1/warehouses/a/advice", headers=keyed),
        client.get("/api/v1/warehouses"),
        client.post("/api/v1/imports", headers={"Content-Length": "99000000"}),
        client.post("/api/v1/imports", headers={"Content-Length": "99000000", **keyed}),
    ]
    assert [(each.status_code, each.json()["detail"]) for each in answers] == [
        (500, "发生意外错误，原因见服务日志"),
        (401, "请以 'Authorization: Bearer KEY' 的形式发送有效的密钥"),
        (413, "一次最多可发送 64 MB；请拆分后分批发送"),
        (413, "一次最多可发送 64 MB；请拆分后分批发送，或使用 granair import"),
    ]

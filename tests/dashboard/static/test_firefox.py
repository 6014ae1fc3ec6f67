"""One walk through the main pages in Firefox. The other tests look closely, in Chromium."""

from contextlib import closing

import pytest

from app.service.intake.entries import read_log
from app.store.operations.keys import create_key
from tests.dashboard.static.firefox import ENTER, Firefox
from tests.dashboard.visits import installed
from tests.houses import add_house, this_hour


@pytest.fixture
def firefox(served, tmp_path_factory):
    with closing(Firefox(installed("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox"))) as firefox:
        firefox.connect()
        yield firefox


def test_the_main_pages(firefox, served, depot, advise):
    add_house(depot, "a", this_hour())
    advise()
    with depot.store.write() as connection:
        key = create_key(connection, "Li", "operator")
    firefox.open(served)
    firefox.press("[name=key]", keys=key + ENTER)
    firefox.press("a.button", "全库通风计划")
    firefox.find(".lane i")
    firefox.press("a.button", "台账")
    firefox.press(".houses a")
    firefox.find(".operations")

    firefox.press("a.brand")
    firefox.press("a.house", "开机通风")
    for card in ("temperature", "variance", "demand", "priority", "history"):
        firefox.find(f".{card} .chart")
        firefox.find(f".{card} .chart .main-svg")
    firefox.find(".cloud")
    firefox.find(".cloud :is(canvas, .empty)")  # a machine without a screen may have no WebGL

    firefox.press("button", "登记水分")  # last, since pages are built anew for a while after a change
    firefox.press("[name=moisture_pct]", keys="１２。５" + ENTER)
    firefox.find(".log li", "12.5")
    assert [record.entry.moisture_pct for record in read_log(depot, "a")] == [12.5]

    firefox.open(f"{served}api/v1/warehouses/a/report?language=zh")
    firefox.find("h1", "粮情日报")
    assert not firefox.faults

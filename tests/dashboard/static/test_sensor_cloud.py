"""The 3-D card, under a mouse, under a finger and without WebGL."""

import pytest
import time_machine
from playwright.sync_api import expect

from tests.dashboard.visits import drawn, refresh
from tests.houses import HOUR, NOON, readings, store_house
from tests.rescans import rescan

# Through plotly.js's own matrices, since a canvas has no elements to aim at.
ON_SCREEN = """(chart, [row, column, layer]) => {
  const { glplot: { cameraParams: { model, view, projection } }, dataScale } = chart._fullLayout.scene._scene;
  let point = [...[column, row, layer].map((value, axis) => value * dataScale[axis]), 1];
  for (const matrix of [model, view, projection])
    point = point.map((_, i) => point.reduce((sum, value, k) => sum + matrix[4 * k + i] * value, 0));
  const { left, top, width, height } = chart.querySelector("canvas").getBoundingClientRect();
  return [left + (width * (1 + point[0] / point[3])) / 2, top + (height * (1 - point[1] / point[3])) / 2];
}"""
MARKED = """places => {
  const rings = document.querySelector(".cloud .chart").data?.slice(1);
  return JSON.stringify(rings?.map((ring) => ring.customdata)) === places;
}"""
EYE = "chart => Object.values(chart._fullLayout.scene._scene.getCamera().eye)"


@pytest.fixture(autouse=True)  # so that the page closes before the clock returns, and its session expires
def scans(depot, advise):
    with time_machine.travel(NOON + 8 * HOUR):
        scans, air = readings(NOON, days=10, grid=(2, 2, 2))
        scans.temperatures_c[:, 1, 0, 0] += 2
        store_house(depot, "a", scans, air)
        advise()
        yield scans


def cloud_in_view(page, marked):
    chart = drawn(page, ".cloud")
    page.wait_for_function(MARKED, arg=marked)
    page.wait_for_function("() => !document.querySelector('.cloud .chart')._promises.length")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return chart


@pytest.mark.parametrize("pointer", ["mouse", "finger"])
def test_a_sensor_is_chosen_and_the_view_outlasts_a_new_scan(site, depot, scans, pointer):
    page = site.visit("viewer", "a", viewport={"width": 800, "height": 500}, has_touch=pointer == "finger")
    for card in (".temperature", ".variance", ".demand", ".priority", ".history"):
        drawn(page, card)  # or they would move the pile under the pointer
    chart = cloud_in_view(page, "[[[2,1,1]],[]]")
    opening, (x, y) = chart.evaluate(EYE), chart.evaluate(ON_SCREEN, [1, 2, 2])
    if pointer == "mouse":
        page.mouse.move(x, y)
        expect(chart.locator("canvas").first).to_have_css("cursor", "pointer")
        page.mouse.down()
        page.mouse.move(x - 30, y, steps=2)
        page.mouse.up()
    else:
        screen = page.context.new_cdp_session(page)
        for kind, shifts in (("Start", [0]), ("Move", [20]), ("Move", [30]), ("End", [])):
            points = [{"x": x - shift, "y": y} for shift in shifts]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("() => document.querySelector('.cloud .chart').layout.scene.camera.eye.x !== 0.8")
    cloud_in_view(page, "[[[2,1,1]],[]]")  # a drag chooses nothing

    (page.mouse.click if pointer == "mouse" else page.touchscreen.tap)(*chart.evaluate(ON_SCREEN, [1, 2, 2]))
    for name, number in (("Row", "1"), ("Column", "2"), ("Layer", "2")):
        expect(page.locator(".history").get_by_role("combobox", name=name)).to_have_value(number)
    turned = cloud_in_view(page, "[[[2,1,1]],[[1,2,2]]]").evaluate(EYE)
    assert turned != pytest.approx(opening, abs=0.05)

    rescan(depot, scans, NOON + 5 * HOUR, {(1, 0, 0): 22.6, (0, 0, 1): 23.5})
    refresh(page)
    expect(page.locator(".day b")).to_have_text("2025-03-01 19:00")
    assert cloud_in_view(page, "[[[1,1,2]],[[1,2,2]]]").evaluate(EYE) == pytest.approx(turned, abs=0.001)


def test_a_browser_that_refuses_webgl_is_told_so_in_its_language(site):
    page = site.visit("viewer", "a", "zh")
    page.evaluate("""() => {
      const real = HTMLCanvasElement.prototype.getContext;
      HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
        return kind.includes("webgl") ? null : real.call(this, kind, ...rest);
      };
    }""")
    page.locator(".cloud").scroll_into_view_if_needed()
    expect(page.locator(".cloud .empty")).to_contain_text("浏览器")
    expect(page.locator(".cloud .chart")).to_have_count(0)

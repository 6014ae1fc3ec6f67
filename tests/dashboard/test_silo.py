"""A keeper turns a row of cables into a silo, and sees its plan and section."""

from playwright.sync_api import expect

from app.service.layouts import read_layout
from tests.dashboard.visits import PHONE, drawn, fits
from tests.silos import simulated_silo, store_silo

MARKUP = "<b>K&1"


def test_a_layout_is_drawn_before_it_is_saved(site, depot, advise):
    store_silo(depot, "a", simulated_silo(30), layout=None)
    advise()
    site.expected_failures.append(422)
    page = site.visit(house="a", viewport=PHONE)
    page.get_by_role("button", name="Cable layout").click()
    form = page.locator("dialog")

    def enter(label, text):
        form.get_by_label(label).fill(text)
        form.get_by_label(label).press("Enter")

    form.get_by_label("Shape").select_option("round")
    enter("Cables on each ring", "1, 4")
    expect(form.locator("div.problem")).to_have_text(
        "Cables on each ring: these hold 5 cables, and the warehouse has 11"
    )
    form.get_by_role("button", name="Save").click()
    enter("Cables on each ring", "1, 4, 6")
    enter("Name: R1 C1", MARKUP)
    expect(form.locator(".drawing .name").first).to_have_text(MARKUP)
    expect(form.locator(".drawing .name").last).to_have_text("3-6")
    assert read_layout(depot, "a").layout.shape == "flat"

    form.get_by_role("button", name="Save").click()
    expect(page.locator(".placed .drawing")).to_have_count(2)
    assert [cable.ring for cable in read_layout(depot, "a").layout.cables] == [1] + [2] * 4 + [3] * 6
    page.locator(".temperature").get_by_label("Cable").first.select_option(label=MARKUP)
    section = page.locator(".placed figure").last
    expect(section.locator(".cell")).to_have_count(8 + 9 + 10 + 9 + 8)
    expect(section.locator(".air")).to_have_count(2 + 3 + 4 + 3 + 2)
    section.get_by_role("button", name=f"Cable {MARKUP}, sensor 7").click()
    expect(page.locator(".placed figcaption b").first).to_have_text("Plan at level 7")
    expect(page.locator(".history select").last).to_have_value("7")
    drawn(page, ".history")
    assert fits(page)

"""Typing through a Chinese input method, which composes its text in the field before it commits it."""

from playwright.sync_api import expect

from app.service.intake.entries import read_log
from app.service.intake.facts import change_facts
from app.service.layouts import read_layout
from tests.dashboard.visits import refresh
from tests.houses import add_house, this_hour


class InputMethod:
    def __init__(self, page):
        self.page, self.session = page, page.context.new_cdp_session(page)

    def compose(self, text):
        end = len(text)
        self.session.send("Input.imeSetComposition", {"text": text, "selectionStart": end, "selectionEnd": end})

    def commit(self, text):
        self.session.send("Input.insertText", {"text": text})

    def type(self, field, text):
        field.clear()
        self.compose(text)
        self.commit(text)

    def press_its_keys(self):
        """They reach the page as ordinary keys do, but for their `isComposing`."""
        for key in ("Enter", "Escape"):
            self.page.keyboard.press(key)


def test_finding_a_warehouse(site, depot):
    for house, name in (("12", "东仓"), ("3", "西仓")):
        change_facts(depot, house, {"name": name}, "test", create=True)
    page = site.visit("viewer", language="zh")
    search, names, keyboard = page.get_by_role("searchbox"), page.locator("a.house b"), InputMethod(page)
    search.focus()
    keyboard.compose("dong")
    expect(names).to_have_count(2)
    change_facts(depot, "4", {"name": "南仓"}, "test", create=True)
    refresh(page)
    expect(names).to_have_count(3)
    keyboard.press_its_keys()
    expect(search).to_have_value("dong")
    keyboard.commit("东")
    expect(search).to_have_value("东")  # a broken composition would leave its letters behind
    expect(names).to_have_text(["东仓"])
    keyboard.type(search, "北")
    expect(names).to_have_count(0)
    keyboard.type(search, "３")
    expect(names).to_have_text(["西仓"])


def test_filling_in_a_form(site, depot, advise):
    add_house(depot, "a", this_hour(), days=10)
    advise()
    page = site.visit("operator", "a", "zh")
    page.get_by_role("button", name="登记水分").click()
    moisture, note, keyboard = page.locator("[name=moisture_pct]"), page.locator("[name=note]"), InputMethod(page)
    keyboard.type(moisture, "１２。５")
    note.focus()
    keyboard.compose("dong'ce")
    keyboard.press_its_keys()
    change_facts(depot, "a", {"name": "东仓"}, "test")
    refresh(page)
    expect(page.locator("h1")).to_have_text("东仓")
    assert not read_log(depot, "a")
    keyboard.commit("东侧")
    expect(moisture).to_have_value("12.5")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    assert [(each.entry.moisture_pct, each.entry.note) for each in read_log(depot, "a")] == [(12.5, "东侧")]

    hours = page.locator("[name=daily]")  # in the page itself, among the parts that a refresh builds anew
    hours.clear()
    keyboard.compose("６")
    change_facts(depot, "a", {"name": "西仓"}, "test")
    refresh(page)
    expect(page.locator("h1")).to_have_text("西仓")
    keyboard.commit("６。５")
    hours.blur()
    expect(hours).to_have_value("6.5")


def test_laying_out_cables(site, depot, advise):
    add_house(depot, "a", this_hour(), days=10, grid=(1, 5, 2))
    advise()
    page = site.visit("operator", "a")
    page.get_by_role("button", name="Cable layout").click()
    form, keyboard = page.locator("dialog"), InputMethod(page)
    form.get_by_label("Shape").select_option("round")
    keyboard.type(form.get_by_label("Cables on each ring"), "１，４")
    page.keyboard.press("Enter")
    expect(form.get_by_label("Ring: R1 C5")).to_have_value("2")
    for label, wrong, right in (("Diameter", "２４米", "２４。５"), ("Sensors: R1 C1", "两", "２")):
        keyboard.type(form.get_by_label(label), wrong)
        form.get_by_role("button", name="Save").click()
        expect(form.locator("div.problem")).to_have_text("This is not complete or not valid.")
        keyboard.type(form.get_by_label(label), right)
    form.get_by_role("button", name="Save").click()
    expect(page.locator(".placed .drawing")).to_have_count(2)
    layout = read_layout(depot, "a").layout
    assert (layout.diameter_m, layout.cables[0].sensors) == (24.5, 2)

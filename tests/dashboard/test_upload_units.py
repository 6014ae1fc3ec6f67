from playwright.sync_api import expect

from tests.sources.samples import stored, stored_air


def test_the_upload_form_states_the_units(site, depot):
    site.expected_failures.append(422)
    page = site.visit("operator", language="en")
    page.get_by_role("button", name="Upload a file").first.click()
    content = "仓号,时间,行,列,层,粮温,外温,外湿\n1号仓,2025-05-01 14:00,1,1,1,205,68,0.55\n"
    page.locator("[name=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()})
    upload = page.locator("dialog").get_by_role("button", name="Upload", exact=True)
    upload.click()
    expect(page.locator("dialog")).to_contain_text("“Grain temperatures are written in: Tenths of a degree”")
    for name, choice in {"grain_scale": "0.1", "air_unit": "F", "humidity_scale": "100"}.items():
        page.locator(f"dialog [name={name}]").select_option(choice)
    upload.click()
    expect(page.locator("dialog")).to_contain_text("Scans: 1 new")
    air = stored_air(depot)
    assert (stored(depot).temperatures_c.item(), air.outside_c[0], air.outside_rh_pct[0]) == (20.5, 20, 55)


def test_the_upload_form_offers_what_a_refusal_names(site, depot):
    site.expected_failures.append(422)
    page = site.visit("operator", language="en")
    page.get_by_role("button", name="Upload a file").first.click()
    content = "Силос,Время,t1,t2,t3\n1号仓,2025-05-01 14:00,11,12,13\n"
    page.locator("[name=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()})
    upload = page.locator("dialog").get_by_role("button", name="Upload", exact=True)
    for name, text in {"column": "warehouse=Силос; time=Время", "cable_lengths": "2,1"}.items():
        expect(page.locator(f"dialog [name={name}]")).to_be_hidden()
        upload.click()
        expect(page.locator(f"dialog [name={name}]")).to_have_attribute("aria-invalid", "true")
        expect(page.locator("dialog")).not_to_contain_text("--")
        page.locator(f"dialog [name={name}]").fill(text)
    upload.click()
    expect(page.locator("dialog")).to_contain_text("Scans: 1 new")
    assert stored(depot).temperatures_c[0, 0, :, 0].tolist() == [11, 13]

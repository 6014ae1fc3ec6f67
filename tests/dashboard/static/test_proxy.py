from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import expect


def test_the_cookie_is_secure_behind_a_tls_proxy_that_adds_no_header(site):
    page, cookies = site.browser.new_context().new_page(), []

    def pass_on(route):
        asked = route.request
        headers = {name: value for name, value in asked.headers.items() if name != "accept-encoding"}
        plain = Request(asked.url.replace("https:", "http:"), headers=headers, method=asked.method)
        with build_opener(ProxyHandler({})).open(plain) as answer:
            cookies.extend(answer.headers.get_all("Set-Cookie", []))
            route.fulfill(body=answer.read(), content_type=answer.headers["Content-Type"])

    page.route("**/*", pass_on)
    page.route("**/api/v1/warehouses*", lambda route: route.abort())
    page.goto(f"{site.url.replace('http:', 'https:')}#key={site.key('viewer')}")
    expect(page.locator("main .card")).to_be_visible()
    [cookie] = cookies
    assert "; Secure" in cookie

import html
import shutil

from playwright.sync_api import sync_playwright

from tests.support.serving import serving
from tests.support.wire import page

MARKUP = '<img src=x onerror="document.title=1">'
NOTICE = {
    "kind": "removal",
    "url": "stiri.test/a",
    "email": "ana@example.com",
    "good_faith": "on",
}


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_person_on_a_phone_finds_a_page_and_reports_it(cli, serve):
    path, shown = "/" + "long" * 60, html.escape(MARKUP)
    text = f"<p>The ferries leave at nine. {shown} {'x' * 120}</p>"
    site = serve({path: page(text, title=f"Ferry {shown}")})
    cli.crawl("codai_crawler", site.url + path)
    with serving(cli) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 320, "height": 640})
        complaints = []
        tab.on("console", lambda message: complaints.append(message.text))
        tab.goto(server.url)
        assert fits(tab)
        tab.get_by_role("searchbox").fill("frery")
        tab.keyboard.press("Enter")
        tab.get_by_role("link", name="ferry", exact=True).press("Enter")
        tab.locator("blockquote").wait_for()
        tab.get_by_role("searchbox").fill(f"when does the ferry leave {MARKUP}")
        with tab.expect_navigation():
            tab.keyboard.press("Enter")

        link = tab.get_by_role("link", name=f"Ferry {MARKUP}")
        assert link.get_attribute("href") == site.url + path
        assert MARKUP in tab.locator("blockquote").inner_text()
        assert tab.locator("mark").all_inner_texts()[:2] == ["ferries", "leave"]
        assert tab.locator("img").count() == 0 and fits(tab) and complaints == []

        tab.get_by_text("Filters").click()
        tab.get_by_label("Language").select_option("sv")
        assert fits(tab)
        tab.get_by_role("button", name="Search").click()
        tab.get_by_text("No page matches").wait_for()
        tab.go_back()

        tab.get_by_role("link", name="Report", exact=True).click()
        tab.get_by_label("Personal data about me").check()
        tab.get_by_label("What should we know?").fill(f"Mă numește.\n</textarea>{MARKUP}")
        tab.get_by_label("good faith").check()
        tab.get_by_role("button", name="Send request").click()
        tab.get_by_text("Give an e-mail address").wait_for()
        assert tab.locator("img").count() == 0 and fits(tab)
        tab.get_by_label("Your e-mail").fill("ana@example.com")
        tab.get_by_role("button", name="Send request").click()
        receipt = tab.locator("dl").inner_text()
        assert fits(tab)
        assert site.url + path in server.http.get("/", params={"q": "ferry"}).text

    [notice] = cli.run("notices", "--json").lines
    assert (notice["kind"], notice["url"]) == ("personal-data", site.url + path)
    assert notice["message"] == f"Mă numește.\n</textarea>{MARKUP}"
    assert notice["due_at"][:10] in receipt


def test_the_form_is_limited_for_each_client(cli):
    with serving(cli) as server:

        def send(headers=None, **changes):
            return server.http.post("/notice", data=NOTICE | changes, headers=headers)

        for wrong in ({"url": "javascript:alert(1)"}, {"kind": "x"}, {"message": "x" * 5001}):
            assert send(**wrong).status_code == 422
        assert send(message="x" * 200_000).status_code == 413
        assert send({"Origin": "https://other.example"}).status_code == 403
        assert server.http.get("/", params={"q": "a", "since": "soon"}).status_code == 422

        assert send(kind="illegal-content", email="", message="a\0b").status_code == 200
        claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(5)]
        answers = [send(claim, message="Sent again") for claim in claims]
        assert [answer.status_code for answer in answers] == [200] * 4 + [429]
        assert "Sent again" in answers[-1].text and "Retry-After" in answers[-1].headers
    assert [each["message"] for each in cli.run("notices", "--json").lines] == ["ab", "Sent again"]


def test_behind_a_named_proxy_each_visitor_has_a_limit_of_their_own(cli):
    visitors = [f"2001:db8::{number}" for number in range(6)] + ["2001:db8:1::1"]
    with serving(cli, "--proxy", "127.0.0.1") as server:
        answers = [
            server.http.post("/notice", data=NOTICE, headers={"X-Forwarded-For": visitor})
            for visitor in visitors
        ]
    assert [answer.status_code for answer in answers] == [200] * 5 + [429, 200]

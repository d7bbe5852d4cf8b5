import html

from kodybot.config import Config
from tests.support.library import Library, indexed
from tests.support.phone import fits, phone, tab_to
from tests.support.serving import serving
from tests.support.wire import page

MARKUP = '<img src=x onerror="document.title=1">'
NOTICE = {
    "kind": "removal",
    "url": "stiri.test/a",
    "email": "ana@example.com",
    "good_faith": "on",
}


def test_a_person_on_a_phone_finds_a_page_and_reports_it(cli, serve):
    path, shown = "/" + "long" * 60, html.escape(MARKUP)
    text = f"<p>The ferries leave at nine. {shown} {'x' * 120}</p>"
    site = serve({path: page(text, title=f"Ferry {shown}")})
    cli.crawl("codai_crawler", site.url + path)
    with serving(cli) as server, phone() as tab:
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
        for _ in range(6):
            assert tab.reload().status == 200 and tab.locator("dl").inner_text() == receipt
        assert site.url + path in server.http.get("/", params={"q": "ferry"}).text

    [notice] = cli.run("notices", "--json").lines
    assert (notice["kind"], notice["url"]) == ("personal-data", site.url + path)
    assert notice["message"] == f"Mă numește.\n</textarea>{MARKUP}"
    assert notice["due_at"][:10] in receipt


def test_the_form_is_limited_for_each_client(cli):
    with serving(cli) as server:

        def send(headers=None, **changes):
            return server.http.post(
                "/notice", data=NOTICE | changes, headers=headers, follow_redirects=True
            )

        for wrong in ({"url": "javascript:alert(1)"}, {"kind": "x"}, {"message": "x" * 5001}):
            assert send(**wrong).status_code == 422
        assert send(message="x" * 200_000).status_code == 413
        assert send({"Origin": "https://other.example"}).status_code == 403
        assert server.http.get("/", params={"q": "a", "since": "soon"}).status_code == 422

        assert send(kind="illegal-content", email="", message="a\0b").status_code == 200
        claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(5)]
        assert len({send(message="Sent again").text for _ in range(6)}) == 1
        answers = [send(claim, message=f"Number {n}") for n, claim in enumerate(claims[:4])]
        assert [answer.status_code for answer in answers] == [200] * 3 + [429]
        assert "Number 3" in answers[-1].text and "Retry-After" in answers[-1].headers
        assert send(message="Sent again").status_code == 200
        assert server.http.get("/notice/1").status_code == 404
    messages = [each["message"] for each in cli.run("notices", "--json").lines]
    assert messages == ["ab", "Sent again", "Number 0", "Number 1", "Number 2"]


def test_behind_a_named_proxy_each_visitor_has_a_limit_of_their_own(cli):
    visitors = [f"2001:db8::{number}" for number in range(6)] + ["2001:db8:1::1"]
    with serving(cli, "--proxy", "127.0.0.1") as server:
        answers = [
            server.http.post(
                "/notice", data=NOTICE | {"message": visitor}, headers={"X-Forwarded-For": visitor}
            )
            for visitor in visitors
        ]
    assert [answer.status_code for answer in answers] == [303] * 5 + [429, 303]


def search_for(tab, query):
    tab_to(tab, tab.get_by_role("searchbox"))
    tab.keyboard.press("Control+A")
    tab.keyboard.insert_text(query)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert fits(tab)


def follow(tab, name):
    tab_to(tab, tab.get_by_role("link", name=name, exact=True))
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert fits(tab)


def test_a_romanian_finds_a_page_by_any_form_of_a_word_and_by_its_date(cli, serve):
    answer = "Informațiile despre autorizație se dau la ghișeul 3, iar taxele se plătesc acolo."
    published = '<meta property="article:published_time" content="2026-03-15T00:30:00+02:00">'
    site = serve({"/": page(f"<h1>Urbanism</h1><p>{answer}</p>", "Urbanism", published, "ro")})
    other = serve({"/": page("<p>Podul se redeschide luni, iar taxele rămân.</p>", lang="ro")})
    cli.crawl("codai_crawler", site.url, other.url)
    with serving(cli) as server, phone("ro-RO") as tab:
        tab.goto(server.url)
        assert tab.locator("html").get_attribute("lang") == "ro"
        for form in (
            "informație",
            "informatie",
            "autorizațiilor",
            "autorizatiilor",
            "plătește",
            "plateste",
        ):
            search_for(tab, form)
            assert tab.locator(".results h2 a").first.get_attribute("href") == f"{site.url}/"
            assert answer in tab.locator("blockquote").first.inner_text()
            assert tab.locator("mark").count() == 1

        search_for(tab, "taxe")
        assert tab.locator(".results li").count() == 2
        year, month, day = tab.get_by_text("Publicat la").inner_text().split()[-1].split("-")
        tab_to(tab, tab.get_by_text("Filtre"))
        tab.keyboard.press("Enter")
        for label in ("De la", "Până la"):
            tab_to(tab, tab.get_by_label(label, exact=True))
            # A date field follows the browser's own language, which is English here.
            tab.keyboard.type(month + day + year)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        assert fits(tab) and "since=2026-03-15&until=2026-03-15" in tab.url
        shared = server.http.get(tab.url).text
        assert "Published 2026-03-15" in shared and other.url not in shared
        assert site.url not in server.http.get(tab.url.replace("-15", "-14")).text

        assert tab.goto(f"{server.url}/nope").status == 404
        assert tab.locator("h1").inner_text() == "Nu există nicio pagină la această adresă."
        follow(tab, "Înapoi la căutare")
        follow(tab, "Raportează sau elimină o pagină")
        assert tab.get_by_role("button").inner_text() == "Trimite cererea"


def test_every_result_is_on_one_page_and_errors_suit_who_asks(cli):
    urls = [f"https://s{n}.test/" for n in range(60)]
    Library(Config.load(cli.env)).put(
        *(indexed(url[8:], "pears " * (1 + n % 7)) for n, url in enumerate(urls))
    )
    with serving(cli) as server, phone() as tab:
        tab.goto(f"{server.url}/?q=pears&language=en")
        shown = []
        for number in range(6):
            if number:
                follow(tab, "Next")
            shown += tab.locator(".results h2 a").evaluate_all("all => all.map(a => a.href)")
        assert sorted(shown) == sorted(urls) and tab.get_by_text("Next").count() == 0
        follow(tab, "Previous")
        assert tab.url.endswith("?q=pears&language=en&page=5")
        assert "no more results" in server.http.get("/?q=pears&page=7").text

        listed, offset = [], 0
        while offset is not None:
            answer = server.http.get(
                "/search", params=dict(q="pears", limit=30, offset=offset)
            ).json()
            listed.append([result["url"] for result in answer["results"]])
            offset = answer["next_offset"]
        assert listed == [shown[:30], shown[30:]]

        browser = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
        wrong = {"/nope": 404, "/bots/x": 404, "/?page=x": 422, "/search": 422, "/results": 401}
        for path, status in wrong.items():
            for_person = server.http.get(path, headers=browser)
            assert for_person.status_code == status and 'href="/"' in for_person.text
            for accept in ("*/*", "application/json, text/html"):
                assert server.http.get(path, headers={"Accept": accept}).json()["detail"]
        refused = server.http.get("/", headers=browser | {"Host": "other.example"})
        assert refused.status_code == 421 and "<h1>" in refused.text

        asked = {
            "ro": "ro",
            "de, RO-md;q=0.5": "ro",
            "en;q=0.5,ro;q=0.9": "ro",
            "en-GB,ro;q=0.9": "en",
            "ro;q=0": "en",
            "../x;q=": "en",
        }
        for header, language in asked.items():
            refused = server.http.post("/notice", headers={"Accept-Language": header})
            assert f'<html lang="{language}">' in refused.text
            assert ("Alege la ce se referă" in refused.text) == (language == "ro")

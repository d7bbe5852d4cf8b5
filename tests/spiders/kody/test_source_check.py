from kodybot.demo.server import Answer, redirect, text_file
from tests.support.anthropic import Anthropic, error
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.wire import gaps, page, paths, requests

TASK = "kody_source_check"
SENTENCE = "Opret din virksomhed gratis på to minutter."
MENU = {
    "/1": "Vejret",
    "/2": "Kontakt",
    "/3": "For virksomheder",
    "/4": "Annoncering",
    "/intern": "Bliv partner",
    "/login": "Log ind for virksomheder",
}


def directory(serve, **routes):
    menu = "".join(f'<a href="{path}">{words}</a>' for path, words in MENU.items())
    return serve(
        {
            "/robots.txt": text_file("User-agent: *\nDisallow: /intern"),
            "/": page(f"<nav>{menu}</nav><p>MARKER</p>", "Firmakatalog"),
            "/3": page('<a href="/5">Opret profil</a>'),
            "/5": page(f"<p>Her står MARKER. {SENTENCE} Og MARKER igen.</p>", "Opret"),
            "*": page("MARKER"),
            **routes,
        }
    )


def source_in(done, site):
    [item] = [i for i in done.items if i["kind"] == "source" and i["url"].startswith(site.url)]
    return item


def test_it_reads_five_pages_after_a_link_check_and_then_rests_for_a_month(cli, serve):
    site = directory(serve)
    done = cli.crawl(TASK, f"{site.url}/vvs", options=DEBUG)
    item = source_in(done, site)
    assert requests(site) == [
        *("GET /robots.txt", "HEAD /", "HEAD /vvs"),
        *("GET /", "GET /vvs", "GET /4", "GET /3", "GET /5"),
    ]
    assert [seen.agent.split("; ")[1] for seen in site.seen] == ["linktjek)"] * 3 + [
        "kildetjek)"
    ] * 5
    assert min(gaps(site.seen)) >= 1
    assert (item["site_type"], item["way_in"]) == ("directory", "create a profile")
    assert (item["quote"], item["quote_url"]) == (SENTENCE, f"{site.url}/5")
    assert item["judged_by"] == "rules" and "ANTHROPIC_API_KEY" in item["reason"]
    assert "robots.txt" in done.by_path["/intern"]["reason"]
    assert_not_kept(cli, done)

    cli.run("audit")
    site.seen.clear()
    assert cli.crawl("kody_link_check", site.url).item["stored"]
    cli.move_clock(days=30)
    stored = cli.crawl(TASK, *(f"{site.url}/{n}" for n in range(7))).items
    assert [(each["stored"], each["quote"]) for each in stored] == [(True, SENTENCE)] * 7
    assert site.seen == []
    cli.run("block", f"{site.url}/5", "--bot", "kody")
    assert [name for name in cli.files_holding(SENTENCE) if "sqlite" in name] == []
    cli.move_clock(days=32)
    site.routes["/"] = page()
    assert not cli.crawl(TASK, site.url).item["stored"]


def test_the_models_answer_is_kept_but_not_a_quote_that_it_made_up(cli, serve):
    def judge(data):
        quote = data["pages"][0]["title"]
        answer = {"site_type": "blog", "way_in": "advertise", "how": "Buy a banner."}
        return error(529) if quote == "fail" else answer | {"quote": quote.replace("X", "MARKER")}

    service = Anthropic(cli, serve, judge)
    true, false, failing = (
        serve({"/": page(f"<p>MARKER. {SENTENCE}</p>", title)})
        for title in (SENTENCE.upper(), "Ring til X.", "fail")
    )
    done = cli.crawl(TASK, true.url, false.url, failing.url, options=DEBUG)
    true, false, failing = (source_in(done, site) for site in (true, false, failing))
    assert (true["judged_by"], true["site_type"], true["quote"]) == ("model", "blog", SENTENCE)
    assert false["quote"] is None and "not on the pages" in false["reason"]
    assert (failing["judged_by"], failing["quote"]) == ("rules", SENTENCE)
    assert "529" in failing["reason"] and all("MARKER" in each for each in service.prompts)
    assert_not_kept(cli, done)


def test_nothing_is_read_unless_both_pages_answer_inside_the_site(cli, serve):
    other = serve({"*": page()})
    sites = [
        serve({"/": page()}),
        serve({"/": Answer(status=500), "/a": page()}),
        serve({"/": page(), "/a": redirect(other.url)}),
    ]
    done = cli.crawl(TASK, *(f"{site.url}/a" for site in sites))
    assert [item["kind"] for item in done.items] == ["skipped"] * 3 and other.seen == []
    assert not any("kildetjek" in seen.agent for site in sites for seen in site.seen)


def test_processes_that_ask_at_once_read_the_site_once(cli, serve, database):
    site = serve({"/": page(SENTENCE)})
    runs = [cli.start_crawl(TASK, site.url) for _ in range(2)]
    assert sorted(run.wait().item["stored"] for run in runs) == [False, True]
    assert paths(site) == ["/robots.txt", "/", "/"]

import time
from email.utils import formatdate

from kodybot.demo.server import Answer, text_file
from kodybot.storage import pauses
from kodybot.storage.opening import open_state
from tests.support.wire import gaps, in_turn, page, paths

TASK = "todas_ranking_pages"
OK = Answer(page())


def busy(seconds, status=429):
    return Answer(status=status, headers={"Retry-After": str(seconds)})


def test_todasbot_waits_and_tries_once_more(cli, serve):
    def until_a_date(seen):
        dated.routes["/"] = OK
        return busy(formatdate(time.time() + 4, usegmt=True), 503)

    plain, always = serve({"/": in_turn(busy(3), OK)}), serve({"/": busy(2)})
    dated = serve({"/": until_a_date})
    done = cli.crawl(TASK, plain.url, dated.url, always.url)
    kinds = {item["url"].rstrip("/"): item["kind"] for item in done.items}
    assert kinds == {plain.url: "page", dated.url: "page", always.url: "skipped"}
    for site, wait in ((plain, 3), (dated, 3), (always, 2)):
        assert paths(site) == ["/robots.txt", "/", "/"]
        assert gaps(site.seen)[1] >= wait
    assert plain.seen[1].headers["Signature"] != plain.seen[2].headers["Signature"]


def test_there_is_no_second_try_without_a_usable_retry_after(cli, serve):
    answers = [
        Answer(status=429),
        Answer(status=503),
        busy(61),
        busy("soon"),
        busy(1, 403),
        Answer("Verifying your connection", 429, {"Retry-After": "1"}),
    ]
    sites = [serve({"/": in_turn(answer, OK), "/next": OK}) for answer in answers]
    done = cli.crawl(TASK, *(site.url + path for site in sites for path in ("/", "/next")))
    assert all(paths(site) == ["/robots.txt", "/", "/next"] for site in sites)
    assert all((item["kind"] == "page") == item["url"].endswith("next") for item in done.items)


def test_retry_after_applies_to_robots_txt(cli, serve):
    site = serve({"/robots.txt": in_turn(busy(2), text_file("User-agent: *\nDisallow: /"))})
    assert "Disallow" in cli.crawl(TASK, site.url).item["reason"]
    assert paths(site) == ["/robots.txt"] * 2 and gaps(site.seen)[0] >= 2


def test_while_it_waits_no_process_sends_anything_to_the_site(cli, serve, database):
    site = serve({"/busy": in_turn(busy(4), OK), "*": OK})
    others = cli.start_crawl(TASK, *(f"{site.url}/{n}" for n in range(7)))
    cli.crawl(TASK, f"{site.url}/busy")
    others.wait()
    assert gaps(site.seen)[paths(site).index("/busy")] >= 4
    assert paths(site).index("/busy") < paths(site).index("/6")


def test_the_nights_budget_is_shared_between_runs(cli, serve, database):
    site = serve({"/": busy(2)}, ip="127.0.0.7")
    with open_state(database).writing() as tx:
        tx.now -= 200
        pauses.pause(tx, [pauses.Pause("127.0.0.7", "TodasBot", 117)])
    cli.crawl(TASK, site.url)
    assert "120 s" in cli.crawl(TASK, site.url).item["reason"]
    assert paths(site) == ["/robots.txt", "/", "/", "/"]


def test_other_bots_never_try_again(cli, serve):
    site = serve({"/": in_turn(busy(1, 503), OK)})
    assert cli.crawl("kody_page", site.url).item["status"] == 503
    assert paths(site) == ["/robots.txt", "/"]

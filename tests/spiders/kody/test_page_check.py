import pytest

from kodybot.demo.server import redirect
from kodybot.errors import WrongCall
from spiders.kody.page_check.spider import PageArguments
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.wire import page, paths, requests

TASK = "kody_page_check"


def for_task(name):
    return ("-a", f"task={name}", *DEBUG)


def test_a_dead_link_is_asked_again_however_recently_it_was_asked(cli, serve):
    other = serve({"/alive": page()})
    dead, alive = f"{other.url}/dead", f"{other.url}/alive"
    text = f'<p>MARKER før. Se f.eks. <a href="{dead}">vores katalog</a> her. MARKER efter.</p>'
    site = serve({"/": page(f'{text}<a href="{alive}">MARKER</a>', "MARKER")})
    cli.crawl("kody_link_check", dead, alive)
    other.seen.clear()
    done = cli.crawl(TASK, site.url, options=for_task("dead-links"))
    [link] = done.item["links"]
    assert done.item["applies"] is True and (link["url"], link["status"]) == (dead, 404)
    assert (link["text"], link["sentence"]) == ("vores katalog", "Se f.eks. vores katalog her.")
    assert requests(other) == ["HEAD /dead", "GET /dead"]
    assert all(seen.agent.endswith("; sidetjek)") for seen in site.seen + other.seen)
    assert_not_kept(cli, done)

    other.routes["/dead"] = page()
    assert cli.crawl(TASK, site.url, options=for_task("dead-links")).item["applies"] is False
    assert paths(site).count("/") == 2


def test_only_the_text_in_question_is_kept_and_no_redirect_leaves_the_site(cli, serve):
    other = serve({"*": page()})
    head = '<meta name="description" content="MARKER">'
    same = page("<h1>MARKER</h1>", "Krus i stentøj", head)
    site = serve({"/a": same, "/b": same, "/away": redirect(other.url)})
    done = cli.crawl(TASK, *(site.url + path for path in site.routes), options=for_task("title"))
    items = done.by_path
    assert (items["/a"]["text"], items["/a"]["applies"]) == ("Krus i stentøj", False)
    assert items["/b"]["applies"] and "same as on" in items["/b"]["reason"]
    assert items["/away"]["kind"] == "skipped" and other.seen == []
    assert_not_kept(cli, done)


def test_without_arguments_each_customers_front_page_gets_every_task(cli, serve):
    other = serve({"/": page()})
    body = f'<h1>Krus</h1><img src="/a.png"><a href="/gone">Væk</a><a href="{other.url}">Ven</a>'
    site = serve({"/": page(f"{body}<p>MARKER</p>")})
    cli.run("sites", "add", site.url, "--bot", "kody")
    done = cli.crawl(TASK, options=DEBUG)
    assert {item["task"]: item["applies"] for item in done.items} == {
        **dict.fromkeys(("dead-links", "description", "alt-text"), True),
        **dict.fromkeys(("title", "headings"), False),
    }
    assert all(seen.agent.endswith("; linktjek)") for seen in other.seen)
    assert_not_kept(cli, done)
    cli.run("audit")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"url": " ".join(f"a.test/{n}" for n in range(11)), "task": "title"}, "10 pages at most"),
        ({"url": "a.test b.test", "task": "title"}, "one customer's site"),
        ({"url": "a.test"}, "task="),
        ({"url": "a.test", "task": "speed"}, "alt-text"),
    ],
)
def test_a_call_beyond_the_promise_is_refused(given, message):
    with pytest.raises(WrongCall, match=message):
        PageArguments.parse(TASK, given).addresses()

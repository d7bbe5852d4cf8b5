import threading
import time

import pytest

from kodybot.config import Config
from kodybot.demo.server import Answer, redirect, text_file
from kodybot.operations import removal
from kodybot.storage import blocks, results
from kodybot.storage.opening import open_state
from tests.support.wire import links, page, paths, wait_until


def found(cli, query):
    return sorted(line["url"].split("/", 3)[3] for line in cli.run("search", query, "--json").lines)


def test_a_blocked_page_leaves_the_index_and_the_files_and_stays_out(cli, serve, database):
    routes = {
        "/": links("/%C8%99tiri/?id=7", "/old", "/deleted", "/stays"),
        "/%C8%99tiri/": page("Ferry news about Zyxwvut Qponm.", title="Jihgfed"),
        "/old": redirect("/new"),
        "/new": page("Ferry gossip about Kjihgzz."),
        "/deleted": redirect("/"),
        "/stays": page("Ferry times."),
    }
    site = serve(routes, "news.test")
    cli.crawl("codai_crawler", site.url)
    assert cli.files_holding("Zyxwvut") or not database.database_url.startswith("sqlite")

    typed = f"HTTPS://WWW.News.test:{site.port}/știri?utm_source=mail&id=7#top"
    done = cli.run(
        "block", typed, site.url + "/old", site.url + "/deleted", "--bot", "codai-crawler"
    )
    assert "2 indexed pages" in done.out
    assert found(cli, "ferry") == ["stays"]
    for word in ("Zyxwvut", "Qponm", "Jihgfed", "Kjihgzz"):
        assert cli.files_holding(word) == ["items-0.jsonl"]

    site.seen.clear()
    named = [site.url + path for path in ("/știri/?id=7", "/new", "/")]
    again = cli.crawl("codai_crawler", *named).by_path
    assert "blocked" in again["/new"]["reason"] and paths(site) == ["/"]

    lifted = cli.run("block", site.url + "/old/", "--bot", "codai", "--lift", "--json").lines
    assert sorted(each["url"] for each in lifted) == [site.url + "/new", site.url + "/old"]
    assert cli.crawl("codai_crawler", site.url + "/new").by_path["/new"]["kind"] == "page"
    assert [each["scope"] for each in cli.run("block", "--json").lines] == ["page", "page"]


def test_a_page_is_blocked_together_with_its_copies_and_its_original(cli, serve):
    def twice(words):
        text = f"<p>{words * 40}</p>"
        return {"/": links("/a"), "/a": page(text + "<a href='/b'></a>"), "/b": page(text)}

    sites = [serve(twice("Ferry gossip. ")), serve(twice("Ferry rumours. "))]
    cli.crawl("codai_crawler", *(site.url for site in sites))
    assert found(cli, "ferry") == ["a", "a"]
    done = cli.run("block", sites[0].url + "/a", sites[1].url + "/b", "--bot", "codai", "--json")
    assert {each["url"] for each in done.lines} == {
        site.url + path for site in sites for path in ("/a", "/b")
    }
    assert found(cli, "ferry") == []


def test_a_site_block_takes_one_bots_results_and_images_and_leaves_the_ledger(cli, serve):
    def shop(word):
        images = {"/own.png": word, "/logo.png": "shared logo"}
        body = f"<p>{word} for sale</p>" + "".join(f'<img src="{path}">' for path in images)
        return {"/": page(body)} | {
            p: Answer(f"PNG {b}", type="image/png") for p, b in images.items()
        }

    site, other = serve(shop("Zyxwvut"), "www.shop.test"), serve(shop("Qponm"))
    site.routes["/robots.txt"] = text_file("User-agent: *\nDisallow: /hiddenfolder")
    mover = serve({"/": redirect(site.url + "/")})
    cli.crawl("kody_page", site.url, other.url, mover.url)
    (cli.folder / "items-0.jsonl").unlink()
    asked = len(site.seen)

    done = cli.run("block", "shop.test", "--bot", "KodyBot", "--site", "--note", "mail of 2 May")
    assert "Removed 2 results, 1 image" in done.out
    assert cli.files_holding("Zyxwvut") == cli.files_holding("hiddenfolder") == []
    assert len(cli.files_holding("Qponm")) == 2 and cli.files_holding("shared logo")
    assert len(cli.run("ledger", "shop.test", "--json").lines) == asked

    again = cli.crawl("kody_page", site.url, mover.url)
    assert ["blocked" in item["reason"] for item in again.items] == [True, True]
    assert len(site.seen) == asked
    assert cli.crawl("codai_fetch", site.url).item["kind"] == "page"
    assert "all of shop.test for kody (mail of 2 May)" in cli.run("block", "--list").out


def test_a_block_takes_hold_in_a_running_crawl(cli, serve, database):
    answer_now = threading.Event()

    def held(seen):
        answer_now.wait(60)
        return Answer(page("Zyxwvut in flight"))

    endless = serve({"*": lambda seen: Answer(page(f"Qponm <a href='/{seen.at}'>next</a>"))})
    waiting = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 10"), "/": page("Late")})
    slow = serve({"/": held})
    state = open_state(database)
    running = cli.start_crawl("codai_crawler", endless.url, waiting.url, slow.url)
    wait_until(lambda: "/" in paths(slow) and waiting.seen and len(endless.seen) > 2)

    asked = [blocks.Block.of("codai", each.url + "/", True) for each in (endless, waiting, slow)]
    blocked_at = time.monotonic()
    removal.block(database, state, asked)
    answer_now.set()
    done = running.wait()
    state.close()

    assert endless.seen[-1].at < blocked_at + 5
    assert paths(waiting) == ["/robots.txt"]
    assert [item["kind"] for item in done.items if item["url"] == slow.url + "/"] == ["skipped"]
    assert cli.files_holding("Zyxwvut") == []
    assert cli.files_holding("Qponm") == ["items-0.jsonl"] and found(cli, "Qponm") == []


def test_what_a_running_task_stores_after_the_purge_goes_when_it_ends(cli, serve):
    config, answer_now = Config.load(cli.env), threading.Event()

    def held(seen):
        answer_now.wait(60)
        return Answer("PNG Jihgfed", type="image/png")

    images = serve({"/a.png": held})
    site = serve({"/": page(f"<p>Zyxwvut</p><img src='{images.url}/a.png'>")})
    running = cli.start_crawl("kody_page", site.url)
    wait_until(lambda: images.seen)
    state = open_state(config)
    removal.block(config, state, [blocks.Block.of("kody", site.url + "/")])
    late = results.row("kody_page", dict(url=site.url + "/", kind="late", text="Qponm"))
    with state.writing() as tx:
        results.save(tx, [late])
    answer_now.set()

    assert "blocked" in running.wait().item["reason"]
    for word in ("Zyxwvut", "Qponm", "Jihgfed"):
        assert cli.files_holding(word) == []
    state.close()


def test_a_block_on_a_home_page_takes_what_was_noted_from_it(cli, serve):
    site = serve({"/": page("Mugs", title="Zyxwvut")})
    cli.run("sites", "add", site.url, "--bot", "todas", "--status", "connected")
    assert cli.crawl("todas_visibility").items[-1]["kind"] == "store"
    assert len(cli.files_holding("Zyxwvut")) > 1
    cli.run("block", site.url + "/", "--bot", "todas")
    assert cli.files_holding("Zyxwvut") == ["items-0.jsonl"]


def test_wrong_calls_say_what_to_change(cli):
    assert "--bot kody" in cli.run("block", "shop.test", code=2).err
    assert "not an address" in cli.run("block", "shop", "--bot", "kody", code=2).err
    assert "no block" in cli.run("block", "shop.test", "--bot", "kody", "--lift", code=2).err


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_block_reaches_the_images_on_another_machine(cli, serve, database):
    own, shared = (Answer(f"PNG {word}", type="image/png") for word in ("Ownpic", "Sharedpic"))
    blocked = serve(
        {"/": page("<img src=/a.png><img src=/b.png>"), "/a.png": own, "/b.png": shared}
    )
    other = serve({"/": page("<img src=/b.png>"), "/b.png": shared})
    cli.crawl("kody_page", blocked.url, other.url)
    here = dict(cli.env)
    cli.env["KODYBOT_HOME"] = str(cli.folder / "another machine")
    cli.run("block", blocked.url, "--bot", "kody", "--site")
    assert cli.files_holding("Ownpic")

    cli.env = here
    cli.run("crawl", "codai_recheck")
    assert not cli.files_holding("Ownpic") and cli.files_holding("Sharedpic")

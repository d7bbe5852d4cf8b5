from kodybot.demo.server import Answer, redirect, text_file
from tests.support.markers import DEBUG, assert_not_kept
from tests.support.wire import in_turn, page, paths

TASK = "kody_news"
ARTICLE = page("<nav>MARKER</nav><main><p>Annoncer kommer til Danmark i foråret.</p></main>")


def rss(*links):
    items = "".join(
        f"<item><title>Nyt</title><link>{link}</link><description>&lt;b&gt;Kort&lt;/b&gt;</description>"
        f"<pubDate>Tue, 17 Mar 2026 09:30:0{n} CET</pubDate><category>MARKER</category></item>"
        for n, link in enumerate(links)
    )
    return f'<rss version="2.0"><channel><title>MARKER</title>{items}</channel></rss>'


def conditional(body, etag):
    return lambda seen: Answer(
        body, 304 if seen.headers["If-None-Match"] == etag else 200, {"ETag": etag}, "text/xml"
    )


def articles(done):
    return {"/" + i["url"].split("/", 3)[3]: i for i in done.items if i["kind"] == "article"}


def test_only_new_articles_are_read_and_only_where_robots_txt_allows(cli, serve, database):
    site = serve(
        {
            "/robots.txt": text_file("User-agent: *\nDisallow: /closed\nDisallow: /feed"),
            "/old-feed": redirect("/feed"),
            "/feed": conditional(rss("/a", "/closed"), '"1"'),
            "*": ARTICLE,
        }
    )
    cli.run("sites", "add", f"{site.url}/old-feed", "--bot", "kody", "--as", "feed")
    done = cli.crawl(TASK, options=DEBUG)
    read, closed = articles(done)["/a"], articles(done)["/closed"]
    assert (read["title"], read["summary_text"]) == ("Nyt", "Kort")
    assert read["published_at"] == "2026-03-17T08:30:00+00:00"
    assert read["text"] == "Annoncer kommer til Danmark i foråret."
    assert closed["text"] is None and "robots.txt" in closed["reason"]
    assert_not_kept(cli, done)

    assert cli.crawl(TASK).items == [] and site.seen[-1].status == 304
    site.routes["/feed"] = conditional(rss("/b", "/a?utm_source=rss", "/closed"), '"2"')
    assert list(articles(cli.crawl(TASK))) == ["/b"]
    assert [path for path in paths(site) if "feed" not in path] == ["/robots.txt", "/a", "/b"]


def test_a_broken_feed_stops_no_other_and_a_passing_failure_loses_no_article(cli, serve):
    answers = (
        Answer(status=500),
        Answer("<rss><channel><it", type="text/xml"),
        page("Vi er flyttet"),
    )
    broken = [serve({"/": answer}) for answer in (*answers, Answer("{}", type="application/json"))]
    listing = serve({"/": page('<main><h2><a href="/n">Ny lov</a></h2></main>'), "/n": ARTICLE})
    flaky = serve(
        {"/": conditional(rss("/x"), '"1"'), "/x": in_turn(Answer(status=503), Answer(ARTICLE))}
    )
    done = cli.crawl(TASK, *(site.url for site in (*broken, listing, flaky)))
    assert {path: item["title"] for path, item in articles(done).items()} == {"/n": "Ny lov"}
    assert [item["kind"] for item in done.items].count("skipped") == 5
    assert list(articles(cli.crawl(TASK, listing.url, flaky.url))) == ["/x"]


def test_processes_share_the_articles_and_a_long_feed_takes_several_runs(cli, serve):
    site = serve({"/": conditional(rss("/a", "/b"), '"1"'), "*": ARTICLE})
    first = cli.crawl(TASK, site.url, max_articles=1)
    assert list(articles(first)) == ["/b"] and "1 older" in first.by_path["/"]["reason"]
    runs = [cli.start_crawl(TASK, site.url) for _ in range(2)]
    assert [path for run in runs for path in articles(run.wait())] == ["/a"]


def feed_of(*entries):
    items = (
        f"<item><title>{title}</title>{link and f'<link>{link}</link>'}{''.join(more)}</item>"
        for title, link, *more in entries
    )
    return Answer(f"<rss><channel>{''.join(items)}</channel></rss>", type="text/xml")


def texts(done):
    found = [(item["title"], item["text"]) for item in done.items if item["kind"] == "article"]
    assert len(found) == len(dict(found))
    return dict(found)


def test_entries_that_share_a_link_come_once_each(cli, serve, database):
    log = page("".join(f'<h2 id="v{n}">V{n}</h2><p>Ændring {n}.</p>' for n in range(4)))
    versions = [(f"V{n}", f"/log#v{n}") for n in range(4)]
    notices = [(f"N{n}", "/status", f"<guid>{n}</guid>") for n in range(3)]
    first = [*versions[:3], *notices[:2], ("S1", "/one", "<guid>s1</guid>")]
    first += [("Edited", "/e", "<guid>e</guid>"), ("Restless", "/r", "<guid>r1</guid>")]
    site = serve({"/feed": feed_of(*first), "/log": log, "*": ARTICLE})
    done = cli.crawl(TASK, f"{site.url}/feed")
    assert list(texts(done)) == [title for title, *_ in first]
    assert texts(done)["V1"] == "V1\nÆndring 1." and paths(site).count("/log") == 1
    assert done.items[1]["link"] == f"{site.url}/log#v1"

    later = [*versions, *notices, ("S2", "/one", "<guid>s2</guid>")]
    later += [("Edited again", "/e", "<guid>e</guid>"), ("Restless", "/r", "<guid>r2</guid>")]
    site.routes["/feed"] = feed_of(*later)
    site.routes["/other"] = feed_of(("Retold", "/e#xtor=rss", "<guid>x</guid>"))
    done = cli.crawl(TASK, f"{site.url}/feed", f"{site.url}/other")
    assert list(texts(done)) == ["V3", "N2", "S2"]


def test_the_feed_gives_the_text_that_a_page_does_not_unless_robots_txt_closes_it(cli, serve):
    whole = "<content:encoded><![CDATA[<p>Hele</p><p>teksten</p>]]></content:encoded>"
    feed = feed_of(
        *((name, f"/{name}", whole) for name in ("refused", "empty", "open")),
        ("closed", "/closed", whole.replace("Hele", "MARKER")),
        ("episode", "", whole, '<enclosure url="/a.mp3" type="audio/mpeg"/>'),
        ("note", "", "<description>Kort</description>"),
    )
    robots = text_file("User-agent: *\nDisallow: /closed")
    routes = {"/refused": Answer(status=403), "/empty": page(""), "/open": ARTICLE}
    site = serve({"/robots.txt": robots, "/": feed, **routes})
    done = cli.crawl(TASK, site.url, options=DEBUG)
    assert texts(done) == {
        **dict.fromkeys(("refused", "empty", "episode"), "Hele\nteksten"),
        "open": "Annoncer kommer til Danmark i foråret.",
        "closed": None,
        "note": "Kort",
    }
    assert "/a.mp3" not in paths(site)
    assert_not_kept(cli, done)

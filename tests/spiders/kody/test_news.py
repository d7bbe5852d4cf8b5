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

from kodybot.demo.server import Answer
from tests.support.wire import page


def on_one_page(name, **arguments):
    def call(cli, serve):
        site = serve({"/": page("<h1>Havkrus</h1><p>249 kr.</p>")})
        return cli.crawl(name, site.url, **arguments), [site]

    return call


def news(cli, serve):
    feed = "<rss><channel><item><title>Nyt</title><link>/a</link></item></channel></rss>"
    site = serve({"/feed": Answer(feed, type="application/rss+xml"), "/a": page("<p>Nyt</p>")})
    return cli.crawl("kody_news", f"{site.url}/feed"), [site]


_PLAIN = "kody_page kody_link_check kody_ai_access kody_destination_check kody_source_check"
CALLS = {
    **{name: on_one_page(name) for name in _PLAIN.split()},
    "kody_page_check": on_one_page("kody_page_check", options=("-a", "task=title")),
    "kody_news": news,
}

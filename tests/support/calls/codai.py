from tests.support.wire import page


def crawler(cli, serve):
    site = serve({"/": page("The ferry leaves at nine.")})
    return cli.crawl("codai_crawler", site.url), [site]


def on_a_crawled_site(name, **arguments):
    def call(cli, serve):
        _, [site] = crawler(cli, serve)
        site.seen.clear()
        return cli.crawl(name, **arguments), [site]

    return call


def fetch(cli, serve):
    site = serve({"/": page("The ferry leaves at nine.")})
    return cli.crawl("codai_fetch", site.url), [site]


CALLS = {
    "codai_crawler": crawler,
    "codai_search": on_a_crawled_site("codai_search", query="ferry"),
    "codai_recheck": on_a_crawled_site("codai_recheck"),
    "codai_fetch": fetch,
}

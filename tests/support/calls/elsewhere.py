"""The shortest call of each of TodasBot's parts on other sites, the migration and the study."""

from functools import partial

from tests.support.platforms import feed, theme_pages
from tests.support.stores import register
from tests.support.wire import page
from tests.support.woocommerce import KEYS, WooCommerce, product


def _call(name, routes, cli, serve, path="/", **arguments):
    site = serve(routes)
    return cli.crawl(name, site.url + path, **arguments), [site]


def _fact_check(cli, serve):
    (text := cli.folder / "text.txt").write_text("Vikt: 1,2 kg")
    return _call("todas_fact_check", {"/": page("Weight: 1200 g")}, cli, serve, text=text)


def _migration(cli, serve):
    site = serve({"*": WooCommerce([product(1)])}, tls=True)
    register(cli, site.url)
    cli.env |= KEYS
    return cli.crawl("todas_migration", site.url), [site]


_HOME = {"/": page('<h1>Butik</h1><a href="https://client.example/">Kund</a>')}
CALLS = {
    "todas_prospect": partial(_call, "todas_prospect", _HOME),
    "todas_data_study": partial(_call, "todas_data_study", _HOME),
    "todas_offpage": partial(_call, "todas_offpage", _HOME, client="client.example"),
    "todas_platform_watch": partial(_call, "todas_platform_watch", {"/": feed("a")}),
    "todas_theme_watch": partial(
        _call, "todas_theme_watch", theme_pages("dawn", "1.0"), path="/themes/dawn"
    ),
    "todas_fact_check": _fact_check,
    "todas_migration": _migration,
}

"""The shortest call of each of the owner's parts."""

from functools import partial

from tests.support.stores import open_shop


def _call(name, cli, serve, **arguments):
    site = open_shop(cli, serve, products=1)
    return cli.crawl(name, site.url, **arguments), [site]


def _link_check(cli, serve):
    (text := cli.folder / "text.md").write_text("[Om oss](/pages/om-oss)")
    return _call("todas_link_check", cli, serve, text=text)


_PLAIN = (
    "checkout_test visibility ai_visibility ai_source_map audit settings_check health_check "
    "onboarding gsc_sync sitemap page_audit"
)
CALLS = {
    **{f"todas_{name}": partial(_call, f"todas_{name}") for name in _PLAIN.split()},
    "todas_night_watch": partial(_call, "todas_night_watch", weekly="no"),
    "todas_link_check": _link_check,
}

"""Sample Shopify stores, served and registered."""

from kodybot.config import Config
from kodybot.demo.shopify import Store
from kodybot.operations import sites
from kodybot.storage.opening import open_state


def register(cli, url, status="connected", **details):
    database = open_state(Config.load(cli.env))
    with database.writing() as tx:
        sites.add(tx, url, "todas", None, {"status": status, **details})
    database.close()


def open_shop(
    cli, serve, *faults, products=3, theme="modern", routes=None, served=None, feed=False, **details
):
    """The site, with the store behind it as `site.store`."""
    store = Store(*faults, products=products, theme=theme, scheme="https" if served else "http")
    site = serve(store.routes | (routes or {}), **(served or {}))
    site.store = store
    register(cli, site.url, feeds=[f"{site.url}/feed.xml"] * feed, **details)
    return site


def items(done, site, kind="finding"):
    return [i for i in done.items if i["kind"] == kind and i["url"].startswith(f"{site.url}/")]


def states(done, site):
    return {(item["check"], item["state"]) for item in items(done, site)}


def found(done, site):
    return {item["check"] for item in items(done, site) if item["state"] != "resolved"}


def errors(done, site):
    open_ones = (item for item in items(done, site) if item["state"] != "resolved")
    return {item["check"] for item in open_ones if item["severity"] in ("error", "critical")}

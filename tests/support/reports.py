"""Makes a report in this process, and reads it."""

from selectolax.lexbor import LexborHTMLParser

from kodybot.reports.client import client_report, sites_named
from kodybot.reports.period import Period


def site_report(config, state, typed, period=7, language=None):
    """`period` is a number of days or a month."""
    of = Period.of_days if isinstance(period, int) else Period.of_month
    period = of(state.now(), config.time_zone, period)
    with state.reading() as connection:
        name, sites = sites_named(connection, period.now, typed)
        return client_report(config, connection, name, sites, period, language)


def texts(report, selector):
    nodes = LexborHTMLParser(report).css(selector)
    return [" ".join(node.text(separator=" ").split()) for node in nodes]


def sections(report):
    return dict(zip(texts(report, "h2"), texts(report, "section"), strict=True))

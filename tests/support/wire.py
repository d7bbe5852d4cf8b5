"""Reading what a server saw."""

import time
from itertools import pairwise


def paths(site):
    return [seen.path for seen in site.seen]


def pages_of(site):
    return [path for path in paths(site) if path not in ("/robots.txt", "/.well-known/tdmrep.json")]


def requests(site):
    return [f"{seen.method} {seen.path}" for seen in site.seen]


def gaps(seen):
    return [after - before for before, after in pairwise(sorted(each.at for each in seen))]


def in_turn(*answers):
    """A route that gives each answer once, and then keeps giving the last."""
    left = list(answers)
    return lambda seen: left.pop(0) if len(left) > 1 else left[0]


def page(body="", title="A page", head="", lang="en"):
    return (
        f'<html lang="{lang}"><head><title>{title}</title>{head}</head><body>{body}</body></html>'
    )


def links(*hrefs):
    return page("".join(f'<a href="{href}">link</a> ' for href in hrefs))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)

"""How a home page presents its store, and what has changed in that."""

from kodybot.checks.statements import Changes
from kodybot.items.stores import Stated, Visibility
from kodybot.owner.survey import Survey
from kodybot.reading.loose_json import dig, text
from kodybot.reading.shop_page import ShopPage

_ORGANIZATION = ("name", "url", "logo", "description", "sameAs")
_SOCIAL = ("og:site_name", "og:title", "og:description", "og:image", "twitter:card")


def read_visibility(survey: Survey, page: ShopPage) -> Visibility:
    organization = {key: _words(dig(page.organization, key)) for key in _ORGANIZATION}
    social = {key: text(page.meta(key)) for key in _SOCIAL}
    basics = {
        "name": organization["name"] or social["og:site_name"] or text(page.title),
        "title": text(page.title),
        "description": text(page.description, 500),
    }
    now = basics | {f"Organization {key}": value for key, value in organization.items()} | social
    before = survey.notes.get("presentation", now)
    changed = [name for name in now if _bare(now[name]) != _bare(before.get(name, ""))]
    said = [f"{name}: from “{before.get(name, '')}” to “{now[name]}”" for name in changed]
    survey.examine(Changes(page.url, said))
    survey.notes["presentation"] = now
    return Visibility(
        url=page.url,
        **basics,
        organization=[Stated(*pair) for pair in organization.items() if pair[1]],
        social=[Stated(*pair) for pair in social.items() if pair[1]],
        changed=changed,
    )


def _words(value: object) -> str:
    entries = value if isinstance(value, list) else [value]
    return text(" ".join(text(dig(entry, "url") or entry) for entry in entries[:10]))


def _bare(value: str) -> str:
    """Shopify gives an image a new `?v=` without the image being another."""
    return value.partition("?")[0] if value.startswith(("http", "//")) else value

"""Asks whether the links in a text work."""

import asyncio
from collections import Counter
from dataclasses import replace

from kodybot.checks.store import Link
from kodybot.errors import WrongCall
from kodybot.owner.survey import Survey, is_private
from kodybot.tasks.links import judge
from kodybot.tasks.store import StoreTask
from kodybot.times import iso
from kodybot.web.addresses import authority_of, redact, resolve, site_of

_SITES_AT_ONCE = 50


def store_for(task: StoreTask, links: list[str]) -> str:
    """The store that the text links to most, or else the only one that is registered."""
    urls = filter(None, (resolve(link, "") for link in links))
    linked = Counter(s.url for url in urls if (s := task.stores.get(authority_of(url))))
    registered = {store.url for store in task.stores.values()}
    if not linked and len(registered) != 1:
        raise WrongCall("Say which connected store the text is for: -a url=ADDRESS.")
    return linked.most_common(1)[0][0] if linked else registered.pop()


async def try_links(survey: Survey, links: list[str], text_name: str) -> None:
    base = survey.task.named[survey.store.url][0]
    by_site: dict[str, dict[str, None]] = {}
    for written in links:
        if url := resolve(written, base):
            by_site.setdefault(site_of(url), {})[url] = None
        else:
            survey.skip(written[:300], "it is not a valid address")
    queues = iter(by_site.values())

    async def work() -> None:
        for urls in queues:
            for url in urls:
                await _try_link(survey, url, text_name)

    await asyncio.gather(*(work() for _ in range(_SITES_AT_ONCE)))
    written_now = {redact(url) for urls in by_site.values() for url in urls}
    for finding in survey.earlier:
        if finding.about == text_name and finding.url not in written_now:
            survey.report.checked.add((finding.check, finding.url, text_name))


async def _try_link(survey: Survey, url: str, text_name: str) -> None:
    """With one GET whose body is not read: a refused HEAD could not be followed by another try."""
    if is_private(url) and survey.owns(url):
        survey.skip(url, "it is a cart, checkout or login address, which is never asked")
    elif response := await survey.get(url):
        answer = judge(response, iso(survey.task.runtime.now()))
        if response.url != url:
            verdict = "redirected" if answer.verdict == "alive" else answer.verdict
            answer = replace(answer, verdict=verdict, location=redact(response.url))
        survey.items.append(replace(answer, url=redact(url)))
        survey.examine(Link(url, response.status, text_name, about=text_name))

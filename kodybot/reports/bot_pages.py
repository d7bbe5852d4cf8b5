"""Builds the pages from the tasks' own declarations, so that they cannot say anything else."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from inspect import getdoc

from markdown_it import MarkdownIt

from kodybot.config import Config
from kodybot.items.base import Skipped, kind_of
from kodybot.items.records import columns_of
from kodybot.operations.pruning import LEDGER_KEPT, RESULTS_KEPT
from kodybot.policy import Policy, bots
from kodybot.policy.bots import Bot, Identity
from kodybot.reports import wording
from kodybot.reports.details import details
from kodybot.reports.templating import templates
from kodybot.storage.blocks import family_of
from kodybot.tasks.base import Task
from kodybot.tasks.loader import all_tasks

PAGES: dict[str, tuple[Bot, ...]] = {
    "kodybot": (bots.KODYBOT,),
    "codai": (bots.CODAI_CRAWLER, bots.CODAI_SEARCH, bots.CODAI_FETCH),
    "todasbot": (bots.TODASBOT,),
    "todasdatastudie": (bots.TODAS_DATA_STUDY,),
}
_TEMPLATES = templates("kodybot.reports", "templates/bots")


@dataclass
class Described:
    name: str
    about: str
    when: str
    user_agent: str
    rules: list[str]
    exceptions: dict[str, list[str]]
    """For each other kind of request that it makes, what differs."""
    keeps: dict[str, str]
    stores: bool
    withholds: list[str]
    arguments: list[str]


def bot_page(config: Config, page: str) -> str:
    """As Markdown."""
    own = PAGES[page]
    tasks = [task for task in all_tasks().values() if task.policy.bot in own]
    return _render(
        "bot.md",
        page=page,
        bot=own[0],
        identities=[config.identity(bot) for bot in own],
        tasks=[_describe(task, config.identity) for task in tasks],
        operator={key: _escape(value) for key, value in details(config, family_of(own[0])).items()},
        ledger_days=LEDGER_KEPT.days,
        results_days=RESULTS_KEPT.days,
    )


def reference() -> str:
    tasks = [_describe(task, lambda bot: bot.published) for task in all_tasks().values()]
    return _render("reference.md", tasks=tasks)


def as_html(markdown: str) -> str:
    return _as_sections({"top": markdown})


def joined(config: Config, pages: list[str]) -> str:
    """As HTML, for bots that have one address in common."""
    return _as_sections({page: bot_page(config, page) for page in pages})


def _as_sections(texts: dict[str, str]) -> str:
    render = MarkdownIt("commonmark", {"html": False}).render
    titles = {name: text.partition("\n")[0].removeprefix("# ") for name, text in texts.items()}
    bodies = {name: render(text) for name, text in texts.items()}
    return _render("page.html", titles=titles, bodies=bodies)


def _describe(task: type[Task], identity: Callable[[Bot], Identity]) -> Described:
    def user_agent(policy: Policy) -> str:
        return policy.bot.user_agent(identity(policy.bot), policy.word)

    rules, exceptions = wording.sentences(task.policy), dict[str, list[str]]()
    for policy in task.borrows:
        differences = [rule for rule in wording.sentences(policy) if rule not in rules]
        if user_agent(policy) != user_agent(task.policy):
            differences.insert(0, f"Goes as `{user_agent(policy)}`.")
        if differences:
            known = exceptions.setdefault(policy.purpose or wording.subject(policy), [])
            known += (each for each in differences if each not in known)
    items = (item for item in task.policy.keeps if not issubclass(item, Skipped))
    return Described(
        name=task.name,
        about=getdoc(task) or "",
        when=f"Runs {task.schedule}, and on request." if task.schedule else "Runs on request.",
        user_agent=user_agent(task.policy),
        rules=rules,
        exceptions=exceptions,
        keeps={kind_of(item) or "": wording.kept(item) for item in items},
        stores=task.stores_results,
        withholds=[name for name in task.withholds if name in columns_of(task.policy.keeps)],
        arguments=list(task.Arguments.model_fields),
    )


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&]", r"\\\g<0>", text)


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values).rstrip() + "\n"

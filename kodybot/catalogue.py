"""Every task, by name."""

from inspect import getdoc

from scrapy.settings import BaseSettings
from scrapy.spiderloader import get_spider_loader

from kodybot.tasks.base import Task

Tasks = dict[str, type[Task]]


def all_tasks(settings: BaseSettings | None) -> Tasks:
    assert settings
    loader = get_spider_loader(settings)
    spiders = {name: loader.load(name) for name in sorted(loader.list())}
    return {name: spider for name, spider in spiders.items() if issubclass(spider, Task)}


def purpose(task: type[Task]) -> str:
    return (getdoc(task) or "").partition("\n")[0]

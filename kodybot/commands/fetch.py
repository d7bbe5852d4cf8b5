from kodybot.cli import RefusedCommand


class Command(RefusedCommand):
    reason = (
        "A request without a policy is refused. Run a task instead, such as:\n"
        "  scrapy crawl kody_page -a url=ADDRESS -O -:jsonl"
    )

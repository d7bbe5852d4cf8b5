from kodybot.cli import RefusedCommand


class Command(RefusedCommand):
    reason = (
        "A request without a policy is refused. To see what a task makes of a page:\n"
        "  scrapy parse ADDRESS --spider kody_page"
    )

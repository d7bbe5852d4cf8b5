from kodybot.cli import RefusedCommand


class Command(RefusedCommand):
    reason = (
        "A spider outside the project could not be audited, so it is refused. Make it a task:\n"
        "  scrapy genspider NAME DOMAIN"
    )

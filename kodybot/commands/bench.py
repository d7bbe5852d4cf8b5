from kodybot.cli import RefusedCommand


class Command(RefusedCommand):
    reason = "Scrapy's benchmark has no policy, so it is refused. `make bench` runs ours."

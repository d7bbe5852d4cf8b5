"""Settings that a user may change. Those that keep the promises are in `kodybot.pins`."""

BOT_NAME = "kodybot"
SPIDER_MODULES = ["spiders"]
SPIDER_LOADER_CLASS = "kodybot.loader.SpiderLoader"
COMMANDS_MODULE = "kodybot.commands"
ADDONS = {"kodybot.pins.Pins": 0}
EXTENSIONS = {"kodybot.output.progress.Progress": 0}

LOG_LEVEL = "WARNING"
LOG_FORMAT = "%(levelname)s: %(message)s"
LOG_VERSIONS: list[str] = []
FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "kodybot.output.csv.CsvExporter"}

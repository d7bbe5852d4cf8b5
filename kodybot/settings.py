"""Settings that a user may change. Those that keep the promises are in `kodybot.addon`."""

BOT_NAME = "kodybot"
SPIDER_MODULES = ["spiders"]
SPIDER_LOADER_CLASS = "kodybot.tasks.loader.SpiderLoader"
COMMANDS_MODULE = "kodybot.commands"
ADDONS = {"kodybot.addon.Addon": 0}
EXTENSIONS = {"kodybot.extensions.progress.Progress": 0}

LOG_LEVEL = "WARNING"
LOG_FORMAT = "%(levelname)s: %(message)s"
LOG_VERSIONS: list[str] = []
FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
FEED_STORAGES = dict.fromkeys(("", "file"), "kodybot.extensions.exports.FileStorage")
FEED_EXPORTERS = {"csv": "kodybot.extensions.csv.CsvExporter"}

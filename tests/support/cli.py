"""Runs the command line as a user does."""

import itertools
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.forking import Forked

ROOT = Path(__file__).parents[2]
HOOKS = str(ROOT / "tests/support/hooks")
SCRAPY = str(Path(sys.executable).with_name("scrapy"))


@dataclass
class Done:
    code: int
    out: str
    err: str
    items: list = field(default_factory=list)

    @property
    def item(self):
        [item] = self.items
        return item

    @property
    def by_path(self):
        return {"/" + item["url"].split("/", 3)[3]: item for item in self.items}

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Running:
    def __init__(self, process, export):
        self.process, self._export = process, export

    def wait(self, code=0, timeout=120):
        try:
            out, err = self.process.communicate(timeout=timeout)
        finally:
            self.process.kill()
        assert self.process.returncode == code, err
        if code == 2:
            assert "Traceback" not in err
        return Done(code, out, err, self.exported())

    def exported(self):
        written = self._export.read_bytes() if self._export and self._export.exists() else b""
        return [json.loads(line) for line in written.splitlines()]


class Cli:
    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        self.hosts = {}
        self.fresh = False
        """Start a new interpreter, for a test of memory or of what is imported."""
        self.prefix = ()
        """A command to run under, such as `prlimit`."""
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("KODYBOT_", "SCRAPY_", "FIRECRAWL_", "ANTHROPIC_"))
        } | {
            "KODYBOT_HOME": str(self.home),
            "KODYBOT_ALLOW_NETWORKS": "127.0.0.0/8,::1",
            "PYTHONPATH": HOOKS,
        }
        self._numbers = itertools.count()

    def environment(self):
        return self.env | {"TEST_HOSTS": json.dumps(self.hosts)}

    def start(self, *arguments, export=None):
        command, env = [*self.prefix, SCRAPY, *map(str, arguments)], self.environment()
        if not (self.fresh or self.prefix) and env["PYTHONPATH"] == HOOKS:
            return Running(Forked(command, ROOT, env), export)
        pipes = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        return Running(subprocess.Popen(command, cwd=ROOT, env=env, text=True, **pipes), export)

    def run(self, *arguments, code=0):
        return self.start(*arguments).wait(code)

    def start_crawl(self, task, *urls, options=(), **arguments):
        """A task whose name starts with `trial_` is one of `tests.support.trials`."""
        export = self.folder / f"items-{next(self._numbers)}.jsonl"
        if urls:
            arguments["url"] = " ".join(urls)
        if task.startswith("trial_"):
            options = (
                *options,
                "-s",
                "SPIDER_MODULES=tests.support.trials",
                "-s",
                "SPIDER_LOADER_CLASS=scrapy.spiderloader.SpiderLoader",
            )
        given = [part for name, value in arguments.items() for part in ("-a", f"{name}={value}")]
        return self.start("crawl", task, *given, "-O", export, *options, export=export)

    def crawl(self, task, *urls, code=0, **arguments):
        return self.start_crawl(task, *urls, **arguments).wait(code)

    def in_terminal(self, *arguments):
        reader, writer = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), writer)
        with subprocess.Popen([SCRAPY, *arguments], cwd=ROOT, env=self.environment(), **streams):
            os.close(writer)
            shown = b""
            with suppress(OSError):
                while chunk := os.read(reader, 4096):
                    shown += chunk
        os.close(reader)
        return shown.decode().replace("\r\n", "\n")

    def move_clock(self, hours=0, days=0):
        self.env["TEST_CLOCK_SHIFT"] = str((days * 24 + hours) * 3600)

    def files_holding(self, text):
        """Among everything that runs have written: databases, exports, logs."""
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]

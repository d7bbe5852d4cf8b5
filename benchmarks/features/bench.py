"""One data folder, and what each command and route cost in it."""

import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median

import httpx
from sqlalchemy import ColumnElement, Table, select

from benchmarks.measure import Cost, kodybot
from kodybot.config import Config
from kodybot.storage.transaction import Transaction


class Bench:
    def __init__(self, home: Path, database_url: str, times: int) -> None:
        """`times` is the size, in usual sizes."""
        self.home, self.times = home, times
        self.costs: dict[str, Cost] = {}
        self.settings = {"KODYBOT_DATABASE_URL": database_url, "KODYBOT_HOME": str(home)}
        self.config = Config.load(self.settings)

    def scrapy(self, *arguments: str | Path) -> Cost:
        others = {name: value for name, value in self.settings.items() if name != "KODYBOT_HOME"}
        return kodybot(list(map(str, arguments)), self.home, **others)

    def command(self, shown: str, **values: str | Path) -> None:
        """`values` stand in for the words in capitals."""
        self.costs[shown] = self.scrapy(*(values.get(word, word) for word in shown.split()))

    def crawl(self, name: str, task: str, *arguments: str) -> None:
        options = (word for each in arguments for word in ("-a", each))
        self.costs[name] = self.scrapy("crawl", task, *options)

    def route(self, http: httpx.Client, name: str, paths: Iterable[str] = ()) -> None:
        self._ask(http, name, [http.build_request("GET", path) for path in paths or [name] * 5])

    def tool(self, http: httpx.Client, tool: str, calls: Iterable[dict[str, str]]) -> None:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        bodies = (call | {"params": {"name": tool, "arguments": each}} for each in calls)
        requests = [http.build_request("POST", "/mcp", json=body) for body in bodies]
        if (answer := self._ask(http, f"MCP {tool}", requests).json()["result"]).get("isError"):
            raise SystemExit(f"MCP's {tool} failed: {answer}")

    def _ask(self, http: httpx.Client, name: str, requests: list[httpx.Request]) -> httpx.Response:
        seconds = []
        for request in requests:
            started = time.monotonic()
            response = http.send(request).raise_for_status()
            seconds.append(time.monotonic() - started)
        self.costs[name] = Cost(0, median(seconds), 0)
        return response


def repeat(tx: Transaction, table: Table, rows: ColumnElement[bool], changed: dict) -> None:
    """Copies rows inside the database, which is many times quicker than making them."""
    columns = {each.name: each for each in table.c if each.name != "id"} | changed
    copies = select(*columns.values()).where(rows).order_by(*table.primary_key)
    tx.execute(table.insert().from_select(list(columns), copies))

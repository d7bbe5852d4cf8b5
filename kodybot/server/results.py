"""`/runs`, `/results` and `/findings`: what the tasks have stored, for programs with a key."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from kodybot.errors import WrongCall
from kodybot.operations import findings
from kodybot.operations.results import NoSuchRun, Results
from kodybot.server.api import WITH_KEY, TheCaller
from kodybot.server.service import TheService, contained


@dataclass
class RunRecord:
    id: str
    task: str
    machine: str
    scheduled: bool
    started_at: str
    ended_at: str | None
    counts: dict[str, int]
    error: str | None
    state: Literal["running", "done", "findings", "stopped", "failed", "died", "gave way"]


class StoredItem(BaseModel):
    """An item as its run exported it. The task reference lists each kind's other fields."""

    model_config = ConfigDict(extra="allow")

    kind: str
    url: str
    run: str | None


class StoredFinding(StoredItem):
    """As `scrapy findings --json` prints it."""

    check: str
    severity: str
    message: str
    evidence: str
    fix: str
    state: str
    muted: bool


class Page(BaseModel):
    next: str | None = Field(description="The address of the next page, from the server's root.")


class RunPage(Page):
    runs: list[RunRecord]


class ResultPage(Page):
    results: list[StoredItem]


class FindingPage(Page):
    findings: list[StoredFinding]


class Paging(BaseModel):
    # A misspelt or empty filter must not pass for none.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, str_min_length=1)

    limit: int = Field(100, ge=1, le=1000)
    cursor: int = Field(0, ge=0, lt=2**31 * 2**32, description="As in `next`.")


_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_State = Literal["open", "new", "unhandled", "acknowledged", "muted", "resolved"]


class RunFilter(Paging):
    task: _Text | None = None


class ResultFilter(RunFilter):
    run: _Text | None = Field(None, description="A run's id, scrapyd's job id, or `last`.")
    site: _Text | None = Field(None, description="A name or an address.")
    kind: _Text | None = None
    since: date | None = Field(None, description="The first day, in UTC.")
    until: date | None = Field(None, description="The last day, in UTC.")


class FindingFilter(Paging):
    site: _Text | None = Field(None, description="A name or an address.")
    client: _Text | None = None
    severity: Literal["info", "warning", "error", "critical"] = Field(
        "info", description="Or worse."
    )
    check: list[_Text] = Field([], description="Repeat it for more.")
    state: list[_State] = Field([], description="Repeat it for more. The default is `open`.")
    all: bool = Field(False, description="Resolved findings too.")
    since: date | None = Field(None, description="Found or resolved on that day, in UTC, or later.")
    until: date | None = Field(None, description="Or on that day or earlier.")


def _stored(caller: TheCaller, service: TheService) -> Results:
    caller.require_key("Reading what is stored")
    return Results(service.config, service.state.database)


TheResults = Annotated[Results, Depends(_stored)]
_NO_RUN: dict[int | str, dict[str, Any]] = {
    404: {"description": "There is no such run, or it has not started yet."}
}
router = APIRouter(**WITH_KEY)


@router.get("/runs", operation_id="runs")
def list_runs(
    given: Annotated[RunFilter, Query()], stored: TheResults, request: Request
) -> RunPage:
    """The runs, newest first."""
    with _answering():
        stored.check_task(given.task)
        found = stored.runs(given.task, given.cursor, given.limit + 1)
    shown = list(found)[: given.limit]
    return RunPage(
        runs=[RunRecord(**found[number].as_json()) for number in shown],
        next=_next(request, shown[-1] if len(found) > given.limit else None),
    )


@router.get("/runs/{id}", operation_id="run", responses=_NO_RUN)
def one_run(id: _Text, stored: TheResults) -> RunRecord:
    """One run, by its id or scrapyd's job id. Its results are whole once it is not `running`."""
    with _answering():
        return RunRecord(**stored.run(id).as_json())


@router.get("/results", operation_id="results", responses=_NO_RUN)
def list_results(
    given: Annotated[ResultFilter, Query()], stored: TheResults, request: Request
) -> ResultPage:
    """Stored items, oldest first."""
    with _answering():
        wanted = stored.wanted(**given.model_dump(exclude={"limit", "cursor"}))
        found, cursor = stored.page(wanted, given.cursor, given.limit)
    # `last` must stay the same run from page to page.
    same_run = {"run": wanted.run} if wanted.run else {}
    items = [StoredItem(**each.item) for each in found]
    return ResultPage(results=items, next=_next(request, cursor, **same_run))


@router.get("/findings", operation_id="findings", dependencies=[Depends(_stored)])
def list_findings(
    given: Annotated[FindingFilter, Query()], service: TheService, request: Request
) -> FindingPage:
    """Findings, oldest first. The filters are those of `scrapy findings`."""
    with _answering():
        wanted = findings.Filter.asked(**given.model_dump(exclude={"limit", "cursor"}))
        found, cursor = findings.page(service.state.database, wanted, given.cursor, given.limit)
    records = [StoredFinding(**each) for each in found]
    return FindingPage(findings=records, next=_next(request, cursor))


def _next(request: Request, cursor: int | None, **fixed: str) -> str | None:
    if cursor is None:
        return None
    url = request.url.include_query_params(cursor=cursor, **fixed)
    return f"{url.path}?{url.query}"


@contextmanager
def _answering() -> Iterator[None]:
    with contained():
        try:
            yield
        except WrongCall as error:
            raise HTTPException(404 if isinstance(error, NoSuchRun) else 422, str(error)) from None

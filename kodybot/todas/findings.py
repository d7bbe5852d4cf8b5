"""Gives the findings of a run their state."""

from kodybot.items.findings import SEVERITIES, Finding
from kodybot.items.limits import within_limits
from kodybot.storage import findings
from kodybot.tasks.base import Task
from kodybot.todas.checks.base import Report


async def settle(task: Task, subject: str, report: Report, scope: str = "") -> list[Finding]:
    """Stores a report on the store or site at `subject`. Returns the items to keep, worst first.

    Muted findings are stored but not returned. Tasks that name one `scope` share their findings.
    """
    found = [within_limits(finding) for finding in report.found]
    outcome = findings.Outcome(scope or task.name, subject, found, report.checked)
    settled = await task.runtime.state.run(findings.settle, outcome)
    return sorted(settled, key=lambda each: (each.state == "resolved", _rank(each)))


def _rank(finding: Finding) -> int:
    return -SEVERITIES.index(finding.severity)

"""What `scrapy notices` does with removal requests."""

from argparse import Namespace
from dataclasses import asdict, replace
from datetime import UTC, datetime

from kodybot.config import Config
from kodybot.errors import WrongCall
from kodybot.operations import removal
from kodybot.operations.meant_pages import MeantPages
from kodybot.operations.notice_input import BadNotice, read_notice
from kodybot.storage import notices
from kodybot.storage.notices import Notice
from kodybot.storage.opening import open_state
from kodybot.storage.scrubbing import scrub
from kodybot.utils.terminal import json_line, plain
from kodybot.utils.times import iso


class NoticeActions:
    """Each action takes its one argument, and returns the lines to print."""

    def __init__(self, config: Config, opts: Namespace) -> None:
        self._config, self._opts, self._state = config, opts, open_state(config)

    def listing(self) -> list[str]:
        with self._state.reading() as connection:
            lines = [self._line(each) for each in notices.listed(connection, self._opts.all)]
        return lines if lines or self._opts.json else ["No request is waiting."]

    def add(self, typed: str) -> list[str]:
        opts, now = self._opts, self._state.now()
        received_at = now
        if opts.received:
            received_at = datetime.combine(opts.received, datetime.min.time(), UTC).timestamp()
        if received_at > now + 24 * 3600:
            raise WrongCall("--received is in the future.")
        if not opts.kind:
            raise WrongCall(f"Say what it is about: --kind {', '.join(notices.KINDS)}.")
        fields = {name: getattr(opts, name) for name in ("kind", "name", "email", "message")}
        family = removal.family_named(self._config, opts.bot)
        try:
            notice = read_notice(fields | {"url": typed}, received_at, family)
        except BadNotice as error:
            raise WrongCall("\n".join(map(": ".join, error.problems.items()))) from None
        with self._state.writing() as tx:
            return [self._line(notices.record(tx, notice))]

    def show(self, number: str) -> list[str]:
        notice = self._numbered(number)
        if self._opts.json:
            return [self._line(notice)]
        facts = {
            "For": notice.bot,
            "From": f"{notice.name} {notice.email}".strip(),
            "Received": iso(notice.received_at),
            "Outcome": notice.outcome,
        }
        return [
            self._line(notice),
            *(f"{name}: {plain(value)}" for name, value in facts.items() if value),
            *(f"> {plain(line)}" for line in notice.message.splitlines()),
        ]

    def close(self, number: str) -> list[str]:
        notice, opts, lines = self._numbered(number), self._opts, list[str]()
        if notice.closed_at is not None:
            raise WrongCall(f"Request {notice.id} was closed on {iso(notice.closed_at)[:10]}.")
        if opts.site and not opts.block:
            raise WrongCall("--site goes with --block.")
        if not (opts.block or opts.outcome):
            raise WrongCall('Say what was decided: --block [--site], or --outcome "why not".')
        outcome = opts.outcome
        if opts.block:
            done, lines = self._remove(notice)
            outcome = outcome or done
        with self._state.writing() as tx:
            notices.close(tx, notice.id, outcome)
        if opts.json:
            return self.show(number)
        answer = f" No mail is sent: answer {plain(notice.email)} yourself." if notice.email else ""
        return [*lines, f"Closed request {notice.id}.{answer}"]

    def forget(self, number: str) -> list[str]:
        notice = self._numbered(number)
        if notice.closed_at is None:
            raise WrongCall(f"Request {notice.id} is still open. Close it first.")
        with self._state.writing() as tx:
            notices.forget(tx, notice.id)
        scrub(self._state)
        return self.show(number)

    def _remove(self, notice: Notice) -> tuple[str, list[str]]:
        """Returns the outcome and what to print. An --outcome is the operator's word on a doubt."""
        meant = MeantPages(self._config, self._state, notice, self._opts.site)
        if (doubts := list(meant.doubts())) and not self._opts.outcome:
            advice = (
                f"`scrapy block ADDRESS... --bot {notice.bot}` removes any page. If no more is "
                'meant, close it with --block --outcome "what was done".'
            )
            raise WrongCall("\n".join([f"Request {notice.id} stays open.", *doubts, advice]))
        block = replace(meant.block, note=f"request {notice.id}")
        report = removal.report(*removal.block(self._config, self._state, [block]))
        what = "site" if block.whole_site else "page"
        if meant.is_stored:
            return f"the {what} was removed and blocked", [report, *doubts]
        return f"the {what} was blocked; nothing was stored from it", [report, *doubts]

    def _numbered(self, number: str) -> Notice:
        with self._state.reading() as connection:
            usable = number.isdecimal() and len(number) < 10
            if usable and (notice := notices.numbered(connection, int(number))):
                return notice
        raise WrongCall(f"There is no request {number[:20]!r}. `scrapy notices --all` lists them.")

    def _line(self, notice: Notice) -> str:
        state = notice.state(self._state.now())
        if self._opts.json:
            record = asdict(notice)
            times = {name: iso(at) for name, at in record.items() if name.endswith("_at") and at}
            return json_line({**record, **times, "state": state})
        due = iso(notice.due_at)[:10]
        return f"{notice.id:>4}  {state:<7}  due {due}  {notice.kind:<15}  {notice.url}"

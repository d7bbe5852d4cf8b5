"""Cron lines for the tasks' schedules."""

import os
import re
import shlex
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from kodybot.codai import meaning
from kodybot.config import SECRETS_FILE, Config, saved_secrets
from kodybot.errors import WrongCall
from kodybot.policy.schedule import EVERY_HOUR, Schedule
from kodybot.storage.clients import CLIENT_ROLES

HOUSEKEEPING = {"prune": Schedule((23,), 40), "alerts": Schedule(EVERY_HOUR, 55)}
DIGEST = {"digest --send": Schedule((7,), 30)}
EMBEDDING = {"embed": Schedule(EVERY_HOUR, 50)}

_OURS = re.compile(
    r"(?:KODYBOT|FIRECRAWL|ANTHROPIC|SSL_CERT)_|(?:GITHUB_API|GOOGLE_STATUS|SHOPIFY_THEME_STORE)_URL$"
    r"|GITHUB_TOKEN"
).match
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|WEBHOOK|SMTP").search
_SECRET_VALUE = re.compile(r"://[^/]*:[^/]*@|password=").search
_PATHS = ("KODYBOT_CONFIG", "SSL_CERT_FILE", "SSL_CERT_DIR")


def lines(config: Config, schedules: dict[str, Schedule], scrapyd: str | None) -> Iterator[str]:
    zone = config.time_zone if config.time_zone and not _is_local(config.time_zone) else None
    here = f"{_environment(config)} {shlex.quote(sys.executable)} -m kodybot"
    # In a checkout that was never installed, Python finds the project only from its folder.
    here = f"cd {shlex.quote(str(Path(__file__).parents[2]))} && {here}"
    yield f"# kodybot. Times are {config.time_zone or 'on the clock of this machine'}."
    if zone:
        yield "# This machine keeps another time, so each line wakes every hour and checks."
    embeds = "codai_crawler" in schedules and meaning.is_installed()
    has_clients = any(each.needs in CLIENT_ROLES for each in schedules.values())
    own = (DIGEST if has_clients else {}) | HOUSEKEEPING
    for name, schedule in (schedules | (EMBEDDING if embeds else {}) | own).items():
        if name in own:
            command = f"{here} {name}"
        elif name in EMBEDDING:
            command = f"{here} {name} --quiet"
        elif scrapyd:
            # scrapyd refuses a job with status 200 too, so the answer itself is checked.
            url = shlex.quote(f"{scrapyd.rstrip('/')}/schedule.json")
            command = (
                f"curl -sS --netrc-optional -m 60 {url} -d project=kodybot -d spider={name}"
                " | { ! grep -v jobid; }"
            )
        else:
            command = f"{here} crawl {name}"
        yield f"# {name.split()[0]}: {schedule}"
        yield _line(schedule, command, zone).replace("%", r"\%")


def _line(schedule: Schedule, command: str, zone: ZoneInfo | None) -> str:
    hourly = schedule.hours == EVERY_HOUR
    if zone and not hourly:
        # Debian's cron has no CRON_TZ, and fixed hours would be wrong for half of the year.
        hours = "|".join(f"{hour:02}" for hour in schedule.hours)
        day = f"{schedule.day:02}" if schedule.day else ".."
        weekday = "." if schedule.weekday is None else schedule.weekday + 1
        is_due = f"TZ={zone.key} date +%H/%d/%u | grep -qE '^({hours})/{day}/{weekday}$'"
        return f"{schedule.minute} * * * * if {is_due}; then {command}; fi"
    hours = "*" if hourly else ",".join(map(str, schedule.hours))
    weekday = "*" if schedule.weekday is None else (schedule.weekday + 1) % 7
    return f"{schedule.minute} {hours} {schedule.day or '*'} * {weekday} {command}"


def _is_local(zone: ZoneInfo) -> bool:
    weeks = (time.time() + week * 7 * 86400 for week in range(53))
    return all(
        datetime.fromtimestamp(at, zone).utcoffset()
        == datetime.fromtimestamp(at).astimezone().utcoffset()
        for at in weeks
    )


def _environment(config: Config) -> str:
    """Cron has none, so the lines carry this one's settings. Secrets must be in their file."""
    saved = saved_secrets()
    settings = {
        name: value
        for name, value in os.environ.items()
        if _OURS(name) and value != saved.get(name)
    }
    settings["KODYBOT_HOME"] = str(config.home)
    secret = [
        name
        for name, value in settings.items()
        if _SECRET_NAME(name) or _SECRET_VALUE(value) or "\n" in value
    ]
    if secret:
        file = config.home / SECRETS_FILE
        problem = f"Cron will not see {', '.join(secret)}. Add NAME=value to {file}."
        # Without these two, the lines would run as someone else.
        if {"KODYBOT_DATABASE_URL", "KODYBOT_SIGNING_KEY"} & {*secret}:
            raise WrongCall(problem)
        print(problem, file=sys.stderr)
    if "KODYBOT_EMBEDDING_MODEL" in settings:
        settings["KODYBOT_EMBEDDING_MODEL"] = config.embedding_model
    for name in settings.keys() & _PATHS:
        settings[name] = str(Path(settings[name]).expanduser().absolute())
    return " ".join(
        f"{name}={shlex.quote(value)}"
        for name, value in sorted(settings.items())
        if name not in secret
    )

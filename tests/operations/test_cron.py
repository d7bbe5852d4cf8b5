import subprocess
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from kodybot.demo.server import Answer
from kodybot.operations.crontab import _line
from kodybot.policy.schedule import Schedule
from kodybot.tasks.loader import all_tasks
from tests.support.wire import page, paths, wait_until

JOB = "kody_destination_check"


def entries(cli, *options):
    """Each line's times and command, by what the comment above it names."""
    lines = cli.run("crontab", *options).out.splitlines()
    return {
        comment[2:].partition(":")[0]: (line.split()[:5], line.split(maxsplit=5)[5])
        for comment, line in pairwise(lines)
        if not line.startswith("#")
    }


def as_cron(command, **environment):
    assert "%" not in command.replace(r"\%", "")
    environment = {"PATH": "/usr/bin:/bin", **environment}
    command = command.replace(r"\%", "%")
    return subprocess.run(
        ["/bin/sh", "-c", command], cwd="/", env=environment, capture_output=True, text=True
    )


def register(cli, site):
    cli.run("sites", "add", site.url, "--bot", "kody", "--as", "advert")


def test_the_lines_work_as_they_are_and_carry_no_secret(cli, serve):
    cli.env["KODYBOT_HOME"] = str(cli.folder / "100% my home")
    cli.env["ANTHROPIC_API_KEY"] = "SECRET"
    site = serve({"/": page("Shown")})
    register(cli, site)
    lines = entries(cli)
    assert {name for name, task in all_tasks().items() if task.schedule} < lines.keys()
    assert "SECRET" not in str(lines) and "secrets.env" in cli.run("crontab").err
    assert (
        lines["todas_offpage"][0][2] == "3"
        and len(lines["todas_checkout_test"][0][1].split(",")) == 4
    )
    for name in (JOB, "kody_news", "codai_crawler", "todas_night_watch", "prune", "alerts"):
        done = as_cron(lines[name][1])
        assert (done.returncode, done.stdout, done.stderr) == (0, "", ""), name
    assert "/" in paths(site)
    assert not any(name.startswith(("kody", "todas")) for name in entries(cli, "--bot", "codai"))


def test_a_secret_can_come_from_its_file(cli):
    cli.home.mkdir()
    (cli.home / "secrets.env").write_text(
        "\ufeff# Keys\r\nexport KODYBOT_SIGNING_KEY='not a key'\r\n"
    )
    assert "KODYBOT_SIGNING_KEY is not" in cli.run("keys", code=2).err
    assert "not a key" not in cli.run("crontab").out


def test_in_another_time_zone_a_line_runs_only_in_that_zones_hour():
    zone = ZoneInfo("Asia/Tokyo")
    now = datetime.now(zone)
    this_hour = (now.hour, (now + timedelta(minutes=1)).hour)
    for hours, printed in ((this_hour, "ran\n"), (((now.hour + 15) % 24,), "")):
        line = _line(Schedule(hours, 5), "echo ran", zone).replace("%", r"\%")
        assert line.startswith("5 * * * * ") and as_cron(line[10:]).stdout == printed


@given(
    st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(
        [Schedule((1,)), Schedule((9, 12), 30), Schedule((5,), weekday=0), Schedule((6,), day=3)]
    ),
)
def test_the_last_due_moment_is_on_the_schedule_and_none_lies_after_it(now, schedule):
    due = schedule.last_due(now)
    assert due <= now and due.hour in schedule.hours and due.minute == schedule.minute
    assert schedule.weekday in (None, due.weekday()) and schedule.day in (None, due.day)
    assert schedule.last_due(due + (now - due) / 2) == due == schedule.last_due(due)


def test_a_running_job_is_not_started_twice_and_a_killed_one_is(cli, serve, database):
    site = serve({"/": Answer(page("Shown"), delay=25)})
    register(cli, site)
    first = cli.start_crawl(JOB)
    wait_until(lambda: "/" in paths(site))
    assert "still running" in cli.crawl(JOB).err and paths(site).count("/") == 1
    assert "running" in cli.run("status").out
    first.process.kill()
    first.wait(code=-9)
    site.routes["/"] = page("Shown")
    assert cli.crawl(JOB).item["kind"] == "destination"


def test_status_fails_when_a_task_is_failing_or_overdue(cli, serve):
    site = serve({"/": page("Shown"), "/slow": Answer(delay=20)})
    assert "No task has run" in cli.run("status").out
    register(cli, site)
    cli.crawl(JOB)
    assert "All is in order" in cli.run("status").out
    killed = cli.start_crawl("todas_ranking_pages", f"{site.url}/slow")
    wait_until(lambda: "/slow" in paths(site))
    killed.process.kill()
    killed.wait(code=-9)

    cli.move_clock(days=2)
    health = {each["task"]: each["health"] for each in cli.run("status", "--json", code=1).lines}
    assert (health[JOB], health["todas_ranking_pages"]) == ("overdue", "failing")
    assert "died" in cli.run("status", code=1).out

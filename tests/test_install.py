import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.cli import ROOT
from tests.support.wire import links, page

# Under `make test` it is a sub-make, which would name its directory last.
MAKE_RUN = ("make", "--no-print-directory", "run")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def report_named(shown):
    return Path(re.findall("in a browser: (.*)", shown)[0]).read_text()


def test_the_wheel_works_outside_the_checkout(cli, serve, tmp_path):
    source, venv = tmp_path / "source", tmp_path / "venv"
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "tests", "__pycache__")
    shutil.copytree(ROOT, source, ignore=ignored)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    [wheel] = (source / "dist").iterdir()
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", wheel)
    shutil.rmtree(source)
    # The dependencies are borrowed as a plain folder, which does not bring the checkout along.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    site, options = serve({"/": page("damsons")}), {"cwd": tmp_path, "env": cli.environment()}
    where = run(venv / "bin/python", "-c", "import spiders; print(spiders.__file__)", **options)
    assert Path(where).is_relative_to(venv)
    listing = "from kodybot.utils.translation import languages; print(languages('server'))"
    assert "ro" in run(venv / "bin/python", "-c", listing, **options)
    run(venv / "bin/kodybot", "crawl", "codai_crawler", "-a", f"url={site.url}", **options)
    assert site.url in run(venv / "bin/kodybot", "search", "damson", **options)
    assert (
        "codai_crawler" in Path(run(venv / "bin/kodybot", "report", **options).strip()).read_text()
    )


def test_make_run_tours_the_sample_sites(cli):
    shown = run(*MAKE_RUN, cwd=ROOT, env=cli.environment())
    for expected in (
        "249 DKK",
        "dead",
        "Podul se redeschide luni",
        "301 → 200",
        "What the shop saw",
        "The price of Havsmugg differs",
    ):
        assert expected in shown
    assert not cli.home.exists()
    digest = shown.partition("$ scrapy digest")[2].partition("$ scrapy")[0]
    assert all(name in digest for name in ("Hallands Keramik", "Harbour Pottery", "Skagen Stentøj"))
    linked = re.findall(r'href="(.*?)"', report_named(shown))
    reports = [(ROOT / "build/reports" / name).read_text() for name in linked]
    assert [re.findall('lang="(..)"', each)[0] for each in reports] == ["sv", "da", "da", "en"]
    assert "provköp stannade" in reports[0] and "felanmält" in reports[0]


def test_make_run_tours_a_site_of_the_users(cli, serve):
    site = serve({"/": links("/gone")})
    shown = run(*MAKE_RUN, f"URL={site.url}/?a=1&b=2", cwd=ROOT, env=cli.environment())
    assert "1 dead" in shown and "1 indexed" in shown and "requests to 127.0.0." in shown
    assert {seen.agent.partition("/")[0] for seen in site.seen} == {
        "KodyBot",
        "codai-crawler",
        "TodasBot",
    }
    report = report_named(shown)
    assert "A link is dead." in report and f"{site.url}/gone" in report

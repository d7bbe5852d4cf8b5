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


def report_named_last(shown):
    return Path(shown.splitlines()[-1].partition(": ")[2]).read_text()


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
        "price-differs",
    ):
        assert expected in shown
    assert not cli.home.exists()
    assert "add-to-cart-failed" in report_named_last(shown)


def test_make_run_tours_a_site_of_the_users(cli, serve):
    site = serve({"/": links("/gone")})
    shown = run(*MAKE_RUN, f"URL={site.url}/?a=1&b=2", cwd=ROOT, env=cli.environment())
    assert "1 dead" in shown and "1 indexed" in shown and "requests to 127.0.0." in shown
    assert {seen.agent.partition("/")[0] for seen in site.seen} == {
        "KodyBot",
        "codai-crawler",
        "TodasBot",
    }
    assert "1 dead link" in report_named_last(shown)

import re
import subprocess
import sys

from tests.support.cli import ROOT


def test_the_tour_ends_in_a_digest_and_linked_reports(cli):
    environment = cli.environment() | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "kodybot.demo"]
    said = subprocess.check_output(command, cwd=cli.folder, env=environment, text=True)
    digest = said.partition("$ scrapy digest")[2].partition("$ scrapy")[0]
    assert all(name in digest for name in ("Hallands Keramik", "Harbour Pottery", "Skagen Stentøj"))
    overview = cli.folder / "build/reports/index.html"
    assert str(overview) in said
    linked = re.findall(r'href="(.*?)"', overview.read_text())
    reports = [overview.with_name(name).read_text() for name in linked]
    assert [re.findall('lang="(..)"', each)[0] for each in reports] == ["sv", "da", "da", "en"]
    assert "felanmält" in reports[0]

import subprocess
import sys
import zipfile

import pytest

from tools.translations import PACKAGE, faults, paths, updated


@pytest.mark.parametrize("path", paths(), ids=lambda path: f"{path.stem}-{path.parts[-3]}")
def test_every_message_is_translated_and_none_is_left_over(path):
    catalogue = updated(path)
    assert faults(catalogue) == [] and not catalogue.obsolete, "python -m tools.translations"


def test_a_corrected_catalogue_is_read_as_it_was_saved_even_from_a_zip(tmp_path):
    name = "locale/ro/LC_MESSAGES/server.po"
    text = (PACKAGE / name).read_text("utf-8").replace('"Filtre"', '"Opțiuni"')
    with zipfile.ZipFile(egg := tmp_path / "kodybot.egg", "w") as archive:
        for module in ("__init__.py", "errors.py", "utils/__init__.py", "utils/translation.py"):
            archive.write(PACKAGE / module, f"kodybot/{module}")
        archive.writestr(f"kodybot/{name}", text.replace("\n", "\r\n").encode("utf-8-sig"))
    code = (
        f"import sys; sys.path.insert(0, {str(egg)!r}); from kodybot.utils.translation import *;"
        "print(*languages('server'), translations('server', 'ro').gettext('Filters'))"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], cwd=tmp_path)
    assert printed.decode() == "en ro Opțiuni\n"

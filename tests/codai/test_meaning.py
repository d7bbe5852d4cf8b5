"""With the real default model, which the first run downloads."""

import json
import shutil
import signal
import sys
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import select

from kodybot.codai.meaning import model_for_search as load
from kodybot.config import Config
from kodybot.storage.tables.codai import vectors
from tests.support.library import Library, indexed
from tests.support.serving import serving
from tests.support.wire import wait_until

pytestmark = pytest.mark.integration

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
FILLER = (
    "The building was designed in 1931 and has a green copper roof and a wide stone stair.\n" * 6
)
HOURS = "We are open from nine in the morning until five, and closed on Sundays."
PAGES = (
    indexed("a.test/library", f"{FILLER}Visiting\n{HOURS}\nHistory\n{FILLER}", "Town library"),
    indexed(
        "a.test/bread",
        "Mix flour, water and yeast, let the dough rise, and bake it for an hour.",
        "Baking",
    ),
    indexed(
        "b.test/vet", "Dogs and cats should be vaccinated once a year by a veterinarian.", "Pets"
    ),
    indexed(
        "b.test/tax", "Impozitul pe locuință se plătește la primărie până la 31 martie.", "Taxe"
    ),
)
WHEN_OPEN, VACCINE = "La ce oră se deschide biblioteca?", "Cât de des trebuie vaccinat câinele?"


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A folder with the default model converted."""
    config = Config.load({"KODYBOT_HOME": str(tmp_path_factory.mktemp("models"))})
    assert load(config)
    return config.folder("models")


@pytest.fixture
def library(database, models):
    (database.folder() / "models").symlink_to(models)
    library = Library(database)
    library.put(*PAGES)
    return library


def embed(library):
    from kodybot.codai.meaning import embedding

    return len(list(embedding.embed(library.database, load(library.config))))


def stored(library):
    with library.database.reading() as connection:
        return connection.execute(select(vectors).order_by(vectors.c.id)).all()


def test_a_question_finds_its_answer_in_another_language_and_nonsense_nothing(library):
    assert library.search(WHEN_OPEN) != ["a.test/library"]
    assert (embed(library), embed(library)) == (4, 0)
    assert library.search(WHEN_OPEN)[0] == "a.test/library"
    assert HOURS in library.results(WHEN_OPEN)[0].quote
    assert library.search("When is the property tax due?")[0] == "b.test/tax"
    assert library.search("how to make a loaf") == ["a.test/bread"]
    for nothing in ("xqzvwk", "asdfghjkl qwerty", "blorptastic flumgrove", "zeppelin", "?", ""):
        assert library.search(nothing) == [], nothing
    for narrowed in (f"{VACCINE} site:a.test", f'{VACCINE} "the dough"'):
        assert "b.test/vet" not in library.search(narrowed)
    assert library.search(VACCINE, site="b.test")[0] == "b.test/vet"

    library.put(indexed("b.test/vet", "We mend bicycles.", "Workshop"), PAGES[0])
    library.remove("a.test/bread")
    assert len(stored(library)) == 2
    assert library.search("how to make a loaf") == [] and "b.test/vet" not in library.search(
        VACCINE
    )
    assert library.search("Who will mend bicycles in the town?")[0] == "b.test/vet"
    assert embed(library) == 1
    assert library.search("reparații de biciclete")[0] == "b.test/vet"


def test_a_page_that_goes_while_the_model_runs_gets_no_vectors(library, monkeypatch):
    loaded = load(library.config)
    passages = loaded.passages
    monkeypatch.setattr(
        loaded, "passages", lambda texts: library.remove("a.test/bread") or passages(texts)
    )
    embed(library)
    assert len(stored(library)) == 3


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_embed_survives_a_kill_and_a_block_takes_the_vectors_out_of_the_files(cli, library):
    library.put(
        *(indexed(f"c.test/{n}", f"Shelf {n} holds old maps.\n{FILLER}") for n in range(25))
    )
    running = cli.start("embed", "--threads", 1)
    wait_until(lambda: stored(library), 100)
    running.process.send_signal(signal.SIGSTOP)
    assert "Another `scrapy embed`" in cli.run("embed").out
    running.process.send_signal(signal.SIGKILL)
    running.wait(-signal.SIGKILL)
    left = 29 - len(stored(library))
    done = cli.run("embed", "--threads", 1)
    assert f"Embedded {left} pages" in done.out and f"{left}/{left}" in done.err
    assert cli.run("search", VACCINE, "--json").lines[0]["url"] == "https://b.test/vet"

    with serving(cli) as server:

        def found():
            answer = server.http.get("/search", params={"q": VACCINE, "max_age": 1e6}).json()
            return [each["url"] for each in answer["results"]]

        assert found()[0] == "https://b.test/vet"
        before = stored(library)
        cli.run("block", "https://b.test/vet", "--bot", "codai")
        assert "https://b.test/vet" not in found()
    [gone] = set(before) - set(stored(library))
    files = b"".join(path.read_bytes() for path in cli.home.glob("*.sqlite3*"))
    assert gone.bits not in files and gone.data[:48] not in files and before[0].bits in files


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_another_model_from_a_folder_replaces_the_vectors_and_a_bad_one_is_named(cli, library):
    from huggingface_hub import snapshot_download

    folder = cli.folder / "my model"
    shutil.copytree(
        snapshot_download(SMALL, allow_patterns=["*.json", "model.safetensors"]), folder
    )
    embed(library)
    cli.env["KODYBOT_EMBEDDING_MODEL"] = str(folder)
    library.config = replace(library.config, embedding_model=str(folder))
    assert (
        library.search("yeast") == ["a.test/bread"] and library.search("how to make a loaf") == []
    )
    assert "Embedded 4 pages" in cli.run("embed").out and len(stored(library)) == 4
    assert library.search("how to make a loaf") == ["a.test/bread"]

    (folder / "model.safetensors").write_text("version https://git-lfs.test/spec/v1")
    assert "cannot be read" in cli.run("embed", code=2).err
    (folder / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    assert "must be a BERT" in cli.run("embed", code=2).err
    done = cli.run("search", "yeast", "--json")
    assert len(done.lines) == 1 and "by words alone" in done.err


def test_the_converted_model_agrees_with_sentence_transformers(models):
    loaded = load(Config.load({"KODYBOT_HOME": str(models.parent)}))
    found = loaded._encode("", [HOURS, WHEN_OPEN, VACCINE, FILLER * 3])
    # As sentence-transformers gives them, on PyTorch and in 32 bits.
    assert np.allclose(found[1:] @ found[0], [0.452, 0.170, 0.122], atol=0.02)


def test_without_the_extra_embed_says_how_to_get_it_and_has_no_cron_line(cli, tmp_path):
    assert " embed --quiet" in cli.run("crontab").out
    assert " embed" not in cli.run("crontab", "--bot", "kody").out
    hide = "import runpy, sys; sys.modules['faiss'] = None; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    cli.prefix = (sys.executable, "-c", hide)
    assert "pip install '.[semantic]'" in cli.run("embed", code=2).err
    assert " embed" not in cli.run("crontab").out

"""Deletes this machine's saved images that no result needs any more.

Files are named by their content, so another site's page may need the same one.
"""

import fcntl
import os
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from kodybot.config import Config
from kodybot.storage import blocks
from kodybot.storage.database import Database
from kodybot.storage.files import opened_folder, write_whole
from kodybot.storage.tables.core import results

# While a run is saving images, a younger one may belong to a page that it has not stored yet.
_LOOSE_SECONDS = 3600


def folder_of(config: Config) -> Path:
    return config.home / "images"


def saved_in(images: object) -> Iterator[tuple[str, str]]:
    """The address and file name of each saved image in an item's `images`."""
    for image in images if isinstance(images, list) else ():
        if isinstance(image, dict) and image.get("file"):
            yield image["url"], Path(image["file"]).name


def catch_up(config: Config, state: Database) -> int:
    """Sweeps if the blocks have changed since the last whole sweep. Says how many files went."""
    with state.reading() as connection:
        version = blocks.version_of(connection)
    with suppress(OSError):
        if _stamp(config).read_text() == version:
            return 0
    return sweep(config, state, only_whole=True)


def sweep(
    config: Config, state: Database, doomed: Collection[str] = (), only_whole: bool = False
) -> int:
    """`doomed` files go however young they are, unless they are needed."""
    if not (folder := folder_of(config)).is_dir():
        return 0
    with opened_folder(folder) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_whole = True
        except BlockingIOError:
            is_whole = False
        if only_whole and not is_whole:
            return 0
        version, needed = _needed(state)
        spared_from = time.time() - _LOOSE_SECONDS
        removed = 0
        for path in folder.iterdir():
            with suppress(FileNotFoundError):
                if path.name not in needed and (
                    is_whole or path.name in doomed or path.stat().st_mtime < spared_from
                ):
                    path.unlink()
                    removed += 1
        os.fsync(descriptor)
    if is_whole:
        write_whole(_stamp(config), version.encode())
    return removed


def _needed(state: Database) -> tuple[str, set[str]]:
    """The version of the blocks, and the files that they leave. A purge may be under way."""
    c = results.c
    query = select(c.url, c.final_url, c.item["images"]).where(c.kind == "page")
    query = query.where(~c.task.startswith("codai")).execution_options(yield_per=200)
    with state.reading() as connection:
        version, find = blocks.version_of(connection), blocks.Blocks(blocks.listed(connection)).find
        return version, {
            file
            for url, final_url, images in connection.execute(query)
            for source, file in saved_in(images)
            if not any(find("kody", each) for each in (url, final_url, source))
        }


def _stamp(config: Config) -> Path:
    return config.home / "images.swept"

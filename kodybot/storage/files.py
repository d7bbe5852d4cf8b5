"""Files in the data folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kodybot.errors import StorageError
from kodybot.utils.permissions import make_private


def write_whole(path: Path, data: bytes, replace: bool = True) -> None:
    """Writes a file with mode 0600 that no other process can see half done.

    It is on the disk when this returns.
    """
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent)
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if replace:
                draft.replace(path)
            else:
                with suppress(FileExistsError):
                    path.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)
        with opened_folder(path.parent) as folder:
            os.fsync(folder)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def opened_folder(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def make_private_database(path: Path) -> None:
    """SQLite gives the files that it adds the database's mode."""
    # Only a new file is opened: closing any other would drop this process's locks on it.
    with suppress(OSError):
        path.touch(0o600, exist_ok=False)
    for ending in ("", "-wal", "-shm"):
        make_private(Path(f"{path}{ending}"))

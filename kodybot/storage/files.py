"""Files in the data folder."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from kodybot.errors import StorageError


def write_whole(path: Path, data: bytes, replace: bool = True) -> None:
    """Writes a file with mode 0600 that no other process can see half done."""
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent)
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
            if replace:
                draft.replace(path)
            else:
                with suppress(FileExistsError):
                    path.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from None

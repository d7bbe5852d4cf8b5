"""Who may read what is stored."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def make_private(path: Path) -> None:
    """Shuts other users out of a file or folder of ours. One that all share, like /tmp, is not."""
    with suppress(OSError):
        status = path.stat()
        mode = stat.S_IMODE(status.st_mode)
        if mode & 0o077 and status.st_uid == os.geteuid() and not mode & stat.S_ISVTX:
            path.chmod(mode & ~0o077)

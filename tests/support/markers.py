"""Text that a task may not keep is planted with the word MARKER in it."""

DEBUG = ("-L", "DEBUG")


def assert_not_kept(cli, done):
    """For a run with `options=DEBUG`: databases, exports and the log."""
    assert "DEBUG" in done.err and "MARKER" not in done.err + done.out
    assert cli.files_holding("MARKER") == []

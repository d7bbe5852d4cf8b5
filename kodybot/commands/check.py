from kodybot.cli import RefusedCommand


class Command(RefusedCommand):
    reason = (
        "Tasks have no callbacks, so they have no contracts. `make check` runs the quick tests."
    )

import json

import pytest

from kodybot.demo.server import Answer
from kodybot.operations.alerts.queue import deliver
from kodybot.operations.alerts.recipients import WEBHOOK
from kodybot.services import webhook
from kodybot.storage import locks
from kodybot.storage.opening import open_state
from tests.support.stored import finding, found, ran


class Chat:
    """Takes every message that it does not `refuse`, once it has given the `refusals`."""

    def __init__(self):
        self.refusals, self.payloads, self.refuse = [], [], lambda text: False

    @property
    def texts(self):
        return [each.get("text") or each.get("content") for each in self.payloads]

    def __call__(self, seen):
        if self.refusals:
            return self.refusals.pop(0)
        assert seen.method == "POST" and seen.headers["Content-Type"] == "application/json"
        payload = json.loads(seen.body)
        if self.refuse(payload.get("text") or payload.get("content") or seen.body):
            return Answer(status=400)
        self.payloads.append(payload)
        return Answer("ok")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """On a busy machine, a stand-in must not seem to hang, nor a sender to have died."""
    monkeypatch.setattr(webhook, "TIMEOUT", 300)
    monkeypatch.setattr(locks, "LEASE", 55)


@pytest.fixture
def setenv(cli, monkeypatch):
    def setenv(name, value):
        cli.env[name] = value
        monkeypatch.setenv(name, value)

    return setenv


@pytest.fixture
def open_chat(serve, setenv):
    def open_chat(variable, path="/services/T0/B0/hush-hush"):
        chat = Chat()
        chat.site = serve({"*": chat})
        setenv(variable, chat.site.url + path)
        return chat

    return open_chat


@pytest.fixture
def chat(open_chat):
    return open_chat(WEBHOOK)


@pytest.fixture
def state(database, chat):
    """A database with a history, on which the webhook has just been turned on."""
    state = open_state(database)
    found(state, finding("old-news"))
    ran(state, "long ago", "failed")
    assert deliver(state, 10) == (0, 0, None)
    yield state
    state.close()

"""A stand-in for Anthropic's Messages API, for the real SDK to talk to."""

import json

from kodybot.demo.server import Answer

KEY = "sk-ant-stand-in"


def message(text, stop_reason="end_turn"):
    reply = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [
            {"type": "thinking", "thinking": "Let me see.", "signature": "s"},
            *([{"type": "text", "text": text}] if text else []),
        ],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    return Answer(json.dumps(reply), type="application/json")


def error(status, type_="api_error", retry=False, headers=None):
    body = json.dumps({"type": "error", "error": {"type": type_, "message": "It failed."}})
    headers = {**({} if retry else {"x-should-retry": "false"}), **(headers or {})}
    return Answer(body, status, headers, "application/json")


class Anthropic:
    """Starts the service and points `cli` at it.

    `reply` is a dict (the model's answer), an `Answer` such as `error(529)`, or a function from
    the data in the prompt to either. The model thinks unasked, for `thinking` tokens, or a
    tenth of that at a low effort.
    """

    def __init__(self, cli, serve, reply):
        self.reply, self.thinking = reply, 3500
        self.requests = []
        self.site = serve({"/v1/messages": self._answer})
        self.env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.site.url}
        cli.env |= self.env

    @property
    def prompts(self):
        """The data of each request, as the JSON text that the model got."""
        return [request["messages"][0]["content"] for request in self.requests]

    def _answer(self, seen):
        if seen.headers["Authorization"] != f"Bearer {KEY}":
            return error(401, "authentication_error")
        request = json.loads(seen.body)
        is_whole = {"model", "max_tokens", "messages"} <= request.keys()
        if not is_whole or "temperature" in request or "thinking" in request:
            return error(400, "invalid_request_error")
        self.requests.append(request)
        is_brief = request["output_config"].get("effort") == "low"
        if self.thinking // (10 if is_brief else 1) >= request["max_tokens"]:
            return message("", "max_tokens")
        reply = self.reply
        if callable(reply):
            reply = reply(json.loads(request["messages"][0]["content"]))
        return message(json.dumps(reply)) if isinstance(reply, dict) else reply

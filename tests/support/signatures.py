import json
import subprocess
from pathlib import Path

DIRECTORY = "/.well-known/http-message-signatures-directory"


def cloudflare_accepts(key, requests):
    """For each (url, seen), whether the npm package web-bot-auth verifies its signature."""
    names = ("Signature", "Signature-Input", "Signature-Agent")
    signed = [
        {"url": url, "headers": {n: seen.headers[n] for n in names}} for url, seen in requests
    ]
    script = Path(__file__).with_name("verify.js")
    given = json.dumps({"key": key, "requests": signed})
    return json.loads(subprocess.check_output(["node", script], input=given, text=True))


def vouched_for(host, answer):
    """The ids of the keys in a directory whose signatures Cloudflare's packages accept."""
    given = dict(url=f"https://{host}{DIRECTORY}", headers=dict(answer.headers), body=answer.text)
    script = Path(__file__).with_name("verify_directory.js")
    return json.loads(subprocess.check_output(["node", script], input=json.dumps(given), text=True))

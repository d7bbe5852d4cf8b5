import json
import subprocess
from pathlib import Path


def cloudflare_accepts(key, requests):
    """For each (url, seen), whether the npm package web-bot-auth verifies its signature."""
    names = ("Signature", "Signature-Input", "Signature-Agent")
    signed = [
        {"url": url, "headers": {n: seen.headers[n] for n in names}} for url, seen in requests
    ]
    script = Path(__file__).with_name("verify.js")
    given = json.dumps({"key": key, "requests": signed})
    return json.loads(subprocess.check_output(["node", script], input=given, text=True))

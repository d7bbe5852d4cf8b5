"""Chromium at a phone's width."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def phone(locale="en-US", tls_port=None):
    """With `tls_port`, every host name leads to that port on this machine."""
    rules = [f"--host-resolver-rules=MAP * 127.0.0.1:{tls_port}", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=rules if tls_port else []
        )
        size = {"width": 320, "height": 640}
        yield browser.new_page(viewport=size, locale=locale, ignore_https_errors=bool(tls_port))


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(tab, target):
    for _ in range(80):
        if target.evaluate("node => node === document.activeElement"):
            return
        tab.keyboard.press("Tab")
    raise AssertionError(f"The keyboard does not reach {target}")

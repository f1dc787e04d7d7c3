"""Real headless Chromium, driven by Playwright. Firefox is in `firefox.py`."""

import contextlib

from playwright.sync_api import sync_playwright

from . import program

# Without these, Chromium calls its maker's servers as it starts.
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextlib.contextmanager
def chromium(*extra_args):
    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", *_OFFLINE, *extra_args]
        )
        with contextlib.closing(browser):
            yield browser

"""Debian's headless Firefox, over its Marionette protocol. Playwright can't drive that build."""

import contextlib
import itertools
import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from . import program
from .rtsp import running, wait_until

_PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    "network.dns.disabled": True,  # so that it can't call its maker's servers
    "media.peerconnection.enabled": False,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


class Firefox:
    """Its input is real: the page can't tell it from a user's."""

    def __init__(self, connection, downloads):
        self.downloads = downloads
        self._stream, self._ids = connection.makefile("rwb"), itertools.count()
        self._read()  # its greeting
        self.ask("NewSession", timeouts={"implicit": 60_000})
        self.ask("SetWindowRect", width=1100, height=800)

    def ask(self, command, **parameters):
        message = json.dumps([0, next(self._ids), f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, answer = self._read()
        if error:
            raise RuntimeError(f"{command}: {error['message']}")
        return (answer or {}).get("value")

    def evaluate(self, expression):
        return self.ask("ExecuteScript", script=f"return {expression}", args=[], sandbox=None)

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")

    def expect(self, selector, words):
        wait_until(lambda: words in self.text(selector), f"{words!r} in {selector}")

    def click(self, selector, x=0.5, y=0.5):
        """At a place in the element, as shares of its sides."""
        self.ask("FindElement", using="css selector", value=selector)
        box = self.evaluate(
            f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()"
        )
        place = {"x": round(box["x"] + x * box["width"]), "y": round(box["y"] + y * box["height"])}
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", **place}, *clicks])

    def type(self, keys):
        kinds = "keyDown", "keyUp"
        self._perform("key", [{"type": kind, "value": key} for key in keys for kind in kinds])

    def _perform(self, device, actions):
        self.ask("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def _read(self):
        digits = iter(lambda: self._stream.read(1) or b":", b":")
        return json.loads(self._stream.read(int(b"".join(digits))))


@contextlib.contextmanager
def firefox():
    path = program("firefox-esr")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile, downloads = Path(folder, "profile"), Path(folder, "downloads")
        for made in profile, downloads:
            made.mkdir()
        preferences = _PREFERENCES | {"browser.download.dir": str(downloads)}
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with running(command, env=os.environ | {"HOME": folder}, **quiet):
            port = profile / "MarionetteActivePort"
            wait_until(lambda: port.exists() and port.read_text(), "Firefox to start")
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 90) as connection:
                yield Firefox(connection, downloads)

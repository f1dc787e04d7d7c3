"""Where the page is, and how its secret link reaches the user and nobody else."""

import errno
import getpass
import html
import ipaddress
import logging
import os
import secrets
import shutil
import socket
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path

HOST, PORT = "127.0.0.1", 8642


class Link:
    """A listening socket and its token.

    The token is the first part of every path. It is never put in a cookie, which a browser would
    hand to any other port of the machine, nor on a command line, which every user can read.
    """

    def __init__(self, host: str, port: int) -> None:
        self.socket = _listen(host, port)
        self.token = secrets.token_urlsafe(18)
        bound, self._port = self.socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        self.loopback = address.is_loopback
        if address.is_unspecified:
            bound = "::1" if address.version == 6 else HOST
        self._host = f"[{bound}]" if address.version == 6 else bound
        self.url = f"http://{self._host}:{self._port}/{self.token}/"
        self._folder: str | None = None

    def announce(self) -> None:
        lines = [f"Viewer: {self.url}"]
        if not self.loopback:
            lines.append("Other machines can reach it at this one's address, without encryption.")
        elif ssh := os.environ.get("SSH_CONNECTION"):
            *_, server, port = ssh.split()
            tunnel = f"{self._port}:{self._host}:{self._port}"
            options = "" if port == "22" else f" -p {port}"
            lines.append(
                "To open it, first run on your own machine: "
                f"ssh -L {tunnel} -N{options} {getpass.getuser()}@{server}"
            )
        # Python shows a warning even in a program that has not set up logging.
        logging.getLogger("foveate").warning("%s", "\n".join(lines))

    def open_in_browser(self, wanted: bool | None) -> bool:
        """Open the page by way of a file that only this user can read. Tells whether it tried."""
        if not (_at_a_desktop() if wanted is None else wanted):
            return False
        # Ubuntu's browsers are snaps, which can read the home folder but not the temporary one.
        confined = shutil.which("snap") and os.access(Path.home(), os.W_OK)
        self._folder = tempfile.mkdtemp(prefix="foveate-", dir=Path.home() if confined else None)
        page = Path(self._folder, "viewer.html")
        page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(self.url)}">')
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        return True

    def remove_file(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        self.remove_file()
        self.socket.close()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise ValueError(f"there is no port {port}: use 1 to 65535, or 0 for any free one")
    if not host:  # the system would take it for every interface
        raise ValueError(f"the viewer's host is empty: use {HOST}, or 0.0.0.0 for every interface")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(
                f"port {port} is in use, perhaps by another viewer: "
                "close that, or choose another with --port (0 takes any free one)"
            ) from None
        raise OSError(
            f"the viewer cannot listen on {host}, port {port}: {error.strerror}; "
            "give --host an address of this machine, and --port a number above 1023"
        ) from None


def _at_a_desktop() -> bool:
    screen = sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    return bool(screen) and os.isatty(2) and "SSH_CONNECTION" not in os.environ

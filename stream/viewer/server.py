"""The web server, on a thread of its own, which also does all the drawing."""

import asyncio
import atexit
import contextlib
import ipaddress
import re
import secrets
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from foveate.models.catalog import MODELS
from foveate.models.targets.target import Target
from foveate.overlay import draw
from foveate.viewer.controls import Controls
from foveate.viewer.link import Link
from foveate.viewer.packet import Packet
from foveate.viewer.shelf import Entry
from foveate.viewer.stage import Stage
from foveate.viewer.tab import Tab

_STATIC = Path(__file__).parent / "static"
# Stated here, since on Windows the system's table may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_HEARTBEAT = 20.0  # seconds; a tab that has vanished gives up the camera and its pause
_RELOAD = 10.0  # seconds for which a pause outlasts the last tab, which may only be reloading
_NEW_LINK = (
    "This link does not open the viewer. foveate prints a new link each time that it starts. "
    "Open the whole link that is in its terminal now."
)
_FAREWELL = 0.3  # seconds that a tab gets to hear of the end


class Server:
    def __init__(self, link: Link, stage: Stage) -> None:
        self.stage = stage
        self.controls = Controls(stage.attention) if stage.attention else None
        self.tabs: set[Tab] = set()
        self.filming: Tab | None = None  # the tab whose camera is the source
        self.worker = ThreadPoolExecutor(1, "foveate-controls")  # one, so that orders keep order
        self._link = link
        self._packet: Packet | None = None
        self._refreshing: Future | None = None
        self._resuming: asyncio.TimerHandle | None = None
        stage.wake, stage.complain = self.wake, self._complain
        self._loop = asyncio.new_event_loop()
        self._ending = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="foveate-viewer", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # a thread that leaves OpenCV as Python ends would abort it

    def wake(self) -> None:
        """Say, from any thread, that there may be something new to send."""
        if self.tabs:
            with contextlib.suppress(RuntimeError):  # the server has just closed
                self._loop.call_soon_threadsafe(self._wake_tabs)

    def tend(self) -> None:
        """Start what a tab will need: a held frame's new answer, and the libraries for teaching."""
        if self.controls and self.stage.shot:
            self.controls.load_ahead()
        if self.stage.stale and (self._refreshing is None or self._refreshing.done()):
            self._refreshing = self.worker.submit(self.stage.refresh)

    def packet(self) -> Packet | None:
        """The newest frame, which is drawn only now that a tab is ready for it."""
        shot, layers, last = self.stage.shot, self.stage.layers, self._packet
        if shot and not (last and last.shot is shot and last.layers == layers):
            self._packet = Packet(shot, layers)
        return self._packet

    def close(self) -> None:
        with contextlib.suppress(RuntimeError):  # it was closed before
            self._loop.call_soon_threadsafe(self._ending.set)
        self._thread.join()
        self.worker.shutdown(wait=False, cancel_futures=True)
        self._link.close()
        atexit.unregister(self.close)

    def _complain(self, text: str) -> None:
        for tab in self.tabs.copy():
            self._loop.call_soon_threadsafe(tab.complain, text)

    def _wake_tabs(self) -> None:
        for tab in self.tabs:
            tab.changed.set()

    def _run(self) -> None:
        with contextlib.closing(self._loop):
            self._loop.run_until_complete(self._serve())

    async def _serve(self) -> None:
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/{token}", self._add_slash)
        app.router.add_get("/{token}/socket", self._socket)
        app.router.add_get("/{token}/snapshot.png", self._snapshot)
        app.router.add_get("/{token}/target.onnx", self._target)
        app.router.add_get(r"/{token}/targets/{number:\d{1,9}}.onnx", self._shelved)
        app.router.add_get(r"/{token}/targets/{number:\d{1,9}}.jpg", self._thumbnail)
        app.router.add_get("/{token}/{name:[^/]*}", _static)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_FAREWELL)  # no token in logs
        await runner.setup()
        await web.SockSite(runner, self._link.socket).start()
        await self._ending.wait()
        farewells = [tab.socket.close(message=b"The run has ended.") for tab in self.tabs]
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.gather(*farewells), _FAREWELL)
        await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        token = request.raw_path.partition("/")[2].partition("/")[0]
        if not (token.isascii() and secrets.compare_digest(token, self._link.token)):
            raise web.HTTPForbidden(text=_NEW_LINK)
        host, origin = request.headers.get(hdrs.HOST, ""), request.headers.get(hdrs.ORIGIN)
        if origin is not None and origin.partition("://")[2] != host:
            raise web.HTTPForbidden(text="Other web pages may not use the viewer.")
        if self._link.loopback and not _is_local(host):  # another site's name, pointed at us
            raise web.HTTPForbidden(text="Open the viewer as localhost, or start it with --host.")
        return await handler(request)

    async def _add_slash(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(f"{self._link.token}/")

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, heartbeat=_HEARTBEAT)
        await socket.prepare(request)
        transport = request.transport
        self._link.remove_file()
        self.tabs.add(tab := Tab(self, socket))
        self.stage.visited = True
        if self._resuming:
            self._resuming.cancel()
        try:
            await tab.serve()
        finally:
            self.tabs.remove(tab)
            if transport and transport.get_write_buffer_size():  # it has stopped reading
                transport.abort()
            if self.filming is tab:
                self.filming = None
            if not self.tabs:  # nobody is left to resume a file
                self._resuming = self._loop.call_later(_RELOAD, self.stage.pause, False)
            self._wake_tabs()
        return socket

    async def _snapshot(self, request: web.Request) -> web.Response:
        if not (shot := self.stage.shot):
            raise web.HTTPNotFound(text="There is no frame yet.")
        layers: dict[str, Any] = self.stage.layers
        _, png = cv2.imencode(".png", draw(shot.moment.frame.image, shot.moment.result, **layers))
        return _download(png.tobytes(), time.strftime("foveate-%Y%m%d-%H%M%S.png"), "image/png")

    async def _target(self, request: web.Request) -> web.Response:
        sought = self.stage.attention.target if self.stage.attention else ()
        if not (targets := [target for target in sought if isinstance(target, Target)]):
            raise web.HTTPNotFound(text="There is no target: pick a color, or teach an object.")
        return _target_file(targets[0])

    async def _shelved(self, request: web.Request) -> web.Response:
        targets, attention = self._entry(request).targets, self.stage.attention
        assert attention
        in_use = targets.get(MODELS[attention.model].palette)
        return _target_file(in_use or next(iter(targets.values())))

    async def _thumbnail(self, request: web.Request) -> web.Response:
        if (picture := self._entry(request).picture) is None:
            raise web.HTTPNotFound
        _, jpeg = cv2.imencode(".jpg", picture)
        return web.Response(body=jpeg.tobytes(), content_type="image/jpeg", headers=_HEADERS)

    def _entry(self, request: web.Request) -> Entry:
        with contextlib.suppress(ValueError):
            if self.controls:
                return self.controls.shelf[int(request.match_info["number"])]
        raise web.HTTPNotFound(text="There is no such target.")


async def _static(request: web.Request) -> web.Response:
    files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}
    if not (path := files.get(request.match_info["name"] or "index.html")):
        raise web.HTTPNotFound
    return web.Response(
        body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8", headers=_HEADERS
    )


def _target_file(target: Target) -> web.Response:
    name = re.sub(r"[^\w-]+", "-", target.name).strip("-") or "target"
    return _download(target.to_bytes(), f"{name}.onnx", "application/octet-stream")


def _download(body: bytes, name: str, kind: str) -> web.Response:
    saving = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return web.Response(body=body, content_type=kind, headers=_HEADERS | saving)


def _is_local(host: str) -> bool:
    """Whether a Host header names this machine. Any port will do, since a tunnel may change it."""
    name = re.sub(r":\d+$", "", host).strip("[]")
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False

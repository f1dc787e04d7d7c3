"""One open page. It is sent a frame only when it asks for one, and then the newest."""

import asyncio
import contextlib
import json
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, Protocol

from aiohttp import WSMsgType, web

from foveate.viewer.camera import BrowserCamera
from foveate.viewer.controls import Controls
from foveate.viewer.packet import Packet
from foveate.viewer.stage import Stage

_REFRESH = 0.5  # seconds; a stall, or a change that the host program makes, sends no signal


class Host(Protocol):
    """What a tab needs of its server."""

    @property
    def stage(self) -> Stage: ...

    @property
    def controls(self) -> Controls | None: ...

    @property
    def worker(self) -> Executor: ...

    filming: Tab | None

    def wake(self) -> None: ...

    def packet(self) -> Packet | None: ...


class Tab:
    def __init__(self, server: Host, socket: web.WebSocketResponse) -> None:
        self.socket = socket
        self.changed = asyncio.Event()
        self._server, self._stage = server, server.stage
        self._asked = False
        self._sent: deque[Packet] = deque(maxlen=3)  # the screen shows one of these
        self._outbox: deque[dict[str, Any]] = deque(maxlen=16)

    async def serve(self) -> None:
        """Until the page closes."""
        sides = [asyncio.create_task(self._receive()), asyncio.create_task(self._send())]
        try:
            with contextlib.suppress(ConnectionError):
                ended, _ = await asyncio.wait(sides, return_when=asyncio.FIRST_COMPLETED)
                ended.pop().result()
        finally:
            for side in sides:
                side.cancel()
            await asyncio.gather(*sides, return_exceptions=True)

    async def _receive(self) -> None:
        async for message in self.socket:
            try:
                if message.type is WSMsgType.BINARY:
                    self._take_picture(message.data)
                elif message.type is WSMsgType.TEXT:
                    self._obey(json.loads(message.data))
            except (ValueError, TypeError, KeyError) as error:
                self._tell(type="notice", text=f"That could not be done: {error}", error=True)

    def _tell(self, **message: Any) -> None:
        self._outbox.append(message)
        self.changed.set()

    def _obey(self, order: dict[str, Any]) -> None:
        stage, controls = self._stage, self._server.controls
        if order["do"] == "next":
            self._asked = True
        elif order["do"] == "set" and order["name"] == "paused":
            stage.paused = bool(order["value"])
        elif order["do"] == "set" and order["name"] in stage.layers:
            stage.layers = stage.layers | {order["name"]: bool(order["value"])}
        elif controls is None:
            raise ValueError("this viewer was given no Attention to steer")
        elif order["do"] == "set":
            self._steer(controls.set, order["name"], order["value"])
        elif order["do"] == "teach":  # from the frame that was seen: the thing may have moved on
            seen = {packet.shot.number: packet.shot.frame for packet in self._sent}
            self._steer(controls.teach, seen[order["frame"]], order["box"])
        else:
            raise ValueError(f"there is no order {order['do']!r}")
        self._server.wake()

    def _steer(self, action: Callable[..., str | None], *arguments: Any) -> None:
        """Learning a target or loading a model takes a while, so it is done on the side."""

        def report(outcome: asyncio.Future) -> None:
            if outcome.cancelled():
                return
            if error := outcome.exception():
                self._tell(type="notice", text=str(error), error=True)
            elif outcome.result():
                self._tell(type="notice", text=outcome.result(), error=False)
            self._stage.steered.set()
            self._server.wake()

        outcome = asyncio.wrap_future(self._server.worker.submit(action, *arguments))
        outcome.add_done_callback(report)

    def _camera(self) -> BrowserCamera | None:
        """The source, if it is the browser's camera and no other tab feeds it."""
        source = self._stage.source
        free = self._server.filming in (None, self)
        return source if isinstance(source, BrowserCamera) and free else None

    def _take_picture(self, jpeg: bytes) -> None:
        if camera := self._camera():
            self._server.filming = self
            camera.put(jpeg)
            self._tell(type="taken")

    def _state(self) -> dict[str, Any]:
        stage, controls = self._stage, self._server.controls
        return {
            "type": "state",
            "source": stage.source.name if stage.source else None,
            "status": stage.status,
            "paused": stage.paused,
            "layers": stage.layers,
            "attention": controls.state() if controls else None,
            "camera": self._camera() is not None,
        }

    async def _send(self) -> None:
        told = None
        while True:
            self.changed.clear()
            if (state := self._state()) != told:
                await self.socket.send_json(told := state)
            while self._outbox:
                await self.socket.send_json(self._outbox.popleft())
            if self._asked and (packet := self._server.packet()) and packet not in self._sent:
                self._asked = False
                self._sent.append(packet)
                source = self._stage.source
                await self.socket.send_bytes(packet.to_bytes(source.dropped if source else None))
            refresh = asyncio.get_running_loop().call_later(_REFRESH, self.changed.set)
            await self.changed.wait()
            refresh.cancel()

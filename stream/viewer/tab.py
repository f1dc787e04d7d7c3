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
from foveate.viewer.moment import Moment
from foveate.viewer.packet import Packet
from foveate.viewer.stage import RUNNING, Stage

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

    def tend(self) -> None: ...

    def packet(self) -> Packet | None: ...


class Tab:
    def __init__(self, server: Host, socket: web.WebSocketResponse) -> None:
        self.socket = socket
        self.changed = asyncio.Event()
        self._server, self._stage = server, server.stage
        self._asked = False
        self._sent: deque[Packet] = deque(maxlen=3)  # the screen shows one of these
        self._outbox: deque[dict[str, Any]] = deque(maxlen=16)
        self._lesson: tuple[Moment, list[float]] | None = None  # the last, to try another way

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
                self.complain(f"That could not be done: {error}")

    def complain(self, text: str) -> None:
        self._tell(type="notice", text=text, error=True)

    def _tell(self, **message: Any) -> None:
        self._outbox.append(message)
        self.changed.set()

    def _obey(self, order: dict[str, Any]) -> None:
        stage, timeline = self._stage, self._stage.timeline
        match order:
            case {"do": "next"}:
                self._asked = True
                self.changed.set()
                return
            case {"do": "set", "name": "paused", "value": value}:
                stage.pause(bool(value))
            case {"do": "set", "name": str(name), "value": value} if name in stage.layers:
                stage.layers = stage.layers | {name: bool(value)}
            case {"do": "set", "name": "aspect", "value": value}:
                self._aside(stage.reframe, value or None)
            case {"do": "seek", "time": int(time) | float(time)} if timeline:
                timeline.seek(time)
            case {"do": "step", "by": int(by)} if timeline:
                stage.pause(True)
                timeline.step(by)
            case {"do": "quit"} if timeline and timeline.ended:
                stage.quit()
            case _:
                self._steer(order)
        stage.stirred.set()
        self._server.wake()

    def _steer(self, order: dict[str, Any]) -> None:
        if not (controls := self._server.controls):
            raise ValueError("this viewer was given no Attention to steer")
        match order:
            case {"do": "set", "name": name, "value": value}:
                self._aside(controls.set, name, value)
            case {"do": "combine", "target": key}:
                self._aside(controls.combine, key)
            case {"do": "rename", "target": number, "name": name}:
                self._aside(controls.rename, number, name)
            case {"do": "remove" | "restore" as verb, "target": number}:
                self._aside(controls.remove, number, verb == "remove")
            case {"do": "teach", "frame": number, "box": box}:  # the thing may have moved on since
                seen = {packet.shot.number: packet.shot.moment for packet in self._sent}
                self._lesson = seen[number], box
                self._teach(controls, *self._lesson, color_only=False)
            case {"do": "teach-color"} if self._lesson:
                self._teach(controls, *self._lesson, color_only=True)
            case _:
                raise ValueError(f"there is no order {order!r:.80}")

    def _teach(
        self, controls: Controls, moment: Moment, box: list[float], *, color_only: bool
    ) -> None:
        def teach() -> str:
            words = controls.teach(moment.frame, box, color_only)
            self._stage.refresh()
            return words

        self._stage.begin_lesson(moment)
        outcome = self._aside(teach, kind="lesson")
        outcome.add_done_callback(lambda _: self._stage.end_lesson())

    def _aside(
        self, action: Callable[..., str | None], *arguments: Any, kind: str = "notice"
    ) -> asyncio.Future:
        """Learning a target or loading a model takes a while, so it is done on the side."""

        def report(outcome: asyncio.Future) -> None:
            if outcome.cancelled():
                return
            if error := outcome.exception():
                self._tell(type=kind, text=str(error), error=True)
            elif outcome.result():
                self._tell(type=kind, text=outcome.result(), error=False)
            self._server.wake()

        outcome = asyncio.wrap_future(self._server.worker.submit(action, *arguments))
        outcome.add_done_callback(report)
        return outcome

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
            "trouble": stage.source.trouble if stage.source else None,
            "timeline": stage.timeline.state() if stage.timeline else None,
            "still": bool(stage.shot and stage.shot.moment.result.time is None),
            "aspect": stage.aspect,
            "paused": stage.paused,
            "layers": stage.layers,
            "attention": controls.state() if controls else None,
            "camera": self._camera() is not None,
        }

    async def _send(self) -> None:
        told = None
        while True:
            self.changed.clear()
            self._server.tend()
            if (state := self._state()) != told:
                await self.socket.send_json(told := state)
            while self._outbox:
                await self.socket.send_json(self._outbox.popleft())
            if self._asked and (packet := self._server.packet()) and packet not in self._sent:
                self._asked = False
                self._sent.append(packet)
                source, running = self._stage.source, self._stage.status in RUNNING
                dropped = source.dropped if source and source.live else None
                await self.socket.send_bytes(packet.to_bytes(dropped, running=running))
            refresh = asyncio.get_running_loop().call_later(_REFRESH, self.changed.set)
            await self.changed.wait()
            refresh.cancel()

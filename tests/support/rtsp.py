"""A real RTSP server on loopback, and an ffmpeg that publishes to it like a camera.

with RtspServer() as server, server.publish(size_wh=(1280, 720)):
    source = foveate.open(server.url)
"""

import base64
import contextlib
import hashlib
import json
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from . import program


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **{"stdin": subprocess.DEVNULL} | options) as process:
        try:
            yield process
        finally:
            process.kill()


class RtspServer(contextlib.ExitStack):
    """mediamtx, with RTSP over TCP on 127.0.0.1 and nothing else.

    Given a `password`, it lets only the user "admin" read. `url` never holds the two.
    Given a `certificate`, it also serves `secure_url`.
    """

    def __init__(self, password=None, certificate=None):
        super().__init__()
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"rtsp://{self.address}/camera"
        self._reader = {"user": "any"}
        self._tls = {}
        if certificate:
            address = f"127.0.0.1:{free_port()}"
            self.secure_url = f"rtsps://{address}/camera"
            self._tls = {
                "rtspEncryption": "optional",
                "rtspsAddress": address,
                "rtspServerKey": str(certificate.key),
                "rtspServerCert": str(certificate.path),
            }
        if password:  # hashed, since the server takes only a few symbols in the clear
            digest = base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            self._reader = {"user": "admin", "pass": f"sha256:{digest}"}

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            others = ["api", "metrics", "pprof", "playback", "rtmp", "hls", "webrtc", "srt"]
            settings = dict.fromkeys(others, False) | {
                "rtspAddress": self.address,
                "rtspTransports": ["tcp"],
                "readTimeout": "60s",  # so that a stalled publisher is the reader's to notice
                "authInternalUsers": [
                    {"user": "any", "permissions": [{"action": "publish"}]},
                    self._reader | {"permissions": [{"action": "read"}]},
                ],
                "paths": {"camera": {}},
            }
            (self._folder / "mediamtx.yml").write_text(json.dumps(settings | self._tls))
            log = stack.enter_context((self._folder / "log").open("w"))
            command = [program("mediamtx"), "mediamtx.yml"]
            self.process = stack.enter_context(running(command, cwd=self._folder, stdout=log))
            wait_until(lambda: self.count("[RTSP]"), "mediamtx to listen")
            self.push(stack.pop_all())
        return self

    def count(self, words):
        """How often the server has logged `words`, such as "is reading from"."""
        return (self._folder / "log").read_text().count(words)

    @contextlib.contextmanager
    def publish(self, clip=None, *, size_wh=(320, 240), fps=30):
        """Loop an H.264 `clip` in real time, or else a test pattern. Gives the ffmpeg process.

        The clip is encoded beforehand, so that publishing takes next to no processor time.
        """
        ffmpeg = [program("ffmpeg"), "-v", "error"]
        if clip is None:
            clip = self._folder / "pattern.mp4"
            pattern = f"testsrc2=size={size_wh[0]}x{size_wh[1]}:rate={fps}:duration=2"
            encode = ["-c:v", "libx264", "-preset", "ultrafast", "-g", str(fps // 2), "-y", clip]
            subprocess.run([*ffmpeg, "-f", "lavfi", "-i", pattern, *encode], check=True)
        before = self.count("is publishing to")
        play = ["-re", "-stream_loop", "-1", "-i", clip, "-an", "-c", "copy"]
        with running([*ffmpeg, *play, "-f", "rtsp", "-rtsp_transport", "tcp", self.url]) as process:
            wait_until(lambda: self.count("is publishing to") > before, "ffmpeg to publish")
            yield process

"""URLs, through PyAV: RTSP and HTTP streams, and files on a server."""

import re
import ssl
import time
from collections.abc import Iterator

from foveate.sources.decoding import Converter, DecodedFrame  # loads cv2, which must precede av

# isort: split
import av
from av.container import InputContainer

from foveate.models.frame import Frame
from foveate.sources.live import STALL, LiveSource, interruptibly
from foveate.sources.source import Source
from foveate.sources.tracks import DECODER_OPTIONS, open_container, video_track
from foveate.sources.urls import normalize, redact
from foveate.sources.video import VideoFile

ANSWER = 10.0  # seconds that a server gets to answer, and that a silent socket is kept
SEGMENT = 15.0  # seconds: the longest that a playlist is expected to go without a new segment
BACKLOG = 1.0  # seconds that decoding may fall behind before it skips to the next keyframe
_PLAYLISTS = {"hls", "dash"}

_ADVICE = {
    av.error.HTTPUnauthorizedError: "check the user and password, as in user:password@host",
    av.error.HTTPForbiddenError: "check the user and password, and what that user may see",
    av.error.HTTPNotFoundError: "check the path, and that the stream is running",
    av.error.InvalidDataError: "give the address of the video itself, not of a page that shows it",
    av.error.ProtocolNotFoundError: "use an address that starts with rtsp://, http:// or https://",
}


def open_url(
    url: str, *, live: bool | None = None, start: float | None = None, end: float | None = None
) -> Source:
    """A stream, or a file if the URL has a known end. Finding out costs no second connection."""
    url = normalize(url)
    container = _connect(url)
    if live is None:
        live = not _is_file(container)
    if not live:
        return VideoFile(container, redact(url), start=start, end=end)
    if start is not None or end is not None:
        container.close()
        raise ValueError(f"{redact(url)} is live, so it has no span: leave out --start and --end")
    return StreamSource(url, container)


class StreamSource(LiveSource[InputContainer]):
    """A live stream. `container` is its first connection."""

    def __init__(self, url: str, container: InputContainer) -> None:
        self._url = url
        self.rate = float(video_track(container, redact(url)).guessed_rate or 0) or None
        playlist = container.format.name in _PLAYLISTS
        # These arrive faster than they play, so that taking the newest would skip most of them.
        self._paced = playlist or _is_file(container)
        super().__init__(redact(url), container, SEGMENT if playlist else 0.0)

    def _connect(self) -> InputContainer:
        return _connect(self._url)

    def _receive(self, connection: InputContainer) -> Iterator[list[Frame] | None]:
        with connection:
            try:
                yield from self._decode(connection)
                return
            except av.FFmpegError as error:
                reason = error.strerror
        raise ConnectionError(f"{self.name} broke off: {reason}")

    def _decode(self, container: InputContainer) -> Iterator[list[Frame] | None]:
        video = video_track(container, self.name)
        video.codec_context.thread_type = "SLICE"  # each frame thread would hold a frame back
        video.codec_context.options = dict(DECODER_OPTIONS)
        converter, pace = Converter(video), Pace(wait=self._paced)
        joined = False  # a stream that is joined between keyframes starts with useless packets
        for packet in container.demux():
            if packet.stream is not video:
                yield None
            elif not pace.admit(packet):
                self._sent += 1
                yield []
            else:
                began = time.monotonic()
                try:
                    frames = video.decode(packet)
                except av.FFmpegError:
                    frames = []
                    self.damaged += joined
                pace.spent(time.monotonic() - began)
                joined = joined or bool(frames)
                yield [DecodedFrame(frame, 0.0, 0, converter) for frame in frames]


class Pace:
    """Keeps decoding in step with a stream, by the gaps between its packets' own times."""

    def __init__(self, *, wait: bool) -> None:
        self._wait = wait
        self._last: float | None = None
        self._due = time.monotonic()
        self._behind = 0.0
        self._skipping = False

    def admit(self, packet: av.Packet) -> bool:
        """Whether there is time to decode this packet. With `wait`, it returns when that is due."""
        if packet.dts is None or not packet.time_base:
            return not self._skipping
        stamp = float(packet.dts * packet.time_base)
        gap = 0.0 if self._last is None else stamp - self._last
        self._last = stamp
        if not 0 <= gap < STALL:  # the stream's clock jumped
            gap = 0.0
        if self._wait:
            self._due = max(self._due + gap, time.monotonic() - BACKLOG)
            time.sleep(max(self._due - time.monotonic(), 0.0))
        self._behind = max(self._behind - gap, 0.0)
        if self._behind > BACKLOG:
            self._skipping = True
        elif packet.is_keyframe:
            self._skipping = False
        return not self._skipping

    def spent(self, seconds: float) -> None:
        self._behind += seconds


def _is_file(container: InputContainer) -> bool:
    if container.format.name in _PLAYLISTS:
        return bool(container.duration)  # the size is only that of the list
    if (container.size or 0) > 0:
        return True
    # An endless MP4 lists no frames, and claims the duration of its first fragment.
    endless = "mp4" in container.format.name and not container.streams.video[0].frames
    return bool(container.duration) and not endless


def _connect(url: str) -> InputContainer:
    """PyAV's errors quote the whole URL, so none of them leaves here, even as a context."""
    name = redact(url)
    try:
        # No read timeout: PyAV would take the GIL for each read, and starve behind a busy consumer.
        container = interruptibly(
            lambda: open_container(url, _options(url), timeout=(ANSWER, None))
        )
    except av.FFmpegError as error:
        problem = _explain(error, url)
    else:
        if container.streams.video:
            return container
        container.close()
        problem = "it holds no video: check the path"
    raise ConnectionError(f"can't open {name}: {problem}")


def _options(url: str) -> dict[str, str]:
    microseconds = str(round(ANSWER * 1e6))
    if url.startswith("rtsp"):
        # UDP tears frames under load, and counting frames to guess their rate delays the first.
        return {"rtsp_flags": "prefer_tcp", "timeout": microseconds, "fpsprobesize": "0"}
    options = {"rw_timeout": microseconds}
    if url.startswith("http"):
        # A file resumes where it broke off: servers hang up on a reader that pauses.
        options |= {"tls_verify": "1", "reconnect": "1", "reconnect_delay_max": "2"}
        if authorities := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = authorities
    return options


def _explain(error: av.FFmpegError, url: str) -> str:
    reason = "no answer" if isinstance(error, av.error.ExitError) else error.strerror
    advice = _ADVICE.get(type(error))
    if advice is None:
        advice = "check the host and port, and that the server is running"
        if url.startswith("https"):
            advice += " with a trusted certificate (SSL_CERT_FILE names your own)"
    if re.search("://.*[/?#].*@", url):  # such as admin:1234/5@host, which reads as a port
        advice += ', and write a "/", "?" or "#" in a password as %2F, %3F or %23'
    return f"{reason}: {advice}"

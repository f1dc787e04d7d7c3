"""URLs, through PyAV: RTSP and HTTP streams, and files on a server."""

import contextlib
import re
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from foveate.sources.decoding import Converter, DecodedFrame  # loads cv2, which must precede av

# isort: split
import av
from av.container import InputContainer

from foveate.models.frame import Frame
from foveate.sources.certificates import Trust
from foveate.sources.hls import Playlist
from foveate.sources.live import STALL, LiveSource, interruptibly
from foveate.sources.names import local_path
from foveate.sources.source import Source
from foveate.sources.tracks import DECODER_OPTIONS, open_container, video_track
from foveate.sources.urls import normalize, redact
from foveate.sources.video import HEAD, NO_DASH, Undecodable, VideoFile
from foveate.sources.web import Web, WebError
from foveate.span import Span

ANSWER = 10.0  # seconds that a server gets to answer, and that a silent socket is kept
SEGMENT = 15.0  # seconds: the longest that a playlist is expected to go without a new segment
BACKLOG = 1.0  # seconds that decoding may fall behind before it skips to the next keyframe

_UNREACHED = "check the host and port, and that the server is running"
_STATUS_ADVICE = {
    401: "check the user and password, as in user:password@host",
    403: "check the user and password, and what that user may see",
    404: "check the path, and that the stream is running",
}
_ADVICE: dict[type, str] = {
    av.error.HTTPUnauthorizedError: _STATUS_ADVICE[401],
    av.error.HTTPForbiddenError: _STATUS_ADVICE[403],
    av.error.HTTPNotFoundError: _STATUS_ADVICE[404],
    av.error.InvalidDataError: "give the address of the video itself, not of a page that shows it",
    av.error.ProtocolNotFoundError: "use an address that starts with rtsp://, http:// or https://",
}


def open_url(
    url: str, *, live: bool | None = None, span: Span | None = None, trust: str | None = None
) -> Source:
    """A stream, or a file if the URL has a known end. Finding out costs no second connection."""
    server, span = Server(url, trust), span or Span()
    container = server.connect()
    if live is None:
        live = not _is_file(container)
    if not live:
        return _recording(server, container, span)
    if not span.whole:
        container.close()
        raise ValueError(f"{server.name} is live, so it has no span: leave out --start and --end")
    return StreamSource(server, container)


def _recording(server: Server, container: InputContainer, span: Span) -> VideoFile:
    if playlist := server.playlist:
        return VideoFile(
            container, server.name, span, one_clock=playlist.one_clock, faults=playlist.faults
        )
    needs_seeking = server.is_web and "mp4" in container.format.name
    try:
        return VideoFile(container, server.name, span)
    except Undecodable:
        if not needs_seeking:
            raise
    # Its index comes last, and the server takes no ranges to go back with.
    return VideoFile(server.connect(download=True), server.name, span)


class Server:
    """One URL, and the way to it."""

    def __init__(self, url: str, trust: str | None) -> None:
        path = local_path(url)
        self._url = f"file:{path}" if path else normalize(url)
        self.name = str(path or redact(self._url))
        self.is_web = self._url.startswith(("http:", "https:"))
        self.playlist: Playlist | None = None  # of the latest connection, if that is to one
        try:
            self._listed = self.is_web and ".m3u8" in urlsplit(self._url).path.lower()
        except ValueError:  # its message would quote the URL
            raise ValueError(f"{self.name} is not a valid URL: check its host") from None
        self._trust = Trust(self._url, trust, ANSWER)

    def connect(self, *, download: bool = False) -> InputContainer:
        """Libraries' errors quote the whole URL, so none of them leaves here, even as a context."""
        try:
            container = interruptibly(self._download if download else self._open)
        except (av.FFmpegError, OSError) as error:
            problem = self._explain(error)
        else:
            if container.streams.video:
                return container
            container.close()
            problem = "it holds no video: check the path"
        raise ConnectionError(f"can't open {self.name}: {problem}")

    def _open(self) -> InputContainer:
        options = self._options()
        if not self._listed:
            try:
                # No read timeout: PyAV would take the GIL for each read, and starve behind a
                # busy consumer.
                container = open_container(self._url, options, timeout=(ANSWER, None))
            except av.InvalidDataError:
                if not (self.is_web and self._is_playlist()):
                    raise
            else:
                if not (self.is_web and container.format.name == "hls"):
                    return container
                container.close()
            self._listed = True
        self.playlist = Playlist(self._web())
        return self.playlist.open()

    def _is_playlist(self) -> bool:
        head = b""
        with contextlib.suppress(WebError):
            head = self._web().head(HEAD)
        if b"<MPD" in head:
            raise ConnectionError(f"it {NO_DASH}")
        return head.lstrip(b"\xef\xbb\xbf").startswith(b"#EXTM3U")

    def _download(self) -> InputContainer:
        web = self._web()
        return open_container(web.fetch(web.url).content, {"protocol_whitelist": "none"})

    def _web(self) -> Web:
        return Web(self._url, self._trust.context(), ANSWER)

    def _options(self) -> dict[str, str]:
        microseconds = str(round(ANSWER * 1e6))
        if self._url.startswith("file:"):
            return {"protocol_whitelist": "file"}
        # A file that is read behind a protocol's back could be named as an output too.
        options = {"protocol_blacklist": "file,fd,pipe"} | self._trust.options()
        if self._url.startswith("rtsp"):
            # UDP tears frames under load, and counting frames to guess their rate delays the first.
            return options | {
                "rtsp_flags": "prefer_tcp",
                "timeout": microseconds,
                "fpsprobesize": "0",
            }
        if self.is_web:
            # A file resumes where it broke off: servers hang up on a reader that pauses.
            options |= {"reconnect": "1", "reconnect_delay_max": "2"}
        return options | {"rw_timeout": microseconds}

    def _explain(self, error: av.FFmpegError | OSError) -> str:
        if isinstance(error, WebError):
            reason, advice = str(error), _STATUS_ADVICE.get(error.status)
        elif error.strerror is None:  # one of our own
            return str(error) if isinstance(error, ConnectionError) else f"no answer: {_UNREACHED}"
        else:
            reason = "no answer" if isinstance(error, av.error.ExitError) else error.strerror
            advice = _ADVICE.get(type(error))
        if advice is None and self._trust.applies and not isinstance(error, av.error.ExitError):
            with contextlib.suppress(ValueError):  # a port that is no number
                if objection := interruptibly(self._trust.objection):
                    return objection
        advice = advice or _UNREACHED
        if re.search("://.*[/?#].*@", self._url):  # admin:1234/5@host reads as a port
            advice += ', and write a "/", "?" or "#" in a password as %2F, %3F or %23'
        return f"{reason}: {advice}"


class StreamSource(LiveSource[InputContainer]):
    """A live stream. `container` is its first connection."""

    def __init__(self, server: Server, container: InputContainer) -> None:
        self._server = server
        self.rate = float(video_track(container, server.name).guessed_rate or 0) or None
        playlist = container.format.name == "hls"
        # These arrive faster than they play, so that taking the newest would skip most of them.
        self._paced = playlist or _is_file(container)
        super().__init__(server.name, container, SEGMENT if playlist else 0.0)

    def _connect(self) -> InputContainer:
        return self._server.connect()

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
    if container.format.name == "hls":
        return bool(container.duration)  # the size is only that of the list
    if (container.size or 0) > 0:
        return True
    # An endless MP4 lists no frames, and claims the duration of its first fragment.
    endless = "mp4" in container.format.name and not container.streams.video[0].frames
    return bool(container.duration) and not endless

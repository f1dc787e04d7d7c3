"""HLS. FFmpeg plays it, but we fetch it: FFmpeg would fetch every variant, and trust no server."""

import base64
import codecs
import io
import math
import re
from typing import IO
from urllib.parse import urljoin

import av
from av.container import InputContainer

from foveate.sources.tracks import open_container
from foveate.sources.web import Web, WebError

_SIGNATURE = b"#EXTM3U"
_VARIANT = re.compile(r"^#EXT-X-STREAM-INF:(.*)\n(?:\s*\n|#.*\n)*([^#\s].*)", re.MULTILINE)
_RENDITION = re.compile(r"^#EXT-X-MEDIA:(.*)", re.MULTILINE)
_ATTRIBUTE = re.compile(r'([A-Z0-9-]+)=(?:"([^"]*)"|([^,]*))')
_ADDRESS = re.compile(r'(?<=URI=")[^"]+|^[^#\s].*', re.MULTILINE)
_TRIES = 2


class Playlist:
    """One connection to a playlist, and to all that it lists."""

    def __init__(self, web: Web) -> None:
        self.faults: list[str] = []  # why parts of it are missing
        self.one_clock = True
        self._web = web
        self._waiting: dict[str, IO[bytes]] = {}  # what was fetched before FFmpeg asked
        self._first_error: WebError | None = None

    def open(self) -> InputContainer:
        first = self._fetch(self._web.url, {})
        if first.read(len(_SIGNATURE)) != _SIGNATURE:
            raise ConnectionError("it is not a playlist: give the address of the video itself")
        first.seek(0)
        self._waiting = {self._web.url: first}
        # Its connections are ours, so it must not try to keep them. Segments may have any name.
        options = {"http_persistent": "0", "http_multiple": "0", "extension_picky": "0"}
        options |= {"allowed_extensions": "ALL", "allowed_segment_extensions": "ALL"}
        try:
            return open_container(self._web.url, options, format="hls", io_open=self._io_open)
        except av.FFmpegError as error:
            raise self._first_error or error from None

    def _io_open(self, url: str, flags: int, options: dict[str, str]) -> IO[bytes]:
        """It never raises, since PyAV would print that. FFmpeg passes over what is empty."""
        if url in self._waiting:
            return self._waiting.pop(url)
        for _ in range(_TRIES):
            try:
                return self._fetch(url, options)
            except WebError as error:
                failure = error
        self._first_error = self._first_error or failure
        self.faults[:] = [f"a part of it is missing ({self._first_error})"]
        return io.BytesIO()

    def _fetch(self, url: str, options: dict[str, str]) -> IO[bytes]:
        end = int(options.get("end_offset") or 0) or None
        plain = url.removeprefix("crypto+")
        content, place = self._web.fetch(plain, int(options.get("offset") or 0), end)
        if plain != url:
            return _decrypted(content.read(), options)
        head = content.read(len(_SIGNATURE) + len(codecs.BOM_UTF8))
        content.seek(0)
        if not head.removeprefix(codecs.BOM_UTF8).startswith(_SIGNATURE):
            return content
        text = "\n".join(map(str.strip, content.read().decode("utf-8-sig", "replace").splitlines()))
        self.one_clock &= "#EXT-X-DISCONTINUITY\n" not in text
        # FFmpeg can't know of a redirection, so each address is made whole.
        text = _ADDRESS.sub(lambda address: urljoin(place, address[0]), largest_variant(text))
        return io.BytesIO(f"{text}\n".encode())


def largest_variant(playlist: str) -> str:
    """A master playlist with only its largest variant, and that one's sound. Another as it is."""

    def size(variant: re.Match[str]) -> tuple[int, int]:
        fields = _attributes(variant[1])
        pixels = math.prod(map(int, re.findall(r"\d+", fields.get("RESOLUTION", "0"))))
        return pixels, int(re.sub(r"\D", "", fields.get("BANDWIDTH", "")) or 0)

    if not (best := max(_VARIANT.finditer(playlist), key=size, default=None)):
        return playlist
    groups = _attributes(best[1])
    renditions = [
        line[0]
        for line in _RENDITION.finditer(playlist)
        if (fields := _attributes(line[1])).get("TYPE") == "AUDIO"
        and fields.get("GROUP-ID") == groups.get("AUDIO")
    ]
    return "\n".join([_SIGNATURE.decode(), *renditions, best[0]])


def _attributes(text: str) -> dict[str, str]:
    return {name: quoted or plain for name, quoted, plain in _ATTRIBUTE.findall(text)}


def _decrypted(segment: bytes, options: dict[str, str]) -> IO[bytes]:
    """AES-128, by FFmpeg itself, with the key that it has read from the playlist."""
    address = f"crypto:data:application/octet-stream;base64,{base64.b64encode(segment).decode()}"
    keys = {"key": options["key"], "iv": options["iv"], "protocol_whitelist": "crypto,data"}
    try:
        with av.open(address, "r", format="data", options=keys) as container:
            return io.BytesIO(b"".join(map(bytes, container.demux())))
    except av.FFmpegError:
        raise WebError("a segment cannot be decrypted") from None

"""A recording's sound in an output: copied where players take it, and converted otherwise."""

from fractions import Fraction

import av
from av.filter import Graph

from foveate.sources.timing import Soundtrack

_RATE = 48000  # of converted sound: the one rate that both AAC and Opus take
_LEAD_IN = 0.03  # seconds kept from before the first frame: a decoder needs one packet to warm up


class Sound:
    """Carries one track into a container, in which the recording's time `zero` is 0."""

    def __init__(
        self,
        track: Soundtrack,
        container: av.container.OutputContainer,
        copied: tuple[str, ...],
        encoder: str,
        zero: float,
    ) -> None:
        self._track, self._container, self._zero = track, container, zero
        codec = track.stream.codec_context
        name = codec.codec.canonical_name
        # Neither fits an MP4: AAC that is framed for broadcast, and MP3 at a telephone's rate.
        unfit = not codec.extradata if name == "aac" else name == "mp3" and codec.rate < 16000
        self._copying = name in copied and not unfit
        if self._copying:
            self._stream = container.add_stream_from_template(track.stream)
        else:
            layout = {1: "mono", 6: "5.1"}.get(codec.channels, "stereo")
            self._stream = container.add_stream(encoder, _RATE, layout=layout)  # type: ignore
            self._stream.codec_context.bit_rate = 96_000 * min(codec.channels, 4)
        if track.stream.language:
            self._stream.metadata["language"] = track.stream.language
        self._last: int | None = None
        self._graph: Graph | None = None
        self._kind: tuple[str, str, int] | None = None  # of the samples that the graph takes

    def write(self, until: float) -> None:
        """Write the sound that has been read so far, up to the recording's time `until`."""
        for packet, time in self._track.take(until):
            if time < self._zero - _LEAD_IN:
                continue
            stamp = round((time - self._zero) / packet.time_base)
            if self._last is not None:
                stamp = max(stamp, self._last + 1)
            packet.pts = packet.dts = self._last = stamp
            if self._copying:
                packet.stream = self._stream
                self._container.mux(packet)
            else:
                self._convert(packet)

    def finish(self) -> None:
        if not self._copying:
            self._drain()
            self._container.mux(self._stream.encode(None))

    def _convert(self, packet: av.Packet) -> None:
        try:
            frames = self._track.stream.decode(packet)
        except av.FFmpegError:  # the resampler fills its place with silence
            return
        for frame in frames:
            kind = (frame.format.name, frame.layout.name, frame.sample_rate)
            if self._graph is None or kind != self._kind:  # broadcasts switch layout as they go
                self._drain()
                self._graph, self._kind = self._resampler(frame), kind
            self._graph.push(frame)
            self._encode()

    def _resampler(self, frame: av.AudioFrame) -> Graph:
        """It pads or trims to follow the timestamps, so that a gap cannot shift what follows."""
        graph, to = Graph(), self._stream.codec_context
        assert to.format
        graph.link_nodes(
            graph.add_abuffer(
                format=frame.format.name,
                sample_rate=frame.sample_rate,
                layout=frame.layout.name,
                time_base=frame.time_base or Fraction(1, frame.sample_rate),
            ),
            graph.add("aresample", f"{_RATE}:async=1:min_hard_comp=0.02"),
            graph.add("aformat", f"f={to.format.name}:cl={to.layout.name}"),
            graph.add("abuffersink"),
        ).configure()
        return graph

    def _drain(self) -> None:
        if self._graph is not None:
            self._graph.push(None)
            self._encode()

    def _encode(self) -> None:
        assert self._graph
        while True:
            try:
                frame = self._graph.pull()
            except BlockingIOError, EOFError:
                return
            self._container.mux(self._stream.encode(frame))  # type: ignore[arg-type]

"""The video formats that are written, each with its codecs and their settings."""

from fractions import Fraction
from typing import NamedTuple

import av

_BT709 = _LIMITED_RANGE = 1


class Format(NamedTuple):
    muxer: str
    muxer_options: dict[str, str]
    codec: str
    codec_options: dict[str, str]
    sound_copied: tuple[str, ...] = ()  # the codecs that its players take
    sound_encoder: str | None = None
    ticks: int = 120_000  # a second; every common rate, NTSC's too, is a whole number of them
    shortest: int = 120  # ticks that a frame lasts at least: Matroska counts milliseconds

    def add_video(
        self, container: av.container.OutputContainer, size_wh: tuple[int, int], rate: Fraction
    ) -> av.VideoStream:
        stream = container.add_stream(self.codec, rate, dict(self.codec_options))
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        stream.time_base = codec.time_base = Fraction(1, self.ticks)
        if self.codec == "gif":
            (codec.width, codec.height), codec.pix_fmt = size_wh, "pal8"
        else:
            codec.width, codec.height = (side + side % 2 for side in size_wh)
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            codec.color_range = _LIMITED_RANGE
            # Threads share each frame. With a frame each, they would cost 30 MB each at 1080p.
            codec.thread_type, codec.thread_count = "SLICE", 0
        return stream


# With no B-frames, frames are stored as they are shown, and uneven times survive every muxer.
# Each frame of look-ahead costs 10 MB at 1080p, and is lost in a kill.
_NO_LOOK_AHEAD = "rc-lookahead=0:sync-lookahead=0"
_H264 = {"preset": "veryfast", "crf": "23", "bf": "0", "x264-params": _NO_LOOK_AHEAD}
_VP9 = {"deadline": "realtime", "cpu-used": "8", "row-mt": "1", "crf": "30", "lag-in-frames": "0"}
# Each second goes to disk as a part that plays, so a killed run loses only its end. An MP4 that
# is closed becomes an ordinary one, with one index.
_FLUSHED = {"flush_packets": "1", "max_interleave_delta": "1000000"}
_FRAGMENTS = _FLUSHED | {"movflags": "hybrid_fragmented+delay_moov", "frag_duration": "1000000"}
_CLUSTERS = _FLUSHED | {"cluster_time_limit": "1000", "avoid_negative_ts": "disabled"}
_MATROSKA_SOUND = (
    *("aac", "ac3", "alac", "dts", "eac3", "flac", "mp2", "mp3", "opus", "truehd", "vorbis"),
    *("pcm_f32le", "pcm_s16be", "pcm_s16le", "pcm_s24be", "pcm_s24le"),
)
FORMATS = {
    ".mp4": Format("mp4", _FRAGMENTS, "libx264", _H264, ("aac", "mp3"), "aac"),
    ".mov": Format("mov", _FRAGMENTS, "libx264", _H264, ("aac",), "aac"),
    ".mkv": Format("matroska", _CLUSTERS, "libx264", _H264, _MATROSKA_SOUND, "aac"),
    ".webm": Format("webm", _CLUSTERS, "libvpx-vp9", _VP9, ("opus", "vorbis"), "libopus"),
    # Browsers slow a frame of under two hundredths of a second to ten.
    ".gif": Format("gif", _FLUSHED, "gif", {}, ticks=100, shortest=2),
}

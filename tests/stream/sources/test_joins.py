"""Recordings that `cat` has joined, whose clocks, programs and codecs change on the way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.videos import H264, ffmpeg

import foveate

RATE = 10
PARTS = {
    "plain": H264,
    "an hour later": f"{H264} -output_ts_offset 3600",
    "another PID": f"{H264} -mpegts_start_pid 0x200 -output_ts_offset 100",
    "another service": f"{H264} -mpegts_start_pid 0x300 -mpegts_service_id 7",
    "another codec": "-c:v mpeg2video -bf 2 -q:v 2",
}


def part(options, count, kind="mpegts"):
    """Its frames get brighter, by 5 each."""
    picture = f"-f lavfi -i color=s=64x48:r={RATE}:d={count / RATE},geq=lum=16+N*5*219/255:cb=128"
    return ffmpeg(picture, f"-f lavfi -i sine=d={count / RATE}", options, f"-g 12 -f {kind} -")


def seen(path, **span):
    with foveate.open(path, **span) as source:
        frames = [(frame.time * RATE, round(frame.image.mean() / 5)) for frame in source]
    assert (source.damaged, source.ended_early) == (0, None)
    return np.array(frames)


@pytest.fixture(scope="module", params=PARTS)
def joined(request, tmp_path_factory):
    path, counts = tmp_path_factory.mktemp("joined") / "joined.ts", (40, 30, 5, 5)
    kinds = ("plain", request.param, "plain", "plain")
    path.write_bytes(b"".join(map(part, map(PARTS.get, kinds), counts, strict=True)))
    shades = np.concatenate([np.arange(count) for count in counts])
    return path, np.column_stack([np.arange(len(shades)), shades])


def test_every_frame_comes_with_times_that_carry_on(joined):
    path, wanted = joined
    assert seen(path) == pytest.approx(wanted, abs=0.01)


@given(start=st.integers(0, 79), count=st.integers(1, 30))
def test_a_span_is_that_part_of_the_whole(joined, start, count):
    path, wanted = joined
    span = {"start": start / RATE, "end": (start + count) / RATE}
    assert seen(path, **span) == pytest.approx(wanted[start : start + count], abs=0.01)


def test_a_late_span_is_reached_without_decoding_what_comes_before(tmp_path, monkeypatch):
    from foveate.sources.tracks import Decoder

    (tmp_path / "long.ts").write_bytes(part(H264, 40) * 10)
    packets, decode = [], Decoder._frames
    monkeypatch.setattr(Decoder, "_frames", lambda *call: packets.append(1) or decode(*call))
    assert len(seen(tmp_path / "long.ts", start=39)) == 10
    assert len(packets) < 80


def test_a_gap_of_some_seconds_and_a_time_lapse_keep_their_times(tmp_path):
    (tmp_path / "gap.ts").write_bytes(part(H264, 5) + part(f"{H264} -output_ts_offset 6", 5))
    assert seen(tmp_path / "gap.ts")[5, 0] == pytest.approx(60, abs=2.1)
    lapse = ffmpeg("-f lavfi -i testsrc2=s=64x48:r=1/20:d=200", H264, "-f mpegts -")
    (tmp_path / "lapse.ts").write_bytes(lapse)
    assert seen(tmp_path / "lapse.ts")[:, 0] / RATE == pytest.approx(np.arange(10) * 20)

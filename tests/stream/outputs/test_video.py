"""What is written, as ffprobe, ffmpeg and Chromium read it."""

import numpy as np
import pytest
from support import videos
from support.browser import chromium
from support.videos import BEEP, CARD, H264, difference, make

import foveate
from foveate.answers import run_job
from foveate.job import Job
from foveate.outputs.video import VideoOutput


def copy(path, out, **options):
    """Through the video output, with nothing drawn."""
    with foveate.open(path, **options) as source:
        output = VideoOutput(str(out), source, lambda frame, result: frame.image)
        for frame in source:
            output.write(frame, None)
        output.close()
    return out


def video_stream(path):
    return videos.probe(path, "stream")["streams"][0]


def sound_codecs(path):
    return [stream["codec_name"] for stream in videos.probe(path, "stream", "a")["streams"]]


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm", "gif"])
def test_every_frame_keeps_its_time(tmp_path, suffix):
    uneven = "-vf select=lt(n\\,9)+not(mod(n\\,7)) -fps_mode vfr -output_ts_offset 5"
    path = make(tmp_path / "in.mp4", CARD, uneven, H264)
    out = copy(path, tmp_path / f"out 100%d.{suffix}")
    wanted = videos.stamps(path) - videos.stamps(path)[0]
    assert videos.stamps(out) == pytest.approx(wanted, abs=0.006 if suffix == "gif" else 0.0006)
    assert difference(videos.first_picture(out), videos.first_picture(path)) < 8


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm"])
def test_colors_are_tagged_and_true(tmp_path, suffix):
    colors = np.uint8([[(60, 200, 40), (30, 30, 220), (255, 255, 255), (0, 0, 0)]])
    path = videos.encode(tmp_path / "in.mkv", [colors.repeat(32, 0).repeat(32, 1)] * 3, "-c:v ffv1")
    out = copy(path, tmp_path / f"out.{suffix}")
    tags = [
        video_stream(out)[f"color_{tag}"] for tag in ("space", "primaries", "transfer", "range")
    ]
    assert tags == ["bt709", "bt709", "bt709", "tv"]
    assert np.abs(videos.first_picture(out)[16, 16::32].astype(int) - colors[0]).max() <= 4


def test_a_turned_clip_is_stored_upright(tmp_path):
    path = videos.set_matrix(make(tmp_path / "in.mp4", CARD, H264), 0, 1, -1, 0)
    out = copy(path, tmp_path / "out.mp4")
    assert (video_stream(out)["width"], video_stream(out)["height"]) == (96, 160)
    assert difference(videos.first_picture(out), videos.first_picture(path)) < 8


@pytest.mark.parametrize("size", [(161, 97), (9, 7), (1, 1), (2000, 16)])
def test_odd_sizes_are_padded(tmp_path, size):
    images = np.full((2, size[1], size[0], 3), 200, np.uint8)
    out = copy(videos.encode(tmp_path / "in.mkv", images, "-c:v ffv1"), tmp_path / "out.mp4")
    picture = videos.first_picture(out)
    assert picture.shape[1::-1] == tuple(side + side % 2 for side in size)
    assert picture.min() > 190


def test_a_new_size_is_fitted_into_the_first(tmp_path):
    wide = make(tmp_path / "a.ts", CARD, H264)
    tall = make(tmp_path / "b.ts", "-f lavfi -i color=white:s=96x192:r=30:d=1", H264)
    (tmp_path / "in.ts").write_bytes(wide.read_bytes() + tall.read_bytes())
    with foveate.open(copy(tmp_path / "in.ts", tmp_path / "out.mp4")) as source:
        frames = list(source)
    assert len(frames) == 60
    assert np.flatnonzero(frames[-1].image[48, :, 1] > 128).tolist() == list(range(56, 104))


@pytest.mark.parametrize(
    ("name", "codec", "rate", "in_mp4", "in_mkv"),
    [
        ("aac.mp4", "aac", 44100, "aac", "aac"),
        ("mp3.avi", "libmp3lame -bf 0", 44100, "mp3", "mp3"),
        ("phone.mkv", "libmp3lame", 8000, "aac", "aac"),
        ("alaw.mkv", "pcm_alaw", 8000, "aac", "aac"),
        ("pcm.mov", "pcm_s16le -ac 2", 96000, "aac", "pcm_s16le"),
        ("opus.mkv", "libopus", 48000, "aac", "opus"),
        ("vorbis.mkv", "libvorbis", 44100, "aac", "vorbis"),
        ("surround.mkv", "ac3 -ac 6", 48000, "aac", "ac3"),
        ("late.ts", "aac -output_ts_offset 30", 48000, "aac", "aac"),
        ("delayed.mkv", "aac -af atrim=start=0.3", 48000, "aac", "aac"),
        ("gap.mkv", "pcm_alaw -af aselect=not(between(t\\,0.1\\,0.35))", 8000, "aac", "aac"),
    ],
)
def test_sound_stays_in_sync(tmp_path, name, codec, rate, in_mp4, in_mkv):
    path = make(tmp_path / name, CARD, BEEP.format(rate=rate), H264, f"-c:a {codec}")
    in_webm = "vorbis" if "vorbis" in name else "opus"
    wanted = videos.beep_time(path)
    for suffix, kept in {"mp4": in_mp4, "mkv": in_mkv, "webm": in_webm}.items():
        out = copy(path, tmp_path / f"out.{suffix}")
        assert sound_codecs(out) == [kept]
        assert videos.beep_time(out) == pytest.approx(wanted, abs=0.015), suffix
        assert len(videos.stamps(out)) == 30


def test_copied_sound_is_whole_and_unchanged_on_every_track(tmp_path):
    sounds = "-f lavfi -i sine=d=2 -f lavfi -i sine=200:d=1 -map 0 -map 1 -map 2"
    path = make(tmp_path / "in.mp4", CARD, sounds, H264)
    out = copy(path, tmp_path / "out.mp4")
    for track in (0, 1):
        packets = f"-map 0:a:{track} -c copy -f data -"
        assert videos.ffmpeg("-i", out, packets) == videos.ffmpeg("-i", path, packets)


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_a_span_starts_at_zero_with_its_own_sound(tmp_path, suffix):
    beep = "-f lavfi -i aevalsrc=sin(2*PI*880*t)*gt(t\\,4.5):d=8"
    path = make(tmp_path / "in.mp4", "-f lavfi -i testsrc2=s=64x48:r=30:d=8", beep, H264, "-g 45")
    out = copy(path, tmp_path / f"out.{suffix}", start=4, end=5)
    assert videos.stamps(out) == pytest.approx(np.arange(30) / 30, abs=0.001)
    assert videos.beep_time(out) == pytest.approx(0.5, abs=0.015)
    samples = len(videos.ffmpeg("-i", out, "-ac 1 -ar 8000 -f u8 -"))
    assert samples / 8000 == pytest.approx(1, abs=0.07)


PLAY = """async () => {
    const video = document.querySelector("video");
    video.muted = true;
    video.currentTime = 0;
    const ended = new Promise((done, fail) => { video.onended = done; video.onerror = fail; });
    await video.play();
    await ended;
    return [video.videoWidth, video.videoHeight, video.duration, video.webkitAudioDecodedByteCount];
}"""


def test_chromium_plays_the_outputs(tmp_path):
    odd = "-vf format=yuv444p,scale=161:97,setsar=1 -c:v ffv1 -c:a pcm_alaw"
    inputs = [
        make(tmp_path / "converted.mkv", CARD, BEEP.format(rate=8000), odd),
        make(
            tmp_path / "copied.mp4",
            CARD,
            BEEP.format(rate=44100),
            "-vf scale=162:98,setsar=1",
            H264,
        ),
    ]
    with chromium() as browser:
        page = browser.new_page()
        for path in inputs:
            for suffix in ("mp4", "webm"):
                out = tmp_path / f"{path.stem}-out.{suffix}"
                run_job(Job(str(path), output=str(out)))
                (tmp_path / "page.html").write_text(f'<video src="{out.name}"></video>')
                page.goto((tmp_path / "page.html").as_uri())
                width, height, duration, sound_bytes = page.evaluate(PLAY)
                assert (width, height) == (162, 98)
                assert duration == pytest.approx(1, abs=0.1)
                assert sound_bytes > 0


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "gif"])
def test_a_last_frame_that_is_held_stays_held(tmp_path, suffix):
    plain = make(tmp_path / "plain.mp4", CARD, H264, "-bf 0")
    hold = "-c copy -bsf:v setts=duration=if(eq(N\\,29)\\,4/TB\\,DURATION)"
    out = copy(make(tmp_path / "in.mp4", "-i", plain, hold), tmp_path / f"out.{suffix}")
    duration = videos.probe(out, "format=duration")["format"]["duration"]
    assert float(duration) == pytest.approx(29 / 30 + 4, abs=0.03)


@pytest.mark.parametrize("start", [None, 4])
@pytest.mark.parametrize("offset", [0, 3600])
def test_sound_stays_in_sync_over_joins(tmp_path, offset, start):
    def part(number, sound):
        clock = f"-c:a aac -output_ts_offset {number * offset}"
        return make(tmp_path / "part.ts", CARD, sound, H264, clock).read_bytes()

    parts = [part(number, "-f lavfi -i aevalsrc=0:d=1.1:s=48000") for number in range(5)]
    (tmp_path / "in.ts").write_bytes(b"".join([*parts, part(5, BEEP.format(rate=48000))]))
    out = copy(tmp_path / "in.ts", tmp_path / "out.mp4", start=start)
    assert videos.beep_time(out) == pytest.approx(5.5 - (start or 0), abs=0.03)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "gif"])
@pytest.mark.parametrize("fps", [1e-4, 1e6])
def test_any_rate_that_is_accepted_can_be_written(tmp_path, suffix, fps):
    make(tmp_path / "%d.png", CARD, "-frames:v 3")
    assert len(videos.stamps(copy(tmp_path, tmp_path / f"out.{suffix}", fps=fps)))


def test_a_frame_a_day_needs_matroska(tmp_path):
    make(tmp_path / "%d.png", CARD, "-frames:v 3")
    with pytest.raises(ValueError, match=r"use \.mkv"):
        copy(tmp_path, tmp_path / "out.mp4", fps=1 / 86400)
    out = copy(tmp_path, tmp_path / "out.mkv", fps=1 / 86400)
    assert videos.stamps(out) == pytest.approx([0, 86400, 172800])

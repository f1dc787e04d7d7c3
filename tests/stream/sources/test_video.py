"""Recordings of every awkward kind, held to what ffprobe lists and ffmpeg shows."""

import os
import struct
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import videos
from support.videos import CARD, H264, difference, make

import foveate

KINDS = {
    "plain.mp4": f"{CARD} {H264}",
    "late-start.ts": f"{CARD} {H264} -output_ts_offset 100",
    "late-start.mp4": f"{CARD} {H264} -output_ts_offset 7",
    "late-start.mkv": f"{CARD} {H264} -output_ts_offset 7",
    "variable-rate.mp4": f"{CARD} -vf select=lt(n\\,9)+not(mod(n\\,7)) -fps_mode vfr {H264}",
    "ntsc.mov": f"{CARD} -r 24000/1001 {H264}",
    "odd-size.mp4": f"{CARD} -vf format=yuv444p,scale=161:97 -c:v libx264",
    "gray.mkv": f"{CARD} -c:v ffv1 -pix_fmt gray",
    "ten-bit.mkv": f"{CARD} -c:v ffv1 -pix_fmt yuv420p10le",
    "wide-pixels.mp4": f"{CARD} -vf setsar=3/2 {H264}",
    "narrow-pixels.mkv": f"{CARD} -vf setsar=3/4 {H264}",
    "no-duration.webm": f"{CARD} -c:v libvpx -deadline realtime -live 1",
    "b-frames.avi": f"{CARD} {H264}",
    "camera.avi": f"{CARD} -c:v mjpeg",
    "flash.flv": f"{CARD} {H264}",
    "dvd.mpg": f"{CARD} -c:v mpeg2video -bf 2",
    "animated.gif": f"{CARD} -r 10",
    "longer-sound.mkv": f"{CARD} -f lavfi -i sine=d=3 {H264}",
    "two-tracks.mp4": f"{CARD} -f lavfi -i smptebars=s=320x240:d=2 -map 0 -map 1 {H264}",
}


def read(path, **options):
    with foveate.open(path, **options) as source:
        return source, list(source)


def times(frames):
    return [frame.time for frame in frames]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return make(tmp_path_factory.mktemp("plain") / "plain.mp4", CARD, H264, "-g 12")


@pytest.mark.parametrize("name", KINDS)
def test_frames_times_and_picture_are_ffmpegs(tmp_path, name):
    path = make(tmp_path / name, KINDS[name])
    source, frames = read(path)
    listed = videos.stamps(path)
    known = np.isfinite(listed)
    assert [frame.index for frame in frames] == list(range(len(listed)))
    assert np.array(times(frames))[known] == pytest.approx((listed - listed[0])[known], abs=1e-5)
    assert np.all(np.diff(times(frames)) > 0)
    assert frames[0].size_wh == frames[0].image.shape[1::-1]
    assert difference(frames[0].image, videos.first_picture(path)) < 6
    assert (source.damaged, source.ended_early) == (0, None)


def test_tags_that_are_not_utf8_are_no_obstacle(tmp_path):
    tags = "-metadata title=Caf# -metadata:s title=Caf# -write_crc32 0"
    path = make(tmp_path / "tagged.mkv", CARD, H264, tags)
    path.write_bytes(path.read_bytes().replace(b"Caf#", "Café".encode("latin-1")))
    assert len(read(path)[1]) == 30


@pytest.mark.parametrize(
    "matrix", [m for x in (1, -1) for y in (1, -1) for m in ((x, 0, 0, y), (0, x, y, 0))]
)
def test_every_rotation_and_mirroring_comes_out_upright(tmp_path, plain, matrix):
    path = videos.set_matrix(make(tmp_path / "turned.mp4", "-i", plain, "-c copy"), *matrix)
    frame, upright = read(path)[1][0], videos.first_picture(path)
    assert difference(frame.image, upright) < 1
    small = cv2.resize(upright, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    assert difference(frame.resized(small.shape[1::-1]), small) < 4


@pytest.mark.parametrize("levels", ["tv", "pc"])
@pytest.mark.parametrize("matrix", ["bt709", "smpte170m", "bt2020nc"])
def test_colors_survive_every_matrix_and_range(tmp_path, matrix, levels):
    color = (60, 200, 40)
    convert = f"-vf scale=out_color_matrix={matrix.removesuffix('nc')}:out_range={levels}"
    tags = f"-colorspace {matrix} -color_range {levels}"
    images = np.full((2, 48, 64, 3), color, np.uint8)
    frame = read(videos.encode(tmp_path / "green.mp4", images, convert, H264, tags))[1][0]
    assert frame.image[9, 9].tolist() == pytest.approx(color, abs=4)
    assert frame.resized((16, 12))[5, 5].tolist() == pytest.approx(color, abs=4)


@pytest.mark.parametrize("curve", ["arib-std-b67", "smpte2084"])
def test_hdr_patches_keep_their_hue_and_brightness(tmp_path, curve):
    patches = np.uint8(
        [[(30, 30, 220), (60, 200, 40), (200, 70, 40), (30, 140, 240), (128,) * 3, (255,) * 3]]
    )
    card = patches.repeat(32, 0).repeat(32, 1)
    convert = (
        "-vf format=gbrp,zscale=tin=bt709:pin=bt709:min=gbr:rin=pc:npl=203:agamma=0:"
        f"t={curve}:p=bt2020:m=bt2020nc:r=tv,format=yuv420p10le"
    )
    tags = f"-color_trc {curve} -color_primaries bt2020 -colorspace bt2020nc"
    frame = read(videos.encode(tmp_path / "hdr.mkv", [card], convert, "-c:v ffv1", tags))[1][0]
    want = cv2.cvtColor(patches, cv2.COLOR_BGR2HSV_FULL)[0].astype(int)
    for seen in (frame.image[16:17, 16::32], frame.resized((24, 4))[2:3, 2::4]):
        got = cv2.cvtColor(seen.copy(), cv2.COLOR_BGR2HSV_FULL)[0].astype(int)
        assert np.abs((got[:4, 0] - want[:4, 0] + 128) % 256 - 128).max() <= 4  # under 6°
        assert got[:, 1] == pytest.approx(want[:, 1], abs=10)
        assert got[:, 2] == pytest.approx(want[:, 2], rel=0.1)


@pytest.fixture(
    scope="module",
    params=[
        *("yuv420p", "yuv422p", "yuv444p", "yuv420p10le", "yuva420p", "bgr0", "gray16le"),
        "yuv420p10le -color_trc smpte2084",
    ],
)
def smooth_frame(request, tmp_path_factory):
    colors = np.random.default_rng(0).integers(60, 140, (3, 5, 3), np.uint8)
    path = tmp_path_factory.mktemp("smooth") / "smooth.mkv"
    videos.encode(path, [cv2.resize(colors, (160, 96))], f"-c:v ffv1 -pix_fmt {request.param}")
    return read(path)[1][0]


@given(size=st.tuples(st.integers(20, 200), st.sampled_from([12, 24, 47, 48, 64, 95, 96, 120])))
def test_a_resized_frame_is_the_picture_resized(smooth_frame, size):
    wanted = cv2.resize(smooth_frame.image, size, interpolation=cv2.INTER_AREA)
    assert difference(smooth_frame.resized(size), wanted) < 3


def test_what_is_transparent_is_black(tmp_path):
    image = np.full((32, 32, 4), (0, 0, 255, 0), np.uint8)
    image[:, 16:, 3] = 255
    path = videos.encode(tmp_path / "alpha.mov", [image] * 2, "-c:v png", layout="bgra")
    assert read(path)[1][0].image[8, [4, 28]].tolist() == [[0, 0, 0], [0, 0, 255]]


def test_interlacing_leaves_no_comb(tmp_path):
    image = np.zeros((96, 160, 3), np.uint8)
    image[0::2, 20:50] = image[1::2, 90:120] = 200  # a bar that moved between the fields
    options = "-vf setfield=tff -flags +ilme+ildct -crf 5"
    frame = read(videos.encode(tmp_path / "fields.mp4", [image] * 2, options, H264))[1][0]
    assert np.abs(np.diff(frame.image[8:-8, 35].astype(int), axis=0)).max() < 10
    assert frame.image[48, 35].min() > 80


def test_joined_recordings_change_size_and_keep_counting(tmp_path):
    small = make(tmp_path / "a.ts", CARD, H264, "-vf setsar=2 -output_ts_offset 50")
    large = make(tmp_path / "b.ts", CARD, "-s 320x192", H264)
    (tmp_path / "both.ts").write_bytes(small.read_bytes() + large.read_bytes())
    _, frames = read(tmp_path / "both.ts")
    assert [frame.size_wh for frame in frames] == [(320, 96)] * 30 + [(320, 192)] * 30
    assert times(frames) == pytest.approx(np.arange(60) / 30, abs=1e-3)


def test_a_raw_stream_is_timed_by_its_rate(tmp_path):
    path = make(tmp_path / "raw.h264", CARD.replace("duration=1", "duration=3"), H264)
    assert times(read(path)[1]) == pytest.approx(np.arange(90) / 30, abs=1e-3)
    assert times(read(path, start=2.49)[1]) == pytest.approx(np.arange(75, 90) / 30, abs=1e-3)


def test_an_edit_list_hides_its_frames(tmp_path, plain):
    path = make(tmp_path / "trimmed.mp4", "-ss 0.2 -i", plain, "-c copy")
    source, frames = read(path)
    assert len(frames) == len(videos.stamps(path)) == 24
    assert difference(frames[0].image, read(plain)[1][6].image) == 0
    assert (frames[0].time, source.ended_early) == (0, None)


def test_a_still_track_is_passed_over(tmp_path, plain):
    still = "-f lavfi -i smptebars=s=320x240:r=1:d=1"
    path = make(tmp_path / "motion.mp4", still, "-i", plain, "-map 0 -map 1", H264)
    assert [frame.size_wh for frame in read(path)[1]] == [(160, 96)] * 30


@pytest.mark.parametrize("name", ["видео 日本語 50%d.MP4", "pipe:0.mp4", "-x", "a#b?.mov"])
def test_any_file_name(tmp_path, monkeypatch, plain, name):
    if os.name == "nt" and {":", "?"} & set(name):
        pytest.skip("Windows has no such names")
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(plain.read_bytes())
    assert len(read(name)[1]) == 30


@pytest.fixture(scope="module", params=["mp4", "mkv", "ts", "avi", "flv"])
def long_clip(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / f"long.{request.param}"
    make(path, "-f lavfi -i testsrc2=s=64x48:r=10:d=20", H264, "-g 60")
    return path, read(path)[1]


@given(start=st.integers(0, 199), count=st.integers(1, 30))
def test_a_span_is_that_part_of_the_whole(long_clip, start, count):
    path, whole = long_clip
    source, frames = read(path, start=start / 10, end=(start + count) / 10)
    wanted = whole[start : start + count]
    assert times(frames) == pytest.approx(times(wanted))
    assert difference(frames[0].image, wanted[0].image) == 0
    assert (source.damaged, source.ended_early) == (0, None)


@pytest.mark.parametrize("kind", ["mp4", "mkv", "ts", "flv"])
@pytest.mark.parametrize("rate", [0.5, 10])
def test_a_span_before_the_second_key_frame_starts_on_time(tmp_path, kind, rate):
    scene = f"-f lavfi -i testsrc2=s=64x48:r={rate}:d={80 / rate}"
    path = make(tmp_path / f"lapse.{kind}", scene, H264, "-g 60")
    for index in range(1, 60):
        frames = read(path, start=index / rate, end=(index + 1) / rate)[1]
        assert times(frames) == pytest.approx([index / rate])


def test_a_span_is_reached_by_seeking(tmp_path, monkeypatch):
    from foveate.sources.tracks import Decoder

    path = make(tmp_path / "long.mp4", "-f lavfi -i testsrc2=s=64x48:r=30:d=30", H264, "-g 30")
    packets, decode = [], Decoder._frames
    monkeypatch.setattr(Decoder, "_frames", lambda *call: packets.append(1) or decode(*call))
    assert len(read(path, start=28, end=29)[1]) == 30
    assert len(packets) < 150


@pytest.mark.parametrize("span", [{"start": 99}, {"start": 0.5, "end": 0.5}, {"start": -1}])
def test_an_empty_span_is_refused(plain, span):
    with pytest.raises(ValueError, match=r"no frame from|is empty"):
        foveate.open(plain, **span)


@pytest.mark.parametrize("number", [1, 14, 26, 27, 28, 29])
def test_a_damaged_packet_is_skipped_and_counted_wherever_it_is(tmp_path, plain, number):
    path = videos.spoil_packet(plain, tmp_path / "damaged.mp4", number)
    source, frames = read(path)
    assert times(frames) == pytest.approx(videos.stamps(path), abs=1e-5)
    assert len(frames) == 29
    assert (source.damaged, source.ended_early) == (1, None)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi", "cut.flv"])
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_file_that_is_cut_short_says_so(tmp_path, name, share):
    path = make(
        tmp_path / name, CARD.replace("duration=1", "duration=3"), H264, "-movflags faststart"
    )
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    source, frames = read(path)
    assert len(frames) == pytest.approx(len(videos.stamps(path)), abs=1)
    assert source.ended_early
    assert read(path, end=0.3)[0].ended_early is None


def test_files_with_no_frames_name_the_cause(tmp_path, plain):
    make(tmp_path / "sound.mp4", "-f lavfi -i sine=d=0.2")
    cover = "-f lavfi -i color=d=0.04 -map 0 -map 1 -c:v png -disposition:v attached_pic"
    make(tmp_path / "cover.m4a", "-f lavfi -i sine=d=0.2", cover)
    (tmp_path / "no-index.mp4").write_bytes(plain.read_bytes()[:5000])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("not a video\n" * 200)
    (tmp_path / "noise.mkv").write_bytes(b"\x07" * 4000)
    (tmp_path / "stream.mpd").write_text('<?xml version="1.0"?><MPD type="static"></MPD>')
    (tmp_path / "phone.heic").write_bytes(plain.read_bytes())
    for name, cause in {
        "sound.mp4": "only sound",
        "cover.m4a": "only sound",
        "no-index.mp4": "no usable index",
        "empty.mp4": "is empty",
        "notes.txt": "no video",
        "noise.mkv": "not a video",
        "phone.heic": "not a readable picture",
        "stream.mpd": "DASH",
    }.items():
        with pytest.raises(ValueError, match=f"{name}.*{cause}"):
            foveate.open(tmp_path / name)


def test_a_frame_past_the_limit_is_refused(tmp_path):
    path = make(tmp_path / "huge.gif", CARD, "-frames:v 2")
    data = bytearray(path.read_bytes())
    struct.pack_into("<HH", data, 6, 15000, 15000)
    path.write_bytes(data)
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W15000 H15000 F30:1 C420\nFRAME\n")
    for name in ("huge.gif", "huge.y4m"):
        with pytest.raises(ValueError, match="limit of 134 megapixels"):
            foveate.open(tmp_path / name)


def test_frames_convert_on_any_thread_and_after_the_close(plain):
    def pixels(frame):
        return frame.resized((40, 24)).tobytes() + frame.image.tobytes()

    alone = [pixels(frame) for frame in read(plain)[1]]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(pixels, [frame for frame in read(plain)[1] for _ in range(3)]))
    assert together[::3] == together[2::3] == alone


def test_reading_after_the_close_is_an_error(plain):
    with foveate.open(plain) as source:
        frames = iter(source)
        next(frames)
    with pytest.raises(ValueError, match="is closed"):
        next(frames)


def test_a_second_pass_is_an_error_but_a_pause_is_not(plain):
    with foveate.open(plain) as source:
        next(iter(source))
        assert len(list(source)) == 29
        with pytest.raises(ValueError, match="open it again"):
            list(source)


@pytest.mark.parametrize("codec", ["mjpeg", "png", "libx264"])
def test_a_matroska_cover_is_passed_over(tmp_path, plain, codec):
    cover = make(tmp_path / "cover.mkv", "-i", plain, f"-frames:v 1 -s 64x64 -c:v {codec}")
    path = make(tmp_path / "in.mkv", "-i", cover, "-i", plain, "-map 0 -map 1 -c copy")
    assert [frame.size_wh for frame in read(path)[1]] == [(160, 96)] * 30


@pytest.mark.parametrize("suffix", ["mp4", "mov"])
@pytest.mark.parametrize("pyramid", ["none", "normal"])
def test_stamps_in_the_order_of_decoding_are_put_right(tmp_path, suffix, pyramid):
    coding = f"-bf 3 -x264-params b-adapt=0:b-pyramid={pyramid}"
    avi = make(tmp_path / "in.avi", CARD, H264, coding)
    frames = read(make(tmp_path / f"in.{suffix}", "-i", avi, "-c copy"))[1]
    assert times(frames) == pytest.approx(np.arange(30) / 30, abs=1e-3)
    assert all(np.array_equal(a.image, b.image) for a, b in zip(frames, read(avi)[1], strict=True))


@pytest.mark.parametrize("name", ["raw.mjpeg", "raw.h264", "raw.m2v"])
def test_a_raw_stream_takes_the_rate_that_is_given(tmp_path, name):
    path = make(tmp_path / name, CARD)
    assert times(read(path, fps=10)[1]) == pytest.approx(np.arange(30) / 10)
    assert times(read(path, fps=10, start=2.5)[1]) == pytest.approx(np.arange(25, 30) / 10)


def test_a_video_that_is_mostly_damaged_is_no_success(tmp_path):
    path = make(tmp_path / "in.mov", CARD, "-c:v mjpeg")
    for number in range(5, 25):
        videos.spoil_packet(path, path, number)
    assert read(path)[0].ended_early == "only 10 of 30 frames can be read"


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_containers_crop_is_applied(tmp_path, plain, suffix):
    path = tmp_path / f"cropped.{suffix}"
    videos.crop_by_container(plain, path, top=8, bottom=24, left=40, right=20)
    frame, wanted = read(path)[1][3], read(plain)[1][3].image[8:-24, 40:-20]
    assert frame.size_wh == (100, 64)
    assert difference(frame.image, wanted) < 1
    small = cv2.resize(wanted, (25, 16), interpolation=cv2.INTER_AREA)
    assert difference(frame.resized((25, 16)), small) < 4


@pytest.mark.parametrize(
    ("matrix", "tag", "curve"),
    [
        ("ycgco", "ycgco", "bt709"),
        ("2020_cl", "bt2020c", "bt2020-10"),
        ("ictcp", "ictcp", "smpte2084"),
    ],
)
def test_matrices_that_the_scaler_lacks(tmp_path, matrix, tag, curve):
    card = np.uint8([[(30, 30, 220), (60, 200, 40), (200, 70, 40), (128,) * 3]]).repeat(32, 1)

    def shown(matrix, tag):
        convert = (
            "-vf format=gbrp,zscale=tin=bt709:pin=bt2020:min=gbr:rin=pc:npl=203:agamma=0:"
            f"t={curve}:p=bt2020:m={matrix}:r=tv,format=yuv420p10le"
        )
        tags = f"-c:v ffv1 -color_trc {curve} -color_primaries bt2020 -colorspace {tag}"
        path = videos.encode(tmp_path / f"{tag}.mkv", [card.repeat(32, 0)], convert, tags)
        frame = read(path)[1][0]
        return np.int32([frame.image[16, 16::32], frame.resized((16, 4))[2, 2::4]])

    wanted = shown("2020_ncl", "bt2020nc")
    if tag == "bt2020c":  # zscale goes from a display's light to the camera's curve, for this one
        light = (wanted / 255) ** 2.4
        wanted = 255 * np.where(light < 0.018, 4.5 * light, 1.099 * light**0.45 - 0.099)
    assert np.abs(shown(matrix, tag) - wanted).max() <= 6


def test_a_thermal_video_shows_its_band_without_flicker(tmp_path):
    images = np.full((3, 48, 64), 29000, np.uint16)
    images[:, 10:20, 10:20] = np.uint16([29400, 29300, 29400])[:, None, None]
    path = videos.encode(tmp_path / "heat.mkv", images, "-c:v ffv1", layout="gray16le")
    grounds, bodies = np.int32([frame.image[[40, 15], 15, 0] for frame in read(path)[1]]).T
    assert len(set(grounds)) == 1 and (bodies - grounds).min() > 150

"""Playlists of each ordinary kind, from a server on loopback."""

import base64

import numpy as np
import pytest
from support import videos
from support.web import files, serving

import foveate

CARD = "-f lavfi -i testsrc2=size=160x96:rate=30:duration=3 -f lavfi -i sine=d=3"
HLS = f"{videos.H264} -g 15 -hls_time 1"
MASTER = """#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="sound",NAME="a, b",DEFAULT=YES,URI="sound.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=100000,RESOLUTION=80x48,AUDIO="sound"
small.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=900000,CODECS="avc1.64001e,mp4a.40.2",RESOLUTION=160x96,AUDIO="sound"
large.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=200000,RESOLUTION=120x72,AUDIO="sound"
middle.m3u8
"""


def read(url, **options):
    with foveate.open(url, **options) as source:
        return source, list(source)


def test_only_the_largest_variant_is_fetched_with_its_sound(tmp_path):
    for name, size in {"small": "80x48", "middle": "120x72", "large": "160x96"}.items():
        videos.make(tmp_path / f"{name}.m3u8", CARD, HLS, f"-an -s {size}")
    videos.make(tmp_path / "sound.m3u8", CARD, "-vn")
    (tmp_path / "master.m3u8").write_text(MASTER, newline="\r\n")
    with serving(files(tmp_path)) as server, foveate.open(f"{server.url}/master.m3u8") as source:
        assert len(source.sound()) == 1
        assert [frame.size_wh for frame in source] == [(160, 96)] * 90
    assert {request.path[1:6] for request in server.requests} == {"maste", "large", "sound"}
    assert read(tmp_path / "master.m3u8")[1][0].size_wh == (160, 96)


@pytest.mark.parametrize(
    "options", ["", "-hls_segment_type fmp4", "-hls_flags single_file", "-hls_key_info_file keys"]
)
def test_each_kind_behind_a_login_and_a_redirection(tmp_path, monkeypatch, options):
    (tmp_path / "deep").mkdir()
    monkeypatch.chdir(tmp_path / "deep")
    (tmp_path / "deep/key").write_bytes(bytes(range(16)))
    (tmp_path / "deep/keys").write_text("key\nkey\n")
    videos.make(tmp_path / "deep/a.m3u8", CARD, HLS, options)

    def answer(request):
        if request.headers["Authorization"] != f"Basic {base64.b64encode(b'me:a/b').decode()}":
            request.begin(401, WWW_Authenticate='Basic realm="videos"')
        elif request.path == "/moved.m3u8":
            request.begin(302, Location="/deep/a.m3u8")
        else:
            files(tmp_path)(request)

    with serving(answer) as server:
        url = server.url.replace("://", "://me:a/b@") + "/moved.m3u8"
        source, frames = read(url)
        assert len(read(url, start=2.5)[1]) == 15
        with pytest.raises(OSError, match="check the user and password"):
            read(f"{server.url}/moved.m3u8")
    assert [frame.time for frame in frames] == pytest.approx(np.arange(90) / 30, abs=1e-3)
    assert not (source.damaged or source.ended_early)


def test_a_span_after_a_discontinuity(tmp_path):
    videos.make(tmp_path / "a.ts", CARD, videos.H264)
    body = "#EXT-X-DISCONTINUITY\n".join(["#EXTINF:3,\na.ts\n"] * 3)
    (tmp_path / "a.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n{body}#EXT-X-ENDLIST\n")
    with serving(files(tmp_path)) as server:
        frames = read(f"{server.url}/a.m3u8", start=7)[1]
    assert [frame.time for frame in frames] == pytest.approx(np.arange(210, 270) / 30, abs=1e-3)


def test_a_missing_segment_is_told(tmp_path, capfd):
    videos.make(tmp_path / "a.m3u8", CARD, HLS)

    def answer(request):
        request.begin(404) if request.path == "/a1.ts" else files(tmp_path)(request)

    with serving(answer) as server:
        source, frames = read(f"{server.url}/a.m3u8")
    assert len(frames) == 60 and "404" in source.ended_early
    assert not capfd.readouterr().err


def test_a_server_cannot_list_a_local_file(tmp_path):
    local = videos.make(tmp_path / "local.ts", CARD, videos.H264).as_uri()
    listing = f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{local}\n#EXT-X-ENDLIST\n"
    (tmp_path / "a.m3u8").write_text(listing)
    with serving(files(tmp_path)) as server, pytest.raises(OSError, match="can't open"):
        foveate.open(f"{server.url}/a.m3u8")

"""Servers that sign their own certificates."""

import re

import pytest
from support import videos
from support.rtsp import RtspServer
from support.web import Certificate, files, serving

import foveate


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in ("clip.mp4", "clip.m3u8"):
        videos.make(folder / name, videos.CARD, videos.H264)
    (folder / "bare").write_bytes((folder / "clip.m3u8").read_bytes())
    return folder


def count(url, **options):
    with foveate.open(url, **options) as source:
        return len(list(source))


@pytest.mark.parametrize("name", ["clip.mp4", "clip.m3u8"])
def test_https_needs_an_authority_or_a_fingerprint(site, tmp_path, monkeypatch, name):
    own, other = Certificate(tmp_path), Certificate(tmp_path, "other")
    with serving(files(site), own.tls) as server:
        url = f"{server.url.replace('://', '://admin:secret@')}/{name}"
        with pytest.raises(OSError, match=r"certificate is not trusted \(self.signed"):
            count(url)
        with pytest.raises(OSError, match="not the one that --trust names"):
            count(url, trust=other.fingerprint)
        assert not server.requests
        assert count(url, trust=own.fingerprint) == 30
        monkeypatch.setenv("SSL_CERT_FILE", str(own.path))
        assert count(url) == 30


def test_a_playlist_is_known_by_its_contents_too(site, tmp_path):
    own = Certificate(tmp_path, "camera")
    with serving(files(site), own.tls) as server:
        assert count(f"{server.url}/bare", trust=own.fingerprint) == 30


def test_a_camera_is_trusted_as_the_message_says(tmp_path):
    with RtspServer(certificate=Certificate(tmp_path, "camera")) as server, server.publish():
        with pytest.raises(OSError, match="certificate is not trusted") as caught:
            foveate.open(server.secure_url)
        (fingerprint,) = re.findall(r"--trust (\w+)", str(caught.value))
        with foveate.open(server.secure_url, trust=fingerprint) as source:
            assert next(iter(source)).size_wh == (320, 240)


def test_a_server_that_changes_its_certificate_is_not_believed_again(site, tmp_path):
    from foveate.sources.network import Server

    own, other = Certificate(tmp_path, "camera"), Certificate(tmp_path)
    with serving(files(site), own.tls) as server:
        link = Server(f"{server.url}/clip.mp4", own.fingerprint)
        link.connect().close()
        own.tls.load_cert_chain(other.path, other.key)
        server.requests.clear()
        with pytest.raises(OSError, match="certificate"):
            link.connect()
        assert not server.requests


@pytest.mark.parametrize(
    ("url", "trust", "message"),
    [("rtsp://127.0.0.1/", "0" * 64, "applies only"), ("rtsps://127.0.0.1/", "yes", "64 hex")],
)
def test_a_misplaced_trust_is_refused(url, trust, message):
    with pytest.raises(ValueError, match=message):
        foveate.open(url, trust=trust)

"""Who may reach the viewer, and where its token goes."""

import http.client
import logging
import os
import queue
import stat
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pytest

import foveate

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
PATHS = ["", "viewer.js", "socket", "snapshot.png", "target.onnx"]


def get(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request("GET", path, headers=(UPGRADE if path.endswith("socket") else {}) | headers)
    with connection.getresponse() as response:
        connection.close()
        return response


@pytest.fixture(scope="module")
def url():
    with foveate.Viewer(foveate.Attention(target="red"), port=0, browser=False) as viewer:
        image = np.zeros((48, 64), np.uint8)
        viewer.show(image, foveate.analyze(image))
        yield viewer.url


@pytest.mark.parametrize("name", PATHS)
def test_only_the_whole_token_opens_anything(url, name):
    home = urlsplit(url).path
    response = get(url, home + name)
    assert response.status == (101 if name == "socket" else 200)
    assert response.getheader("Set-Cookie") is None
    for wrong in "/", "//", home[:-2] + "/", home[:-1] + "x/", "/%C3%A9/", "/x" + home:
        assert get(url, wrong + name).status == 403


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://pages.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "pages.example", "Origin": "http://pages.example"},
        {"Host": "localhost.pages.example"},
    ],
)
def test_another_page_is_refused_even_with_the_token(url, name, headers):
    assert get(url, urlsplit(url).path + name, **headers).status == 403


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1:9000", "[::1]:9000", "localhost"])
def test_a_tunnel_may_use_another_local_name_and_port(url, host):
    assert get(url, urlsplit(url).path + "socket", Host=host, Origin=f"http://{host}").status == 101


def test_the_page_cannot_be_framed_or_stored_and_names_no_referrer(url):
    response = get(url, urlsplit(url).path)
    assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")
    assert response.getheader("Referrer-Policy") == "no-referrer"
    assert response.getheader("Cache-Control") == "no-store"


def test_only_the_pages_own_files_are_served(url):
    home = urlsplit(url).path
    assert get(url, home + "..%2Fserver.py").status == 404
    assert get(url, home[:-1]).status == 302


def test_it_listens_on_loopback_with_a_new_token_and_logs_that_only_once(url, caplog, monkeypatch):
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    caplog.set_level(logging.DEBUG)
    with foveate.Viewer(port=0, browser=False) as viewer:
        link = urlsplit(viewer.url)
        get(viewer.url, link.path)
    assert link.hostname == "127.0.0.1" and link.path != urlsplit(url).path and len(link.path) > 22
    assert [line for line in caplog.messages if link.path in line] == [f"Viewer: {viewer.url}"]


def test_the_port_is_free_again_after_the_close_and_a_taken_one_is_named():
    with foveate.Viewer(port=0, browser=False) as first:
        link = urlsplit(first.url)
        get(first.url, link.path)
        with pytest.raises(OSError, match=f"port {link.port} is in use.*--port"):
            foveate.Viewer(port=link.port)
    with foveate.Viewer(port=link.port, browser=False) as second:
        assert get(second.url, link.path).status == 403


@pytest.mark.parametrize("place, cause", [({"port": 70000}, "no port"), ({"host": ""}, "empty")])
def test_an_impossible_address_is_named(place, cause):
    with pytest.raises(ValueError, match=cause):
        foveate.Viewer(**place)


def test_over_ssh_it_prints_the_tunnel(caplog, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222")
    monkeypatch.setenv("LOGNAME", "robot")
    with foveate.Viewer(port=0) as viewer:
        port = urlsplit(viewer.url).port
    assert f"ssh -L {port}:127.0.0.1:{port} -N -p 2222 robot@192.0.2.7" in caplog.text


def test_the_browser_is_given_a_private_file_and_never_the_token(monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with foveate.Viewer(port=0, browser=True) as viewer:
        argument = opened.get(timeout=60)
        page = Path(url2pathname(urlsplit(argument).path))
        assert urlsplit(viewer.url).path.strip("/") not in argument
        assert viewer.url in page.read_text()
        assert os.name == "nt" or stat.S_IMODE(page.parent.stat().st_mode) == 0o700
    assert not page.parent.exists()

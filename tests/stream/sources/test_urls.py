from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foveate.sources.urls import normalize, redact, redact_word


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://cam:554/live", "rtsp://cam:554"),
        ("a@b.mp4", "a@b.mp4"),
        ("rtsp://admin:pw@cam/live", "rtsp://cam"),
        ("rtsp://admin:p@s/s #=@cam/live", "rtsp://***"),
        ("rtsp://admin:1234/5@cam/live", "rtsp://***"),
        ("rtsp://admin:cHc=@[::1]:554/live", "rtsp://[::1]:554"),
        ("http://cam/v?user=a&pwd=b", "http://cam"),
        ("http://cam/v?mail=a@b&token=c", "http://cam"),
        ("rtmp://cam/live/KEY", "rtmp://cam"),
    ],
)
def test_redact(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        (" RTSP://cam/a b\n", "rtsp://cam/a%20b"),
        ("rtsp://admin:p@ss@cam/live", "rtsp://admin:p%40ss@cam/live"),
        ("rtsp://admin:a/b?c#d@cam/live", "rtsp://admin:a%2Fb%3Fc%23d@cam/live"),
        ("rtsp://admin:p%40ss@[::1]:554/live", "rtsp://admin:p%40ss@[::1]:554/live"),
        ("http://cam:8080/clip@2x.mp4", "http://cam:8080/clip@2x.mp4"),
        ("http://[::1]/v?mail=a@b", "http://[::1]/v?mail=a@b"),
    ],
)
def test_normalize(typed, sent):
    assert normalize(typed) == sent


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        ("cam/video.cgi?pwd=KEY", "cam/***"),
        ("192.0.2.7/KEY/live", "192.0.2.7/***"),
        ("cam:554/KEY", "cam:554/***"),
        ("admin:KEY@cam/live", "cam/***"),
        ("rtsp:/cam/KEY", "rtsp:/cam/***"),
        ("https//cam/KEY", "https//cam/***"),
        ("videos/clip.mp4", "videos/clip.mp4"),
        ("../clip@2x.mp4", "../clip@2x.mp4"),
        ("1:30", "1:30"),
    ],
)
def test_a_url_without_its_scheme_is_told_from_a_path(word, shown):
    assert redact_word(word) == shown


def test_a_password_with_no_clear_end_is_refused():
    with pytest.raises(ValueError, match="%40") as error:
        normalize("rtsp://admin:hunter@two/three@cam/live")
    assert "hunter" not in str(error.value)


SYMBOLS = st.text("@:/?#=&+ '\"\\[]é", max_size=5)


@settings(max_examples=300)
@given(SYMBOLS, SYMBOLS, SYMBOLS)
def test_any_password_is_hidden_and_either_sent_whole_or_refused(before, between, after):
    password = f"{before}QQ{between}ZZ{after}"
    url = f"rtsp://admin:{password}@cam:554/live"
    assert "QQ" not in redact(url) and "ZZ" not in redact(url)
    try:
        sent = normalize(url)
    except ValueError:
        assert "@" in password
    else:
        assert unquote(urlsplit(sent).password) == password
        assert redact(sent) == "rtsp://cam:554"


@settings(max_examples=300)
@given(SYMBOLS)
def test_any_parameter_is_hidden(between):
    shown = redact(normalize(f"http://cam/v?token=QQ{between}ZZ"))
    assert "QQ" not in shown and "ZZ" not in shown

"""Stream addresses as people type them, and as they may be shown."""

import os
import re
from urllib.parse import quote

_HOST_AND_PORT = re.compile(r"(\[[^]@]*]|[^:@]*)(:\d+)?")
_END_OF_HOST = re.compile(r"[/?#]")
_HOST = re.compile(r"(\[[\w:.%]*]|[\w.-]*)(:\d+)?")
_MISTYPED_SCHEME = re.compile(r"(?:rts?ps?|rtmps?|https?|srt|udp|tcp)[:;/\\]+", re.IGNORECASE)
_LIKE_A_URL = re.compile(
    r"""(?:[\w-]+(?:\.[\w-]+)+|localhost|\[[\w:]+]|[\w-]+(?=:\d))(?::\d+)?[/?]  # a host and more
    | .*:[^\\]*@  # a login
    | .*[?&].*=  # parameters""",
    re.VERBOSE | re.DOTALL,
)


def redact(url: str) -> str:
    """A URL's scheme, host and port. Cameras and services put keys in every other part."""
    scheme, slashes, rest = url.strip().partition("://")
    return url if not slashes or scheme.lower() == "file" else scheme + slashes + _host(rest)


def redact_word(word: str) -> str:
    """The same for a word that may be a URL typed without its scheme, or else a file's name."""
    if "://" in word or os.path.exists(word):  # noqa: PTH110 (it may be too long a name)
        return redact(word)
    first = _END_OF_HOST.split(word, maxsplit=1)[0]
    in_a_folder = word.startswith("/") or os.path.isdir(first)  # noqa: PTH112
    if in_a_folder and not re.search(r":.*@|\?.*=", word):
        return word
    if scheme := _MISTYPED_SCHEME.match(word):
        return f"{scheme[0]}{_host(word[scheme.end() :])}/***"
    return f"{_host(word)}/***" if _LIKE_A_URL.match(word) else word


def _host(rest: str) -> str:
    """A typed password may hold any character, so where the host is in doubt, none is shown."""
    head, *tail = _END_OF_HOST.split(rest, maxsplit=1)
    if "@" in "".join(tail) and re.search("[:@]", head):
        return "***"
    host = head.rpartition("@")[2]
    return host if _HOST.fullmatch(host) else "***"


def normalize(url: str) -> str:
    """Percent-encode what a person leaves as it is: the symbols in a password, and spaces."""
    scheme, _, rest = url.strip().partition("://")
    login, at, place = rest.rpartition("@")
    head, *tail = _END_OF_HOST.split(login, maxsplit=1)
    if tail and "@" in head:  # a wrong guess would send a piece of the password to a name server
        raise ValueError(
            'it is unclear where the password in this URL ends: write each "@" in the password, '
            "path and parameters as %40"
        )
    if not (tail and _HOST_AND_PORT.fullmatch(head)):  # else the "@" belongs to the path
        rest = quote(login, safe=":%") + at + place
    return f"{scheme.lower()}://" + re.sub(r"\s", lambda space: quote(space[0]), rest)

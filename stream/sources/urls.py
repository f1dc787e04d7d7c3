"""Stream addresses as people type them, and as they may be shown."""

import re
from urllib.parse import quote

_HOST_AND_PORT = re.compile(r"(\[[^]@]*]|[^:@]*)(:\d+)?")
_END_OF_HOST = re.compile(r"[/?#]")


def redact(text: str) -> str:
    """Hide the login and the parameters of a URL in `text`, and too much rather than too little.

    A typed password may hold any character, so the login is taken to reach to the last "@".
    Parameters start at a "?", or at a "=" in the path, where some cameras take their password.
    """
    before, slashes, rest = text.partition("://")
    login, at, place = rest.rpartition("@")
    if re.search(r"\?|/.*=", login):  # what follows the "@" may be a parameter's tail
        at, place = "", re.sub(r"^\S*", "", place)
    return before + slashes + ("***" if login else "") + at + re.sub(r"([?=])\S*", r"\1***", place)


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

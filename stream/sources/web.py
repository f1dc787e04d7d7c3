"""Files fetched by Python, where FFmpeg's own HTTP can't be given what it needs."""

import contextlib
import http.client
import shutil
import ssl
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator
from typing import IO, NamedTuple
from urllib.parse import quote, unquote, urlsplit

_IN_MEMORY = 2**25  # bytes; a larger file goes to a temporary one
_AS_TYPED = "%/:=&?~#+!$,;'@()*[]|"  # every other character is percent-encoded


class WebError(OSError):
    """Its message never quotes a URL."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.status = status


class Fetched(NamedTuple):
    content: IO[bytes]
    url: str  # after any redirection


class Web:
    """A client for one URL and those that it leads to. Only that URL's server gets its login."""

    def __init__(self, url: str, context: ssl.SSLContext, timeout: float) -> None:
        parts, self._timeout = urlsplit(url), timeout
        host = parts.netloc.rpartition("@")[2]
        self.url = parts._replace(netloc=host).geturl()
        logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        if parts.username is not None:
            user, password = unquote(parts.username), unquote(parts.password or "")
            logins.add_password(None, f"{parts.scheme}://{host}/", user, password)
        # Not `build_opener`, whose handlers would let a playlist name a local file.
        self._opener = urllib.request.OpenerDirector()
        for handler in (
            urllib.request.ProxyHandler(),
            urllib.request.HTTPHandler(),
            urllib.request.HTTPSHandler(context=context),
            urllib.request.DataHandler(),
            urllib.request.UnknownHandler(),
            urllib.request.HTTPRedirectHandler(),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.HTTPBasicAuthHandler(logins),
            urllib.request.HTTPDigestAuthHandler(logins),
            urllib.request.HTTPDefaultErrorHandler(),
            urllib.request.HTTPErrorProcessor(),
        ):
            self._opener.add_handler(handler)
        self._opener.addheaders = [("User-Agent", "foveate"), ("Accept", "*/*")]

    def head(self, size: int) -> bytes:
        with self._response(self.url, {}) as response:
            return response.read(size)

    def fetch(self, url: str, start: int = 0, end: int | None = None) -> Fetched:
        """The whole of it, or the bytes from `start` up to `end`."""
        headers = {} if end is None else {"Range": f"bytes={start}-{end - 1}"}
        content = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (its reader closes it)
        with self._response(url, headers) as response:
            if end is None:
                shutil.copyfileobj(response, content)
                if getattr(response, "length", None):  # bytes that were promised, and never came
                    raise ConnectionError("the server hung up")
            else:
                if response.status != http.HTTPStatus.PARTIAL_CONTENT:
                    response.read(start)
                content.write(response.read(end - start))
        content.seek(0)
        return Fetched(content, response.url)

    @contextlib.contextmanager
    def _response(self, url: str, headers: dict[str, str]) -> Iterator[http.client.HTTPResponse]:
        try:
            request = urllib.request.Request(quote(url, _AS_TYPED), headers=headers)
            with self._opener.open(request, timeout=self._timeout) as response:
                yield response
        except urllib.error.HTTPError as error:
            error.close()
            raise WebError(f"the server answers {error.code}", error.code) from None
        except OSError as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            raise WebError(getattr(cause, "strerror", None) or str(cause)) from None
        except ValueError, http.client.HTTPException:
            raise WebError("the address or its answer is malformed") from None

"""Which servers to believe: those that an authority vouches for, or one that the user does."""

import hashlib
import re
import shutil
import socket
import ssl
import tempfile
import weakref
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import certifi

_PORTS = {"https": 443, "rtmps": 443, "rtsps": 322}
_HOST_NAMES = ("DNS", "IP Address")
_OUT_OF_DATE = (9, 10)  # OpenSSL's codes for a certificate that is not yet valid, or no longer


class Trust:
    """For one URL. With a `fingerprint`, its server must show that certificate and no other."""

    def __init__(self, url: str, fingerprint: str | None, timeout: float) -> None:
        self._url, self._timeout = urlsplit(url), timeout
        self.applies = self._url.scheme in _PORTS
        self._fingerprint = fingerprint and re.sub(r".*=|[:\s]", "", fingerprint).lower()
        self._pinned: str | None = None  # the certificate itself, once it has been seen
        self._pinning: dict[str, str] = {}
        if fingerprint is None:
            return
        if not self.applies:
            raise ValueError("--trust applies only to an rtsps:// or https:// URL: leave it out")
        if not re.fullmatch(r"[0-9a-f]{64}", self._fingerprint or ""):
            raise ValueError("--trust takes a certificate's SHA-256 fingerprint, of 64 hex digits")

    def context(self) -> ssl.SSLContext:
        """For Python's own connections."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self._pinned:
            context.check_hostname = False
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
            context.load_verify_locations(cadata=self._pinned)
        else:
            context.load_verify_locations(_authorities())
        return context

    def options(self) -> dict[str, str]:
        """For FFmpeg's. A pinned certificate is its only authority, under the name it bears."""
        if self._fingerprint and not self._pinned:
            self._pin()
        return {"tls_verify": "1"} | (self._pinning or {"ca_file": _authorities()})

    def objection(self) -> str | None:
        """What is wrong with the server's certificate, if anything. FFmpeg does not say."""
        try:
            with self._handshake(self.context()):
                return None
        except ssl.SSLCertVerificationError as error:
            cause = f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
            if error.verify_code in _OUT_OF_DATE:
                return f"{cause}: renew it, and check both clocks"
        except OSError:
            return None
        try:
            return f"{cause}: if this is your own device, add --trust {_digest(self._shown())}"
        except OSError:
            return cause

    def _pin(self) -> None:
        shown = self._shown()
        if _digest(shown) != self._fingerprint:
            raise ConnectionError(
                f"its certificate is not the one that --trust names, but {_digest(shown)}: "
                "check whether it was renewed"
            )
        self._pinned = ssl.DER_cert_to_PEM_cert(shown)
        try:
            with self._handshake(self.context()) as link:
                fields: Any = link.getpeercert()
        except OSError:
            objection, self._pinned = self.objection(), None
            raise ConnectionError(objection or "it hung up") from None
        names = [name for kind, name in fields.get("subjectAltName", ()) if kind in _HOST_NAMES]
        names += [name for part in fields["subject"] for key, name in part if key == "commonName"]
        folder = tempfile.mkdtemp()  # FFmpeg reads it again for each new connection
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        Path(folder, "pinned.pem").write_text(self._pinned)
        self._pinning = {"ca_file": str(Path(folder, "pinned.pem"))}
        if names:
            self._pinning["verifyhost"] = names[0].replace("*", "any")

    def _shown(self) -> bytes:
        """The server's certificate, unchecked. Nothing is sent over this connection."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with self._handshake(context) as link:
            return link.getpeercert(binary_form=True) or b""

    def _handshake(self, context: ssl.SSLContext) -> ssl.SSLSocket:
        host, port = self._url.hostname, self._url.port or _PORTS[self._url.scheme]
        with socket.create_connection((host, port), self._timeout) as link:
            return context.wrap_socket(link, server_hostname=host)


def _authorities() -> str:
    """SSL_CERT_FILE, or the system's list. Some builds of Python know of neither."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


def _digest(certificate: bytes) -> str:
    return hashlib.sha256(certificate).hexdigest()

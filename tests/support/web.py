"""An HTTP server on loopback that plays a file server or a network camera."""

import contextlib
import itertools
import re
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

from support import program


class Certificate:
    """One that signs itself, made out to an address, or else to a name, as a camera's is."""

    def __init__(self, folder, name="127.0.0.1"):
        self.key, self.path = folder / f"{name}.key", folder / f"{name}.pem"
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        request += f" -addext subjectAltName=IP:{name}" if name[0].isdigit() else ""
        command = [program("openssl"), *request.split(), "-keyout", self.key, "-out", self.path]
        subprocess.run(command, check=True, capture_output=True)
        show = [program("openssl"), "x509", "-noout", "-fingerprint", "-sha256", "-in", self.path]
        self.fingerprint = subprocess.check_output(show, text=True).partition("=")[2].strip()
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(self.path, self.key)


@contextlib.contextmanager
def serving(answer, tls=None):
    """Call `answer(request)` for each GET. The server has `url`, `requests` and an event `over`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self)
            with contextlib.suppress(OSError):
                answer(self)

        def begin(self, status=200, **headers):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()

        def log_message(self, *_):
            """Stay out of the output that the tests search for passwords."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        server.requests, server.over = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


def files(folder, *, share=1, hang=False):
    """A folder's files, with ranges. After that `share` of one it hangs up, or just hangs."""

    def answer(request):
        data = (folder / request.path[1:].partition("?")[0]).read_bytes()
        start = int(re.search(r"\d+", request.headers.get("Range", "0"))[0])
        whole = f"bytes {start}-{len(data) - 1}/{len(data)}"
        request.begin(206, Content_Range=whole, Content_Length=len(data) - start)
        request.wfile.write(data[start : int(len(data) * share)])
        if hang:
            request.server.over.wait()

    return answer


def mjpeg(*, fps=30, count=None, hang=False, spoiled=()):
    """A camera whose frames get brighter. After `count` of them it hangs up, or just hangs."""

    def answer(request):
        request.begin(Content_Type="multipart/x-mixed-replace; boundary=frame")
        for index in itertools.islice(itertools.count(), count):
            jpeg = cv2.imencode(".jpg", np.full((120, 160, 3), index % 256, np.uint8))[1].tobytes()
            if index in spoiled:
                jpeg = b"no picture"
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            request.wfile.write(head + jpeg + b"\r\n")
            if request.server.over.wait(1 / fps):
                return
        if hang:
            request.server.over.wait()

    return answer

"""A scriptable HTTP server on loopback, which is also a proxy for invented host names.

    with Web() as web:
        web["/"] = page("<p>Hej")                            # on any host
        web["http://bager.example/"] = redirect("/forside")  # through `web.proxy`
        web["/busy"] = [response(503), page("ok")]           # in turn; the last one stays
        web["/slow"] = lambda hit: [head, 0.5, body, CLOSE]  # bytes to send, seconds to sleep

Anything else is 404. `web.log` has each request. The proxy never forwards anything.
"""

import base64
import io
import socket
import ssl
import struct
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from urllib.parse import urlsplit

CLOSE, RESET = object(), object()


def response(status=200, body=b"", headers=()):
    body = body.encode() if isinstance(body, str) else body
    pairs = headers.items() if isinstance(headers, dict) else headers
    lines = [f"HTTP/1.1 {status} {responses.get(status, 'Other')}"]
    lines += [f"{name}: {value}" for name, value in [*pairs, ("Content-Length", len(body))]]
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def page(html, content_type="text/html; charset=utf-8"):
    return response(200, html, {"Content-Type": content_type})


def pdf(text):
    from matplotlib.figure import Figure

    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0.5, text, size=6)
    figure.savefig(file, format="pdf")
    return page(file.getvalue(), "application/pdf")


def redirect(location, status=302, headers=None):
    return response(status, b"", {"Location": location, **(headers or {})})


def certificate(folder, *names):
    """A self-signed certificate and its key, in one file."""
    path = folder / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    alternatives = "subjectAltName=" + ",".join(f"DNS:{name}" for name in names)
    options = ["-addext", alternatives, "-keyout", path, "-out", path]
    subprocess.run([*command.split(), *options], check=True, capture_output=True)
    return path


@dataclass
class Hit:
    method: str
    url: str
    host: str  # without the port
    path: str  # with the query
    headers: dict  # names in lower case
    raw: bytes
    time: float  # epoch seconds, when the request had arrived
    client: tuple  # the address and port that it came from
    answered: float = 0  # when the last bytes of the answer were about to be sent


class Web:
    """With `certificate` it also speaks TLS, on the same port and inside CONNECT."""

    def __init__(self, routes=None, *, address="127.0.0.1", certificate=None, login=None):
        self.routes = dict(routes or {})
        self.log = []
        self.address = address
        self._login = login and "Basic " + base64.b64encode(login.encode()).decode()
        self._tls = None
        if certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(certificate)
        self._closed = threading.Event()
        self._connections = set()
        self._listener = socket.create_server((address, 0), backlog=512)
        self.port = self._listener.getsockname()[1]
        self.proxy = f"http://{address}:{self.port}"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def __setitem__(self, url_or_path, answer):
        self.routes[url_or_path] = answer

    def url(self, path="/", host=None, scheme="http"):
        """For direct requests. Any name under .localhost leads here."""
        return f"{scheme}://{host or self.address}:{self.port}{path}"

    def paths(self, host=None):
        return [hit.path for hit in self.log if host in (None, hit.host)]

    def close(self):
        if self._closed.is_set():
            return
        self._closed.set()
        with suppress(OSError):
            socket.create_connection((self.address, self.port)).close()
        self._acceptor.join()
        self._listener.close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            connection, _ = self._listener.accept()
            if self._closed.is_set():
                connection.close()
                return
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._connections.add(connection)
            threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection, scheme="http"):
        with suppress(OSError), connection:
            while True:
                if scheme == "http" and connection.recv(1, socket.MSG_PEEK) == b"\x16":
                    self._serve_tls(connection)
                    break
                hit = _read_request(connection, scheme)
                if not hit or not self._answer(connection, hit, scheme):
                    break
        self._connections.discard(connection)

    def _serve_tls(self, connection):
        if self._tls:
            self._serve(self._tls.wrap_socket(connection.dup(), server_side=True), "https")

    def _answer(self, connection, hit, scheme):
        self.log.append(hit)
        is_stranger = self._login and hit.headers.get("proxy-authorization") != self._login
        if is_stranger and scheme == "http":
            parts = [response(407, b"", {"Proxy-Authenticate": 'Basic realm="web"'})]
        elif hit.method == "CONNECT":
            parts = [b"HTTP/1.1 200 Tunnel open\r\n\r\n" if self._tls else response(502)]
        else:
            parts = self._parts(hit)
        for part in parts:
            if isinstance(part, bytes):
                hit.answered = time.time()
                connection.sendall(part)
            elif part is RESET:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                return False
            elif part is CLOSE or self._closed.wait(part):
                return False
        return True

    def _parts(self, hit):
        answer = self.routes.get(hit.url, self.routes.get(hit.path, response(404)))
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer = answer(hit)
        return [answer] if isinstance(answer, bytes) else answer


def _read_request(connection, scheme):
    raw = b""
    while not raw.endswith(b"\r\n\r\n"):
        if not (data := connection.recv(65536)):
            return None
        raw += data
    first, *lines = raw.decode("latin-1").rstrip("\r\n").split("\r\n")
    method, target, _ = first.split(" ")
    headers = {name.lower(): value.strip() for name, _, value in (x.partition(":") for x in lines)}
    origin = f"{scheme}://{headers['host']}"
    path = target.removeprefix(origin)
    url = origin + path if path.startswith("/") else origin
    host = urlsplit(origin).hostname
    return Hit(method, url, host, path, headers, raw, time.time(), connection.getpeername())

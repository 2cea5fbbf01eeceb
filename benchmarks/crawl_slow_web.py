"""A web that makes a crawler wait: with latency, TLS, shared addresses and dead hosts.

It needs a network namespace with nothing but loopback, where it serves names and pages on their
usual ports. Every address is in 127.0.0.0/8. docs/speed.md has its figures.
"""

import heapq
import multiprocessing
import os
import random
import re
import selectors
import socket
import ssl
import struct
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache, partial
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

import certifi
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from web import DANISH, ENGLISH, paragraphs_of

NAME_SERVER = "127.0.0.53"
BUSY_HOST, BUSY_DELAY = "busy.example", 10
_LOOK_UP_SECONDS = 0.05
_LIFE_SECONDS = 3600
_KEEP_ALIVE_SECONDS = 15  # or a crawler's idle connections use up the server's files
_PAGE_BYTES = 8000
_NAMES_A_CERTIFICATE = 10
_SITE = re.compile(r"site(\d+)\.example")
_REQUEST = re.compile(rb"GET (\S+).*?\nhost: *([^\r:]*)", re.DOTALL | re.IGNORECASE)
_LINKS = b'<a href="/about">About us</a> <a href="/contact">Contact</a>'


class Host(NamedTuple):
    address: str  # "" if the name does not exist
    delay: float = 0.3
    is_silent: bool = False
    is_secure: bool = False
    is_expired: bool = False
    is_danish: bool = False

    @property
    def is_readable(self) -> bool:
        return bool(self.address) and not self.is_silent and not self.is_expired


class SlowWeb(NamedTuple):
    sites: int
    seed: int
    folder: Path

    @property
    def names(self) -> list[str]:
        return [f"site{number}.example" for number in range(self.sites)]

    @property
    def authorities(self) -> Path:
        """The usual certificate authorities, and ours."""
        return self.folder / "authorities.pem"

    @property
    def log(self) -> Path:
        return self.folder / "requests.log"

    @lru_cache(10_000)  # noqa: B019
    def host(self, name: str) -> Host:
        if not (site := _SITE.fullmatch(name)):
            return Host("127.0.0.2" if name in (BUSY_HOST, "a.root-servers.net") else "")
        number, chance = int(site[1]), random.Random(f"{self.seed} {name}")
        own = f"127.{1 + number // 62_500}.{number // 250 % 250}.{number % 250 + 1}"
        address = f"127.0.1.{chance.randint(1, 5)}" if chance.random() < 0.3 else own
        is_secure = chance.random() < 0.7
        return Host(
            address if chance.random() >= 0.12 else "",
            min(0.3 * chance.lognormvariate(0, 0.8), 5),
            is_silent=chance.random() < 0.02,
            is_secure=is_secure,
            is_expired=is_secure and self.is_expired(number // _NAMES_A_CERTIFICATE),
            is_danish=chance.random() < 0.25,
        )

    def is_expired(self, certificate: int) -> bool:
        return random.Random(f"{self.seed} {certificate}").random() < 0.03 / 0.7

    def least_gaps(self) -> dict[str, float]:
        """By the log, each host's shortest time from an answer to the next request."""
        hits = defaultdict(list)
        for line in self.log.read_text().splitlines():
            name, _, asked, answered = line.split()
            hits[name].append((float(asked), float(answered)))
        return {
            name: min(later[0] - earlier[1] for earlier, later in pairwise(sorted(times)))
            for name, times in hits.items()
            if len(times) > 1
        }


@contextmanager
def served(web: SlowWeb) -> Iterator[None]:
    """Serves the web, with an empty log, from a process whose CPU is not counted."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("this web must have a network namespace of its own")
    if not web.authorities.exists():
        _issue_certificates(web)
    context = multiprocessing.get_context("fork")
    is_ready = context.Event()
    server = context.Process(target=lambda: _Server(web).run(is_ready.set), daemon=True)
    server.start()
    try:
        if not is_ready.wait(60):
            raise RuntimeError("the web did not start")
        yield
    finally:
        server.kill()
        server.join()


def _issue_certificates(web: SlowWeb) -> None:
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    now = datetime.now(UTC)

    def issue(subject: str, days: int, extension: x509.ExtensionType) -> bytes:
        names = (x509.Name.from_rfc4514_string(f"CN={name}") for name in ("authority", subject))
        dates = now - timedelta(30), now + timedelta(days)
        draft = x509.CertificateBuilder(
            *names, key.public_key(), x509.random_serial_number(), *dates
        )
        return draft.add_extension(extension, False).sign(key, hashes.SHA256()).public_bytes(pem)

    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    system = Path(certifi.where()).read_bytes()
    web.authorities.write_bytes(system + issue("authority", 30, x509.BasicConstraints(True, None)))
    names = web.names
    for number, start in enumerate(range(0, web.sites, _NAMES_A_CERTIFICATE)):
        own = x509.SubjectAlternativeName(map(x509.DNSName, names[start:][:_NAMES_A_CERTIFICATE]))
        certificate = issue("site", -1 if web.is_expired(number) else 30, own)
        (web.folder / f"{number}.pem").write_bytes(certificate + secret)


class _Server:
    """A loop of our own, as asyncio's TLS would take much of the CPU that the crawlers need."""

    def __init__(self, web: SlowWeb) -> None:
        self.web = web
        self.log = web.log.open("w", buffering=1)
        self.selector = selectors.DefaultSelector()
        self.timers: list[tuple[float, int, Callable[[], object]]] = []
        self.serial = count()
        self.idle_since: dict[socket.socket, float] = {}
        self.paragraphs = [paragraphs_of(text, web.seed) for text in (ENGLISH, DANISH)]
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.sni_callback = self.choose_certificate
        names = socket.socket(type=socket.SOCK_DGRAM)
        names.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        names.bind((NAME_SERVER, 53))
        self.watch(names, self.look_up)
        for port in 80, 443:
            self.watch(socket.create_server(("", port), backlog=4096), self.accept)

    def run(self, announce: Callable[[], object]) -> None:
        """Ends after an hour, or with its parent."""
        parent, end = os.getppid(), time.monotonic() + _LIFE_SECONDS
        announce()
        while (now := time.monotonic()) < end and os.getppid() == parent:
            for key, _ in self.selector.select(
                min(self.timers[0][0] - now, 1) if self.timers else 1
            ):
                key.data(key.fileobj)
            while self.timers and self.timers[0][0] <= time.monotonic():
                with suppress(OSError):
                    heapq.heappop(self.timers)[2]()

    def watch(self, channel: socket.socket, on_readable: Callable[..., None]) -> None:
        channel.setblocking(False)
        self.selector.register(channel, selectors.EVENT_READ, on_readable)

    def later(self, seconds: float, action: Callable[[], object]) -> None:
        heapq.heappush(self.timers, (time.monotonic() + seconds, next(self.serial), action))

    def look_up(self, names: socket.socket) -> None:
        for _ in range(1000):
            try:
                query, client = names.recvfrom(512)
            except BlockingIOError:
                return
            self.later(_LOOK_UP_SECONDS, partial(names.sendto, self.name_answer(query), client))

    def name_answer(self, query: bytes) -> bytes:
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]].decode())
            at += 1 + query[at]
        address, record = self.web.host(".".join(labels).lower()).address, b""
        if address and query[at + 1 : at + 3] == b"\0\1":
            record = struct.pack("!HHHIH", 0xC00C, 1, 1, 300, 4) + socket.inet_aton(address)
        counts = struct.pack("!HHHHH", 0x8180 if address else 0x8183, 1, bool(record), 0, 0)
        return query[:2] + counts + query[12 : at + 5] + record

    def accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            for _ in range(1000):
                channel, _ = listener.accept()
                channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if listener.getsockname()[1] == 443:
                    channel = self.tls.wrap_socket(channel, True, do_handshake_on_connect=False)
                self.watch(channel, self.read)

    def choose_certificate(self, channel: ssl.SSLSocket, name: str, _: object) -> None:
        number = int(_SITE.fullmatch(name)[1]) // _NAMES_A_CERTIFICATE
        channel.context = _context(self.web.folder / f"{number}.pem")

    def read(self, channel: socket.socket) -> None:
        """A request is taken to come in one piece, as it does on loopback."""
        try:
            request = _REQUEST.match(channel.recv(16384))
        except (ssl.SSLWantReadError, BlockingIOError):
            return
        except OSError:
            request = None
        self.idle_since.pop(channel, None)
        if not request:
            self.close(channel)
        elif not (host := self.web.host(request[2].decode())).is_silent:
            asked = request[2].decode(), request[1].decode(), time.monotonic()
            self.later(host.delay, partial(self.answer, channel, *asked))

    def answer(self, channel: socket.socket, name: str, path: str, asked: float) -> None:
        host, status, header = (
            self.web.host(name),
            "200 OK",
            "Content-Type: text/html; charset=utf-8",
        )
        if host.is_secure and not isinstance(channel, ssl.SSLSocket):
            status, header, body = "301 Moved Permanently", f"Location: https://{name}{path}", b""
        elif path == "/robots.txt":
            header, body = "Content-Type: text/plain", b"User-agent: *\nDisallow: /admin/\n"
            body += f"Crawl-delay: {BUSY_DELAY}\n".encode() if name == BUSY_HOST else b""
        else:
            texts = self.paragraphs[host.is_danish]
            text = random.Random(name + path).choices(texts, k=_PAGE_BYTES // len(texts[0]))
            head = f"<!doctype html><meta charset=utf-8><title>{name}</title>".encode()
            body = head + (b"" if host.is_danish else _LINKS) + b"".join(text)
        self.log.write(f"{name} {path} {asked} {time.monotonic()}\n")
        head = f"HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        channel.sendall(head + body)
        self.idle_since[channel] = since = time.monotonic()
        self.later(_KEEP_ALIVE_SECONDS, partial(self.close_if_idle, channel, since))

    def close_if_idle(self, channel: socket.socket, since: float) -> None:
        if self.idle_since.get(channel) == since:
            del self.idle_since[channel]
            self.close(channel)

    def close(self, channel: socket.socket) -> None:
        self.selector.unregister(channel)
        channel.close()


@cache
def _context(file: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context

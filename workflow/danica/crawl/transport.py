"""Runs many transfers at once on curl's multi interface."""

import math
import selectors
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field

import pycurl

from danica.crawl.connections import Connections
from danica.crawl.lenient import LenientReader
from danica.crawl.transfer import BodyMemory, Transfer

# pycurl keeps 300 bytes for each share that a multi handle has met, until that is closed.
TRANSFERS_A_MULTI = 20_000
_SECONDS_BETWEEN_SWEEPS = 0.1
_EVENTS = {
    pycurl.POLL_IN: selectors.EVENT_READ,
    pycurl.POLL_OUT: selectors.EVENT_WRITE,
    pycurl.POLL_INOUT: selectors.EVENT_READ | selectors.EVENT_WRITE,
}


@dataclass(eq=False)
class _Multi:
    curl: pycurl.CurlMulti = field(default_factory=pycurl.CurlMulti)
    started: int = 0
    running: int = 0
    due: float = math.inf

    def set_timer(self, milliseconds: int) -> None:
        self.due = math.inf if milliseconds < 0 else time.monotonic() + milliseconds / 1000


class Transport:
    """Runs transfers. Connections are kept open for a host's next request."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self.memory = BodyMemory()
        self._worked = 0.0
        self._handles: dict[Transfer, pycurl.Curl] = {}
        self._transfers: dict[pycurl.Curl, Transfer] = {}
        self._multi_of: dict[Transfer, _Multi] = {}
        self._readers: dict[Transfer, LenientReader] = {}
        self._watched: set[int] = set()  # curl's sockets
        self._unswept = 0.0
        self._selector = selectors.DefaultSelector()
        self._bell, self._button = socket.socketpair()
        self._button.setblocking(False)
        self._selector.register(self._bell, selectors.EVENT_READ)
        self._multis = [self._new_multi()]  # the last takes the new transfers

    def clock(self) -> float:
        """Seconds spent in `work`. Time limits go by these, so a busy caller fails no transfer."""
        return self._worked

    def start(self, transfer: Transfer, curl: pycurl.Curl) -> None:
        if self._multis[-1].started >= TRANSFERS_A_MULTI:
            self._multis.append(self._new_multi())
        self._handles[transfer] = curl
        self._transfers[curl] = transfer
        curl.setopt(pycurl.SHARE, self._connections.take(transfer.request))
        multi = self._multi_of[transfer] = self._multis[-1]
        multi.started += 1
        multi.running += 1
        multi.curl.add_handle(curl)

    def drop(self, transfer: Transfer) -> None:
        if reader := self._readers.pop(transfer, None):
            self._selector.unregister(reader.socket)
        if curl := self._handles.pop(transfer, None):
            del self._transfers[curl]
            multi = self._multi_of.pop(transfer)
            multi.running -= 1
            multi.curl.remove_handle(curl)
            curl.close()
            self.memory.release(transfer)
            self._connections.put_back(transfer.request, transfer.is_answered)

    def wake(self) -> None:
        """End the wait in `work`. For other threads to call."""
        with suppress(OSError):
            self._button.send(b"!")

    def work(self, timeout: float) -> list[Transfer]:
        """Wait for the network once, and return the transfers that ended."""
        began = time.monotonic()
        if self.memory.paused:
            for transfer in self.memory.take_resumable():
                transfer.resume(self._handles[transfer])
        if self._handles:
            timeout = min(timeout, _SECONDS_BETWEEN_SWEEPS)
        due = min(multi.due for multi in self._multis)
        ready = self._serve_sockets(max(0, min(timeout, due - began)))
        elapsed = time.monotonic() - began
        self._worked += elapsed
        reports = [multi.curl.info_read() for multi in self._multis]
        ended = []
        for curl in (curl for _, done, _ in reports for curl in done):
            if (transfer := self._transfers[curl]).concessions.resend:  # so far only connected
                self._readers[transfer] = reader = LenientReader(transfer, curl)
                self._selector.register(reader.socket, selectors.EVENT_WRITE, transfer)
            else:
                ended.append(self._finish(curl, 0, ""))
        ended += filter(None, map(self._read_leniently, ready))
        ended += [self._finish(*failure) for _, _, failed in reports for failure in failed]
        return ended + self._sweep(elapsed, began)

    def close(self) -> None:
        for transfer in list(self._handles):
            self.drop(transfer)
        self._connections.close()
        for multi in self._multis:
            multi.curl.close()
        self._selector.close()
        self._bell.close()
        self._button.close()

    def _new_multi(self) -> _Multi:
        multi = _Multi()
        multi.curl.setopt(pycurl.M_SOCKETFUNCTION, self._on_socket)
        multi.curl.setopt(pycurl.M_TIMERFUNCTION, multi.set_timer)
        return multi

    def _serve_sockets(self, timeout: float) -> list[Transfer]:
        """Lets curl serve its sockets, and returns the lenient transfers whose socket is ready."""
        ready = []
        for key, _ in self._selector.select(timeout):
            if key.fileobj is self._bell:
                self._bell.recv(4096)
            elif isinstance(key.data, Transfer):
                ready.append(key.data)
            else:  # curl's socket, with its multi handle
                key.data.socket_action(key.fd, 0)
        for multi in self._multis:
            if multi.due <= time.monotonic():
                multi.due = math.inf
                multi.curl.socket_action(pycurl.SOCKET_TIMEOUT, 0)
        return ready

    def _read_leniently(self, transfer: Transfer) -> Transfer | None:
        """Returns the transfer if this ended it."""
        reader = self._readers[transfer]
        if end := reader.work():
            return self._finish(self._handles[transfer], *end)
        if not reader.is_sending:
            self._selector.modify(reader.socket, selectors.EVENT_READ, transfer)
        return None

    def _sweep(self, elapsed: float, read_until: float) -> list[Transfer]:
        self._unswept += elapsed
        if self._unswept < _SECONDS_BETWEEN_SWEEPS:
            return []
        self._unswept = 0
        self._connections.close_stale()
        for multi in [multi for multi in self._multis[:-1] if not multi.running]:
            self._multis.remove(multi)
            multi.curl.close()
        return [
            self._finish(curl, pycurl.E_OPERATION_TIMEDOUT, limit)
            for transfer, curl in list(self._handles.items())
            if transfer not in self.memory.paused and (limit := transfer.overdue(read_until))
        ]

    def _finish(self, curl: pycurl.Curl, error: int, text: str) -> Transfer:
        transfer = self._transfers[curl]
        transfer.finish(curl, error, text)
        self.drop(transfer)
        return transfer

    def _on_socket(self, wanted: int, descriptor: int, multi: object, data: object) -> None:
        if descriptor in self._watched:
            self._watched.remove(descriptor)
            self._selector.unregister(descriptor)
        if wanted in _EVENTS:
            self._watched.add(descriptor)
            self._selector.register(descriptor, _EVENTS[wanted], multi)

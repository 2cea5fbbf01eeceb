"""Keeps each host's connections open for its next request.

Each host gets a curl share of its own. curl would scan one common pool and name cache at every
transfer, and close a costly TLS connection as readily as a plain one.
"""

import time
from collections import OrderedDict
from dataclasses import dataclass, field

import pycurl

from danica.crawl.messages import Request
from danica.urls.canonical import host_of, origin_of

IDLE_SECONDS = 15
IDLE_BYTES = 120_000_000
PLAIN_BYTES, TLS_BYTES = 15_000, 90_000  # the memory that a connection takes


@dataclass(slots=True)
class _Pool:
    share: pycurl.CurlShare
    routes: set[str] = field(default_factory=set)  # an origin and a proxy for each connection
    size: int = 0
    used: float = 0


class Connections:
    """When too many are idle, those of the host that was asked longest ago are closed.

    A host has one request at a time, from `take` to `put_back`.
    """

    def __init__(self, most: int, *, pins_names: bool) -> None:
        self._most, self._pins_names = most, pins_names
        self._busy: dict[Request, _Pool] = {}
        self._idle: OrderedDict[str, _Pool] = OrderedDict()
        self._count = self._bytes = 0

    def take(self, request: Request) -> pycurl.CurlShare:
        """The share for a request's handle."""
        host, route = host_of(request.url), f"{origin_of(request.url)} {request.proxy}"
        pool = self._busy[request] = self._pop(host) if host in self._idle else self._new_pool()
        if route not in pool.routes:
            pool.routes.add(route)
            pool.size += TLS_BYTES if route.startswith("https:") else PLAIN_BYTES
        return pool.share

    def put_back(self, request: Request, is_answered: bool) -> None:
        pool = self._busy.pop(request)
        if not is_answered:
            pool.share.close()
            return
        pool.used = time.monotonic()
        self._idle[host_of(request.url)] = pool
        self._count += len(pool.routes)
        self._bytes += pool.size
        while self._count > self._most or self._bytes > IDLE_BYTES:
            self._close_oldest()

    def hang_up(self, host: str) -> None:
        if host in self._idle:
            self._pop(host).share.close()

    def close_stale(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        while self._idle and next(iter(self._idle.values())).used < oldest:
            self._close_oldest()

    def close(self) -> None:
        while self._idle:
            self._close_oldest()

    def _new_pool(self) -> _Pool:
        share = pycurl.CurlShare()
        share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_CONNECT)
        if self._pins_names:  # else curl looks up the proxy's name, once for all
            share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_DNS)
        return _Pool(share)

    def _close_oldest(self) -> None:
        self.hang_up(next(iter(self._idle)))

    def _pop(self, host: str) -> _Pool:
        pool = self._idle.pop(host)
        self._count -= len(pool.routes)
        self._bytes -= pool.size
        return pool

"""Keeps each host's connections open for its next request.

Each host gets a curl share of its own. curl would scan one common pool and name cache at every
transfer, and close a costly TLS connection as readily as a plain one.
"""

import time
from collections import OrderedDict
from dataclasses import dataclass, field

import pycurl

from danica.crawl.messages import Request
from danica.settings import CrawlSettings
from danica.urls.canonical import host_of, origin_of

IDLE_SECONDS = 15
IDLE_BYTES = 120_000_000
PLAIN_BYTES, TLS_BYTES = 15_000, 90_000  # the memory that a connection takes
_ANY_HOST = ""  # plain HTTP through a proxy needs no tunnel, so its connection serves all


@dataclass(eq=False, slots=True)
class _Pool:
    host: str
    share: pycurl.CurlShare
    routes: set[str] = field(default_factory=set)  # an origin and a proxy for each connection
    size: int = 0


class Connections:
    """When too many are open, the idle ones that were used longest ago are closed.

    Behind a proxy, which may take only so many clients, idle ones count against `connections`.
    """

    def __init__(self, settings: CrawlSettings, most: int) -> None:
        self._proxy = settings.proxy
        self._most, self._most_proxied = most, min(most, settings.connections)
        self._busy: dict[Request, _Pool] = {}
        self._idle: OrderedDict[_Pool, float] = OrderedDict()  # with the time of its last use
        self._idle_by_host: dict[str, list[_Pool]] = {}
        self._open = self._idle_bytes = 0

    def take(self, request: Request) -> pycurl.CurlShare:
        """The share for a request's handle, until `put_back`."""
        is_proxied, is_tls = self._proxy or request.proxy, request.url.startswith("https:")
        host, origin = host_of(request.url), origin_of(request.url)
        if is_proxied and not is_tls:
            host = origin = _ANY_HOST
        idle = self._idle_by_host.get(host)
        pool = self._busy[request] = self._wake(idle[-1]) if idle else self._new_pool(host)
        if (route := f"{origin} {request.proxy}") not in pool.routes:
            pool.routes.add(route)
            pool.size += TLS_BYTES if is_tls else PLAIN_BYTES
            self._open += 1
        while self._idle and self._open > (self._most_proxied if is_proxied else self._most):
            self._close_oldest()
        return pool.share

    def put_back(self, request: Request, is_answered: bool) -> None:
        pool = self._busy.pop(request)
        if not is_answered:
            self._close(pool)
            return
        self._idle[pool] = time.monotonic()
        self._idle_by_host.setdefault(pool.host, []).append(pool)
        self._idle_bytes += pool.size
        while self._idle_bytes > IDLE_BYTES:
            self._close_oldest()

    def hang_up(self, host: str) -> None:
        while idle := self._idle_by_host.get(host):
            self._close(self._wake(idle[0]))

    def close_stale(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        while self._idle and next(iter(self._idle.values())) < oldest:
            self._close_oldest()

    def close(self) -> None:
        while self._idle:
            self._close_oldest()

    def _new_pool(self, host: str) -> _Pool:
        share = pycurl.CurlShare()
        share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_CONNECT)
        if not self._proxy:  # else curl looks up the proxy's name, once for all
            share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_DNS)
        return _Pool(host, share)

    def _wake(self, pool: _Pool) -> _Pool:
        del self._idle[pool]
        self._idle_bytes -= pool.size
        self._idle_by_host[pool.host].remove(pool)
        if not self._idle_by_host[pool.host]:
            del self._idle_by_host[pool.host]
        return pool

    def _close_oldest(self) -> None:
        self._close(self._wake(next(iter(self._idle))))

    def _close(self, pool: _Pool) -> None:
        self._open -= len(pool.routes)
        pool.share.close()

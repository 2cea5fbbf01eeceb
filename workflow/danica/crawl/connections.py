"""Keeps each origin's connection open for its next request.

Each gets a curl share of its own. curl would scan one common pool and name cache at every
transfer, and close a costly TLS connection as readily as a plain one.
"""

import time
from collections import OrderedDict
from typing import NamedTuple

import pycurl

from danica.crawl.messages import Request
from danica.urls.canonical import origin_of

IDLE_SECONDS = 15
IDLE_BYTES = 150_000_000
PLAIN_BYTES, TLS_BYTES = 15_000, 90_000  # the memory that a connection takes


class _Idle(NamedTuple):
    share: pycurl.CurlShare
    since: float
    size: int


class Connections:
    """The idle connections. When there are too many, the one that was used longest ago closes."""

    def __init__(self, most: int, *, pins_names: bool) -> None:
        self._most, self._pins_names = most, pins_names
        self._idle: OrderedDict[str, _Idle] = OrderedDict()
        self._bytes = 0

    def take(self, request: Request) -> pycurl.CurlShare:
        """The share for a request's handle. Hand it to `keep`, or close it."""
        if (key := _key(request)) in self._idle:
            return self._pop(key)
        share = pycurl.CurlShare()
        share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_CONNECT)
        if self._pins_names:  # else curl looks up the proxy's name, once for all
            share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_DNS)
        return share

    def keep(self, request: Request, share: pycurl.CurlShare) -> None:
        size = TLS_BYTES if request.url.startswith("https:") else PLAIN_BYTES
        self._idle[_key(request)] = _Idle(share, time.monotonic(), size)
        self._bytes += size
        while len(self._idle) > self._most or self._bytes > IDLE_BYTES:
            self._close_oldest()

    def close_stale(self) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        while self._idle and next(iter(self._idle.values())).since < oldest:
            self._close_oldest()

    def close(self) -> None:
        while self._idle:
            self._close_oldest()

    def _close_oldest(self) -> None:
        self._pop(next(iter(self._idle))).close()

    def _pop(self, key: str) -> pycurl.CurlShare:
        idle = self._idle.pop(key)
        self._bytes -= idle.size
        return idle.share


def _key(request: Request) -> str:
    return f"{origin_of(request.url)} {request.proxy or ''}"

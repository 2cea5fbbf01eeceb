"""Polite fetching of single requests. Every kind of crawl feeds this one layer."""

import heapq
import time
from dataclasses import dataclass, field, replace
from itertools import count

from danica.archive.writer import WarcWriter
from danica.crawl import robots
from danica.crawl.downloader import Downloader
from danica.crawl.messages import Reply, Request
from danica.crawl.outcomes import retry_after
from danica.crawl.pacing import HostLocks
from danica.crawl.robots import RobotsCache, RobotsRules, RobotsUnreachable
from danica.crawl.traps import repeating_path
from danica.model.fetches import Outcome
from danica.settings import CrawlSettings
from danica.signals import interrupt_held
from danica.urls.canonical import host_of, origin_of

LONGEST_OUTWAITED_DELAY = 900
_ROBOTS_REDIRECTS = 5


@dataclass(eq=False, slots=True)
class _RobotsRequest(Request):
    origin: str = ""  # that it speaks for, wherever it is redirected


@dataclass(slots=True)
class _Inquiry:
    """The fetching of one origin's robots.txt, and the requests that wait for it."""

    origin: str
    request: Request
    waiting: dict[Request, None] = field(default_factory=dict)
    redirects: int = 0


class Fetcher:
    """Each request gets one reply, unless cancelled. Redirects are the caller's to follow."""

    def __init__(
        self, settings: CrawlSettings, writer: WarcWriter, leases: HostLocks | None = None
    ) -> None:
        self.downloader = Downloader(settings, writer, leases)
        self._cache = RobotsCache()
        self._inquiries: dict[str, _Inquiry] = {}
        self._replies: list[Reply] = []
        self._held: list[tuple[float, int, Reply]] = []  # redirects to follow later, as a heap
        self._serial = count()

    def sitemaps(self, url: str) -> list[str]:
        """Those that the robots.txt of the URL's origin names, if it has been read."""
        entry = self._cache.get(origin_of(url))
        return entry.sitemaps if isinstance(entry, RobotsRules) else []

    def submit(self, request: Request) -> None:
        origin = _origin(request)
        if trap := repeating_path(request.url):
            self._replies.append(Reply(request, Outcome.OUT_OF_SCOPE, trap))
        elif not request.obeys_robots:
            self.downloader.submit(request)
        elif entry := self._cache.get(origin):
            self._apply(entry, request)
        else:
            inquiry = self._inquiries.get(origin) or self._inquire(origin, request)
            inquiry.waiting[request] = None

    def cancel(self, request: Request) -> None:
        """Drops a request. A reply that is ready already may still be returned."""
        self.downloader.cancel(request)
        if inquiry := self._inquiries.get(_origin(request)):
            inquiry.waiting.pop(request, None)
            if not inquiry.waiting:
                del self._inquiries[inquiry.origin]
                self.downloader.cancel(inquiry.request)

    @interrupt_held()
    def poll(self, timeout: float) -> list[Reply]:
        """Wait for the network once, at most `timeout` seconds. May raise `NetworkDown`."""
        if not self._replies:
            due = self._held[0][0] - time.monotonic() if self._held else timeout
            for reply in self.downloader.poll(max(min(timeout, due), 0)):
                if not (reply.location and self._hold(reply)):
                    self._route(reply)
            while self._held and self._held[0][0] <= time.monotonic():
                self._route(heapq.heappop(self._held)[2])
        replies, self._replies = self._replies, []
        return replies

    def close(self) -> None:
        self.downloader.close()

    def _hold(self, redirect: Reply) -> bool:
        """Holds a redirect back for its Retry-After. If that is too long, it becomes a deferral."""
        assert redirect.response
        if not (wait := retry_after(redirect.response.headers, time.time())):
            return False
        if wait > redirect.request.patience - redirect.seconds:
            redirect.detail = f"it redirects to {redirect.location} in {wait:,.0f} s"
            redirect.outcome, redirect.location = Outcome.DEFERRED, ""
            redirect.not_before = time.time() + wait
            return False
        redirect.seconds += wait
        heapq.heappush(self._held, (time.monotonic() + wait, next(self._serial), redirect))
        return True

    def _crawl_delay(self, origin: str) -> float:
        """The host's Crawl-delay by either scheme."""
        place = origin.partition(":")[2]
        entries = (self._cache.get(f"{scheme}:{place}") for scheme in ("http", "https"))
        return max((e.crawl_delay for e in entries if isinstance(e, RobotsRules)), default=0)

    def _outwaited_delay(self, request: Request) -> float:
        """The Crawl-delay, if the request is to sit it out for free."""
        delay = self._crawl_delay(_origin(request)) if request.outwaits_crawl_delay else 0
        return delay if delay <= LONGEST_OUTWAITED_DELAY else 0

    def _apply(self, entry: RobotsRules | RobotsUnreachable, request: Request) -> None:
        if isinstance(entry, RobotsUnreachable):
            reply = Reply(request, entry.outcome, entry.detail, not_before=entry.not_before)
            self._replies.append(reply)
        elif entry.allow(request.url):
            request.patience += self._outwaited_delay(request)
            delay = max(entry.crawl_delay, self._crawl_delay(_origin(request)))
            self.downloader.submit(request, delay)
        else:
            detail = f"{origin_of(request.url)}/robots.txt disallows it"
            self._replies.append(Reply(request, Outcome.FORBIDDEN_BY_ROBOTS, detail))

    def _inquire(self, origin: str, first: Request) -> _Inquiry:
        request = _RobotsRequest(
            f"{origin_of(first.url)}/robots.txt",
            "text/plain,*/*;q=0.8",
            first.user_agent,
            max_bytes=2 * robots.MAX_BYTES,  # with room for chunk framing
            patience=first.patience + self._outwaited_delay(first),
            proxy=first.proxy,
            origin=origin,
        )
        inquiry = self._inquiries[origin] = _Inquiry(origin, request)
        self.downloader.submit(request)
        return inquiry

    def _route(self, reply: Reply) -> None:
        if not isinstance(reply.request, _RobotsRequest):
            reply.seconds = max(reply.seconds - self._outwaited_delay(reply.request), 0)
            self._replies.append(reply)
            return
        inquiry = self._inquiries.get(reply.request.origin)
        if inquiry is None or inquiry.request is not reply.request:
            return  # cancelled
        if reply.location and inquiry.redirects < _ROBOTS_REDIRECTS:
            inquiry.redirects += 1
            inquiry.request = replace(inquiry.request, url=reply.location, spelling=reply.spelling)
            self.downloader.submit(inquiry.request)
            return
        entry, url = robots.interpret(reply, bool(inquiry.redirects)), reply.request.url
        is_anothers = inquiry.redirects and url == f"{origin_of(url)}/robots.txt"
        if is_anothers and not reply.location and isinstance(entry, RobotsRules):
            self._keep(_origin(reply.request), entry)  # the pages are likely to move there too
        self._conclude(inquiry, entry)

    def _keep(self, origin: str, entry: RobotsRules | RobotsUnreachable) -> None:
        self._cache.put(origin, entry)
        if isinstance(entry, RobotsRules) and (delay := self._crawl_delay(origin)):
            self.downloader.queues.pause(host_of(origin), delay)

    def _conclude(self, inquiry: _Inquiry, entry: RobotsRules | RobotsUnreachable) -> None:
        del self._inquiries[inquiry.origin]
        is_deferred = isinstance(entry, RobotsUnreachable) and entry.outcome is Outcome.DEFERRED
        if not is_deferred:
            self._keep(inquiry.origin, entry)
        for request in inquiry.waiting:
            if is_deferred and request.patience > 2 * inquiry.request.patience:
                self.submit(request)  # it can sit out a much longer pause
            else:
                self._apply(entry, request)


def _origin(request: Request) -> str:
    """The key for the robots.txt cache. Each caller's proxy gets entries of its own."""
    origin = origin_of(request.url)
    return f"{origin}/ through {request.proxy}" if request.proxy else origin

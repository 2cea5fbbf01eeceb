"""The one crawl loop: runs many visits at once, politely, into WARC."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from danica.archive.writer import WarcWriter
from danica.crawl.backlog import Backlog
from danica.crawl.fetcher import Fetcher
from danica.crawl.frontier import FrontierFile, MemoryFrontier
from danica.crawl.messages import Reply, Request
from danica.crawl.middleware import MiddlewareFetcher
from danica.crawl.pacing import HostLocks
from danica.crawl.scheduler import Blacklist, Scheduler
from danica.crawl.visit import Visit
from danica.errors import NetworkDown
from danica.settings import CrawlSettings

# A checkpoint comes after a tenth of the time at work, within these bounds: a short crawl shows
# its results soon, and a long one leaves few files.
CHECKPOINT_SECONDS = (1.0, 60.0)
CHECKPOINT_PAGES = 2_000
CHECKPOINT_BYTES = 500_000_000
_VISITS_PER_CONNECTION = 16
_MOST_VISITS = 2048  # and half as many again that are blocked
_BATCHES_A_WINDOW = 16
_ASKING_SECONDS = 30
_MOMENT = 0.02
_POLL_SECONDS = 0.25


class Crawler:
    """With `frontiers`, visits may be of any size, and resume from the last checkpoint.

    `tick` is called at each turn of the loop, for heartbeats and the like. `holds_reply` is shown
    each reply with its visit's key, and may keep it from the visit until `wake`.
    """

    def __init__(
        self,
        settings: CrawlSettings,
        writer: WarcWriter,
        leases: HostLocks | None = None,
        frontiers: FrontierFile | None = None,
        blacklist: Blacklist = lambda url: None,
        tick: Callable[[], object] = lambda: None,
        holds_reply: Callable[[str, Reply], bool] = lambda key, reply: False,
    ) -> None:
        self.writer = writer
        self.ended: dict[str, Visit] = {}  # since the last checkpoint
        self._settings, self.frontiers = settings, frontiers
        self._blacklist, self._tick, self._holds_reply = blacklist, tick, holds_reply
        fetcher = Fetcher(settings, writer, leases)
        self._fetcher, self._downloader = MiddlewareFetcher(fetcher), fetcher.downloader
        self.sitemaps = fetcher.sitemaps
        self._schedulers: dict[str, Scheduler] = {}
        self._waiting: dict[Request, Scheduler] = {}
        self._changed: set[str] = set()  # the visits that a checkpoint would save
        self._undecided: dict[str, Scheduler] = {}  # whose `extend` cannot tell yet
        self._held_replies: dict[str, list[Reply]] = {}  # their requests count as in flight
        self._asked: dict[Request, Callable[[Reply], object]] = {}
        self._woken: list[str] = []
        self._blocked, self._counted_at = 0, 0.0
        self._pages = 0
        self._busy_since = self.marked_at = time.monotonic()

    @property
    def active(self) -> int:
        return len(self._schedulers)

    @property
    def is_checkpoint_due(self) -> bool:
        if not self._changed:
            return False
        now, (least, most) = time.monotonic(), CHECKPOINT_SECONDS
        is_time = now - self.marked_at > min(max((now - self._busy_since) / 10, least), most)
        is_full = max(self._pages, len(self.ended)) >= CHECKPOINT_PAGES
        return is_time or is_full or self.writer.size > CHECKPOINT_BYTES

    def run(
        self,
        backlog: Backlog,
        begin: Callable[[list[str]], Iterable[Visit]],
        save: Callable[[list[Visit]], object],
        is_over: Callable[[], bool] = lambda: False,
    ) -> None:
        """Visits the backlog's URLs, starting more as others end.

        `begin` makes the visits for some URLs, with the URLs as keys, and may leave some out.
        `save` is called in each checkpoint with the visits that have ended, and may refill the
        backlog. A last checkpoint is made when the time is over or the network is down.
        """
        try:
            while not is_over() and (self.active or self.ended or not backlog.is_empty):
                has_started = self._start_more(backlog, begin)
                for visit in self.poll(0 if has_started else _POLL_SECONDS):
                    if visit.key in backlog:  # else the caller has started it
                        backlog.finish(visit.key)
                if self.is_checkpoint_due or (not self.active and backlog.is_empty):
                    with self.checkpoint() as ended:
                        save(ended)
        except NetworkDown:
            with self.checkpoint() as ended:
                save(ended)
            raise
        with self.checkpoint() as ended:
            save(ended)

    def start(self, visit: Visit) -> bool:
        """Starts a visit, or resumes it from its checkpoint. False if it is under way or ended."""
        if visit.key in self._schedulers or visit.key in self.ended:
            return False
        entry = self.frontiers.enter(visit.key) if self.frontiers else (MemoryFrontier(), None)
        if not entry:
            return False
        if not self._schedulers and not self._changed:
            self._busy_since = self.marked_at = time.monotonic()
        scheduler = Scheduler(visit, entry[0], self._settings, self._blacklist)
        if entry[1]:
            scheduler.restore(entry[1])
        self._schedulers[visit.key] = scheduler
        self._advance(scheduler)
        return True

    def poll(self, timeout: float) -> list[Visit]:
        """Waits for the network once, and returns the visits that this ended.

        Raises `NetworkDown` when the fault is on our side. The visits that it hit can go on.
        """
        self._tick()
        if self._undecided or self._held_replies or not self._schedulers:
            timeout = min(timeout, _MOMENT) if self._schedulers else 0
        before = len(self.ended)
        for reply in self._fetcher.poll(timeout):
            if tell := self._asked.pop(reply.request, None):
                tell(reply)
            elif scheduler := self._waiting.get(reply.request):
                if self._holds_reply(scheduler.visit.key, reply):
                    self._held_replies.setdefault(scheduler.visit.key, []).append(reply)
                else:
                    self._deliver(reply)
        while self._woken:
            for reply in self._held_replies.pop(key := self._woken.pop(), ()):
                self._deliver(reply)
            if scheduler := self._undecided.pop(key, None):
                self._advance(scheduler)
        return list(islice(self.ended.values(), before, None)) if len(self.ended) > before else []

    def wake(self, key: str) -> None:
        """Has the next `poll` ask a visit's `extend` again, and hand it its held replies."""
        self._woken.append(key)

    def ask(self, url: str, tell: Callable[[Reply], object]) -> None:
        """Fetches a URL outside any visit. A later `poll` calls `tell` with the reply."""
        request = Request(url, max_seconds=_ASKING_SECONDS, patience=_ASKING_SECONDS)
        self._asked[request] = tell
        self._fetcher.submit(request)

    @contextmanager
    def checkpoint(self) -> Iterator[list[Visit]]:
        """Seals the WARC file, yields the visits that have ended, then commits the frontiers.

        Inside the block, the caller stores what its `read` callbacks have gathered.
        """
        if not self._schedulers:
            self._downloader.queues.release_all()
        self.writer.seal()
        yield list(self.ended.values())
        if self.frontiers:
            for key in self._changed:
                if key in self.ended:
                    self.frontiers.end(key)
                else:
                    self.frontiers.save(key, self._schedulers[key].state())
            self.frontiers.mark()
        self.ended, self._changed, self._pages = {}, set(), 0
        self.marked_at = time.monotonic()

    def cancel(self, key: str) -> None:
        """Stops a visit, and forgets all about it."""
        self.pause(key)
        if self.frontiers:
            self.frontiers.forget(key)

    def pause(self, key: str) -> None:
        """Stops a visit. Call it just after a checkpoint, and `start` goes on from there."""
        if key in self._schedulers:
            for request in self._remove(key).in_flight:
                del self._waiting[request]
                self._fetcher.cancel(request)
        self.ended.pop(key, None)
        self._changed.discard(key)
        if not self._schedulers:
            self._downloader.queues.release_all()

    def close(self) -> None:
        """Drops all visits and releases all hosts."""
        self._fetcher.close()

    def _room(self) -> int:
        """How many visits to start. Those that wait for a crowded host or address keep none out."""
        if time.monotonic() > self._counted_at + _POLL_SECONDS:
            self._blocked = self._downloader.queues.count_blocked()
            self._counted_at = time.monotonic()
        window = min(self._downloader.throttle.limit * _VISITS_PER_CONNECTION, _MOST_VISITS)
        room = window + min(self._blocked, window // 2) - self.active
        batch = max(window // _BATCHES_A_WINDOW, 1)
        return batch if room >= batch else 0

    def _start_more(self, backlog: Backlog, begin: Callable[[list[str]], Iterable[Visit]]) -> bool:
        """Starts a batch of visits. False if there is no room, or nothing to start."""
        if backlog.is_empty or not (room := self._room()):
            return False
        if urls := backlog.take(room):
            for visit in begin(urls):
                self.start(visit)
        for url in urls:
            if url not in self._schedulers:
                backlog.finish(url)
        return True

    def _deliver(self, reply: Reply) -> None:
        scheduler = self._waiting.pop(reply.request)
        self._pages += 1
        scheduler.record(reply)
        self._advance(scheduler)

    def _advance(self, scheduler: Scheduler) -> None:
        visit = scheduler.visit
        for request in scheduler.advance():
            self._waiting[request] = scheduler
            self._fetcher.submit(request, visit.middleware)
        if scheduler.is_undecided:
            self._undecided[visit.key] = scheduler
        elif not scheduler.in_flight:
            self.ended[visit.key] = self._remove(visit.key).visit
            if scheduler.answered_url:
                self._downloader.hang_up(scheduler.answered_url)
        if self.frontiers or visit.key in self.ended:
            self._changed.add(visit.key)

    def _remove(self, key: str) -> Scheduler:
        if self.frontiers:
            self.frontiers.leave(key)
        self._undecided.pop(key, None)
        self._held_replies.pop(key, None)
        return self._schedulers.pop(key)

"""A queue for each host, and the choice of the request to send next. Times are monotonic."""

import heapq
import math
import sys
import time
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from danica.crawl import pacing
from danica.crawl.addresses import Addresses
from danica.crawl.messages import Reply, Request
from danica.crawl.pacing import HeldHosts, HostLocks
from danica.crawl.throttle import Throttle
from danica.crawl.transfer import Concessions, Transfer
from danica.settings import CrawlSettings
from danica.urls.canonical import host_of
from danica.urls.domains import domain_of

FIRST_ADDRESS_LIMIT = 4
_REMEMBERED_ADDRESSES = 10_000
_SHORTEST_BACK_OFF = 0.05


@dataclass(eq=False, slots=True)
class QueuedRequest:
    """A request on its way through look-up, queue and transfer."""

    request: Request
    host: str
    crawl_delay: float
    addresses: Addresses = ()  # none behind a proxy
    queued: float = 0
    seconds: float = 0
    retries: int = 0
    transfer: Transfer | None = None
    last_reply: Reply | None = None
    concessions: Concessions | None = None  # for a second try

    @property
    def peer(self) -> str:
        """The host to connect to, unless the operator has a proxy."""
        return host_of(str(self.request.proxy)) if self.request.proxy else self.host

    @property
    def servers(self) -> Addresses:
        """What it counts against: every address that curl may choose, or else its domain."""
        return self.addresses or (domain_of(self.host),)

    @property
    def patience(self) -> float:
        return self.request.patience - self.seconds


@dataclass(eq=False, slots=True)
class _Host:
    name: str
    jobs: OrderedDict[QueuedRequest, None] = field(default_factory=OrderedDict)
    not_before: float = 0
    imposed: float = 0  # how much longer than our own delay the latest pause was
    strikes: int = 0  # answers in a row that said to slow down
    least_patience: float = math.inf  # no job has less
    is_busy: bool = False
    is_in_line: bool = False  # in the heap, or parked at a full address


class HostQueues:
    """Hosts take turns in the order in which their pauses end. An idle one is forgotten."""

    def __init__(self, settings: CrawlSettings, leases: HostLocks | None) -> None:
        # The jobs that gave up on a pause, each with the seconds that were left of it.
        self.deferred: deque[tuple[QueuedRequest, float]] = deque()
        self._delay = settings.delay
        self._most_an_address = settings.connections_per_address or sys.maxsize
        self._held_hosts = None if leases is None else HeldHosts(leases)
        self._hosts: dict[str, _Host] = {}
        self._heap: list[tuple[float, int, _Host]] = []
        self._serial = count()
        self._throttles: dict[str, Throttle] = {}  # by address
        self._parked: dict[str, list[tuple[float, int, _Host]]] = {}  # a heap for each address
        self._freed: deque[str] = deque()

    def count_blocked(self) -> int:
        """How many jobs wait behind another of their host, or for room at an address."""
        behind = sum(len(host.jobs) - 1 for host in self._hosts.values() if host.jobs)
        return behind + sum(map(len, self._parked.values()))

    def has_jobs(self, name: str) -> bool:
        return name in self._hosts and bool(self._hosts[name].jobs)

    def add(self, job: QueuedRequest) -> None:
        host = self._host(job.host)
        job.queued = time.monotonic()
        host.jobs[job] = None
        if job.retries or job.concessions:
            host.jobs.move_to_end(job, last=False)
        host.least_patience = min(host.least_patience, job.patience)
        self._review(host)

    def remove(self, job: QueuedRequest) -> None:
        if host := self._hosts.get(job.host):
            host.jobs.pop(job, None)

    def take(self) -> QueuedRequest | None:
        """The next job that may be sent now. Its host is busy until `finish`."""
        now = time.monotonic()
        for host in self._due(now):
            if job := self._try(host, now):
                return job
        return None

    def finish(
        self,
        job: QueuedRequest,
        seconds: float | None = None,
        slow_down: bool = False,
        at_least: float = 0,
    ) -> float:
        """Frees the host of a job that took `seconds`, and returns the length of its pause."""
        host = self._hosts[job.host]
        host.is_busy = False
        for address in job.servers:
            # One host that keeps refusing says no more about its address than it did at first.
            self._throttles[address].leave(seconds, slow_down and not host.strikes)
            if address in self._parked:
                self._freed.append(address)
        host.strikes = min(host.strikes + 1, 20) if slow_down else 0
        back_off = max(self._delay, _SHORTEST_BACK_OFF) * 2**host.strikes if slow_down else 0
        self.pause(job.host, max(self._delay, job.crawl_delay, back_off, at_least))
        return host.not_before - time.monotonic()

    def pause(self, name: str, seconds: float) -> None:
        host, until = self._host(name), time.monotonic() + seconds
        if seconds > 0 and until > host.not_before:
            host.not_before, host.imposed = until, max(0, seconds - self._delay)
        self._review(host)

    def seconds_to_wait(self, can_send: bool) -> float:
        if can_send and self._freed:
            return 0
        due = self._heap[0][0] - time.monotonic() if can_send and self._heap else math.inf
        return min(due, self._held_hosts.seconds_to_wait()) if self._held_hosts else due

    def trade_leases(self) -> None:
        if self._held_hosts and self._held_hosts.seconds_to_wait() <= 0:
            self._held_hosts.release(self._parting_pause)
            for name, seconds in self._held_hosts.acquire(self.has_jobs).items():
                self.pause(name, seconds)

    def release_all(self) -> None:
        if self._held_hosts:
            self._held_hosts.release(lambda name, _: self._pause_left(name))
            for host in self._hosts.values():
                self._line_up(host)

    def _host(self, name: str) -> _Host:
        return self._hosts.get(name) or self._hosts.setdefault(name, _Host(name))

    def _pause_left(self, name: str) -> float | None:
        """None while a request is in flight."""
        if not (host := self._hosts.get(name)):
            return 0
        return None if host.is_busy else max(host.not_before - time.monotonic(), 0)

    def _parting_pause(self, name: str, is_turn_over: bool) -> float | None:
        """The pause to hand over with a host's lease, or None to keep the lease.

        A short pause is sat out first, as only our own clock can be trusted to time it.
        """
        if not is_turn_over and self.has_jobs(name):
            return None
        left = self._pause_left(name)
        return None if left and left < pacing.TURN_SECONDS else left

    def _review(self, host: _Host) -> None:
        wait = host.not_before - time.monotonic()
        if wait > max(host.least_patience, self._delay):
            for job in [job for job in host.jobs if job.patience < wait]:
                del host.jobs[job]
                self.deferred.append((job, wait))
            host.least_patience = min((job.patience for job in host.jobs), default=math.inf)
        self._line_up(host)

    def _line_up(self, host: _Host) -> None:
        if not host.is_in_line and not host.is_busy:
            host.is_in_line = True
            due = max(host.not_before, time.monotonic())
            heapq.heappush(self._heap, (due, next(self._serial), host))

    def _due(self, now: float) -> Iterator[_Host]:
        while self._freed:
            address = self._freed[0]
            if address in self._parked and self._throttles[address].has_room:
                yield self._unpark(address)
            else:
                self._freed.popleft()
        while self._heap and self._heap[0][0] <= now:
            yield heapq.heappop(self._heap)[2]

    def _try(self, host: _Host, now: float) -> QueuedRequest | None:
        host.is_in_line = False
        if host.not_before > now:
            self._line_up(host)
        elif not host.jobs:
            del self._hosts[host.name]
        elif not self._held_hosts or self._held_hosts.may_ask(host.name):
            job = next(iter(host.jobs))
            if not self._park_if_full(host, job):
                return self._occupy(host, job, now)
        return None

    def _occupy(self, host: _Host, job: QueuedRequest, now: float) -> QueuedRequest:
        del host.jobs[job]
        host.is_busy = True
        job.seconds += min(host.imposed, now - job.queued)
        host.imposed = 0
        for address in job.servers:
            self._throttle(address).enter()
        if self._held_hosts:
            self._held_hosts.note_request(host.name)
        return job

    def _throttle(self, address: str) -> Throttle:
        """The address's throttle. When there are too many, the idle ones start afresh."""
        if address not in self._throttles:
            if len(self._throttles) >= _REMEMBERED_ADDRESSES:
                known = self._throttles.items()
                self._throttles = {a: t for a, t in known if t.load or a in self._parked}
            self._throttles[address] = Throttle(1, FIRST_ADDRESS_LIMIT, self._most_an_address)
        return self._throttles[address]

    def _park_if_full(self, host: _Host, job: QueuedRequest) -> bool:
        for address in job.servers:
            if not self._throttle(address).has_room:
                entry = job.request.due, next(self._serial), host
                heapq.heappush(self._parked.setdefault(address, []), entry)
                host.is_in_line = True
                return True
        return False

    def _unpark(self, address: str) -> _Host:
        host = heapq.heappop(self._parked[address])[2]
        if not self._parked[address]:
            del self._parked[address]
        return host

"""Takes a request through look-up, its host's queue, the transfer and the archive."""

import time
from dataclasses import replace

from danica.archive.writer import WarcWriter
from danica.crawl import outcomes
from danica.crawl.addresses import Addresses, AddressRule, Resolver, fixed_addresses, is_reserved
from danica.crawl.concessions import SecondTries
from danica.crawl.connections import Connections
from danica.crawl.faults import Canary, Faults
from danica.crawl.handles import Handles
from danica.crawl.messages import Reply, Request, Response
from danica.crawl.pacing import HostLocks
from danica.crawl.proxy import ONE_PROXY, parse_proxy
from danica.crawl.queues import HostQueues, QueuedRequest
from danica.crawl.throttle import Throttle, claim_files
from danica.crawl.transfer import Transfer
from danica.crawl.transport import Transport
from danica.errors import DanicaError, NetworkDown
from danica.model.fetches import Outcome
from danica.settings import CrawlSettings
from danica.urls.canonical import host_of

_REQUESTS = (16, 256)  # in flight: at least, and at first
_MOST_LOOK_UPS = 256
_SLOW_DOWN = (429, 503)


class Downloader:
    """Sends requests politely and archives the responses. robots.txt is left to the fetcher."""

    def __init__(
        self, settings: CrawlSettings, writer: WarcWriter, leases: HostLocks | None
    ) -> None:
        if not settings.connections:
            raise DanicaError("[crawl] connections must be 1 or more")
        self._settings = settings
        self._writer = writer
        self._proxy = parse_proxy(settings.proxy) if settings.proxy else None
        self._rule = AddressRule(settings.allow_private)
        self._handles = Handles(settings, self._proxy, self._rule)
        self._faults = Faults(self._proxy)
        self._second_tries = SecondTries(settings)
        # A connection takes a second file while it tries IPv4 and IPv6 at once.
        files = claim_files()
        self.throttle = Throttle(*_REQUESTS, min(settings.connections, files // 3))
        self._connections = Connections(settings, files // 2)
        self._transport = Transport(self._connections)
        self._resolver = Resolver(min(files // 8, _MOST_LOOK_UPS), self._transport.wake)
        self._canary = Canary[tuple[QueuedRequest, Reply]](
            settings, self._proxy, self._transport.wake
        )
        self.queues = HostQueues(settings, leases)
        self._jobs: dict[Request, QueuedRequest] = {}
        self._unresolved: dict[str, list[QueuedRequest]] = {}
        self._running: dict[Transfer, QueuedRequest] = {}
        self._replies: list[Reply] = []
        self._fault = ""

    def submit(self, request: Request, crawl_delay: float = 0) -> None:
        delay = max(crawl_delay, request.delay)
        job = self._jobs[request] = QueuedRequest(request, host_of(request.url), delay)
        self._locate(job)

    def cancel(self, request: Request) -> None:
        job = self._jobs.pop(request, None)
        if job and job.transfer:
            del self._running[job.transfer]
            self._transport.drop(job.transfer)
            self.throttle.leave()
            self.queues.finish(job)
        elif job:
            self.queues.remove(job)

    def poll(self, timeout: float) -> list[Reply]:
        """Wait for the network once. A request that failed by our own fault stays queued."""
        if self._fault and not self._replies:
            fault, self._fault = self._fault, ""
            raise NetworkDown(fault)
        if not self._fault:
            self._send()
            for transfer in self._transport.work(min(timeout, self._seconds_to_wait())):
                self._conclude(self._running.pop(transfer), transfer)
            self._collect()
        replies, self._replies = self._replies, []
        return replies

    def hang_up(self, url: str) -> None:
        """Closes the connections to the URL's host, unless a request waits for it."""
        if not self.queues.has_jobs(host := host_of(url)):
            self._connections.hang_up(host)

    def close(self) -> None:
        for job in list(self._running.values()):
            self.cancel(job.request)
        self._resolver.close()
        self._canary.close()
        self._transport.close()
        self.queues.release_all()

    def _locate(self, job: QueuedRequest) -> None:
        peer, addresses = job.peer, fixed_addresses(job.peer)
        if job.request.proxy and (refusal := self._refuse_proxied(job)):
            self._reply(job, refusal)
        elif addresses is None and self._proxy:
            self.queues.add(job)
        elif addresses is not None or (addresses := self._resolver.cached(peer)):
            self._admit(job, addresses)
        else:
            if peer not in self._unresolved:
                self._resolver.ask(peer)
            self._unresolved.setdefault(peer, []).append(job)

    def _refuse_proxied(self, job: QueuedRequest) -> Reply | None:
        if self._proxy:
            return Reply(job.request, Outcome.NO_CONNECTION, ONE_PROXY)
        target = fixed_addresses(job.host)
        if target and not any(map(self._rule.permits, target)):
            return _private(job, target)
        return None

    def _admit(self, job: QueuedRequest, addresses: Addresses) -> None:
        if permitted := tuple(filter(self._rule.permits, addresses)):
            job.addresses = () if self._proxy else permitted
            self.queues.add(job)
        elif addresses:
            self._reply(job, _private(job, addresses))
        else:
            reply = Reply(job.request, Outcome.NO_SUCH_HOST, f"{job.peer} has no address")
            self._settle(job, reply, may_be_ours=not is_reserved(job.peer))

    def _can_send(self) -> bool:
        return self.throttle.has_room and not self._transport.memory.is_full

    def _send(self) -> None:
        self.queues.trade_leases()
        while self._can_send() and (job := self.queues.take()):
            concessions = job.concessions or self._second_tries.known_for(job.request)
            clock, memory = self._transport.clock, self._transport.memory
            transfer = Transfer(job.request, self._settings, clock, memory, concessions)
            self.throttle.enter()
            self._transport.start(transfer, self._handles.make(transfer, job.addresses))
            self._running[transfer] = job
            job.transfer = transfer

    def _seconds_to_wait(self) -> float:
        if self._replies or self.queues.deferred:
            return 0
        return min(self.queues.seconds_to_wait(self._can_send()), self._canary.seconds_to_wait())

    def _collect(self) -> None:
        for host, addresses in self._resolver.answers():
            for job in filter(self._is_wanted, self._unresolved.pop(host)):
                self._admit(job, addresses)
        failures, fault = self._canary.verdict()
        for job, reply in failures:
            if fault:
                self._blame_ourselves(job, fault)
            else:
                self._reply(job, reply)
        while self.queues.deferred:
            self._defer(*self.queues.deferred.popleft())

    def _conclude(self, job: QueuedRequest, transfer: Transfer) -> None:
        job.transfer = None
        job.seconds += transfer.seconds
        headers = transfer.headers()
        refusal = outcomes.from_proxy(transfer, headers)
        slow_down = bool(transfer.head) and transfer.status in _SLOW_DOWN and not refusal
        pause = outcomes.retry_after(headers, time.time()) if slow_down else None
        self.throttle.leave(transfer.seconds)
        wait = self.queues.finish(job, transfer.seconds, slow_down, pause or 0)
        may_be_ours = self._faults.is_possible(transfer, job.addresses)
        self._canary.doubts_login |= self._faults.doubts_login(transfer)
        if fault := self._faults.certain(transfer):
            self._blame_ourselves(job, fault)
        elif concessions := self._second_tries.called_for(transfer):
            job.concessions = concessions
            self.queues.add(job)
        elif refusal or not transfer.is_answered:
            self._settle(job, refusal or outcomes.failure(transfer), may_be_ours)
        elif slow_down:
            reply = self._archive(transfer, headers)
            if pause is not None or reply.outcome is Outcome.DEFERRED:
                reply.outcome, reply.not_before = Outcome.DEFERRED, time.time() + wait
            self._retry(job, reply)
        else:
            self._settle(job, self._archive(transfer, headers), may_be_ours)

    def _archive(self, transfer: Transfer, headers: dict[str, str]) -> Reply:
        body, certificate = transfer.take_body(), transfer.concessions.bad_certificate
        truncated = outcomes.truncation(transfer, headers, body)
        url, when, address = transfer.request.url, transfer.time, transfer.address
        record = self._writer.write(
            url, when, transfer.sent, transfer.received + body, address, truncated, certificate
        )
        response = Response(when, transfer.status, headers, body, address, truncated, record)
        return outcomes.answer(transfer, response)

    def _blame_ourselves(self, job: QueuedRequest, fault: str) -> None:
        self._fault = fault
        if self._is_wanted(job):
            job.seconds = 0
            self._locate(job)

    def _retry(self, job: QueuedRequest, reply: Reply) -> None:
        if job.retries < self._settings.retries:
            job.retries += 1
            job.last_reply = reply
            self.queues.add(job)
        else:
            self._reply(job, reply)

    def _defer(self, job: QueuedRequest, seconds: float) -> None:
        not_before = time.time() + seconds
        reply = job.last_reply or Reply(job.request, Outcome.DEFERRED)
        wait = f"the host wants a pause of {seconds:,.0f} s"
        detail = f"{reply.detail}; {wait}" if reply.detail else wait
        self._reply(
            job, replace(reply, outcome=Outcome.DEFERRED, detail=detail, not_before=not_before)
        )

    def _settle(self, job: QueuedRequest, reply: Reply, may_be_ours: bool) -> None:
        if may_be_ours:
            self._canary.hold((job, reply))
        else:
            self._reply(job, reply)

    def _reply(self, job: QueuedRequest, reply: Reply) -> None:
        if self._is_wanted(job):
            del self._jobs[job.request]
            reply.seconds = job.seconds
            self._replies.append(reply)

    def _is_wanted(self, job: QueuedRequest) -> bool:
        return self._jobs.get(job.request) is job


def _private(job: QueuedRequest, addresses: Addresses) -> Reply:
    return Reply(job.request, Outcome.PRIVATE_ADDRESS, f"{addresses[0]} is not a public address")

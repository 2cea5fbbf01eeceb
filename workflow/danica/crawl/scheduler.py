"""Chooses the next requests of one visit, and keeps the visit within its scope and budget."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from zlib import crc32

from danica.crawl.frontier import CrawlStep, Frontier
from danica.crawl.messages import Reply, Request
from danica.crawl.traps import MAX_DATES_IN_A_ROW, turns_calendar
from danica.crawl.visit import FetchResult, Lead, Visit
from danica.model.captures import Capture
from danica.model.fetches import Fetch, Hop, Outcome
from danica.settings import CrawlSettings
from danica.urls.canonical import key_of

Blacklist = Callable[[str], str | None]  # gives the reason why a URL is listed

_LONGEST_PAUSE = 3600  # seconds that a host may make us wait
# A visit keeps its place in line for so many requests, so that a short one ends before its
# connection is closed, and a long one keeps no other waiting.
_REQUESTS_A_TURN = 12
# Newer visits' robots.txt go first for this long, so that a silent host's time-out starts early.
_YIELDING_SECONDS = 5
_FREE = (Outcome.FORBIDDEN_BY_ROBOTS, Outcome.OUT_OF_SCOPE)


class Scheduler:
    def __init__(
        self,
        visit: Visit,
        frontier: Frontier,
        settings: CrawlSettings,
        blacklist: Blacklist = lambda url: None,
    ) -> None:
        self.visit = visit
        self.is_undecided = False  # whether to go on: `advance` must be called again
        self.answered_url = ""  # the latest
        # Each request with its step, and a checksum of the cookies that it was made with.
        self.in_flight: dict[Request, tuple[CrawlStep, int]] = {}
        self._frontier, self._settings, self._blacklist = frontier, settings, blacklist
        self._fetches_left = visit.budget.fetches or math.inf
        self._bytes_left = visit.budget.bytes or math.inf
        self._seconds_left = visit.budget.seconds or math.inf
        self._has_login = bool(visit.cookies)
        self._folder = ""  # of the latest page whose folder is not spelt canonically
        self._requests, self._due = 0, 0.0
        frontier.add(map(CrawlStep, visit.urls))

    def advance(self) -> Iterator[Request]:
        """The requests that can be made now.

        The visit has ended if none is in flight after that, unless it `is_undecided`.
        The first URL that the budget does not cover is reported, and the others are dropped.
        """
        self.is_undecided = False
        while not self.visit.spent and (not self.in_flight or self._has_room()):
            if not (step := self._frontier.take() or self._extend()):
                return
            if turns_calendar(step.via, step.url):
                step = step._replace(dates=step.dates + 1)
            elif step.dates:
                step = step._replace(dates=0)
            if obstacle := self._obstacle(step):
                outcome, detail = obstacle
                self.visit.spent = detail if outcome is Outcome.OVER_BUDGET else ""
                fetch = Fetch(key_of(step.url), outcome, step.hop, step.via, detail=detail)
                self._report(step, fetch)
            else:
                request = self._request(step)
                self.in_flight[request] = step, _checksum(self.visit.cookies)
                yield request

    def record(self, reply: Reply) -> None:
        step, cookies_sent = self.in_flight.pop(reply.request)
        self._charge(reply, is_fetch=True)
        capture = reply.capture() if reply.response else None
        self.answered_url = reply.request.url if capture else self.answered_url
        if reply.request.spelling and reply.outcome is Outcome.FETCHED:
            self._folder = reply.request.spelling.partition("?")[0].rpartition("/")[0] + "/"
        self._report(step, _fetch(step, reply), capture, cookies_sent)
        if reply.location:
            self._frontier.add([_redirect(step, reply.target, cookies_sent)])

    def refuse_subresource(self, url: str) -> str | None:
        if not self._has_room() and (self.visit.budget.counts_subresources or self._spent()):
            return "the budget is used"
        return self.visit.refuse(url, Hop.RESOURCE, "") or self._blacklist(url)

    def charge_subresource(self, reply: Reply) -> None:
        self._charge(reply, self.visit.budget.counts_subresources)

    def state(self) -> dict[str, Any]:
        """What `restore` needs to go on after a crash, as JSON can hold it."""
        cookies = [cookie.decode("latin-1") for cookie in self.visit.cookies]
        left = [self._fetches_left, self._bytes_left, self._seconds_left]
        return {"left": left, "cookies": cookies, "tally": self.visit.tally}

    def restore(self, state: dict[str, Any]) -> None:
        self._fetches_left, self._bytes_left, self._seconds_left = state["left"]
        self.visit.cookies = {cookie.encode("latin-1") for cookie in state["cookies"]}
        self.visit.tally.clear()
        self.visit.tally.update(state["tally"])

    def _extend(self) -> CrawlStep | None:
        leads = () if self.in_flight else self.visit.extend()
        self.is_undecided = leads is None
        if not leads:
            return None
        self._frontier.add(CrawlStep(url, hop, accept=a, note=n) for url, hop, a, n in leads)
        return self._frontier.take()

    def _charge(self, reply: Reply, is_fetch: bool) -> None:
        self._seconds_left -= reply.seconds
        self._fetches_left -= is_fetch and reply.outcome not in _FREE
        self._bytes_left -= len(reply.response.raw_body) if reply.response else 0

    def _has_room(self) -> bool:
        return len(self.in_flight) < self._fetches_left and not self._spent()

    def _spent(self) -> str:
        budget = self.visit.budget
        if self._fetches_left <= 0:
            return f"the visit has used its {budget.fetches:,} fetches"
        if self._bytes_left <= 0:
            return f"the visit has used its {budget.bytes:,} bytes"
        if self._seconds_left <= 0:
            return f"the visit has used its {budget.seconds:g} seconds"
        return ""

    def _obstacle(self, step: CrawlStep) -> tuple[Outcome, str] | None:
        # Coming back with new cookies is no loop: that is how sites check that we keep them.
        if step.chain and (step.url, _checksum(self.visit.cookies)) in step.chain:
            return Outcome.REDIRECT_LOOP, "the redirects lead back to it"
        if len(step.chain) > self._settings.max_redirects:
            return Outcome.REDIRECT_LOOP, f"more than {self._settings.max_redirects} redirects"
        if step.dates > MAX_DATES_IN_A_ROW:
            why = f"a calendar: more than {MAX_DATES_IN_A_ROW} links in a row change only a date"
            return Outcome.OUT_OF_SCOPE, why
        url = key_of(step.url)
        if reason := self.visit.refuse(url, step.hop, step.via) or self._blacklist(url):
            return Outcome.OUT_OF_SCOPE, reason
        return (Outcome.OVER_BUDGET, spent) if (spent := self._spent()) else None

    def _request(self, step: CrawlStep) -> Request:
        visit, url, spelling = self.visit, key_of(step.url), step.url
        if self._folder and step.hop is not Hop.REDIRECT:  # as a relative link on that page is
            rest = spelling.removeprefix(key_of(self._folder))
            spelling = spelling if rest == spelling else self._folder + rest
        if self._requests % _REQUESTS_A_TURN == 0:
            self._due = time.monotonic() + _YIELDING_SECONDS
        self._requests += 1
        return Request(
            url,
            step.accept or visit.accept,
            visit.user_agent,
            visit.cookies,
            max_bytes=int(min(self._settings.max_body_bytes, self._bytes_left)),
            max_seconds=self._seconds_left,
            patience=min(self._seconds_left, _LONGEST_PAUSE),
            due=self._due,
            proxy=visit.proxy,
            delay=visit.delay,
            obeys_robots=visit.obeys_robots,
            subresources=self,
            spelling=spelling if spelling != url else "",
            language=visit.language,
            has_login=self._has_login,
            outwaits_crawl_delay=visit.outwaits_crawl_delay,
        )

    def _report(
        self, step: CrawlStep, fetch: Fetch, capture: Capture | None = None, cookies_sent: int = 0
    ) -> None:
        self._frontier.finish(step)
        leads = self.visit.read(FetchResult(fetch, step.depth, step.accept, step.note, capture))
        self._frontier.add(self._next_steps(step, leads, cookies_sent))

    def _next_steps(
        self, step: CrawlStep, leads: Iterable[Lead], cookies_sent: int
    ) -> Iterator[CrawlStep]:
        via = key_of(step.url)
        for url, hop, accept, note in leads:
            if hop is not Hop.REDIRECT:
                if (depth := step.depth + (hop is Hop.LINK)) <= self.visit.budget.depth:
                    yield CrawlStep(url, hop, via, depth, (), accept, note, step.dates)
            elif url != step.url:  # a page that refreshes to itself only reloads
                yield _redirect(step, url, cookies_sent)


def _redirect(step: CrawlStep, target: str, cookies_sent: int) -> CrawlStep:
    chain = (*step.chain, (step.url, cookies_sent))
    return step._replace(url=target, hop=Hop.REDIRECT, via=key_of(step.url), chain=chain)


def _fetch(step: CrawlStep, reply: Reply) -> Fetch:
    response = reply.response
    return Fetch(
        reply.request.url,
        reply.outcome,
        step.hop,
        step.via,
        response.status if response else 0,
        reply.detail,
        reply.location,
        response.record if response else None,
        math.ceil(reply.not_before * 1000),
    )


def _checksum(cookies: set[bytes]) -> int:
    return crc32(b"\n".join(sorted(cookies))) if cookies else 0

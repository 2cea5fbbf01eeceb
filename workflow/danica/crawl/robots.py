"""What a robots.txt, or the failure to get it, means for us (RFC 9309)."""

import re
import time
from collections import OrderedDict
from dataclasses import dataclass

from protego import Protego

from danica.crawl.messages import Reply
from danica.files.text import decode_page
from danica.model.fetches import Outcome

TOKEN = "danica"
MAX_BYTES = 512 * 1024
_RULES_SECONDS = 24 * 3600
_FAILURE_SECONDS = 60
_LONGEST_CRAWL_DELAY = 365 * 24 * 3600
_AGENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*user[- ]?agent[ \t]*:[ \t]*([\w*-]*)[^\r\n]*", re.I)
# Lines that are no rules, between two User-agent lines. They do not end a group (RFC 9309, 2.2.4).
_BETWEEN_AGENTS = re.compile(
    r"^(User-agent: .*\n)"
    r"(?:(?!User-agent: |[ \t]*(?i:dis\w+|diasllow|allow)\b).*\n)++(?=User-agent)",
    re.MULTILINE,
)
_QUERY = re.compile(r"[?=].*")
_HOST_FAILURES = {
    Outcome.PRIVATE_ADDRESS,
    Outcome.NO_SUCH_HOST,
    Outcome.NO_CONNECTION,
    Outcome.TLS_FAILED,
    Outcome.TIMED_OUT,
}


@dataclass(frozen=True, slots=True)
class RobotsRules:
    parsed: Protego | None = None
    crawl_delay: float = 0
    size: int = 0

    def __del__(self) -> None:
        """Breaks the cycles in `parsed`, which is ours alone, as full collections are rare."""
        if self.parsed:
            vars(self.parsed).clear()

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []

    def allow(self, url: str) -> bool:
        return self.parsed is None or self.parsed.can_fetch(_with_plain_queries(url), TOKEN)


@dataclass(frozen=True, slots=True)
class RobotsUnreachable:
    """robots.txt could not be read, so the whole origin is forbidden."""

    outcome: Outcome
    detail: str
    not_before: float = 0
    size: int = 0


def parse_rules(body: bytes, is_cut: bool = False) -> RobotsRules:
    text = decode_page(body[:MAX_BYTES]).removeprefix("\ufeff")
    if is_cut or len(body) > MAX_BYTES:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]  # half a rule says too much
    text = _with_plain_queries("\n".join(_AGENT_LINE.sub(_plain_agent, text).splitlines()))
    parsed = Protego.parse(text)
    crawl_delay = min(parsed.crawl_delay(TOKEN) or 0, _LONGEST_CRAWL_DELAY)
    if (joined := _BETWEEN_AGENTS.sub(r"\1", text)) != text:
        parsed = Protego.parse("\n".join([joined, *(f"Sitemap: {url}" for url in parsed.sitemaps)]))
    return RobotsRules(parsed, crawl_delay, len(text))


def _with_plain_queries(text: str) -> str:
    """Unescapes the slashes in queries. Protego equates all other escapes with their characters."""
    if "%2" not in text:
        return text
    return _QUERY.sub(lambda query: query[0].replace("%2F", "/").replace("%2f", "/"), text)


def _plain_agent(line: re.Match[str]) -> str:
    """Rewrites a User-agent line to our token, "*" or "other".

    Protego would take a group for "Dan" as ours, and one for "Danica/1.0" as another's.
    """
    name = line[1].lower()
    name = name.strip("*") or name[:1]
    return f"User-agent: {name if name in (TOKEN, '*') else 'other'}"


def interpret(reply: Reply, was_redirected: bool) -> RobotsRules | RobotsUnreachable:
    response = reply.response
    if reply.outcome is Outcome.FETCHED and response:
        return parse_rules(reply.capture().body, bool(response.truncated))
    is_refused = reply.outcome is Outcome.REFUSED or (response and 300 <= response.status < 500)
    if is_refused and reply.outcome is not Outcome.DEFERRED:
        return RobotsRules()
    if reply.outcome in _HOST_FAILURES and not response and not was_redirected:
        return RobotsUnreachable(reply.outcome, reply.detail)
    is_told_to_wait = reply.not_before and (not response or "retry-after" in response.headers)
    outcome = Outcome.DEFERRED if is_told_to_wait else Outcome.ROBOTS_UNREACHABLE
    return RobotsUnreachable(outcome, f"robots.txt: {reply.detail}", reply.not_before)


class RobotsCache:
    """robots.txt rules by origin. It drops the least recently used, to bound count and size."""

    def __init__(self, max_entries: int = 8_000, max_size: int = 5_000_000) -> None:
        self._entries: OrderedDict[str, tuple[float, RobotsRules | RobotsUnreachable]] = (
            OrderedDict()
        )
        self._max_entries = max_entries
        self._room = max_size

    def get(self, origin: str) -> RobotsRules | RobotsUnreachable | None:
        expiry, entry = self._entries.get(origin, (0, None))
        if expiry <= time.monotonic():
            return None
        self._entries.move_to_end(origin)
        return entry

    def put(self, origin: str, entry: RobotsRules | RobotsUnreachable) -> None:
        if origin in self._entries:
            self._drop(origin)
        lifetime = _RULES_SECONDS if isinstance(entry, RobotsRules) else _FAILURE_SECONDS
        self._entries[origin] = (time.monotonic() + lifetime, entry)
        self._room -= entry.size
        while self._room < 0 or len(self._entries) > self._max_entries:
            self._drop(next(iter(self._entries)))

    def _drop(self, origin: str) -> None:
        self._room += self._entries.pop(origin)[1].size

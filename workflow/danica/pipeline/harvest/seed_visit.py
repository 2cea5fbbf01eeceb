"""The visit to a seed in a run: it goes on, step by step, for as long as the site is open."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from danica.analysis.leads import telling_addresses
from danica.analysis.scoring.seed import is_decisive, judge_seed
from danica.crawl.crawler import Crawler
from danica.crawl.messages import ACCEPT_HTML
from danica.crawl.visit import FetchResult, Lead
from danica.executors.engine import profile_of
from danica.model.captures import Slice
from danica.model.fetches import Fetch, Hop, Outcome
from danica.model.pages import Judgement, PageResult
from danica.model.seeds import Seed
from danica.model.statuses import Danica
from danica.pipeline.analyse.ahead import AnalysisAhead
from danica.pipeline.decide.own_pages import further_pages, may_look_further, points_abroad
from danica.pipeline.decide.pages import AnalysedHarvest, analysed_harvest
from danica.pipeline.decide.scopes import national_part
from danica.pipeline.filter.rules import FilterRules
from danica.pipeline.harvest.documents import DocumentReader, sitemap_entries
from danica.pipeline.harvest.empty_pages import ShellRenderer
from danica.pipeline.harvest.fallbacks import other_spellings
from danica.pipeline.harvest.proxy_watch import ProxyWatch
from danica.pipeline.harvest.records import new_harvest
from danica.pipeline.harvest.trial import Trial
from danica.pipeline.harvest.visits import TrialVisit
from danica.urls.canonical import key_of, origin_of, spell
from danica.urls.pages import page_key
from danica.urls.sites import site_of

Batches = Iterator[list[Lead]]  # each is fetched and analysed before the next is chosen

_RENDERED, _SITEMAP = "rendered", "sitemap"  # notes on leads, as is the hop of a document
_ACCEPT_TRANSLATED = "text/html,*/*;q=0.8"  # another header, so that a URL is fetched once more
_MOST_DOCUMENTS = 2
_FEW_PAGES = 3


@dataclass
class VisitTools:
    """What the visits of one run share."""

    rules: FilterRules
    ahead: AnalysisAhead
    crawler: Crawler
    documents: DocumentReader
    shells: ShellRenderer | None
    watch: ProxyWatch | None


class _Reading(NamedTuple):
    """What a visit's pages say, once these fetches have been made."""

    fetches: list[Fetch]
    analysed: AnalysedHarvest
    judgement: Judgement
    is_open: bool


class SeedVisit(TrialVisit):
    """Fetches a seed, and goes on as soon as its pages are analysed.

    Further pages that only the decision step asks for get a visit of their own.
    """

    def __init__(self, seed: Seed, tools: VisitTools) -> None:
        self.seed, self._tools, self._settings = seed, tools, tools.rules.store.settings
        self._sites = set(map(site_of, seed.leads))  # of the further pages, once they are chosen
        self._first_count: int | None = None
        self._replaced: list[Fetch] = []
        self._varied = ""  # the first URL whose answer depends on the language asked for
        self._listed: tuple[list[str], bool] = [], False  # by the latest sitemap
        self._batches = self._plan()
        self._latest: _Reading | None = None
        urls = list(seed.leads) or [seed.url]
        super().__init__(seed.url, urls, self._settings.harvest, self._refuse)
        self.outwaits_crawl_delay = bool(seed.first_look and not seed.leads)
        if tools.shells and seed.leads:
            self.middleware = tools.shells.fetch

    @property
    def first(self) -> list[Fetch]:
        """The fetches of the URLs that the visit began with."""
        return self.fetches[: self._first_count]

    @property
    def further(self) -> list[Fetch] | None:
        return None if self._first_count is None else self.fetches[self._first_count :]

    @property
    def records(self) -> list[Slice]:
        return [fetch.record for fetch in (*self.fetches, *self._replaced) if fetch.record]

    def close(self) -> None:
        super().close()
        self._batches, self._latest = iter(()), None

    def _read(self, result: FetchResult) -> list[Lead]:
        tools, capture = self._tools, result.capture
        if tools.watch:
            tools.watch.note(result)
        if result.note in (_SITEMAP, Hop.DOCUMENT, Hop.FEED):
            result = self._sort_out(result)
            if result.fetch.hop is Hop.RESOURCE:
                self.fetches.append(result.fetch)
                return []
        if capture and not self._varied:
            varies = "accept-language" in capture.headers.get("vary", "").lower()
            self._varied = capture.url if varies else ""
        if capture and result.fetch.has_text:
            self.outwaits_crawl_delay = False
            tools.ahead.submit(capture, partial(tools.crawler.wake, self.key))
        leads = super()._read(result)
        if result.note == _RENDERED and result.fetch.hop is Hop.START:
            self._replace_landing(self.fetches.pop())
        elif not result.fetch.has_text and not result.fetch.location and not self._sites:
            return self._fall_back()
        return leads

    def _sort_out(self, result: FetchResult) -> FetchResult:
        """Marks the fetch as a document that has become a page, or else as a mere resource."""
        fetch, capture, hop = result.fetch, result.capture, Hop.RESOURCE
        if capture and fetch.outcome is Outcome.FETCHED:
            if result.note == _SITEMAP:
                self._listed = sitemap_entries(capture)
                fetch = fetch.noting(f"read the sitemap {fetch.url}" if self._listed[0] else "")
            elif capture.media_type == "text/html":
                hop = Hop(result.note)
        return result._replace(fetch=fetch._replace(hop=hop))

    def _fall_back(self) -> list[Lead]:
        chain = Trial(self.seed.url, self.fetches).attempts
        if chain[-1] is not self.fetches[-1]:
            return []
        is_strict = self._settings.crawl.verify_tls is True
        urls = other_spellings(chain, is_patient=bool(self.seed.failures), insists_on_tls=is_strict)
        return [Lead(url, Hop.REDIRECT) for url in urls][:1]

    def _replace_landing(self, new: Fetch) -> None:
        old = self._trial().landing
        if new.has_content:
            self.fetches[self.fetches.index(old)] = new._replace(hop=old.hop, via=old.via)
        self._replaced.append(old if new.has_content else new)

    def _extend(self) -> list[Lead] | None:
        tools = self._tools
        if tools.ahead.is_busy_with(self.records):
            return None
        if leads := next(filter(None, self._batches), None):
            return leads
        return None if tools.watch and tools.watch.holds_visit(self.key, self.fetches) else []

    def _plan(self) -> Batches:
        if self.seed.leads or not (reading := self._reading()):
            return
        if reading.analysed.pages[0].is_shell and reading.is_open:
            yield from self._render(reading.analysed.trial.landing)
            reading = self._reading() or reading
        analysed, settings = reading.analysed, self._settings
        if not may_look_further(self.seed, analysed, profile_of(settings), settings):
            return
        self._sites, self._first_count = set(analysed.trial.sites), len(self.fetches)
        yield [Lead(url, Hop.START) for url in further_pages(analysed, settings)]
        for step in self._use_sitemap, self._use_feed, self._use_pdfs, self._ask_for_language:
            if not (reading := self._reading()) or not reading.is_open:
                return
            yield from step(reading)

    def _render(self, landing: Fetch) -> Batches:
        if not (shells := self._tools.shells):
            return
        if shells.excuse:
            self.fetches[self.fetches.index(landing)] = landing.noting(shells.excuse)
        else:
            self.middleware = shells.fetch  # its other pages will be shells too
            yield [Lead(landing.url, Hop.START, ACCEPT_HTML, _RENDERED)]

    def _use_sitemap(self, reading: _Reading) -> Batches:
        """Fetches a sitemap, and then its most telling pages.

        /sitemap.xml is tried unannounced, unless a contact or about page has given a NO.
        """
        analysed, profile = reading.analysed, profile_of(self._settings)
        landing = analysed.trial.landing.url
        urls = [url for page in analysed.pages for url in page.sitemaps]
        urls += filter(None, (spell(landing, url) for url in self._tools.crawler.sitemaps(landing)))
        is_described = any(page.describes_site for page in analysed.pages)
        if not is_described or reading.judgement.verdict is not Danica.NO:
            urls.append(f"{origin_of(landing)}/sitemap.xml")
        yield self._leads(urls, 1, _SITEMAP)
        urls, is_index = self._listed
        if is_index:
            self._listed = [], False
            yield self._leads(sorted(urls, key=lambda url: "page" not in url), 1, _SITEMAP)
            urls = [] if self._listed[1] else self._listed[0]
        in_part = (url for url in urls if national_part(url, profile.rules))
        chosen = [*sorted(in_part, key=len)[:1], *telling_addresses(urls, profile)]
        chosen += urls if len(analysed.pages) < _FEW_PAGES else []
        self._listed = [], False
        yield self._leads(chosen, self._settings.harvest.further_pages)

    def _use_feed(self, reading: _Reading) -> Batches:
        urls = (url for page in reading.analysed.pages for url in page.feeds)
        yield from self._read_documents(urls, 1, Hop.FEED)
        if (now := self._reading()) and now.is_open:
            feeds = now.analysed.pages[len(reading.analysed.pages) :]
            yield self._leads((url for feed in feeds for url in feed.leads), 1)

    def _use_pdfs(self, reading: _Reading) -> Batches:
        urls = (url for page in reading.analysed.pages for url in page.pdfs)
        yield from self._read_documents(urls, _MOST_DOCUMENTS, Hop.DOCUMENT)

    def _read_documents(self, urls: Iterable[str], most: int, kind: Hop) -> Batches:
        usual, self.middleware = self.middleware, self._tools.documents.fetch
        yield self._leads(urls, most, kind)
        self.middleware = usual

    def _ask_for_language(self, reading: _Reading) -> Batches:
        """Fetches a page that varies by language again, in the country's.

        A site with signs of another country is not asked, as it would only show its translation.
        """
        analysed, profile = reading.analysed, profile_of(self._settings)
        landing = analysed.trial.landing
        chain = (fetch.url for fetch in analysed.trial.redirect_chain)
        if self._varied not in chain or points_abroad(analysed.pages):
            return
        self.language = ",".join(profile.rules.language.codes)
        self.cookies.clear()  # one may hold the language that it chose at first
        start = len(self.fetches)
        yield [Lead(self._varied, Hop.START, _ACCEPT_TRANSLATED)]
        if len(self.fetches) == start:
            return
        self.fetches[-1] = last = self.fetches[-1].noting(f"asked for the language {self.language}")
        pages = self._pages([last]) if last.url == landing.url else []
        if pages and pages[0].judgement.verdict is Danica.YES:
            self._replace_landing(self.fetches.pop())

    def _leads(self, urls: Iterable[str], most: int, note: str = "") -> list[Lead]:
        """Leads to the first of `urls` that are on the site and have not been fetched."""
        leads, seen = [], {page_key(fetch.url) for fetch in self.fetches}
        for url in urls:
            if site_of(url) in self._sites and (key := page_key(key_of(url))) not in seen:
                seen.add(key)
                leads.append(Lead(url, Hop.RESOURCE if note else Hop.START, note=note))
                if len(leads) == most:
                    break
        return leads

    def _trial(self) -> Trial:
        return Trial(self.seed.url, self.first)

    def _pages(self, fetches: Iterable[Fetch]) -> list[PageResult]:
        return self._tools.ahead.pages(fetch.record for fetch in fetches if fetch.record)

    def _reading(self) -> _Reading | None:
        """None without a page that counts. Only called once all fetches have been analysed."""
        if self._latest and self._latest.fetches == self.fetches:
            return self._latest
        trial, is_shortener = self._trial(), self._tools.rules.is_shortener
        if not (pages := self._pages(trial.own_pages(self.fetches))):
            return None
        analysed = analysed_harvest(new_harvest(self.seed, trial), trial, pages, is_shortener)
        if not analysed.pages:
            return None
        profile = profile_of(self._settings)
        judgement = judge_seed(analysed.pages, profile)
        is_open = not analysed.is_dead_end and not is_decisive(judgement, profile)
        self._latest = _Reading(list(self.fetches), analysed, judgement, is_open)
        return self._latest

    def _refuse(self, url: str, hop: Hop, _via: str) -> str | None:
        if hop is not Hop.RESOURCE and self._sites and site_of(url) not in self._sites:
            return "not on the seed's site"
        return self._tools.rules.refusal(self.seed.url, url, hop)

"""Judges a seed by its own pages, apart from the translations and articles that they link to."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from danica.analysis.country.profile import Profile
from danica.analysis.country.rules import ProfileRules
from danica.analysis.leads import telling_addresses
from danica.analysis.scoring.seed import LEFT_OPEN, is_decisive, judge_seed
from danica.analysis.scoring.verdict import finding, judge
from danica.model.fetches import Hop, Outcome
from danica.model.pages import Judgement, Obstacle, PageResult
from danica.model.seeds import Seed, SiteScope
from danica.model.statuses import Danica
from danica.pipeline.decide.pages import AnalysedHarvest
from danica.pipeline.decide.scopes import (
    is_front_page,
    is_top_page,
    national_part,
    scope_of,
    scopes_shown,
    translation_part,
    widest,
)
from danica.settings import Settings
from danica.urls.canonical import key_of
from danica.urls.pages import page_key
from danica.urls.scopes import covers
from danica.urls.sites import front_page, is_shared_host, plain_host, site_of

# Kinds of evidence that say nothing of the publisher.
_OF_THE_TEXT = {"language", "shared_language", "topic"}
_KEPT_OUT = {Outcome.REFUSED, Outcome.FORBIDDEN_BY_ROBOTS, Outcome.OVER_BUDGET}
_NOTICE_LENGTH = 130  # characters: some 20 words


class Judged(NamedTuple):
    judgement: Judgement
    scopes: tuple[SiteScope, ...]  # what the pages show to be danica, whatever the verdict


def may_look_further(
    seed: Seed, analysed: AnalysedHarvest, profile: Profile, settings: Settings
) -> bool:
    """Only a front page, or its stand-in, that is not decisive calls for more of its site."""
    if not settings.harvest.further_pages or not _speaks_for_more(seed, analysed):
        return False
    return not is_decisive(judge_seed(analysed.pages, profile), profile)


def further_pages(analysed: AnalysedHarvest, settings: Settings) -> list[str]:
    """The linked pages that a trial wants, if it `may_look_further`."""
    trial = analysed.trial
    fetched = {fetch.url for fetch in trial.fetches}
    leads = dict.fromkeys(lead for page in analysed.pages for lead in page.leads)
    wanted = [lead for lead in leads if key_of(lead) not in fetched]
    if not any(is_front_page(fetch.url) for fetch in trial.redirect_chain):
        host = plain_host(trial.landing.url)
        wanted = [lead for lead in wanted if plain_host(lead) == host]
    return wanted[: settings.harvest.further_pages]


def judge_harvest(analysed: AnalysedHarvest, profile: Profile) -> Judged:
    """A site whose own pages are not danica gets a YES only for the parts that are."""
    pages = analysed.pages
    first = {fetch.url for fetch in analysed.trial.fetches}
    hops = {fetch.url: fetch.hop for fetch in analysed.harvest.further_fetches or ()}
    apart = {
        page.url: page
        for page in pages[1:]
        if page.url not in first and _is_apart(page, hops.get(page.url), pages, profile)
    }
    own_pages = [page for page in pages if page.url not in apart]
    own = judge_seed(own_pages, profile)
    if own.verdict is Danica.YES:
        return Judged(own, _own_scopes(analysed, own_pages, own, profile))
    danica = [page for page in apart.values() if page.judgement.verdict is Danica.YES]
    if not danica:
        why = _why_unread(analysed, profile) if own.verdict is Danica.NO else ""
        return Judged(judge([finding("empty", why)], profile) if why else own, ())
    parts = widest(scope_of(page.url, profile.rules) for page in danica)
    rest = judge((item for item in own.evidence if item.kind != "translation"), profile)
    if rest.verdict is Danica.UNDECIDED and not rest.obstacle:
        return Judged(rest, parts)
    if why := _why_more_may_be_danica(danica, own_pages, len(pages), hops, profile.rules):
        evidence = [finding(LEFT_OPEN, why), *own.evidence]
        return Judged(Judgement(Danica.UNDECIDED, 0, 0.5, evidence), parts)
    return Judged(_from(danica[0]), parts)


def points_abroad(pages: Iterable[PageResult]) -> bool:
    """Whether any of the pages has a sign of another country."""
    return any(item.weight < 0 for page in pages for item in page.judgement.evidence)


def _why_more_may_be_danica(
    danica: list[PageResult],
    own_pages: list[PageResult],
    pages_read: int,
    hops: Mapping[str, Hop],
    rules: ProfileRules,
) -> str:
    """Why a curator should see a site of which only these pages are danica, or "" if not."""
    term, adjective = rules.country.term, rules.country.adjective
    if sum(not national_part(page.url, rules) for page in danica) > max(pages_read // 2, 1):
        return f"most pages that it links to are {term}"
    for page in () if points_abroad(own_pages) else danica:
        is_hint = hops.get(page.url) is Hop.DOCUMENT or translation_part(page.url, rules)
        if is_hint and page.language in rules.language.codes:
            return f"{page.url} is in {adjective}, so more of the site may be {term}"
    return ""


def _why_unread(analysed: AnalysedHarvest, profile: Profile) -> str:
    """Why too little of the site has been read for a NO, or "" if enough has."""
    pages = [page for page in analysed.pages if not page.judgement.obstacle]
    trial, further = analysed.trial, analysed.harvest.further_fetches or ()
    missing, is_abroad = trial.blocking_failure(further), points_abroad(pages)
    if not missing and not is_abroad and not any(page.describes_site for page in pages):
        closed = [f for f in further if f.outcome in _KEPT_OUT and f.hop is not Hop.RESOURCE]
        telling = (f for f in closed if len(pages) == 1 or telling_addresses([f.url], profile))
        missing = next(telling, None)
    if missing and missing.outcome is not Outcome.NOT_HARVESTED:
        return f"{missing.url} could not be read ({missing.outcome}), and the rest does not tell"
    # A notice on one of the country's sites is in English, if not in the country's language.
    if is_abroad or len(pages) > 1 or pages[0].language not in ("en", ""):
        return ""
    is_brief = int(pages[0].criteria["Cext1"]) < _NOTICE_LENGTH
    if is_brief and any(is_top_page(fetch.url) for fetch in trial.redirect_chain):
        return "all that it shows is a line or two, which may be a notice"
    return ""


def _speaks_for_more(seed: Seed, analysed: AnalysedHarvest) -> bool:
    """Whether the seed is a first look or a front page, or leads to another site's front page."""
    landing_site = site_of(analysed.trial.landing.url)
    if seed.first_look or is_top_page(seed.url):
        return True
    chain = (fetch.url for fetch in analysed.trial.redirect_chain)
    return landing_site != site_of(seed.url) and any(
        is_top_page(url) and site_of(url) == landing_site for url in chain
    )


def _is_apart(page: PageResult, hop: Hop | None, pages: list[PageResult], profile: Profile) -> bool:
    """Whether a further page speaks only for its own part, and not for the site that links to it.

    Behind a landing page with next to no text, the site's pages have to speak for it.
    """
    landing, rules = pages[0], profile.rules
    part = national_part(page.url, rules) or translation_part(page.url, rules)
    if part and not covers(part.scope, landing.url):
        return True
    if hop in (Hop.DOCUMENT, Hop.FEED) and page.judgement.verdict is Danica.YES:
        return points_abroad(pages) or not _shows_owner(page, hop is Hop.FEED, profile)
    if page.describes_site or not landing.language or page.judgement.verdict is not Danica.YES:
        return False
    return max(page.judgement.evidence, key=lambda item: item.weight).kind in _OF_THE_TEXT


def _shows_owner(document: PageResult, is_feed: bool, profile: Profile) -> bool:
    """Whether a danica PDF or feed shows whose the site is.

    Any site may offer a translation or a report on the country, but a feed is its own writing.
    """
    if is_feed and document.language in profile.rules.language.codes:
        return True
    evidence, least = document.judgement.evidence, profile.rules.thresholds.yes
    is_report = any(item.kind == "topic" and item.weight >= least for item in evidence)
    signs = [item for item in evidence if item.kind not in _OF_THE_TEXT]
    return not is_report and judge(signs, profile).verdict is Danica.YES


def _own_scopes(
    analysed: AnalysedHarvest, pages: list[PageResult], judgement: Judgement, profile: Profile
) -> tuple[SiteScope, ...]:
    chain = _chain_that_counts(analysed)
    lasting = analysed.permanent_target if analysed.permanent_target in chain else chain[0]
    scopes = scopes_shown(chain, lasting or chain[0], judgement, profile.rules)
    about = [page for page in pages[1:] if page.describes_site and _is_below_front(page.url)]
    if about and judge_seed(about, profile).verdict is Danica.YES:
        return widest([*scopes, scope_of(front_page(about[0].url), profile.rules)])
    return scopes


def _chain_that_counts(analysed: AnalysedHarvest) -> list[str]:
    """The redirects as far as the last page that is danica, or else the last that was read."""
    chain = [fetch.url for fetch in analysed.trial.redirect_chain]
    judgements = {page.url: page.judgement for page in analysed.pages}
    read = [
        (judgement.verdict is Danica.YES, place)
        for place, judgement in enumerate(map(judgements.get, chain))
        if judgement and judgement.obstacle in (None, Obstacle.EMPTY)
    ]
    if read:
        return chain[: max(read)[1] + 1]
    return chain[: chain.index(analysed.permanent_target or chain[0]) + 1]


def _is_below_front(url: str) -> bool:
    """Whether the page lies right below its site's front page, as /contact does."""
    front, key = page_key(front_page(url)).rstrip("/"), page_key(url).rstrip("/")
    return key.rpartition("/")[0] == front and not is_shared_host(site_of(url))


def _from(page: PageResult) -> Judgement:
    """The page's judgement, with each finding marked as being from that page."""
    judgement = page.judgement
    evidence = [item._replace(page=page.url) for item in judgement.evidence]
    return Judgement(judgement.verdict, judgement.code, judgement.score, evidence)

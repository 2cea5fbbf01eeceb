"""The decision step: judges each analysed seed by its own pages, or asks for a few more."""

from dataclasses import replace

from danica.analysis.country.profile import Profile
from danica.executors.engine import profile_of
from danica.model.fetches import Fetch, Hop, joined
from danica.model.pages import Judgement, Obstacle
from danica.model.seeds import FRONT_PAGE, Seed
from danica.model.statuses import Danica, Status
from danica.model.transitions import SeedChange, SeedValues, Step, move
from danica.pipeline.analyse.links import InboundLinks, locked_links
from danica.pipeline.decide.own_pages import further_pages, judge_harvest, may_look_further
from danica.pipeline.decide.pages import AnalysedHarvest, analysed_harvests
from danica.pipeline.decide.verdicts import apply_verdict, send_to_curator
from danica.pipeline.filter.rules import shortener_test
from danica.pipeline.harvest.failures import failed_fetch, failure, has_retries
from danica.pipeline.harvest.looks import look_above
from danica.pipeline.harvest.trial import Trial
from danica.pipeline.run.recovery import unclaimed
from danica.progress import Progress
from danica.settings import Settings
from danica.store.store import Store
from danica.urls.sites import site_of

_TALLY = {
    (Status.DONE, Danica.YES): "judged YES",
    (Status.DONE, Danica.NO): "judged NO",
    (Status.AWAITS_CURATOR_DECISION, Danica.UNDECIDED): "left to a curator",
    (Status.HARVESTING_FAILED, Danica.UNDECIDED): "failed",
}


def decide_seeds(store: Store, progress: Progress) -> None:
    for waiting in store.seeds.in_status(Status.ANALYSIS_COMPLETED):
        seeds = unclaimed(store, waiting)
        profile, known = profile_of(store.settings), analysed_harvests(store, seeds)
        look_above(store, [(seed, known[seed.url]) for seed in seeds if seed.url in known])
        with locked_links(store, (seed.url for seed in seeds)) as inbound:
            made = store.seeds.apply(
                [decide_seed(s, known.get(s.url), inbound, profile, store.settings) for s in seeds]
            )
        for _, values in made:
            if what := _TALLY.get((values["status"], values.get("danica", Danica.UNDECIDED))):
                progress.count(what)


def decide_seed(
    seed: Seed,
    analysed: AnalysedHarvest | None,
    inbound: InboundLinks,
    profile: Profile,
    settings: Settings,
) -> SeedChange:
    if not analysed:
        return move(seed, Step.DECIDE, Status.READY_FOR_HARVESTING, "No harvest is on record")
    has_further = analysed.harvest.further_fetches is not None
    may_look = not has_further and may_look_further(seed, analysed, profile, settings)
    if may_look and (leads := further_pages(analysed, settings)):
        why = f"Not decisive; {len(leads)} further pages are wanted"
        return move(seed, Step.DECIDE, Status.READY_FOR_HARVESTING, why, leads=tuple(leads))
    judgement, scopes = judge_harvest(analysed, profile)
    judgement = replace(judgement, steps=_steps(seed, analysed))
    if blocking_failure := _blocking_failure(seed, analysed, judgement, settings):
        return failed_fetch(seed, Step.DECIDE, analysed.trial, blocking_failure, settings)
    values: SeedValues = {"redirected_url": analysed.permanent_target, "scopes": scopes}
    if not analysed.pages:
        why = _why_no_page(analysed.trial, settings)
        values["judgement"] = None
        return send_to_curator(seed, Step.DECIDE, why, settings, **values)
    if judgement.obstacle:
        return _after_obstacle(seed, analysed, judgement, settings)
    # Only now, so that what is fetched does not depend on which links are known yet.
    weighed = inbound.added_to(judgement, seed.url, profile)
    if weighed.verdict is not judgement.verdict and weighed.verdict is Danica.YES:
        values["scopes"] = ()  # its own page is danica after all, and not just its parts
    values["captured_time"] = analysed.pages[0].time
    return apply_verdict(seed, Step.DECIDE, weighed, settings, **values)


def _steps(seed: Seed, analysed: AnalysedHarvest) -> tuple[str, ...]:
    steps = analysed.trial.steps(analysed.harvest.further_fetches or ())
    return ("read the front page behind a seed", *steps) if seed.source == FRONT_PAGE else steps


def _blocking_failure(
    seed: Seed, analysed: AnalysedHarvest, judgement: Judgement, settings: Settings
) -> Fetch | None:
    """The failed fetch, if any, that makes a NO or an obstacle a failed harvest instead."""
    if judgement.verdict is not Danica.NO and not judgement.obstacle:
        return None
    fetch = analysed.trial.blocking_failure(analysed.harvest.further_fetches or ())
    return fetch if fetch is analysed.trial.landing or has_retries(seed, settings.harvest) else None


def _after_obstacle(
    seed: Seed, analysed: AnalysedHarvest, judgement: Judgement, settings: Settings
) -> SeedChange:
    obstacle, why = judgement.obstacle, judgement.reasons[0]
    values: SeedValues = {"redirected_url": analysed.permanent_target}
    if obstacle is Obstacle.ERROR_PAGE or obstacle is Obstacle.PARKED:
        values["outcome"] = obstacle.value
        why, is_transient = f"Harvest failed: {why}", obstacle is Obstacle.ERROR_PAGE
        limits = settings.harvest
        return failure(seed, Step.DECIDE, why, limits, is_transient=is_transient, **values)
    if framed := _foreign_frames(analysed.trial):
        why = f"It only frames another site, {framed[0]}"
    values |= {"judgement": judgement, "captured_time": analysed.pages[0].time, "scopes": ()}
    return send_to_curator(seed, Step.DECIDE, joined(why, *judgement.steps), settings, **values)


def _foreign_frames(trial: Trial) -> list[str]:
    frames = (fetch.url for fetch in trial.fetches if fetch.hop is Hop.FRAME)
    return [url for url in frames if site_of(url) not in trial.sites]


def _why_no_page(trial: Trial, settings: Settings) -> str:
    if site_of(trial.landing.url) in trial.shortener_sites(shortener_test(settings.seeds)):
        return f"It ends at the shortener's own page, {trial.landing.url}"
    if site_of(trial.landing.url) in trial.sites:
        return f"What {trial.landing.url} serves is not a web page"
    return f"It leads to a platform's own page, {trial.landing.url}, which says nothing about it"

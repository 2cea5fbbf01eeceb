import shutil
import threading
from pathlib import Path

import pytest

from danica.analysis.country.profile import load_profile
from danica.analysis.html.parse import parse_page
from danica.analysis.page import analyse_page, analyse_parsed, restored
from danica.model.captures import Capture
from danica.model.pages import judgement_to_json
from danica.settings import load_settings
from danica.store.store import open_store
from tests.support.cases import analyse, hard_cases, read_cases
from tests.support.command import Command
from tests.support.home import configure
from tests.support.own_profile import change_profile
from tests.support.prose import (
    DANISH,
    DANISH_ADDRESS,
    DOUBTFUL,
    ENGLISH,
    FAILED,
    FOR_CURATOR,
    NO,
    READY,
    YES,
)
from tests.support.warcs import write_pages
from tests.support.web import page

MARKED = ENGLISH + '<script type="application/ld+json">{"addressCountry": "DK"}</script>'
PAGES = {
    "danish": DANISH + '<a href="http://linked.example/">.</a>',
    "english": ENGLISH,
    "linked": ENGLISH,
    "marked": MARKED,
    "town": DOUBTFUL,
    "menus": ENGLISH + '<nav><a href="//x.dk">Log ind</a> <a href="//y.dk">Hjælp</a></nav>',
    "parked": "<title>This domain is for sale</title><p>Buy this domain.</p>",
}
CHANGES = {
    "weights": {"language = 8": "language = 1", "currency = 3": "currency = 5"},
    "links": {"inbound_links = 2": "inbound_links = 25"},
    "lost links": {"inbound_links = 2": "inbound_links = 25", "language = 8": "language = 1"},
    "rules": {'code = "DK"': 'code = "NO"', 'currency = "DKK"': 'currency = "NOK"'},
}


def contents(store):
    tables = (store.seeds.table, store.domains.table, store.results.table)
    return [[row for rows in table.pages() for row in rows] for table in tables]


def outcome(store):
    seeds, domains, _ = contents(store)
    pages = store.results.pages_at(seed.url for seed in seeds)
    return (
        [(s.url, s.status, s.danica, s.status_reason, s.judgement, s.queue_rank) for s in seeds],
        [(row.domain, row.danicastatus) for row in domains],
        {each.url: each.judgement for each in pages},
    )


def flips(danica, *options):
    return {(f["url"], f["before"], f["after"]) for f in danica.json("rescore", *options)}


@pytest.fixture
def harvested(danica, sites):
    sites.routes |= {f"http://{name}.example/": page(html) for name, html in PAGES.items()}
    danica.run(*sites.routes)
    return list(sites.routes)


def check_against_fresh_run(danica, store, sites, seeds, change, has_archive):
    before = danica.states()
    change_profile(danica.home, CHANGES[change])
    if not has_archive:
        shutil.rmtree(danica.home / "archive")
    untouched = contents(store)
    foreseen = flips(danica, "--dry-run")
    assert contents(store) == untouched
    assert flips(danica) == foreseen
    changed = {url for url, state in danica.states().items() if state != before[url]}
    assert changed == {url for url, _, _ in foreseen} != set()
    pairs = zip(contents(store)[0], untouched[0], strict=True)
    assert {new.url for new, old in pairs if new.history != old.history} == changed
    assert flips(danica) == set()

    fresh = danica.home.with_name("fresh")
    configure(fresh, crawl={"delay": 0, "canary_host": "", "proxy": sites.proxy})
    configure(fresh, browser={"pictures": False})
    change_profile(fresh, CHANGES[change])
    Command(fresh).run(*seeds)
    with open_store(load_settings(fresh)) as other:
        assert outcome(store) == outcome(other)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("change", ["weights", "lost links", "rules"])
def test_rescore_gives_what_a_fresh_run_gives(danica, store, sites, harvested, change):
    check_against_fresh_run(danica, store, sites, harvested, change, has_archive=True)


def test_so_it_does_when_the_archives_are_gone(danica, store, sites, harvested):
    check_against_fresh_run(danica, store, sites, harvested, "links", has_archive=False)


def test_stored_text_and_remains_give_the_judgement_of_the_record():
    profile = load_profile("denmark")
    for case in (*read_cases("development"), *hard_cases()):
        capture = Capture(case.url, 0, 200, {"content-type": "text/html"}, case.html.encode())
        result = analyse_page(capture, profile)
        again = analyse_parsed(restored(result), profile)
        assert (again.judgement, again.criteria) == (result.judgement, result.criteria)
        assert restored(result).furniture_links == parse_page(capture).furniture_links


@pytest.mark.sqlite_only
def test_decisions_and_rulings_stay_and_flips_are_delivered(danica, home, harvested):
    danica("seeds", "accept", "english.example")
    danica("domains", "reject", "town.example")
    assert "http://danish.example/" in danica.exported()
    change_profile(home, {"yes = 4": "yes = 20", "no = 1.5": "no = 20"})
    turned = {(f"http://{name}.example/", "YES", "NO") for name in ("danish", "marked")}
    assert flips(danica) == turned
    [shown] = danica.json("seeds", "show", "danish.example")
    assert shown["history"][-1]["who"] == "rescore"
    assert "withdraw" in danica("export", "--output", "next.txt").output.lower()


@pytest.mark.sqlite_only
def test_a_word_list_can_make_a_page_an_obstacle_and_back(danica, home, sites):
    sites["http://a.example/"] = page(ENGLISH)
    danica.run("a.example")
    (home / "lists").mkdir()
    (home / "lists" / "parked_phrases_UTF8.txt").write_text("bicycle repairs\n")
    for lists, state in (("lists", FAILED), ("", NO)):
        configure(home, analysis={"word_lists": lists})
        assert "1 pages read from archives" in danica("rescore").stderr
        assert danica.states() == {"http://a.example/": state}


@pytest.mark.sqlite_only
def test_a_seed_that_is_no_longer_clear_gets_a_whole_visit(danica, home, sites):
    sites["http://a.example/"] = page(DANISH + '<a href="/c">Mere</a>')
    sites.routes |= {"/sitemap.xml": page("http://a.example/d"), "/d": page(DANISH_ADDRESS)}
    danica.run("a.example")
    change_profile(home, {"language = 8": "language = 1"})
    danica("rescore")
    assert danica.states() == {"http://a.example/": READY}
    danica("run")
    assert danica.states() == {"http://a.example/": YES}


@pytest.mark.sqlite_only
def test_pages_from_analyse_are_found_from_any_folder(danica, home, monkeypatch):
    url = "http://a.example/"
    danica.load(url)
    danica("analyse", write_pages(Path("a.warc.gz"), {url: DANISH}))
    monkeypatch.chdir(home)
    assert "1 pages read from archives" in danica("rescore").stderr
    change_profile(home, {"language = 8": "language = 1"})
    assert flips(danica) == {(url, "YES", "NO"), (url, "YES", "READY_FOR_HARVESTING")}


@pytest.mark.sqlite_only
def test_a_rescore_that_died_is_finished_by_the_next(danica, home, harvested, monkeypatch):
    change_profile(home, CHANGES["weights"])
    foreseen = flips(danica, "--dry-run")
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("danica.evaluation.rescore._revise", None)
        danica("rescore")
    assert danica.states()["http://town.example/"] == FOR_CURATOR
    assert flips(danica) == foreseen
    assert danica.states()["http://town.example/"] == YES


@pytest.mark.sqlite_only
def test_rescore_leaves_a_seed_to_the_run_that_is_harvesting_it(danica, home, sites, harvested):
    change_profile(home, CHANGES["weights"])
    rescored = []

    def answer(_):
        rescored.append(danica.spawn("rescore").communicate()[0])
        return page(DOUBTFUL)

    sites["http://english.example/"] = answer
    danica("seeds", "retry", "english.example")
    danica("run")
    assert "town.example" in rescored[0]
    assert [danica.states()[f"http://{n}.example/"] for n in ("english", "town")] == [YES, YES]
    assert flips(danica) == set()


@pytest.mark.sqlite_only
def test_old_results_without_text_or_a_url_are_left_alone(danica, store):
    rows = [("http://a.example/", "old", "1 x", None), ("no url", "old", "1 x", "aGVq")]
    judged = judgement_to_json(analyse(DANISH).judgement)
    columns = ("url", "harvestname", "C1a", "Ctext", "judgement")
    store.results.table.put([(*row, judged) for row in rows], columns)
    before = contents(store)
    assert flips(danica) == set()
    assert contents(store) == before


@pytest.mark.sqlite_only
def test_a_run_that_is_under_way_leaves_no_verdict_by_the_old_profile(danica, home, sites):
    asked, may_answer = threading.Event(), threading.Event()

    def answer(hit):
        asked.set()
        may_answer.wait(60)
        return page(DOUBTFUL)

    sites["/"] = answer
    danica.load("a.example")
    with danica.spawn("run") as run:
        assert asked.wait(60)
        change_profile(home, CHANGES["weights"])
        with danica.spawn("rescore") as rescore:
            said = rescore.stderr.readline()
            may_answer.set()
            run.communicate(), rescore.communicate()
    assert danica.states() == {"http://a.example/": YES}
    assert "Waiting for the run" in said

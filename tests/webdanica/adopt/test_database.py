import os
from contextlib import closing, nullcontext
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danica.clock import DAY, now
from danica.model.seeds import Seed
from danica.model.statuses import Danica, Status
from danica.settings import load_settings
from danica.store import schemas
from danica.store.database import StoreError
from danica.store.migrations import (
    ADOPTION_UNFINISHED,
    drop_tables,
    migrate,
    migration_files,
    statements,
)
from danica.store.sqlite import Sqlite
from danica.store.store import open_database, open_store
from danica.store.table import Table
from danica.webdanica.adopt import database as adopt
from danica.webdanica.adopt.seeds import converted, merged
from tests.support.command import Command, wait_until
from tests.support.home import configure
from tests.support.prose import DANISH, DANISH_PAGE, FILTERED, FOR_CURATOR, NEW, READY, YES
from tests.support.webdanica import (
    ACCEPTED,
    LOADED,
    REJECTED,
    Webdanica,
    filtered,
    judged,
    seed_fields,
)

LATER = LOADED + DAY
LONG = "http://a.example/" + "x" * 1000
STATES = {
    "http://a.example/": YES,
    "http://b.example/": ("REJECTED", "NO"),
    "http://c.example/": FOR_CURATOR,
    "http://stuck.example/": READY,
    "http://reset.example/": READY,
    "http://overwritten.example/": YES,
    "http://trap.example/calendar": FILTERED,
    "http://xn--blbr-roah.example/x": YES,
    "http://turned.example/": ("REJECTED", "NO"),
    "http://[bad": FILTERED,
    "50% off": FILTERED,
}


def write_history(old):
    old.seed("http://A.example", **ACCEPTED)
    old.seed("http://a.example", **judged(4, 4), exported=True, exported_time=LATER)
    old.seed("http://a.example/", **judged(1, 30, "trial-0"), updated_time=LATER)
    old.seed("http://b.example", **judged(4, 414), exported=True, exported_time=LATER)
    old.seed("http://b.example/#top", **REJECTED)
    old.seed("http://c.example", **judged(0, 324))
    old.seed("http://C.example/", updated_time=LATER)
    old.seed("http://stuck.example", status=4)
    old.seed("http://reset.example", **ACCEPTED | {"status": 1})
    old.seed("http://overwritten.example", **ACCEPTED | {"status": 10, "status_reason": "Set to"})
    old.seed("http://trap.example/calendar", **filtered("it matches ... in blacklist 'traps'"))
    on_danish_domain = filtered("... has been accepted as a full DANICA domain")
    old.seed("http://blåbær.example/x", **on_danish_domain)
    old.seed("http://turned.example", **on_danish_domain)
    old.seed("http://[bad", **ACCEPTED, exported=True)
    old.seed("50% off", status=1)
    old.domain("Blåbær.example", 4)
    old.domain("xn--blbr-roah.example", 0, LATER)
    old.domain("Turned.example", 4)
    old.domain("turned.example", 1, LATER)
    old.domain("N/A", 1)
    old.blacklist("1", "traps", "(", ".*calendar.*")
    old.blacklist("2", "traps", ".*calendar.*")
    old.harvest("trial-1", "http://a.example", LOADED)
    old.harvest("by-hand", "http://A.example", LATER)
    old.result("http://a.example", "trial-1", 4, "på dansk")
    old.result("http://A.example", "by-hand", 30, "one")
    old.result("http://a.example/", "by-hand", 324, "two")
    old.result(LONG[:900], "trial-1", -1065536, "long", urlOrig=LONG)
    old.put(schemas.STATECACHE, {"uuid": LOADED, "totalSeedsCount": 15})


def check_adopted(danica):
    assert danica.states() == STATES
    check_sites_decisions_and_deliveries(danica)
    [totals] = danica.json("stats")
    assert (totals["seeds"], totals["harvests"], totals["criteria_results"]) == (11, 2, 4)
    [shown] = danica.json("seeds", "show", "http://a.example")
    assert shown["decided_by"]
    assert shown["exported_time"] == "2017-07-15T02:40:00Z"
    assert [harvest["name"] for harvest in shown["harvests"]] == ["trial-1", "by-hand"]
    told = [event["why"].split("'")[1] for event in shown["history"][1:]]
    assert sorted(told) == ["http://A.example", "http://a.example", "http://a.example/"]
    assert danica.seeds()["http://c.example/"]["code"] == 324
    with open_store(load_settings(danica.home)) as store:
        page = store.results.whole_page("http://a.example/", "trial-1")
        assert (page.text, page.time, page.judgement.verdict) == ("på dansk", LOADED, Danica.YES)
        assert store.results.whole_page("http://A.example", "by-hand").text == "one"
        assert store.results.whole_page("http://a.example/", "by-hand").text == "two"
        assert store.results.whole_page(LONG, "trial-1").judgement.verdict is Danica.UNDECIDED
        [domain] = store.domains.table.get(["turned.example"])
        assert domain.notes.count("[Turned.example]") == domain.notes.count("[turned.example]") == 1


def check_sites_decisions_and_deliveries(danica):
    sites = {site["site"]: site["verdict"] for site in danica.json("sites", "list")}
    assert [sites[f"{name}.example"] for name in ("a", "b", "c", "turned")] == [
        *("YES", "NO", "UNDECIDED", "NO")
    ]
    decisions = danica("decisions", "list").stdout
    assert decisions.count("a Webdanica curator") == 5
    assert "Rejected turned.example" in decisions
    with open_store(load_settings(danica.home)) as store:
        assert {"a.example", "b.example"} <= {row.site for row in store.deliveries.table.all()}


def check_work_goes_on(danica):
    assert danica.exported() == ["http://overwritten.example/", "http://xn--blbr-roah.example/"]
    [withdrawn] = danica.home.parent.glob("*.withdrawn.txt")
    assert withdrawn.read_text().splitlines()[1:] == ["http://b.example/"]
    danica.load("http://new.example/calendar", "http://www.blåbær.example/", "http://a.example")
    danica("seeds", "filter")
    danica("blacklists", "test", "-", input=".*æ.*")
    states = danica.states()
    assert states.pop("http://new.example/calendar") == FILTERED
    assert states == STATES | {"http://www.xn--blbr-roah.example/": YES}
    danica("blacklists", "remove", "traps")
    reopened = dict.fromkeys(["http://new.example/calendar", "http://trap.example/calendar"], NEW)
    assert danica.states() == states | reopened


@pytest.fixture
def old(home):
    with closing(open_database(load_settings(home))) as database:
        yield Webdanica(database)


class Cut(BaseException):
    pass


def cut_at(monkeypatch, kind, number):
    """Ends the command just after its `number`th write."""
    left = [number]

    def cutting(write):
        def cut(self, *arguments, **options):
            result = write(self, *arguments, **options)
            left[0] -= 1
            if left[0] <= 0:
                raise Cut
            return result

        return cut

    for name in ("upsert", "execute"):
        monkeypatch.setattr(kind, name, cutting(getattr(kind, name)))


@pytest.mark.sqlite_only
def test_adopts_webdanicas_rows(danica, old):
    write_history(old)
    assert "danica db migrate" in danica("seeds", "list", exit_code=1).stderr
    warnings = danica("db", "migrate").stderr
    assert "'(' is kept but not used" in warnings
    assert "'N/A' is kept" in warnings
    check_adopted(danica)
    assert danica("db", "migrate").stdout == "The database is up to date\n"
    check_work_goes_on(danica)


@pytest.mark.sqlite_only
def test_the_first_run_harvests_only_what_was_waiting(danica, old, sites):
    write_history(old)
    old.harvest("trial-2", "http://stuck.example", LOADED)
    sites.routes["/"] = DANISH_PAGE
    danica("db", "migrate")
    danica("run")
    waiting = ["http://stuck.example/", "http://reset.example/"]
    assert danica.states() == STATES | dict.fromkeys(waiting, YES)


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_cut_after_any_write_loses_nothing_even_without_transactions(tmp_path, monkeypatch):
    with closing(Sqlite(tmp_path / "old.db")) as database:
        write_history(Webdanica(database))
        adopt._mark_unfinished(database)
        migrate(database)
    for number in range(1, 100):
        danica = Command(tmp_path / str(number))
        danica.home.mkdir()
        (danica.home / "danica.db").write_bytes((tmp_path / "old.db").read_bytes())
        with monkeypatch.context() as patch:
            patch.setattr(Sqlite, "transaction", lambda _: nullcontext())
            cut_at(patch, Sqlite, number)
            try:
                danica("db", "migrate")
                break
            except Cut:
                pass
        with closing(Sqlite(danica.home / "danica.db")) as database:
            database.execute("DELETE FROM workers")  # as this process lives on
        danica("db", "migrate")
        check_adopted(danica)
    assert 15 < number < 99


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_killed_adoption_bars_commands_and_resumes(danica, old):
    urls = [f"http://{www}{n}.example" for n in range(3000) for www in ("s", "S")]
    old.put(schemas.SEEDS, *(seed_fields(url, status=8) for url in urls))
    with danica.spawn("db", "migrate") as running:
        wait_until(lambda: old.database.query("SELECT 1 FROM seeds WHERE host <> 'N/A' LIMIT 1"))
        running.kill()
    assert "not finished" in danica("run", exit_code=1).stderr
    danica("db", "migrate")
    with open_store(load_settings(danica.home)) as store:
        seeds = store.seeds.table.select()
    assert [len(seed.events) for seed in seeds] == [3] * 3000
    days = [(seed.due_time - now()) // DAY for seed in seeds]
    assert min(days) >= 0
    assert max(map(days.count, set(days))) < 100


@pytest.mark.sqlite_only
def test_a_short_link_stands_for_its_target(danica, old):
    old.seed("http://t.co/a", **judged(4, 4), redirected_url="http://A.example")
    old.seed("http://t.co/b", status=1, redirected_url="http://B.example")
    danica("db", "migrate")
    assert danica.exported() == ["http://a.example/"]
    danica("domains", "load", "-", "--rejected", input="b.example")
    assert danica.states()["http://t.co/b"] == ("REJECTED", "NO")


@pytest.mark.sqlite_only
def test_adds_the_columns_that_an_early_release_lacks(danica, old):
    old.domain("a.example", 4)
    old.database.execute("ALTER TABLE domains DROP COLUMN inserted_time")
    danica("db", "migrate")
    danica.load("http://a.example/", "http://b.example/")
    danica("seeds", "filter")
    assert danica.states() == {"http://a.example/": YES, "http://b.example/": READY}


@pytest.mark.sqlite_only
def test_untidy_rows_can_be_read_afterwards(danica, old):
    old.put(schemas.BLACKLISTS, {"uid": "bare"})
    old.seed("http://a.example", **judged(4, 4))
    old.harvest("trial-1", "http://a.example", LOADED)
    links = [
        "http://B.example",
        "http://b.example/#top",
        "/om",
        "",
        "mailto:a@b.example",
        "http://[",
    ]
    old.result("http://a.example", "trial-1", 4, "", Ctext="på dansk", Clinks=links)
    old.result("dns:a.example", "trial-1", 0, "x", Clinks=links)
    danica("db", "migrate")
    assert [row["name"] for row in danica.json("blacklists", "list")] == ["bare"]
    danica("rescore")
    with open_store(load_settings(danica.home)) as store:
        page = store.results.whole_page("http://a.example/", "trial-1")
        assert store.results.whole_page("dns:a.example", "trial-1").links == ["http://b.example/"]
    assert (page.text, page.links) == ("på dansk", ["http://b.example/", "http://a.example/om"])


@pytest.mark.sqlite_only
def test_rescore_leaves_webdanicas_results_and_verdicts_as_they_are(danica, old):
    write_history(old)
    old.result("http://c.example", "trial-1", 30, DANISH, seedurl=None, C1a="1 x")
    danica("db", "migrate")
    with open_store(load_settings(danica.home)) as store:
        before = store.results.table.all()
        assert danica.json("rescore") == []
        assert store.results.table.all() == before
        [page] = store.pages.corpus().get(["http://c.example/"]).values()
    assert list(page.links) == ["http://a.example/"]
    assert danica.states() == STATES


@pytest.mark.sqlite_only
def test_an_unknown_status_stops_the_adoption_until_it_is_corrected(danica, old):
    old.seed("http://a.example", status=99)
    assert "99, which is no Status" in danica("db", "migrate", exit_code=1).stderr
    old.seed("http://a.example", status=1)
    danica("db", "migrate")
    assert danica.states() == {"http://a.example/": READY}


def migrate_as_released(database):
    """The first release went statement by statement, and stopped at the eleventh index."""
    first, second = (statements(migration_files("phoenix")[number]) for number in (1, 2))
    database.execute(first[0])
    database.execute("UPSERT INTO migrations VALUES (1, 0)")
    with pytest.raises(StoreError, match="ERROR 1047"):
        list(map(database.execute, second))
    mark = "UPSERT INTO leases (name, note) VALUES ('upkeep unfinished', ?)"
    database.execute(mark, [ADOPTION_UNFINISHED])


@pytest.mark.service("Phoenix")
def test_finishes_on_phoenix_what_the_first_release_began(cluster, tmp_path, monkeypatch):
    def cut_if_seeds(table, keys, delete=Table.delete):
        if table.name == "seeds":
            raise Cut
        delete(table, keys)

    danica = Command(tmp_path / "home")
    configure(danica.home, store=cluster.prefixed(f"old{os.getpid()}"))
    try:
        with closing(open_database(load_settings(danica.home))) as database:
            write_history(Webdanica(database))
            assert "was left as it is" in danica("stats", exit_code=1).stderr
            migrate_as_released(database)
        assert "not finished: run `danica db migrate`" in danica("stats", exit_code=1).stderr
        with monkeypatch.context() as patch:
            patch.setattr(Table, "delete", cut_if_seeds)
            with pytest.raises(Cut):
                danica("db", "migrate")
        assert "not finished" in danica("stats", exit_code=1).stderr
        danica("db", "migrate")
        check_adopted(danica)
        check_work_goes_on(danica)
    finally:
        if not cluster.is_own:
            with closing(open_database(load_settings(danica.home))) as database:
                drop_tables(database)


ROWS = st.builds(
    lambda url, state, time, exported: seed_fields(
        url, **state, updated_time=time, exported=exported
    ),
    st.sampled_from(["http://a.example", "http://A.example/", "HTTP://a.example:80/#x"]),
    st.sampled_from(
        [ACCEPTED, REJECTED, judged(4, 4), judged(1, 30), filtered("x"), {"status": 2}]
    ),
    st.sampled_from([LOADED, LATER]),
    st.booleans(),
)


@settings(derandomize=True, max_examples=100)
@given(st.lists(ROWS, min_size=2, unique_by=lambda row: row["url"]))
def test_merging_is_free_of_order_and_repeats(rows):
    typed = [
        row | {"status": Status(row["status"]), "danica": Danica(row["danica"])} for row in rows
    ]
    seeds = [converted(Seed(**row), 0) for row in typed]
    whole = reduce(merged, seeds)
    assert whole == reduce(merged, [*reversed(seeds), *seeds])
    assert whole.exported == any(row["exported"] for row in rows)
    assert bool(whole.decided_by) == any("webuser" in row.get("danica_reason", "") for row in rows)

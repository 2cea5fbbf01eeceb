"""Whole runs on Phoenix: their queries, their company, and the loss of their server."""

import re
from collections import Counter

import pytest

from danica.model.statuses import AnalysisStatus, Danica, Status
from danica.store import searches
from danica.store.phoenix.sql import with_prefix
from tests.support.command import Command, wait_until
from tests.support.home import configure
from tests.support.prose import DANISH_PAGE, YES

pytestmark = pytest.mark.phoenix_only
# These hold a row for each list, process, property or migration.
ONE_ROW = re.compile(r"FROM \w+ +(ORDER BY id DESC NULLS LAST )?LIMIT 1$")
SMALL_TABLES = re.compile(r"FROM \w*(blacklists|nas_orders|store_properties|workers|migrations)\b")
SEED_FILTERS = [
    *({}, {"text": "a"}, {"status": Status.NEW}),
    *({"danica": Danica.YES}, {"danica": Danica.YES, "status": Status.DONE}),
    {"danica": Danica.UNDECIDED},
]
RESULT_FILTERS = [{}, {"text": "a"}, {"harvest": "h"}, {"code": 4}, {"danica": Danica.NO}]


def seeds(count, name="s"):
    return [f"http://{name}{n}.example/" for n in range(count)]


def explain(database, sql, parameters):
    values = (f"'{value}'" if isinstance(value, str) else f"{value:d}" for value in parameters)
    literal = re.sub(r"\?", lambda _: next(values), sql)
    return " ".join(row[0] for row in database._session.run(f"EXPLAIN {literal}", ()))


def noted_queries(phoenix, monkeypatch):
    queries, query = {}, type(phoenix).query

    def noting(database, sql, parameters=()):
        queries[with_prefix(sql, database.prefix)] = parameters
        return query(database, sql, parameters)

    monkeypatch.setattr(type(phoenix), "query", noting)
    return queries


def test_every_query_of_a_run_uses_a_key_or_an_index(danica, sites, phoenix, monkeypatch):
    sites["/"] = DANISH_PAGE
    danica.load("first.example")
    monkeypatch.setattr("danica.reports.workflow.stats.COUNTED_AT_ONCE", 0)
    monkeypatch.setattr("danica.reports.workflow.stats._RECOUNT_MILLISECONDS", 3_600_000)
    danica("stats")  # counts the sites, which a large store then keeps for a while
    queries = noted_queries(phoenix, monkeypatch)
    monkeypatch.setattr("danica.pipeline.filter.seeds.BATCH", 2)
    danica.run(*seeds(5))
    danica.exported()
    danica("seeds", "reject", "s1.example")
    danica("seeds", "show", "s1.example")
    danica("domains", "load", "-", "--rejected", input="s2.example")
    danica.exported()
    danica("stats")
    phoenix.query("SELECT id FROM workers")
    plans = {sql: explain(phoenix, sql, values) for sql, values in list(queries.items())}
    scans = [sql for sql, plan in plans.items() if "FULL SCAN" in plan]
    assert scans, "the query of workers is one"
    assert [sql for sql in scans if not SMALL_TABLES.search(sql) and not ONE_ROW.search(sql)] == []
    indexes = set(re.findall(r"SEEDS_BY_(\w+)", " ".join(plans.values())))
    assert indexes >= {"QUEUE", "SITE", "DUE_TIME", "OWED", "UNCOUNTED"}


def test_round_trips_do_not_grow_with_each_seed(gateway, danica, sites, monkeypatch):
    sites["/"] = DANISH_PAGE
    # Or a slow machine makes more checkpoints, and each has its round trips.
    monkeypatch.setattr("danica.crawl.crawler.CHECKPOINT_SECONDS", (60, 60))

    def round_trips(urls):
        gateway.requests.clear()
        danica.run(*urls)
        assert len(danica.exported()) == len(urls)
        return len(gateway.requests)

    few, many = round_trips(seeds(10, "few")), round_trips(seeds(210, "many"))
    assert many - few < 200 / 2


def test_runs_from_two_homes_share_the_work_and_fetch_no_seed_twice(danica, sites, home, store):
    def hold_until_both_are_at_work(hit):
        wait_until(lambda: len(list(shared.glob("*/*"))) > 1)
        return DANISH_PAGE

    shared, other = home.parent / "shared", Command(home.parent / "other")
    sites["/"] = hold_until_both_are_at_work
    configure(home, store={"archive": str(shared)}, crawl={"connections": 2})
    other.home.mkdir()
    (other.home / "danica.toml").write_text((home / "danica.toml").read_text())
    danica.load(*seeds(100))
    runs = [danica.spawn("run"), other.spawn("run")]
    assert [run.communicate()[1] for run in runs] == ["", ""]
    assert other.states() == dict.fromkeys(seeds(100), YES)
    assert Counter(hit.url for hit in sites.log if hit.path == "/") == Counter(seeds(100))
    files = {file for harvest in store.results.harvests.select() for file in harvest.files}
    assert len({file.split("-")[3] for file in files}) == 2, "each worker names its own files"
    assert +store.totals.read() == +store.totals.recount()


def test_losing_the_server_gives_one_clear_error_and_a_rerun_finishes(
    gateway, cluster, danica, sites, home, store_settings
):
    """A cluster that others may be using is only cut off."""
    is_lost = []
    sites["/"] = lambda hit: wait_until(lambda: is_lost) or DANISH_PAGE
    if cluster.is_own:
        configure(home, store=store_settings)
    danica.load(*seeds(20))
    with danica.spawn("run") as run:
        wait_until(lambda: "/" in sites.paths())
        try:
            gateway.is_down = True
            if cluster.is_own:
                cluster.script("kill", "queryserver")
            is_lost.append(True)
            error = run.communicate(timeout=60)[1]
        finally:
            gateway.is_down = False
            if cluster.is_own:
                cluster.script("start", "queryserver")
    assert run.returncode == 1
    assert re.fullmatch(r"Error: cannot reach Phoenix at http://127\.0\.0\.1:\d+/: .*\n", error)
    danica("run")
    assert danica.states() == dict.fromkeys(seeds(20), YES)
    assert danica.json("stats")[0]["harvests"] == 20


def test_lists_are_paged_in_the_order_of_an_index(store, phoenix, monkeypatch):
    rows = [(f"h{n}", n // 3 + 1, n % 2) for n in range(20)]
    store.results.harvests.put(rows, ("harvestname", "harvested_time", "analysis_state"))

    def names(listing):
        parts = [listing.part("", 4)]
        while parts[-1].cursor:
            parts.append(listing.part(parts[-1].cursor, 4))
        return [row[0] for part in parts for row in part.rows]

    queries = noted_queries(phoenix, monkeypatch)
    newest = sorted(rows, key=lambda row: (row[1], row[0]), reverse=True)
    assert names(searches.harvests(store, "", None)) == [name for name, *_ in newest]
    assert names(searches.harvests(store, "", AnalysisStatus(1))) == [r[0] for r in newest if r[2]]
    for listing in (
        *(searches.seeds(store, **choice) for choice in SEED_FILTERS),
        *(searches.domains(store, "", tld, None) for tld in ("", "com")),
        searches.domains(store, "", "", Danica.YES),
        *(searches.results(store, **choice) for choice in RESULT_FILTERS),
        searches.harvests(store, "a", None),
        searches.ingests(store, ""),
    ):
        names(listing)
    plans = {sql: explain(phoenix, sql, values) for sql, values in list(queries.items())}
    assert [sql for sql, plan in plans.items() if "SORTED BY" in plan] == []

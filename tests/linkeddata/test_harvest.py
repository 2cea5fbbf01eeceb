import bz2
import lzma
import sqlite3
import threading

import pytest

from danica.demo.server import serving_demo_web
from tests.support.command import wait_until
from tests.support.home import configure
from tests.support.linked import DEMO_FINDS, SEEDS, harvest, links, listed, turtle
from tests.support.web import page, redirect, response

A, B = "http://a.example/", "http://b.example/"
FIGURES = ("seeds", "failed_seeds", "fetches", "failed_fetches", "finds", "finished")
one_store = pytest.mark.sqlite_only


@pytest.fixture
def demo_web(home):
    with serving_demo_web() as proxy:
        configure(home, crawl={"proxy": proxy})
        yield


def figures(danica):
    return [tuple(crawl[name] for name in FIGURES) for crawl in danica.json("ld", "crawls")]


@one_store
def test_the_demo_gives_exactly_its_finds(danica):
    assert "15 finds (11 verified)" in danica("ld", "demo", "--into", danica.home).stdout
    assert listed(danica) == DEMO_FINDS
    finds = danica.json("ld", "list")
    assert all(find["verified"] is (find["state"] == "verified") for find in finds)


@pytest.mark.slow
def test_a_killed_harvest_resumes(danica, store, demo_web):
    tables = store.linked_data
    process = danica.spawn("ld", "harvest", SEEDS, "--delay", "0.3")
    wait_until(tables.fetches.count)
    marked = tables.fetches.select()
    wait_until(lambda: tables.fetches.count() > len(marked))  # the first checkpoint is whole
    process.kill()
    process.communicate()
    [stopped], kept = tables.all_crawls(), tables.fetches.select()
    assert not stopped.finished
    assert stopped.ended_time >= max(fetch.fetched_time for fetch in kept)

    assert "Resuming crawl 1" in danica("ld", "harvest", SEEDS).stderr
    assert listed(danica) == DEMO_FINDS
    assert set(marked) < set(tables.fetches.select())
    [crawl] = tables.all_crawls()
    assert stopped.milliseconds < crawl.milliseconds < crawl.ended_time - crawl.started_time
    assert not list(danica.home.glob("frontiers/*"))

    danica("ld", "harvest", SEEDS)
    assert figures(danica) == [(6, 1, 42, 3, 15, True)] * 2
    assert listed(danica) == listed(danica, "--crawl", 1) == DEMO_FINDS


def test_harvests_at_once_do_not_collide(danica, sites, tmp_path):
    gate = threading.Event()
    sites["/"] = lambda hit: gate.wait(30) and turtle()
    for name in "ab":
        (tmp_path / name).write_text(f"{name}.example")
    processes = [danica.spawn("ld", "harvest", tmp_path / name) for name in "ab"]
    wait_until(lambda: sites.paths().count("/") == 2)
    twin = danica.spawn("ld", "harvest", tmp_path / "a")
    assert "waiting" in twin.stderr.readline()
    gate.set()
    for process in (*processes, twin):
        assert "1 finds" in process.communicate()[0]
    assert figures(danica) == [(1, 0, 2, 0, 1, True)] * 2
    assert [url for url, *_ in listed(danica)] == [A, B]


def test_the_accepted_seeds_are_the_default(danica, sites):
    sites["/"] = turtle()
    assert "accepted" in danica("ld", "harvest", exit_code=1).stderr
    danica.load(A, options=["--accepted"])
    danica.load(B)
    danica("ld", "harvest")
    assert [url for url, *_ in listed(danica)] == [A]


@one_store
def test_time_runs_out_and_the_crawl_goes_on(danica, sites):
    sites["/"] = turtle()
    assert harvest(danica, A, options=["--max-time", 0]) == []
    assert harvest(danica, A) == [(A, A)]
    assert len(figures(danica)) == 1


@one_store
def test_redirects_keep_the_seed_and_give_the_right_base(danica, sites):
    sites[A], sites[f"{A}go"] = redirect("/go"), redirect(f"{B}x/y")
    sites[f"{B}x/y"], sites[f"{B}x/z/"] = redirect("z/"), links("next")
    sites[f"{B}x/z/next"], sites[f"{B}x/z/data"] = links("data"), turtle()
    assert harvest(danica, A) == [(f"{B}x/z/data", A)]
    [seed] = danica.json("ld", "seeds")
    assert (seed["url"], seed["landing"], seed["failed"]) == (A, f"{B}x/z/", False)


@one_store
def test_too_many_redirects_fail_the_seed(danica, sites, home):
    configure(home, crawl={"max_redirects": 1})
    sites["/"], sites["/1"], sites["/2"] = redirect("/1"), redirect("/2"), turtle()
    assert harvest(danica, A) == []
    assert [(s["outcome"], s["failed"]) for s in danica.json("ld", "seeds")] == [
        ("redirect loop", True)
    ]


@one_store
def test_queries_apostrophes_xhtml_frames_and_mail_links(danica, sites):
    html = '<?xml version="1.0"?><html><script src="x"/><iframe src="/frame"/></html>'
    sites["/"] = page(html, "application/xhtml+xml")
    sites["/frame"] = links("/d?id=1", "/d?id=2#x", "/o'neil", "mailto:a@a.example", "/a.Jpg")
    for path in ("/d?id=1", "/d?id=2", "/o'neil"):
        sites[path] = turtle()
    assert [url for url, _ in harvest(danica, A)] == [f"{A}d?id=1", f"{A}d?id=2", f"{A}o'neil"]
    assert danica.json("ld", "crawls")[0]["failed_fetches"] == 0


@one_store
def test_each_seed_gets_what_it_reaches_and_no_other_site_is_crawled(danica, sites):
    data = "http://c.example/shared.ttl"
    sites["/"] = links(data, "http://c.example/", "/away", "http://data.a.example/d")
    sites["/away"] = redirect("http://d.example/")
    sites[data] = sites["/d"] = turtle()
    assert harvest(danica, A, B) == [(data, A), (data, B), ("http://data.a.example/d", A)]
    assert set(sites.paths("c.example")) == {"/robots.txt", "/shared.ttl"}
    assert set(sites.paths("d.example")) == {"/robots.txt", "/"}


@one_store
def test_depth_robots_and_the_size_limit_hold(danica, sites, home):
    configure(home, crawl={"max_body_bytes": 1000})
    sites["/robots.txt"] = page("User-agent: *\nDisallow: /no", "text/plain")
    sites["/"] = links("/1", "/no.ttl", "/big.ttl")
    sites["/1"] = page('<link rel="meta" href="/not.ttl"><a href="/2">x</a>')
    sites["/big.ttl"] = page("<a> <b> <c> .\n" * 100_000, "text/turtle")
    harvest(danica, A, options=["--depth", 1])
    assert not {"/2", "/no.ttl", "/not.ttl"} & set(sites.paths())
    assert listed(danica) == [
        (f"{A}big.ttl", "media type", "claimed", 0),
        (f"{A}not.ttl", "link element", "claimed", 0),
    ]


@one_store
def test_negotiation_asks_little_and_finds_whole_folders(danica, sites):
    def answer(hit):
        if hit.path.startswith("/id/") and "turtle" in hit.headers["accept"]:
            return turtle()
        vary = {"Vary": "Cookie, Accept"} if hit.path.startswith("/blog/") else {}
        return response(200, "<p>Hej", {"Content-Type": "text/html", **vary})

    paths = [f"/{folder}/{n}" for folder in ("blog", "news", "id") for n in range(30)]
    sites.routes |= dict.fromkeys(paths, answer) | {"/": links(*paths)}
    assert {url for url, _ in harvest(danica, A)} == {f"{A}id/{n}" for n in range(30)}
    assert sum("turtle" in hit.headers["accept"] for hit in sites.log) <= 30 + 10


@one_store
def test_a_failed_seed_keeps_its_finds_and_a_site_that_dropped_them_does_not(danica, sites):
    sites[A], sites[B] = [turtle(), response(403)], [turtle(), links()]
    assert len(harvest(danica, A, B)) == 2
    assert harvest(danica, A, B) == [(A, A)]


@one_store
def test_bad_lines_are_named_and_a_changed_table_is_refused(danica, sites):
    result = danica("ld", "harvest", "-", input=f"{A}\nftp://a.example/\n{A}")
    assert "line 2" in result.stderr
    assert "1 seeds" in result.stdout
    assert "no seeds" in danica("ld", "harvest", "-", input="# none", exit_code=1).stderr
    database = sqlite3.connect(danica.home / "danica.db")
    database.execute("ALTER TABLE ld_finds DROP COLUMN triples")
    database.close()
    assert "ld_finds" in danica("ld", "harvest", "-", input=A, exit_code=1).stderr


@one_store
def test_a_packed_dump_is_claimed(danica, sites):
    void = "[] <http://rdfs.org/ns/void#dataDump> </a.nt.bz2>, </b.zip>, </c> ."
    sites["/"], sites["/.well-known/void"] = links("d.ttl.xz", "e.bz2"), page(void, "text/turtle")
    packed = {"a.nt.bz2": bz2.compress(b"x"), "b.zip": b"PK\3\4", "d.ttl.xz": lzma.compress(b"x")}
    for name, body in (packed | {"e.bz2": bz2.compress(b"x")}).items():
        sites[f"/{name}"] = page(body, "application/octet-stream")
    sites["/c"] = page(bz2.compress(b"x"), "application/n-triples")
    harvest(danica, A)
    claimed = [url for url, _, state, _ in listed(danica) if state == "claimed"]
    assert claimed == [A + name for name in sorted([*packed, "c"])]


def test_a_shallower_harvest_keeps_the_finds_beyond_it(danica, sites):
    sites["/"], sites["/more"] = links("kept.ttl", "gone.ttl", "more"), links("deep.ttl")
    sites["/kept.ttl"] = sites["/gone.ttl"] = sites["/deep.ttl"] = turtle()
    assert len(harvest(danica, A)) == 3
    sites["/gone.ttl"] = sites["/more"] = links()
    assert harvest(danica, A, options=["--depth", 1]) == [(f"{A}deep.ttl", A), (f"{A}kept.ttl", A)]
    assert harvest(danica, A) == [(f"{A}kept.ttl", A)]

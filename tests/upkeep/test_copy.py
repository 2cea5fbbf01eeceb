import sqlite3
from contextlib import closing

import pytest

from danica.settings import load_settings
from danica.store import rows, schemas
from danica.store.pages.keyvalue import items
from danica.store.pages.store import open_key_value
from danica.store.store import open_store
from danica.upkeep import copy
from danica.upkeep.copy import TablePart
from tests.support.command import Command, wait_until
from tests.support.home import configure
from tests.support.prose import DANISH_PAGE, DOUBTFUL_PAGE, ENGLISH_PAGE
from tests.support.web import Web

PAGES = {"a": DANISH_PAGE, "b": ENGLISH_PAGE, "c": DOUBTFUL_PAGE}
URLS = [f"http://{name}.example/" for name in PAGES]


@pytest.fixture
def source(tmp_path):
    """An embedded home with some of everything. `danica` is the target, on either store."""
    command = Command(tmp_path / "source")
    with Web() as sites:
        crawl = {"delay": 0, "canary_host": "", "proxy": sites.proxy}
        configure(command.home, crawl=crawl, analysis={"workers": 1})
        configure(command.home, browser={"pictures": False})
        sites.routes |= dict(zip(URLS, PAGES.values(), strict=True))
        command.run(*URLS)
    command.load(*(f"http://s{n}.example/æ" for n in range(40)))
    command("seeds", "accept", URLS[2], "--note", "Ærø")
    (tmp_path / "traps.txt").write_text(".*kalender.*")
    command("blacklists", "load", tmp_path / "traps.txt")
    command.exported()
    with open_store(load_settings(command.home)) as store:
        odd = [(URLS[0], f"h{n}", 0.1, "", ["", "x"] if n % 2 else []) for n in range(40)]
        store.results.table.put(odd, ("url", "harvestname", "intDanish", "title", "Clinks"))
        store.totals.forget()
    return command


def listings(danica):
    pages = open_key_value(load_settings(danica.home))
    shown = [danica.json("seeds", "show", url) for url in URLS]
    lists = [danica.json(noun, "list") for noun in ("seeds", "domains", "blacklists")]
    return shown, lists, danica.json("stats"), list(items(pages))


def test_a_round_trip_changes_nothing(source, danica, tmp_path):
    open_key_value(load_settings(source.home)).write({b"\xff\0key": b"value"})
    assert "The WARC files stay in" in source("db", "copy", "--to", danica.home).stdout
    back = Command(tmp_path / "back")
    configure(back.home)
    danica("db", "copy", "--to", back.home / "danica.toml")
    assert listings(source) == listings(danica) == listings(back)
    assert back.exported() == []


def test_a_rerun_follows_the_source_until_the_target_is_used(source, danica):
    source("db", "copy", "--to", danica.home)
    listings(danica)
    source("seeds", "reject", URLS[0])
    source("blacklists", "remove", "traps.txt")
    with open_store(load_settings(source.home)) as store:
        rows.delete_rows(store.results.table, [(URLS[0], "h1"), (URLS[0], "h9")])
        store.totals.forget()
    output = source("db", "copy", "--to", danica.home).stdout
    assert "seeds: 43 rows verified, 1 written" in output
    assert listings(source) == listings(danica)
    danica("seeds", "accept", URLS[1])
    assert "written to since" in source("db", "copy", "--to", danica.home, exit_code=1).stderr
    assert danica.seeds()[URLS[1]]["danica"] == "YES"


@pytest.mark.sqlite_only
def test_refuses_other_data_and_itself(source, danica, tmp_path):
    danica.load("http://other.example/")
    assert "holds other data" in source("db", "copy", "--to", danica.home, exit_code=1).stderr
    assert list(danica.seeds()) == ["http://other.example/"]
    assert "own store" in source("db", "copy", "--to", source.home, exit_code=1).stderr
    typo = Command(tmp_path / "typo")
    assert "no store" in typo("db", "copy", "--to", danica.home, exit_code=1).stderr


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_killed_copy_is_barred_and_resumes(source, danica):
    source.load(*(f"http://m{n}.example/" for n in range(10_000)))
    danica("stats")
    with (
        closing(sqlite3.connect(danica.home / "danica.db")) as target,
        source.spawn("db", "copy", "--to", danica.home) as running,
    ):
        wait_until(lambda: target.execute("SELECT url FROM seeds LIMIT 1").fetchall())
        running.kill()
    assert "unfinished copy" in danica("stats", exit_code=1).stderr
    output = source("db", "copy", "--to", danica.home).stdout
    assert "seeds: 10,043 rows verified" in output
    assert "seeds: 10,043 rows verified, 10,043 written" not in output


@pytest.mark.sqlite_only
def test_says_that_the_source_changed(source, danica, monkeypatch):
    def mend_while_in_use(target, found, mend=copy.mend):
        yield from mend(target, found)
        if target.name == "seeds":
            with open_store(load_settings(source.home)) as store:
                store.seeds.table.put([(URLS[0], "changed")], ("url", "status_reason"))

    with monkeypatch.context() as patch:
        patch.setattr(copy, "mend", mend_while_in_use)
        assert "source changed" in source("db", "copy", "--to", danica.home, exit_code=1).stderr
    source("db", "copy", "--to", danica.home)
    assert danica.seeds()[URLS[0]]["reason"] == "changed"


@pytest.mark.sqlite_only
def test_verifying_finds_a_lost_row(source, danica, monkeypatch):
    write = TablePart.write
    monkeypatch.setattr(TablePart, "write", lambda part, rows, keys: write(part, rows[1:], keys))
    assert "does not hold" in source("db", "copy", "--to", danica.home, exit_code=1).stderr


@pytest.mark.sqlite_only
def test_large_rows_come_in_short_pages(store, monkeypatch):
    monkeypatch.setattr(rows, "PAGE_BYTES", 5000)
    large = [("u", f"{n:02}", "x" * 1000) for n in range(40)]
    store.results.table.put(large, ("url", "harvestname", "Ctext"))
    pages = rows.sized_pages(TablePart(store.database, schemas.RESULTS).table)
    assert list(map(len, pages)) == [16] + [4] * 6


def test_rows_are_found_and_deleted_by_their_whole_key(store):
    table = store.results.table
    keys = [(url, name) for url in ("a", "ab", "æ") for name in ("1", "12", "2")]
    table.put([(*key, "text") for key in keys], ("url", "harvestname", "Ctext"))
    for chosen in ([keys[0]], [keys[1], keys[2]], [keys[3], keys[7], keys[8], ("z", "1")]):
        found = sorted(row[:2] for row in rows.rows_at(table, chosen))
        assert found == [key for key in chosen if key in keys]
        if store.database.dialect == "phoenix":
            where, values = rows.where_keys(table, chosen)
            sql = f"EXPLAIN SELECT Ctext FROM {table.name} {where}".replace("?", "'{}'")
            assert "FULL SCAN" not in str(store.database.query(sql.format(*values)))
        rows.delete_rows(table, chosen)
    assert [row[:2] for row in table.select("ORDER BY url, harvestname")] == keys[4:7]

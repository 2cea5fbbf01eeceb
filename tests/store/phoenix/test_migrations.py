"""Each test has tables of its own, as it starts from none."""

import os

import pytest

from danica.store.migrations import drop_tables, migration_files, pending_migrations, statements
from danica.store.phoenix.sql import with_prefix
from tests.support.command import Command, wait_until
from tests.support.home import configure

pytestmark = pytest.mark.service("Phoenix")


@pytest.fixture
def bare(cluster, tmp_path):
    """A database without tables, which `tmp_path` as a home leads to."""
    settings = cluster.prefixed(os.urandom(3).hex())
    configure(tmp_path, store=settings)
    with cluster.database(tmp_path, **settings) as database:
        yield database
        if not cluster.is_own:
            drop_tables(database)


def tables(database):
    rows = database.query("SELECT TABLE_NAME FROM SYSTEM.CATALOG WHERE TABLE_TYPE = 'u'")
    names = [name.lower() for (name,) in rows]
    return [
        name.removeprefix(database.prefix) for name in names if name.startswith(database.prefix)
    ]


def test_first_use_survives_a_kill_and_two_at_once(bare, tmp_path):
    danica = Command(tmp_path)
    with danica.spawn("stats") as first:
        assert "Setting up the tables" in first.stderr.readline()
        wait_until(lambda: "seeds" in tables(bare))
        first.kill()
    assert pending_migrations(bare)
    pair = [danica.spawn("stats") for _ in range(2)]
    errors = [process.communicate()[1] for process in pair]
    assert [process.returncode for process in pair] == [0, 0], errors
    assert sum("Setting up the tables" in text for text in errors) == 1, "the other waits for it"
    assert danica.load("a.example").stderr == ""
    assert list(danica.seeds()) == ["http://a.example/"]
    states = bare.query(
        "SELECT INDEX_STATE FROM SYSTEM.CATALOG WHERE DATA_TABLE_NAME = ?",
        [f"{bare.prefix}seeds".upper()],
    )
    assert set(states) - {(None,)} == {("a",)}, "every index is active"


def test_webdanicas_tables_are_not_altered_by_opening(bare, tmp_path):
    bare.execute(next(s for s in statements(migration_files("phoenix")[1]) if " seeds (" in s))
    assert "danica db migrate" in Command(tmp_path)("stats", exit_code=1).stderr
    assert tables(bare) == ["seeds"]
    bare.execute("UPSERT INTO seeds (url) VALUES ('http://A.example')")
    bare.execute(statements(migration_files("phoenix")[1])[0])
    assert "danica db migrate" in Command(tmp_path)("stats", exit_code=1).stderr
    assert len(bare.query("SELECT * FROM seeds")[0]) == 13


def test_the_migrations_run_under_psql(bare, cluster, tmp_path):
    scripts = (path.read_text() for path in migration_files("phoenix").values())
    (tmp_path / "all.sql").write_text(with_prefix("\n".join(scripts), bare.prefix))
    cluster.script("psql", tmp_path / "all.sql")
    made = tables(bare)
    assert bare.query("SELECT owed FROM seeds") == []
    danica = Command(tmp_path)
    danica.load("a.example")
    assert list(danica.seeds()) == ["http://a.example/"]
    assert tables(bare) == made

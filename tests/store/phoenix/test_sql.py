import re

import pytest

from danica.store.migrations import migration_files, statements
from danica.store.phoenix.sql import with_prefix


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT url FROM @seeds WHERE url IN (SELECT seedurl FROM @harvests)",
        "SELECT a.url FROM @seeds a JOIN @domains d ON a.domain = d.domain",
        "UPSERT INTO @leases (name) VALUES (?) ON DUPLICATE KEY IGNORE",
        "CREATE TABLE IF NOT EXISTS @workers (id VARCHAR PRIMARY KEY)",
        "ALTER TABLE @seeds ADD IF NOT EXISTS version BIGINT",
        "CREATE INDEX IF NOT EXISTS @by_owed ON @seeds (owed) WHERE owed IS NOT NULL",
        "DROP INDEX IF EXISTS @by_owed ON @seeds",
        "ALTER INDEX @by_owed ON @seeds REBUILD",
        "SELECT TABLE_NAME FROM SYSTEM.CATALOG",
    ],
)
def test_the_prefix_goes_before_tables_and_indexes_only(sql):
    assert with_prefix(sql.replace("@", ""), "our_") == sql.replace("@", "our_")


def test_migrations_can_be_run_again_and_make_no_local_index():
    for path in migration_files("phoenix").values():
        for statement in statements(path):
            assert re.search("IF (NOT )?EXISTS|^UPSERT|^DELETE|^ALTER TABLE .* SET ", statement)
            assert "LOCAL INDEX" not in statement


def test_seeds_keeps_a_place_free_among_the_ten_indexes_that_phoenix_allows():
    script = " ".join(path.read_text() for path in migration_files("phoenix").values())
    made = re.findall(r"CREATE INDEX IF NOT EXISTS (\w+)\s+ON seeds", script)
    dropped = re.findall(r"DROP INDEX IF EXISTS (\w+)", script)
    assert 5 < len(set(made) - set(dropped)) <= 9

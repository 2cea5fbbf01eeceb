import shutil

import pytest

from danica.settings import CONF, load_settings
from danica.store.store import open_store
from tests.support.command import Command, wait_until
from tests.support.home import configure
from tests.support.prose import DANISH_PAGE, YES

pytestmark = pytest.mark.sqlite_only


def missing_files(home):
    with open_store(load_settings(home)) as store:
        files = {file for row in store.results.harvests.select() for file in row.files}
    return [file for file in files if not (home / "archive" / file).is_file()]


@pytest.mark.slow
def test_a_backup_taken_during_a_run_can_finish_that_run(danica, sites, home, tmp_path):
    urls = [f"http://s{n}.example/" for n in range(100)]
    sites.routes |= dict.fromkeys(urls, DANISH_PAGE)
    danica.load(*urls)
    backups = []
    with danica.spawn("run") as run:
        wait_until(lambda: sites.log)
        while run.poll() is None:
            backups.append(Command(tmp_path / f"backup-{len(backups)}"))
            danica("db", "backup", backups[-1].home)
    assert run.returncode == 0
    assert [file for backup in backups for file in missing_files(backup.home)] == []
    assert not list(tmp_path.glob("backup-*/**/*.open"))
    assert backups[0].states() != danica.states()
    shutil.rmtree(home)
    for backup in (backups[0], backups[len(backups) // 2], backups[-1]):
        backup("run")
        assert backup.states() == dict.fromkeys(urls, YES)


def test_a_backup_has_its_own_archive_and_profile(danica, sites, home, tmp_path):
    outside = tmp_path / "outside"
    shutil.copytree(CONF / "profiles" / "denmark", outside / "mine")
    configure(home, store={"archive": "../outside/warcs"}, analysis={"profile": "../outside/mine"})
    sites.routes["/"] = DANISH_PAGE
    danica.run("http://a.example/")
    backup = Command(tmp_path / "backup")
    danica("db", "backup", backup.home)
    shutil.rmtree(outside)
    assert missing_files(backup.home) == []
    backup.run("http://b.example/")
    assert backup.states() == {"http://a.example/": YES, "http://b.example/": YES}
    assert not outside.exists()


def test_refusals_and_failures_leave_nothing(danica, home, tmp_path):
    assert "no store" in danica("db", "backup", "new", exit_code=1).stderr
    danica.load("http://a.example/")
    assert "never replaces" in danica("db", "backup", tmp_path, exit_code=1).stderr
    assert "is inside" in danica("db", "backup", home / "archive" / "b", exit_code=1).stderr
    (home / "pages.db").write_text("damaged" * 100)
    assert "pages.db is damaged" in danica("db", "backup", "new", exit_code=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_backup_owns_up_to_hard_links_and_needs_the_archive(danica, sites, home):
    sites["/"] = DANISH_PAGE
    danica.run("a.example")
    assert "1 archive files are hard links" in danica("db", "backup", "first").stderr
    shutil.rmtree(home / "archive")
    assert "is gone" in danica("db", "backup", "second", exit_code=1).stderr


@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_read_only_backup_can_be_read_and_stays_as_it_is(released, danica, tmp_path, is_migrated):
    def contents():
        return {path: path.read_bytes() for path in backup.home.rglob("*") if path.is_file()}

    if is_migrated:
        danica("stats")
    backup = Command(tmp_path / "backup")
    danica("db", "backup", backup.home)
    for path in (*backup.home.rglob("*"), backup.home):
        path.chmod(path.stat().st_mode & 0o555)
    before = contents()
    for command in ("stats", "seeds list", "corpus entities list bakers"):
        assert backup.json(*command.split()) == danica.json(*command.split())
    assert "read-only" in backup("seeds", "load", "-", input="b.example", exit_code=1).stderr
    assert contents() == before

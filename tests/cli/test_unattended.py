"""A run without a terminal."""

import os
import re
import signal
import subprocess
import sys
import time

import pytest

from danica.settings import load_settings
from tests.support.command import EXECUTABLE, wait_until
from tests.support.home import configure
from tests.support.prose import DANISH_PAGE, READY, YES
from tests.support.shared import CHECKOUT

pytestmark = pytest.mark.sqlite_only


def test_a_run_needs_no_standard_streams(danica, sites):
    sites["/"] = DANISH_PAGE
    danica.load("a.example")
    with danica.spawn("run", preexec_fn=lambda: os.closerange(0, 3)) as run:
        assert run.wait() == 0
    assert danica.states() == {"http://a.example/": YES}


def test_a_hang_up_keeps_what_is_fetched(danica, sites):
    sites.routes |= {"http://a.example/": DANISH_PAGE, "http://slow.example/": lambda _: [60.0]}
    danica.load("a.example", "slow.example")
    with danica.spawn(
        "run", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    ) as run:
        wait_until(lambda: sites.paths().count("/") == 2)
        time.sleep(1.5)
        run.send_signal(signal.SIGHUP)
        assert (run.wait(), "Traceback" in run.stderr.read()) == (1, False)
    assert danica.states()["http://slow.example/"] == READY
    sites["http://slow.example/"] = DANISH_PAGE
    danica("run")
    assert set(danica.states().values()) == {YES}
    assert sites.paths("a.example").count("/") == 1


def test_a_url_on_which_a_blacklist_times_out_is_not_crawled(danica, sites):
    sites.routes |= dict.fromkeys(["/" + "a" * 90, "/aa"], DANISH_PAGE)
    danica("blacklists", "load", "-", input=r".*/(a|aa)+\1(?!)")
    danica.run("http://trap.example/" + "a" * 90, "http://fine.example/aa")
    assert sites.paths("trap.example").count("/" + "a" * 90) == 0
    assert "ran out of time" in danica.seeds()["http://trap.example/" + "a" * 90]["reason"]
    assert danica.states()["http://fine.example/aa"] == YES


def test_a_time_out_of_a_blacklist_does_not_lose_the_site(danica, sites):
    sites["/"] = DANISH_PAGE
    danica("blacklists", "load", "-", input=r".*/(a|aa)+\1(?!)")
    danica.run("http://trap.example/" + "a" * 90)
    assert danica.exported() == ["http://trap.example/"]


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_settings_read_in_any_charset_and_utf8_needs_no_detector(tmp_path, monkeypatch, charset):
    if "utf-8" in charset:
        monkeypatch.setitem(sys.modules, "chardet", None)
    (tmp_path / "danica.toml").write_text('[store]\r\narchive = "høstede sider"\r\n', charset)
    assert load_settings(tmp_path).store.archive == "høstede sider"


def test_every_line_for_cron_is_silent_when_all_is_well(danica, sites, tmp_path):
    pages = (CHECKOUT / "conf/crontab", CHECKOUT / "docs/how-to/run-from-cron.md")
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    commands = dict.fromkeys(
        re.findall(r'^ *(?:[\d*]+ +){5}"\$CHECKOUT/tools/danica"(.*)', text, re.M)
    )
    assert len(commands) == 4
    configure(danica.home, automatic={"export_folder": "exports"})
    sites["/"] = DANISH_PAGE
    danica.load("a.example")
    # The backup goes first, as it warns when its WARC files are on the home's own disk.
    for words in sorted(commands, key=lambda words: "backup" not in words):
        words = words.replace("/backups", str(tmp_path)).replace(r"\%", "%")
        line = f"'{EXECUTABLE}' --home '{danica.home}'{words}"
        done = subprocess.run(["sh", "-c", line], capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", ""), line


@pytest.mark.parametrize(("count", "printed"), [(1, "went on\nstopped\n"), (2, "stopped\n")])
def test_only_a_first_interrupt_waits_for_the_end_of_a_hold(count, printed):
    program = f"""
import signal
from danica.signals import interrupt_held, interrupt_on_signals
interrupt_on_signals()
try:
    with interrupt_held():
        for _ in range({count}):
            signal.raise_signal(signal.SIGTERM)
        print("went on")
except KeyboardInterrupt:
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == printed

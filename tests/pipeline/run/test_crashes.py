import random
import time
from collections import Counter
from itertools import pairwise

import pytest

from tests.support.command import wait_until
from tests.support.home import configure
from tests.support.prose import (
    DANISH_ADDRESS,
    DANISH_PAGE,
    DOUBTFUL_PAGE,
    ENGLISH,
    ENGLISH_PAGE,
    FAILED,
    FOR_CURATOR,
    NO,
    READY,
    YES,
)
from tests.support.web import page, redirect, response

KINDS = [
    (DANISH_PAGE, YES),
    (ENGLISH_PAGE, NO),
    (DOUBTFUL_PAGE, FOR_CURATOR),
    (page(ENGLISH + '<a href="/contact">Contact</a>'), YES),
    (redirect("/da", 301), YES),
    (response(404), FAILED),
]


def build_web(sites, count):
    """Returns the state that each seed should reach."""
    sites.routes |= {"/contact": page(DANISH_ADDRESS), "/da": DANISH_PAGE}
    kinds = {f"http://s{n}.example/": KINDS[n % len(KINDS)] for n in range(count)}
    sites.routes |= {url: answer for url, (answer, _) in kinds.items()}
    return {url: state for url, (_, state) in kinds.items()}


@pytest.mark.slow
def test_kills_at_random_points_change_no_verdict(danica, sites, home, store):
    expected = build_web(sites, 120)
    (home / "seeds.txt").write_text("\n".join(expected))
    chance = random.Random(1)

    def progress():
        return len(sites.log), +store.totals.read()

    def kill_once_it_works(before):
        with danica.spawn("run", home / "seeds.txt") as run:
            wait_until(lambda: run.poll() is not None or progress() != before)
            time.sleep(chance.uniform(0, 0.3))
            run.kill()

    for _ in range(6):
        kill_once_it_works(progress())
    danica("run", home / "seeds.txt")
    assert danica.states() == expected
    assert not list(home.glob("archive/*/*.open"))
    assert +store.totals.read() == +store.totals.recount()
    assert danica.json("stats")[0]["harvests"] == len(expected)


def test_a_terminated_run_puts_its_seeds_back(danica, sites):
    sites["/"] = lambda _: [60.0]
    danica.load("slow.example")
    with danica.spawn("run") as run:
        wait_until(lambda: "/" in sites.paths())
        run.terminate()
        assert run.wait() == 1
        assert "Traceback" not in run.stderr.read()
    assert list(danica.states().values()) == [READY]


@pytest.mark.slow
def test_overlapping_runs_fetch_no_seed_twice_and_share_a_hosts_pace(danica, sites, home):
    configure(home, crawl={"connections": 1, "delay": 0.1})
    expected = build_web(sites, 60) | {f"http://busy.example/{n}": YES for n in range(12)}
    sites.routes |= {f"/{n}": DANISH_PAGE for n in range(12)}
    danica.load(*expected)
    runs = [danica.spawn("run") for _ in range(2)]
    assert [run.communicate()[1] for run in runs] == ["", ""]
    assert danica.states() == expected
    assert max(Counter(hit.url for hit in sites.log if hit.url in expected).values()) == 1
    busy = [hit for hit in sites.log if hit.host == "busy.example"]
    assert min(later.time - earlier.answered for earlier, later in pairwise(busy)) > 0.09

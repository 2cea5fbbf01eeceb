"""`danica run` with default settings on a web that makes it wait, beside Scrapy.

Each job starts this file again in namespaces of its own, where only that web can be reached.
"""

import os
import pickle
import resource
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from crawl_slow_web import BUSY_DELAY, BUSY_HOST, NAME_SERVER, SlowWeb, served
from inputs import write_lines
from measure import HERE, Cost, Result, Trial, measure, require

BUSY_SEEDS = 20_000
_DELAY = 1
_ALLOW = ("--allow-private", "127.0.0.0/8")
_WAITING = "status IN (0, 1, 2, 3, 4, 5)"
_MOUNTS = "/proc/self/ns/mnt"
_LONGEST_SECONDS = 3000


def beside_scrapy(trial: Trial) -> list[Result]:
    return _isolated(_beside_scrapy, trial)


def crowded(trial: Trial) -> list[Result]:
    return _isolated(_crowded, trial)


def two_runs(trial: Trial) -> list[Result]:
    return _isolated(_two_runs, trial)


def _beside_scrapy(trial: Trial, web: SlowWeb) -> list[Result]:
    ours = run_alone(trial, web)
    peer = scrapy(trial, web)
    name = "`run`, a slow web"
    return [
        Result(name, ours, "Scrapy, fetching only", peer, 2, clock="wall"),
        Result(name, ours, "Scrapy, fetching only", peer, 1.5),
    ]


def _crowded(trial: Trial, web: SlowWeb) -> list[Result]:
    """One host with a long Crawl-delay comes first in the list. The others should not notice."""
    alone, crowd = run_alone(trial, web), [f"{BUSY_HOST}/{n}" for n in range(BUSY_SEEDS)]
    seeds = write_lines(trial.folder / "crowded.txt", [*crowd, *web.names])
    command = map(str, trial.danica("run", seeds, "--quiet", *_ALLOW, home="crowded"))
    with served(web), subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        started = time.perf_counter()
        for _ in range(_LONGEST_SECONDS):
            if run.poll() is not None or _settled(trial.folder / "crowded") == web.sites:
                break
            time.sleep(1)
        wall = time.perf_counter() - started
        run.terminate()
        usage = os.wait4(run.pid, 0)[2]
    _require_done(trial.folder / "crowded", web)
    ours = Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)
    return [Result("`run`, behind a crowded host", ours, "without it", alone, 1.2, "cost", "wall")]


def _two_runs(trial: Trial, web: SlowWeb) -> list[Result]:
    """Each host has seeds far apart in the queue, so that both runs want it."""
    urls = [f"{name}/{path}" for path in ("", "a", "b") for name in web.names]
    urls += [f"{BUSY_HOST}/{n}" for n in range(4)]
    measure(*trial.danica("seeds", "load", write_lines(trial.folder / "seeds.txt", urls)))
    with served(web), ThreadPoolExecutor() as threads:
        costs = list(threads.map(lambda _: measure(*trial.danica("run", *_ALLOW)), range(2)))
    _require_done(trial.folder / "home", web, seeds_a_site=3)
    cpu, wall, megabytes = zip(*costs, strict=True)
    return [Result("`run`, two at once", Cost(sum(cpu), max(wall), max(megabytes)), clock="wall")]


def run_alone(trial: Trial, web: SlowWeb) -> Cost:
    seeds = write_lines(trial.folder / "seeds.txt", web.names)
    with served(web):
        cost = measure(*trial.danica("run", seeds, *_ALLOW))
    _require_done(trial.folder / "home", web)
    measure(Path(sys.executable).with_name("warcio"), "check", *trial.folder.glob("home/*/*/*.gz"))
    return cost


def scrapy(trial: Trial, web: SlowWeb) -> Cost:
    seeds = write_lines(trial.folder / "urls.txt", [f"http://{name}/" for name in web.names])
    count = trial.folder / "count"
    with served(web):
        cost = measure(sys.executable, HERE / "crawl_scrapy.py", seeds, count, "--polite")
    hosts = filter(lambda host: host.is_readable, map(web.host, web.names))
    pages = sum(1 if host.is_danish else 3 for host in hosts)
    require(int(count.read_text()) >= pages * 0.99, "Scrapy did not fetch every page")
    return cost


def _settled(home: Path) -> int:
    """How many of the sites' seeds wait for nothing."""
    with suppress(sqlite3.Error):
        return _query(
            home, f"SELECT COUNT(*) FROM seeds WHERE url > 'http://s' AND NOT {_WAITING}"
        )[0][0]
    return 0


def _query(home: Path, sql: str) -> list[tuple]:
    with closing(sqlite3.connect(f"file:{home}/danica.db?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def _require_done(home: Path, web: SlowWeb, seeds_a_site: int = 1) -> None:
    """Each readable site must have the right verdict, and no host have been asked too soon."""
    require(_settled(home) == web.sites * seeds_a_site, "some seeds are still waiting")
    found = _query(home, "SELECT host, danica FROM seeds WHERE url > 'http://s'")
    hosts = [(web.host(name), verdict) for name, verdict in found]
    wrong = sum(h.is_readable and verdict != (4 if h.is_danish else 1) for h, verdict in hosts)
    require(not wrong, f"{wrong} seeds of readable sites lack the right verdict")
    gaps = web.least_gaps()
    require(min(gaps.values()) >= _DELAY, f"a host got a pause of only {min(gaps.values())} s")
    require(gaps.get(BUSY_HOST, BUSY_DELAY) >= BUSY_DELAY, "the Crawl-delay was not kept")


def _isolated(job: Callable[[Trial, SlowWeb], list[Result]], trial: Trial) -> list[Result]:
    command = ["unshare", "--map-root-user", "--net", "--mount", sys.executable, __file__]
    message = pickle.dumps((job.__name__, trial, os.readlink(_MOUNTS)))
    answer = subprocess.check_output(command, input=message)
    return pickle.loads(answer)


def set_up(trial: Trial) -> SlowWeb:
    """Inside the namespaces: turns on loopback, and points look-ups at the web's name server."""
    web = SlowWeb(trial.size, trial.seed, trial.folder / "web")
    require([name for _, name in socket.if_nameindex()] == ["lo"], "start this through run.py")
    web.folder.mkdir()
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    files = {"resolv.conf": f"nameserver {NAME_SERVER}", "nsswitch.conf": "hosts: files dns"}
    for name, line in files.items():
        own = write_lines(web.folder / name, [line])
        subprocess.run(["mount", "--bind", own, f"/etc/{name}"], check=True)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    os.environ["SSL_CERT_FILE"] = str(web.authorities)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    return web


if __name__ == "__main__":
    function, given, outer_mounts = pickle.load(sys.stdin.buffer)
    require(os.readlink(_MOUNTS) != outer_mounts, "the machine's own /etc must stay as it is")
    pickle.dump(globals()[function](given, set_up(given)), sys.stdout.buffer)

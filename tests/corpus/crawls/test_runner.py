import gzip
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import pytest

from danica.archive.folder import archive_folder, trial_warcs
from danica.corpus import corpora
from danica.corpus.crawls.jobs import Jobs
from danica.corpus.crawls.lookups import http_status
from danica.corpus.crawls.process import background_runner
from danica.corpus.crawls.runner import JobQueue, run_jobs
from danica.corpus.editing import entities, prefixes, startpages
from danica.corpus.exchange import backup
from danica.corpus.queries import lists
from danica.crawl import crawler
from danica.errors import DanicaError
from danica.pipeline.filter.blacklists import save_blacklist
from danica.settings import load_settings
from danica.store.store import open_store
from tests.support.command import wait_until
from tests.support.jobs import DANISH, Study, linking
from tests.support.web import CLOSE, Web, page, redirect, response

HOME = "http://bager.example/"
LOOPBACK = {"allow_private": ["127.0.0.1/32"]}
SERVER = """
import pathlib, sys, time
from danica.corpus.crawls.process import background_runner
from danica.settings import load_settings
with background_runner(load_settings(pathlib.Path(sys.argv[1]))):
    time.sleep(60)
"""


@pytest.fixture
def study(home, sites):
    with Study(home) as opened:
        yield opened


def slow_site(sites, count, seconds):
    sites[HOME] = linking(*(f"/{n}" for n in range(count)))
    for n in range(count):
        sites[f"{HOME}{n}"] = lambda hit: [seconds, linking("/")]


def test_an_entity_is_crawled_indexed_and_judged(study, sites):
    links = ["/old", "/shop/", "/a.pdf", "http://bit.ly/x", "/away"]
    sites[HOME] = linking(*links, text=DANISH)
    sites[f"{HOME}old"], sites[f"{HOME}new"] = redirect("/new"), linking("/too-deep")
    sites[f"{HOME}away"] = redirect("http://other.example/")
    sites["http://bit.ly/x"] = redirect("http://friend.example/")
    study.declare(f"{HOME}shop")
    job = study.crawl(HOME, 1)
    crawled = study.crawled()
    depths = {url.removeprefix(HOME): each.crawl.depth for url, each in crawled.items()}
    assert depths == {"": 0, "old": 1, "new": 1, "away": 1}
    assert "http://friend.example/" in crawled[HOME].links
    assert crawled[f"{HOME}away"].links == ["http://other.example/"]
    assert {hit.host for hit in sites.log} == {"bager.example", "bit.ly"}
    assert DANISH.encode() in study.body(HOME)
    shape, entity = job.shape(), study.entity(job)
    counters = ["nb_crawled_pages", "nb_crawled_pages_200", "nb_crawled_pages_3xx", "nb_links"]
    assert [shape[name] for name in counters] == [4, 2, 2, 8]
    assert job.created_at <= job.started_at <= job.crawled_at <= job.finished_at
    assert [event["log"] for event in job.events if event["log"].startswith("CRAWL")] == [
        *["CRAWL_ADDED", "CRAWL_SCHEDULED", "CRAWL_RUNNING", "CRAWL_FINISHED"]
    ]
    assert (entity.status, entity.crawling_status, entity.crawled) == ("IN", "FINISHED", True)
    assert entity.tags["DANICA"] == {"verdict": ["YES"]}
    assert f"302 {HOME}old redirected: {HOME}new" in study.jobs.text_log(job.id)
    assert study.jobs.summary() == {
        "jobs_finished": 1,
        "jobs_pending": 0,
        "jobs_running": 0,
        "pages_crawled": 4,
        "pages_found": job.nb_pages,
        "links_found": 8,
    }
    folder = archive_folder(study.store.settings)
    assert list(folder.glob("*/*.warc.gz"))
    assert not trial_warcs(folder)


def test_the_queue_is_claimed_cancelled_merged_and_copied(study, sites):
    first, second = study.declare(HOME), study.declare("http://other.example/")
    kept, dropped = study.order(first), study.order(second)
    with open_store(study.store.settings) as rival:
        assert [job.id for job, _ in JobQueue(rival).take(1)] == [kept]
        assert JobQueue(study.store).held() == set()
        assert [job.id for job, _ in JobQueue(study.store).take(5)] == [dropped]
    assert study.jobs.cancel_entity(second) == [dropped]
    assert not entities.get(study.corpus, second).crawled
    run_jobs(study.store)
    assert {hit.host for hit in sites.log} == {"bager.example"}
    assert "DANICA" not in entities.get(study.corpus, first).tags  # a 404 is no verdict
    with pytest.raises(DanicaError, match="ended already"):
        study.jobs.cancel(kept)
    prefixes.merge(study.corpus, [second], first)
    assert [job.id for job in study.jobs.of_entity(first)] == [kept, dropped]
    assert study.jobs.get(dropped).shape()["previous_webentity_id"] == second
    study.jobs.set_reviewed(kept, True)
    copy = Jobs(study.store, corpora.copy(study.corpus, "study-2").id)
    copy.load(json.loads(json.dumps(study.jobs.dump())))
    study.jobs.clear()
    assert study.jobs.all() == []
    assert copy.get(kept).reviewed
    assert "404" in copy.text_log(kept)


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_killed_server_resumes_with_nothing_lost_or_doubled(study, sites, home):
    slow_site(sites, 40, 0.05)
    job = study.order(study.declare(HOME), 1)
    with subprocess.Popen([sys.executable, "-c", SERVER, home]) as server:
        wait_until(lambda: study.jobs.get(job).nb_crawled_pages)
        [runner] = psutil.Process(server.pid).children()
        server.kill()
        runner.kill()
    assert study.jobs.get(job).crawling_status == "RUNNING"
    run_jobs(study.store)
    assert study.jobs.get(job).nb_crawled_pages == len(study.crawled()) == 41
    assert study.jobs.text_log(job).count(" fetched") == 41
    assert len(sites.log) < 2 * 41
    assert not list(home.glob("**/*.open"))


@pytest.mark.sqlite_only
def test_the_runner_dies_with_its_server(home):
    with subprocess.Popen([sys.executable, "-c", SERVER, home]) as server:
        wait_until((home / "frontiers").exists)
        [runner] = psutil.Process(server.pid).children()
        server.kill()
    wait_until(lambda: not runner.is_running() or runner.status() == psutil.STATUS_ZOMBIE, 20)


@pytest.mark.sqlite_only
def test_a_running_job_pauses_goes_on_and_is_cancelled(study, sites):
    slow_site(sites, 500, 0.03)
    entity = study.declare(HOME)
    job = study.order(entity, 1)
    with background_runner(study.store.settings):
        wait_until(lambda: len(sites.log) > 3)
        corpora.set_crawling(study.jobs.corpus, False)
        wait_until(lambda: study.jobs.get(job).crawling_status == "PENDING")
        with pytest.raises(DanicaError, match="crawling is off"):
            study.order(entity)
        asked = len(sites.log)
        corpora.set_crawling(study.jobs.corpus, True)
        wait_until(lambda: len(sites.log) > asked + 3)
        study.jobs.cancel(job)
        stored = len(study.crawled())
    assert sites.paths().count("/") == 1
    assert study.jobs.get(job).crawling_status == "CANCELED"
    assert study.jobs.get(job).nb_crawled_pages == len(study.crawled()) == stored
    assert entities.get(study.corpus, entity).crawled


@pytest.mark.sqlite_only
def test_cookies_go_only_to_the_entity_and_a_dead_name_is_tried_with_www(home):
    with Web() as proxy, Study(home, crawl=LOOPBACK) as study:
        proxy["http://www.bager.example/"] = linking("http://bit.ly/x")
        wishes = {
            "cookies": "a=b; c=d",
            "user_agent": "Mine/1",
            "proxy": f"me:pw@{proxy.proxy[7:]}",
        }
        job = study.crawl("http://www.bager.example/", **wishes)
        assert "pw" not in job.shape()["crawl_arguments"]["proxy"]
        study.crawl("http://gone.invalid/")
        assert "http://www.gone.invalid/ no such host" in study.jobs.dump()[1]["log"][0]
    sent = {hit.url: hit.headers for hit in proxy.log}
    assert sorted(sent["http://www.bager.example/"]["cookie"].split("; ")) == ["a=b", "c=d"]
    assert sent["http://www.bager.example/"]["user-agent"] == "Mine/1"
    assert "cookie" not in sent["http://bit.ly/x"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("is_allowed", [False, True])
def test_only_the_operator_can_let_robots_be_ignored(home, sites, is_allowed):
    sites["/robots.txt"], sites[HOME] = page("User-agent: *\nDisallow: /"), page("hej")
    allowed = {"may_ignore_robots": is_allowed}
    with Study(home, {"obey_robots": False}, crawl_jobs=allowed) as study:
        assert study.crawl(HOME).nb_crawled_pages == is_allowed


@pytest.mark.sqlite_only
def test_suggested_start_pages_are_kept_if_they_answer(study, sites):
    sites[HOME], sites[f"{HOME}forside"] = redirect("/forside"), page("hej")
    entity = entities.declare(study.corpus, ["s:http|h:example|h:bager|"], with_variations=False)
    study.order(entity.id)
    run_jobs(study.store)
    assert entities.get(study.corpus, entity.id).startpages == (f"{HOME}forside",)


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("wishes", "cause"),
    [
        ({"depth": 99}, "depth above"),
        ({"depth": -1}, "whole number"),
        ({"proxy": "localhost:3128"}, "private address"),
        ({"proxy": "me:%00@proxy.example:1"}, "NUL"),
        ({"cookies": "a=b\r\nHost: x"}, "one line"),
        ({"download_delay": "soon"}, "number of seconds"),
        ({"webarchives": {"option": "other"}}, "not among these"),
        ({"webarchives": {"option": "web.archive.org", "date": "July"}}, "YYYY-MM-DD"),
    ],
)
def test_a_bad_order_is_refused(home, wishes, cause):
    with Study(home) as study:
        with pytest.raises(DanicaError, match=cause):
            study.order(study.declare(HOME), **wishes)
        assert study.jobs.all() == []


@pytest.mark.sqlite_only
def test_a_job_that_can_no_longer_run_fails_alone(study, sites):
    wish = {"option": "web.archive.org"}
    failing = study.order(study.declare("http://other.example/"), webarchives=wish)
    sound = study.order(study.declare(HOME))
    with open_store(study.store.settings.changed("crawl_jobs", archives=[])) as store:
        run_jobs(store)
    assert study.jobs.get(failing).indexing_status == "BATCH_CRASHED"
    assert "is not among" in study.jobs.text_log(failing)
    assert study.jobs.get(sound).crawling_status == "FINISHED"


def test_look_ups_obey_the_address_rule(tmp_path):
    closed = load_settings(tmp_path).changed("crawl", canary_host="")
    settings = closed.changed("crawl", **LOOPBACK)
    with Web({"/": page("hej"), "/old": redirect("/")}) as web:
        assert (look_up(closed, web.url()), web.log) == ((-1, ""), [])
        assert look_up(settings, web.url()) == (200, "")
        assert look_up(settings, web.url("/old")) == (302, web.url())
        assert look_up(settings, HOME, proxy=web.proxy) == (200, "")
    assert look_up(settings, HOME, proxy=web.proxy) == (-2, "")


def test_look_ups_keep_to_robots_and_the_pace(tmp_path):
    settings = load_settings(tmp_path).changed("crawl", **LOOPBACK | {"delay": 0.1})
    with Web({"/": page("hej"), "/robots.txt": page("User-agent: *\nDisallow: /no")}) as web:
        assert look_up(settings, web.url("/no"), obeys_robots=False) == (-1, "")
        assert look_up(settings, web.url()) == (200, "")
    assert web.paths() == ["/robots.txt", "/robots.txt", "/"]
    assert all(new.time - old.answered >= 0.09 for old, new in pairwise(web.log))


def look_up(settings, url, **options):
    with open_store(settings) as store:
        return http_status(store, url, **options)


@pytest.mark.sqlite_only
def test_a_login_is_kept_out_of_the_archive(home, study, sites):
    sites[HOME] = response(200, "hej", {"Set-Cookie": "session=renewed", "X-Kept": "yes"})
    assert study.crawl(HOME, cookies="session=s3cret").nb_crawled_pages_200 == 1
    assert sites.log[-1].headers["cookie"] == "session=s3cret"
    files = list(home.rglob("*.warc.gz"))
    archived = b"".join(gzip.decompress(file.read_bytes()) for file in files)
    assert b"X-Kept: yes" in archived and b"session" not in archived


@pytest.mark.sqlite_only
@pytest.mark.parametrize(("cookies", "pages"), [("", 1), ("a=b", 0)])
def test_a_start_page_is_tried_by_plain_http_unless_with_a_login(study, sites, cookies, pages):
    sites[HOME] = page("hej")  # and nothing answers by https
    job = study.crawl(HOME.replace("http:", "https:"), cookies=cookies)
    assert job.nb_crawled_pages_200 == pages


@pytest.mark.sqlite_only
def test_cancelling_keeps_the_pages_since_the_last_checkpoint(study, sites, monkeypatch):
    def run():
        with open_store(study.store.settings) as store:
            run_jobs(store)

    monkeypatch.setattr(crawler, "CHECKPOINT_SECONDS", (60, 60))
    slow_site(sites, 500, 0.03)
    job = study.order(study.declare(HOME), 1)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        wait_until(lambda: len(sites.log) > 6)
        study.jobs.cancel(job)
        stored = len(study.crawled())
        running.result()
    assert study.entity(study.jobs.get(job)).crawled
    job = study.jobs.get(job)
    assert job.nb_crawled_pages == len(study.crawled()) == stored >= 5
    assert (job.crawling_status, job.indexing_status, job.owner) == ("CANCELED", "FINISHED", None)


@pytest.mark.sqlite_only
def test_a_url_with_no_answer_has_an_error_but_replaces_no_answer(study, sites):
    sites[HOME], sites[f"{HOME}dead"] = linking("/dead"), (b"no HTTP at all", CLOSE)
    job = study.crawl(HOME, 1)
    dead = study.crawled()[f"{HOME}dead"].crawl
    assert (dead.status, dead.depth, study.body(f"{HOME}dead")) == (0, 1, None)
    assert dead.error.startswith("bad response")
    assert (job.nb_crawled_pages, job.nb_crawled_pages_200) == (2, 1)
    before, sites[HOME] = study.crawled(), (b"no HTTP at all", CLOSE)
    study.order(job.entity_id)
    run_jobs(study.store)
    assert study.crawled() == before
    assert list(backup.back_up(study.corpus).glob("archive/**/*.warc.gz"))


@pytest.mark.sqlite_only
def test_short_links_are_looked_up_under_the_blacklists_and_the_budget(home, sites):
    sites[HOME] = linking("http://t.co/x", *(f"http://bit.ly/{n}" for n in range(9)))
    with Study(home, crawl_jobs={"max_fetches": 4}) as study:
        save_blacklist(study.store, "traps", [r".*//t\.co/.*"])
        study.crawl(HOME)
    assert [path for path in sites.paths() if path != "/robots.txt"] == ["/", "/0", "/1", "/2"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("is_same_site", [True, False])
def test_a_site_with_and_without_www_is_crawled_once_if_it_is_the_same(study, sites, is_same_site):
    www = "http://www.bager.example/"
    for front in (HOME, www):
        sites[front] = linking("/om", f"{www}brod", "http://mill.example/")
        sites[f"{front}om"] = linking("/brod")
        sites[f"{front}brod"] = linking("http://mill.example/")
    if not is_same_site:
        sites[HOME] = linking(text="This name is parked")
    entity = study.declare(HOME)
    startpages.add(study.corpus, entity, [www])
    study.order(entity, 2)
    run_jobs(study.store)
    paths = sorted(url.rpartition("/")[2] for url in study.crawled())
    assert paths == [""] * (1 if is_same_site else 2) + ["brod", "om"]
    assert (sites.paths().count("/brod"), sites.paths().count("/om")) == (1, 1)
    assert [mill.weight for mill in lists.referrals(study.corpus, entity).entities] == [2]

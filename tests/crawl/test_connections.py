import gc
import time
from contextlib import closing
from dataclasses import replace

import psutil
import pycurl
import pytest

from danica.archive.writer import WarcWriter
from danica.crawl import connections, transport
from danica.crawl.fetcher import Fetcher
from danica.crawl.messages import Request
from danica.model.fetches import Outcome
from danica.settings import load_settings
from tests.support.crawling import crawl, finish, open_crawler, outcomes, visit
from tests.support.web import Web, page


@pytest.fixture
def fetcher(tmp_path, pem, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    settings = replace(load_settings(tmp_path).crawl, delay=0, allow_private=("127.0.0.0/8",))
    with (
        closing(WarcWriter(tmp_path, "test")) as writer,
        closing(Fetcher(settings, writer)) as fetcher,
    ):
        yield fetcher


def fetch(fetcher, *urls):
    replies = []
    for url in urls:
        fetcher.submit(Request(url))
    while len(replies) < len(urls):
        replies += fetcher.poll(1)
    assert {reply.outcome for reply in replies} == {Outcome.FETCHED}


def idle(fetcher):
    end = time.monotonic() + 0.3
    while time.monotonic() < end:
        fetcher.poll(0.1)


def count_connections(web, host=None):
    return len({hit.client for hit in web.log if host in (None, hit.host)})


def count_open_multis():
    return sum(type(each) is pycurl.CurlMulti and not each.closed for each in gc.get_objects())


def test_each_of_many_sites_is_read_on_one_connection(web, fetcher):
    web["/"] = web["/om"] = page("hej")
    for path in "/", "/om":
        fetch(fetcher, *(web.url(path, f"site{number}.localhost") for number in range(100)))
    assert (len(web.log), count_connections(web)) == (300, 100)


def test_a_site_needs_one_handshake(fetcher, pem):
    with Web({"/": page("hej"), "/om": page("om")}, certificate=pem) as web:
        for path in "/", "/om":
            fetch(fetcher, web.url(path, "safe.localhost", "https"))
    assert (len(web.log), count_connections(web)) == (3, 1)


def test_the_connection_that_was_used_longest_ago_makes_room(web, fetcher, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_BYTES", 2 * connections.PLAIN_BYTES)
    web["/"] = page("hej")
    for name in "abacab":
        fetch(fetcher, web.url("/", f"{name}.localhost"))
    assert [count_connections(web, f"{name}.localhost") for name in "abc"] == [1, 2, 1]


def test_an_idle_connection_is_closed(web, fetcher, monkeypatch):
    web["/"] = page("hej")
    fetch(fetcher, web.url("/"))
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0)
    idle(fetcher)
    monkeypatch.undo()
    fetch(fetcher, web.url("/"))
    assert count_connections(web) == 2


def test_a_visit_hangs_up_unless_another_waits_for_its_host(web, tmp_path):
    web["/"] = web["/om"] = page("hej")
    with open_crawler(tmp_path) as crawler:
        for paths in ["/", "/om"], ["/"]:
            for path in paths:
                crawler.start(visit(web.url(path)))
            finish(crawler)
    *together, alone = (hit.client for hit in web.log)
    assert len(together) == 3
    assert set(together) == {together[0]} != {alone}


def test_transfers_and_connections_outlast_a_change_of_multi_handle(web, fetcher, monkeypatch):
    monkeypatch.setattr(transport, "TRANSFERS_A_MULTI", 3)
    before = count_open_multis()
    web["/"], web["/slow"] = page("hej"), lambda hit: [0.3, page("hej")]
    for path in "/slow", "/":
        fetch(fetcher, *(web.url(path, f"site{number}.localhost") for number in range(10)))
    idle(fetcher)
    assert count_connections(web) == 10
    assert count_open_multis() <= before


def test_plain_http_through_a_proxy_shares_its_connections_between_hosts(web, tmp_path):
    web["/"] = page("hej")
    urls = [f"http://site{number}.example/" for number in range(60)]
    fetches = crawl(tmp_path, *urls, proxy=web.proxy, connections=5)
    assert outcomes(fetches) == [Outcome.FETCHED] * 60
    assert count_connections(web) <= 5


def test_idle_tunnels_count_against_the_operators_limit(tmp_path, pem):
    urls = [f"https://site{number}.example/" for number in range(30)]
    visits, most = list(map(visit, urls)), 0
    with (
        Web({"/": page("hej")}, certificate=pem) as web,
        open_crawler(tmp_path, proxy=web.proxy, connections=5, verify_tls=False) as crawler,
    ):
        for each in visits:
            crawler.start(each)
        while crawler.active:
            crawler.poll(1)
            own = psutil.Process().net_connections()
            most = max(most, sum(each.raddr[1:] == (web.port,) for each in own))
    assert [outcomes(each.fetches) for each in visits] == [[Outcome.FETCHED]] * 30
    assert 0 < most <= 5

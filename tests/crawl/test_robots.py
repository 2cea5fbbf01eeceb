import gzip
import time
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danica.crawl.robots import MAX_BYTES, RobotsCache, RobotsRules, parse_rules
from danica.model.fetches import Outcome
from tests.support.crawling import crawl, finish, gaps, open_crawler, outcomes, records, visit
from tests.support.web import CLOSE, Web, page, redirect, response

NOTHING = "User-agent: *\nDisallow: /\n"


@pytest.mark.parametrize(
    ("text", "path", "is_allowed"),
    [
        ("\ufeff" + NOTHING, "/a", False),
        (NOTHING.replace("\n", "\r"), "/a", False),
        (NOTHING + "User-agent: DANICA\nAllow: /", "/a", True),
        (NOTHING + "User-agent: Dan\nAllow: /", "/a", False),
        ("User-agent: Danica/1.0 # us\nDisallow: /", "/a", False),
        ("User-agent: Mozilla\nDisallow: /", "/a", True),
        ("User-agent: danica\nAllow: /b\n\nUser-agent: danica\nDisallow: /a", "/a", False),
        (NOTHING + "Allow: /a", "/ab", True),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: *\nDisallow: /*.php$", "/x/y.php", False),
        ("User-agent: *\nDisallow: /*.php$", "/y.php?z", True),
        ("User-agent: *\nDisallow: /blå", "/bl%C3%A5", False),
        ("<html>Not found</html>", "/a", True),
        ("User-agent: danica\nCrawl-delay: 0\n\nUser-agent: other\nDisallow: /a", "/a", False),
        ("User-agent: *\r\nSomething: 1\r\nUser-agent: other\r\nDisallow: /a", "/a", False),
        ("User-agent: *\nDisallow:\nCrawl-delay: 0\nUser-agent: other\nDisallow: /", "/a", True),
        ("User-agent: *\nDisallow: /a?baz=https://foo.bar", "/a?baz=https%3A%2F%2Ffoo.bar", False),
        ("User-agent: *\nDisallow: /*baz=https%3a%2f%2ffoo", "/a?baz=https://foo.bar", False),
        ("User-agent: *\nDisallow: /a/b", "/a%2Fb", True),
    ],
)
def test_rules(web, tmp_path, text, path, is_allowed):
    web.routes = {"/robots.txt": response(200, text), path: page("hej")}
    [fetch] = crawl(tmp_path, web.url(path))
    assert fetch.outcome is (Outcome.FETCHED if is_allowed else Outcome.FORBIDDEN_BY_ROBOTS)
    assert web.paths() == ["/robots.txt", path][: 1 + is_allowed]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (response(401), Outcome.FETCHED),
        (response(404, NOTHING), Outcome.FETCHED),
        (response(429), Outcome.ROBOTS_UNREACHABLE),
        (response(500), Outcome.ROBOTS_UNREACHABLE),
        (response(503), Outcome.ROBOTS_UNREACHABLE),
        (response(503, "", {"Retry-After": 9000}), Outcome.DEFERRED),
        (lambda hit: [CLOSE], Outcome.ROBOTS_UNREACHABLE),
        (lambda hit: [response(200, NOTHING)[:-9], CLOSE], Outcome.ROBOTS_UNREACHABLE),
        (redirect("http://nowhere.invalid/robots.txt"), Outcome.ROBOTS_UNREACHABLE),
        (redirect("/robots.txt"), Outcome.FETCHED),
        (
            response(200, gzip.compress(NOTHING.encode()), {"Content-Encoding": "gzip"}),
            Outcome.FORBIDDEN_BY_ROBOTS,
        ),
    ],
    ids=range(11),
)
def test_answers_to_the_request_for_robots(web, tmp_path, answer, outcome):
    web.routes = {"/robots.txt": answer, "/": page("hej")}
    assert outcomes(crawl(tmp_path, web.url(), retries=0)) == [outcome]
    assert ("/" in web.paths()) == (outcome is Outcome.FETCHED)


def test_five_redirects_are_followed_across_hosts(web, tmp_path):
    web.routes = {f"/{n}": redirect(f"http://h{n}.example/{n + 1}") for n in range(1, 5)}
    web.routes |= {"/robots.txt": redirect("/1"), "/5": response(200, NOTHING)}
    fetches = crawl(tmp_path, "http://a.example/", proxy=web.proxy)
    assert outcomes(fetches) == [Outcome.FORBIDDEN_BY_ROBOTS]
    assert len(records(tmp_path, "response")) == 6


def test_each_origin_has_its_own_rules_which_bind_redirects_too(web, tmp_path):
    with Web({"/robots.txt": response(200, NOTHING)}) as other:
        web["/"] = redirect(other.url())
        assert crawl(tmp_path, web.url())[-1].outcome is Outcome.FORBIDDEN_BY_ROBOTS


def test_rules_are_kept_for_a_day(web, tmp_path, monkeypatch):
    clock = time.monotonic
    with open_crawler(tmp_path) as crawler:
        for hours, expected in (0, 1), (23, 1), (25, 2):
            monkeypatch.setattr(time, "monotonic", lambda hours=hours: clock() + hours * 3600)
            crawler.start(visit(web.url("/a")))
            crawler.start(visit(web.url("/b")))
            finish(crawler)
            assert web.paths().count("/robots.txt") == expected


def test_500_kib_are_read_whatever_the_body_limit(web, tmp_path):
    web["/robots.txt"] = response(200, ("#" * 1023 + "\n") * 499 + NOTHING + "#" * 2_000_000)
    fetches = crawl(tmp_path, web.url(), max_body_bytes=100)
    assert outcomes(fetches) == [Outcome.FORBIDDEN_BY_ROBOTS]


def test_a_rule_cut_by_the_size_limit_is_dropped():
    start = f"{NOTHING}\nAllow: /".encode()
    body = b"#" * (MAX_BYTES - len(start) - 1) + b"\n" + start + b"public\n"
    assert not parse_rules(body).allow("http://a.example/private")


def test_crawl_delay_is_kept(web, tmp_path):
    web["/robots.txt"] = response(200, "User-agent: *\nCrawl-delay: 0.1")
    crawl(tmp_path, web.url("/a"), web.url("/b"))
    assert len(web.log) == 3
    assert min(gaps(web.log)) >= 0.1


def test_a_crawl_delay_beyond_the_budget_defers(web, tmp_path):
    web["/robots.txt"] = response(200, "User-agent: *\nCrawl-delay: 3600")
    [fetch] = crawl(tmp_path, web.url())
    assert fetch.outcome is Outcome.DEFERRED
    assert fetch.not_before / 1000 >= web.log[0].answered + 3600
    assert web.paths() == ["/robots.txt"]


def test_the_cache_drops_what_was_used_longest_ago():
    cache = RobotsCache(max_entries=3, max_size=100)
    for origin in "abcd":
        cache.put(origin, RobotsRules(size=10))
        cache.get("a")
    assert [origin for origin in "abcd" if cache.get(origin)] == ["a", "c", "d"]
    cache.put("e", RobotsRules(size=90))
    assert [origin for origin in "acde" if cache.get(origin)] == ["d", "e"]


PIECES = ["User-agent:", "*", "danica", "\n", "\r", "Crawl-delay:", "nan", "-1", "inf", "1e99"]
PIECES += ["Disallow:", "/", "$", "%", "\x00", "ø", " "]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)), st.binary(max_size=8))
def test_any_file_gives_usable_rules(pieces, noise):
    rules = parse_rules(b"User-agent: *\nCrawl-delay:" + "".join(pieces).encode() + noise)
    assert 0 <= rules.crawl_delay <= 365 * 24 * 3600
    assert rules.allow("http://a.example/robots.txt")


def test_rules_that_a_redirect_led_to_are_not_fetched_again_for_their_own_origin(web, tmp_path):
    web["http://a.example/robots.txt"] = redirect("http://b.example/robots.txt")
    web["http://b.example/robots.txt"] = response(200, "User-agent: *\nDisallow: /private")
    web["http://a.example/"] = redirect("http://b.example/private")
    fetches = crawl(tmp_path, "http://a.example/", proxy=web.proxy)
    assert fetches[-1].outcome is Outcome.FORBIDDEN_BY_ROBOTS
    assert web.paths("b.example") == ["/robots.txt"]


def test_dropped_rules_are_freed_without_the_garbage_collector():
    rules = parse_rules(b"User-agent: *\nDisallow: /a")
    parsed = weakref.ref(rules.parsed)
    del rules
    assert parsed() is None


def test_a_crawl_delay_holds_for_the_hosts_other_scheme(tmp_path, pem):
    with Web({"/": page("hej")}, certificate=pem) as web:
        plain, secure = (web.url("/", "safe.localhost", scheme) for scheme in ("http", "https"))
        web[plain] = redirect(secure)
        web[plain + "robots.txt"] = page("User-agent: *\nCrawl-delay: 0.2")
        fetches = crawl(tmp_path, plain, verify_tls=False)
    assert [fetch.url for fetch in fetches] == [plain, secure]
    assert len(web.log) == 4
    assert min(gaps(web.log)) >= 0.2

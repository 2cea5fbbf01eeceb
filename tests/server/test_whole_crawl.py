"""A corpus is crawled through the API, across a kill, and its network checked by brute force."""

import random
import threading
from collections import Counter

import pytest

from tests.support.api import Server
from tests.support.command import wait_until
from tests.support.web import page

HOSTS = [f"http://site{number}.example/" for number in range(4)]
PATHS = ["", *(f"{part}/{number}" for part in ("blog", "shop") for number in range(6))]
OUTSIDE = [f"http://outside{number}.example/" for number in range(3)]


def invented_web():
    """Each front page links to its blog, and each blog page to a shop page, so depth 2 is all."""
    chance, urls = random.Random(7), [host + path for host in HOSTS for path in PATHS]
    links = {url: set(chance.sample(urls + OUTSIDE, 6)) - {url} for url in urls}
    for host in HOSTS:
        for number in range(6):
            links[host].add(f"{host}blog/{number}")
            links[f"{host}blog/{number}"].add(f"{host}shop/{number}")
    return links


def counted(links, owners):
    def owner(url):
        return owners[max((prefix for prefix in owners if url.startswith(prefix)), key=len)]

    pairs = Counter((owner(url), owner(target)) for url in links for target in links[url])
    return sorted([*pair, weight] for pair, weight in pairs.items() if pair[0] != pair[1])


def statuses(api):
    return [(job["crawling_status"], job["indexing_status"]) for job in api.listjobs()]


@pytest.mark.slow
def test_the_network_survives_a_kill_and_follows_splits_and_merges(home, sites):
    links, is_killed = invented_web(), threading.Event()
    for url, targets in links.items():
        sites[url] = page("".join(f'<a href="{target}">link</a>' for target in sorted(targets)))
    held = {host + "blog/3": sites.routes[host + "blog/3"] for host in HOSTS[2:]}
    for url in held:
        sites[url] = lambda hit: is_killed.wait(150) and held[hit.url]

    with Server(home) as server:
        server.api.create_corpus(password="kodeord")
        declare = server.api.store.declare_webentity_by_lruprefix_as_url
        owners = {host: declare(url=host, startpages=[host])["id"] for host in HOSTS}
        for entity in owners.values():
            server.api.crawl_webentity(entity, 2)
        wait_until(lambda: held.keys() <= {hit.url for hit in sites.log})
        wait_until(lambda: ("FINISHED", "FINISHED") in statuses(server.api))
        assert [status for status, _ in statuses(server.api)].count("RUNNING") >= 2
    assert server.process.returncode == -9
    is_killed.set()

    with Server(home) as server:
        api = server.api
        wait_until(lambda: statuses(api) == [("FINISHED", "FINISHED")] * 4)
        assert [job["nb_crawled_pages"] for job in api.listjobs()] == [len(PATHS)] * 4
        owners |= {url: api.store.get_webentity_for_url(url)["id"] for url in OUTSIDE}
        assert sorted(api.store.get_webentities_network()) == counted(links, owners)

        for blog in (HOSTS[0] + "blog", HOSTS[3] + "blog"):
            owners[blog] = api.store.declare_webentity_by_lruprefix_as_url(blog, "", "IN")["id"]
        assert sorted(api.store.get_webentities_network()) == counted(links, owners)

        for old, good in [(HOSTS[1], HOSTS[2]), (HOSTS[0] + "blog", HOSTS[3]), OUTSIDE[:2]]:
            api.store.merge_webentity_into_another(owners[old], owners[good])
            owners[old] = owners[good]
        assert sorted(api.store.get_webentities_network()) == counted(links, owners)
        assert "were right" in api.store.trigger_links_build()
        server.stop()

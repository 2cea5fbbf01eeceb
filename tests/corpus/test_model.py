"""Any run of crawls and edits leaves what a brute-force model gives."""

from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from danica.corpus import corpora
from danica.corpus.editing import entities, indexing, prefixes, rules, tags
from danica.corpus.queries import lists, stats
from danica.corpus.state import mirror
from danica.corpus.state.mirror import forget_mirror
from danica.errors import DanicaError
from danica.urls.lru import head_of, lru_of, stems, variations
from tests.support.corpora import (
    EVERYTHING,
    check_figures,
    check_neighbours,
    check_pages,
    crawl,
    owner_in,
)

HOSTS = ["http://a.com", "https://www.a.com", "http://blog.a.com", "http://b.org", "http://c.net"]
PATHS = ["/", "/x", "/x/1", "/x/1+", "/x/1%2B", "/y", "/y/2?q=1"]
urls = st.sampled_from([host + path for host in HOSTS for path in PATHS])
some_prefix = urls.map(lru_of)
webs = st.dictionaries(urls, st.lists(urls, max_size=6), min_size=1, max_size=4)
choice = st.integers(0, 50)
has_entities = precondition(lambda self: self.owners)


def by_preset(preset, lru):
    head = head_of(lru)
    if preset == "domain":
        return "".join(stems(lru)[:3])
    if preset == "subdomain":
        return head
    return head + stems(lru[len(head) :])[0] if lru.startswith("p:", len(head)) else ""


class Study(RuleBasedStateMachine):
    def __init__(self, store):
        super().__init__()
        self.corpus = corpora.create(store, "study")
        self.owners, self.rules, self.statuses = {}, {}, {}
        self.captures, self.known, self.declared, self.edited = {}, set(), set(), set()
        self.ids, self.times = count(1), count(1)

    def teardown(self):
        assert indexing.recount(self.corpus)
        corpora.destroy(self.corpus, lambda _: None)

    @property
    def web(self):
        return {url: links for web in self.captures.values() for url, links in web.items()}

    def pick(self, number):
        ids = sorted(set(self.owners.values()))
        return ids[number % len(ids)]

    def make(self, prefix):
        number = next(self.ids)
        self.owners = dict.fromkeys(variations(prefix), number) | self.owners
        return number

    def by_rules(self, lru):
        matches = [by_preset(name, lru) for p, name in self.rules.items() if lru.startswith(p)]
        return max(matches, key=len, default="") or by_preset("domain", lru)

    def apply_rules(self, found):
        for lru in map(lru_of, sorted(found)):
            prefix = self.by_rules(lru)
            if not any(lru.startswith(p) and len(p) >= len(prefix) for p in self.owners):
                self.make(prefix)

    @initialize(web=webs)
    def first_crawl(self, web):
        self.crawl(web)

    @rule(web=webs)
    def crawl(self, web):
        time, before = next(self.times), self.web
        crawl(self.corpus, web, f"job{time}", time)
        self.captures[f"job{time}"] = web
        self.apply_rules({*web, *(t for s in web for t in web[s] if t not in before.get(s, ()))})
        self.known.update(web, *web.values())

    @precondition(lambda self: self.captures)
    @rule(number=choice)
    def undo(self, number):
        job, before = list(self.captures)[number % len(self.captures)], self.web
        standing = {url for url in self.captures[job] if before[url] is self.captures[job][url]}
        indexing.undo_crawl(self.corpus, job)
        del self.captures[job]
        kept = self.declared.union(self.web, *self.web.values())
        lost = standing.union(*(before[url] for url in standing)) - kept
        self.known = self.known - lost | kept
        emptied = {owner_in(self.owners, url) for url in lost} - self.edited
        emptied -= {owner_in(self.owners, url) for url in self.known}
        self.owners = {p: owner for p, owner in self.owners.items() if owner not in emptied}

    @rule(url=urls)
    def declare_page(self, url):
        [(entity, is_new)] = indexing.declare_pages(self.corpus, [url])
        before = dict(self.owners)
        self.apply_rules([url])
        assert (entity.id, is_new) == (owner_in(self.owners, url), self.owners != before)
        self.known.add(url)
        self.declared.add(url)
        self.edited |= {entity.id} if is_new else set()

    @rule(prefix=some_prefix)
    def split(self, prefix):
        if prefix in self.owners:
            with pytest.raises(DanicaError, match="already set"):
                entities.declare(self.corpus, [prefix])
        else:
            assert entities.declare(self.corpus, [prefix], status="in").id == self.make(prefix)
            self.statuses[self.owners[prefix]] = "IN"
            self.edited.add(self.owners[prefix])

    @has_entities
    @rule(olds=st.lists(choice, min_size=1, max_size=2), good=choice)
    def merge(self, olds, good):
        good = self.pick(good)
        if olds := {self.pick(old) for old in olds} - {good}:
            prefixes.merge(self.corpus, olds, good)
            gained = {p for p, owner in self.owners.items() if owner in olds}
            self.owners |= dict.fromkeys(gained, good)
            for prefix in sorted(gained):
                above = [p for p in self.owners if prefix.startswith(p) and p != prefix]
                around = max(above, key=len, default="")
                is_covered = self.owners.get(around) == good and around not in gained
                if is_covered and len(self.by_rules(prefix)) <= len(around):
                    del self.owners[prefix]
            self.edited.add(good)

    @has_entities
    @rule(number=choice, prefix=some_prefix)
    def move_prefix(self, number, prefix):
        number = self.pick(number)
        prefixes.add(self.corpus, number, [prefix])
        if self.owners.get(prefix) != number:
            self.edited |= {number, self.owners.get(prefix)}
        self.owners[prefix] = number

    @has_entities
    @rule(number=choice)
    def remove_prefix(self, number):
        prefix = sorted(self.owners)[number % len(self.owners)]
        self.edited.add(self.owners[prefix])
        prefixes.remove(self.corpus, self.owners.pop(prefix), prefix)

    @has_entities
    @rule(number=choice)
    def delete(self, number):
        number = self.pick(number)
        prefixes.delete(self.corpus, number)
        self.owners = {p: owner for p, owner in self.owners.items() if owner != number}

    @has_entities
    @rule(numbers=st.lists(choice, max_size=3), status=st.sampled_from(["IN", "OUT", "UNDECIDED"]))
    def set_status(self, numbers, status):
        ids = [self.pick(number) for number in numbers]
        entities.set_status(self.corpus, ids, status)
        self.statuses |= dict.fromkeys(ids, status)
        self.edited.update(ids)

    @has_entities
    @rule(number=choice, name=st.sampled_from(["Zebra", "ant", "Antler", "Ærø"]))
    def rename_and_tag(self, number, name):
        number = self.pick(number)
        entities.edit(self.corpus, number, name=name)
        tags.set_values(self.corpus, number, "USER", "kind", [name])
        self.edited.add(number)

    @rule(host=st.sampled_from(HOSTS), preset=st.sampled_from(["subdomain", "path-1"]))
    def add_rule(self, host, preset):
        twins = variations(lru_of(host + "/"))
        rules.add(self.corpus, twins[0], preset)
        self.rules |= dict.fromkeys(twins, preset)
        self.apply_rules(url for url in self.known if lru_of(url).startswith(tuple(twins)))

    @rule()
    def restart(self):
        forget_mirror(self.corpus.store, self.corpus.id)

    @invariant()
    def agrees(self):
        found, owners, links = check_figures(self.corpus, self.web, self.known)
        assert owners == self.owners
        assert all(entity.status == self.statuses.get(entity.id, "DISCOVERED") for entity in found)
        for entity in found[:1] + found[-1:]:
            check_neighbours(self.corpus, entity.id, links)
            check_pages(self.corpus, entity.id, owners, self.web, self.known)
        self.check_lists(found)

    def check_lists(self, found):
        corpus, by_degree = self.corpus, EVERYTHING._replace(sort=["-indegree", "-name"])
        ranked = sorted(found, key=lambda e: (e.indegree, e.name.casefold()), reverse=True)
        assert lists.everything(corpus, paging=by_degree).entities == ranked
        inside = [entity for entity in ranked if entity.status == "IN"]
        assert lists.by_status(corpus, "in", by_degree).entities == inside
        assert stats.summary(corpus).totals[:2] == (len(found), len(inside))
        ants = [entity for entity in found if "ant" in entity.name.lower()]
        assert lists.search(corpus, ["ANT"]).entities == ants
        tagged = [entity for entity in found if "USER" in entity.tags]
        assert lists.by_tag_category(corpus, "USER", "kind").entities == tagged


@pytest.mark.slow
def test_crawls_and_edits_leave_what_a_brute_force_model_gives(store, monkeypatch):
    monkeypatch.setattr(mirror, "MIN_BYTES_TO_COMPACT", 0)
    run_state_machine_as_test(
        lambda: Study(store),
        settings=settings(
            derandomize=True,
            deadline=None,
            database=None,
            max_examples=2 if store.settings.store.hbase else 25,
            stateful_step_count=15 if store.settings.store.hbase else 25,
            suppress_health_check=list(HealthCheck),
        ),
    )

"""Harvests, and the results of analysing their pages."""

import json
from base64 import b64decode
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from danica.batches import batched
from danica.clock import now
from danica.model.pages import PageResult, judgement_from_json, judgement_to_json
from danica.model.records import Harvest
from danica.model.seeds import Seed
from danica.model.statuses import AnalysisStatus
from danica.store.claims import UrlClaims
from danica.store.database import Database, Row
from danica.store.json_columns import DECODED_HARVESTS
from danica.store.leases import Leases
from danica.store.rows import delete_rows
from danica.store.schemas import CRITERIA, RESULTS
from danica.store.table import PAGE, Table, is_among
from danica.store.texts import Key, ResultHead, SharedTexts, text_digest
from danica.store.totals import Totals
from danica.urls.canonical import host_of, resolve
from danica.urls.domains import domain_of

# Both keep a row well below Phoenix's limit of 10 MB a cell.
MAX_TEXT = 1_000_000
MAX_LINKS_LENGTH = 2_000_000
TRIAL = "trial-"  # starts the name of a harvest by our own crawler
_NETARKIVET = 0
_BRIEF = (
    *("url", "harvestname", "Cext1", "Cext3", "title", "page_language", "judgement", "leads"),
    *("describes_site", "archive_file", "archive_offset"),
)
# What is written when the same capture is analysed again.
_RENEWED = [c for c in RESULTS.columns if c not in ("urlOrig", "error", "source", "inserted_time")]
# What shows whether that would change anything. The digest and the judgement stand for the rest.
_IMPLIED = ("Ctext", "Clinks", "remains", "intDanish", "updated_time")
_COMPARED = [column for column in _RENEWED if column not in _IMPLIED]


class Finding(NamedTuple):
    """A page's result, and the harvest that it came from."""

    harvest_name: str
    seed_url: str | None
    page: PageResult


class Results:
    def __init__(self, database: Database, totals: Totals, claims: UrlClaims) -> None:
        self.harvests = Table(database, DECODED_HARVESTS, Harvest._make)
        self.table = Table(database, RESULTS, tuple)
        self.brief = Table(database, RESULTS._replace(columns=_BRIEF), tuple)
        self.compared = Table(database, RESULTS._replace(columns=_COMPARED), tuple)
        self.claims = claims
        self.texts = SharedTexts(database)
        self.totals = totals
        self.leases = Leases(database, totals.workers)

    def put_harvests(self, harvests: Sequence[Harvest]) -> None:
        """The new ones are counted under a lease, so that none is counted twice."""
        if harvests:
            with self.harvests.database.transaction(), self.leases.holding("adding to harvests"):
                self._put_counted(self.harvests, harvests, len(self.harvests.absent(harvests)))

    def add_harvests(self, harvests: Sequence[Harvest]) -> None:
        """Like `put_harvests`, but one that is there stays as it is."""
        self.put_harvests(list(map(Harvest._make, self.harvests.absent(harvests))))

    def mark_harvests(self, states: Sequence[tuple[str, AnalysisStatus, str | None]]) -> None:
        self.harvests.put(states, ("harvestname", "analysis_state", "analysis_state_reason"))

    def put(self, findings: Iterable[Finding]) -> None:
        """Stores results. Of several captures of a URL in one harvest, the newest is kept.

        A result that is stored already is not written again.
        """
        by_age = sorted(map(_values, findings), key=_rank)
        newest = {(row["url"], row["harvestname"]): row for row in by_age}
        urls = {url for url, _ in newest}
        with self.claims.holding(urls):
            known = self.texts.heads.get(urls)
            stored = self._compared_values([head.key for head in known if head.key in newest])
            rows = {key: row for key, row in newest.items() if _replaces(row, stored.get(key))}
            self._write(rows, known)

    def delete_harvests(self, harvests: Sequence[Harvest]) -> None:
        """Deletes harvests with their results. Hold a claim on their URLs."""
        names = {harvest.harvestname for harvest in harvests}
        heads = self.texts.heads.get({url for harvest in harvests for url in harvest.fetched_urls})
        keys = {head.key for head in heads if head.harvest_name in names}
        self.texts.hand_over(heads, keys)
        with self.totals.batch() as differences:
            delete_rows(self.table, keys)
            self.harvests.delete(names)
            differences.subtract({self.table.name: len(keys), self.harvests.name: len(names)})

    def pages(self, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], PageResult]:
        """The results with these (URL, harvest name) keys, without text, links and criteria."""
        rows = self.brief.get({url for url, _ in keys})
        return {row[:2]: _brief(row) for row in rows if row[:2] in keys}

    def pages_at(self, urls: Iterable[str]) -> list[PageResult]:
        """The results for `urls` from every harvest, without text, links and criteria."""
        return list(map(_brief, self.brief.get(urls)))

    def whole_pages(self, keys: Collection[tuple[str, str]]) -> dict[tuple[str, str], PageResult]:
        rows = self.table.get({url for url, _ in keys})
        return {row[:2]: self._whole(row) for row in rows if row[:2] in keys}

    def whole_page(self, url: str, harvest_name: str) -> PageResult | None:
        rows = self.table.select("WHERE url = ? AND harvestname = ?", (url, harvest_name))
        return self._whole(rows[0]) if rows else None

    def keys_in_domains(
        self, domains: Iterable[str], wanted: Callable[[str], bool]
    ) -> Iterator[list[tuple[str, str]]]:
        """Pages of the (URL, harvest name) keys in `domains` whose URL is `wanted`.

        Rows from Webdanica are left out. They have no `leads`, and a URL may be as it was typed.
        """
        sql = "SELECT url, harvestname FROM criteria_results WHERE "
        for batch in batched(domains, PAGE):
            rows = self.table.database.query(sql + is_among("domain", batch), batch)
            urls = dict.fromkeys(url for url, _ in rows if url.count("/") > 2 and wanted(url))
            for some in batched(urls, PAGE):
                found = self.table.only(self.table.whole.order).get(some, "AND leads IS NOT NULL")
                yield [(url, name) for url, name in found]

    def set_criterion(self, name: str, values: Mapping[tuple[str, str], str]) -> None:
        """Sets it in those of the rows that exist and have another value."""
        stored = self.table.only(("url", "harvestname", name)).get({url for url, _ in values})
        old = {(url, harvest): value for url, harvest, value in stored}
        rows = [(*key, value) for key, value in values.items() if old.get(key, value) != value]
        self.table.put(rows, ("url", "harvestname", name))

    def _whole(self, row: Row) -> PageResult:
        return _page(self.texts.filled_in(dict(zip(RESULTS.columns, row, strict=True))))

    def _compared_values(self, keys: Collection[Key]) -> dict[Key, dict[str, Any]]:
        rows = self.compared.get({url for url, _ in keys})
        return {row[:2]: dict(zip(_COMPARED, row, strict=True)) for row in rows}

    def _write(self, rows: Mapping[Key, Mapping[str, Any]], known: Sequence[ResultHead]) -> None:
        times = {head.key: head.time or 0 for head in known}
        again = {key for key, row in rows.items() if row["Cext3"] == times.get(key)}
        changed = {h.key for h in known if h.key in rows and h.digest != rows[h.key]["text_digest"]}
        self.texts.hand_over(known, changed)
        self.table.put([tuple(map(rows[key].get, _RENEWED)) for key in again], _RENEWED)
        new = [tuple(map(r.get, RESULTS.columns)) for key, r in rows.items() if key not in again]
        self._put_counted(self.table, new, len(rows.keys() - times.keys()))
        written = [ResultHead(*key, r["Cext3"], r["text_digest"], 1) for key, r in rows.items()]
        self.texts.drop_repeats([*written, *(head for head in known if head.key not in rows)])

    def _put_counted(self, table: Table[Any], rows: Sequence[Row], added: int) -> None:
        if rows:
            with self.totals.batch() as differences:
                table.put(rows)
                differences[table.name] += added


def next_harvest_number(seed: Seed) -> int:
    """A number that ends the name of none of its harvests, nor of one that was cleaned up."""
    endings = (name.rpartition("-")[2] for name in seed.harvests if name.startswith(TRIAL))
    return max([len(seed.harvests), *map(int, filter(str.isdecimal, endings))]) + 1


def _values(finding: Finding) -> dict[str, Any]:
    page, time = finding.page, now()
    host = host_of(page.url)
    lengths = list(accumulate(map(len, page.links)))
    return {
        **page.criteria,
        "url": page.url,
        "harvestname": finding.harvest_name,
        "seedurl": finding.seed_url,
        "hostname": host,
        "domain": domain_of(host),
        "Cext1": int(page.criteria.get("Cext1", 0)),
        "Cext2": int(page.criteria.get("Cext2", 0)),
        "Cext3": page.time,
        "intDanish": float(page.judgement.score),
        "source": _NETARKIVET,
        "calcDanishCode": page.judgement.code,
        "Clinks": page.links[: bisect_right(lengths, MAX_LINKS_LENGTH)],
        "Ctext": page.text[:MAX_TEXT].encode(),
        "inserted_time": time,
        "updated_time": time,
        "title": page.title,
        "page_language": page.language,
        "judgement": judgement_to_json(page.judgement),
        "leads": json.dumps(page.leads),
        "describes_site": page.describes_site,
        "archive_file": page.file,
        "archive_offset": page.offset,
        "remains": page.remains,
        "text_digest": text_digest(page),
    }


def _rank(values: Mapping[str, Any]) -> tuple[int, int]:
    """Orders a URL's captures in one harvest, whichever was analysed first."""
    return values["Cext3"] or 0, values["archive_offset"] or 0


def _replaces(new: Mapping[str, Any], old: Mapping[str, Any] | None) -> bool:
    if old is None or _rank(new)[0] != _rank(old)[0]:
        return old is None or _rank(new) > _rank(old)
    if new["archive_file"] == old["archive_file"] and _rank(new) < _rank(old):
        return False
    differs = any((new.get(name) or None) != (old[name] or None) for name in _COMPARED)
    return differs or not new["text_digest"]


def _brief(row: Row) -> PageResult:
    """Of the criteria it has only Cext1, the length of the text."""
    page = _page(values := dict(zip(_BRIEF, row, strict=True)))
    page.criteria = {"Cext1": str(values["Cext1"] or 0)}
    return page


def _page(values: Mapping[str, Any]) -> PageResult:
    return PageResult(
        url=values["url"],
        time=values["Cext3"],
        title=values["title"] or "",
        language=values["page_language"] or "",
        judgement=judgement_from_json(values["judgement"]),
        criteria={name: values[name] for name in CRITERIA if values.get(name)},
        text=_text(values.get("Ctext") or ""),
        links=_links(values),
        leads=json.loads(values["leads"] or "[]"),
        describes_site=bool(values["describes_site"]),
        file=values["archive_file"] or "",
        offset=values["archive_offset"] or 0,
        remains=values.get("remains") or "",
    )


def _links(values: Mapping[str, Any]) -> list[str]:
    """The row's links. A row from Webdanica has no `remains`, and its links need resolving."""
    links = values.get("Clinks", ())
    if values.get("remains"):
        return list(links)
    targets = (resolve(values["url"], link) for link in links if link)
    return list(dict.fromkeys(filter(None, targets)))


def _text(stored: str) -> str:
    """Decodes the base64 of `Ctext`. A row from Webdanica may hold plain text instead."""
    try:
        return b64decode(stored).decode(errors="replace")
    except ValueError:
        return stored

import re

import pytest

from danica.analysis.country.profile import PROFILES, load_profile
from tests.support.cases import analyse, outcome, read_cases
from tests.support.command import Command
from tests.support.home import configure
from tests.support.prose import FILTERED, READY
from tests.support.warcs import write_pages

pytestmark = pytest.mark.sqlite_only
DANISH_WORDING = re.compile(r"Danish|Denmark|CVR|DKK")


@pytest.mark.parametrize("case", list(read_cases("norway")), ids=lambda case: case.html[:40])
def test_invented_pages(case):
    result = analyse(case.html, case.url, load_profile("norway"))
    assert outcome(result) == case.label, result.judgement.reasons


def test_no_reason_speaks_of_denmark():
    cases = [*read_cases("norway"), *read_cases("development")]
    results = [analyse(case.html, case.url, load_profile("norway")) for case in cases]
    reasons = {item.reason for result in results for item in result.judgement.evidence}
    assert len(reasons) > 20
    assert not list(filter(DANISH_WORDING.search, reasons))


@pytest.mark.slow
def test_the_demo_picks_the_norwegian_site_alone(danica, tmp_path):
    configure(tmp_path / "no", analysis={"profile": "norway", "workers": 1})
    output = danica("demo", "--into", tmp_path / "no").output
    assert Command(tmp_path / "no").exported("--list-already-exported") == [
        "http://fjellstua.example/"
    ]
    assert not DANISH_WORDING.search(re.sub(r'"[^"]*"', "", output))


def test_the_filter_and_discovery_follow_the_profile(danica, home, tmp_path):
    configure(home, analysis={"profile": "norway"})
    danica.load("http://example.no/", "http://example.dk/")
    danica("seeds", "filter")
    assert danica.states() == {"http://example.no/": FILTERED, "http://example.dk/": READY}
    links = "<p>Lenker<a href=//b.no>b</a><a href=//c.dk>c</a>"
    file = write_pages(tmp_path / "a.warc.gz", {"http://a.no/": links})
    assert [seed["url"] for seed in danica.json("discover", file)] == ["http://c.dk/"]


def test_a_profile_written_as_the_manual_says(tmp_path):
    folder = tmp_path / "iceland"
    folder.mkdir()
    text = (PROFILES / "norway" / "profile.toml").read_text("utf-8")
    for key, value in {
        "name": '"Iceland"',
        "adjective": '"Icelandic"',
        "code": '"IS"',
        "tlds": '["is"]',
        "host_words": "[]",
        "codes": '["is"]',
        "neighbours": '["fo"]',
        "letters": '"ðþæö"',
        "transliterations": '[["d", "th", "ae", "o"]]',
        "spelling": "'þ'",
        "neighbour_spelling": "'(?!)'",
    }.items():
        old = re.search(rf"(?ms)^{key} = ('''.*?'''|.*?$)", text)[0]
        text = text.replace(old, f"{key} = {value}", 1)
    (folder / "profile.toml").write_text(text, "utf-8")
    (folder / "frequent_words_UTF8.txt").write_text("og\nað\nvið\nekki\nþú\ner\ná\n", "utf-8")
    iceland = load_profile(str(folder))
    pages = {
        "<p>Við gerum við allar tegundir reiðhjóla og þú þarft ekki að panta tíma.": "yes",
        "<p>We repair all kinds of bicycles while you wait.<p>Phone +354 555 0199": "yes",
        "<p>Vi reparerer alle slags sykler, og du trenger ikke bestille time.": "no",
    }
    assert {html: outcome(analyse(html, profile=iceland)) for html in pages} == pages

import csv
import json
import re
from pathlib import Path

import pytest

from danica.files.output import write_numbered
from danica.model.deliveries import FILES
from danica.pipeline.export.standing import count_owed
from tests.support.home import configure
from tests.support.prose import DANISH_PAGE
from tests.support.web import page, redirect, response


def accept(danica, *urls):
    danica.load(*urls, options=["--accepted"])


def test_the_file_has_webdanicas_name_and_form(danica):
    accept(danica, "b.com", "a.com")
    danica.load("waiting.com")
    danica("export")
    [file] = Path().glob("export-*")
    assert re.fullmatch(r"export-from-webdanica-\d\d-\d\d-\d{4}-\d{13}\.log", file.name)
    assert file.read_text() == "#The 2 danica seeds exported: \nhttp://a.com/\nhttp://b.com/\n"
    assert danica("export").stdout == "No seeds found ready for export\n"
    assert list(Path().glob("export-*")) == [file]


def test_earlier_seeds_are_listed_only_when_asked_for(danica):
    accept(danica, "a.com")
    danica.exported()
    accept(danica, "b.com")
    danica("export", "--list_already_exported", "--output", "all.txt")
    assert Path("all.txt").read_text().splitlines() == [
        "#The 2 danica seeds exported of which 1 were previously exported :",
        "http://a.com/",
        "http://b.com/",
    ]
    assert danica.exported() == []


@pytest.mark.parametrize("output", ["missing/folder.txt", "earlier.txt"])
def test_nothing_is_marked_unless_the_file_is_written(danica, output):
    Path("earlier.txt").write_text("an earlier export")
    accept(danica, "a.com")
    danica("export", "--output", output, exit_code=1)
    assert Path("earlier.txt").read_text() == "an earlier export"
    assert danica.exported() == ["http://a.com/"]


@pytest.mark.parametrize("form", ["webdanica", "csv", "jsonl"])
def test_a_crash_between_file_and_marks_doubles_nothing(danica, monkeypatch, form):
    accept(danica, "a.com")
    with monkeypatch.context() as patch:
        patch.setattr("danica.pipeline.export.files.record", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            danica("export", "--output", "first.txt", "--format", form)
    accept(danica, "b.com")
    assert "http://a.com/" in Path("first.txt").read_text()
    assert danica.exported() == ["http://b.com/"]
    assert all(seed["exported"] for seed in danica.seeds().values())


def test_a_seed_rejected_after_export_is_withdrawn_and_keeps_its_time(danica):
    accept(danica, "a.com")
    danica.exported()
    time = danica.seeds()["http://a.com/"]["exported_time"]
    danica("seeds", "reject", "a.com")
    assert danica("export").stdout.startswith("1 exported seeds are no longer")
    [file] = Path().glob("withdrawn-*")
    assert file.read_text().splitlines()[1:] == ["http://a.com/"]
    assert danica.seeds()["http://a.com/"]["exported_time"] == time is not None
    assert danica.exported("--list-already-exported") == []
    danica("seeds", "accept", "a.com")
    assert danica.exported() == ["http://a.com/"]


def test_a_url_stays_while_any_seed_stands_for_it(danica, sites):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run("a.example/old", "b.example/old")
    assert danica.exported() == ["http://new.example/"]
    danica("seeds", "reject", "a.example/old")
    assert "no longer" not in danica("export").stdout
    danica("seeds", "reject", "b.example/old")
    assert "1 exported seeds are no longer to be collected" in danica("export").stdout


def test_a_redirect_cannot_bring_in_what_a_curator_rejected(danica, sites, store):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run("a.example/old", "new.example")
    danica("seeds", "reject", "new.example")
    assert danica.exported() == []
    assert count_owed(store, FILES, 10) == 0
    assert "Rejected" in danica("seeds", "show", "a.example/old").stdout


@pytest.mark.parametrize(
    "answer", [response(404), page("<h1>Log in</h1><form><input type=password></form>")]
)
def test_a_move_to_an_error_or_a_wall_does_not_stand_in(danica, sites, answer):
    sites.routes |= {"/": answer, "/old": redirect("http://elsewhere.example/", 301)}
    danica.run("a.example/old")
    danica("seeds", "accept", "a.example/old")
    assert danica.exported() == ["http://a.example/old"]


def test_a_url_is_not_new_because_another_seed_leads_to_it(danica, sites):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run("a.example/old")
    assert danica.exported() == ["http://new.example/"]
    danica.run("b.example/old", "new.example")
    assert danica.exported() == []
    assert all(seed["exported"] == (seed["danica"] == "YES") for seed in danica.seeds().values())


def test_tables_give_reasons_and_no_formulas(danica, sites):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run("a.example/old")
    danica.load("b.example", options=["--accepted", "--curator", "=1+1"])
    danica("export", "--output", "seeds.CSV")
    with open("seeds.CSV", encoding="utf-8-sig", newline="") as file:
        known, judged = csv.DictReader(file)
    assert (known["url"], known["decided_by"]) == ("http://b.example/", "'=1+1")
    assert (judged["url"], judged["seed"]) == ("http://new.example/", "http://a.example/old")
    danica("export", "--output", "seeds.jsonl", "--list-already-exported")
    last = json.loads(Path("seeds.jsonl").read_text().splitlines()[1])
    assert "; ".join(last["reasons"]) == judged["reasons"] != ""


@pytest.fixture
def of_every_kind(danica):
    accept(danica, "https://www.c.co.uk/", "https://twitter.com/dr")
    accept(danica, "http://b.com/DA/", "http://p.com/a[1].html")
    danica("domains", "withhold", "shop.c.co.uk")
    return [
        "http://b.com/DA/",
        "http://p.com/a[1].html",
        "https://twitter.com/dr/",
        "https://www.c.co.uk/",
    ]


@pytest.mark.sqlite_only
def test_heritrix_gets_prefixes_for_what_is_in_and_out(danica, of_every_kind):
    folders = ("com,b,{})/da", "com,twitter,{})/dr")
    prefixes = [f.format(www) + end for f in folders for www in ("", "www,") for end in "/?"]
    prefixes += ["com,p,)/a%5b1%5d.html", "com,p,www,)/a%5b1%5d.html", "uk,co,c,"]
    assert danica.exported("--format", "heritrix") == [
        *of_every_kind,
        *sorted(f"+http://({prefix}" for prefix in prefixes),
        "-http://(uk,co,c,shop,",
    ]


@pytest.mark.sqlite_only
def test_browsertrix_gets_a_scope_for_each_seed(danica, of_every_kind):
    key, *lines = danica.exported("--format", "browsertrix")
    folder, article, account, site = seeds = [json.loads(line[4:]) for line in lines]
    assert (key, [seed["url"] for seed in seeds]) == ("seeds:", of_every_kind)
    assert article["scopeType"] == "page"

    def takes(seed, url):
        is_in, is_out = (
            any(re.search(pattern, url) for pattern in seed.get(name, ()))
            for name in ("include", "exclude")
        )
        return is_in and not is_out

    assert takes(folder, "https://www.b.com/da/x") and not takes(folder, "http://b.com/de/")
    assert takes(account, "https://twitter.com/dr") and not takes(
        account, "https://twitter.com/drake"
    )
    assert takes(site, "http://blog.c.co.uk/x") and not takes(site, "http://shop.c.co.uk/x")


def export_without_marks(danica, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("danica.pipeline.export.files.record", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            danica("export")


def withdrawals():
    return [url for file in Path().glob("*withdrawn*") for url in file.read_text().splitlines()[1:]]


def test_a_seed_rejected_between_a_crashed_export_and_the_next_is_withdrawn(danica, monkeypatch):
    accept(danica, "a.com")
    export_without_marks(danica, monkeypatch)
    danica("seeds", "reject", "a.com")
    danica("export")
    assert withdrawals() == ["http://a.com/"]


def test_a_withdrawal_before_a_crash_is_neither_repeated_nor_forgotten(danica, monkeypatch):
    accept(danica, "a.com", "b.com")
    danica.exported()
    danica("seeds", "reject", "a.com", "b.com")
    export_without_marks(danica, monkeypatch)
    danica("seeds", "accept", "b.com")
    assert danica.exported() == ["http://b.com/"]
    assert withdrawals() == ["http://a.com/", "http://b.com/"]


@pytest.mark.parametrize("also_readmits", [False, True])
def test_a_part_withdrawn_just_before_a_crash_is_not_withdrawn_again(
    danica, monkeypatch, also_readmits
):
    def write_only_withdrawals(path, lines):
        return write_numbered(path, lines) if "withdrawn" in path.name else 1 / 0

    danica("domains", "accept", "a.com")
    danica.load("a.com", "one.a.com", "two.a.com")
    danica("seeds", "reject", "one.a.com")
    assert danica.exported() == ["http://a.com/"]
    danica("seeds", "reject", "two.a.com")
    accept(danica, "b.com")
    if also_readmits:
        danica("seeds", "accept", "one.a.com")
    with monkeypatch.context() as patch:
        patch.setattr("danica.pipeline.export.files.write_numbered", write_only_withdrawals)
        with pytest.raises(ZeroDivisionError):
            danica("export")
    assert danica.exported() == ["http://a.com/"] * also_readmits + ["http://b.com/"]
    assert withdrawals() == ["http://two.a.com/"]


@pytest.mark.parametrize("exported_first", [["a.example/old"], ["a.example/old", "new.example"]])
def test_a_target_is_withdrawn_and_comes_back_whichever_seed_brought_it(
    danica, sites, exported_first
):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run(*exported_first)
    assert danica.exported() == ["http://new.example/"]
    danica.load("new.example")
    danica("seeds", "reject", "new.example")
    assert danica.exported() == danica.exported() == []
    assert withdrawals() == ["http://new.example/"]
    danica("seeds", "accept", "new.example")
    assert danica.exported() == ["http://new.example/"]


def test_a_url_stays_while_the_one_seed_left_for_it_is_retried(danica, sites):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run("a.example/old", "b.example/old")
    danica.exported()
    danica("seeds", "retry", "a.example/old")
    danica("seeds", "reject", "b.example/old")
    danica("export")
    danica("run")
    assert withdrawals() == danica.exported() == []


def test_a_target_that_came_by_a_decision_goes_when_a_retry_ends_that(danica, sites):
    sites.routes |= {
        "http://new.example/": DANISH_PAGE,
        "/old": redirect("http://new.example/", 301),
    }
    danica.run("a.example/old", "new.example")
    danica("seeds", "reject", "new.example")
    danica("seeds", "accept", "a.example/old")
    delivered = danica.exported()
    danica("seeds", "retry", "a.example/old")
    danica("run")
    danica("export")
    assert withdrawals() == delivered != []


def fed(danica):
    """Takes the seeds and the withdrawals out of the export folder, as a crawler's script does."""
    taken = {"export": [], "withdrawn": []}
    for file in (danica.home / "feed").glob("*.log"):
        taken[file.name.partition("-")[0]] += file.read_text().splitlines()[1:]
        file.unlink()
    return taken["export"], taken["withdrawn"]


@pytest.mark.parametrize(
    "options",
    [
        ["--output", "new.txt"],
        ["--output", "all.csv", "--list-already-exported"],
        ["--output", "link"],
        ["--output", "link", "--format", "jsonl"],
        ["--format", "heritrix"],
    ],
    ids=" ".join,
)
@pytest.mark.sqlite_only
def test_an_export_by_hand_takes_nothing_from_the_export_folder(danica, options):
    configure(danica.home, automatic={"export_folder": "feed"})
    Path("link").symlink_to(danica.home / "feed")
    accept(danica, "a.com", "b.com")
    danica("run")
    assert fed(danica) == (["http://a.com/", "http://b.com/"], [])
    danica("domains", "withhold", "a.com")
    accept(danica, "c.com")
    assert "Exported" in danica("export", *options).stdout
    danica("run")
    assert fed(danica) == (["http://c.com/"], ["http://a.com/"])


@pytest.mark.sqlite_only
def test_an_export_that_dies_before_the_export_folder_leaves_its_seeds_owed(danica, monkeypatch):
    def fill_disk(path, lines):
        return 1 / 0 if path.parent.name == "feed" else write_numbered(path, lines)

    configure(danica.home, automatic={"export_folder": "feed"})
    accept(danica, "a.com")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("danica.pipeline.export.files.write_numbered", fill_disk)
        danica("export", "--output", "new.txt")
    danica("run")
    assert fed(danica) == (["http://a.com/"], [])

"""Generated profiles, on invented pages."""

import re
from pathlib import Path

import pytest

from danica.analysis.country.profile import load_profile
from danica.errors import DanicaError
from danica.profiles import geonames, names
from danica.profiles.generate import write_profile
from tests.support.cases import analyse, outcome
from tests.support.home import configure

# The data takes some seconds to load, so one process runs them all.
pytestmark = [pytest.mark.xdist_group("profiles"), pytest.mark.slow]

TEXTS = {
    "sv": "Vi bakar vårt bröd för hand varje morgon och använder bara mjöl från gårdar i närheten. "
    "Du är alltid välkommen att titta in och smaka, eller beställa något till helgen.",
    "da": "Vi bager vores brød i hånden hver morgen og bruger kun mel fra gårde i nærheden. "
    "Du er altid velkommen til at kigge ind og smage, eller bestille noget til weekenden.",
    "no": "Vi baker brødet vårt for hånd hver morgen og bruker bare mel fra gårder i nærheten. "
    "Du er alltid velkommen til å stikke innom og smake, eller bestille noe til helgen.",
    "fi": "Leivomme leipämme käsin joka aamu ja käytämme vain lähitilojen jauhoja. Olet aina "
    "tervetullut käymään ja maistamaan, tai voit tilata jotakin viikonlopuksi, jos haluat.",
    "nl": "Wij bakken ons brood elke ochtend met de hand en gebruiken alleen meel van boeren uit "
    "de buurt. U bent altijd welkom om te komen proeven of iets voor het weekend te bestellen.",
    "de": "Wir backen unser Brot jeden Morgen von Hand und verwenden nur Mehl von Höfen aus der "
    "Umgebung. Sie können jederzeit vorbeikommen und kosten oder etwas für das Fest bestellen.",
    "nn": "Vi bakar brødet vårt for hand kvar morgon og brukar berre mjøl frå gardar i nærleiken. "
    "Du er alltid velkomen til å stikke innom og smake, eller tinge noko til helga.",
    "fr": "Nous cuisons notre pain à la main chaque matin, avec la farine des fermes voisines. "
    "Vous êtes toujours les bienvenus pour goûter ou pour commander quelque chose.",
    "pt": "Fazemos o nosso pão à mão todas as manhãs e usamos apenas farinha da região. "
    "É sempre bem-vindo para provar ou para encomendar alguma coisa para o fim de semana.",
    "ca": "Fem el nostre pa a mà cada matí i només fem servir farina de les granges properes. "
    "Sempre sou benvinguts a tastar-lo o a encarregar alguna cosa per al cap de setmana.",
    "th": "เราอบขนมปังด้วยมือทุกเช้า และใช้แป้งจากฟาร์มใกล้เคียงเท่านั้น "
    "คุณสามารถแวะมาชิมหรือสั่งขนมปังสำหรับวันหยุดสุดสัปดาห์ได้เสมอ",
    "hr": "Svako jutro ručno pečemo naš kruh i koristimo samo brašno s obližnjih gospodarstava. "
    "Uvijek ste dobrodošli kušati ili naručiti nešto za vikend, tijekom cijelog tjedna.",
    "et": "Küpsetame oma leiba igal hommikul käsitsi ja kasutame ainult lähedal asuvate talude "
    "jahu. Olete alati oodatud läbi astuma ja maitsma või midagi nädalavahetuseks tellima.",
    "el": "Ψήνουμε το ψωμί μας με το χέρι κάθε πρωί και χρησιμοποιούμε μόνο αλεύρι από τους αγρούς "
    "της περιοχής. Είστε πάντα ευπρόσδεκτοι να περάσετε και να δοκιμάσετε κάτι.",
    "ja": "私たちは毎朝、手作業でパンを焼いています。"
    "小麦粉は、近くの農家から仕入れたものだけを使います。"
    "いつでも、お気軽にお立ち寄りください。試食も、週末のご予約も、お待ちしております。",
    "en": "We bake our bread by hand every morning, and we use only flour from the farms that are "
    "near us. You are always welcome to come in and taste it, or to order for the weekend.",
}


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    root = tmp_path_factory.mktemp("profiles")

    def profile(code):
        if not (root / code).exists():
            write_profile(code, root / code)
        return load_profile(str(root / code))

    return profile


def judged(profile, language, more="", tag=""):
    html = f"<html lang='{tag}'><title>Crumb</title><p>{TEXTS[language]}</p><p>{more}</p></html>"
    return analyse(html, profile=profile)


def links(*hosts):
    return " ".join(f"<a href='https://{host}/'>link</a>" for host in hosts)


@pytest.mark.parametrize(
    ("code", "language", "expected"),
    [
        ("SE", "sv", "yes"),
        ("SE", "da", "no"),
        ("SE", "no", "no"),
        ("SE", "fi", "no"),
        ("SE", "en", "no"),
        ("DK", "da", "yes"),
        ("DK", "no", "no"),
        ("NO", "no", "yes"),
        ("FI", "fi", "yes"),
        ("FI", "sv", "undecided"),
        ("FI", "et", "no"),
        ("EE", "et", "yes"),
        ("EE", "fi", "no"),
        ("GR", "el", "yes"),
        ("JP", "ja", "yes"),
        ("NL", "nl", "undecided"),
        ("NL", "de", "no"),
        ("BE", "nl", "undecided"),
        ("DE", "de", "undecided"),
        ("AT", "de", "undecided"),
        ("IE", "en", "undecided"),
        ("PT", "pt", "undecided"),
        ("CH", "fr", "undecided"),
        ("NO", "nn", "yes"),
        ("ES", "ca", "yes"),
        ("TH", "th", "yes"),
        ("HR", "hr", "yes"),
        ("RS", "hr", "undecided"),
    ],
)
def test_a_language_counts_as_much_as_it_belongs(generated, code, language, expected):
    assert outcome(judged(generated(code), language)) == expected


@pytest.mark.parametrize(
    ("code", "language", "more", "tag", "expected"),
    [
        ("AT", "de", "", "de-AT", "yes"),
        ("AT", "de", "", "de-CH", "no"),
        ("AT", "de", "Ab Jänner in Graz, Linz und ganz Tirol.", "de-DE", "yes"),
        ("AT", "de", "Filialen in Köln, Bremen, Hamburg, Bayern und Wien.", "", "undecided"),
        ("AT", "de", "Ein Ausflug nach Köln, Bremen, Hamburg und Bayern.", "", "undecided"),
        ("AT", "de", "Filialen in Köln, Bremen, Hamburg und Bayern.", "de-DE", "no"),
        ("AT", "de", "Tel. 0664 1234567", "", "yes"),
        ("FI", "sv", "Stängt 09.12.2020, annars 09.30-17.00", "", "undecided"),
        ("AT", "de", "Tel. 030 12345678", "", "no"),
        ("AT", "de", "USt-IdNr. DE136695976", "", "no"),
        ("CH", "de", "Ein Brot kostet CHF 6.50", "", "yes"),
        ("CH", "de", "Ein großes Brot kostet 4 €", "de-DE", "no"),
        ("CH", "fr", "", "fr-CH", "yes"),
        ("BE", "fr", "Appelez le 0475 12 34 56", "", "yes"),
        ("BE", "fr", "Tél. 03 20 12 34 56", "", "no"),
        ("PT", "pt", "Um pão custa 2,50 €", "", "yes"),
        ("PT", "pt", "Um pão custa R$ 5,00 em Porto Alegre", "", "no"),
        ("IE", "en", "A loaf is €4", "", "undecided"),
        ("IE", "en", "Main Street, Kenmare, Co. Kerry. Tel 064 664 1234", "", "yes"),
        ("IE", "en", "Google Ireland Limited, Barrow Street, Dublin 4, Ireland", "", "undecided"),
        ("IE", "en", "We are based in Belfast, Northern Ireland. Call 028 9012 3456", "", "no"),
        ("IE", "en", "Write to info@krume.de", "", "no"),
        ("NL", "nl", f"{links('molen.nl')} {TEXTS['nl'] * 5}", "", "yes"),
        ("NL", "nl", f"{links('molen.nl')} {TEXTS['nl'] * 5} Bakkerij BVBA", "", "undecided"),
        ("NL", "nl", TEXTS["nl"] * 5, "", "undecided"),
        ("AT", "de", "Hauptstraße 3, 8001 Zürich, Schweiz", "", "no"),
        ("NL", "nl", links("molen.nl", "bakkers.nl"), "", "yes"),
        ("NL", "nl", links("molen.nl", "bakkers.nl", "meel.be"), "", "undecided"),
        ("NL", "nl", "Jan de Vries spreekt Nederlands.", "", "undecided"),
        ("NL", "nl", "", "nl-NL", "yes"),
        ("NL", "nl", "Ook in Gent.", "nl-NL", "undecided"),
        ("NL", "nl", "De Apeldoornse markt", "", "yes"),
        ("BE", "nl", "De Apeldoornse markt", "", "undecided"),
        ("AT", "de", "Der Grazer Markt", "", "undecided"),
        ("AT", "de", "Der Grazer Markt und die Grazer Messe", "", "yes"),
        ("NL", "nl", "Kerkstraat 4, 9000 Gent, +32 9 225 12 34", "nl-BE", "no"),
        ("SE", "sv", "Storgatan 3, Helsingfors. +358 9 123 4567", "sv-FI", "no"),
        ("SE", "sv", "Vi har bakat i Finland.", "", "yes"),
        ("FI", "sv", "Storgatan 3, 00100 Helsingfors", "", "yes"),
        ("NL", "nl", "De markt van Voorburg", "", "yes"),
        ("AT", "de", "Der Markt in Tulln, Lienz und Imst", "", "yes"),
        ("AT", "de", "Webdesign: eva@pixel.at", "", "yes"),
        ("AT", "de", f"Webdesign: eva@pixel.at {links('a.de', 'b.de', 'c.de')}", "", "undecided"),
        ("DE", "en", "I study at the Hanze University of Applied Sciences.", "", "no"),
    ],
)
def test_other_signs_decide_in_a_shared_language(generated, code, language, more, tag, expected):
    assert outcome(judged(generated(code), language, more, tag)) == expected


@pytest.mark.parametrize(
    ("code", "kind", "right", "wrong"),
    [
        ("SE", "address", "Storgatan 3, 114 55 Stockholm", "Storgatan 3, 1145 Stockholm"),
        ("SE", "address", "Box 3, SE-123 45 Okändby", "Box 3, FI-12345 Okändby"),
        ("NL", "address", "Damrak 1, 1012 LG Amsterdam", "Damrak 1, 1012 Amsterdam"),
        ("NL", "address", "Dijk 1, 9999 ZZ Nergens, Nederland", "Dijk 1, 9999 Nergens, Nederland"),
        ("AT", "address", "Ring 2, A-1010 Wien", "Later, 1873 Wien had a fair"),
        ("PL", "address", "ul. Długa 5, 31-147 Kraków", "ul. Długa 5, 3114 Kraków"),
        ("IE", "address", "3 Main Street, Dublin 2, D02 X285", "Dublin 2, Room B12 4567"),
        ("GR", "address", "Ermou 5, Thessaloniki 546 24", "Ermou 5, Thessaloniki 54"),
        ("AT", "address", "Ring 9, 2019 Wien", "Apr 9, 2019 Wien Film Festival"),
        ("FI", "company_number", "Y-tunnus 0112038-9", "Y-tunnus 0112038-8"),
        ("FI", "company_form", "© Crumb Oy", "© Crumb Ltd"),
        ("GB", "address", "2 Park Row, Leeds LS1 5HD", "2 Park Row, Leeds 2020"),
        ("US", "address", "1 Elm St, Seattle, WA 98101", "Seattle 98101 times over"),
        ("SE", "company_number", "Org.nr: 123456-7897", "Org.nr: 123456-7890"),
        ("SE", "company_number", "VAT SE123456789701", "VAT SE123456789001"),
        ("NL", "company_number", "BTW NL004495445B01 and more", "BTW NL004495446B01"),
        ("AT", "company_number", "UID: ATU13585627", "UID: ATU13585626"),
        ("CH", "company_number", "CHE-100.155.212 MWST", "CHE-100.155.213 MWST"),
        ("NL", "iban", "NL91 ABNA 0417 1643 00 at ABN", "NL92 ABNA 0417 1643 00"),
        ("SE", "phone", "Phone +46 (0)8-123 456 78", "Phone +47 22 12 34 56"),
        ("CA", "phone", "Phone +1 416 555 0123", "Phone +1 212 555 0123"),
        ("SE", "currency", "A loaf is 45 SEK", "A loaf is 45 NOK"),
    ],
)
def test_numbers_follow_the_countrys_own_rules(generated, code, kind, right, wrong):
    def kinds(text):
        return {item.kind for item in judged(generated(code), "en", text).judgement.evidence}

    assert kind in kinds(right)
    assert kind not in kinds(wrong)


@pytest.mark.parametrize(
    ("code", "url", "title", "language", "more", "expected"),
    [
        ("AT", "https://crumb.example/", "Grazer Brot", "de", "", "yes"),
        ("AT", "https://crumb.example/news/7", "Grazer Brot", "de", "", "undecided"),
        ("AT", "https://grazerbrot.example/news/7", "Grazer Brot", "de", "Grazer Mehl", "yes"),
        ("AT", "https://crumbimst.example/", "Crumb Imst", "fr", "", "undecided"),
        ("AT", "https://crumb.example/", "Crumb Imst", "fr", "", "no"),
        ("AT", "https://crumb.example/", "Brot aus Österreich", "de", "info@krume.de", "undecided"),
        ("AT", "https://crumb.example/", "Brot", "de", "info@krume.de", "no"),
        ("SE", "https://crumb.example/", "Crumb", "en", "© 2025 Crumb Sweden AB", "undecided"),
    ],
)
def test_a_place_in_the_sites_name_counts(generated, code, url, title, language, more, expected):
    html = f"<title>{title}</title><p>{TEXTS[language]}</p><p>{more}</p>"
    assert outcome(analyse(html, url=url, profile=generated(code))) == expected


def test_a_neighbours_page_is_not_about_a_country_that_it_names_further_on(generated):
    mentions = "Kesällä Ruotsi voitti. Sitten oli Tukholma ja Uppsala. Syksyllä Ruotsi hävisi."
    mentions += " Talvella tuli Göteborg."
    result = judged(generated("SE"), "fi", f"{TEXTS['fi']} {mentions} {links('kisa.se')}")
    assert outcome(result) == "undecided"


def test_a_shared_currency_is_no_evidence(generated):
    assert outcome(judged(generated("AT"), "en", "A loaf is 4 EUR, and two are 7 EUR.")) == "no"


def test_reasons_speak_of_the_country_and_its_language(generated):
    result = judged(generated("AT"), "de", "Ring 2, 1010 Wien")
    reasons = " ".join(item.reason for item in result.judgement.evidence)
    assert "an Austrian postal address" in reasons
    assert "in German, which is also written outside Austria" in reasons
    assert not re.search("Dan|Denm", reasons)


@pytest.mark.sqlite_only
def test_the_command_writes_credits_and_says_what_is_missing(danica, tmp_path):
    (folder := tmp_path / "estonia").mkdir()
    printed = danica("profile", "new", "ee", "--into", str(folder)).stdout
    readme = (folder / "README.md").read_text("utf-8")
    assert all("Estonian is known by the detector alone" in text for text in (printed, readme))
    assert all(name in readme for name in ("GeoNames", "CLDR", "CC BY-SA 4.0", "SUBTLEX"))
    assert load_profile(str(folder)).rules.country.tlds == ["ee"]


@pytest.mark.sqlite_only
def test_the_filter_and_the_export_follow_the_profile(danica, home, tmp_path):
    write_profile("SE", tmp_path / "sweden")
    configure(home, analysis={"profile": str(tmp_path / "sweden")})
    (tmp_path / "new.txt").write_text("https://bageri.se/\nhttps://bageri.dk/\n")
    (tmp_path / "known.txt").write_text("https://crumb.example/\n")
    danica("seeds", "load", str(tmp_path / "new.txt"))
    danica("seeds", "load", str(tmp_path / "known.txt"), "--accepted")
    danica("seeds", "filter")
    rejected = danica("seeds", "list", "--status", "REJECTED").stdout
    assert ("bageri.se" in rejected, "bageri.dk" in rejected) == (True, False)
    danica("export")
    [file] = Path().glob("export-sweden-*.log")
    assert file.read_text().startswith("#The 1 Swedish seeds exported")


def test_nothing_is_replaced_and_no_country_is_guessed(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DanicaError, match="exists"):
        write_profile("SE", tmp_path)
    with pytest.raises(DanicaError, match="United Kingdom is GB"):
        write_profile("UK", tmp_path / "new")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.service("Profiles")
def test_every_country_gets_a_profile_that_judges(tmp_path):
    wrong = []
    for code in geonames.countries():
        write_profile(code, tmp_path / code)
        profile = load_profile.__wrapped__(str(tmp_path / code))
        name = names.english_name(code)
        page = f"<title>Crumb</title><p>We are a bakery based in {name}. {TEXTS['en']}</p>"
        at_home = outcome(analyse(page, profile=profile))
        nowhere = outcome(judged(profile, "en"))
        expected = "undecided" if "en" in profile.rules.language.codes else "no"
        if at_home != "yes" or nowhere != expected:
            wrong.append((code, at_home, nowhere))
    assert len(geonames.countries()) > 240
    assert not wrong

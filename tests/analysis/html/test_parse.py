import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danica.analysis.html.parse import is_page, parse_page, parse_skeleton
from danica.model.captures import Capture

PROSE = "Vi sælger friske æbler fra egen gård hele året."


def capture(body, media_type="text/html", url="http://example.com/dir/page", status=200, **headers):
    body = body.encode() if isinstance(body, str) else body
    return Capture(url, 0, status, {"content-type": media_type, **headers}, body)


def parse(body, *args, **kwargs):
    return parse_page(capture(body, *args, **kwargs))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<b>K</b>øben<span>havn</span> er\n  stor", "København er stor"),
        ("a<div>b</div>c<p>d<br>e<ul><li>f<li>g</ul>h", "a\nb\nc\nd\ne\nf\ng\nh"),
        ("<table><tr><td>8000<td>Aarhus<tr><td>x</table>", "8000 Aarhus\nx"),
        ("<a>Hjem</a><a>Kontakt</a>", "Hjem Kontakt"),
        ("a <script>x</script><style>x</style><template>x</template><svg><desc>x</svg>b", "a b"),
        ("for&shy;ening&nbsp;pa&#x30a;<!-- x -->", "forening på"),
        ("<p title='a <script>'>a <script>x</script>b", "a b"),
        ("<!-- <script> --> a </script> b", "a b"),
        ("<title>The <script> tag</title>a <script>x</script>b", "a b"),
        ("<p> <script>x</SCRIPT>a <script>x</script >b <script>x</script>", "a b"),
        ("<title>x</title><iframe>x</iframe>", ""),
    ],
)
def test_text(html, text):
    assert parse(html).content == text


@pytest.mark.parametrize(
    "piece",
    [
        "<nav>Dansk</nav>",
        "<select><option>Dansk</select>",
        "<button>Dansk</button>",
        "<div role=navigation><nav>Dansk</nav></div>",
        "<div id=CybotCookiebotDialog>Dansk</div>",
        "<section class='x cookie-banner'>Dansk</section>",
        "<ul class=language-switcher><li>Dansk</ul>",
        "<ul class=main-menu><li><a href=/>Dansk</a></ul>",
    ],
)
def test_furniture(piece):
    page = parse(f"{piece}<p>{PROSE}")
    assert (page.furniture, page.content) == ("Dansk", PROSE)


@pytest.mark.parametrize(
    "opening",
    [
        "<body class=cookie-consent>",
        "<div class=cookie-consent>",
        "<p>Top</p><div class=has-cookie-banner>",
        "<p>Top</p><div id=consent><main><button>OK</button>",
        "<p>Top</p><div class=gdpr>",
        "<nav><a href=/>Hjem</a>",
        "<div class=menu>",
        "<div class=cookie-recipe>",
    ],
)
def test_wrappers_stay_content(opening):
    assert PROSE in parse(f"{opening}<p>{PROSE}").content


def test_banner_longer_than_the_page():
    page = parse(
        f"<div id=cookie-notice>Om cookies: {PROSE * 9}<button>OK</button></div><p>We sell apples"
    )
    assert page.content == "We sell apples"


def test_links():
    page = parse(
        "<base target=_top><base href='/base/'><nav><a href=menu>M</a><a href=both></a></nav>"
        "<a href=' a?x=1&amp;y=2\n#top'>One<br>two</a><a href=//Blåbær.example>IDN</a>"
        "<map><area href=../map alt=Map></map><a href=both><img alt=Logo></a><a href='http://['></a>"
        "<a href=javascript:go()></a><a href=#top></a><a href></a>"
        f"<a href=' MAILTO:a@b.dk'></a><a href=tel:+4512345678></a>{PROSE}"
    )
    assert page.links == {
        "http://example.com/base/menu": "M",
        "http://example.com/base/both": "Logo",
        "http://example.com/base/a?x=1&y=2": "One two",
        "http://xn--blbr-roah.example/": "IDN",
        "http://example.com/map": "Map",
    }
    assert page.furniture_links == {"http://example.com/base/menu"}
    assert page.contacts == ["mailto:a@b.dk", "tel:+4512345678"]


@pytest.mark.parametrize(
    ("href", "contacts"),
    [
        ("https://wa.me/4520123456?text=Hej", ["tel:+4520123456"]),
        ("https://wa.me/+4520123456", ["tel:+4520123456"]),
        ("https://api.whatsapp.com/send/?phone=%2B4520123456&amp;text=Hej", ["tel:+4520123456"]),
        ("whatsapp://send?phone=4520123456", ["tel:+4520123456"]),
        ("https://wa.me/?text=4520123456", []),
        ("https://wa.me/020123456", []),
    ],
)
def test_a_link_to_whatsapp_gives_a_phone_number(href, contacts):
    assert parse(f"<a href='{href}'>Chat</a>").contacts == contacts


def test_metadata():
    page = parse(
        "<html lang=da-DK><svg><g><title>icon</title></g></svg><title> Min\n side </title>"
        "<meta name=Description content=Om><meta property=og:locale content=da_DK>"
        "<link rel=alternate hreflang=DA href=/da><script type=application/ld+json>{}</script>"
        "<iframe src=//video.example/1></iframe><input type=PASSWORD>"
        "<p itemtype=https://schema.org/PostalAddress><b itemprop=postalCode>8000</b>"
    )
    assert (page.title, page.declared_language, page.json_ld) == ("Min side", "da-DK", ["{}"])
    assert page.meta == {"description": "Om", "og:locale": "da_DK", "postalcode": "8000"}
    assert page.translations == {"da": "http://example.com/da"}
    assert page.iframes == ["http://video.example/1"] and page.asks_password


def test_frameset():
    page = parse("<frameset><frame src=top><noframes><body><p>Hej <a href=/x>du</a></noframes>")
    assert page.frames == ["http://example.com/dir/top"]
    assert (page.content, list(page.links)) == ("Hej du", ["http://example.com/x"])


@pytest.mark.parametrize("value", ["0;url=/new", "5, URL = '/new'", "0; /new", "url=/new"])
def test_refresh(value):
    meta = f'<meta http-equiv=Refresh content="{value}">'
    assert parse(meta).refresh == parse("", refresh=value).refresh == "http://example.com/new"
    assert parse(f"<noscript>{meta}</noscript>").refresh == parse("", refresh="30").refresh == ""


@pytest.mark.parametrize("media_type", ["application/xhtml+xml", "text/html"])
def test_xhtml(media_type):
    head = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js" /></head>'
    assert parse(f"{head}<body>{PROSE}</body></html>", media_type).content == PROSE


def test_plain_text():
    assert parse("a <b> c\r\n\r\nd", "text/plain").content == "a <b> c\nd"


@pytest.mark.parametrize("media_type", ["", "text/plain", "application/octet-stream", "text/xml"])
@pytest.mark.parametrize("charset", ["utf-8-sig", "utf-16", "cp1252"])
def test_html_under_another_name(media_type, charset):
    found = capture(f"<!-- x -->\n<HTML><p>{PROSE}".encode(charset), media_type)
    assert is_page(found) and parse_page(found).content == PROSE


@pytest.mark.parametrize(
    "other",
    [
        capture("<p>Gone", status=404),
        capture("User-agent: *", "text/plain", "http://example.com/robots.txt"),
        capture("p {}", "text/plain", "http://example.com/a.css?v=1"),
        capture("go()", "text/html", "http://example.com/a.js"),
        capture(b"\x89PNG\r\n\x1a\n\0\0"),
        capture("%PDF-1.7\n1 0 obj"),
        capture("<?xml version='1.0'?><rss>", "text/xml"),
    ],
)
def test_not_pages(other):
    assert not is_page(other)


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    "opening",
    [
        "<div>" * 90_000,
        "<div class=menu>x" * 7_000,
        "<dd><li>" * 45_000,
        "".join(f"<p><b id={n}>x" for n in range(20_000)),
        "<p " + " ".join(f"a{n}" for n in range(300_000)) + ">",
        "<div><template shadowrootmode=open>x" * 3_000,
    ],
    ids=["divs", "menus", "lists", "formatting", "attributes", "shadows"],
)
@pytest.mark.slow
def test_monstrous_markup_keeps_its_text(opening):
    page = parse(f"{opening}<a href=/end>The end</a>")
    assert page.content.endswith("The end") and "http://example.com/end" in page.links


@pytest.mark.timeout(30)
@pytest.mark.parametrize("tag", ["a href=/", "button"])
def test_nested_choices_are_not_read_again_and_again(tag):
    page = parse(f"<div class=menu><{tag}><object>" * 3_000 + "word " * 500_000)
    assert (page.content + page.furniture).count("word") == 500_000


def test_repeated_bodies_pile_up_no_attributes():
    tags = (f"<body {' '.join(f'a{n}_{m}' for m in range(400))}>{n} " for n in range(100))
    body = parse_skeleton(capture("".join(tags))).root.css_first("body")
    assert len(body.attributes) == 10 * 400 and body.text().split()[-1] == "99"


def test_a_page_ends_at_its_limit_of_attributes():
    tags = (f"<p {' '.join(f'name{m}' for m in range(400))}>{n}" for n in range(1_000))
    assert parse("".join(tags)).content.split() == [str(n) for n in range(500)]


PIECES = "<nav> </nav> <a> </a> <p> <table> <td> <select> <svg> <noframes> <frameset> <button> \0 x"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), "<div id=consent>", "<a href=x>", " ", "&#0;"])))
def test_any_tag_soup_gives_tidy_lines(pieces):
    page = parse("<html>" + "".join(pieces))
    for line in f"{page.content}\n{page.furniture}".split("\n"):
        assert line == " ".join(line.split()) and "\0" not in line
    assert page.furniture_links <= page.links.keys()


def test_what_tells_a_pages_shape():
    page = parse(
        "<nav><a href=/a></a></nav>"
        "<a href=/a></a><a href=' #top'></a><a href=' mailto:a@b.dk'></a><a></a>"
        "<a href=JavaScript:go()></a><input type=hidden><input><button></button>"
        "<script src=a.js></script><script>var Shopify = {}</script>"
        "<script type=application/json>[1]</script><script type=application/ld+json>2</script>"
        + PROSE
    )
    assert (page.onward_links, page.form_fields) == (2, 2)
    assert (page.scripts, page.data, page.json_ld) == (2, ["var Shopify = {}", "[1]"], ["2"])

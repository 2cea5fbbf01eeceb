"""The text of a tree, a block a line."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborNode

BREAK = "\0"  # the parser lets no NUL into a text node

Elements = defaultdict[str | None, list[LexborNode]]

# A browser shows nothing of what these hold. The last five are parts of an SVG drawing.
_UNSEEN = (
    "script style title noscript noframes noembed iframe audio video canvas datalist meter "
    "progress rt rp annotation annotation-xml desc metadata defs symbol clipPath"
).split()
_BLOCKS = (
    "address article aside blockquote button caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer foreignObject form h1 h2 h3 h4 h5 h6 header hgroup legend "
    "li listing main marquee menu nav ol p plaintext pre search section select summary table "
    "text textarea ul xmp"
).split()
# Nothing but their own kind, or the end of a block, follows these.
_SEPARATORS = "br hr option tr".split()
_SPACED = "img input label td th".split()
_SHADOW_QUERY = "template[shadowrootmode]"
_FEW_CHOICES = 200
_OTHER_SPACES = [space for space in map(chr, range(0x3001)) if space.isspace() and space != " "]
_SPACES = re.compile("  +")


def index_elements(root: LexborNode) -> Elements:
    """Lists the elements by name, which costs less than CSS queries for as many names."""
    elements: Elements = defaultdict(list)
    for node in root.traverse():
        elements[node.tag].append(node)
    if "template" in elements and (templates := root.css(_SHADOW_QUERY)):
        _attach_shadow_roots(templates)
        return index_elements(root)
    return elements


def _attach_shadow_roots(templates: list[LexborNode]) -> None:
    """The content of a template is no part of the tree, but a browser shows that of these."""
    while templates:
        template = templates.pop()
        for fragment in template.template_fragments():
            templates += fragment.css(_SHADOW_QUERY)
            for node in list(fragment.iter(include_text=True)):
                template.insert_before(node, move=True)
        template.decompose()


def named(elements: Elements, names: list[str]) -> Iterator[LexborNode]:
    return chain.from_iterable(elements[name] for name in names if name in elements)


def is_removed(node: LexborNode) -> bool:
    """`decompose` takes a subtree wholly apart, so nothing that was in it has a parent."""
    return node.parent is None


def mark_blocks(elements: Elements) -> None:
    """Leaves in the tree only what a browser may show, with BREAK between its blocks."""
    mark = BREAK.encode()
    for node in named(elements, _BLOCKS):
        node.insert_before(mark)
        node.insert_after(mark)
    for node in named(elements, _SEPARATORS):
        node.insert_before(mark)
    for node in named(elements, _SPACED):
        node.insert_before(b" ")
    for node in elements["a"]:
        if (sibling := node.next) is not None and sibling.tag == "a":
            node.insert_after(b" ")
    for node in named(elements, _UNSEEN):
        node.decompose()


def limit_nested_choices(root: LexborNode, elements: Elements) -> None:
    """Unwraps links and buttons inside two of their kind, as each would read the same text."""
    if len(elements["a"]) + len(elements["option"]) + len(elements["button"]) > _FEW_CHOICES:
        for node in root.css("a a a, option option option, button button button"):
            node.unwrap()


def lines(marked: str) -> str:
    text = BREAK.join(filter(None, map(str.strip, marked.split(BREAK))))
    for space in _OTHER_SPACES:  # quicker on a long text than a pattern, or splitting into words
        if space in text:
            text = text.replace(space, " ")
    text = _SPACES.sub(" ", text) if "  " in text else text
    return _spelled(text.replace(BREAK, "\n"))


def one_line(marked: str) -> str:
    return _spelled(" ".join(marked.replace(BREAK, " ").split()))


def size_of(marked: str) -> int:
    """In bytes of UTF-8, less white space."""
    return len(marked.encode().translate(None, b" \t\r\n\0"))


def _spelled(text: str) -> str:
    """Words as a word list has them: å in one piece, and no invisible hyphenation hints."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.replace("\xad", "").replace("\u200b", ""))

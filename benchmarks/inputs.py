"""Made-up inputs of any size."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

_ENDINGS = ["com"] * 10 + ["org", "net", "eu", "de", "se", "no", "co.uk", "io", "nu", "dk"]
_WORDS = (
    "about news blog shop item page home contact archive photo music club garden travel "
    "index search tag forum story event 2019 2024 en da products category view"
)


def urls(count: int, seed: int) -> Iterator[str]:
    """Distinct, in random order, about five to a domain; a few are not in canonical form."""
    chance, words = random.Random(seed), _WORDS.split()
    for number in range(count):
        site = chance.randrange(count // 5 + 1)
        domain = f"{words[site % len(words)]}{site * 7919:x}.{_ENDINGS[site % len(_ENDINGS)]}"
        host = chance.choice(["", "www.", "www.", "blog."]) + domain
        path = "/".join(chance.choices(words, k=chance.randrange(1, 4))) + f"-{number}"
        path += chance.choice(["", "/", "/", ".html", ".php?id=7&sort=date"])
        if chance.random() < 0.05:
            host, path = host.upper(), path + chance.choice(["#top", "/blåbær", ".pdf"])
        yield f"{chance.choice(['http', 'https'])}://{host}/{path}"


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path

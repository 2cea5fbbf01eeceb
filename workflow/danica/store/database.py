"""What a database must provide. It is only what Phoenix can do: docs/store.md says what that is."""

import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import Enum, auto
from itertools import chain
from typing import Any, Protocol

from danica.errors import DanicaError

Row = Sequence[Any]
Convert = Callable[[Any], Any]
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class StoreError(DanicaError):
    """The database failed or cannot be reached."""


class MissingTable(StoreError):
    """A statement names a table that the database lacks."""


class Damaged(StoreError):
    """The database's file is not as it was written."""


class ReadOnly(StoreError):
    """A write has met a database that can only be read."""


class Kind(Enum):
    """Column types that each database spells its own way."""

    TIMESTAMP = auto()  # to us, epoch milliseconds
    ARRAY = auto()  # to us, a sequence of strings
    # These can be long, and SQLite holds them compressed. No query may look inside them.
    LONG_TEXT = auto()
    LONG_ARRAY = auto()
    BASE64 = auto()  # may also be written as the bytes that it stands for


ARRAYS = (Kind.ARRAY, Kind.LONG_ARRAY)


class Database(Protocol):
    dialect: str  # the folder of its migrations
    reports_writes: bool  # whether `upsert` can tell which rows it has written
    encoders: Mapping[Kind, Convert]
    decoders: Mapping[Kind, Convert]

    def query(self, sql: str, parameters: Row = ()) -> Sequence[Row]: ...

    def execute(self, sql: str, parameters: Row = ()) -> None: ...

    def upsert(
        self,
        table: str,
        key_size: int,
        columns: Sequence[str],
        rows: Sequence[Row],
        *,
        keep: bool,
        tail: Row = (),
    ) -> list[bool]:
        """Writes rows whose key comes first, each followed by the values in `tail`.

        With `keep`, a row that exists stays as it is. Returns for each whether it was written,
        which is always true without `reports_writes`.
        """

    def update_if(self, table: str, key: str, columns: Sequence[str], rows: Sequence[Row]) -> bool:
        """Each row holds values for `columns`, a key, and the version that the row must have.

        True if all are known to be written; otherwise the caller must read them back.
        """

    def transaction(self) -> AbstractContextManager[None]:
        """Groups writes for speed. Nothing may rely on it for correctness."""

    def trim_cache(self) -> None:
        """Call after writing many bytes that will not be read again."""

    def close(self) -> None: ...


def as_base64(value: str | bytes | None) -> str | None:
    return b64encode(value).decode() if isinstance(value, bytes) else value


def storable(rows: Sequence[Row]) -> Sequence[Row]:
    """Replaces lone surrogates, and NUL, which garbles a key in Phoenix, with U+FFFD."""
    try:
        text = "".join(chain.from_iterable(rows))
    except TypeError:  # not all are texts
        text = "".join([cell for row in rows for cell in row if type(cell) is str])
    if "\0" not in text and (text.isascii() or _has_no_surrogate(text)):
        return rows
    return [
        tuple(_UNSTORABLE.sub("\ufffd", cell) if type(cell) is str else cell for cell in row)
        for row in rows
    ]


def _has_no_surrogate(text: str) -> bool:
    """Tests by encoding, which is many times quicker than a search."""
    try:
        text.encode("utf-16")
    except UnicodeEncodeError:
        return False
    return True

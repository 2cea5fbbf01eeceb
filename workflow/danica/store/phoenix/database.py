"""Phoenix as a `Database`: writes in batches, and tries again while the server is away."""

import random
import re
import time
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from danica.settings import Settings
from danica.store.database import ARRAYS, Convert, Kind, Row, StoreError, as_base64, storable
from danica.store.phoenix.http import (
    Client,
    Contended,
    Expired,
    KeyTooLong,
    RequestTooLarge,
    ServerUnreachable,
    Silent,
    Transient,
)
from danica.store.phoenix.session import Session, require_version
from danica.store.phoenix.sql import SEPARATOR, compare_and_set, upsert, with_prefix

T = TypeVar("T")
# The server takes 500,000 rows and 100 MB at once, and a character may need four bytes.
BATCH_ROWS = 1000
BATCH_CHARACTERS = 8_000_000
# HBase takes keys of 32,767 bytes: the first size is for one value, the second for several.
_KEY_BYTES = (32_000, 8000)
_ATTEMPTS = 20
_LONGEST_PAUSE = 2
_CLOSING_SECONDS = 2
# For so long after giving up, calls fail at once, so that no clean-up waits all over again.
_DOWN_SECONDS = 10


class _Outage(NamedTuple):
    noticed: float
    message: str


class Phoenix:
    dialect = "phoenix"
    reports_writes = False
    encoders: Mapping[Kind, Convert] = {
        **dict.fromkeys(ARRAYS, lambda items: list(items) if items else None),
        Kind.BASE64: as_base64,
    }
    decoders: Mapping[Kind, Convert] = dict.fromkeys(ARRAYS, lambda items: items or ())

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.prefix = settings.store.table_prefix
        if not re.fullmatch(r"([A-Za-z]\w*)?", self.prefix, re.ASCII):
            raise StoreError("[store] table_prefix must be a letter, then letters, digits or _")
        self.reconnect_seconds = settings.store.reconnect_seconds
        self.client = Client(settings)
        self._session: Session | None = Session(self.client)
        self._outage: _Outage | None = None
        self._batch_characters = BATCH_CHARACTERS
        require_version(self._attempt(Session.version), self.client.address)

    def query(self, sql: str, parameters: Row = ()) -> Sequence[Row]:
        sql, [parameters] = with_prefix(sql, self.prefix), storable([parameters])
        for size in _KEY_BYTES if sql.startswith(("SELECT", "DELETE")) else ():
            try:
                return self._run(sql, parameters)
            except KeyTooLong:
                parameters = [_absent_key(cell, size) for cell in parameters]
        return self._run(sql, parameters)

    def execute(self, sql: str, parameters: Row = ()) -> None:
        self.query(sql, parameters)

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
        rows = [(*row, *tail) for row in rows] if tail else rows
        self._write(upsert(self.prefix + table, columns, keep), rows)
        return [True] * len(rows)

    def update_if(self, table: str, key: str, columns: Sequence[str], rows: Sequence[Row]) -> bool:
        """Always False: Phoenix does not say which rows matched. It is safe to repeat."""
        cells = zip(columns, zip(*rows, strict=True), strict=False)
        arrays = [column for column, values in cells if list in map(type, values)]
        if arrays:
            rows = [tuple(map(_joined, row)) for row in rows]
        self._write(compare_and_set(self.prefix + table, key, columns, arrays), rows)
        return False

    def transaction(self) -> AbstractContextManager[None]:
        return nullcontext()

    def trim_cache(self) -> None:
        """Does nothing, as the cache is the server's."""

    def close(self) -> None:
        self.client.timeout = _CLOSING_SECONDS
        if self._session:
            with suppress(StoreError):
                self._session.close()
        self._session = None
        self.client.http.close()

    def _run(self, sql: str, parameters: Row) -> Sequence[Row]:
        is_repeatable = "ON DUPLICATE KEY UPDATE" not in sql
        return self._attempt(lambda session: session.run(sql, parameters), is_repeatable)

    def _write(self, sql: str, rows: Sequence[Row]) -> None:
        """Batches shrink, for good, until a proxy in front of the server takes them."""
        while rows:
            batch = _first_batch(rows, self._batch_characters)
            try:
                self._attempt(lambda session: session.run_many(sql, batch))  # noqa: B023
                rows = rows[len(batch) :]
            except RequestTooLarge:
                if len(batch) == 1:
                    raise
                self._batch_characters = sum(map(_characters, batch)) // 2

    def _attempt(self, work: Callable[[Session], T], is_repeatable: bool = True) -> T:
        if self._outage and time.monotonic() < self._outage.noticed + _DOWN_SECONDS:
            raise StoreError(self._outage.message)
        try:
            result = self._persist(work, is_repeatable)
        except (ServerUnreachable, Silent) as error:
            self._session, self._outage = None, _Outage(time.monotonic(), str(error))
            raise
        self._outage = None
        return result

    def _persist(self, work: Callable[[Session], T], is_repeatable: bool) -> T:
        failures: list[float] = []
        while True:
            try:
                self._session = self._session or Session(self.client)
                return work(self._session)
            except Transient as error:
                failures.append(time.monotonic())
                if not isinstance(error, Contended):
                    self._session = None
                is_safe = is_repeatable or isinstance(error, Expired)
                if not is_safe or self._is_hopeless(error, failures):
                    raise
            time.sleep(random.uniform(0.5, 1) * min(0.02 * len(failures) ** 2, _LONGEST_PAUSE))

    def _is_hopeless(self, error: Transient, failures: Sequence[float]) -> bool:
        if isinstance(error, ServerUnreachable):
            return bool(self._outage) or failures[-1] - failures[0] >= self.reconnect_seconds
        return len(failures) >= _ATTEMPTS


def _joined(cell: Any) -> Any:
    return SEPARATOR.join(cell) if isinstance(cell, list) else cell


def _first_batch(rows: Sequence[Row], characters: int) -> Sequence[Row]:
    """As many rows as have so many characters between them, and at least one."""
    sizes = accumulate(map(_characters, rows[:BATCH_ROWS]))
    return rows[: max(1, bisect_right(list(sizes), characters))]


def _characters(row: Row) -> int:
    texts = sum([len(cell) for cell in row if type(cell) is str])
    return len(row) + texts + sum([len(i) for cell in row if type(cell) is list for i in cell])


def _absent_key(cell: Any, size: int) -> Any:
    """For a text of over `size` bytes, a short one that sorts beside it and that no row has."""
    if isinstance(cell, str) and len(data := cell.encode()) > size:
        return data[:size].decode(errors="ignore") + SEPARATOR
    return cell

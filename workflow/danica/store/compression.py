"""How SQLite holds arrays and long values.

A long value is a BLOB of zlib data. A short one, like all that the first release wrote, is TEXT.
"""

import json
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress

from danica.store.database import Convert, Kind, StoreError, as_base64

SHORT = 300
_SHORT_BYTES = SHORT * 3 // 4  # as long in base64
_LEVEL = 3


def _pack_array(items: Sequence[str] | None) -> str | None:
    return json.dumps(items, ensure_ascii=False) if items else None


def _unpack_array(text: str | None) -> Sequence[str]:
    return json.loads(text) if text else ()


def _pack_text(text: str | None) -> str | bytes | None:
    return _compress(text.encode()) if text and len(text) > SHORT else text


def _unpack_text(cell: str | bytes | None) -> str | None:
    return _decompress(cell).decode() if isinstance(cell, bytes) else cell


def _pack_base64(value: str | bytes | None) -> str | bytes | None:
    """Compresses the bytes. Those of a text must give back this very text."""
    if isinstance(value, bytes):
        return _compress(value) if len(value) > _SHORT_BYTES else as_base64(value)
    if value and len(value) > SHORT:
        with suppress(ValueError):
            if as_base64(data := b64decode(value)) == value:
                return _compress(data)
    return value


def _unpack_base64(cell: str | bytes | None) -> str | None:
    return as_base64(_decompress(cell)) if isinstance(cell, bytes) else cell


def _compress(data: bytes) -> bytes:
    from isal import isal_zlib  # late, as light commands read no long value

    return isal_zlib.compress(data, _LEVEL)


def _decompress(cell: bytes) -> bytes:
    from isal import isal_zlib

    try:
        return isal_zlib.decompress(cell)
    except isal_zlib.error as error:  # type: ignore[misc]
        raise StoreError(f"a value in the database is damaged ({error}): use a backup") from None


ENCODERS: Mapping[Kind, Convert] = {
    Kind.ARRAY: _pack_array,
    Kind.LONG_ARRAY: lambda items: _pack_text(_pack_array(items)),
    Kind.LONG_TEXT: _pack_text,
    Kind.BASE64: _pack_base64,
}
DECODERS: Mapping[Kind, Convert] = {
    Kind.ARRAY: _unpack_array,
    Kind.LONG_ARRAY: lambda cell: _unpack_array(_unpack_text(cell)),
    Kind.LONG_TEXT: _unpack_text,
    Kind.BASE64: _unpack_base64,
}

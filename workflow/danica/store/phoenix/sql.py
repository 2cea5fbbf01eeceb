"""The statements that Phoenix spells its own way."""

import os
import re
from collections.abc import Collection, Sequence

# No stored text holds this, as nobody can know it.
SEPARATOR = os.urandom(16).hex()
_BEFORE_A_NAME = re.compile(
    r"\b(?:FROM|INTO|JOIN|(?:TABLE|INDEX)(?: IF(?: NOT)? EXISTS)?)\s+(?=[a-z])"
    r"|\bON\s+(?=[a-z]\w*\s*(?:\(|$|REBUILD))"
)


def with_prefix(sql: str, prefix: str) -> str:
    """Renames tables and indexes. Our SQL has its keywords in upper case and its names in lower."""
    return _BEFORE_A_NAME.sub(rf"\g<0>{prefix}", sql) if prefix else sql


def upsert(table: str, columns: Sequence[str], keep: bool) -> str:
    values = ", ".join("?" * len(columns))
    sql = f"UPSERT INTO {table} ({', '.join(columns)}) VALUES ({values})"
    return f"{sql} ON DUPLICATE KEY IGNORE" if keep else sql


def compare_and_set(table: str, key: str, columns: Sequence[str], arrays: Collection[str]) -> str:
    """Takes the new values, the key and the expected version; `arrays` are joined by SEPARATOR.

    With the plain `THEN ? ELSE column`, a lost claim garbles NULL and non-ASCII values.
    """
    key_place, expected = f":{len(columns) + 1}", f":{len(columns) + 2}"
    updates = []
    for place, column in enumerate(columns, 1):
        new = f"STRING_TO_ARRAY(:{place}, '{SEPARATOR}')" if column in arrays else f":{place}"
        updates.append(
            f"{column} = CASE WHEN COALESCE(version, 0) <> {expected} AND {column} IS NOT NULL "
            f"THEN {column} WHEN COALESCE(version, 0) = {expected} THEN {new} END"
        )
    insert = f"UPSERT INTO {table} ({key}) VALUES ({key_place})"
    return f"{insert} ON DUPLICATE KEY UPDATE {', '.join(updates)}"

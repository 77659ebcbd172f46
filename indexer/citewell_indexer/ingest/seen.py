"""What a run has met so far. It is kept in a temporary file, so that memory does not grow with the run."""

import json
import pickle
import sqlite3
from collections.abc import Collection, Iterator
from typing import Any

_SCHEMA = """
CREATE TABLE given (id TEXT PRIMARY KEY, source TEXT) WITHOUT ROWID;
CREATE TABLE kept (source TEXT, id TEXT, PRIMARY KEY (source, id)) WITHOUT ROWID;
CREATE TABLE known (source TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE deferred (item BLOB);
"""


class Seen:
    """`source` is always the URI of a container."""

    def __init__(self) -> None:
        self._file = sqlite3.connect("")
        self._file.executescript(_SCHEMA)
        self._expected: dict[str, str | None] = {}  # The giver of each id, if it has one.
        self._unsaved: dict[str, str] = {}

    def close(self) -> None:
        self._file.close()

    def expect(self, ids: Collection[str]) -> None:
        """Looks these up together, in place of the last that were expected."""
        self._save()
        query = "SELECT id, source FROM given WHERE id IN (SELECT value FROM json_each(?))"
        self._expected = dict.fromkeys(ids) | dict(self._file.execute(query, (json.dumps(list(ids)),)))

    def give(self, document_id: str, source: str) -> bool:
        """False if the id was given before."""
        if self.giver_of(document_id) is not None:
            return False
        if document_id not in self._expected:
            self.expect([document_id])
        self._expected[document_id] = self._unsaved[document_id] = source
        return True

    def giver_of(self, document_id: str) -> str | None:
        if document_id in self._expected:
            return self._expected[document_id]
        row = self._file.execute("SELECT source FROM given WHERE id = ?", (document_id,)).fetchone()
        return row[0] if row else None

    def counts(self) -> dict[str, int]:
        """How many ids each container gave."""
        self._save()
        return dict(self._file.execute("SELECT source, count(*) FROM given GROUP BY source"))

    def keep(self, source: str, document_id: str = "") -> None:
        """One document of a container is still there, or with no id all of them, though it was not given."""
        self._file.execute("INSERT OR IGNORE INTO kept VALUES (?, ?)", (source, document_id))

    def is_there(self, document_id: str, source: str) -> bool:
        query = "SELECT 1 FROM kept WHERE source = ? AND id IN ('', ?)"
        return self.giver_of(document_id) is not None or self._any(query, source, document_id)

    def recognise(self, source: str) -> None:
        """It held documents before the run, and is still there."""
        self._file.execute("INSERT OR IGNORE INTO known VALUES (?)", (source,))

    def recognises(self, uri: str) -> bool:
        """That container, or one in that folder."""
        query = "SELECT 1 FROM known WHERE source = ? OR source > ? AND source < ?"
        return self._any(query, uri, f"{uri}/", f"{uri}0")  # 0 is the character after the slash.

    def defer(self, item: object) -> None:
        self._file.execute("INSERT INTO deferred VALUES (?)", (pickle.dumps(item),))

    def deferred(self) -> Iterator[Any]:
        return (
            pickle.loads(item) for (item,) in self._file.execute("SELECT item FROM deferred ORDER BY rowid")
        )

    def _save(self) -> None:
        self._file.execute(
            "INSERT INTO given SELECT key, value FROM json_each(?)", (json.dumps(self._unsaved),)
        )
        self._unsaved = {}

    def _any(self, query: str, *values: str) -> bool:
        return self._file.execute(query, values).fetchone() is not None

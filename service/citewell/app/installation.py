"""Everything that one process keeps open."""

import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

from citewell_indexer.engines.embedded import EmbeddedEngine
from citewell_indexer.engines.protocol import Engine
from citewell_indexer.errors import FailedPreconditionError, UnavailableError
from citewell_indexer.models.tokens import BYTES, CountTokens, token_counter
from citewell_indexer.records import DataStore
from citewell_indexer.settings import Settings
from citewell_indexer.store.database import Database
from citewell_indexer.text.analysis import ANALYZER_VERSION

Warn = Callable[[str], None]  # Tells the caller of something that was skipped or changed.

DATABASE_NAME = "citewell.db"


class Installation:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._indexes = settings.data_dir / "indexes"
        try:
            self._indexes.mkdir(parents=True, exist_ok=True)
            self.database = Database(settings.data_dir / DATABASE_NAME)
        except OSError as error:
            raise FailedPreconditionError(
                f"The data directory {settings.data_dir} cannot be used: {error.strerror}. "
                "Name a writable folder with --data-dir or CITEWELL_DATA_DIR."
            ) from error
        self._engines: dict[str, Engine] = {}
        self._counters: dict[str, CountTokens | UnavailableError] = {}
        self._loading = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def engine(self, store: DataStore) -> Engine:
        if store.generation not in self._engines:
            self._engines.setdefault(store.generation, EmbeddedEngine(self._index_folder(store)))
        return self._engines[store.generation]

    def drop_index(self, store: DataStore) -> None:
        """Remove a deleted store's files, those of earlier analyzers too."""
        with self.engine(store).lock(-1):
            del self._engines[store.generation]
            for folder in self._indexes.glob(f"{store.id}-{store.generation}-*/"):
                shutil.rmtree(folder, ignore_errors=True)

    def tokenizer(self, wanted: str, warn: Warn) -> tuple[str, CountTokens]:
        """The wanted tokenizer's name and counter, or those of the estimate if its vocabulary is missing."""
        with self._loading:
            if wanted not in self._counters:
                try:
                    self._counters[wanted] = token_counter(wanted, self.settings.models_dir)
                except UnavailableError as error:
                    self._counters[wanted] = error
        counter = self._counters[wanted]
        if isinstance(counter, UnavailableError):
            warn(f"Chunks are sized by bytes, not tokens. {counter}")
            return self.tokenizer(BYTES, warn)
        return wanted, counter

    def _index_folder(self, store: DataStore) -> Path:
        return self._indexes / f"{store.id}-{store.generation}-{ANALYZER_VERSION}"

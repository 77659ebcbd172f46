"""Everything that one process keeps open."""

import shutil
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from citewell.access.audit_log import AuditLog
from citewell.access.rates import RateLimiter
from citewell_indexer.engines.embedded import EmbeddedEngine
from citewell_indexer.engines.protocol import Engine
from citewell_indexer.errors import FailedPreconditionError, UnavailableError
from citewell_indexer.models.library import Library
from citewell_indexer.models.tokens import BYTES, CountTokens
from citewell_indexer.records import DataStore, VectorSpace
from citewell_indexer.settings import Settings
from citewell_indexer.store.database import Database
from citewell_indexer.text.analysis import ANALYZER_VERSION

if TYPE_CHECKING:  # The keyword profile never pays for importing faiss.
    from citewell.access.oidc import Issuer
    from citewell.answers.llm import Llm
    from citewell_indexer.engines.vectors import VectorIndex
    from citewell_indexer.ingest.vector_follower import VectorFollower
    from citewell_indexer.ingest.workers import Workers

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
        self._vectors: dict[str, VectorFollower] = {}
        self._embedding: dict[int, threading.Lock] = {}
        self.models = Library(settings)
        self.audit = AuditLog(self.database, settings.audit_days)
        self.rates = RateLimiter()
        self.downloads: dict[int, bytes] = {}  # Files that are being fetched in pieces, by document.
        self._workers: Workers | None = None
        self._llm: Llm | None = None
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._workers:
            self._workers.close()
        if self._llm:
            self._llm.close()
        self.audit.flush()
        self.database.close()

    @cached_property
    def issuer(self) -> "Issuer":
        from citewell.access.oidc import Issuer

        return Issuer(self.settings)

    @property
    def workers(self) -> "Workers":
        from citewell_indexer.ingest.workers import Workers

        with self._starting:
            self._workers = self._workers or Workers(self.settings)
            return self._workers

    @property
    def llm(self) -> "Llm":
        from citewell.answers.llm import Llm

        with self._starting:
            self._llm = self._llm or Llm(self.settings)
            return self._llm

    def engine(self, store: DataStore) -> Engine:
        if store.generation not in self._engines:
            self._engines.setdefault(store.generation, EmbeddedEngine(self._index_folder(store)))
        return self._engines[store.generation]

    def vector_index(self, store: DataStore, space: VectorSpace) -> "VectorIndex":
        from citewell_indexer.ingest.vector_follower import VectorFollower

        follower = self._vectors.get(store.generation)
        if follower is None or follower.space != space:
            follower = self._vectors[store.generation] = VectorFollower(self.database, space)
        return follower.catch_up(store)

    def embedding_lock(self, store: DataStore) -> threading.Lock:
        """A batch uses every core, so a second thread could only embed the same chunks again."""
        return self._embedding.setdefault(store.key, threading.Lock())

    def drop_index(self, store: DataStore) -> None:
        """Remove a deleted store's files, those of earlier analyzers too."""
        with self.engine(store).lock(-1):
            del self._engines[store.generation]
            self._vectors.pop(store.generation, None)
            for folder in self._indexes.glob(f"{store.id}-{store.generation}-*/"):
                shutil.rmtree(folder, ignore_errors=True)

    def tokenizer(self, wanted: str, warn: Warn) -> tuple[str, CountTokens]:
        """The wanted tokenizer's name and counter, or those of the estimate if its vocabulary is missing."""
        try:
            return wanted, self.models.token_counter(wanted)
        except UnavailableError as error:
            warn(f"Chunks are sized by bytes, not tokens. {error}")
            return BYTES, self.models.token_counter(BYTES)

    def _index_folder(self, store: DataStore) -> Path:
        return self._indexes / f"{store.id}-{store.generation}-{ANALYZER_VERSION}"

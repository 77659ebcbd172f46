"""Long-running operations."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from citewell_indexer.domain.schema import Fields


class Failure(NamedTuple):
    code: str
    message: str


class OperationKind(StrEnum):
    CREATE_DATA_STORE = "create-data-store"
    DELETE_DATA_STORE = "delete-data-store"
    IMPORT_DOCUMENTS = "import-documents"
    PURGE_DOCUMENTS = "purge-documents"
    CREATE_SCHEMA = "create-schema"
    UPDATE_SCHEMA = "update-schema"
    DELETE_SCHEMA = "delete-schema"
    CREATE_ENGINE = "create-engine"
    DELETE_ENGINE = "delete-engine"
    CREATE_TARGET_SITE = "create-target-site"
    BATCH_CREATE_TARGET_SITES = "batch-create-target-sites"
    UPDATE_TARGET_SITE = "update-target-site"
    DELETE_TARGET_SITE = "delete-target-site"
    CREATE_SITEMAP = "create-sitemap"
    DELETE_SITEMAP = "delete-sitemap"
    ENABLE_ADVANCED_SITE_SEARCH = "enable-advanced-site-search"
    RECRAWL_URIS = "recrawl-uris"
    IMPORT_USER_EVENTS = "import-user-events"
    PURGE_USER_EVENTS = "purge-user-events"


@dataclass(frozen=True)
class Operation:
    id: str
    kind: OperationKind
    store_id: str  # Or the engine's id.
    api_version: str  # A poll does not say which version of the API its caller speaks.
    create_time: datetime
    update_time: datetime
    success_count: int = 0
    failure_count: int = 0
    failure_samples: tuple[Failure, ...] = ()
    # It is done once the documents up to this key are embedded.
    awaits: int | None = None
    pending: Fields | None = None  # What an import has yet to read.
    error: Failure | None = None  # Why it ended early.
    id_samples: tuple[str, ...] = ()  # Of what it is about, such as the documents that a purge would delete.

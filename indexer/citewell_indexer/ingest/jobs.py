"""Gathers what a worker needs to know for a run."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec

from citewell_indexer.ingest.worker import Job
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.records import DataStore
from citewell_indexer.settings import Settings


def job_for(store: DataStore, settings: Settings, passwords: Sequence[str] = ()) -> Job:
    options = Options(tuple(passwords), settings.max_unpacked_mb * 10**6)
    return Job(
        store.config,
        store.tokenizer,
        settings.models_dir,
        options,
        settings.max_file_mb * 10**6,
        tools_at_hand(),
        store.schema.text,
    )


def tools_at_hand() -> str:
    found = {"ocr": find_spec("rapidocr"), "libreoffice": shutil.which("soffice")}
    return " ".join(name for name in found if found[name])

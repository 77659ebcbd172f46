"""Removes what has gone from a source, and spares what may only be out of reach."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from citewell_indexer.connectors.files.roots import Root, root_of
from citewell_indexer.errors import FailedPreconditionError
from citewell_indexer.ingest.sync import Sync
from citewell_indexer.store import sources
from citewell_indexer.uris import is_under

_FEW_FILES = 2  # A folder that is empty for the loss of this many was emptied on purpose.
_OUT_OF_REACH = {
    "folder": "The folder is suddenly empty, as it is when a share drops out, so its documents are kept. "
    "Mount it again, or remove the folder to have them removed.",
    "link": "It is now a link, which is not followed, so the documents under it are kept as they were. "
    "Index the link's target, and remove or exclude the link to have them removed.",
    "unknown": "It cannot be reached, so the documents under it are kept. Mount it again, or remove it to "
    "have them removed.",
}

Doubts = Mapping[Root, str]  # For each root of a run, why its listing cannot be trusted, or "".


class Pruner:
    def __init__(self, sync: Sync, names: tuple[str, ...]) -> None:
        self._sync = sync
        self._given = {f"{root.given} {root.glob}": root for root in map(root_of, names)}
        self._dead_ends: dict[str, str] = {}
        self._targets: dict[str, list[str]] = {}

    def note_dead_end(self, uri: str, kind: str) -> None:
        self._dead_ends[uri] = kind

    def remember_links(self) -> None:
        """Documents are stored under a link's target, so nothing else ties them to it once it moves on."""
        sync = self._sync
        with sync.database.read() as connection:
            self._targets = sources.link_targets(connection, sync.store)
        for link, root in self._given.items():
            known = self._targets.get(link, [])
            if known or root.given != root.uri:
                former = [uri for uri in known if uri != root.uri]
                with sync.database.write(sync.store.id) as connection:
                    in_use = [uri for uri in former if sources.holds_any(connection, sync.store, uri)]
                    # What failed there will never be read again.
                    sources.forget_failures(connection, sync.store, former)
                    self._targets[link] = [*in_use, root.uri]
                    sources.remember_link(connection, sync.store, link, self._targets[link])

    def remove_nothing(self) -> None:
        for link, root in self._given.items():
            for former in self._targets.get(link, [])[:-1]:
                self._sync.note(
                    root.given, f"It led to {former} before. Use --prune to remove the documents from there."
                )

    def remove_gone(self, doubts: Doubts) -> None:
        for root, doubt in doubts.items():
            if not doubt:
                self._remove(root.uri, root.covers)
            elif self._holds_any(root.uri):
                self._refuse(root, doubt)
        for link, root in self._given.items():
            if former := self._targets.get(link, [])[:-1]:
                self._remove_former(root, former, doubts)

    def remove_others(self, doubts: Doubts) -> None:
        sync = self._sync
        # What could not be read may be a document that the store has from another source.
        general = "" if sync.report.succeeded else "gave no documents"
        general = "could not be read whole" if sync.lost_track else general
        root, doubt = next((pair for pair in doubts.items() if pair[1]), (next(iter(doubts)), general))
        if not doubt:
            self._remove(None, lambda _: True)
        elif self._holds_any(None):
            self._refuse(root, doubt)

    def _remove_former(self, root: Root, former: list[str], doubts: Doubts) -> None:
        if doubt := next((d for outer, d in doubts.items() if d and is_under(root.uri, outer.uri)), ""):
            self._refuse(root, doubt)
            return
        # The same place may still be indexed under its own name, or through another link.
        others = [targets[-1] for link, targets in self._targets.items() if link not in self._given]

        def is_left(old: Root, source: str) -> bool:
            claimed = any(own.covers(source) for own in doubts) or any(is_under(source, u) for u in others)
            return old.covers(source) and not claimed

        for uri in former:
            self._sync.remove_unseen(uri, partial(is_left, replace(root, uri=uri)))

    def _remove(self, root: str | None, covers: Callable[[str], bool]) -> None:
        spared = self._spare(root, covers) if self._dead_ends else set()
        self._sync.remove_unseen(root, lambda source: covers(source) and self._dead_end(source) not in spared)

    def _spare(self, root: str | None, covers: Callable[[str], bool]) -> set[str]:
        """The dead ends whose documents stay. Each is reported."""
        lost: defaultdict[str, set[str]] = defaultdict(set)
        for batch in self._sync.unseen(root, covers):
            for held in batch:
                if (uri := self._dead_end(held.source)) and len(lost[uri]) <= _FEW_FILES:
                    lost[uri].add(held.source)
        spared = {u for u, own in lost.items() if self._dead_ends[u] != "folder" or len(own) > _FEW_FILES}
        for uri in sorted(spared):
            if (kind := self._dead_ends[uri]) == "link":
                self._sync.note(uri, _OUT_OF_REACH[kind])
            else:
                self._sync.fail(uri, uri, FailedPreconditionError(_OUT_OF_REACH[kind]))
        return spared

    def _dead_end(self, source: str) -> str:
        """The one that it lies under, if any."""
        while source := source.rpartition("/")[0]:
            if source in self._dead_ends:
                break
        return source

    def _holds_any(self, root: str | None) -> bool:
        with self._sync.database.read() as connection:
            return bool(sources.held(connection, self._sync.store, root, self._sync.began, 0, 1))

    def _refuse(self, root: Root, doubt: str) -> None:
        error = FailedPreconditionError(
            f"Nothing was removed, since the source {doubt}. Check that it is mounted and readable, and "
            "named rightly. To remove its documents all the same, use DeleteDocument or PurgeDocuments."
        )
        self._sync.fail(root.label, root.uri, error)

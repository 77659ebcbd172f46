"""An import's update_mask: documents that exist change only in the parts that it names."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from citewell_indexer.connectors.protocol import Bundle, Change, Connector, Keep
from citewell_indexer.ingest.sync import Sync, Upsert


@dataclass(frozen=True)
class MaskedConnector:
    connector: Connector
    sync: Sync
    mask: Collection[str]

    def changes(self) -> Iterator[Change]:
        return self._masked(self.connector.changes())

    def _masked(self, changes: Iterable[Change]) -> Iterator[Change]:
        for change in changes:
            if isinstance(change, Bundle):
                yield self._masked_bundle(change)
            elif not isinstance(change, Upsert):
                yield change
            elif item := apply_mask(self.sync, change, self.mask):
                yield item
            else:  # A list that gave nothing would be taken for an export that failed.
                yield Keep(change.submission.source, change.submission.id)

    def _masked_bundle(self, bundle: Bundle) -> Bundle:
        """It loses its stamp, or a later import of the whole would take it as done."""
        return bundle._replace(stamp="", changes=lambda: self._masked(bundle.changes()))


def apply_mask(sync: Sync, item: Upsert, mask: Collection[str]) -> Upsert | None:
    """What is left to add. If the text stays as it is, the change is made here."""
    new = item.submission
    if not (old := mask and sync.stored(new.id)):
        return item
    if "struct_data" not in mask:
        new = replace(new, fields=old.fields, fields_json=old.fields_json, keep_fields=True)
    if "acl_info" not in mask:
        new = replace(new, readers=None, keep_readers=True)
    if "parent_document_id" not in mask:
        new = replace(new, parent_id=None)
    if sync.store.config.content_required:
        changes_text = "content" in mask
    else:  # A record's text comes from its fields.
        changes_text, new = "struct_data" in mask, new if "content" in mask else replace(new, content=None)
    item = item._replace(submission=new)
    if changes_text:
        return item
    sync.set_labels(item, old)
    return None

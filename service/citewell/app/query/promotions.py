"""Where promote and redirect controls send the caller of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from citewell.access.callers import Caller
from citewell.app.access import is_readable
from citewell_indexer.domain.controls import Control, Promotion
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store import documents


class Promoted(NamedTuple):
    store_id: str
    promotion: Promotion
    link: str  # Its own, or else its document's.


@dataclass(frozen=True)
class Links:
    redirect_uri: str = ""
    promoted: tuple[Promoted, ...] = ()


def redirect_of(triggered: Sequence[Control]) -> str:
    return next((control.rule.redirect_uri for control in triggered if control.rule.redirect_uri), "")


def links_of(
    connection: Connection, caller: Caller, stores: Sequence[DataStore], triggered: Sequence[Control]
) -> tuple[Links, list[Control]]:
    """Also the controls that acted, since even the id of a withheld promotion may tell of its document."""
    searched, redirect_uri, promoted, acted = {store.id: store for store in stores}, "", [], []
    for control in triggered:
        rule = control.rule
        if rule.promotion:
            store = searched.get(rule.store_id)
            if not (shown := store and _shown(connection, caller, store, rule.promotion)):
                continue
            promoted.append(shown)
        elif rule.redirect_uri:
            if redirect_uri:
                continue
            redirect_uri = rule.redirect_uri
        acted.append(control)
    return Links(redirect_uri, tuple(promoted)), acted


def _shown(connection: Connection, caller: Caller, store: DataStore, promotion: Promotion) -> Promoted | None:
    if not promotion.document_id:
        return Promoted(store.id, promotion, promotion.uri)
    document = documents.find(connection, store, promotion.document_id)
    if document and is_readable(document, caller):
        return Promoted(store.id, promotion, promotion.uri or document.link)
    return None

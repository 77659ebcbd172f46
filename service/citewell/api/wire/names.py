"""Resource names. Any project, location and collection means this installation, and is echoed back."""

import re
from dataclasses import dataclass

from citewell_indexer.errors import InvalidArgumentError, NotFoundError, UnimplementedError, quoted

_PART = "[^/]{1,200}"
_COLLECTION = rf"(?P<location>projects/{_PART}/locations/{_PART})(?:/collections/(?P<collection>{_PART}))?"
_STORE = rf"{_COLLECTION}/dataStores/(?P<store>{_PART})"
_BRANCH = rf"{_STORE}/branches/(?P<branch>{_PART})"
_OPERATION_PARENT = rf"{_COLLECTION}(?:/dataStores/(?P<store>{_PART})(?:/branches/(?P<branch>{_PART}))?)?"
_STORE_FORM = "projects/P/locations/L/dataStores/ID"


@dataclass(frozen=True)
class Name:
    collection: str  # In full.
    store_id: str = ""
    leaf: str = ""  # The id of the document or operation, if the name is one's.

    @property
    def store(self) -> str:
        return f"{self.collection}/dataStores/{self.store_id}"

    @property
    def branch(self) -> str:
        return f"{self.store}/branches/0"

    def document(self, document_id: str) -> str:
        return f"{self.branch}/documents/{document_id}"


def local(store_id: str) -> Name:
    """For output that no request named a project for."""
    return Name("projects/citewell/locations/global/collections/default_collection", store_id)


def collection(name: str, field: str) -> Name:
    return _parse(_COLLECTION, name, field, "projects/P/locations/L/collections/default_collection")


def store(name: str, field: str) -> Name:
    return _parse(_STORE, name, field, _STORE_FORM)


def branch(name: str, field: str) -> Name:
    return _parse(_BRANCH, name, field, f"{_STORE_FORM}/branches/default_branch")


def document(name: str, field: str) -> Name:
    form = f"{_STORE_FORM}/branches/default_branch/documents/ID"
    return _parse(rf"{_BRANCH}/documents/(?P<leaf>{_PART})", name, field, form)


def serving_config(name: str, field: str) -> Name:
    form = f"{_STORE_FORM}/servingConfigs/default_config"
    if re.match(rf"{_COLLECTION}/engines/", name):
        raise UnimplementedError(f"{field} names an engine, and engines are not supported. Use {form}.")
    return _parse(rf"{_STORE}/servingConfigs/{_PART}", name, field, form)


def ranking_config(name: str, field: str) -> Name:
    form = "projects/P/locations/L/rankingConfigs/default_ranking_config"
    return _parse(rf"{_COLLECTION}/rankingConfigs/{_PART}", name, field, form)


def operation(name: str, field: str) -> Name:
    form = "the name that the operation was returned with"
    return _parse(rf"{_OPERATION_PARENT}/operations/(?P<leaf>{_PART})", name, field, form)


def operation_parent(name: str, field: str) -> Name:
    return _parse(
        rf"{_OPERATION_PARENT}(?:/operations)?", name, field, f"projects/P/locations/L or {_STORE_FORM}"
    )


def _parse(pattern: str, name: str, field: str, form: str) -> Name:
    match = re.fullmatch(pattern, name)
    if match is None:
        raise InvalidArgumentError(f"{field} is {quoted(name)}. Use {form}.")
    parts = {part: value for part, value in match.groupdict().items() if value}
    if parts.get("branch", "0") not in ("0", "default_branch"):
        raise NotFoundError(f"{field} names the branch {quoted(parts['branch'])}. Use default_branch.")
    full = f"{parts['location']}/collections/{parts.get('collection', 'default_collection')}"
    return Name(full, parts.get("store", ""), parts.get("leaf", ""))

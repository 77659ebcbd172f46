"""Resource names. Any project, location and collection means this installation, and is echoed back."""

import re
from dataclasses import dataclass

from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import InvalidArgumentError, NotFoundError, quoted

_PART = "[^/]{1,200}"
_COLLECTION = rf"(?P<location>projects/{_PART}/locations/{_PART})(?:/collections/(?P<collection>{_PART}))?"
_STORE = rf"{_COLLECTION}/dataStores/(?P<store>{_PART})"
_BRANCH = rf"{_STORE}/branches/(?P<branch>{_PART})"
_OWNER = rf"{_COLLECTION}/(?:dataStores/(?P<store>{_PART})|engines/(?P<engine>{_PART}))"
_OPERATION_PARENT = (
    rf"{_COLLECTION}(?:/(?:dataStores|engines)/(?P<store>{_PART})(?:/branches/(?P<branch>{_PART}))?)?"
)
SCHEMA_ID = "default_schema"
_STORE_FORM = "projects/P/locations/L/dataStores/ID"


@dataclass(frozen=True)
class Name:
    collection: str  # In full.
    store_id: str = ""
    leaf: str = ""  # The id of what lies under the store or the engine, such as a document.
    engine_id: str = ""

    @property
    def target(self) -> Target:
        return Target(self.engine_id, is_engine=True) if self.engine_id else Target(self.store_id)

    @property
    def owner(self) -> str:
        """The store or the engine."""
        return f"{self.collection}/{self.target}"

    @property
    def store(self) -> str:
        return f"{self.collection}/dataStores/{self.store_id}"

    @property
    def branch(self) -> str:
        return f"{self.store}/branches/0"

    @property
    def site_search_engine(self) -> str:
        return f"{self.store}/siteSearchEngine"

    def document(self, document_id: str) -> str:
        return f"{self.branch}/documents/{document_id}"

    def of(self, document: Document) -> str:
        """Whichever store it is in."""
        return Name(self.collection, document.store.id).document(document.id)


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


def source(name: str, field: str) -> Name:
    return _parse(rf"{_STORE}/sources/(?P<leaf>{_PART})", name, field, f"{_STORE_FORM}/sources/NAME")


def engine(name: str, field: str) -> Name:
    form = "projects/P/locations/L/collections/default_collection/engines/ID"
    return _parse(rf"{_COLLECTION}/engines/(?P<engine>{_PART})", name, field, form)


def owner(name: str, field: str) -> Name:
    return _parse(_OWNER, name, field, f"{_STORE_FORM}, or an engine")


def owner_or_location(name: str, field: str) -> Name:
    """The target of a location is every store."""
    is_location = re.fullmatch(_COLLECTION, name)
    return _parse(
        _COLLECTION if is_location else _OWNER, name, field, f"{_STORE_FORM}, an engine or a location"
    )


def test_question(name: str, field: str) -> Name:
    return _parse(
        rf"{_STORE}/testQuestions/(?P<leaf>{_PART})", name, field, f"{_STORE_FORM}/testQuestions/ID"
    )


def serving_config(name: str, field: str) -> Name:
    form = f"{_STORE_FORM}/servingConfigs/default_config, or the same under an engine"
    return _parse(rf"{_OWNER}/servingConfigs/(?P<leaf>{_PART})", name, field, form)


def control(name: str, field: str) -> Name:
    form = f"{_STORE_FORM}/controls/ID, or the same under an engine"
    return _parse(rf"{_OWNER}/controls/(?P<leaf>{_PART})", name, field, form)


def pinned_answer(name: str, field: str) -> Name:
    return _parse(
        rf"{_STORE}/pinnedAnswers/(?P<leaf>{_PART})", name, field, f"{_STORE_FORM}/pinnedAnswers/ID"
    )


def session(name: str, field: str) -> Name:
    form = f"{_STORE_FORM}/sessions/ID, or the same under an engine"
    return _parse(rf"{_OWNER}/sessions/(?P<leaf>{_PART})", name, field, form)


def conversation(name: str, field: str) -> Name:
    form = f"{_STORE_FORM}/conversations/ID, or the same under an engine"
    return _parse(rf"{_OWNER}/conversations/(?P<leaf>{_PART})", name, field, form)


def session_id(name: str, owner: Name) -> str:
    """Of a request's `session`, which may be empty."""
    if name and (found := session(name, "session")).target != owner.target:
        raise InvalidArgumentError(
            f"session is of {found.target}, and serving_config of {owner.target}. Use one."
        )
    return name.rpartition("/")[2]


def grounding_config(name: str, field: str) -> Name:
    form = "projects/P/locations/L/groundingConfigs/default_grounding_config"
    return _parse(rf"{_COLLECTION}/groundingConfigs/{_PART}", name, field, form)


def schema(name: str, field: str) -> Name:
    found = _parse(rf"{_STORE}/schemas/(?P<leaf>{_PART})", name, field, f"{_STORE_FORM}/schemas/{SCHEMA_ID}")
    if found.leaf != SCHEMA_ID:
        raise NotFoundError(f"{field} names the schema {quoted(found.leaf)}. A store has one, {SCHEMA_ID}.")
    return found


def site_search_engine(name: str, field: str) -> Name:
    return _parse(f"{_STORE}/siteSearchEngine", name, field, f"{_STORE_FORM}/siteSearchEngine")


def in_site_search_engine(name: str, field: str, kind: str) -> Name:
    form = f"{_STORE_FORM}/siteSearchEngine/{kind}/ID"
    return _parse(rf"{_STORE}/siteSearchEngine/{kind}/(?P<leaf>{_PART})", name, field, form)


def store_id(name: str, field: str) -> str:
    """From a name, or from the id itself."""
    return store(name, field).store_id if "/" in name else name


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
    return Name(full, parts.get("store", ""), parts.get("leaf", ""), parts.get("engine", ""))

"""Controls, and the serving config that switches them on."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from citewell.app.admin.data_stores import check_display_name, check_id
from citewell.app.admin.engines import stores_of
from citewell.app.installation import Installation, Warn
from citewell.search.boosts import compile_boost
from citewell.search.controls import compile_rule
from citewell.search.fields import FieldResolver
from citewell_indexer.domain.controls import Boost, Control, Promotion, Rule, Target, listed
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    quoted,
)
from citewell_indexer.indexing.attributes import fields_of
from citewell_indexer.store import documents, serving
from citewell_indexer.text.words import words

_MOST_ACTIVE = {"filter": 20, "boost": 20, "synonyms": 100, "redirect": 100, "promote": 100}
_MAX_URI_LENGTH, _MAX_TITLE_LENGTH, _MAX_DESCRIPTION_LENGTH = 2000, 160, 200
_MAX_FILTER_LENGTH, _MAX_SYNONYMS, _MAX_TERM_LENGTH, _MAX_CONDITIONS = 5000, 100, 256, 10


def create_control(
    installation: Installation, owner: Target, control_id: str, rule: Rule, warn: Warn
) -> Control:
    check_id(control_id, "control_id")
    with installation.database.write() as connection:
        if any(control.id == control_id for control in _controls(connection, owner)):
            raise AlreadyExistsError(f"The control {control_id!r} already exists. Use UpdateControl.")
        return _put(connection, owner, Control(control_id, rule), warn)


def get_control(installation: Installation, owner: Target, control_id: str) -> Control:
    with installation.database.read() as connection:
        return _get(connection, owner, control_id)


def list_controls(
    installation: Installation, owner: Target, after: str = "", limit: int | None = None
) -> list[Control]:
    with installation.database.read() as connection:
        return [control for control in _controls(connection, owner) if control.id > after][:limit]


def update_control(
    installation: Installation, owner: Target, control_id: str, change: Callable[[Control], Rule], warn: Warn
) -> Control:
    with installation.database.write() as connection:
        old = _get(connection, owner, control_id)
        if (rule := change(old)).kind != old.rule.kind:
            raise InvalidArgumentError(f"The control is for {old.rule.kind}, and stays so. Create another.")
        return _put(connection, owner, replace(old, rule=rule), warn)


def delete_control(installation: Installation, owner: Target, control_id: str) -> None:
    with installation.database.write() as connection:
        serving.remove_controls(connection, owner, _get(connection, owner, control_id).id)


def activate_controls(installation: Installation, owner: Target, ids: Mapping[str, Sequence[str]]) -> None:
    """Of each kind that is named, these become the only active ones."""
    with installation.database.write() as connection:
        controls = _controls(connection, owner)
        for kind, own in ids.items():
            if len(own) > _MOST_ACTIVE[kind]:
                raise InvalidArgumentError(
                    f"{kind}_control_ids has {len(own)} entries. Keep to {_MOST_ACTIVE[kind]}."
                )
            if unknown := set(own) - {control.id for control in controls if control.rule.kind == kind}:
                raise InvalidArgumentError(
                    f"{kind}_control_ids names {quoted(min(unknown))}, which is no {kind} control of {owner}."
                )
        kept = [control.id for control in listed(controls) if control.rule.kind not in ids]
        serving.activate(connection, owner, [*kept, *(one for own in ids.values() for one in own)])


def get_synonyms(installation: Installation, owner: Target, control_id: str) -> Control:
    with installation.database.read() as connection:
        return _get_synonyms(_controls(connection, owner), owner, control_id)


def put_synonyms(installation: Installation, owner: Target, control_id: str, terms: Sequence[str]) -> Control:
    """Switched on. With no `control_id` it is a new group."""
    synonyms = tuple(dict.fromkeys(filter(None, map(str.strip, terms))))
    if not 2 <= len(synonyms) <= _MAX_SYNONYMS:
        raise InvalidArgumentError(f"A group of synonyms needs 2 to {_MAX_SYNONYMS} different terms.")
    with installation.database.write() as connection:
        controls = _controls(connection, owner)
        new = Control(f"synonyms-{secrets.token_hex(3)}", Rule("synonyms", synonyms[0][:100]))
        control = _get_synonyms(controls, owner, control_id) if control_id else new
        others = [own for own in listed(controls) if own.id != control.id]
        if sum(own.rule.kind == "synonyms" for own in others) >= (most := _MOST_ACTIVE["synonyms"]):
            raise FailedPreconditionError(f"{owner} has {most} groups of synonyms. Remove one first.")
        control = replace(control, rule=replace(control.rule, synonyms=synonyms), active=True)
        _put(connection, owner, control, lambda _: None)
        serving.activate(connection, owner, [*(own.id for own in others), control.id])
    return control


def _get_synonyms(controls: Sequence[Control], owner: Target, control_id: str) -> Control:
    if found := [own for own in controls if own.id == control_id and own.rule.kind == "synonyms"]:
        return found[0]
    raise NotFoundError(
        f"{owner} has no synonyms {quoted(control_id)}. `citewell synonyms list` shows the ids."
    )


def check_controls_survive(connection: Connection, old: DataStore, new: DataStore) -> None:
    """Refuses a schema under which a control could no longer do its job. An idle one may be switched on."""
    before, after = fields_of(old), fields_of(new)
    for owner, control in _controls_over(connection, old.id):
        # What it could not test before is no reason to refuse, unless the field is new.
        known = {
            name for name in compile_rule(control.rule, before)[1] if name in before or name not in after
        }
        if broken := compile_rule(control.rule, after)[1] - known:
            raise FailedPreconditionError(
                f"The control {control.id!r} of {owner} could not test the field {quoted(min(broken))} under "
                "the new schema. Keep the field indexable and of a type that fits, or first change or delete "
                "the control."
            )


def _controls_over(connection: Connection, store_id: str) -> list[tuple[Target, Control]]:
    """The filters and boosts that act on a store, whether it or an engine owns them."""
    engines = [own for own in serving.page_of_engines(connection) if store_id in own.config.store_ids]
    return [
        (owner, control)
        for owner in [Target(store_id), *(Target(engine.id, is_engine=True) for engine in engines)]
        for control in serving.controls_of(connection, owner)
        if control.rule.store_id == store_id and not control.rule.promotion
    ]


def _controls(connection: Connection, owner: Target) -> list[Control]:
    stores_of(connection, owner)  # To tell if it is missing.
    return serving.controls_of(connection, owner)


def _get(connection: Connection, owner: Target, control_id: str) -> Control:
    if found := [control for control in _controls(connection, owner) if control.id == control_id]:
        return found[0]
    raise NotFoundError(f"{owner} has no control {quoted(control_id)}. ListControls shows those it has.")


def _put(connection: Connection, owner: Target, control: Control, warn: Warn) -> Control:
    rule = control.rule
    _check_sizes(rule)
    if rule.kind in ("filter", "boost", "promote"):
        stores = [store for store in stores_of(connection, owner) if rule.store_id in ("", store.id)]
        if len(stores) != 1:
            raise InvalidArgumentError(
                f"{rule.kind}_action.data_store must name one of the stores of {owner}."
            )
        if rule.promotion:
            _check_promotion(connection, stores[0], rule.promotion, warn)
        else:
            _check_fields(stores[0], control, warn)
        control = replace(control, rule=replace(rule, store_id=stores[0].id))
    serving.put_control(connection, owner, control)
    return control


def _check_fields(store: DataStore, control: Control, warn: Warn) -> None:
    rule, fields = control.rule, fields_of(store)
    # Its field may not have turned up in the data yet.
    resolver = FieldResolver(fields, lambda name: name not in fields)
    compile_boost(Boost(rule.filter, rule.amount, rule.curve), resolver, f"{rule.kind}_action")
    for name in sorted(compile_rule(rule, fields)[1]):
        warn(
            f"The control {control.id!r} names the field {quoted(name)}, which the data store "
            f"{store.id!r} does not have. Check its spelling against GetSchema."
        )


def _check_promotion(connection: Connection, store: DataStore, promotion: Promotion, warn: Warn) -> None:
    if not (promotion.title.strip() and (promotion.uri.strip() or promotion.document_id)):
        raise InvalidArgumentError("search_link_promotion needs a title, and a uri or a document.")
    for field, limit in (
        ("title", _MAX_TITLE_LENGTH),
        ("description", _MAX_DESCRIPTION_LENGTH),
        ("uri", _MAX_URI_LENGTH),
        ("image_uri", _MAX_URI_LENGTH),
    ):
        if (length := len(getattr(promotion, field))) > limit:
            raise InvalidArgumentError(
                f"search_link_promotion.{field} has {length:,} characters. Keep it to {limit:,}."
            )
    if promotion.document_id and not documents.find(connection, store, promotion.document_id):
        warn(
            f"The data store {store.id!r} has no document {quoted(promotion.document_id)}. "
            "The promotion is not shown until it has."
        )
    if promotion.enabled and not store.config.is_website:
        warn("search_link_promotion.enabled is only for websites. List the control in promote_control_ids.")


def _check_sizes(rule: Rule) -> None:
    check_display_name(rule.display_name, "control")
    if len(rule.filter) > _MAX_FILTER_LENGTH or (rule.kind == "filter" and not rule.filter.strip()):
        raise InvalidArgumentError(f"{rule.kind}_action.filter needs 1 to {_MAX_FILTER_LENGTH:,} characters.")
    if rule.kind == "synonyms" and not 2 <= len(rule.synonyms) <= _MAX_SYNONYMS:
        raise InvalidArgumentError(f"synonyms_action.synonyms needs 2 to {_MAX_SYNONYMS} entries.")
    if rule.kind == "redirect" and not (
        rule.redirect_uri.strip() and len(rule.redirect_uri) <= _MAX_URI_LENGTH
    ):
        raise InvalidArgumentError(f"redirect_action.redirect_uri needs 1 to {_MAX_URI_LENGTH:,} characters.")
    if max(len(rule.query_terms), len(rule.periods)) > _MAX_CONDITIONS:
        raise InvalidArgumentError(f"A condition may have {_MAX_CONDITIONS} query terms and as many periods.")
    for text in (*rule.synonyms, *(term for term, _ in rule.query_terms)):
        if len(text) > _MAX_TERM_LENGTH or not words(text):
            raise InvalidArgumentError(
                f"The term {quoted(text)} needs a word, and at most {_MAX_TERM_LENGTH} characters."
            )

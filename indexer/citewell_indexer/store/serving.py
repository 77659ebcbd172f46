"""Engines and controls."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from citewell_indexer.domain.controls import (
    Control,
    Curve,
    EngineConfig,
    Promotion,
    Rule,
    SearchEngine,
    Target,
)
from citewell_indexer.errors import NotFoundError, quoted
from citewell_indexer.store.tables import controls, engines

_CONTROLS = select(controls).where(controls.c.owner == bindparam("owner")).order_by(controls.c.id)


def put_engine(connection: Connection, engine: SearchEngine) -> None:
    connection.execute(delete(engines).where(engines.c.id == engine.id))
    connection.execute(insert(engines), asdict(engine))


def find_engine(connection: Connection, engine_id: str) -> SearchEngine | None:
    row = connection.execute(select(engines).where(engines.c.id == engine_id)).first()
    return _engine(row) if row else None


def get_engine(connection: Connection, engine_id: str) -> SearchEngine:
    if engine := find_engine(connection, engine_id):
        return engine
    raise NotFoundError(f"There is no engine {quoted(engine_id)}.").with_remedy(
        "Check the name, or create it with CreateEngine."
    )


def page_of_engines(connection: Connection, after: str = "", limit: int | None = None) -> list[SearchEngine]:
    query = select(engines).where(engines.c.id > after).order_by(engines.c.id).limit(limit)
    return list(map(_engine, connection.execute(query)))


def remove_engine(connection: Connection, engine_id: str) -> None:
    connection.execute(delete(engines).where(engines.c.id == engine_id))
    remove_controls(connection, Target(engine_id, is_engine=True))


def put_control(connection: Connection, owner: Target, control: Control) -> None:
    remove_controls(connection, owner, control.id)
    connection.execute(insert(controls), {"owner": str(owner), **asdict(control)})


def controls_of(connection: Connection, owner: Target) -> list[Control]:
    return list(map(_control, connection.execute(_CONTROLS, {"owner": str(owner)})))


def activate(connection: Connection, owner: Target, ids: Sequence[str]) -> None:
    """These, in this order, and no others."""
    own = update(controls).where(controls.c.owner == str(owner))
    connection.execute(own.values(active=False, position=0))
    if rows := [{"wanted": control_id, "position": at} for at, control_id in enumerate(dict.fromkeys(ids))]:
        connection.execute(own.where(controls.c.id == bindparam("wanted")).values(active=True), rows)


def remove_controls(connection: Connection, owner: Target, control_id: str | None = None) -> None:
    """One, or all."""
    removal = delete(controls).where(controls.c.owner == str(owner))
    connection.execute(removal if control_id is None else removal.where(controls.c.id == control_id))


def _engine(row: Row[Any]) -> SearchEngine:
    return SearchEngine(row.id, EngineConfig(**_frozen(row.config)), row.create_time, row.update_time)


def _control(row: Row[Any]) -> Control:
    rule = _frozen(row.rule)
    for name, kind in ("curve", Curve), ("promotion", Promotion):
        rule[name] = rule.get(name) and kind(**rule[name])
    return Control(row.id, Rule(**rule), row.active, row.position)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _frozen(item) for name, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

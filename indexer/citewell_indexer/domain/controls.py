"""What shapes a store's searches: engines, and controls."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple


class Target(NamedTuple):
    """What is searched, and what owns controls."""

    id: str
    is_engine: bool = False

    def __str__(self) -> str:
        return f"{'engines' if self.is_engine else 'dataStores'}/{self.id}"


EVERY_STORE = Target("")  # No resource name can say this.


@dataclass(frozen=True)
class EngineConfig:
    display_name: str
    store_ids: tuple[str, ...]
    # The rest is kept for the caller, and has no effect.
    solution_type: str = "SOLUTION_TYPE_SEARCH"
    search_tier: str = "SEARCH_TIER_STANDARD"
    search_add_ons: tuple[str, ...] = ()
    company_name: str = ""


@dataclass(frozen=True)
class SearchEngine:
    id: str
    config: EngineConfig
    create_time: datetime
    update_time: datetime


@dataclass(frozen=True)
class Curve:
    """A boost by a field's value."""

    field: str
    by_age: bool
    points: tuple[tuple[str, float], ...]  # Values as the caller wrote them, with their boosts.


@dataclass(frozen=True)
class Boost:
    condition: str
    amount: float = 0.0
    curve: Curve | None = None


@dataclass(frozen=True)
class Promotion:
    """A link that is offered beside the results."""

    title: str
    uri: str = ""
    document_id: str = ""  # In the store of its rule. Only that document's readers get the promotion.
    description: str = ""
    image_uri: str = ""
    enabled: bool = False  # In a store of websites, it then needs no serving config.


@dataclass(frozen=True)
class Rule:
    """What a control does, and when."""

    kind: Literal["filter", "boost", "synonyms", "redirect", "promote"]
    display_name: str
    store_id: str = ""  # Of a filter, a boost or a promotion.
    filter: str = ""
    amount: float = 0.0
    curve: Curve | None = None
    synonyms: tuple[str, ...] = ()
    query_terms: tuple[tuple[str, bool], ...] = ()  # Each with whether it must be the whole query.
    periods: tuple[tuple[int | None, int | None], ...] = ()  # In microseconds since 1970.
    use_cases: tuple[str, ...] = ()
    solution_type: str = "SOLUTION_TYPE_SEARCH"
    redirect_uri: str = ""
    promotion: Promotion | None = None


@dataclass(frozen=True)
class Control:
    id: str
    rule: Rule
    active: bool = False  # Whether the serving config lists it.
    position: int = 0  # In that list.


def listed(controls: Iterable[Control]) -> list[Control]:
    """Those that the serving config lists, in its order."""
    return sorted((control for control in controls if control.active), key=lambda control: control.position)

"""What a search asks for, but for the text that comes with its results."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from citewell.search.facets import FacetSpec
from citewell_indexer.serving import Boost


@dataclass(frozen=True)
class Narrowing:
    """What a request asks of one of an engine's stores."""

    filter: str = ""
    boosts: tuple[Boost, ...] = ()


@dataclass(frozen=True)
class Selection:
    """Which results, and in what order."""

    filter: str = ""
    boosts: tuple[Boost, ...] = ()
    order_by: str = ""
    facets: tuple[FacetSpec, ...] = ()
    threshold: float = 0.0  # The least relevance that a result may have.
    stores: Mapping[str, Narrowing] = field(default_factory=dict)  # If there are any, no others are searched.

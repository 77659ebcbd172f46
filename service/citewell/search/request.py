"""What a search asks for, but for the text that comes with its results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from citewell.search.facets import FacetSpec
from citewell.search.filter_syntax import MAX_LENGTH, fields_named
from citewell_indexer.domain.controls import Boost
from citewell_indexer.errors import InvalidArgumentError

_MAX_TOTAL_LENGTH, _MAX_WIDER_SEARCHES = 100_000, 30


@dataclass(frozen=True)
class StoreSpec:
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
    stores: Mapping[str, StoreSpec] = field(default_factory=dict)  # If there are any, no others are searched.
    explain: bool = False  # Whether each hit comes with the reasons for its place.

    def left_out(self, facet: FacetSpec) -> frozenset[str]:
        """The fields whose tests this facet does without."""
        return facet.excluded_filter_keys and facet.excluded_filter_keys & self._filtered_fields

    def check_size(self) -> None:
        """Each text has limits of its own, but a request may hold a thousand of them."""
        parts: list[Selection | StoreSpec] = [self, *self.stores.values()]
        filters = sum(len(part.filter) for part in parts)
        total = filters + sum(len(boost.condition) for part in parts for boost in part.boosts)
        if total <= _MAX_TOTAL_LENGTH:  # Or else they are not even parsed.
            total += filters * self._wider_searches()
        if total > _MAX_TOTAL_LENGTH:
            raise InvalidArgumentError(
                f"The filters and boost conditions come to {total:,} characters. Keep each to "
                f"{MAX_LENGTH:,} and all to {_MAX_TOTAL_LENGTH:,}. A filter counts again for each different "
                "set of its fields in excluded_filter_keys."
            )

    def _wider_searches(self) -> int:
        count = len(set(filter(None, map(self.left_out, self.facets))))
        if count > _MAX_WIDER_SEARCHES:
            raise InvalidArgumentError(
                f"excluded_filter_keys leave out {count} different sets of the filter's fields, and each is "
                f"a search of its own. Keep to {_MAX_WIDER_SEARCHES}."
            )
        return count

    @cached_property
    def _filtered_fields(self) -> frozenset[str]:
        narrower = (fields_named(own.filter, "data_store_specs.filter") for own in self.stores.values())
        return fields_named(self.filter, "filter").union(*narrower)

"""Engine messages."""

from citewell.api.wire.names import Name, store_id
from citewell_indexer.domain.controls import EngineConfig, SearchEngine
from citewell_proto.v1 import engine_service_pb2 as pb
from citewell_proto.v1.data_store_service_pb2 import SOLUTION_TYPE_SEARCH, SolutionType


def read_engine(message: pb.Engine) -> EngineConfig:
    search = message.search_engine_config
    return EngineConfig(
        message.display_name,
        tuple(dict.fromkeys(store_id(own, "engine.data_store_ids") for own in message.data_store_ids)),
        SolutionType.Name(message.solution_type or SOLUTION_TYPE_SEARCH),
        pb.SearchTier.Name(search.search_tier or pb.SEARCH_TIER_STANDARD),
        tuple(map(pb.SearchAddOn.Name, search.search_add_ons)),
        message.common_config.company_name,
    )


def engine_message(parent: Name, engine: SearchEngine) -> pb.Engine:
    config = engine.config
    return pb.Engine(
        name=Name(parent.collection, engine_id=engine.id).owner,
        display_name=config.display_name,
        create_time=engine.create_time,
        update_time=engine.update_time,
        data_store_ids=config.store_ids,
        solution_type=config.solution_type,
        search_engine_config={"search_tier": config.search_tier, "search_add_ons": config.search_add_ons},
        common_config={"company_name": config.company_name} if config.company_name else None,
        industry_vertical="GENERIC",
    )

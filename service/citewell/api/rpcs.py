"""The table of RPCs. gRPC, REST, reflection, roles and the audit log are all driven by it."""

from collections.abc import Iterator

from google.longrunning import operations_pb2
from google.protobuf.descriptor import FileDescriptor

from citewell.api.rpc import Handler, Kind, Rpc
from citewell.api.services import (
    answers,
    completion,
    controls,
    conversations,
    data_stores,
    documents,
    engines,
    frontend,
    grounding,
    imports,
    insights,
    operations,
    pins,
    rank,
    schemas,
    search,
    serving_configs,
    sessions,
    site_search,
    store_admin,
    user_events,
)
from citewell.api.wire.routes import route_of
from citewell_proto.v1 import (
    chunk_service_pb2,
    completion_service_pb2,
    control_service_pb2,
    conversational_search_service_pb2,
    data_store_service_pb2,
    document_service_pb2,
    engine_service_pb2,
    frontend_service_pb2,
    grounded_generation_service_pb2,
    insights_service_pb2,
    pinned_answer_service_pb2,
    rank_service_pb2,
    schema_service_pb2,
    search_service_pb2,
    serving_config_service_pb2,
    session_service_pb2,
    site_search_engine_service_pb2,
    user_event_service_pb2,
)

READ, BROWSE, CHANGE, INSPECT = Kind.READ, Kind.BROWSE, Kind.CHANGE, Kind.INSPECT


def _service(file: FileDescriptor, *rows: tuple[Handler, Kind, str]) -> Iterator[Rpc]:
    """A handler is named after its RPC."""
    (service,) = file.services_by_name.values()
    for handler, kind, route in rows:
        method = service.methods_by_name[handler.__name__.title().replace("_", "")]
        yield Rpc(method, handler, kind, route_of(route))


_SESSIONS = (
    (sessions.create_session, READ, "POST {parent}/sessions session"),
    (sessions.get_session, READ, "GET {name=sessions}"),
    (sessions.list_sessions, BROWSE, "GET {parent}/sessions"),
    (sessions.update_session, READ, "PATCH {session.name=sessions} session"),
    (sessions.delete_session, READ, "DELETE {name=sessions}"),
)
RPCS = (
    *_service(
        search_service_pb2.DESCRIPTOR,
        (search.search, READ, "POST {serving_config=servingConfigs}:search *"),
        (search.search_lite, READ, "POST {serving_config=servingConfigs}:searchLite *"),
    ),
    *_service(
        completion_service_pb2.DESCRIPTOR,
        (completion.complete_query, BROWSE, "GET {data_store=dataStores}:completeQuery"),
    ),
    *_service(
        conversational_search_service_pb2.DESCRIPTOR,
        (answers.answer_query, READ, "POST {serving_config=servingConfigs}:answer *"),
        (answers.stream_answer_query, READ, "POST {serving_config=servingConfigs}:streamAnswer *"),
        (answers.get_answer, READ, "GET {name=answers}"),
        *_SESSIONS,
        (conversations.converse_conversation, READ, "POST {name=conversations}:converse *"),
        (conversations.create_conversation, READ, "POST {parent}/conversations conversation"),
        (conversations.get_conversation, READ, "GET {name=conversations}"),
        (conversations.list_conversations, READ, "GET {parent}/conversations"),
        (conversations.update_conversation, READ, "PATCH {conversation.name=conversations} conversation"),
        (conversations.delete_conversation, READ, "DELETE {name=conversations}"),
    ),
    *_service(session_service_pb2.DESCRIPTOR, *_SESSIONS),
    *_service(
        grounded_generation_service_pb2.DESCRIPTOR,
        (grounding.check_grounding, READ, "POST {grounding_config=groundingConfigs}:check *"),
    ),
    *_service(rank_service_pb2.DESCRIPTOR, (rank.rank, READ, "POST {ranking_config=rankingConfigs}:rank *")),
    *_service(
        document_service_pb2.DESCRIPTOR,
        (documents.create_document, CHANGE, "POST {parent}/documents document"),
        (documents.get_document, READ, "GET {name=documents}"),
        (documents.update_document, CHANGE, "PATCH {document.name=documents} document"),
        (documents.delete_document, CHANGE, "DELETE {name=documents}"),
        (documents.list_documents, READ, "GET {parent}/documents"),
        (imports.import_documents, CHANGE, "POST {parent}/documents:import *"),
        (documents.purge_documents, CHANGE, "POST {parent}/documents:purge *"),
    ),
    *_service(
        chunk_service_pb2.DESCRIPTOR,
        (documents.get_chunk, READ, "GET {name=chunks}"),
        (documents.list_chunks, READ, "GET {parent}/chunks"),
    ),
    *_service(
        data_store_service_pb2.DESCRIPTOR,
        (data_stores.create_data_store, CHANGE, "POST {parent}/dataStores data_store"),
        (data_stores.get_data_store, BROWSE, "GET {name=dataStores}"),
        (data_stores.list_data_stores, BROWSE, "GET {parent}/dataStores"),
        (data_stores.update_data_store, CHANGE, "PATCH {data_store.name=dataStores} data_store"),
        (data_stores.delete_data_store, CHANGE, "DELETE {name=dataStores}"),
    ),
    *_service(
        schema_service_pb2.DESCRIPTOR,
        (schemas.create_schema, CHANGE, "POST {parent}/schemas schema"),
        (schemas.get_schema, INSPECT, "GET {name=schemas}"),
        (schemas.list_schemas, INSPECT, "GET {parent}/schemas"),
        (schemas.update_schema, CHANGE, "PATCH {schema.name=schemas} schema"),
        (schemas.delete_schema, CHANGE, "DELETE {name=schemas}"),
    ),
    *_service(
        engine_service_pb2.DESCRIPTOR,
        (engines.create_engine, CHANGE, "POST {parent}/engines engine"),
        (engines.get_engine, BROWSE, "GET {name=engines}"),
        (engines.list_engines, BROWSE, "GET {parent}/engines"),
        (engines.update_engine, CHANGE, "PATCH {engine.name=engines} engine"),
        (engines.delete_engine, CHANGE, "DELETE {name=engines}"),
    ),
    *_service(
        control_service_pb2.DESCRIPTOR,
        (controls.create_control, CHANGE, "POST {parent}/controls control"),
        (controls.get_control, INSPECT, "GET {name=controls}"),
        (controls.list_controls, INSPECT, "GET {parent}/controls"),
        (controls.update_control, CHANGE, "PATCH {control.name=controls} control"),
        (controls.delete_control, CHANGE, "DELETE {name=controls}"),
    ),
    *_service(
        serving_config_service_pb2.DESCRIPTOR,
        (serving_configs.get_serving_config, INSPECT, "GET {name=servingConfigs}"),
        (serving_configs.list_serving_configs, INSPECT, "GET {parent}/servingConfigs"),
        (
            serving_configs.update_serving_config,
            CHANGE,
            "PATCH {serving_config.name=servingConfigs} serving_config",
        ),
    ),
    *_service(
        site_search_engine_service_pb2.DESCRIPTOR,
        (site_search.get_site_search_engine, INSPECT, "GET {name=siteSearchEngine}"),
        (site_search.create_target_site, CHANGE, "POST {parent}/targetSites target_site"),
        (site_search.batch_create_target_sites, CHANGE, "POST {parent}/targetSites:batchCreate *"),
        (site_search.get_target_site, INSPECT, "GET {name=targetSites}"),
        (site_search.list_target_sites, INSPECT, "GET {parent}/targetSites"),
        (site_search.update_target_site, CHANGE, "PATCH {target_site.name=targetSites} target_site"),
        (site_search.delete_target_site, CHANGE, "DELETE {name=targetSites}"),
        (site_search.create_sitemap, CHANGE, "POST {parent}/sitemaps sitemap"),
        (site_search.delete_sitemap, CHANGE, "DELETE {name=sitemaps}"),
        (site_search.fetch_sitemaps, INSPECT, "GET {parent}/sitemaps:fetch"),
        (
            site_search.enable_advanced_site_search,
            CHANGE,
            "POST {site_search_engine}:enableAdvancedSiteSearch *",
        ),
        (site_search.recrawl_uris, CHANGE, "POST {site_search_engine}:recrawlUris *"),
    ),
    *_service(
        user_event_service_pb2.DESCRIPTOR,
        (user_events.write_user_event, BROWSE, "POST {parent}/userEvents:write user_event"),
        (user_events.collect_user_event, BROWSE, "GET {parent}/userEvents:collect"),
        (user_events.import_user_events, CHANGE, "POST {parent}/userEvents:import *"),
        (user_events.purge_user_events, CHANGE, "POST {parent}/userEvents:purge *"),
    ),
    *_service(
        insights_service_pb2.DESCRIPTOR,
        (insights.get_insights, INSPECT, "GET {name}:insights"),
        (insights.export_insights, INSPECT, "GET {name}:exportInsights"),
        (insights.suggest_test_documents, INSPECT, "GET {name}:suggestTestDocuments"),
        (insights.create_test_question, CHANGE, "POST {parent}/testQuestions test_question"),
        (insights.list_test_questions, INSPECT, "GET {parent}/testQuestions"),
        (insights.delete_test_question, CHANGE, "DELETE {name=testQuestions}"),
    ),
    *_service(
        operations_pb2.DESCRIPTOR,
        (operations.get_operation, INSPECT, "GET {name=operations}"),
        (operations.list_operations, INSPECT, "GET {name}/operations"),
        (operations.cancel_operation, CHANGE, "POST {name=operations}:cancel *"),
    ),
    *_service(
        pinned_answer_service_pb2.DESCRIPTOR,
        (pins.create_pinned_answer, CHANGE, "POST {parent}/pinnedAnswers pinned_answer"),
        (pins.get_pinned_answer, INSPECT, "GET {name=pinnedAnswers}"),
        (pins.list_pinned_answers, INSPECT, "GET {parent}/pinnedAnswers"),
        (pins.update_pinned_answer, CHANGE, "PATCH {pinned_answer.name=pinnedAnswers} pinned_answer"),
        (pins.delete_pinned_answer, CHANGE, "DELETE {name=pinnedAnswers}"),
    ),
    *_service(
        frontend_service_pb2.DESCRIPTOR,
        (frontend.search_with_evidence, READ, "POST {serving_config=servingConfigs}:searchWithEvidence *"),
        (
            frontend.stream_answer_with_evidence,
            READ,
            "POST {serving_config=servingConfigs}:streamAnswerWithEvidence *",
        ),
        (frontend.suggest_facets, BROWSE, "GET {name}:suggestFacets"),
        (frontend.get_passage, READ, "GET {name=documents}:passage"),
        (frontend.get_original, READ, "GET {name=documents}:original"),
        (frontend.create_original_link, READ, "POST {name=documents}:link *"),
        (store_admin.upload_document, CHANGE, "POST {parent}/documents:upload data"),
        (store_admin.prepare_upload, CHANGE, "POST {parent}/documents:prepareUpload *"),
        (store_admin.parse_readers, INSPECT, "POST {parent}:parseReaders *"),
        (store_admin.list_document_summaries, INSPECT, "GET {parent}/documents:summaries"),
        (store_admin.get_store_status, INSPECT, "GET {name=dataStores}:status"),
        (store_admin.dismiss_problems, CHANGE, "POST {name=dataStores}:dismissProblems *"),
        (store_admin.list_sources, INSPECT, "GET {parent=dataStores}/sources"),
        (store_admin.sync_source, CHANGE, "POST {name=sources}:sync *"),
        (store_admin.delete_source, CHANGE, "DELETE {name=sources}"),
        (frontend.list_missed_queries, INSPECT, "GET {parent}/missedQueries"),
        (frontend.describe_caller, BROWSE, "GET {parent}:describeCaller"),
    ),
)

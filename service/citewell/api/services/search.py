"""SearchService."""

from dataclasses import replace

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.paging import make_token
from citewell.api.wire.search_request import read_search, token_scope
from citewell.api.wire.search_response import search_response
from citewell.api.wire.sessions import query_id
from citewell.app.conversation import sessions
from citewell.app.events.recording import record_search
from citewell.app.query.search import SearchResults
from citewell.traffic.trace import stage
from citewell_proto.v1.search_service_pb2 import SearchRequest, SearchResponse


def search(call: Call, request: SearchRequest) -> SearchResponse:
    return run_search(call, request, stops_at_redirect=True)[0]


def search_lite(call: Call, request: SearchRequest) -> SearchResponse:
    return search(call, request)


def run_search(
    call: Call, request: SearchRequest, *, stops_at_redirect: bool = False
) -> tuple[SearchResponse, SearchResults]:
    call.details.append(request.query)
    name = names.serving_config(request.serving_config, "serving_config")
    asked = read_search(request, name.target, call.caller, call.warn)
    asked = replace(asked, stops_at_redirect=stops_at_redirect)
    session_id = names.session_id(request.session, name)
    found, in_session = sessions.search_in_session(
        call.installation, asked, session_id, request.user_pseudo_id, call.warn
    )
    with stage("respond"):
        response = search_response(name, found)
    visitor = request.user_pseudo_id or (in_session.session_id if in_session else "")
    response.attribution_token = record_search(call.installation, asked, found, visitor)
    if in_session:
        response.session_info.name = f"{name.owner}/sessions/{in_session.session_id}"
        response.session_info.query_id = query_id(response.session_info.name, in_session.turn)
    if request.relevance_score_spec.return_relevance_score:
        for message, result in zip(response.results, found.results, strict=True):
            message.model_scores["relevance_score"].values.append(result.hit.relevance)
    if (end := asked.offset + asked.limit) < found.total:
        response.next_page_token = make_token(str(end), token_scope(request, name.target))
    return response, found

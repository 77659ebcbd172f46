"""SearchService."""

from dataclasses import replace

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.paging import make_token
from citewell.api.wire.search_request import read_search, token_scope
from citewell.api.wire.search_response import search_response
from citewell.api.wire.sessions import query_id
from citewell.app.conversation import sessions
from citewell.app.query.search import SearchResults, search_and_summarize
from citewell.traffic.trace import stage
from citewell_indexer.store.sessions import Turn
from citewell_proto.v1.search_service_pb2 import SearchRequest, SearchResponse


def search(call: Call, request: SearchRequest) -> SearchResponse:
    return run_search(call, request)[0]


def search_lite(call: Call, request: SearchRequest) -> SearchResponse:
    return search(call, request)


def run_search(call: Call, request: SearchRequest) -> tuple[SearchResponse, SearchResults]:
    call.details.append(request.query)
    name = names.serving_config(request.serving_config, "serving_config")
    asked = read_search(request, name.target, call.caller, call.warn)
    session_id = names.session_id(request.session, name)
    turns = sessions.turns_so_far(call.installation, call.caller, name.target, session_id)
    # A later page, or the same search again, is no new turn.
    turn = turns.pop() if turns and turns[-1].question == request.query else Turn(0, request.query)
    asked = replace(asked, earlier=[own.question for own in turns])
    found = search_and_summarize(call.installation, asked, call.warn)
    with stage("respond"):
        response = search_response(name, found)
    if session_id:
        if not turn.number:
            label = request.user_pseudo_id
            session, turn = sessions.add_turn(
                call.installation, call.caller, name.target, session_id, label, turn
            )
            session_id = session.id
        response.session_info.name = f"{name.owner}/sessions/{session_id}"
        response.session_info.query_id = query_id(response.session_info.name, turn)
    if request.relevance_score_spec.return_relevance_score:
        for message, result in zip(response.results, found.results, strict=True):
            message.model_scores["relevance_score"].values.append(result.hit.relevance)
    if (end := asked.offset + asked.limit) < found.total:
        response.next_page_token = make_token(str(end), token_scope(request, name.target))
    return response, found

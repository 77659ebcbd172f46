"""Conversation messages."""

from collections.abc import Sequence
from typing import Any

from citewell.answers.summary.selection import Skipped
from citewell.api.wire.names import Name
from citewell.api.wire.search_response import search_response
from citewell.api.wire.sessions import WITHDRAWN
from citewell.app.conversation.sessions import Opening
from citewell.app.installation import Warn
from citewell.app.query.results import Result
from citewell.app.query.search import SearchResults
from citewell_indexer.store.sessions import Session, Turn
from citewell_proto.v1 import conversation_pb2 as pb
from citewell_proto.v1.search_service_pb2 import SearchRequest, SearchResponse

_RESULTS = 10


def read_opening(message: pb.Conversation, warn: Warn) -> Opening:
    if any(own.HasField("reply") for own in message.messages):  # They would outlive their documents.
        warn("The replies in conversation.messages were ignored. Only its questions are kept.")
    return Opening(
        "conversation",
        label=message.user_pseudo_id,
        completed=message.state == message.COMPLETED,
        questions=[own.user_input.input for own in message.messages if own.user_input.input.strip()],
    )


def as_search(request: pb.ConverseConversationRequest) -> SearchRequest:
    spec = SearchRequest.ContentSearchSpec(
        snippet_spec={"return_snippet": True},
        extractive_content_spec={"max_extractive_answer_count": 1},
        summary_spec=request.summary_spec,
    )
    return SearchRequest(
        query=request.query.input,
        page_size=_RESULTS,
        filter=request.filter,
        boost_spec=request.boost_spec,
        safe_search=request.safe_search,
        content_search_spec=spec,
    )


def converse_response(name: Name, found: SearchResults) -> pb.ConverseConversationResponse:
    """Without the conversation."""
    response = search_response(name, found)
    if isinstance(found.summary, Skipped):
        response.summary.summary_text = found.summary.answer_text
    for message, result in zip(response.results, found.results, strict=True):
        _fill_gaps(message.document.derived_struct_data, result)
    return pb.ConverseConversationResponse(reply=_reply(response.summary), search_results=response.results)


def conversation_message(owner: Name, session: Session, turns: Sequence[Turn]) -> pb.Conversation:
    message = pb.Conversation(
        name=f"{owner.owner}/conversations/{session.id}",
        state="COMPLETED" if session.completion_time else "IN_PROGRESS",
        user_pseudo_id=session.label,
        start_time=session.create_time,
        end_time=session.completion_time,
    )
    withdrawn = SearchResponse.Summary(
        summary_text=WITHDRAWN, summary_skipped_reasons=["NO_RELEVANT_CONTENT"]
    )
    for turn in turns:
        message.messages.add(user_input={"input": turn.question}, create_time=turn.time)
        if turn.answer is not None:
            summary = SearchResponse.Summary.FromString(turn.reply) if turn.reply else withdrawn
            message.messages.add(reply=_reply(summary), create_time=turn.time)
    return message


def _reply(summary: SearchResponse.Summary) -> pb.Reply:
    return pb.Reply(reply=summary.summary_text, summary=summary)


def _fill_gaps(derived: Any, result: Result) -> None:
    """Google's sample reads the link, the first answer and its page of every result, with no test."""
    if "link" not in derived:
        derived["link"] = ""
    answers, hit = derived["extractive_answers"], result.hit
    if not result.answers:
        chunk = hit.chunks[0] if hit.chunks and not hit.document.out_of_date else None
        text = chunk.slice(chunk.sentences[0].start, chunk.sentences[0].end) if chunk else hit.document.title
        answers.append({"content": text})
    if "pageNumber" not in answers[0]:
        answers[0]["pageNumber"] = ""

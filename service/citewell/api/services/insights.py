"""InsightsService."""

from google.protobuf.empty_pb2 import Empty

from citewell.answers.spec import ContentSpec
from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.paging import count
from citewell.app.access import as_listed
from citewell.app.events import insights, questions
from citewell.app.events.insights import DEFAULT_DAYS, DEFAULT_ROWS, MOST_ROWS, PARTS, Vote
from citewell.app.events.tables import csv_text, table_of
from citewell.app.query.search import SearchParams, find
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_proto.v1 import insights_service_pb2 as pb

_SUGGESTIONS = 5


def get_insights(call: Call, request: pb.GetInsightsRequest) -> pb.Insights:
    name = names.owner(request.name, "name")
    limit = count(request.page_size, "page_size", 100, call.warn, default=DEFAULT_ROWS)
    found = insights.get_insights(
        call.installation, call.caller, name.target, _days(call, request.days), limit
    )
    reply = pb.Insights(
        voted_down=[_vote(name, vote) for vote in found.voted_down],
        voted_down_count=found.voted_down_count,
        voted_up=[_vote(name, vote) for vote in found.voted_up],
        voted_up_count=found.voted_up_count,
        never_found=[_document(name, document) for document in found.never_found],
        never_found_count=found.never_found_count,
    )
    for day in found.days:
        reply.days.add(date=day.date.isoformat(), search_count=day.searches, unanswered_count=day.unanswered)
    for top in found.top_queries:
        reply.top_queries.add(query=top.query, search_count=top.searches, click_count=top.clicks)
    for query, times, near, last, answered in found.unanswered:
        reply.unanswered.add(
            query=query, count=times, near_count=near, last_time=last, answered_since=answered
        )
    return reply


def export_insights(call: Call, request: pb.ExportInsightsRequest) -> pb.ExportInsightsResponse:
    name = names.owner(request.name, "name")
    if not (part := next((part for part in PARTS if part == request.list), None)):
        raise InvalidArgumentError(f"list is {quoted(request.list)}. Use one of: {', '.join(PARTS)}.")
    found = insights.get_insights(
        call.installation, call.caller, name.target, _days(call, request.days), MOST_ROWS, [part]
    )
    if len((table := table_of(found, part)).rows) == MOST_ROWS:
        call.warn(
            f"The file has only the first {MOST_ROWS:,} rows. `citewell insights --csv` writes them all."
        )
    return pb.ExportInsightsResponse(csv=csv_text(table))


def suggest_test_documents(
    call: Call, request: pb.SuggestTestDocumentsRequest
) -> pb.SuggestTestDocumentsResponse:
    name = names.owner(request.name, "name")
    search = SearchParams(name.target, request.query, ContentSpec(), call.caller, limit=_SUGGESTIONS)
    results = find(call.installation, search, call.warn).results
    return pb.SuggestTestDocumentsResponse(documents=[_document(name, own.hit.document) for own in results])


def create_test_question(call: Call, request: pb.CreateTestQuestionRequest) -> pb.TestQuestion:
    name, given = names.store(request.parent, "parent"), request.test_question
    added = questions.add_question(
        call.installation, name.store_id, given.question, given.document_id, given.must
    )
    call.details.append(added[0].id)
    return _question(call, name, added)


def list_test_questions(call: Call, request: pb.ListTestQuestionsRequest) -> pb.ListTestQuestionsResponse:
    name = names.store(request.parent, "parent")
    listed = questions.list_questions(call.installation, name.store_id)
    return pb.ListTestQuestionsResponse(test_questions=[_question(call, name, entry) for entry in listed])


def delete_test_question(call: Call, request: pb.DeleteTestQuestionRequest) -> Empty:
    name = names.test_question(request.name, "name")
    questions.remove_question(call.installation, name.store_id, name.leaf)
    return Empty()


def _days(call: Call, days: int) -> int:
    return count(days, "days", call.installation.settings.event_days, call.warn, default=DEFAULT_DAYS)


def _document(name: names.Name, document: Document) -> pb.Insights.Document:
    return pb.Insights.Document(
        name=name.of(document), title=document.title or document.id, link=document.link
    )


def _vote(name: names.Name, vote: Vote) -> pb.Insights.Vote:
    return pb.Insights.Vote(
        question=vote.question,
        answer=vote.answer,
        sources=[_document(name, source) for source in vote.sources],
        comment=vote.comment,
        vote_time=vote.time,
    )


def _question(call: Call, name: names.Name, entry: questions.Entry) -> pb.TestQuestion:
    question, document = entry
    return pb.TestQuestion(
        name=f"{name.store}/testQuestions/{question.id}",
        question=question.question,
        document_id=question.document_id,
        must=question.must,
        document_title=(as_listed(document, call.caller).title or document.id) if document else "",
    )

"""FrontendService."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain

from citewell.answers.summary.selection import Summary
from citewell.api.call import Call
from citewell.api.links import link_url
from citewell.api.services.search import run_search
from citewell.api.wire import names
from citewell.api.wire.evidence import claim_message, read_conversation, reference_message, snippet_evidence
from citewell.api.wire.paging import count
from citewell.app.conversation.answer import answer_question, record_question
from citewell.app.documents import originals
from citewell.app.documents.context import get_excerpt
from citewell.app.events.insights import missed_queries
from citewell.app.query import facet_suggestions
from citewell.web import backends
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.text.spans import Span
from citewell_proto.v1 import frontend_service_pb2 as pb
from citewell_proto.v1.search_service_pb2 import SearchRequest

_CONTEXT = 1000
_PIECE_BYTES = 3_000_000


def search_with_evidence(call: Call, request: SearchRequest) -> pb.SearchWithEvidenceResponse:
    response, found = run_search(call, request)
    name = names.serving_config(request.serving_config, "serving_config")
    summary = found.summary if isinstance(found.summary, Summary) else Summary((), ())
    cited = [reference.document for reference in summary.references]
    secret = call.installation.fingerprint_secret
    return pb.SearchWithEvidenceResponse(
        response=response,
        claims=[claim_message(claim, name, cited, secret) for claim in summary.claims],
        snippets=[snippet_evidence(name, result, secret) for result in found.results],
    )


def stream_answer_with_evidence(
    call: Call, request: pb.StreamAnswerWithEvidenceRequest
) -> Generator[pb.AnswerPart, None, None]:
    call.details.append(request.query)
    name = names.serving_config(request.serving_config, "serving_config")
    asking = read_conversation(call, request, name.target)
    stream = answer_question(call.installation, asking, call.warn)
    token = record_question(call.installation, asking, stream, request.user_pseudo_id)
    with closing(stream.rest) as rest:
        if not stream.skipped:
            references = [reference_message(name, source) for source in stream.sources]
            yield pb.AnswerPart(attribution_token=token, references=references)
            for claim in chain(stream.first, rest):
                yield pb.AnswerPart(
                    claim=claim_message(
                        claim,
                        name,
                        [own.document for own in stream.sources],
                        call.installation.fingerprint_secret,
                    )
                )
    reasons = [reason.name for reason in stream.skipped.reasons] if stream.skipped else []
    yield pb.AnswerPart(done=True, skipped_reasons=reasons, warnings=call.warnings, attribution_token=token)


def suggest_facets(call: Call, request: pb.SuggestFacetsRequest) -> pb.SuggestFacetsResponse:
    target = names.owner(request.name, "name").target
    return pb.SuggestFacetsResponse(
        keys=facet_suggestions.suggest(call.installation, call.caller, target, call.warn)
    )


def get_passage(call: Call, request: pb.GetPassageRequest) -> pb.Passage:
    name, span = names.document(request.name, "name"), Span(request.start, request.end)
    context = request.context if request.HasField("context") else _CONTEXT
    excerpt = get_excerpt(
        call.installation, call.caller, name.store_id, name.leaf, span, context, request.fingerprint
    )
    return pb.Passage(
        before=excerpt.before,
        text=excerpt.text,
        after=excerpt.after,
        page=excerpt.page,
        headings=excerpt.headings,
        title=excerpt.document.title,
        link=excerpt.document.link_at(excerpt.anchor, excerpt.page),
        document_length=excerpt.document_length,
        heading_spans=[span._asdict() for span in excerpt.heading_spans],
        struct_data=excerpt.document.shown_fields,
        out_of_date=excerpt.document.out_of_date,
        start=excerpt.start,
        changed=excerpt.has_changed,
        lost=excerpt.is_lost,
        rows=[{"start": row.start, "end": row.end, "header": row.is_header} for row in excerpt.rows],
        table_header=excerpt.table_header,
    )


def get_original(call: Call, request: pb.GetOriginalRequest) -> pb.Original:
    name = names.document(request.name, "name")
    if min(request.offset, request.length) < 0:
        raise InvalidArgumentError("offset or length is negative. Use 0 or more.")
    piece = slice(request.offset, request.offset + (request.length or _PIECE_BYTES))
    document, data, size = originals.get_original(
        call.installation, call.caller, name.store_id, name.leaf, piece
    )
    return pb.Original(
        data=data, size=size, mime_type=originals.mime_type(document), file_name=originals.file_name(document)
    )


def create_original_link(call: Call, request: pb.CreateOriginalLinkRequest) -> pb.OriginalLink:
    name = names.document(request.name, "name")
    document, link = originals.link_to(call.installation, call.caller, name.store_id, name.leaf)
    return pb.OriginalLink(url=link_url(call.http_url, document, link), expire_time=link.expire_time)


def list_missed_queries(call: Call, request: pb.ListMissedQueriesRequest) -> pb.ListMissedQueriesResponse:
    parent, reply = names.collection(request.parent, "parent"), pb.ListMissedQueriesResponse()
    limit = count(request.page_size, "page_size", 100, call.warn, default=20)
    for missed in missed_queries(call.installation, limit):
        searched = missed.target and f"{parent.collection}/{missed.target}"
        reply.missed_queries.add(
            query=missed.query, searched=searched, count=missed.times, last_time=missed.last_time
        )
    return reply


def describe_caller(call: Call, request: pb.DescribeCallerRequest) -> pb.CallerDescription:
    names.collection(request.parent, "parent")
    return pb.CallerDescription(
        user_id=call.caller.user_id,
        display_name=call.caller.name or call.caller.user_id,
        admin=call.caller.is_admin,
        web_search=backends.is_configured(call.installation.settings),
    )

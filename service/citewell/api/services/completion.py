"""CompletionService."""

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.app.query.completion import complete
from citewell_indexer.errors import InvalidArgumentError, UnimplementedError, quoted
from citewell_proto.v1.completion_service_pb2 import CompleteQueryRequest, CompleteQueryResponse


def complete_query(call: Call, request: CompleteQueryRequest) -> CompleteQueryResponse:
    name, model = names.store(request.data_store, "data_store"), request.query_model or "document"
    if model not in ("document", "document-completable"):
        kind = UnimplementedError if model in ("search-history", "user-event") else InvalidArgumentError
        raise kind(f"query_model is {quoted(model)}. Use document or document-completable.")
    if request.user_pseudo_id:
        call.warn("user_pseudo_id is not supported, and was ignored.")
    found, is_tail = complete(
        call.installation,
        call.caller,
        name.store_id,
        request.query,
        from_fields=model == "document-completable",
        tail=request.include_tail_suggestions,
    )
    suggestions = [{"suggestion": text, "completable_field_paths": fields} for text, fields in found]
    return CompleteQueryResponse(query_suggestions=suggestions, tail_match_triggered=is_tail)

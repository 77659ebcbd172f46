"""RankService."""

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.app.query.rank import score_texts
from citewell.app.query.search import check_query
from citewell_indexer.errors import InvalidArgumentError
from citewell_proto.v1.rank_service_pb2 import RankingRecord, RankRequest, RankResponse

_MAX_RECORDS = 200
_MAX_CHARACTERS = 20_000  # Of each record. More than the model reads.
_LOWEST_SCORE = 0.0001  # In JSON, a score of 0 would be left out.


def rank(call: Call, request: RankRequest) -> RankResponse:
    call.details.append(request.query)
    _check(request)
    for field in ("model", "user_labels"):
        if getattr(request, field):
            call.warn(f"{field} is not supported, and was ignored.")
    texts = [f"{record.title}\n{record.content}".strip()[:_MAX_CHARACTERS] for record in request.records]
    scores = score_texts(call.installation, request.query, texts, call.warn)
    ranked = sorted(zip(scores, request.records, strict=True), key=lambda pair: -pair[0])
    response = RankResponse()
    for score, record in ranked[: request.top_n if request.top_n > 0 else None]:
        response.records.append(
            RankingRecord(id=record.id) if request.ignore_record_details_in_response else record
        )
        response.records[-1].score = round(score, 2) or _LOWEST_SCORE
    return response


def _check(request: RankRequest) -> None:
    names.ranking_config(request.ranking_config, "ranking_config")
    check_query(request.query)
    if not request.query.strip():
        raise InvalidArgumentError("query is empty. Give the text to rank the records by.")
    if not 0 < len(request.records) <= _MAX_RECORDS:
        raise InvalidArgumentError(f"records has {len(request.records)} entries. Send 1 to {_MAX_RECORDS}.")
    for index, record in enumerate(request.records):
        if not (record.title or record.content):
            raise InvalidArgumentError(f"records[{index}] has neither title nor content. Set one of them.")

"""ConversationalSearchService, but for its sessions and conversations."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from citewell.access.callers import MAX_USER_ID
from citewell.answers.intents import Intent
from citewell.answers.summary.citations import plain_text
from citewell.api.call import Call
from citewell.api.wire import answers, names
from citewell.api.wire.answer_request import read_asking
from citewell.api.wire.sessions import session_message, stored_answer
from citewell.app.conversation import sessions
from citewell.app.conversation.answer import answer_question, record_question
from citewell.app.query.models import classifier
from citewell.traffic.causes import message_for_caller
from citewell.traffic.trace import fall_back, proceed
from citewell_indexer.errors import InvalidArgumentError, NotFoundError, UnavailableError, quoted
from citewell_indexer.store.quotations import Quoted
from citewell_indexer.store.sessions import Turn
from citewell_proto.v1 import conversational_search_service_pb2 as pb
from citewell_proto.v1.answer_pb2 import Answer

Replies = Generator[pb.AnswerQueryResponse, None, None]
_TYPES = pb.AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec
_INTENTS = {
    _TYPES.ADVERSARIAL_QUERY: Intent.ADVERSARIAL,
    _TYPES.NON_ANSWER_SEEKING_QUERY: Intent.CHIT_CHAT,
    _TYPES.JAIL_BREAKING_QUERY: Intent.JAILBREAK,
    _TYPES.NON_ANSWER_SEEKING_QUERY_V2: Intent.NAVIGATIONAL,
}


def answer_query(call: Call, request: pb.AnswerQueryRequest) -> pb.AnswerQueryResponse:
    *_, whole = _replies(call, request, streams=False)
    return whole


def stream_answer_query(call: Call, request: pb.AnswerQueryRequest) -> Replies:
    return _replies(call, request, streams=True)


def get_answer(call: Call, request: pb.GetAnswerRequest) -> Answer:
    parent, _, number = request.name.rpartition("/answers/")
    name = names.session(parent or request.name + "/", "name")
    for turn in sessions.get_session(call.installation, call.caller, name.target, name.leaf, replies=True)[1]:
        if str(turn.number) == number and turn.answer is not None:
            return stored_answer(f"{name.owner}/sessions/{name.leaf}/answers/{number}", turn)
    raise NotFoundError(f"The session has no answer {quoted(number)}.").with_remedy(
        "GetSession lists those it has."
    )


def _replies(call: Call, request: pb.AnswerQueryRequest, *, streams: bool) -> Replies:
    name, began = names.serving_config(request.serving_config, "serving_config"), datetime.now(UTC)
    session_id = names.session_id(request.session, name)
    if len(request.user_pseudo_id) > MAX_USER_ID:
        raise InvalidArgumentError(f"user_pseudo_id is too long. Keep it to {MAX_USER_ID} characters.")
    turn, before = _turn(
        request, sessions.turns_so_far(call.installation, call.caller, name.target, session_id)
    )
    call.details.append(turn.question)
    asking = read_asking(call, request, name.target, turn.question)
    earlier = (
        []
        if request.query_understanding_spec.query_rephraser_spec.disable
        else [own.question for own in before]
    )
    asking = replace(
        asking,
        search=replace(asking.search, earlier=earlier),
        history=sessions.history_of(before),
        streams=streams,
    )
    stream = answer_question(call.installation, asking, call.warn)
    visitor = request.user_pseudo_id or ("" if session_id == sessions.NEW else session_id)
    token = record_question(call.installation, asking, stream, visitor)
    with closing(stream.rest) as rest:
        whole = Answer(state="SUCCEEDED", create_time=began, steps=answers.steps(name, stream))
        _classify(call, request, turn.question, whole)
        yield pb.AnswerQueryResponse(answer=Answer(state="STREAMING", steps=whole.steps))
        claims = []
        if stream.skipped:
            answers.write_skipped(whole, stream.skipped)
        else:
            whole.references.extend(answers.references(name, request, stream.sources))
            yield pb.AnswerQueryResponse(answer=Answer(state="STREAMING", references=whole.references))
            try:
                for claim in chain(stream.first, rest):
                    claims.append(claim)
                    yield pb.AnswerQueryResponse(answer=Answer(state="STREAMING", answer_text=claim.plain))
            except UnavailableError as error:  # Google's REST client would read an error as an empty message.
                fall_back("llm", call.warn, f"The answer broke off. {message_for_caller(error)}")
                whole.state = Answer.FAILED
            answers.write_text(whole, request, claims)
    whole.complete_time.GetCurrentTime()
    reply = pb.AnswerQueryResponse(answer=whole, answer_query_token=token)
    if session_id:
        proceed()  # An answer that nobody saw is no turn of the conversation.
        documents = [source.stored.document for source in stream.sources if not source.is_external]
        shown = [Quoted(document.key, document.store.id, document.id) for document in documents]
        if call.installation.settings.llm_model:  # It saw the earlier answers, and may have repeated them.
            shown += [source for own in before for source in own.sources]
        turn = Turn(turn.number, turn.question, plain_text(claims), shown, whole.SerializeToString())
        opening = sessions.Opening(label=request.user_pseudo_id)
        session, turn = sessions.add_turn(
            call.installation, call.caller, name.target, session_id, opening, turn
        )
        reply.session.CopyFrom(
            session_message(
                name, *sessions.get_session(call.installation, call.caller, name.target, session.id)
            )
        )
        reply.answer.name = f"{reply.session.name}/answers/{turn.number}"
    yield reply


def _turn(request: pb.AnswerQueryRequest, turns: Sequence[Turn]) -> tuple[Turn, Sequence[Turn]]:
    """The one to answer, and those before it."""
    if not request.query.query_id:
        return Turn(0, request.query.text), turns
    for at, turn in enumerate(turns):
        if request.query.query_id.endswith(f"/questions/{turn.number}"):
            return turn._replace(question=request.query.text or turn.question), turns[:at]
    raise NotFoundError("query.query_id names no turn of the session. Send the one that Search returned.")


def _classify(call: Call, request: pb.AnswerQueryRequest, question: str, whole: Answer) -> None:
    if kinds := request.query_understanding_spec.query_classification_spec.types:
        intents = classifier(call.installation, call.warn)(question)
        for kind in kinds:
            entry = {"type": _TYPES.Type.Name(kind), "positive": _INTENTS.get(kind) in intents}
            whole.query_understanding_info.query_classification_info.add(**entry)

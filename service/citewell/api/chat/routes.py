"""The routes, and the one error body that suits every dialect."""

from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from citewell.answers.generate.prompts import text_of
from citewell.api.call import Call
from citewell.api.chat import anthropic_dialect, openai_dialect, responses_dialect
from citewell.api.chat.markers import wants_links, without_links
from citewell.api.chat.transcript import Json, Transcript
from citewell.api.gate import USER_HEADER, for_named_user, note_failure, only_known_errors
from citewell.api.http_calls import (
    HEADERS,
    STATUSES,
    admission_of,
    begin_call,
    failure,
    message_of,
    read_body,
    with_warnings,
)
from citewell.api.http_replies import Parts, Produced, Streamed, in_thread
from citewell.api.shares import queue_as
from citewell.app.conversation.chat import chat, count_tokens, list_models
from citewell.traffic.trace import proceed
from citewell_indexer.errors import CitewellError, InvalidArgumentError, NotFoundError, quoted

_Request = openai_dialect.Request | responses_dialect.Request | anthropic_dialect.Request
_Dialect = type[_Request]
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
}


async def _chat(dialect: _Dialect, request: Request) -> Response:
    try:
        call = await begin_call(request, "Chat", admission_of(request).models, admin=False)
        return Produced(
            partial(_answer, dialect, call, request.headers, await read_body(request, call.caller))
        )
    except CitewellError as error:
        return _error_response(error)


def _answer(dialect: _Dialect, call: Call, headers: Mapping[str, str], body: bytes) -> Parts:
    streaming, outcome, model, question = False, "CANCELLED", "", ""
    try:
        with only_known_errors("Chat"):
            request = _read(dialect, body)
            links = wants_links(headers)
            if not headers.get(USER_HEADER):  # LibreChat always puts an id of its own in the body.
                call = for_named_user(call, request.user_id, "The body's user")
            queue_as(call.caller, call.admission.models)
            proceed()
            asked = request.chat(call.warn)
            asked = replace(asked, messages=list(map(without_links, asked.messages)))
            model = asked.model
            question = next((text_of(own) for own in reversed(asked.messages) if own["role"] == "user"), "")
            reply = chat(call.installation, call.caller, asked, call.warn)
            with closing(reply.claims):
                transcript = Transcript(call, model, reply, links=links)
                if streaming := asked.streams:
                    yield with_warnings(Streamed("text/event-stream", HEADERS), call)
                    yield from request.events(transcript)
                else:
                    list(transcript.pieces())
                    whole = JSONResponse(request.whole(transcript), headers=HEADERS)
                outcome = "OK"
        if not streaming:
            yield with_warnings(whole, call)
    except CitewellError as error:
        outcome = error.code
        note_failure(error)
        yield request.event(_error_body(error)) if streaming else _error_response(error)
    finally:
        call.installation.audit.record(call.caller, "Chat", model, question, outcome)


def _read(dialect: _Dialect, body: bytes) -> _Request:
    try:
        return dialect.model_validate_json(body)
    except ValidationError as error:
        # Of a union, the alternative that got furthest is the one that was meant.
        problem = max(error.errors(), key=lambda own: len(own["loc"]))
        place = ".".join(str(step) for step in problem["loc"] if "[" not in str(step))
        raise InvalidArgumentError(f"{place or 'The body'}: {problem['msg'][:300]}.") from error


async def _count_tokens(request: Request) -> Response:
    try:
        call = await begin_call(request, "CountTokens", admission_of(request).reads, admin=False)
        tokens = await in_thread(partial(_tokens, call, await read_body(request, call.caller)))
    except CitewellError as error:
        return _error_response(error)
    return with_warnings(JSONResponse({"input_tokens": tokens}, headers=HEADERS), call)


def _tokens(call: Call, body: bytes) -> int:
    with only_known_errors("CountTokens"):
        queue_as(call.caller, call.admission.reads)
        proceed()
        return count_tokens(call.installation, _read(anthropic_dialect.Request, body).chat(call.warn))


async def _models(request: Request) -> Response:
    try:
        call = await begin_call(request, "ListModels", admission_of(request).reads, admin=False)
        models = {id: _model(id, name) for id, name in (await in_thread(partial(_names, call))).items()}
        if wanted := request.path_params.get("id"):
            with suppress(KeyError):
                return JSONResponse(models[wanted], headers=HEADERS)
            raise NotFoundError(
                f"The model {quoted(wanted)} is no data store or engine. /v1/models lists them."
            )
    except CitewellError as error:
        return _error_response(error)
    ends = {"first_id": next(iter(models)), "last_id": next(reversed(models))}
    return JSONResponse(
        {"object": "list", "has_more": False, **ends, "data": list(models.values())}, headers=HEADERS
    )


def _names(call: Call) -> dict[str, str]:
    with only_known_errors("ListModels"):
        queue_as(call.caller, call.admission.reads)
        proceed()
        return list_models(call.installation)


def _model(model_id: str, display_name: str) -> Json:
    # Both dialects want a time of release, which a store has no use for.
    openai = {"object": "model", "created": 0, "owned_by": "citewell"}
    return {
        "id": model_id,
        **openai,
        "type": "model",
        "display_name": display_name,
        "created_at": "1970-01-01T00:00:00Z",
    }


def _error_body(error: CitewellError) -> Json:
    kind = _ERROR_TYPES.get(STATUSES.get(error.code, 500), "api_error")
    message = message_of(error)
    return {"type": "error", "error": {"type": kind, "message": message, "param": None, "code": None}}


def _error_response(error: CitewellError) -> Response:
    return JSONResponse(_error_body(error), *failure(error))


CHAT_ROUTES = (
    Route("/v1/chat/completions", partial(_chat, openai_dialect.Request), methods=["POST"]),
    Route("/v1/messages", partial(_chat, anthropic_dialect.Request), methods=["POST"]),
    Route("/v1/messages/count_tokens", _count_tokens, methods=["POST"]),
    Route("/v1/responses", partial(_chat, responses_dialect.Request), methods=["POST"]),
    Route("/v1/models", _models),
    Route("/v1/models/{id}", _models),
)

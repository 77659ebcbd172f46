"""The routes that a page calls before it has a credential. They set no cookie and keep nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from citewell.access.callers import ANONYMOUS
from citewell.api.gate import only_known_errors
from citewell.api.http_calls import HEADERS, admission_of, read_body, take_ticket
from citewell.api.http_replies import in_thread
from citewell.api.rest import error_response
from citewell.app.access import is_open
from citewell.app.installation import Installation
from citewell_indexer.errors import CitewellError, InvalidArgumentError

Step = Callable[[Installation, bytes], dict[str, Any]]


class _Start(BaseModel):
    redirect_uri: str = Field(pattern="^https?://", max_length=2000)


class _Finish(_Start):
    code: str = Field(min_length=1, max_length=10_000)
    verifier: str = Field(min_length=43, max_length=128)


def _options(installation: Installation, _: bytes) -> dict[str, Any]:
    return {"open": is_open(installation), "sso": bool(installation.settings.oidc_client_id)}


def _start(installation: Installation, body: bytes) -> dict[str, Any]:
    from citewell.access import code_flow

    asked = _Start.model_validate_json(body)
    return code_flow.start(installation.settings, installation.issuer, asked.redirect_uri)._asdict()


def _finish(installation: Installation, body: bytes) -> dict[str, Any]:
    from citewell.access import code_flow

    asked = _Finish.model_validate_json(body)
    return {"token": code_flow.finish(installation.settings, installation.issuer, **dict(asked))}


def _take(step: Step, installation: Installation, body: bytes) -> dict[str, Any]:
    with only_known_errors("SignIn"):
        try:
            return step(installation, body)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InvalidArgumentError(f"{(*problem['loc'], 'The body')[0]}: {problem['msg']}.") from error


async def _serve(step: Step, request: Request) -> Response:
    try:
        take_ticket(request, "SignIn", admission_of(request).reads)
        body = await read_body(request, ANONYMOUS)
        reply = await in_thread(partial(_take, step, request.app.state.installation, body))
    except CitewellError as error:
        return error_response(request, error)
    return JSONResponse(reply, headers=HEADERS)


SIGN_IN_ROUTES = (
    Route("/auth/options", partial(_serve, _options)),
    Route("/auth/start", partial(_serve, _start), methods=["POST"]),
    Route("/auth/finish", partial(_serve, _finish), methods=["POST"]),
)

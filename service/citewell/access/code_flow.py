"""OpenID Connect's code flow with PKCE. The browser keeps the state, so any server can finish a sign-in."""

import secrets
from typing import NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client

from citewell.access.oidc import Issuer
from citewell_indexer.errors import FailedPreconditionError, UnauthenticatedError, UnavailableError
from citewell_indexer.settings import Settings

_TIMEOUT_SECONDS = 10


class Attempt(NamedTuple):
    url: str  # The issuer's sign-in page.
    state: str
    verifier: str


def start(settings: Settings, issuer: Issuer, redirect_uri: str) -> Attempt:
    verifier = secrets.token_urlsafe(48)
    with _client(settings, issuer, redirect_uri) as client:
        url, state = client.create_authorization_url(
            _endpoint(issuer, "authorization_endpoint"), code_verifier=verifier
        )
    return Attempt(url, state, verifier)


def finish(settings: Settings, issuer: Issuer, redirect_uri: str, code: str, verifier: str) -> str:
    """The token that calls are to carry."""
    try:
        with _client(settings, issuer, redirect_uri) as client:
            tokens = client.fetch_token(
                _endpoint(issuer, "token_endpoint"),
                grant_type="authorization_code",
                code=code,
                code_verifier=verifier,
            )
    except AuthlibBaseError as error:
        raise UnauthenticatedError(f"The issuer refused the sign-in ({error}). Sign in again.") from error
    except (httpx2.HTTPError, ValueError) as error:
        raise UnavailableError(f"The issuer gave no token ({error}). Try again.") from error
    # An ID token is meant for the client, and an access token for an API with an audience of its own.
    kind = "id_token" if settings.oidc_audience == settings.oidc_client_id else "access_token"
    token = str(tokens.get(kind, ""))
    issuer.caller(token)  # So that a wrong setting is told now, and does not look like an expired sign-in.
    return token


def _client(settings: Settings, issuer: Issuer, redirect_uri: str) -> OAuth2Client:
    if not settings.oidc_client_id:
        raise FailedPreconditionError("Single sign-on is not set up. Set CITEWELL_OIDC_CLIENT_ID.")
    secret = settings.oidc_client_secret.get_secret_value()
    methods = issuer.configuration.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    method = "client_secret_basic" if "client_secret_basic" in methods else "client_secret_post"
    return OAuth2Client(
        settings.oidc_client_id,
        secret or None,
        token_endpoint_auth_method=method if secret else "none",
        scope=" ".join(settings.oidc_scopes),
        redirect_uri=redirect_uri,
        code_challenge_method="S256",
        timeout=_TIMEOUT_SECONDS,
    )


def _endpoint(issuer: Issuer, name: str) -> str:
    url = issuer.configuration.get(name)
    if not (isinstance(url, str) and url.startswith(("https://", "http://"))):
        raise FailedPreconditionError(f"The issuer publishes no {name}. Check CITEWELL_OIDC_ISSUER.")
    return url

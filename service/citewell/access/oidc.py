"""Checks bearer tokens against the keys that their issuer publishes."""

import json
from functools import cached_property
from typing import Any
from urllib.request import urlopen

import jwt

from citewell.access.callers import MAX_USER_ID, Caller
from citewell_indexer.errors import UnauthenticatedError, UnavailableError
from citewell_indexer.settings import Settings
from citewell_indexer.store.accounts import Role

# Public-key algorithms only: with a shared secret, anyone who can check a token could make one.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
_TIMEOUT_SECONDS = 5
_CLOCK_SKEW_SECONDS = 30


class Issuer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = settings.oidc_issuer or ""

    def caller(self, token: str) -> Caller:
        settings = self._settings
        try:
            jwt.get_unverified_header(token)  # What is no token at all must not cost a call to the issuer.
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token).key,
                _ALGORITHMS,
                {"require": ["exp"]},
                audience=settings.oidc_audience,
                issuer=self.configuration["issuer"],
                leeway=_CLOCK_SKEW_SECONDS,
            )
        except jwt.PyJWKClientConnectionError as error:
            raise self._unavailable(error) from error
        except (jwt.PyJWTError, TypeError) as error:
            raise UnauthenticatedError(
                f"The token is not valid: {str(error)[:200]}. Sign in again."
            ) from error
        user = _claim(claims, settings.oidc_user_claim)
        if not (isinstance(user, str) and 0 < len(user) <= MAX_USER_ID):
            raise UnauthenticatedError(
                f"The token names no user in {settings.oidc_user_claim!r}. Check CITEWELL_OIDC_USER_CLAIM."
            )
        if settings.oidc_user_claim == "email" and claims.get("email_verified") in (False, "false"):
            raise UnauthenticatedError(
                "The token's email address is not verified. Verify it with the issuer."
            )
        groups = _claim(claims, settings.oidc_groups_claim)
        listed = groups if isinstance(groups, list) else [groups]
        return Caller(Role.SEARCH, "token", user, frozenset(own for own in listed if isinstance(own, str)))

    @cached_property
    def configuration(self) -> dict[str, Any]:
        url = f"{self._url.rstrip('/')}/.well-known/openid-configuration"
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
                found: dict[str, Any] = json.load(reply)
            if found["issuer"].rstrip("/") != self._url.rstrip("/") or not found["jwks_uri"]:
                raise ValueError(f"it calls itself {found['issuer']}")
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise self._unavailable(error) from error
        return found

    @cached_property
    def _keys(self) -> jwt.PyJWKClient:
        return jwt.PyJWKClient(self.configuration["jwks_uri"], timeout=_TIMEOUT_SECONDS)

    def _unavailable(self, error: Exception) -> UnavailableError:
        return UnavailableError(
            f"The token cannot be checked, since its issuer cannot be read ({error}). Check "
            "CITEWELL_OIDC_ISSUER, and try again."
        )


def _claim(claims: dict[str, Any], name: str) -> Any:
    """By its name, or by a path such as realm_access.roles."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value

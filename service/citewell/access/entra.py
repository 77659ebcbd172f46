"""Microsoft Entra leaves a user's groups out of a token when there are over 200. Graph then has them."""

import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from cachetools import TTLCache

from citewell_indexer.errors import UnauthenticatedError, UnavailableError
from citewell_indexer.settings import Settings

_TIMEOUT_SECONDS, _KEPT_SECONDS, _KEPT_USERS = 10, 600, 2000
_REMEDY = (
    "An admin must set CITEWELL_OIDC_CLIENT_ID and CITEWELL_OIDC_CLIENT_SECRET, and grant that application "
    "User.ReadBasic.All and GroupMember.Read.All, or have Entra send only the groups assigned to it."
)


def has_overage(claims: Mapping[str, Any], groups_claim: str) -> bool:
    left_out = claims.get("_claim_names") or {}
    return groups_claim not in claims and (
        groups_claim in left_out or (groups_claim == "groups" and bool(claims.get("hasgroups")))
    )


class GraphGroups:
    def __init__(self, settings: Settings, configuration: Mapping[str, Any]) -> None:
        """`configuration` is the issuer's own. The address in a token is that of a retired API."""
        self._settings, self._configuration = settings, configuration
        self._groups = TTLCache[str, list[str]](_KEPT_USERS, _KEPT_SECONDS)
        self._lock = threading.Lock()

    def of(self, object_id: str) -> list[str]:
        with self._lock:
            groups = self._groups.get(object_id)
        if groups is None:
            groups = self._ask(object_id)
            with self._lock:
                self._groups[object_id] = groups
        return groups

    def _ask(self, object_id: str) -> list[str]:
        settings, host = self._settings, self._configuration.get("msgraph_host")
        secret = settings.oidc_client_secret.get_secret_value()
        if not (secret and host and object_id):
            failure = UnauthenticatedError(f"A user is in too many groups for their token. {_REMEDY}")
            failure.for_readers = "You are in too many groups for your token to list them."
            raise failure
        graph = f"{urlsplit(self._configuration['issuer']).scheme}://{host}"
        try:
            with OAuth2Client(settings.oidc_client_id, secret, timeout=_TIMEOUT_SECONDS) as client:
                client.fetch_token(
                    self._configuration["token_endpoint"],
                    grant_type="client_credentials",
                    scope=f"{graph}/.default",
                )
                url = f"{graph}/v1.0/users/{quote(object_id, safe='')}/getMemberGroups"
                reply = client.post(url, json={"securityEnabledOnly": False}).raise_for_status()
            return list(reply.json()["value"])
        except httpx2.HTTPStatusError as error:
            raise _unavailable(f"it answered {error.response.status_code}") from error
        except AuthlibBaseError as error:
            raise _unavailable(f"Entra answered {error.error}") from error
        except (httpx2.HTTPError, ValueError, KeyError) as error:
            raise _unavailable(type(error).__name__) from error


def _unavailable(cause: str) -> UnavailableError:
    failure = UnavailableError(f"A token lists no groups, and Graph did not give them ({cause}). {_REMEDY}")
    failure.for_readers = "Your groups cannot be looked up just now."
    return failure

"""Bearer tokens from a local issuer."""

import time

import jwt
import pytest
import requests
from google.api_core.exceptions import PermissionDenied, ServiceUnavailable, Unauthenticated

from tests.helpers.harness import branch, plain, readable_by, serving
from tests.helpers.issuer import Issuer


@pytest.fixture(scope="module")
def issuer():
    with Issuer() as running:
        yield running


@pytest.fixture(scope="module")
def service(issuer, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("oidc"), oidc_issuer=issuer.url, oidc_audience="citewell") as client:
        admin = client.with_key("admin")
        readers = {"mine": "user:u1", "team": "group:hr", "other": "user:u2"}
        documents = {id: plain("Pay.") | readable_by(own) for id, own in readers.items()}
        yield client, admin.create_store(documents, acl_enabled=True)


def bearing(client, token, rest=False):
    client = client.but(rest=rest)
    client.headers["authorization"] = f"Bearer {token}"
    return client


@pytest.mark.parametrize("rest", [False, True])
def test_a_token_reads_as_its_user_and_groups_and_changes_nothing(issuer, service, rest):
    client, store = bearing(service[0], issuer.token(groups=["hr"]), rest), service[1]
    found = client.call("Search", serving_config=f"{store}/servingConfigs/x", query="pay")
    assert sorted(result.id for result in found.results) == ["mine", "team"]
    assert (
        requests.get(client.call("CreateOriginalLink", name=f"{branch(store)}/documents/team").url).text
        == "Pay."
    )
    with pytest.raises(PermissionDenied):
        client.call("DeleteDataStore", name=store)


def test_bad_tokens(issuer, service):
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})
    for token in (
        issuer.token(aud="other"),
        issuer.token(iss="https://other.example"),
        issuer.token(exp=int(time.time()) - 3600),
        issuer.token(exp=None),
        issuer.token(sub=None),
        Issuer.sign(claims, Issuer.new_key()),
        jwt.encode(claims, None, "none", {"kid": "k"}),
        jwt.encode(claims, "s" * 32, "HS256", {"kid": "k"}),
        "nonsense",
    ):
        with pytest.raises(Unauthenticated):
            bearing(service[0], token).search(service[1], "pay")


def test_an_issuer_that_is_down(tmp_path):
    with Issuer() as issuer:
        token = issuer.token()
    with serving(tmp_path, oidc_issuer=issuer.url, oidc_audience="citewell") as client:
        with pytest.raises(Unauthenticated, match="no API key"):
            client.create_store()
        with pytest.raises(ServiceUnavailable, match="CITEWELL_OIDC_ISSUER"):
            bearing(client, token).create_store()

"""Bearer tokens from a local issuer."""

import time
from uuid import UUID

import jwt
import pytest
import requests
from google.api_core.exceptions import PermissionDenied, ServiceUnavailable, Unauthenticated

from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.settings import Settings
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


def test_an_issuer_that_is_down(tmp_path, caplog):
    with Issuer() as issuer:
        token = issuer.token()
    with serving(tmp_path, oidc_issuer=issuer.url, oidc_audience="citewell") as client:
        with pytest.raises(Unauthenticated, match="no API key"):
            client.create_store()
        with pytest.raises(ServiceUnavailable, match="sign-in cannot be checked just now"):
            bearing(client, token).create_store()
    assert "CITEWELL_OIDC_ISSUER" in caplog.text


@pytest.mark.parametrize(
    ("claim", "told"),
    [
        ({"aud": "account"}, "is for 'account', and this server expects 'citewell'.*tell an admin.$"),
        (
            {"iss": "https://sts.example/"},
            "is from 'https://sts.example/', and this server expects 'http://127",
        ),
    ],
)
def test_a_wrong_issuer_or_audience_is_named(issuer, service, claim, told):
    with pytest.raises(Unauthenticated, match=told):
        bearing(service[0], issuer.token(**claim)).search(service[1], "pay")


@pytest.mark.parametrize("rest", [False, True])
def test_a_token_with_200_groups_is_always_taken(issuer, service, rest):
    groups = [str(UUID(int=n)) for n in range(199)]
    client = service[0].but(key=issuer.token(sub="u3", groups=[*groups, "hr"], wids=groups), rest=rest)
    assert all(client.ids(service[1], "pay") == ["team"] for _ in range(10))


@pytest.mark.parametrize(
    "url",
    ["https://accounts.google.com", "https://login.microsoftonline.com/common/v2.0", "https://gitlab.com/"],
)
@pytest.mark.parametrize("required", ["", "email_verified=true"])
def test_an_issuer_that_the_public_shares_needs_a_required_claim(url, required):
    with pytest.raises(InvalidArgumentError, match="CITEWELL_OIDC_REQUIRED_CLAIMS="):
        Settings(oidc_issuer=url, oidc_audience="citewell", oidc_required_claims=required)
    assert Settings(oidc_issuer=url, oidc_audience="citewell", oidc_required_claims="hd=example.com")


def test_a_token_needs_one_value_of_each_required_claim(issuer, tmp_path):
    required = "hd=example.com,hd=example.org,email_verified=true"
    with serving(
        tmp_path, oidc_issuer=issuer.url, oidc_audience="citewell", oidc_required_claims=required
    ) as own:
        store = own.with_key("admin").create_store({"all": plain("Pay.")})
        assert bearing(own, issuer.token(hd="example.org", email_verified=True)).ids(store, "pay") == ["all"]
        for claims in (
            {"email_verified": True},
            {"hd": "other.test", "email_verified": True},
            {"hd": "example.com"},
        ):
            with pytest.raises(PermissionDenied, match="may not sign in"):
                bearing(own, issuer.token(**claims)).search(store, "pay")


@pytest.mark.parametrize("secret", ["s3cret", ""])
def test_entras_tokens(tmp_path, secret, caplog):
    readers = {"mine": "user:ada@example.com", "team": "group:hr", "other": "user:bo@example.com"}
    documents = {id: plain("Pay.") | readable_by(own) for id, own in readers.items()}
    settings = {"oidc_audience": "citewell", "oidc_client_id": "citewell", "oidc_client_secret": secret}
    with Issuer() as entra, serving(tmp_path, oidc_issuer=entra.url, **settings) as server:
        entra.graph_groups = {"o1": ["hr"]}
        store = server.with_key("admin").create_store(documents, acl_enabled=True)

        def found(**claims):
            usual = {"sub": "AAAx", "oid": "o1", "preferred_username": "Ada@example.com"}
            return sorted(bearing(server, entra.token(**usual | claims)).ids(store, "pay"))

        assert found(email="bo@example.com") == ["mine"]
        for overage in {"_claim_names": {"groups": "src1"}}, {"hasgroups": True}:
            if secret:
                assert found(**overage) == ["mine", "team"]
            with pytest.raises(ServiceUnavailable if secret else Unauthenticated, match=r"groups.*An admin"):
                found(**overage, oid="o2")
    assert "GroupMember" in caplog.text

"""Headers, limits, TLS and the audit log."""

import grpc
import pytest
import requests
import trustme
from google.api_core.exceptions import InvalidArgument, PermissionDenied, ResourceExhausted

from citewell.api.server import Server
from citewell.app.admin.accounts import read_audit_log
from citewell_indexer.errors import FailedPreconditionError
from citewell_proto.v1.data_store_service_pb2 import ListDataStoresRequest
from tests.helpers.harness import LOCATION, branch, install, plain, serving

STORES = f"v1/{LOCATION}/dataStores"


def test_each_way_to_send_a_key(guarded):
    url, key = f"{guarded.url}/{STORES}", guarded.key
    for headers in (
        {"authorization": f"Bearer {key}"},
        {"x-api-key": key},
        {"x-goog-api-key": key, "host": "a.example"},
    ):
        assert requests.get(url, headers=headers).ok
    assert requests.get(url, params={"key": key}).ok
    assert requests.get(url, headers={"x-goog-api-key": "wrong"}).status_code == 401
    assert requests.get(url, headers={"authorization": "Bearer wrong"}).status_code == 403


def test_each_key_has_its_own_rate(admin):
    first, second = (admin.with_key("search", "u", rate=2) for _ in range(2))
    for client in first, first, second:
        client.call("ListDataStores", parent=LOCATION)
    with pytest.raises(ResourceExhausted, match=r"2 calls a minute.*Try again in"):
        first.call("ListDataStores", parent=LOCATION)


def test_a_reader_cannot_send_much(admin):
    with pytest.raises(InvalidArgument, match="8 MiB"):
        admin.with_key("search").search(admin.create_store(), "x" * (9 << 20))


def test_the_audit_log_says_who_did_what_and_holds_no_secret(admin):
    store, reader = admin.create_store(), admin.with_key("search", "auditee")
    admin.documents.create_document(parent=branch(store), document_id="memo", document=plain("Pay rises."))
    reader.search(store, f"pay {admin.key}")
    with pytest.raises(PermissionDenied):
        reader.documents.delete_document(name=f"{branch(store)}/documents/memo")
    made, searched, refused = read_audit_log(admin.installation, limit=3)
    admin_id = admin.key.split("_")[1]
    assert (made.actor, made.action, made.detail) == (f"key:{admin_id}", "CreateDocument", "document_id=memo")
    assert (searched.user_id, searched.detail, searched.results) == ("auditee", f"pay [key {admin_id}]", 1)
    assert (refused.user_id, refused.action, refused.outcome) == (
        "auditee",
        "DeleteDocument",
        "PERMISSION_DENIED",
    )
    stored = b"".join(path.read_bytes() for path in admin.installation.settings.data_dir.glob("citewell.db*"))
    assert not any(client.key.split("_")[2].encode() in stored for client in (admin, reader))


def test_tls_on_both_ports(tmp_path):
    authority = trustme.CA()
    certificate, files = authority.issue_cert("127.0.0.1"), {n: tmp_path / n for n in ("tls_cert", "tls_key")}
    certificate.cert_chain_pems[0].write_to_path(files["tls_cert"])
    certificate.private_key_pem.write_to_path(files["tls_key"])
    authority.cert_pem.write_to_path(tmp_path / "ca")
    with serving(tmp_path / "data", **files) as server:
        assert server.url.startswith("https://")
        assert requests.get(f"{server.url}/{STORES}", verify=tmp_path / "ca").json() == {}
        with grpc.secure_channel(
            server.address, grpc.ssl_channel_credentials(authority.cert_pem.bytes())
        ) as channel:
            request = ListDataStoresRequest(parent=LOCATION).SerializeToString()
            assert channel.unary_unary("/citewell.v1.DataStoreService/ListDataStores")(request) == b""

    authority.private_key_pem.write_to_path(files["tls_key"])
    with (
        install(tmp_path / "data", **files) as installation,
        pytest.raises(FailedPreconditionError, match="its own key"),
    ):
        Server(installation, "127.0.0.1", 0, 0)

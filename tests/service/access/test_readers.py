"""What a restricted user finds."""

import itertools
import time

import pytest
import requests
from google.api_core.exceptions import InvalidArgument, NotFound, PermissionDenied, Unauthenticated
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.app.admin.accounts import revoke_key, set_users
from citewell.app.documents.indexing import RunContext, index_paths
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.domain.acl import AccessMap
from tests.helpers.harness import branch, facet_counts, plain, readable_by, record, serving, store_name

WORDS = ["quokka", "quokkas", "quorlap", "quorlip", "wombatry", "wombatty", "numbat", "XK-4471", "Kündigung"]
MINE, OTHERS = ["user:me", "group:mine", "everyone"], ["user:you", "group:me", "group:yours"]
entries = st.lists(st.sampled_from(MINE + OTHERS * 2), max_size=2).map(" ".join)
documents = st.tuples(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join),
    st.sampled_from(["a", "b", "c"]),
    st.lists(entries, min_size=1, max_size=2),
)
_numbers = itertools.count()


def everything_seen(client, store):
    seen = []
    for query in ["", *WORDS, "quorlop", "wombatey", '"quokka numbat"']:
        for mode in "DOCUMENTS", "CHUNKS":
            specs = [{"facet_key": {"key": "team"}}]
            reply = client.search(store, query, {"search_result_mode": mode}, facet_specs=specs)
            seen.append(
                (
                    sorted(r.id for r in reply.results),
                    reply.total_size,
                    facet_counts(reply),
                    reply.corrected_query,
                )
            )
    return seen + [client.complete(store, typed) for typed in ("quo", "w", "numbat q", "k")]


@pytest.mark.slow
@settings(max_examples=12)
@given(drawn=st.lists(documents, min_size=4, max_size=14))
def test_a_user_sees_what_a_store_of_their_own_documents_would_show(guarded, drawn):
    set_users(guarded.installation, {"me": ["mine"]})
    whole, own = {}, {}
    for n, (text, team, readers) in enumerate(drawn):
        whole[f"d{n}"] = plain(text) | record(team=team) | readable_by(*readers)
        if all(set(entry.split()) & set(MINE) for entry in readers):
            own[f"d{n}"] = plain(text) | record(team=team)
    schema = {"struct_schema": {"properties": {"team": {"type": "string", "indexable": True}}}}
    options = {"chunking": {}, "starting_schema": schema}
    shared, private = (
        guarded.create_store(whole, acl_enabled=True, **options),
        guarded.create_store(own, **options),
    )
    assert everything_seen(guarded.with_key("search", "me"), shared) == everything_seen(guarded, private)


def test_a_change_of_readers_groups_or_key_acts_on_the_next_call(admin):
    store, user = (
        admin.create_store({"a": plain("Pay.") | readable_by("group:hr")}, acl_enabled=True),
        f"u{next(_numbers)}",
    )
    reader, name = admin.with_key("search", user), f"{branch(store)}/documents/a"

    def give(readers):
        admin.documents.update_document(
            document={"name": name} | readable_by(readers), update_mask={"paths": ["acl_info"]}
        )

    def sees():
        found = reader.search(store, "pay")
        assert found.total_size == len(found.results) == len(reader.complete(store, "pa"))
        assert requests.get(link).ok == bool(found.results)
        return bool(found.results)

    set_users(admin.installation, {user: ["hr"]})
    link = reader.call("CreateOriginalLink", name=name).url
    assert sees()
    set_users(admin.installation, {user: []})
    assert not sees()
    give(f"user:{user}")
    assert sees()
    give("group:hr")
    assert not sees()
    give("everyone")
    revoke_key(admin.installation, reader.key)
    with pytest.raises(Unauthenticated, match="revoked"):
        reader.search(store, "pay")
    assert requests.get(link).status_code == 403


def test_a_write_never_drops_a_documents_readers(admin):
    store = admin.create_store({"a": plain("Pay.") | readable_by("user:u")}, acl_enabled=True)
    name = f"{branch(store)}/documents/a"
    with pytest.raises(InvalidArgument, match="has no acl_info"):
        admin.documents.update_document(document={"name": name} | plain("New."))
    admin.documents.update_document(
        document={"name": name} | plain("New."), update_mask={"paths": ["content"]}
    )
    admin.call(
        "UploadDocument", parent=branch(store), file_name="a.txt", data=b"Newer.", document={"id": "a"}
    )
    assert [admin.but(user=user).ids(store, "newer") for user in "uv"] == [["a"], []]


@pytest.mark.slow
def test_one_who_may_read_a_hundredth_gets_full_pages(guarded):
    records = {
        f"d{n}": record(text="report " + "filler " * 20 * (n % 100 == 0))
        | readable_by("user:few" if n % 100 == 0 else "user:x")
        for n in range(2500)
    }
    store = guarded.create_store(records, content_config="NO_CONTENT", acl_enabled=True)
    request = {"serving_config": f"{store}/servingConfigs/x", "query": "report", "page_size": 10}
    assert [
        len(page.results) for page in guarded.with_key("search", "few").searches.search(request).pages
    ] == [10, 10, 5]


def test_only_a_frontend_or_an_admin_names_the_user(admin):
    store = admin.create_store(
        {id: plain("Pay.") | readable_by(f"user:{id}é") for id in "ab"}, acl_enabled=True
    )
    named, frontend, own = (
        {"user_info": {"user_id": "aé"}},
        admin.with_key("frontend"),
        admin.with_key("search", "bé"),
    )
    assert frontend.ids(store, "pay", **named) == admin.ids(store, "pay", **named) == ["a"]
    assert (frontend.ids(store, "pay"), frontend.but(user="b%C3%A9").ids(store, "pay")) == ([], ["b"])
    assert own.ids(store, "pay", **named) == ["b"]
    assert own.warned("user_info.user_id was ignored")
    with pytest.raises(PermissionDenied):
        own.but(user="a%C3%A9").search(store, "pay")
    with pytest.raises(InvalidArgument, match="Name one user"):
        frontend.but(user="c").search(store, "pay", **named)


@pytest.mark.slow
def test_a_link_expires_and_one_made_without_keys_ends_with_the_first_key(tmp_path):
    with serving(tmp_path, link_seconds=1) as server:
        name = f"{branch(server.create_store({'a': 'Pay.'}))}/documents/a"
        url = server.call("CreateOriginalLink", name=name).url
        time.sleep(1.1)
        assert "expired" in requests.get(url).text
    with serving(tmp_path) as server:
        url = server.call("CreateOriginalLink", name=name).url
        assert requests.get(url).text == "Pay."
        server.with_key("admin")
        assert requests.get(url).status_code == 403


def index_mapped(server, folder, reader, **options):
    access = AccessMap({folder.as_uri(): (reader,)})
    index_paths(server.installation, "s", IndexRequest((str(folder),), **options), RunContext(print), access)
    return store_name("s")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["update", "import"])
@pytest.mark.parametrize(("name", "schema"), [("a.txt", "content"), ("a.jsonl", "custom")])
def test_a_document_that_is_written_back_still_follows_the_map(tmp_path, way, name, schema):
    (folder := tmp_path / "drive").mkdir()
    (folder / name).write_text('{"id": "a", "text": "Pay."}')
    with serving(tmp_path / "data", import_roots=[folder.as_uri()]) as server:
        store = index_mapped(server, folder, "everyone", data_schema=schema)
        (listed,) = server.documents.list_documents(parent=branch(store))
        document = server.documents.get_document(name=listed.name)
        document.struct_data = {"text": "Pay.", "tag": "x"}
        if way == "update":
            server.documents.update_document(document=document)
        else:
            assert not server.import_documents(store, [document]).result().error_samples
        assert server.but(user="u").ids(store, "pay") == [listed.id]
        index_mapped(server, folder, "user:v", data_schema=schema)
        assert [server.but(user=user).ids(store, "pay") for user in "uv"] == [[], [listed.id]]


def test_a_files_own_readers_outlast_an_edit_as_a_user_and_a_new_name(tmp_path):
    (folder := tmp_path / "drive").mkdir()
    (folder / "a.txt").write_text("Pay.")
    with serving(tmp_path / "data", import_roots=[folder.as_uri()]) as server:
        store, owner = index_mapped(server, folder, "everyone"), server.but(user="u")
        (listed,) = server.documents.list_documents(parent=branch(store))
        server.documents.update_document(
            document={"name": listed.name} | readable_by("user:u"), update_mask={"paths": ["acl_info"]}
        )
        owner.documents.update_document(document=owner.documents.get_document(name=listed.name))
        assert [len(server.but(user=user).ids(store, "pay")) for user in "uv"] == [1, 0]
        (folder / "a.txt").rename(folder / "b.txt")
        index_mapped(server, folder, "everyone")
        assert [len(server.but(user=user).ids(store, "pay")) for user in "uv"] == [1, 0]


def test_an_admin_who_acts_as_a_user_reads_only_as_that_user(admin):
    schema = {"struct_schema": {"properties": {"grade": {"type": "string", "retrievable": False}}}}
    store = admin.create_store(
        {id: plain("Pay.") | record(grade="x") | readable_by(f"user:{id}") for id in "uv"},
        acl_enabled=True,
        starting_schema=schema,
    )
    own, other = (f"{branch(store)}/documents/{id}" for id in "uv")
    assert "grade" in admin.call("GetDocument", name=own).struct_data
    for client in admin.but(user="u"), admin.with_key("admin", "u"):
        shown = client.call("GetDocument", name=own)
        assert not shown.HasField("acl_info")
        assert "grade" not in shown.struct_data
        with pytest.raises(NotFound):
            client.call("GetDocument", name=other)
        with pytest.raises(PermissionDenied, match="reads as the user 'u'"):
            client.call("ListDocuments", parent=branch(store))
        reply = client.documents.update_document(
            document={"name": other} | readable_by("user:v"), update_mask={"paths": ["acl_info"]}
        )
        assert reply == type(reply)(name=admin.call("GetDocument", name=other).name, id="v")

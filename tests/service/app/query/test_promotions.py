"""Promote and redirect controls, on every interface."""

import pytest
from google.api_core.exceptions import InvalidArgument

from citewell import Client
from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell.cli.results import print_results
from citewell_indexer.domain.controls import Target
from tests.helpers.harness import LOCATION, branch, markdown, readable_by
from tests.helpers.policies import LEAVE, QUESTION, asking, open_ai
from tests.helpers.resources import add_control, create_engine, list_controls

ON_LEAVE = [{"query_terms": [{"value": "leave"}]}]
PORTAL = {"title": "Book leave", "uri": "https://hr.example/book", "description": "In the portal."}


def promote(vertex, owner, store, link, **options):
    action = {"data_store": store, "search_link_promotion": link}
    return add_control(vertex, owner, "promote", action, conditions=ON_LEAVE, **options)


def redirect(vertex, owner, uri, **options):
    return add_control(vertex, owner, "redirect", {"redirect_uri": uri}, conditions=ON_LEAVE, **options)


def titles(response):
    return [promotion.title for promotion in response.search_link_promotions]


def test_promotions_come_beside_the_results_in_the_order_listed(vertex):
    store = vertex.create_store({"leave": LEAVE})
    link = PORTAL | {
        "image_uri": "https://hr.example/a.png",
        "document": f"{store}/branches/0/documents/leave",
    }
    control = promote(vertex, store, store, link, id="a", active=False)
    promote(vertex, store, store, PORTAL | {"title": "First"}, id="b", active=False)
    assert not titles(vertex.search(store, "leave"))
    assert list_controls(vertex, store, "promote", "b", "a").promote_control_ids == ["b", "a"]
    add_control(vertex, store, "synonyms", {"synonyms": ["pto", "vacation"]})
    response = vertex.search(store, "Annual LEAVE")
    assert (titles(response), response.total_size) == (["First", "Book leave"], 1)
    assert response.search_link_promotions[1] == vertex.api.SearchLinkPromotion(link)
    assert control.name in response.applied_controls
    assert not titles(vertex.search(store, "days"))
    vertex.client(vertex.api.ControlServiceClient).update_control(
        control={"name": control.name, "promote_action": {"search_link_promotion": {"title": "New"}}},
        update_mask={"paths": ["promote_action.search_link_promotion.title"]},
    )
    assert titles(vertex.search(store, "leave")) == ["First", "New"]


def test_a_promoted_document_shows_only_to_its_readers(quoting):
    store = quoting.create_store({"plan": markdown(LEAVE) | readable_by("user:boss")}, acl_enabled=True)
    name = f"{branch(store)}/documents/plan"
    promote(quoting, store, store, {"title": "Zeppelin", "document": name}, id="zeppelin")
    assert titles(quoting.but(user="boss").search(store, "leave")) == ["Zeppelin"]
    assert "zeppelin" not in str(quoting.but(user="clerk").search(store, "leave")).lower()
    quoting.documents.delete_document(name=name)
    assert not titles(quoting.search(store, "leave"))


def test_a_promotion_goes_with_its_store(server):
    first, second = server.create_store({"a": LEAVE}), server.create_store({"a": LEAVE})
    engine = create_engine(server, first, second)
    promote(server, engine, second, PORTAL)
    assert titles(server.search(engine, "leave"))
    assert not titles(server.search(engine, "leave", data_store_specs=[{"data_store": first}]))


def test_only_a_website_has_enabled_promotions(server):
    site, files = server.create_store(content_config="PUBLIC_WEBSITE"), server.create_store()
    for store in site, files:
        promote(server, store, store, PORTAL | {"enabled": True}, active=False)
        assert server.warned("only for websites") == (store == files)
        assert bool(titles(server.search(store, "leave"))) == (store == site)


def test_the_first_redirect_takes_the_place_of_the_search(vertex):
    store = vertex.create_store({"leave": LEAVE})
    for own in "ab":
        redirect(vertex, store, f"https://{own}.example", id=own)
    list_controls(vertex, store, "redirect", "b", "a")
    promote(vertex, store, store, PORTAL)
    response = vertex.search(store, "leave", {"summary_spec": {}})
    assert response.redirect_uri == "https://b.example"
    fields = {field.name for field, _ in type(response).pb(response).ListFields()}
    assert fields - {"attribution_token"} == {"redirect_uri"}
    assert vertex.ids(store, "days") == ["leave"]


def test_a_redirected_search_is_no_missed_query(server):
    store = server.create_store()
    redirect(server, store, "https://hr.example")
    for query in "leave elsewhere", "nothing elsewhere":
        server.search(store, query)
    server.installation.audit.flush()
    missed = str(server.call("ListMissedQueries", parent=LOCATION))
    assert "nothing elsewhere" in missed
    assert "leave elsewhere" not in missed


def test_other_interfaces_still_answer(server, capsys):
    store = server.create_store({"leave": LEAVE})
    store_id = store.rpartition("/")[2]
    redirect(server, store, "https://hr.example")
    promote(server, store, store, PORTAL | {"document": f"{branch(store)}/documents/leave"})
    answered = server.call(
        "AnswerQuery", serving_config=f"{store}/servingConfigs/x", query={"text": QUESTION}
    )
    assert LEAVE in answered.answer.answer_text
    assert (
        LEAVE in open_ai(server).chat.completions.create(**asking(model=store_id)).choices[0].message.content
    )
    with Client(server.address, store=store_id) as client:
        found = client.search(QUESTION)
    (promotion,) = found.promotions
    assert (found.redirect, found.total) == ("https://hr.example", 1)
    assert (promotion.link, promotion.document_id, promotion.store) == (PORTAL["uri"], "leave", store_id)
    search = SearchParams(Target(store_id), QUESTION, ContentSpec(), OPERATOR)
    print_results(search_and_summarize(server.installation, search, print))
    assert capsys.readouterr().out.startswith(
        "Go to: https://hr.example\n\nRecommended: Book leave  https://hr.example/book\n    In the portal.\n"
    )


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ({"uri": "https://a.example"}, "needs a title"),
        ({"title": "A"}, "a uri or a document"),
        (PORTAL | {"title": "a" * 161}, "title has 161"),
        (PORTAL | {"description": "a" * 201}, "description has 201"),
        (PORTAL | {"document": "leave"}, "search_link_promotion.document is"),
        (PORTAL | {"document": f"{LOCATION}/dataStores/other/branches/0/documents/a"}, "another store"),
    ],
)
def test_a_bad_promotion(server, handbook, link, cause):
    with pytest.raises(InvalidArgument, match=cause):
        promote(server, handbook, handbook, link)


@pytest.mark.parametrize("uri", [" ", "a" * 2001], ids=["blank", "long"])
def test_a_bad_redirect(server, handbook, uri):
    with pytest.raises(InvalidArgument, match="redirect_uri needs"):
        redirect(server, handbook, uri)

"""What a quoted summary takes from its source, and how it lays that out."""

from unittest.mock import Mock

import pytest

from citewell.answers.summary import extractive
from tests.helpers.harness import markdown, record

FILLER = "\n\n".join(
    f"The lift at door {n} is serviced by the landlord in week {n} of each year." for n in range(30)
)
NEAREST = "Nothing answers this directly. The nearest passage is:\n\n"


def summary(server, text, query, size=500, **spec):
    store = server.create_store({"a": markdown(text)}, chunking={"chunk_size": size})
    return server.summary(store, query, include_citations=True, **spec).summary_text


def test_a_list_is_whole_and_under_its_heading(server, handbook):
    assert server.summary(handbook, "Can I claim parking fines?", include_citations=True).summary_text == (
        "What you cannot claim:\n"
        "- Travel between your home and your usual office [1]\n"
        "- Parking and speeding fines [1]\n"
        "- Alcohol, except at a dinner with customers [1]"
    )


@pytest.mark.parametrize("size", [100, 500])
def test_a_long_list_is_whole_and_in_order_at_any_chunk_size(server, size):
    steps = [f"{n}. Turn dial number {n} slowly to the left, and wait for its lamp." for n in range(1, 25)]
    steps[20] = "21. Bleed the radiator valve."
    text = f"{FILLER}\n\nTo drain the boiler:\n\n" + "\n".join(steps) + f"\n\n{FILLER}"
    assert summary(server, text, "bleed radiator valve", size) == "To drain the boiler: [1]\n\n" + "\n".join(
        f"{step} [1]" for step in steps
    )


def test_a_row_comes_under_its_header(server, handbook):
    assert server.summary(handbook, "Who may see payroll?", include_citations=True).summary_text == (
        "Classifying information:\n\n"
        "| Class | Examples | Who may see it [1] |\n|---|---|---|\n"
        "| Restricted | Payroll, encryption keys | Named individuals only [1] |"
    )


def test_a_table_is_whole_when_no_row_is_named(server, handbook):
    text = server.summary(handbook, "hotel limit per night").summary_text
    assert [row in text for row in ("| Domestic |", "| Elsewhere in Europe |", "| Rest of the world |")] == [
        True
    ] * 3


def test_a_marker_stands_outside_its_code(server):
    text = "Run this to renew the certificate:\n\n````\nrenew ```all\n  --now\n````"
    assert summary(server, text, "renew certificate") == (
        "Run this to renew the certificate: [1]\n\n````\nrenew ```all\n  --now\n````\n[1]"
    )


@pytest.mark.parametrize(
    ("source", "quoted"),
    [
        ("Probation lasts a year.\n\nAfter this, the notice is 3 months.", "Probation lasts a year. [1]\n\n"),
        (
            "The notice is 3 months.\n\nHowever, interns can go at once.",
            "However, interns can go at once. [1]",
        ),
    ],
)
def test_a_fact_comes_with_what_it_leans_on_and_what_limits_it(server, source, quoted):
    text = summary(
        server, f"Desks are shared.\n\n{source}\n\nLunch is free.", "How many months is the notice?"
    )
    assert quoted in text
    assert "3 months. [1]" in text
    assert "Desks" not in text
    assert "Lunch" not in text


def test_a_line_in_bold_heads_a_quote_from_far_below_it(server):
    text = f"Rules follow.\n\n**Not allowed**\n\n{FILLER}\n\nScooters in the corridor."
    quoted = summary(server, text, "scooters corridor")
    assert quoted.startswith("Not allowed [1]\n\n")
    assert quoted.endswith("Scooters in the corridor. [1]")


def test_two_passages_of_a_source_are_in_its_order(server):
    text = (
        "# Site\n\n## North\n\nVisitor parking is there.\n\n## South\n\nVisitor parking: see visitor parking."
    )
    quoted = summary(server, text, "visitor parking")
    assert quoted.index("North") < quoted.index("South")


def test_a_question_in_two_parts_gets_both(server, handbook):
    text = server.summary(handbook, "How many weeks is parental leave and when are core hours?").summary_text
    assert text.index("16 weeks of parental leave") < text.index("Core hours are 10:00 to 15:00")


def test_a_missing_part_is_named(server, handbook):
    query = "How many weeks is parental leave and can I bring my parrot?"
    text = server.summary(handbook, query, ignore_low_relevant_content=True).summary_text
    assert "16 weeks of parental leave" in text
    assert text.endswith("Nothing answers this part directly: “can I bring my parrot?”")


def test_the_default_admits_what_the_flag_withholds(server):
    source, query = "# Site\n\n## Cars\n\nParking is free.", "Is there parking for electric cargo bicycles?"
    assert summary(server, source, query) == f"{NEAREST}Site > Cars:\nParking is free. [1]"
    assert summary(server, source, query, ignore_low_relevant_content=True).startswith("A summary could not")


def test_a_record_is_quoted_with_its_fields_names_and_without_its_id(server):
    fields = {
        "id": "sku-7",
        "title": "Kettle",
        "about": "It boils two litres of water.",
        "price": 24.5,
        "stock": 3,
    }
    store = server.create_store({"k": record(**fields)}, content_config="NO_CONTENT")
    assert server.summary(store, "kettle price").summary_text == (
        "Kettle:\nIt boils two litres of water.\n\n- price: 24.5\n- stock: 3"
    )


def test_an_faqs_answer_keeps_its_order(server):
    steps = ["Open Settings.", "Choose the Security tab at the top of the page.", "Press Reset."]
    entry = record(id="faq-12", question="How do I reset my password?", answer=steps, area="IT")
    store = server.create_store({"faq-12": entry}, content_config="NO_CONTENT")
    assert server.summary(store, "How do I reset my password?").summary_text == "\n\n".join(steps)


def lifts(count):
    return " ".join(f"The lift at door {n} is serviced by the landlord in week {n}." for n in range(count))


def test_what_lies_between_two_quotes_of_a_paragraph_is_left_out(server):
    text = f"Feed the zebra daily. {lifts(60)} Wash the giraffe weekly."
    quoted = summary(server, text, "When do I feed the zebra and when do I wash the giraffe?")
    assert "Feed the zebra daily." in quoted
    assert "Wash the giraffe weekly." in quoted
    assert "door 30 " not in quoted


def test_the_end_of_a_long_item_is_an_item_under_its_lead_in(server):
    quoted = summary(server, f"You must not:\n\n- {lifts(50)} Feed the zebra.\n- Run.", "feed zebra")
    assert quoted.startswith("You must not: [1]\n\n- ")
    assert "Feed the zebra. [1]" in quoted
    assert "door 0 " not in quoted


@pytest.mark.parametrize("size", [100, 500])
@pytest.mark.parametrize(("count", "is_whole"), [(30, True), (80, False)])
def test_the_end_of_a_long_row_is_quoted(server, size, count, is_whole):
    rows = "".join(f"| Hall {n} | {lifts(2)} |\n" for n in range(40))
    text = f"| Place | Notes |\n|---|---|\n{rows}| Yard | {lifts(count)} Feed the zebra. |"
    quoted = summary(server, text, "feed zebra", size)
    assert "Feed the zebra. [1]" in quoted
    assert ("|---|---|\n| Yard | " in quoted) == is_whole
    assert "Hall" not in quoted


def test_a_fact_keeps_the_line_that_introduces_it(server):
    text = "You cannot claim the following:\n\nParking fines cost 50 euros each.\n\nLunch is free."
    assert summary(server, text, "How much do parking fines cost?") == (
        "You cannot claim the following: [1]\n\nParking fines cost 50 euros each. [1]"
    )


def test_an_faqs_short_answer_is_not_lost_beside_its_prose(server):
    entry = {
        "question": "Can I smoke?",
        "answer": "No",
        "note": "The front desk has the rules.",
        "area": "HR",
    }
    store = server.create_records({"a": entry})
    assert (
        server.summary(store, "Can I smoke?").summary_text == "The front desk has the rules.\n\n- answer: No"
    )


def test_a_records_values_are_each_quoted_once_and_by_name(server):
    store = server.create_records({"7": {"id": 7, "title": "Lamp", "stock": 7, "size": "Big. Tall."}})
    assert server.summary(store, "lamp stock").summary_text == "Lamp:\n- size: Big. Tall.\n- stock: 7"


BANNED = "These are banned:\n\n" + "\n".join(
    "- Zebra saddles" if n == 35 else f"- Item number {n} of the very long list of many things."
    for n in range(80)
)


def answer(server, store, query, mode):
    return server.call(
        "AnswerQuery",
        serving_config=f"{store}/servingConfigs/default_config",
        query={"text": query},
        search_spec={"search_params": {"search_result_mode": mode}},
    ).answer


def test_a_references_chunks_hold_a_distant_lead_in(server):
    store = server.create_store({"a": BANNED}, chunking={"chunk_size": 100})
    details = server.summary(store, "zebra saddles", use_semantic_chunks=True).summary_with_metadata
    (reference,) = answer(server, store, "zebra saddles", "DOCUMENTS").references
    for chunks in details.references[0].chunk_contents, reference.unstructured_document_info.chunk_contents:
        held = "\n".join(chunk.content for chunk in chunks)
        assert details.summary.startswith("These are banned:")
        assert all(line.removeprefix("- ") in held for line in details.summary.splitlines())


def test_an_answers_chunk_is_the_one_that_was_found(server):
    store = server.create_store({"a": BANNED}, chunking={"chunk_size": 100})
    (result,) = server.search(store, "zebra saddles", {"search_result_mode": "CHUNKS"}).results
    (reference,) = answer(server, store, "zebra saddles", "CHUNKS").references
    assert (reference.chunk_info.chunk, reference.chunk_info.content) == (
        result.chunk.name,
        result.chunk.content,
    )


def test_each_source_is_searched_only_to_its_first_copy_of_a_quote(server, monkeypatch):
    monkeypatch.setattr(extractive, "support_in", spy := Mock(wraps=extractive.support_in))
    store = server.create_store(dict.fromkeys("ab", "The zebra eats hay.\n\n" * 100))
    quoted = server.summary(store, "zebra hay", include_citations=True).summary_text
    assert spy.call_count == quoted.count("[1, 2]") > 0


def test_the_passages_tried_do_not_grow_with_a_callers_text(server, handbook, monkeypatch):
    monkeypatch.setattr(extractive, "sentences_to_quote", spy := Mock(wraps=extractive.sentences_to_quote))
    counts = []
    for items in (3000, 6000):
        spy.reset_mock()
        results = [{"chunk_info": {"content": "Animals:\n\n" + "- zebra eats hay\n" * items}}]
        reply = server.call(
            "AnswerQuery",
            serving_config=f"{handbook}/servingConfigs/default_config",
            query={"text": "What does the zebra eat?"},
            search_spec={"search_result_list": {"search_results": results}},
        )
        assert reply.answer.answer_text.startswith("Animals:\n\n- zebra eats hay\n")
        counts.append(spy.call_count)
    assert counts[0] == counts[1]

"""/v1/responses, through the official SDK."""

import openai
import pytest
import requests
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from tests.helpers.backends import FAIL, HANG, PAGES
from tests.helpers.policies import LEAVE, QUESTION, QUOTED_CONTRACTORS, QUOTED_LEAVE, open_ai

ASKED = {"model": "policies", "input": QUESTION}
CLOCK = {"name": "clock", "parameters": {"type": "object"}, "strict": False}
CALLS = [
    {"id": id, "type": "function", "function": {"name": "clock", "arguments": '{"zone": "UTC"}'}}
    for id in ("c1", "c2")
]


def both_ways(server, **request):
    """The plain response and the streamed one, each checked against the SDK's types."""
    responses = open_ai(server).responses
    events = list(responses.create(**request, stream=True))
    for number, event in enumerate(events):
        assert TypeAdapter(ResponseStreamEvent).validate_python(event.to_dict()).sequence_number == number
    with responses.stream(**request) as stream:
        final = stream.get_final_response()
    assert "".join(own.delta for own in events if own.type.endswith("text.delta")) == final.output_text
    return Response.model_validate(responses.create(**request).to_dict()), final


def test_an_answer_with_its_annotations(quoting):
    for response in both_ways(quoting, **ASKED):
        assert (response.output_text, response.status) == (QUOTED_LEAVE, "completed")
        (own,) = response.output[0].content[0].annotations
        assert (QUOTED_LEAVE[own.start_index : own.end_index], own.title) == ("[1]", "Leave")
        assert LEAVE in requests.get(own.url).text
        assert response.citations[0]["cited_text"] == f"34. {LEAVE}"
        assert response.usage.total_tokens == response.usage.input_tokens + response.usage.output_tokens > 40


def test_the_order_of_a_stream(writing, backends):
    backends.says(f"{LEAVE} [1]")
    assert [own.type for own in open_ai(writing).responses.create(**ASKED, stream=True)] == [
        f"response.{kind}"
        for kind in (
            *("created", "in_progress", "output_item.added", "content_part.added", "output_text.delta"),
            *("output_text.annotation.added", "output_text.done", "content_part.done", "output_item.done"),
            "completed",
        )
    ]


def test_a_sentence_is_sent_before_the_next_is_written(writing, backends):
    backends.says(f"{LEAVE} [1] Unused leave ", HANG)
    with open_ai(writing).responses.create(**ASKED, stream=True) as stream:
        assert next(own.delta for own in stream if own.type.endswith("delta")) == f"{LEAVE} [1]"
    assert backends.hung_up.wait(30)


def test_its_own_output_can_be_sent_back(quoting):
    responses = open_ai(quoting).responses
    turns = [{"role": "user", "content": QUESTION}, *responses.create(**ASKED).output]
    turns.append({"role": "user", "content": [{"type": "input_text", "text": "and for contractors?"}]})
    assert responses.create(model="policies", input=turns).output_text.startswith(QUOTED_CONTRACTORS)


def test_only_the_flag_searches_the_web(quoting, backends):
    request = {"model": "assistant", "input": "What causes the tides?", "tools": [{"type": "web_search"}]}
    for response in both_ways(quoting, **request):
        assert "Built-in tools were ignored" in response.warnings[0]
    assert not backends.searches
    for response in both_ways(quoting, **request, extra_body={"web_search": True}):
        assert [own.url for own in response.output[0].content[0].annotations] == [PAGES[0]["url"]]
        assert [own["url"] for own in response.sources] == [page["url"] for page in PAGES]


@pytest.mark.parametrize("said", [[], ["Let me look:"]])
def test_tools(writing, backends, said):
    backends.chunks, backends.tool_calls = said, CALLS
    tools = {"tools": [{"type": "function", **CLOCK}], "tool_choice": {"type": "function", "name": "clock"}}
    plain, final = both_ways(writing, **ASKED, **tools)
    for response in plain, final:
        assert [(own.call_id, own.arguments) for own in response.output[len(said) :]] == [
            (call["id"], call["function"]["arguments"]) for call in CALLS
        ]
    results = [{"type": "function_call_output", "call_id": call["id"], "output": "noon"} for call in CALLS]
    turns = [{"role": "user", "content": QUESTION}, *plain.output, *results]
    open_ai(writing).responses.create(model="policies", input=turns, **tools)
    sent = backends.prompts[-1]
    assert sent["tools"] == [{"type": "function", "function": CLOCK}]
    assert sent["tool_choice"] == {"type": "function", "function": {"name": "clock"}}
    assert sent["messages"][-3:] == [
        {"role": "assistant", "content": "".join(said) or None, "tool_calls": CALLS},
        *({"role": "tool", "tool_call_id": call["id"], "content": "noon"} for call in CALLS),
    ]


def test_instructions_settings_and_a_schema_go_to_the_llm(writing, backends):
    class Leave(BaseModel):
        days: int

    backends.says('{"days": 25}')
    response = open_ai(writing).responses.parse(
        **ASKED, instructions="Be brief.", temperature=0.3, max_output_tokens=50, text_format=Leave
    )
    (sent,) = backends.prompts
    assert (response.output_parsed.days, sent["temperature"], sent["max_tokens"]) == (25, 0.3, 50)
    assert sent["response_format"]["json_schema"]["schema"]["required"] == ["days"]
    assert sent["messages"][0]["content"].startswith("Be brief.")


def test_a_reply_that_is_cut_short(quoting):
    request = {"model": "policies", "input": "How much leave do contractors get?", "max_output_tokens": 1}
    *_, last = open_ai(quoting).responses.create(**request, stream=True)
    assert last.type == "response.incomplete"
    assert last.response.incomplete_details.reason == "max_output_tokens"


def test_a_stream_that_fails_raises(writing, backends):
    backends.says("One. ", FAIL)
    with pytest.raises(openai.APIError, match="LLM"):
        list(open_ai(writing).responses.create(model="assistant", input="Count.", stream=True))


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"previous_response_id": "resp_1"}, "Send the earlier turns in input"),
        ({"input": []}, "no user message"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, r"input\.0.*item_reference"),
        ({"input": [{"role": "user", "content": [{"type": "input_file"}]}]}, "input_file"),
    ],
)
def test_what_is_refused(quoting, fields, told):
    with pytest.raises(openai.BadRequestError, match=told):
        open_ai(quoting).responses.create(**ASKED | fields)

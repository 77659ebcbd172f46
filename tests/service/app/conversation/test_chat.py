"""The chat endpoints, through the official SDKs."""

import json

import anthropic
import openai
import pytest
import requests

from tests.helpers.backends import BREAK, FAIL, HANG
from tests.helpers.harness import eventually
from tests.helpers.policies import (
    CARRY,
    LEAVE,
    QUESTION,
    QUOTED_CONTRACTORS,
    QUOTED_LEAVE,
    anthropic_client,
    asking,
    open_ai,
)

CALL = {"id": "c1", "type": "function", "function": {"name": "clock", "arguments": '{"zone": "UTC"}'}}
SCHEMA = {"type": "object", "properties": {"zone": {"type": "string"}}}


def streamed(server, **request):
    chunks = list(open_ai(server).chat.completions.create(**request, stream=True))
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices), chunks


def test_citations_with_no_llm(quoting):
    reply = open_ai(quoting).chat.completions.create(**asking())
    assert reply.choices[0].message.content == QUOTED_LEAVE
    (citation,) = reply.citations
    assert LEAVE in requests.get(citation.pop("source_url")).text
    assert citation == {
        "cited_text": f"34. {LEAVE}",
        "document_index": 0,
        "cited_text_heading": "Allowance",
        "document_title": "Leave",
        "document_author": "Payroll",
        "document_year": "2024",
        "document_reference": "34",
        "page": None,
        "checked": True,
    }
    assert reply.usage.total_tokens == reply.usage.prompt_tokens + reply.usage.completion_tokens > 40
    assert anthropic_client(quoting).messages.create(**asking()).content[0].text == QUOTED_LEAVE


def test_a_follow_up_and_a_live_link_with_no_llm(quoting):
    chats = open_ai(quoting).chat.completions
    reply = chats.create(**asking("and for contractors?", earlier=[QUESTION, LEAVE]))
    assert reply.choices[0].message.content.startswith(QUOTED_CONTRACTORS)
    assert (
        chats.create(**asking("When does unused leave expire?")).citations[0]["source_url"]
        == "https://wiki.example/expiry"
    )
    assert "Nothing was found" in chats.create(**asking("zzzz")).choices[0].message.content
    assert "no LLM" in chats.create(**asking(model="assistant")).choices[0].message.content


def test_a_marker_split_over_chunks_and_offsets_in_characters(writing, backends):
    store = writing.create_store({"a": "Tea is free.", "b": "Tea is free. Cake is not."}).rpartition("/")[2]
    backends.says("日本語😀?\nTea is", " free ", "[", "1", ",", " 2]", ". Cats purr.[", "7", "]")
    plain = open_ai(writing).chat.completions.create(**asking("tea", store))
    message = plain.choices[0].message
    text, chunks = streamed(writing, **asking("tea", store))
    assert text == message.content == "日本語😀?\nTea is free. [1, 2] Cats purr."
    assert [
        text[own.url_citation.start_index : own.url_citation.end_index] for own in message.annotations
    ] == ["[1, 2]"] * 2
    assert [hasattr(chunk, "citations") for chunk in chunks] == [False] * (len(chunks) - 1) + [True]
    assert [own["document_index"] for own in chunks[-1].citations] == [0, 1]
    with anthropic_client(writing).messages.stream(**asking("tea", store)) as stream:
        assert stream.get_final_message().content[0].text == text
    with open_ai(writing).chat.completions.stream(
        **asking("tea", store), stream_options={"include_usage": True}
    ) as stream:
        final = stream.get_final_completion()
    assert (final.choices[0].message.content, final.usage.completion_tokens) == (text, 7)


def test_a_sentence_is_sent_before_the_next_is_written_and_leaving_cancels_the_llm(writing, backends):
    backends.says(f"{LEAVE} [1] Unused leave ", HANG)
    with open_ai(writing).chat.completions.create(**asking(), stream=True) as stream:
        assert next(text for chunk in stream if (text := chunk.choices[0].delta.content)) == f"{LEAVE} [1]"
    assert backends.hung_up.wait(30)


def test_leaving_cancels_a_plain_call_too(writing, backends):
    backends.says(HANG)
    with pytest.raises(openai.APITimeoutError):
        open_ai(writing).chat.completions.create(**asking(), timeout=1)
    eventually(lambda: backends.prompts)
    assert backends.hung_up.wait(30)


def test_with_no_sources_everything_passes_through(writing, backends):
    backends.says("Use a[0] ", "[7].")
    messages = [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    options = {"temperature": 0.3, "stop": ["x"], "seed": 1, "max_completion_tokens": 9}
    reply = open_ai(writing).chat.completions.create(
        model="assistant", messages=messages, logprobs=True, **options
    )
    assert reply.choices[0].message.content == "Use a[0] [7]."
    assert backends.prompts == [
        {"model": "small", "messages": [messages[0] | {"role": "system"}, messages[1]], **options}
    ]
    assert reply.warnings == ["These are not supported, and were ignored: logprobs."]


@pytest.mark.parametrize("model", ["assistant", "policies"])
def test_tools_in_openais_dialect(writing, backends, model):
    backends.chunks, backends.tool_calls = [], [CALL]
    tools = [{"type": "function", "function": {"name": "clock", "parameters": SCHEMA}}]
    chats, request = (
        open_ai(writing).chat.completions,
        asking(model=model, tools=tools, tool_choice="required"),
    )
    (choice,) = chats.create(**request).choices
    assert (choice.finish_reason, choice.message.content, choice.message.tool_calls[0].to_dict()) == (
        "tool_calls",
        None,
        CALL,
    )
    assert streamed(writing, **request)[1][1].choices[0].delta.tool_calls[0].to_dict() == CALL | {"index": 0}
    result = {"role": "tool", "tool_call_id": "c1", "content": "noon"}
    chats.create(**request | {"messages": [*request["messages"], choice.message, result]})
    sent = backends.prompts[-1]
    assert (sent["tools"], sent["tool_choice"]) == (tools, "required")
    assert sent["messages"][-2:] == [{"role": "assistant", "content": None, "tool_calls": [CALL]}, result]


def test_tools_in_anthropics_dialect(writing, backends):
    backends.chunks, backends.tool_calls = ["Let me look:"], [CALL]
    messages = anthropic_client(writing).messages
    tools = {"tools": [{"name": "clock", "input_schema": SCHEMA}], "tool_choice": {"type": "any"}}
    request = asking(system=[{"type": "text", "text": "Be brief."}], stop_sequences=["x"], **tools)
    request["extra_body"] |= {"temperature": 0.3, "top_k": 5}
    reply = messages.create(**request)
    with messages.stream(**request) as stream:
        for own in reply, stream.get_final_message():
            assert (own.stop_reason, own.content[0].text, own.content[1].input) == (
                "tool_use",
                "Let me look:",
                {"zone": "UTC"},
            )
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "noon"}]}
    messages.create(
        **request
        | {"messages": [*request["messages"], {"role": "assistant", "content": reply.content}, result]}
    )
    sent = backends.prompts[-1]
    assert (sent["temperature"], sent["top_k"], sent["stop"], sent["tool_choice"]) == (
        0.3,
        5,
        ["x"],
        "required",
    )
    assert sent["tools"][0]["function"]["parameters"] == SCHEMA
    assert sent["messages"][0]["content"].startswith("Be brief.")
    assert sent["messages"][-2]["tool_calls"] == [CALL]
    assert sent["messages"][-1] == {"role": "tool", "tool_call_id": "c1", "content": "noon"}


def test_json_is_left_as_it_is(writing, backends):
    backends.says('{"days": [25]}')
    reply = open_ai(writing).chat.completions.create(**asking(response_format={"type": "json_object"}))
    assert json.loads(reply.choices[0].message.content) == {"days": [25]}
    assert "not checked" in reply.warnings[0]
    backends.status = 500
    with pytest.raises(openai.APIStatusError, match="The LLM failed"):
        open_ai(writing).chat.completions.create(**asking(response_format={"type": "json_object"}))


@pytest.mark.parametrize("fault", [BREAK, FAIL], ids=["broken", "error"])
def test_an_llm_that_fails_in_mid_stream(writing, backends, fault):
    backends.says("Employees ", fault)
    text, chunks = streamed(writing, **asking())
    assert text == QUOTED_LEAVE
    assert "only quotes" in chunks[-1].warnings[0]
    backends.says(f"{CARRY} [3] And then ", fault)
    text, chunks = streamed(writing, **asking())
    assert (text, chunks[-1].choices[0].finish_reason) == (f"{CARRY} [3]\n\n{QUOTED_LEAVE}", "stop")
    assert "broke off" in chunks[-1].warnings[0]
    with pytest.raises(openai.APIError, match="The LLM failed"):
        streamed(writing, **asking(model="assistant"))
    with pytest.raises(anthropic.APIError, match="The LLM failed"):
        list(anthropic_client(writing).messages.create(**asking(model="assistant"), stream=True))


@pytest.mark.parametrize("sdk", [openai, anthropic])
def test_errors(writing, backends, sdk):
    def create(server=writing, **request):
        return (
            open_ai(server).chat.completions if sdk is openai else anthropic_client(server).messages
        ).create(**request)

    with pytest.raises(sdk.AuthenticationError):
        create(writing.but(key="wrong"), **asking())
    with pytest.raises(sdk.NotFoundError, match="'gpt' is no data store"):
        create(**asking(model="gpt"), stream=True)
    with pytest.raises(sdk.BadRequestError, match="web_search"):
        create(**asking(web="yes"))
    with pytest.raises(sdk.BadRequestError, match=r"messages\.0\.content"):
        create(**asking(7))
    limited = writing.with_key("search", rate=1)
    create(limited, **asking())
    with pytest.raises(sdk.RateLimitError):
        create(limited, **asking())
    backends.status = 500
    with pytest.raises(sdk.APIStatusError, match=r"503.*The LLM failed"):
        create(**asking(model="assistant"), stream=True)


def test_messages_need_no_max_tokens(writing, backends):
    backends.says(f"{LEAVE} [1]")
    reply = anthropic_client(writing).messages.create(**asking(max_tokens=anthropic.omit), timeout=60)
    assert reply.content[0].text == f"{LEAVE} [1]"
    assert "max_tokens" not in backends.prompts[-1]


def test_counting_tokens_asks_nobody(writing, quoting, backends):
    def count(**fields):
        request = asking(web=True, **fields)
        del request["max_tokens"]
        return anthropic_client(writing).messages.count_tokens(**request).input_tokens

    tools = [{"name": "clock", "input_schema": SCHEMA}]
    assert count() < count(system="Be brief.") < count(system="Be brief.", tools=tools)
    assert (
        count() == anthropic_client(quoting).messages.create(**asking(model="assistant")).usage.input_tokens
    )
    assert (backends.prompts, backends.searches) == ([], [])
    with pytest.raises(anthropic.NotFoundError, match="'gpt' is no data store"):
        count(model="gpt")


def test_models(quoting):
    for client in open_ai(quoting), anthropic_client(quoting):
        assert {"policies", "assistant"} <= {model.id for model in client.models.list()}
        assert client.models.retrieve("policies").display_name == "Policies"

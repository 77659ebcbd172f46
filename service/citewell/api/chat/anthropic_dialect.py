"""/v1/messages. The LLM speaks OpenAI's dialect, so messages and tools are translated both ways."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveInt, StrictBool

from citewell.answers.generate.protocol import ToolCall
from citewell.api.chat.transcript import Json, Transcript
from citewell.app.conversation.chat import Chat
from citewell.app.installation import Warn
from citewell_indexer.errors import UnavailableError

_REASONS = {"length": "max_tokens", "tool_calls": "tool_use", "content_filter": "refusal"}


class _Text(BaseModel):
    type: Literal["text"]
    text: str


class _Picture(BaseModel):
    url: str = ""
    media_type: str = ""
    data: str = ""


class _Image(BaseModel):
    type: Literal["image"]
    source: _Picture


class _ToolUse(BaseModel):
    type: Literal["tool_use"]
    id: str
    name: str
    input: Json


class _ToolResult(BaseModel):
    type: Literal["tool_result"]
    tool_use_id: str
    content: str | list[_Text] = ""
    is_error: bool | None = False


class _Thinking(BaseModel):
    type: Literal["thinking", "redacted_thinking"]


class _Message(BaseModel):
    role: Literal["user", "assistant"]
    content: (
        str
        | list[Annotated[_Text | _Image | _ToolUse | _ToolResult | _Thinking, Field(discriminator="type")]]
    )


class _Tool(BaseModel):
    name: str = ""
    description: str | None = ""
    input_schema: Json | None = None  # A built-in tool has none.


class _ToolChoice(BaseModel):
    type: Literal["auto", "any", "tool", "none"]
    name: str = ""
    disable_parallel_tool_use: bool | None = False


class _Metadata(BaseModel):
    user_id: str | None = None


class Request(BaseModel, extra="allow"):
    model: str
    messages: list[_Message] = Field(min_length=1)
    max_tokens: PositiveInt | None = None
    system: str | list[_Text] | None = None
    stream: bool | None = False
    web_search: StrictBool | None = False
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    stop_sequences: list[str] | None = None
    tools: list[_Tool] | None = None
    tool_choice: _ToolChoice | None = None
    metadata: _Metadata | None = None

    @property
    def user_id(self) -> str:
        return (self.metadata.user_id if self.metadata else None) or ""

    def chat(self, warn: Warn) -> Chat:
        if unused := sorted(key for key, value in (self.model_extra or {}).items() if value is not None):
            warn(f"These are not supported, and were ignored: {', '.join(unused)}.")
        options = self.model_dump(include={"max_tokens", "temperature", "top_p", "top_k"}, exclude_none=True)
        options |= ({"stop": self.stop_sequences} if self.stop_sequences else {}) | self._tools(warn)
        messages = [{"role": "system", "content": _joined(self.system)}] if self.system else []
        messages += [own for message in self.messages for own in _translated(message)]
        return Chat(self.model, messages, options, bool(self.web_search), bool(self.stream))

    def whole(self, reply: Transcript) -> Json:
        texts = [{"type": "text", "text": reply.text}] if reply.text or not reply.tool_calls else []
        content = [*texts, *map(_tool_use, reply.tool_calls)]
        return _head(reply) | {"content": content} | _stop(reply) | reply.extras()

    def events(self, reply: Transcript) -> Iterator[str]:
        def event(kind: str, **fields: Any) -> str:
            return self.event({"type": kind, **fields})

        yield event("message_start", message=_head(reply))
        blocks = 0
        for piece in reply.pieces():
            if not blocks:
                yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
            blocks = 1
            yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
        if blocks:
            yield event("content_block_stop", index=0)
        for index, block in enumerate(map(_tool_use, reply.tool_calls), blocks):
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            yield event("content_block_start", index=index, content_block=block | {"input": {}})
            yield event("content_block_delta", index=index, delta=delta)
            yield event("content_block_stop", index=index)
        yield event("message_delta", delta=_stop(reply), usage=_head(reply)["usage"], **reply.extras())
        yield event("message_stop")

    @staticmethod
    def event(data: Json) -> str:
        return f"event: {data['type']}\ndata: {json.dumps(data)}\n\n"

    def _tools(self, warn: Warn) -> Json:
        functions = [
            {"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema}
            for tool in self.tools or ()
            if tool.input_schema is not None
        ]
        if len(functions) < len(self.tools or ()):
            warn("Built-in tools were ignored. To search the web, set web_search to true.")
        if not functions:
            return {}
        options: Json = {"tools": [{"type": "function", "function": function} for function in functions]}
        if choice := self.tool_choice:
            named = {"type": "function", "function": {"name": choice.name}}
            options["tool_choice"] = {"any": "required", "tool": named}.get(choice.type, choice.type)
            options |= {"parallel_tool_calls": False} if choice.disable_parallel_tool_use else {}
        return options


def _translated(message: _Message) -> Iterator[Json]:
    """A tool's result gets a message of its own, so that it never passes for the user's words."""
    blocks = (
        [_Text(type="text", text=message.content)] if isinstance(message.content, str) else message.content
    )
    parts: list[Json] = []
    calls = []
    for block in blocks:
        match block:
            case _Text():
                parts.append(block.model_dump())
            case _Image(source=source):
                url = source.url or f"data:{source.media_type};base64,{source.data}"
                parts.append({"type": "image_url", "image_url": {"url": url}})
            case _ToolUse():
                function = {"name": block.name, "arguments": json.dumps(block.input, ensure_ascii=False)}
                calls.append({"id": block.id, "type": "function", "function": function})
            case _ToolResult():
                text = "Error: " * bool(block.is_error) + _joined(block.content)
                yield {"role": "tool", "tool_call_id": block.tool_use_id, "content": text}
    if parts or calls:
        content = (
            "\n".join(part["text"] for part in parts) if all("text" in part for part in parts) else parts
        )
        yield {"role": message.role, "content": content} | ({"tool_calls": calls} if calls else {})


def _joined(content: str | list[_Text]) -> str:
    return content if isinstance(content, str) else "\n".join(block.text for block in content)


def _head(reply: Transcript) -> Json:
    return {
        "id": f"msg_{reply.id}",
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": dict(zip(("input_tokens", "output_tokens"), reply.tokens, strict=True)),
    }


def _stop(reply: Transcript) -> Json:
    return {"stop_reason": _REASONS.get(reply.reason, "end_turn"), "stop_sequence": None}


def _tool_use(call: ToolCall) -> Json:
    try:
        return {"type": "tool_use", "id": call.id, "name": call.name, "input": {**json.loads(call.arguments)}}
    except (ValueError, TypeError) as error:
        raise UnavailableError(
            "The LLM's tool call is no JSON object. Try again, or raise max_tokens."
        ).for_everyone() from error

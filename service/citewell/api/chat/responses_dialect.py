"""/v1/responses. Its items are translated to chat messages, and no response is stored."""

import json
import time
from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, PositiveInt, PrivateAttr, StrictBool

from citewell.api.chat.transcript import Json, Transcript
from citewell.app.conversation.chat import Chat
from citewell.app.installation import Warn
from citewell_indexer.errors import InvalidArgumentError

_CUT_SHORT = {"length": "max_output_tokens", "content_filter": "content_filter"}


class _Text(BaseModel):
    type: Literal["input_text", "output_text"]
    text: str


class _Image(BaseModel):
    type: Literal["input_image"]
    image_url: str


class _Message(BaseModel):
    type: Literal["message"]
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[Annotated[_Text | _Image, Field(discriminator="type")]]


class _Call(BaseModel):
    type: Literal["function_call"]
    call_id: str
    name: str
    arguments: str


class _Result(BaseModel):
    type: Literal["function_call_output"]
    call_id: str
    output: str | list[_Text]


class _Reasoning(BaseModel):
    type: Literal["reasoning"]


def _typed(item: object) -> object:
    """A message may leave out its type."""
    return {"type": "message"} | item if isinstance(item, dict) else item


_Item = Annotated[
    _Message | _Call | _Result | _Reasoning, Field(discriminator="type"), BeforeValidator(_typed)
]


class _Typed(BaseModel, extra="allow"):
    type: str

    def nested(self) -> Json:
        """As chat completions have it: the fields go under the type's name."""
        fields = self.model_dump(exclude={"type"}, exclude_none=True)
        return {"type": self.type} | ({self.type: fields} if fields else {})


class _TextOptions(BaseModel):
    format: _Typed | None = None


class _ReasoningOptions(BaseModel):
    effort: str | None = None


class Request(BaseModel, extra="allow"):
    model: str
    input: str | list[_Item]
    instructions: str | None = None
    stream: bool | None = False
    web_search: StrictBool | None = False
    max_output_tokens: PositiveInt | None = None
    temperature: float | None = None
    top_p: float | None = None
    text: _TextOptions | None = None
    reasoning: _ReasoningOptions | None = None
    tools: list[_Typed] | None = None
    tool_choice: Literal["auto", "none", "required"] | _Typed | None = None
    parallel_tool_calls: bool | None = None
    metadata: dict[str, str] | None = None
    store: bool | None = None
    previous_response_id: str | None = None
    conversation: str | Json | None = None
    user: str | None = None
    safety_identifier: str | None = None  # It succeeds `user`.
    _created: int = PrivateAttr(default_factory=lambda: int(time.time()))
    _numbers: Iterator[int] = PrivateAttr(default_factory=count)

    @property
    def user_id(self) -> str:
        return self.user or self.safety_identifier or ""

    def chat(self, warn: Warn) -> Chat:
        if self.previous_response_id or self.conversation:
            raise InvalidArgumentError(
                "Responses are not stored, so previous_response_id and conversation cannot be used. "
                "Send the earlier turns in input."
            )
        unused = [key for key, value in (self.model_extra or {}).items() if value is not None]
        if unused := unused + ["store"] * bool(self.store):
            warn(f"These are not supported, and were ignored: {', '.join(sorted(unused))}.")
        shape = self.text.format if self.text else None
        options = {
            "max_tokens": self.max_output_tokens,
            "temperature": self.temperature,
            "top_p": self.top_p,
            "reasoning_effort": self.reasoning.effort if self.reasoning else None,
            "response_format": shape.nested() if shape and shape.type != "text" else None,
        } | self._tools(warn)
        messages = [{"role": "system", "content": self.instructions}] if self.instructions else []
        messages += (
            [{"role": "user", "content": self.input}]
            if isinstance(self.input, str)
            else _translated(self.input)
        )
        given = {key: own for key, own in options.items() if own is not None}
        return Chat(self.model, messages, given, bool(self.web_search), bool(self.stream))

    def whole(self, reply: Transcript) -> Json:
        read, written = reply.tokens
        cause = _CUT_SHORT.get(reply.reason)
        messages = [_message(reply)] if reply.text or not reply.tool_calls else []
        end = {
            "status": _status(reply),
            "incomplete_details": {"reason": cause} if cause else None,
            "output": [*messages, *_calls(reply)],
            "usage": {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": read + written,
            },
        }
        return self._head(reply) | end | reply.extras()

    def events(self, reply: Transcript) -> Iterator[str]:
        def event(kind: str, **fields: Any) -> str:
            return self.event({"type": f"response.{kind}", **fields})

        def opening() -> Iterator[str]:
            yield event("output_item.added", output_index=0, item=_empty_message(reply))
            yield event("content_part.added", **place, part=_part("", []))

        yield event("created", response=self._head(reply))
        yield event("in_progress", response=self._head(reply))
        place = {"item_id": _empty_message(reply)["id"], "output_index": 0, "content_index": 0}
        is_open = False
        for piece in reply.pieces():
            if not is_open:
                yield from opening()
            is_open = True
            yield event("output_text.delta", **place, delta=piece, logprobs=[])
        response = self.whole(reply)
        for index, item in enumerate(response["output"]):
            if item["type"] == "message":
                if not is_open:
                    yield from opening()
                (part,) = item["content"]
                for at, own in enumerate(part["annotations"]):
                    yield event("output_text.annotation.added", **place, annotation_index=at, annotation=own)
                yield event("output_text.done", **place, text=part["text"], logprobs=[])
                yield event("content_part.done", **place, part=part)
            else:
                call, arguments = {"item_id": item["id"], "output_index": index}, item["arguments"]
                begun = item | {"arguments": "", "status": "in_progress"}
                yield event("output_item.added", output_index=index, item=begun)
                yield event("function_call_arguments.delta", **call, delta=arguments)
                yield event("function_call_arguments.done", **call, name=item["name"], arguments=arguments)
            yield event("output_item.done", output_index=index, item=item)
        yield event(response["status"], response=response)

    def event(self, data: Json) -> str:
        # An error's fields are documented at the top, and the SDK raises for those under "error".
        data = data.get("error", {}) | data | {"sequence_number": next(self._numbers)}
        return f"event: {data['type']}\ndata: {json.dumps(data)}\n\n"

    def _tools(self, warn: Warn) -> Json:
        functions = [tool.nested() for tool in self.tools or () if tool.type == "function"]
        if len(functions) < len(self.tools or ()):
            warn("Built-in tools were ignored. To search the web, set web_search to true.")
        if not functions:
            return {}
        choice: str | Json | None
        if isinstance(self.tool_choice, _Typed):
            choice = self.tool_choice.nested() if self.tool_choice.type == "function" else None
        else:
            choice = self.tool_choice
        return {"tools": functions, "tool_choice": choice, "parallel_tool_calls": self.parallel_tool_calls}

    def _head(self, reply: Transcript) -> Json:
        echoed = self.model_dump(
            include={"instructions", "max_output_tokens", "temperature", "top_p", "metadata", "tool_choice"}
        )
        return echoed | {
            "id": f"resp_{reply.id}",
            "object": "response",
            "created_at": self._created,
            "model": reply.model,
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "usage": None,
            "store": False,
            "tools": [tool.model_dump() for tool in self.tools or ()],
            "tool_choice": echoed["tool_choice"] or "auto",
            "parallel_tool_calls": self.parallel_tool_calls is not False,
        }


def _translated(items: list[_Item]) -> list[Json]:
    messages: list[Json] = []
    for item in items:
        match item:
            case _Message():
                role = item.role.replace("developer", "system")
                messages.append({"role": role, "content": _content(item.content)})
            case _Call():
                # The calls of one turn are items of their own here, and one message there.
                if not messages or messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                function = {"name": item.name, "arguments": item.arguments}
                call = {"id": item.call_id, "type": "function", "function": function}
                messages[-1].setdefault("tool_calls", []).append(call)
            case _Result(output=output):
                text = output if isinstance(output, str) else "\n".join(part.text for part in output)
                messages.append({"role": "tool", "tool_call_id": item.call_id, "content": text})
    return messages


def _content(content: str | list[_Text | _Image]) -> str | list[Json]:
    if isinstance(content, str):
        return content
    parts: list[Json] = [
        {"type": "text", "text": part.text}
        if isinstance(part, _Text)
        else {"type": "image_url", "image_url": {"url": part.image_url}}
        for part in content
    ]
    return "\n".join(part["text"] for part in parts) if all("text" in part for part in parts) else parts


def _status(reply: Transcript) -> str:
    return "incomplete" if reply.reason in _CUT_SHORT else "completed"


def _part(text: str, annotations: list[Json]) -> Json:
    return {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}


def _empty_message(reply: Transcript) -> Json:
    begun: Json = {"status": "in_progress", "content": []}
    return {"id": f"msg_{reply.id}", "type": "message", "role": "assistant"} | begun


def _message(reply: Transcript) -> Json:
    annotations = [{"type": "url_citation", **own} for own in reply.url_citations()]
    return _empty_message(reply) | {"status": _status(reply), "content": [_part(reply.text, annotations)]}


def _calls(reply: Transcript) -> list[Json]:
    return [
        {
            "id": f"fc_{reply.id}_{at}",
            "type": "function_call",
            "status": _status(reply),
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }
        for at, call in enumerate(reply.tool_calls)
    ]

"""A turn of a chat, in whichever dialect it came."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from citewell.access.callers import Caller
from citewell.answers.generate.context import fit
from citewell.answers.generate.prompts import sources_text, text_of
from citewell.answers.generate.protocol import CompletionInfo, Message
from citewell.answers.generate.stream import split
from citewell.answers.intents import Intent, rules
from citewell.answers.questions import is_question
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.citations import Claim, marked_text
from citewell.answers.summary.selection import Skipped, choose_sources
from citewell.answers.summary.sources import Source
from citewell.app.admin.engines import target_named, target_names
from citewell.app.conversation.errands import plain_reply_to_errand
from citewell.app.conversation.web_search import web_sources
from citewell.app.events.recording import record_search
from citewell.app.installation import Installation, Warn
from citewell.app.query.rewriting import question_of
from citewell.app.query.search import MAX_QUERY_LENGTH, SearchParams, find
from citewell.app.query.summary import Claims, GenerationRequest, llm_model, quote, token_counter, write
from citewell.traffic.causes import message_for_caller
from citewell.traffic.trace import fall_back
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import InvalidArgumentError, NotFoundError, UnavailableError, quoted
from citewell_indexer.models.tokens import CountTokens

NO_STORE = "assistant"
_SPEC = SummarySpec()
_MAX_MESSAGES = 10_000
_NOT_FOUND = "Nothing was found that answers this. Try other words."
_SMALL_TALK = "I am here whenever you have a question. I answer from sources, and cite them."
_LONGEST_GREETING = 200
_NO_LLM = (
    "There is no LLM here, so an answer needs sources. Name a data store as the model, or search the web."
)


@dataclass(frozen=True)
class Chat:
    model: str
    messages: Sequence[Message]
    options: Mapping[str, Any]  # For the LLM, in OpenAI's terms.
    web_search: bool
    streams: bool


@dataclass(frozen=True)
class Reply:
    sources: Sequence[Source]  # Those from the web first.
    claims: Claims
    completion: CompletionInfo  # Whole once the claims are.
    prompt_tokens: int  # Our own count, for when the LLM gives none.


def list_models(installation: Installation) -> dict[str, str]:
    """The display name of each."""
    return target_names(installation) | {NO_STORE: "No data store"}


def chat(installation: Installation, caller: Caller, request: Chat, warn: Warn) -> Reply:
    """Returns when the searches are done."""
    _check_length(request)
    # The question of a long message, such as one with a pasted text, is most often at its end.
    asked = [text_of(own)[-MAX_QUERY_LENGTH:] for own in request.messages if own["role"] == "user"]
    if not asked:
        raise InvalidArgumentError("The request has no user message. Add the question as one.")
    target = _target(installation, request.model)
    errand, is_small_talk = plain_reply_to_errand(request.messages), _is_small_talk(request.messages)
    if errand is not None:  # It holds earlier answers, which must not go out to the web.
        target, request = None, replace(request, web_search=False)
    searched = None if is_small_talk else target
    searches = bool(asked[-1].strip() and (searched or request.web_search))
    question = question_of(installation, asked if searches else asked[-1:], "", warn)
    generation = GenerationRequest(
        request.messages, options=request.options, streams=request.streams, is_chat=True
    )
    count, completion, found = token_counter(installation), CompletionInfo(), None
    if searched and searches:
        search = SearchParams(
            searched,
            asked[-1],
            ContentSpec(summary=_SPEC),
            caller,
            limit=_SPEC.result_count,
            takes_pinned=generation.takes_a_quote,
        )
        found = find(installation, search, warn, question)
        if request.messages[-1]["role"] == "user":  # After a tool's result, the question is an old one.
            record_search(installation, replace(search, earlier=asked[:-1]), found)
    if found and found.pinned:
        pinned = _counted(installation, (claim for claim in found.pinned.claims), completion)
        return Reply(found.pinned.sources, pinned, completion, _own_tokens(request, count))
    sources = web_sources(installation, caller, asked, question, warn) if request.web_search else []
    sources += found.sources if found else []
    excerpts = fit(sources, installation.settings.llm_source_tokens, count)
    tokens = count(sources_text(excerpts)) + _own_tokens(request, count)
    nothing = _SMALL_TALK if is_small_talk else _NOT_FOUND
    if model := llm_model(installation, "", warn):
        chosen = choose_sources(sources, _SPEC)
        if is_small_talk and target and not sources and generation.takes_a_quote:
            claims = _or_else(
                _greeting(installation, model, generation, completion, warn), nothing, completion
            )
        elif sources or target:  # With nothing found, the LLM may still call a tool.
            usable = [] if isinstance(chosen, Skipped) else chosen
            claims = _or_else(write(installation, generation, usable, completion, warn), nothing, completion)
        else:
            claims = _unsourced(
                installation,
                model,
                generation,
                completion,
                strips=request.web_search and not generation.wants_json,
            )
    else:
        nothing = errand or (nothing if target or request.web_search or is_small_talk else _NO_LLM)
        claims = _quoted(
            installation, generation, [] if is_small_talk else sources, nothing, completion, warn
        )
    return Reply(sources, _counted(installation, claims, completion), completion, tokens)


def count_tokens(installation: Installation, request: Chat) -> int:
    """Of what the caller sent. Nothing is searched, so the sources are left out."""
    _check_length(request)
    _target(installation, request.model)
    return _own_tokens(request, token_counter(installation))


def _check_length(request: Chat) -> None:
    if len(request.messages) > _MAX_MESSAGES:
        raise InvalidArgumentError(f"messages has more than {_MAX_MESSAGES:,} entries. Leave out the oldest.")


def _is_small_talk(messages: Sequence[Message]) -> bool:
    """After "Shall I look that up?", "ok" is a request."""
    *earlier, last = messages
    if earlier and earlier[-1]["role"] == "assistant" and is_question(text_of(earlier[-1]).rstrip()):
        return False
    text = text_of(last) if last["role"] == "user" else ""
    return len(text) <= _LONGEST_GREETING and Intent.CHIT_CHAT in rules.classify(text)


def _own_tokens(request: Chat, count: CountTokens) -> int:
    tools = [request.options.get("tools"), *(message.get("tool_calls") for message in request.messages)]
    in_tools = sum(count(json.dumps(own, ensure_ascii=False)) for own in tools if own)
    return in_tools + sum(count(text_of(message)) + 4 for message in request.messages)


def _target(installation: Installation, model: str) -> Target | None:
    if model == NO_STORE:
        return None
    if target := target_named(installation, model):
        return target
    raise NotFoundError(f"The model {quoted(model)} is no data store or engine. /v1/models lists them.")


def _unsourced(
    installation: Installation,
    model: str,
    generation: GenerationRequest,
    completion: CompletionInfo,
    *,
    strips: bool,
) -> Claims:
    """The text passes as it is, unless its reader would take a bracketed number for a web result."""
    chunks = installation.llm.write(
        model, generation.conversation, generation.options, completion, stream=generation.streams
    )
    with closing(chunks):
        if strips:
            yield from (Claim(own.text, (), own.before, own.after) for own in split(chunks, "en"))
        else:
            yield from map(Claim, chunks)


def _greeting(
    installation: Installation,
    model: str,
    generation: GenerationRequest,
    completion: CompletionInfo,
    warn: Warn,
) -> Claims:
    """Told to answer from sources and given none, an LLM would apologise for that."""
    if installation.settings.unsupported_sentences == "remove":
        return
    try:
        yield from _unsourced(installation, model, generation, completion, strips=True)
    except (UnavailableError, InvalidArgumentError) as error:
        fall_back("llm", warn, message_for_caller(error))
        vars(completion).update(vars(CompletionInfo()))


def _or_else(claims: Claims, nothing: str, completion: CompletionInfo) -> Claims:
    said = False
    with closing(claims):
        for claim in claims:
            said = True
            yield claim
    if not (said or completion.tool_calls):
        yield Claim(nothing)


def _quoted(
    installation: Installation,
    generation: GenerationRequest,
    sources: Sequence[Source],
    nothing: str,
    completion: CompletionInfo,
    warn: Warn,
) -> Claims:
    limit = generation.options.get("max_tokens") or generation.options.get("max_completion_tokens")
    if unused := sorted(generation.options.keys() - {"max_tokens", "max_completion_tokens"}):
        warn(f"With no LLM configured, these were ignored: {', '.join(unused)}.")
    claims = quote(generation, sources, warn) or [Claim(nothing)]
    count = token_counter(installation)
    for at, claim in enumerate(claims):
        if at and limit and count(marked_text(claims[: at + 1])) > limit:  # A quote is never cut short.
            completion.reason = "length"
            return
        yield claim


def _counted(installation: Installation, claims: Claims, completion: CompletionInfo) -> Claims:
    texts = []
    with closing(claims):
        for claim in claims:
            texts.append(claim.marked)
            yield claim
    if completion.output_tokens is None:
        texts += [call.name + call.arguments for call in completion.tool_calls.values()]
        completion.output_tokens = token_counter(installation)("".join(texts))

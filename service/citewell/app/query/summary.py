"""Has an answer written: by the LLM, with its citations checked, or else by quoting."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from citewell.answers.generate.context import fit
from citewell.answers.generate.endings import Ending
from citewell.answers.generate.prompts import with_sources
from citewell.answers.generate.protocol import CompletionInfo, Message
from citewell.answers.spec import SummarySpec
from citewell.answers.summary import extractive
from citewell.answers.summary.citations import Claim
from citewell.answers.summary.sources import Source
from citewell.app.installation import Installation, Warn
from citewell.app.query.models import judge
from citewell.traffic.causes import message_for_caller, with_remedy
from citewell.traffic.trace import fall_back, stage
from citewell_indexer.errors import InvalidArgumentError, UnavailableError, quoted
from citewell_indexer.models.tokens import CountTokens

Claims = Generator[Claim, None, None]
_MAX_PREAMBLE, _MAX_TAG = 20_000, 35
_SUMMARY_OPTIONS = {"temperature": 0}
_CORRECTED = "The LLM wrote something that a source contradicts. The source's own words are in its place."
_REMOVED = "The LLM wrote something that was found in no source, and it was removed."
_NAMED = 200  # Characters of a sentence, in a warning.
_NOTHING_KEPT = "The answer only quotes its sources, since the LLM wrote nothing that could be kept."


@dataclass(frozen=True)
class GenerationRequest:
    """What a writer is asked for."""

    conversation: Sequence[Message]  # Its last user message is the question.
    language_code: str = ""
    version: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)  # They are passed on to the LLM.
    streams: bool = False
    shows_nearest: bool = True  # Whether a passage that does not answer may be quoted, as such.
    is_chat: bool = False  # Whether a reply may well need no source, such as a greeting.

    @property
    def wants_json(self) -> bool:
        return bool(self.options.get("response_format", {}).get("type", "text") != "text")

    @property
    def takes_a_quote(self) -> bool:
        """A program that expects JSON or a tool call is better served by an error."""
        return not self.wants_json and self.options.get("tool_choice", "auto") in ("auto", "none")


def generation_request(
    question: str, spec: SummarySpec, history: Sequence[Message] = ()
) -> GenerationRequest:
    if len(spec.preamble) > _MAX_PREAMBLE or len(spec.language_code) > _MAX_TAG:
        raise InvalidArgumentError(
            f"Keep the preamble to {_MAX_PREAMBLE:,} characters, and the language to a tag such as de-CH."
        )
    system = [{"role": "system", "content": spec.preamble}] if spec.preamble else []
    conversation = [*system, *history, {"role": "user", "content": question}]
    return GenerationRequest(
        conversation,
        spec.language_code,
        spec.model_version,
        _SUMMARY_OPTIONS,
        shows_nearest=not spec.ignore_low_relevant_content,
    )


def llm_model(installation: Installation, version: str, warn: Warn) -> str:
    """Empty for the extractive writer. A caller can choose only among the models that the operator named."""
    settings = installation.settings
    if not settings.llm_model or version == "extractive":
        return ""
    models = dict.fromkeys(("", "stable", settings.llm_model), settings.llm_model)
    models |= dict(entry.split("=", 1) for entry in settings.llm_versions)
    if model := models.get(version or "stable") or models.get(version.partition("/answer_gen/")[0]):
        return model
    warn(
        with_remedy(
            f"The model version {quoted(version)} is not offered, so the stable one wrote.",
            "Add it to CITEWELL_LLM_VERSIONS.",
        )
    )
    return models["stable"]


def write(
    installation: Installation,
    generation: GenerationRequest,
    sources: Sequence[Source],
    completion: CompletionInfo,
    warn: Warn,
) -> Claims:
    """A failure of the LLM is raised only if a quote will not do."""
    if model := llm_model(installation, generation.version, warn):
        is_answered = any(source.answers for source in sources) or not (sources and generation.takes_a_quote)
        try:
            claims = _by_llm(installation, model, generation, sources, completion, warn)
            first = first_claims(generation, claims) if is_answered else list(claims)
        except (UnavailableError, InvalidArgumentError) as error:
            if not generation.takes_a_quote:
                raise
            fall_back("llm", warn, f"The answer only quotes its sources. {message_for_caller(error)}")
        else:
            if generation.is_chat and completion.ignored:
                warn(f"The LLM does not take these, so they were ignored: {', '.join(completion.ignored)}.")
            if not is_answered and _cites(first):
                # The verdict is the same whoever writes.
                first = [
                    Claim(extractive.NO_ANSWER),
                    replace(first[0], before="\n\n" + first[0].before),
                    *first[1:],
                ]
            if completion.tool_calls or (first and (is_answered or generation.is_chat or _cites(first))):
                with closing(claims):
                    yield from first
                    yield from _or_quotes(claims, generation, sources, completion, warn)
                return
            if is_answered:
                fall_back("llm", warn, _NOTHING_KEPT)
        vars(completion).update(vars(CompletionInfo()))
    yield from quote(generation, sources, warn)


def first_claims(generation: GenerationRequest, claims: Claims) -> list[Claim]:
    """Those to have in hand before anything is sent: one of a stream, or else all."""
    return list(islice(claims, 1 if generation.streams else None))


def quote(generation: GenerationRequest, sources: Sequence[Source], warn: Warn) -> list[Claim]:
    with stage("quote"):
        claims = extractive.write(sources, generation.language_code, shows_nearest=generation.shows_nearest)
    if claims and any(message["role"] == "system" for message in generation.conversation):
        warn("The preamble or system prompt was not applied: the answer only quotes its sources.")
    if claims and generation.version not in ("", "stable", "extractive"):
        warn("model_spec.version was not applied: the answer only quotes its sources.")
    if claims and generation.language_code:
        cited = (sources[index].language for claim in claims for index in claim.references)
        kept = all(extractive.speaks(language, generation.language_code) for language in cited)
        warn(
            "language_code only prefers sources in that language: the answer quotes, and cannot translate."
            + ("" if kept else " This one quotes a source in another language.")
        )
    return claims


def token_counter(installation: Installation) -> CountTokens:
    return installation.tokenizer(installation.settings.tokenizer, lambda _: None)[1]


def _cites(claims: Iterable[Claim]) -> bool:
    return any(claim.supports for claim in claims)


def _or_quotes(
    rest: Claims,
    generation: GenerationRequest,
    sources: Sequence[Source],
    completion: CompletionInfo,
    warn: Warn,
) -> Iterator[Claim]:
    """What a stream has sent cannot be taken back, so the quotes follow it."""
    try:
        yield from rest
    except (UnavailableError, InvalidArgumentError) as error:
        if not (generation.takes_a_quote and (quotes := quote(generation, sources, warn))):
            raise
        fall_back(
            "llm",
            warn,
            f"The answer broke off, and the rest only quotes its sources. {message_for_caller(error)}",
        )
        vars(completion).update(vars(CompletionInfo()))
        yield replace(quotes[0], before="\n\n" + quotes[0].before)
        yield from quotes[1:]


def _by_llm(
    installation: Installation,
    model: str,
    generation: GenerationRequest,
    sources: Sequence[Source],
    completion: CompletionInfo,
    warn: Warn,
) -> Claims:
    # Its patterns take a tenth of a second to compile.
    from citewell.answers.generate.checking import checked_claims, without, without_repeats

    settings = installation.settings
    excerpts = fit(sources, settings.llm_source_tokens, token_counter(installation))
    messages = with_sources(generation.conversation, excerpts, generation.language_code)
    chunks = installation.llm.write(
        model, messages, generation.options, completion, stream=generation.streams
    )
    ending = Ending(completion)
    with closing(chunks):
        if generation.wants_json:
            fall_back("check", warn, "The reply is JSON, so its citations were not checked.")
            yield from map(Claim, ending.watch(chunks))
            return
        # What a tool has just told the LLM is in no source.
        follows_a_tool = generation.conversation[-1]["role"] == "tool"
        claims = checked_claims(
            ending.watch(chunks), excerpts, judge(installation, warn), follows_a_tool=follows_a_tool
        )
        removes = settings.unsupported_sentences == "remove" and not follows_a_tool
        claims = without_repeats(_reporting(ending.whole(claims), warn, removes=removes))
        yield from without(lambda claim: removes and claim.is_unsupported, claims)
    if completion.is_cut_short and not generation.is_chat:  # A chat's reply has a field that says so.
        cause = "its limit of tokens" if completion.reason == "length" else "its content filter"
        fall_back("llm", warn, f"The LLM was stopped by {cause}, so the answer may be incomplete.")


def _reporting(claims: Iterable[Claim], warn: Warn, *, removes: bool) -> Iterator[Claim]:
    for claim in claims:
        if claim.is_correction:
            warn(_CORRECTED)
        elif claim.is_unsupported:
            warn(_REMOVED if removes else f'No source was found for "{claim.text[:_NAMED]}"')
        if not all(support.checked for support in claim.supports):
            fall_back(
                "check",
                warn,
                "A citation is unchecked, since its sentence is in another language than its source.",
            )
        yield claim

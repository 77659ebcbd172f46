"""A reply as it has been written so far, and the parts of it that the dialects share."""

import secrets
from collections.abc import Iterator
from functools import cache
from typing import Any

from citewell.answers.generate.protocol import ToolCall
from citewell.answers.summary.citations import Claim, Support, marked_text, marker_spans
from citewell.api.call import Call
from citewell.api.links import link_url
from citewell.app.conversation.chat import Reply
from citewell.app.documents.originals import sign_link
from citewell_indexer.domain.documents import Document

Json = dict[str, Any]


class Transcript:
    def __init__(self, call: Call, model: str, reply: Reply) -> None:
        """Waits for the first sentence, so that a failure before it can still be a plain error."""
        self.model, self.id, self._call, self._reply = model, secrets.token_hex(12), call, reply
        self._first = next(reply.claims, None)
        self._claims: list[Claim] = []
        self._url = cache(self._make_url)

    def pieces(self) -> Iterator[str]:
        claim = self._first
        while claim:
            self._claims.append(claim)
            yield claim.marked
            claim = next(self._reply.claims, None)

    @property
    def text(self) -> str:
        return marked_text(self._claims)

    @property
    def reason(self) -> str:
        reason = self._reply.completion.reason
        return "tool_calls" if self.tool_calls and reason == "stop" else reason

    @property
    def tool_calls(self) -> list[ToolCall]:
        calls = self._reply.completion.tool_calls.items()
        return [
            ToolCall(own.id or f"call_{self.id}_{at}", own.name, own.arguments or "{}") for at, own in calls
        ]

    @property
    def tokens(self) -> tuple[int, int]:
        """In and out."""
        return (
            self._reply.completion.input_tokens or self._reply.prompt_tokens,
            self._reply.completion.output_tokens or 0,
        )

    def url_citations(self) -> list[Json]:
        return [
            {"start_index": start, "end_index": end, "url": self._url(at), "title": self._title(at)}
            for claim, (start, end) in marker_spans(self._claims)
            for at in claim.references
        ]

    def extras(self) -> Json:
        """The top-level fields that the dialects lack."""
        web = [at for at, source in enumerate(self._reply.sources) if source.is_external]
        supports = dict.fromkeys(support for claim in self._claims for support in claim.supports)
        optional = {
            "sources": [{"index": at + 1, "title": self._title(at), "url": self._url(at)} for at in web],
            "warnings": self._call.warnings,
        }
        return {"citations": list(map(self._citation, supports))} | {
            key: own for key, own in optional.items() if own
        }

    def _citation(self, support: Support) -> Json:
        document = self._reply.sources[support.reference].document
        author, date = (document.author, document.date) if isinstance(document, Document) else ("", "")
        return {
            "cited_text": support.text,
            "source_url": self._url(support.reference),
            "document_index": support.reference,
            "cited_text_heading": support.heading or None,
            "document_title": document.title or None,
            "document_author": author or None,
            "document_year": date[:4] or None,
            "document_reference": support.paragraph or None,
            "page": support.page,
            "checked": support.checked,
        }

    def _title(self, reference: int) -> str:
        document = self._reply.sources[reference].document
        return document.title or (document.id if isinstance(document, Document) else "")

    def _make_url(self, reference: int) -> str:
        document, call = self._reply.sources[reference].document, self._call
        if not isinstance(document, Document) or document.link.lower().startswith(("http://", "https://")):
            return document.link
        return link_url(call.http_url, document, sign_link(call.installation, call.caller, document))

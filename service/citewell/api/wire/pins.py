"""Reads and writes a PinnedAnswer."""

from citewell.api.wire.names import Name
from citewell.app.conversation.pins import Draft, DraftSource, PinStatus, Quote
from citewell_proto.v1.pinned_answer_service_pb2 import PinnedAnswer


def read_draft(message: PinnedAnswer) -> Draft:
    sources = [
        DraftSource(source.document_id, [Quote(quote.text, quote.start) for quote in source.quotes])
        for source in message.sources
    ]
    return Draft(message.questions, message.written_answer, sources, message.readers)


def pin_message(name: Name, status: PinStatus) -> PinnedAnswer:
    pin, draft = status.pin, status.draft
    message = PinnedAnswer(
        name=f"{name.store}/pinnedAnswers/{pin.id}",
        questions=pin.questions,
        written_answer=draft.answer,
        readers=draft.readers,
        answer=pin.answer,
        state=status.state.name,
        author=pin.author,
        update_time=pin.update_time,
    )
    for source, document in zip(pin.sources, status.documents, strict=True):
        cited = [PinnedAnswer.Quote(text=passage.text, start=passage.start) for passage in source.passages]
        message.sources.add(
            document_id=source.document_id,
            quotes=() if pin.is_written else cited,
            title=(document.title or document.id) if document else "",
            cited=cited,
        )
    return message

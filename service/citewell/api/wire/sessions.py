"""Session messages."""

from collections.abc import Sequence

from citewell.api.wire.names import Name
from citewell_indexer.store.sessions import Session, Turn
from citewell_proto.v1 import session_service_pb2 as pb
from citewell_proto.v1.answer_pb2 import Answer

WITHDRAWN = "This answer drew on a document that has since been changed, removed or closed to you. Ask again."


def query_id(session_name: str, turn: Turn) -> str:
    return f"{session_name}/questions/{turn.number}"


def session_message(
    owner: Name, session: Session, turns: Sequence[Turn], *, details: bool = False
) -> pb.Session:
    message = pb.Session(
        name=f"{owner.owner}/sessions/{session.id}",
        state="IN_PROGRESS",
        user_pseudo_id=session.label,
        start_time=session.create_time,
        end_time=session.update_time,
        display_name=session.display_name,
        is_pinned=session.pinned,
    )
    for turn in turns:
        entry = message.turns.add(query={"query_id": query_id(message.name, turn), "text": turn.question})
        if turn.answer is not None:
            entry.answer = f"{message.name}/answers/{turn.number}"
            if details:
                entry.detailed_answer.CopyFrom(stored_answer(entry.answer, turn))
    return message


def stored_answer(name: str, turn: Turn) -> Answer:
    if not turn.reply:
        return Answer(
            name=name,
            state="SUCCEEDED",
            answer_text=WITHDRAWN,
            answer_skipped_reasons=["NO_RELEVANT_CONTENT"],
        )
    answer = Answer.FromString(turn.reply)
    answer.name = name
    return answer

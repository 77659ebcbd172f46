"""Has the LLM turn a follow-up into a question that can be understood alone."""

from collections.abc import Sequence
from contextlib import closing

from citewell.answers.generate.prompts import rewriting_prompt
from citewell.answers.generate.protocol import CompletionInfo
from citewell.answers.questions import Question, content_words, in_conversation, is_question
from citewell.app.installation import Installation, Warn
from citewell.app.query.summary import llm_model
from citewell.traffic.causes import message_for_caller
from citewell.traffic.trace import fall_back
from citewell_indexer.errors import InvalidArgumentError, UnavailableError
from citewell_indexer.text.words import folded_words

_MOST_WORDS = 60


def question_of(installation: Installation, asked: Sequence[str], version: str, warn: Warn) -> Question:
    """The last of the user's questions: rewritten if there is an LLM, or else with its earlier turns."""
    question = in_conversation(asked)
    if not (question.earlier and (model := llm_model(installation, version, lambda _: None))):
        return question
    turns, completion = [turn.text for turn in reversed(question.earlier)], CompletionInfo()
    prompt, options = rewriting_prompt(turns, question.text), {"temperature": 0}
    try:
        with closing(installation.llm.write(model, prompt, options, completion, stream=False)) as chunks:
            text = "".join(chunks).strip().strip("\"'“”")
    except (UnavailableError, InvalidArgumentError) as error:
        fall_back(
            "llm",
            warn,
            f"The follow-up was searched for with its earlier turns, and not rewritten. "
            f"{message_for_caller(error)}",
        )
        return question
    is_whole = completion.reason == "stop" and "\n" not in text
    return Question(text) if is_whole and _is_rewriting(text, question.text, turns) else question


def _is_rewriting(text: str, last: str, earlier: Sequence[str]) -> bool:
    """A small model may answer the question, or repeat an earlier one."""
    written, new = folded_words(text), {*folded_words(" ".join(content_words(last)))}
    said = {*folded_words(" ".join([*earlier, last]))}
    keeps_to_it = 2 * sum(word in said for word in written) > len(written) and (not new or new & {*written})
    return (
        bool(keeps_to_it) and len(written) <= _MOST_WORDS and is_question(text) >= is_question(last.strip())
    )

"""Has the LLM turn a follow-up into a question that can be understood alone."""

from collections.abc import Sequence
from contextlib import closing

from citewell.answers.generate.checking import after_thinking
from citewell.answers.generate.prompts import rewriting_prompt
from citewell.answers.generate.protocol import CompletionInfo
from citewell.answers.questions import Question, in_conversation
from citewell.app.installation import Installation, Warn
from citewell.app.query.summary import llm_model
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
            text = "".join(after_thinking(chunks)).strip().strip("\"'“”")
    except (UnavailableError, InvalidArgumentError) as error:
        fall_back(
            "llm", warn, f"The follow-up was searched for with its earlier turns, and not rewritten. {error}"
        )
        return question
    # A small model may answer the question, or write another, in place of rewriting it.
    written, said = folded_words(text), {*folded_words(" ".join([*turns, question.text]))}
    is_faithful = 2 * sum(word in said for word in written) > len(written) and "[" not in text
    is_one_question = "\n" not in text and len(written) <= _MOST_WORDS and completion.reason == "stop"
    return Question(text) if is_faithful and is_one_question else question

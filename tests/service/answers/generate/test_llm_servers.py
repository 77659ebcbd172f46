"""The ways of the LLM servers that people run."""

from contextlib import closing

import pytest

from citewell.answers.generate.openai import Llm
from citewell.answers.generate.protocol import CompletionInfo
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.settings import Settings
from tests.helpers.harness import serving
from tests.helpers.policies import QUESTION, STORE, asking, llm_settings, open_ai, with_policies


@pytest.fixture
def llm(backends):
    """One that has learnt nothing yet."""
    with closing(Llm(Settings(**llm_settings(backends)))) as own:
        yield own


def chunks_of(llm, model="small", *, stream=False, completion=None, **options):
    messages = [{"role": "user", "content": "Hi"}]
    return llm.write(model, messages, options, completion or CompletionInfo(), stream=stream)


def test_a_reasoning_model_is_sent_only_the_options_that_it_takes(backends, tmp_path):
    backends.unsupported = "temperature", "max_tokens"
    backends.says("Employees get 25 days of leave. [1]")
    with serving(tmp_path, **llm_settings(backends)) as server:
        assert (
            with_policies(server).summary(STORE, QUESTION).summary_text == "Employees get 25 days of leave."
        )
        assert not server.warnings
        for _ in range(2):
            reply = open_ai(server).chat.completions.create(**asking(temperature=0.2))
    assert reply.warnings == ["The LLM does not take these, so they were ignored: temperature."]
    assert backends.prompts[-1]["max_completion_tokens"] == 200
    assert len(backends.prompts) == 3 + 2  # Each option is refused once.


def test_what_one_model_refuses_goes_to_another_and_a_format_is_never_dropped(llm, backends):
    backends.unsupported = "temperature", "response_format"
    assert list(chunks_of(llm, temperature=0)) == ["Hello."]
    with pytest.raises(InvalidArgumentError):
        list(chunks_of(llm, response_format={"type": "json_object"}))
    backends.unsupported = ()
    list(chunks_of(llm, "large", temperature=0))
    assert backends.prompts[-1]["temperature"] == 0

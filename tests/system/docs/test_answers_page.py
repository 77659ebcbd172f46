import pytest

from tests.helpers.doc_pages import code_blocks, filled_in
from tests.helpers.harness import EXAMPLES, index, serving


@pytest.mark.slow
def test_the_chat_example(tmp_path, capsys):
    (code,) = code_blocks("answers.md")["Chat"]
    with serving(tmp_path) as server:
        index(server.installation, "default", EXAMPLES)
        exec(filled_in(code, server.with_key("search").key, server.address, server.url), {})
    assert "25 days of paid annual leave each year. [1]" in (printed := capsys.readouterr().out)
    assert printed.endswith("/leave.pdf\n")

"""The example of docs/python-client.md prints what the page says, and the page names all that is public."""

import re
from dataclasses import fields, is_dataclass

from citewell import client
from citewell.app.admin.accounts import create_key
from citewell_indexer.store.accounts import Role
from tests.helpers.doc_pages import code_blocks, filled_in
from tests.helpers.harness import ROOT, serving


def test_the_example(tmp_path, monkeypatch, capsys):
    ((code, output),) = code_blocks("python-client.md").values()
    monkeypatch.chdir(ROOT)
    with serving(tmp_path) as served:
        exec(filled_in(code, create_key(served.installation, Role.ADMIN), served.address, served.url), {})
    assert capsys.readouterr().out == output


def test_every_method_and_field_is_documented():
    named = set(re.findall(r"`(\w+)", (ROOT / "docs/python-client.md").read_text(encoding="utf-8")))
    kinds = [getattr(client, name) for name in client.__all__]
    assert {field.name for kind in kinds if is_dataclass(kind) for field in fields(kind)} <= named
    assert {name for name in vars(client.Client) if not name.startswith("_")} <= named

"""Takes code blocks from the docs, so that what is tested is what is read."""

import re
from collections import defaultdict

from markdown_it import MarkdownIt

from tests.helpers.harness import ROOT


def code_blocks(page):
    """The blocks under each heading that has any."""
    blocks, heading = defaultdict(list), ""
    tokens = MarkdownIt().parse((ROOT / "docs" / page).read_text(encoding="utf-8"))
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[at + 1].content
        elif token.type == "fence":
            blocks[heading].append(token.content)
    return dict(blocks)


def filled_in(code, key, grpc_address, http_url):
    """With this server's key and ports."""
    values = {"KEY": key, "50051": grpc_address.rpartition(":")[2], "8080": http_url.rpartition(":")[2]}
    return re.sub(r"\b(KEY|50051|8080)\b", lambda match: values[match[0]], code)

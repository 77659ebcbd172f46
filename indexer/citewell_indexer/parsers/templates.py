"""Template tags in Markdown (Liquid, Jinja, Hugo). They are for a site generator, and no reader sees them."""

import re
from collections.abc import Sequence
from functools import partial

from markdown_it.token import Token

_OPEN, _CLOSE = "\ufdd0", "\ufdd1"  # Unicode keeps them for a program's own use.
_TAG = re.compile(
    r"\{%-?\s*raw\s*-?%\}(?P<raw>.{0,20000}?)\{%-?\s*endraw\s*-?%\}"
    r"|\{%-?\s*comment\s*-?%\}.{0,20000}?\{%-?\s*endcomment\s*-?%\}"
    r"|\{%(?:(?!\n\n|\{%).){0,2000}?%\}|\{\{(?:(?!\n\n|\{\{).){0,2000}?\}\}",
    re.DOTALL,
)
_STAND_IN = re.compile(rf"{_OPEN}(\d+){_CLOSE}")
# Such as {% channel "it-help" %}. Without its word, the sentence around it would have a hole.
_NAMES_A_THING = re.compile(r"""\{%-?\s*\w+\s+(["'])(?P<name>[\w #@+-]+|https?://\S+)\1\s*-?%\}""")


def hide_tags(text: str) -> tuple[str, list[str]]:
    """Puts one word in the place of each, since only Markdown's parser can tell which are in code."""
    tags: list[str] = []

    def hidden(tag: re.Match[str]) -> str:
        if tag["raw"] is not None:
            return tag["raw"]
        tags.append(tag[0])
        return f"{_OPEN}{len(tags) - 1}{_CLOSE}"

    return _TAG.sub(hidden, text.replace(_OPEN, "")), tags


def resolve_tags(tokens: Sequence[Token], tags: Sequence[str]) -> None:
    """Code gets its tags back."""

    def as_written(stand_in: re.Match[str]) -> str:
        return tags[int(stand_in[1])]

    def as_seen(alone: set[str], stand_in: re.Match[str]) -> str:
        named = _NAMES_A_THING.fullmatch(as_written(stand_in))
        return named["name"] if named and stand_in[0] not in alone else ""

    for block in tokens if tags else ():
        # A tag on a line of its own includes something, and stands for no word.
        alone = {line.strip() for line in block.content.split("\n")}
        for token in block.children or [block]:
            for part in token, *(token.children or ()):  # Those of an image are its description.
                is_code = part.type in ("code_inline", "code_block", "fence")
                part.content = _STAND_IN.sub(as_written if is_code else partial(as_seen, alone), part.content)

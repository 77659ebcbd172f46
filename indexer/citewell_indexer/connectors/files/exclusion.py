"""What --exclude leaves out under one root."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase, translate
from typing import NamedTuple
from urllib.parse import unquote

from citewell_indexer.connectors.files.roots import Root, uri_as_given
from citewell_indexer.parsers import mime_type_of
from citewell_indexer.uris import MEMBER, is_remote, local_path, uri_of


class Exclusion(NamedTuple):
    anywhere: re.Pattern[str]  # For a name, or a path below the root.
    from_root: re.Pattern[str]  # For such a path only.
    whole: bool  # Whether the root itself is left out.

    def matches(self, name: str, path: str) -> bool:
        return bool(self.anywhere.match(name) or self.anywhere.match(path) or self.from_root.match(path))

    def matches_member(self, archive: str, member: str) -> bool:
        """An archive counts as a folder. `archive` is its path below the root, or empty if it is the root."""
        steps = member.split("/")
        paths = ("/".join(steps[:end]) for end in range(1, len(steps) + 1))
        return any(
            self.anywhere.match(path) or self.matches(name, f"{archive}/{path}".lstrip("/"))
            for name, path in zip(steps, paths, strict=True)
        )


def exclusion_for(root: Root, patterns: Sequence[str]) -> Exclusion:
    patterns = [pattern.replace(MEMBER, "/") for pattern in patterns]
    anywhere = _any_of([pattern.removeprefix("./").strip("/") for pattern in patterns])
    rests = [rest for pattern in patterns for rest in _below(root, pattern)]
    name = _steps(root.uri)[-1]
    # A pattern such as tmp* is not meant for a folder that was asked for by name.
    is_named = root.name.rstrip("/") in (pattern.rstrip("/") for pattern in patterns)
    whole = "" in rests or is_named or bool(mime_type_of(name) and anywhere.match(name))
    return Exclusion(anywhere, _any_of(rests), whole)


def _below(root: Root, pattern: str) -> Iterator[str]:
    """What is left of a path that leads through the root, in each way that it can be read."""
    first, slash, rest = pattern.rstrip("/").partition("/")
    if not slash or "*" in first:
        return
    spellings = [_steps(root.uri), _steps(root.given)]
    if first.lower() in (own[-1].lower() for own in spellings):
        yield rest
    for steps in _readings(pattern):
        for own in spellings:
            if all(map(_is_step, own, steps)):
                yield "/".join(steps[len(own) :])


def _readings(pattern: str) -> list[list[str]]:
    if is_remote(pattern):
        return [_steps(uri_of(pattern))]
    path = os.path.expanduser(local_path(pattern))  # noqa: PTH111 (it may not be a user's name)
    return [_steps(uri_as_given(path)), _steps(uri_of(path))]


def _is_step(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name.lower(), pattern.lower())


def _steps(uri: str) -> list[str]:
    return (uri if is_remote(uri) else unquote(uri)).rstrip("/").split("/")


def _any_of(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)", re.I)

"""Reads people's questions about a folder of pages, each with what a complete answer holds."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from posixpath import normpath
from typing import Any, NamedTuple

from citewell.app.events.questions import list_questions
from citewell.app.installation import Installation, Warn
from citewell.app.query.search import MAX_QUERY_LENGTH
from citewell.evaluation.files import find_file, read_lines, string, strings
from citewell_indexer.errors import FailedPreconditionError, InvalidArgumentError, quoted

QUESTIONS, PAGES = "questions.jsonl", "pages"
_FIELDS = ("question", "kind", "path", "path2", "alt", "must", "must_not", "history")
_EXPECTED = (
    'one object on each line, such as {"question": "When?", "path": "pages/a.md", "must": ["at noon"]}'
)


class Case(NamedTuple):
    question: str
    kind: str
    history: tuple[str, ...]  # The user's earlier questions.
    paths: tuple[str, ...]  # The pages that answer it. None do if it is unanswerable.
    must: tuple[tuple[str, ...], ...]  # A complete answer holds one phrase of each.
    must_not: tuple[str, ...]


@dataclass(frozen=True)
class Handbook:
    cases: list[Case]
    pages: Path | None = None  # None if they are in a store already.


def read_handbook(path: Path) -> Handbook:
    """`path` is the file of questions or its folder, which also has the pages."""
    pages = (path if path.is_dir() else path.parent) / PAGES
    if not pages.is_dir():
        raise InvalidArgumentError(
            f"{path} has questions, but there is no folder {pages}. Put the documents there, or name the "
            "data store that has them with --store. To classify the questions, add --field question."
        )
    return replace(read_questions(path, pages), pages=pages.resolve())


def read_questions(path: Path, pages: Path | None = None) -> Handbook:
    """Each page that they name must be in `pages`, if that is given."""
    path = find_file(path, QUESTIONS) if path.is_dir() else path
    if not (cases := read_lines(path, partial(_case, pages=pages), _EXPECTED)):
        raise InvalidArgumentError(f"{path} has no questions. Put one on each line.")
    return Handbook(cases)


def read_test_set(installation: Installation, store_id: str, warn: Warn) -> Handbook:
    """The questions that an admin added to the store."""
    if not (listed := list_questions(installation, store_id)):
        raise FailedPreconditionError(
            f"The data store {store_id!r} has no test set. Add questions on the Insights tab or with "
            "`citewell questions add`, or name a PATH."
        )
    cases = []
    for question, document in listed:
        if question.document_id and not document:
            warn(f"The document of {quoted(question.question)} has been removed. Add the question again.")
        paths = (question.document_id,) if question.document_id else ()
        cases.append(Case(question.question, "", (), paths, tuple((phrase,) for phrase in question.must), ()))
    return Handbook(cases)


def _case(row: Any, pages: Path | None) -> Case:
    if not isinstance(row, dict):
        raise ValueError("it is not an object")
    # Other fields are the author's notes. But a misspelt one would change the figures unseen.
    for field in row.keys() - _FIELDS:
        if (meant := get_close_matches(field.lower(), _FIELDS, 1, 0.85)) and meant[0] not in row:
            raise ValueError(f"its {field!r} should be {meant[0]!r}")
    question, history = string(row, "question").strip(), strings(row.get("history"), "history")
    if not question or max(map(len, (question, *history))) > MAX_QUERY_LENGTH:
        raise ValueError(f"a question must have 1 to {MAX_QUERY_LENGTH:,} characters")
    first = strings(row["path"], "path")
    others = strings(row.get("path2"), "path2") + strings(row.get("alt"), "alt")
    needed = row.get("must")
    groups = needed if isinstance(needed, list) else strings(needed, "must")
    must = tuple(strings(group, "must") for group in groups)
    if not all(must):
        raise ValueError("its 'must' has an empty phrase")
    if first and not must:
        raise ValueError("it has a 'path' but no phrase in 'must'")
    if not first and (must or others):
        raise ValueError("it has no 'path', which makes it unanswerable, and yet it names an answer")
    kind = string(row, "kind").strip().lower() if row.get("kind") else ""
    paths = tuple(_page(name, pages) for name in first + others)
    return Case(question, kind, history, paths, must, strings(row.get("must_not"), "must_not"))


def _page(name: str, pages: Path | None) -> str:
    name = name.strip() if "://" in name else normpath(name.strip().replace("\\", "/"))
    if pages and not (pages / name.removeprefix(f"{PAGES}/")).is_file():
        raise ValueError(f"there is no page {name!r} in {pages}")
    return name

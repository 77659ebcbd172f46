"""Shows a search in the terminal."""

import re

from rich.padding import Padding
from rich.text import Text

from citewell.answers.extract.snippets import Snippet
from citewell.answers.summary.citations import marked_text
from citewell.answers.summary.selection import Skipped
from citewell.app.query.search import Result, SearchResults
from citewell.cli.terminal import out, text
from citewell_indexer.uris import short_name


def print_results(found: SearchResults) -> None:
    if found.corrected_query:
        out.print(text(f"Showing results for: {found.corrected_query}", "dim"), end="\n\n", soft_wrap=True)
    if isinstance(found.summary, Skipped):
        out.print(text(found.summary.text))
    elif found.summary:
        out.print(
            text(" ".join(marked_text(found.summary.claims).split()), "bold"), soft_wrap=not out.is_terminal
        )
    for number, result in enumerate(found.results, 1):
        out.print()
        out.print(_heading(number, result), soft_wrap=True)
        if result.snippet:
            snippet = _snippet(result.snippet)
            out.print(
                Padding.indent(snippet, 4) if out.is_terminal else text("    ") + snippet,
                soft_wrap=not out.is_terminal,
            )
    if found.total > len(found.results):
        out.print(f"\n{len(found.results)} of {found.total:,} results. Use --limit to see more.", style="dim")


def _heading(number: int, result: Result) -> Text:
    document = result.hit.document
    page = f", page {result.snippet.page}" if result.snippet and result.snippet.page else ""
    link = short_name(document.link)
    title = text(f"[{number}] {document.title or document.id}", "cyan")
    return title + text(" (out of date)" * document.out_of_date, "yellow") + text(f"  {link}{page}", "dim")


def _snippet(snippet: Snippet) -> Text:
    """Where there is no colour, asterisks mark the matches."""
    mark = "" if out.is_terminal else "**"
    pieces = ((re.sub(r"\s+", " ", run), marked) for run, marked in snippet.pieces())
    runs = (text(f"{mark}{run}{mark}", "bold yellow") if marked else text(run) for run, marked in pieces)
    return Text.assemble(*runs)

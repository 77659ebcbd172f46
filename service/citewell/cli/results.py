"""Shows a search in the terminal."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich import box
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from citewell.answers.extract.snippets import Snippet
from citewell.answers.summary.citations import Claim, cited_link, marked_text
from citewell.answers.summary.selection import Skipped, Summary
from citewell.app.query.promotions import Links
from citewell.app.query.results import Result
from citewell.app.query.search import SearchResults
from citewell.cli.explain import hit_lines, search_lines
from citewell.cli.terminal import out, text
from citewell_indexer.text.spans import Kind
from citewell_indexer.uris import short_name

_ADMISSION = re.compile(r"Nothing answers this (part )?directly")
_BULLET = re.compile(r" *(?:(?:[-*+•]|\d{1,3}[.)]) +)?")
_RULE = re.compile(r"[-|: ]+")  # Under the header of a table in Markdown.
_UNLIMITED = 100_000  # A pipe's width, so that a marker stays on the line of its words.


def print_results(found: SearchResults, *, explain: bool = False) -> None:
    if found.corrected_query:
        out.print(text(f"Showing results for: {found.corrected_query}", "dim"), end="\n\n", soft_wrap=True)
    _print_links(found.links)
    if isinstance(found.summary, Skipped):
        out.print(text(found.summary.text))
    elif found.summary:
        if found.pinned:
            out.print("Pinned by an admin:", style="dim")
        print_summary(found.summary.claims)
    if explain:
        out.print()
        for line in search_lines(found):
            out.print(text(line, "green"), soft_wrap=True)
    claims = found.summary.claims if isinstance(found.summary, Summary) else ()
    for number, result in enumerate(found.results, 1):
        out.print()
        out.print(_heading(number, result, claims), soft_wrap=True)
        if result.snippet:
            snippet = _snippet(result.snippet)
            out.print(
                Padding.indent(snippet, 4) if out.is_terminal else text("    ") + snippet,
                soft_wrap=not out.is_terminal,
            )
        for line in hit_lines(result.hit) if explain else ():
            out.print(text(f"    {line}", "green"), soft_wrap=True)
    # A pinned answer may cite a document that is no result.
    references = found.summary.references if isinstance(found.summary, Summary) else ()
    for at, reference in list(enumerate(references))[len(found.results) :]:
        document = reference.document
        link = short_name(cited_link(document, at, claims) or document.link)
        out.print()
        out.print(
            text(f"[{at + 1}] {document.title or document.id}", "cyan") + text(f"  {link}", "dim"),
            soft_wrap=True,
        )
    if found.total > len(found.results):
        out.print(f"\n{len(found.results)} of {found.total:,} results. Use --limit to see more.", style="dim")


def print_summary(claims: Sequence[Claim]) -> None:
    """More than one paragraph is indented, so that no line of a source can pass for one of ours."""
    blocks = _blocks(claims)
    indent = "  " if len(blocks) > 1 or blocks[0][0].kind is Kind.CODE or _is_row(blocks[0][0]) else ""
    width = max(out.width - len(indent), 20) if out.is_terminal else _UNLIMITED
    for at, block in enumerate(blocks):
        first = block[0]
        if at and (first.before.startswith("\n\n") and blocks[at - 1][0].kind is not Kind.HEADING):
            out.print()
        if first.kind is None and not first.supports and _ADMISSION.match(first.text):
            out.print(text(marked_text(block).strip(), "yellow"), soft_wrap=not out.is_terminal)
            continue
        lay_out = _code if first.kind is Kind.CODE else _table if _is_row(first) else _prose
        for line in lay_out(block, width):
            line = Text(indent) + line
            line.rstrip()
            out.print(line, soft_wrap=True)


def _print_links(links: Links) -> None:
    if links.redirect_uri:
        out.print(text(f"Go to: {links.redirect_uri}", "bold"), end="\n\n", soft_wrap=True)
    for _, promotion, link in links.promoted:
        place = short_name(link) or promotion.document_id
        out.print(text(f"Recommended: {promotion.title}", "cyan") + text(f"  {place}", "dim"), soft_wrap=True)
        if promotion.description:
            out.print(text(f"    {promotion.description}"), soft_wrap=True)
        out.print()


def _blocks(claims: Sequence[Claim]) -> list[list[Claim]]:
    """The claims of each paragraph, item, table or piece of code."""
    blocks: list[list[Claim]] = []
    for is_row, run in groupby(claims, _is_row):
        for at, claim in enumerate(run):
            if at == 0 or ("\n\n" if is_row else "\n") in claim.before:
                blocks.append([])
            blocks[-1].append(claim)
    return blocks


def _is_row(claim: Claim) -> bool:
    is_written = claim.kind is None and claim.text.startswith("|") and claim.after.endswith("|")
    return is_written or claim.kind in (Kind.TABLE_HEADER, Kind.TABLE_ROW)


def _prose(block: Sequence[Claim], width: int) -> Iterator[Text]:
    """An item's later lines hang under its first."""
    whole = re.sub(r"\s*\n\s*", " ", marked_text(block).lstrip("\n").expandtabs(4))
    start = len(bullet[0]) if (bullet := _BULLET.match(whole)) else 0
    body = text(whole[start:], "bold" if block[0].kind is Kind.HEADING else "")
    for at, line in enumerate(body.wrap(out, max(width - start, 10))):
        yield text(" " * start if at else whole[:start]) + line


def _code(block: Sequence[Claim], _width: int) -> Iterator[Text]:
    """It is not wrapped, and its marker has a line of its own, so that it can be copied."""
    for claim in block:
        yield from (text(f"    {line.expandtabs(4)}") for line in claim.text.splitlines())
        yield text(f"    {claim.marker}")


def _table(block: Sequence[Claim], width: int) -> Iterator[Text]:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=False)
    rows = [own for own in block if own.kind is not None or not _RULE.fullmatch(own.text)]
    cells = [_cells(own) for own in rows]
    count = max(map(len, cells), default=0)
    lines = [
        [*map(text, [*own, *[""] * (count - len(own)), row.marker])]
        for row, own in zip(rows, cells, strict=True)
    ]
    table.show_header = len(rows) > 1 and (rows[0].kind is Kind.TABLE_HEADER or len(rows) < len(block))
    for at, header in enumerate(lines.pop(0) if table.show_header else [Text()] * (count + 1)):
        table.add_column(header, overflow="fold", no_wrap=at == count)
    for line in lines:
        table.add_row(*line)
    for segments in out.render_lines(table, out.options.update_width(width), pad=False):
        yield Text.assemble(*((own.text, own.style or "") for own in segments))


def _cells(row: Claim) -> list[str]:
    cells = (
        re.split(r"(?<!\\)\|", row.text[1:]) if row.kind is None else re.split(r"(?<!\S)\|(?!\S)", row.text)
    )
    return [cell.strip() for cell in cells]


def _heading(number: int, result: Result, claims: Sequence[Claim]) -> Text:
    document = result.hit.document
    page = f", page {result.snippet.page}" if result.snippet and result.snippet.page else ""
    link = short_name(cited_link(document, number - 1, claims) or result.link) or document.upload_path
    title = text(f"[{number}] {document.title or document.id}", "cyan")
    return title + text(" (out of date)" * document.out_of_date, "yellow") + text(f"  {link}{page}", "dim")


def _snippet(snippet: Snippet) -> Text:
    """Where there is no colour, asterisks mark the matches."""
    mark = "" if out.is_terminal else "**"
    pieces = ((re.sub(r"\s+", " ", run), marked) for run, marked in snippet.pieces())
    runs = (text(f"{mark}{run}{mark}", "bold yellow") if marked else text(run) for run, marked in pieces)
    return Text.assemble(*runs)

"""DOCX: a document as Word would show it, with its tracked changes accepted.

`body` walks the paragraphs and `tables`, `runs` gives a paragraph's text, `styles` its role, `numbering`
its number and `pages` its page. `margins` reads the headers and footers.
"""

from dataclasses import replace

from citewell_indexer import parsers
from citewell_indexer.parsers.office.package import ZIP_SIGNATURE, Package, damaged, reading
from citewell_indexer.parsers.office.properties import properties_of
from citewell_indexer.parsers.office.protection import unlocked
from citewell_indexer.parsers.office.sniffing import is_open_document
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed, TextBuilder
from citewell_indexer.parsers.word.body import Body
from citewell_indexer.parsers.word.margins import margin_lines
from citewell_indexer.parsers.word.markup import child
from citewell_indexer.text.spans import Kind

_WHAT = "a Word document"


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    data = unlocked(data, options)
    with reading(_WHAT):
        if data.startswith(ZIP_SIGNATURE) and not is_open_document(package := Package(data, options)):
            return _read(package, options)
    return parsers.parse(data, "application/msword", options)  # An older format under the new extension.


def _read(package: Package, options: Options) -> Parsed:
    root = child(package.xml(package.main), "body")
    if root is None:
        raise damaged(_WHAT)
    builder = TextBuilder()
    body = Body(package, root, builder, options)
    headers, footers = (margin_lines(package, root, kind) for kind in ("header", "footer"))
    for line in headers:
        builder.add(line)
    body.add(root)
    for line in footers:
        builder.add("" if line in headers else line)
    title, author, date = properties_of(package)
    parsed = builder.build(title or body.title, body.notes, author=author, date=date)
    parsed = replace(parsed, locked=body.locked)
    if not parsed.blocks and package.linked(package.main, "image"):
        note = (
            "The document has only pictures, and they are not read. Save it as PDF to have them recognised."
        )
        return replace(parsed, notes=(*parsed.notes, note))
    first = next((block for block in parsed.blocks[: len(headers) + 3] if block.kind is Kind.HEADING), None)
    return (
        parsed if parsed.title or not first else replace(parsed, title=parsed.text[first.start : first.end])
    )

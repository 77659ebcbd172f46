"""A web page saved as one file, with its pictures and styles, which is also how wikis export for Word."""

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers import html, mime
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    try:
        archive = mime.load(data)
        pages = [part for part in archive.walk() if part.get_content_type() == "text/html"]
        start = archive.get_param("start")
        # The others are frames and advertisements.
        main = [
            page for page in pages if start and page["Content-ID"] == f"<{str(start).strip('<>')}>"
        ] or pages
        markup = mime.text_of(main[0]) if main else None
    except mime.MALFORMED as error:
        raise UnreadableError("The web archive is damaged. Save or export the page again.") from error
    if markup is None:
        raise UnreadableError(
            "The content is not a web archive: it holds no page. Give it the extension of its real format."
        )
    return html.parse_page(markup.replace("\r\n", "\n"))

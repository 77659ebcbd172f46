"""A folder to index, and the contents of files to put in it."""

import io
import json
import zipfile

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.documents.crud import list_documents
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.connectors.files.access_files import read_access_map
from citewell_indexer.domain.acl import may_read
from citewell_indexer.domain.controls import Target
from tests.helpers.harness import index, pdf, readable_by

OLD_FARE = "A ferry ticket costs 12 euros."


class Drive:
    """A folder, and the store that is filled from it."""

    def __init__(self, installation, path, store_id="default"):
        self.installation, self.path, self.store_id = installation, path, store_id
        self.map_file, self._access = path.with_suffix(".csv"), None
        path.mkdir()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def index(self, *names, **options):
        paths = [name if "://" in name else self.path / name for name in names] or [self.path]
        self.report = index(self.installation, self.store_id, *paths, access=self._access, **options)
        self._access = None
        return str(self.report)

    def set_map(self, readers):
        """The next run is given it. `readers` has a principal for each path."""
        rows = "".join(f"{self.path / name},{reader}\n" for name, reader in readers.items())
        self.map_file.write_text(f"path,readers\n{rows}")
        self._access = read_access_map(self.map_file, print)

    def readable_by(self, *principals):
        reader = frozenset(["everyone", *principals])
        return sorted(title for title, own in self.documents().items() if may_read(own.readers, reader))

    def documents(self):
        return {
            document.title: document
            for document in list_documents(self.installation, OPERATOR, self.store_id, "", 1000)
        }

    def find(self, query):
        found = search_and_summarize(
            self.installation, SearchParams(Target(self.store_id), query, ContentSpec(), OPERATOR), print
        )
        return sorted(result.hit.document.title for result in found.results)


def with_out_of_date_fares(installation, folder, store_id):
    """A store with "Fares", whose file has changed and cannot be read, and "Refunds", which is current."""
    drive = Drive(installation, folder, store_id)
    drive.write("Fares.pdf", pdf(OLD_FARE)["content"]["raw_bytes"])
    drive.write("Refunds.txt", "A ferry ticket can be refunded.")
    drive.index()
    drive.write("Fares.pdf", "No PDF.")
    assert drive.index() == "1 unchanged, 1 failed"
    return drive


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(f"inner/{name}.txt", text)
    return buffer.getvalue()


def packed(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def lines(*records):
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)


def readers_json(principal, **fields):
    return json.dumps(readable_by(principal) | fields)

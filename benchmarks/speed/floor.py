"""The least that a search could cost: bare tantivy, 10 SQL rows and an empty gRPC call."""

import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import tantivy

from citewell_indexer.text.stopwords import is_stopword


def words_of(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if not is_stopword(word, "en")]


@contextmanager
def client(folder: Path, passages):
    """Yields a function from a query to its number of hits."""
    folder.mkdir()
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    builder.add_integer_field("key", fast=True)
    index = tantivy.Index(schema := builder.build(), str(folder))
    database = sqlite3.connect(folder / "rows.db")
    database.execute("CREATE TABLE passages (key INTEGER PRIMARY KEY, text TEXT)")
    writer = index.writer(1_000_000_000, num_threads=1)
    with database:
        for key, passage in enumerate(passages):
            database.execute("INSERT INTO passages VALUES (?, ?)", (key, passage.fields["text"]))
            writer.add_document(
                tantivy.Document.from_dict({"key": key, "text": passage.fields["text"]}, schema)
            )
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    with subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.PIPE, text=True) as server:
        empty = grpc.insecure_channel(f"127.0.0.1:{int(server.stdout.readline())}").unary_unary(
            "/Floor/Empty"
        )

        def search(query):
            hits = searcher.search(index.parse_query(" ".join(words_of(query)), ["text"]), 10).hits
            keys = searcher.fast_field_values("key", [address for _, address in hits])
            marks = ",".join("?" * len(keys))
            rows = database.execute(f"SELECT * FROM passages WHERE key IN ({marks})", keys).fetchall()
            empty(b"")
            return len(rows)

        try:
            yield search
        finally:
            server.terminate()


def _serve_empty_calls():
    server = grpc.server(ThreadPoolExecutor(2))
    handlers = {"Empty": grpc.unary_unary_rpc_method_handler(lambda *_: b"")}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Floor", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    _serve_empty_calls()

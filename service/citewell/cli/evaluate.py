"""`citewell eval`."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import EXISTING_PATH, open_installation, settings_options

if TYPE_CHECKING:
    from citewell.app.installation import Installation


@click.command("eval")
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH, metavar="PATH...")
@click.option("--off-topic", type=EXISTING_PATH, help="Queries that a SQuAD file's articles do not answer.")
@click.option("--corpus", type=EXISTING_PATH, help="The BEIR folder with the documents of a file of claims.")
@click.option("--field", default="text", help="The field of a .jsonl file that holds the query.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Ask at most N queries of each kind.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@settings_options
def evaluate(
    paths: Sequence[Path],
    off_topic: Path | None,
    corpus: Path | None,
    field: str,
    sample: int | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Measure search quality on your own data.

    \b
    Each PATH is one of:
      a BEIR folder    corpus.jsonl, queries.jsonl, qrels.tsv: measures the ranking
      a SQuAD .json    measures answers, and when summaries are withheld
      .jsonl or .txt   queries: measures how many the ignore_* filters flag, for each `label`
      .jsonl           `claim`, `doc_id`, `label`, with --corpus: measures how well support is told
      .jsonl           `sources`, `claims`: measures the citation check on planted faults

    It works in a temporary folder, and never touches your stores. Name a spare --data-dir to keep the
    vectors for the next run.
    """
    from rich.progress import track
    from rich.table import Table

    from citewell.cli.embedding import embed_with_progress
    from citewell.cli.terminal import err, out, text, warn
    from citewell.evaluation import citations, datasets, measures

    sets = {path: datasets.read_set(path, field, corpus) for path in paths}
    if off_topic and not any(isinstance(data, datasets.QuestionSet) for data in sets.values()):
        raise click.UsageError(
            "--off-topic needs a SQuAD .json file among the PATHs, whose articles it asks."
        )
    if corpus and not any(isinstance(data, datasets.ClaimSet) for data in sets.values()):
        raise click.UsageError("--corpus needs a .jsonl file of claims among the PATHs.")
    others = (
        [q for group in datasets.read_queries(off_topic, field).groups.values() for q in group]
        if off_topic
        else []
    )
    rows: list[dict[str, Any]] = []
    with _workbench(flags) as installation:
        for path, data in sets.items():
            identity = repr((data, installation.models.roles.embedder)).encode()
            run = measures.Run(
                installation,
                f"eval-{hashlib.sha256(identity).hexdigest()[:16]}",
                sample,
                warn,
                partial(embed_with_progress, installation),
                partial(
                    track, description="Asking", console=err, transient=True, disable=not err.is_terminal
                ),
            )
            if isinstance(data, datasets.RetrievalSet):
                figures = measures.measure_retrieval(run, data)
            elif isinstance(data, datasets.QuestionSet):
                figures = measures.measure_questions(run, data, others)
            elif isinstance(data, datasets.ClaimSet):
                figures = citations.measure_support(run, data)
            elif isinstance(data, datasets.CitationSet):
                figures = citations.measure_citations(run, data)
            else:
                figures = measures.measure_queries(run, data)
            rows += [{"set": path.resolve().name, **figure._asdict()} for figure in figures]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    table = Table("Set", "Measure", "Value", "Cases", box=None)
    for row in rows:
        value = f"{row['value']:.3f}" if isinstance(row["value"], float) else str(row["value"])
        table.add_row(text(row["set"]), text(row["measure"]), value, f"{row['cases']:,}")
    out.print(table)


@contextmanager
def _workbench(flags: dict[str, Any]) -> Iterator["Installation"]:
    """Never the configured database. A configured OpenSearch is used, and left as it was found."""
    from citewell.app.admin.data_stores import delete_data_store, list_data_stores

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        open_installation(
            flags | {"data_dir": flags["data_dir"] or Path(scratch), "database_url": ""}
        ) as own,
    ):
        try:
            yield own
        finally:
            for store in () if flags["data_dir"] else list_data_stores(own):
                delete_data_store(own, store.id, "")

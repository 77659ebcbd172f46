"""`citewell index`, and the options with which `serve` indexes too."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import (
    EXISTING_FILE,
    open_installation,
    settings_options,
    store_option,
    with_options,
)

if TYPE_CHECKING:
    from citewell_indexer.connectors.files.importing import Import
    from citewell_indexer.domain.acl import AccessMap

source_options = with_options(
    click.option(
        "--data-schema",
        type=click.Choice(["content", "document", "custom", "csv"]),
        default="content",
        help="content: each file is a document. document: JSON Lines of Vertex AI Search Documents. "
        "custom: JSON Lines of records. csv: rows as records.",
    ),
    click.option(
        "--id-field", metavar="F", help="The field with a record's id.  [default: _id, id, or else a hash]"
    ),
    click.option(
        "--exclude",
        multiple=True,
        metavar="PATTERN",
        help="Leave out names or paths like this: '*.log', 'hr/old'.",
    ),
    click.option("--link-base", metavar="URL", help="Link each result to URL/its/path, instead of the file."),
    click.option(
        "--password",
        "passwords",
        multiple=True,
        metavar="P",
        help="Try this on protected files. CITEWELL_PASSWORD keeps one off the command line.",
    ),
    click.option(
        "--acl",
        type=EXISTING_FILE,
        metavar="FILE",
        help="A CSV of path,readers that says who may read what. The store remembers it.",
    ),
    click.option(
        "--uri-map", multiple=True, metavar="URL=FOLDER", help="Read gs://bucket, say, from a local copy."
    ),
)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@store_option
@source_options
@click.option("--prune", is_flag=True, help="Remove the documents that have gone from these paths.")
@click.option(
    "--no-wait", is_flag=True, help="Return once keyword search works. A server or a later run embeds."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@settings_options
def index(
    paths: Sequence[str], store_id: str, prune: bool, no_wait: bool, as_json: bool, **flags: Any
) -> None:
    """Add files, folders and buckets (s3://, gs://) to a data store.

    Reads PDF, Office files, mail, HTML, Markdown, ZIP, CSV, JSON, XML and text. A missing store is created.
    Run it again after files change, or after an interruption: it does only what is left to do. A running
    server finds the documents as soon as it returns.

    Exits with 1 if any file failed, after indexing the rest.
    """
    # Modules live as long as the process, and searching them for garbage slows a run with no changes.
    gc.disable()
    from citewell.cli.indexing import embed_or_warn, index_with_progress, print_report, report_json

    gc.freeze()
    gc.enable()

    access = take_access_map(paths, flags)
    request, passwords = take_source_options(paths, flags, prune=prune)
    with open_installation(flags) as installation:
        report = index_with_progress(installation, store_id, request, passwords, access)
        if as_json:
            click.echo(json.dumps(report_json(store_id, report), indent=2, ensure_ascii=False))
        else:
            print_report(store_id, report, to_stderr=False)
        if not no_wait:
            embed_or_warn(installation, store_id)
    sys.exit(1 if report.failures else 0)


def take_access_map(paths: Sequence[str], flags: dict[str, Any]) -> "AccessMap | None":
    from citewell.cli.terminal import warn
    from citewell_indexer.connectors.files.access_files import read_access_map

    return read_access_map(path, warn, paths) if (path := flags.pop("acl")) else None


def take_source_options(
    paths: Sequence[str], flags: dict[str, Any], *, prune: bool
) -> tuple["Import", list[str]]:
    """Takes them out of `flags`, which leaves the settings. Returns the request and the passwords."""
    from citewell_indexer.connectors.files.importing import Import
    from citewell_indexer.connectors.files.record_files import GUESS

    schema, id_field = flags.pop("data_schema", "content"), flags.pop("id_field", None)
    link_base = flags.pop("link_base", None) or ""
    if id_field and schema not in ("custom", "csv"):
        raise click.UsageError("--id-field needs --data-schema custom or csv.")
    if link_base and (schema != "content" or "://" not in link_base):
        raise click.UsageError(
            "--link-base needs a URL such as https://wiki.example, and --data-schema content."
        )
    if "" in paths or (paths and not any("://" in path or os.path.lexists(path) for path in paths)):
        missing = "" if "" in paths else click.format_filename(paths[0])
        raise click.UsageError(f"The path {missing!r} does not exist, so nothing was added or removed.")
    passwords = [*flags.pop("passwords", ()), *filter(None, [os.environ.get("CITEWELL_PASSWORD")])]
    excluded = tuple(flags.pop("exclude", ()))
    removes: Any = "gone" if prune else "nothing"
    return Import(tuple(paths), schema, id_field or GUESS, excluded, link_base, removes), passwords

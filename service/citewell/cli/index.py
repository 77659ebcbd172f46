"""`citewell index`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citewell.cli.options import EXISTING_PATH, open_installation, settings_options, store_option

if TYPE_CHECKING:
    from citewell.app.installation import Installation

_SKIPPED_SHOWN = 20


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH, metavar="PATH...")
@store_option
@click.option(
    "--no-wait", is_flag=True, help="Return once keyword search works. A server or a later run embeds."
)
@settings_options
def index(paths: Sequence[Path], store_id: str, no_wait: bool, **flags: Any) -> None:
    """Add files and folders to a data store.

    Reads text, Markdown, HTML and PDF. A missing store is created. Run it again after files change:
    those that have not are left alone. A running server finds the documents as soon as it returns.

    Exits with 1 if any file failed, after indexing the rest.
    """
    with open_installation(flags) as installation:
        succeeded = index_and_report(installation, store_id, paths, to_stderr=False, embed=not no_wait)
    sys.exit(0 if succeeded else 1)


def index_and_report(
    installation: "Installation", store_id: str, paths: Sequence[Path], *, to_stderr: bool, embed: bool
) -> bool:
    from citewell.app.indexing import Outcome, index_paths
    from citewell.cli.embedding import embed_with_progress
    from citewell.cli.terminal import err, out, short_path, text, warn
    from citewell_indexer.errors import UnavailableError

    with err.status("Indexing") as status:
        report = index_paths(
            installation,
            store_id,
            paths,
            warn,
            lambda path: status.update(text(f"Indexing {short_path(path)}")),
        )
    skipped = [remark for remark in report.remarks if remark[1] is Outcome.SKIPPED]
    others = [remark for remark in report.remarks if remark[1] is not Outcome.SKIPPED]
    labels = {Outcome.FAILED: ("Failed", "red"), Outcome.SKIPPED: ("Skipped", "dim")}
    for path, outcome, remark in skipped[:_SKIPPED_SHOWN] + others:
        err.print(
            text(*labels.get(outcome, ("Partly read", "yellow"))) + text(f" {short_path(path)}: {remark}")
        )
    if len(skipped) > _SKIPPED_SHOWN:
        err.print(f"Skipped {len(skipped) - _SKIPPED_SHOWN:,} more files.")
    counts = ", ".join(
        f"{report.counts[outcome]:,} {outcome}" for outcome in Outcome if report.counts[outcome]
    )
    (err if to_stderr else out).print(f"Data store {store_id!r}: {counts or 'no files found'}.")
    if embed:
        try:
            embed_with_progress(installation, store_id)
        except UnavailableError as error:
            warn(f"The documents are found by keyword alone until they can be embedded. {error}")
    return not report.counts[Outcome.FAILED]

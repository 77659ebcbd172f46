"""`citewell models pull` and `citewell reindex`."""

from pathlib import Path
from typing import Any

import click

from citewell.cli.options import open_installation, profile_option, settings_options, store_option


@click.group()
def models() -> None:
    """Manage the neural models."""


@models.command()
@click.option(
    "--to",
    "target",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also copy them to this folder, to use as CITEWELL_MODELS_DIR on a closed network.",
)
@profile_option
def pull(target: Path | None, profile: str | None) -> None:
    """Download the profile's models now, instead of on first use."""
    from citewell_indexer.models import library
    from citewell_indexer.settings import load_settings

    for model, size in library.pull(load_settings(profile=profile), target):
        click.echo(f"{model} ({size / 1e6:,.0f} MB)")
    if target:
        click.echo(f"Copy {target} to the other machine, and set CITEWELL_MODELS_DIR to it there.")


@click.command()
@store_option
@click.option("--no-wait", is_flag=True, help="Leave the embedding to a server, or to a later run.")
@settings_options
def reindex(store_id: str, no_wait: bool, **flags: Any) -> None:
    """Move a data store to the configured embedder.

    Searches go on meanwhile. A document is found by keyword alone until it has its new vectors, so old and
    new are never mixed. If it is interrupted, run it again.
    """
    from citewell.app.embedding import change_embedder
    from citewell.cli.embedding import embed_with_progress

    with open_installation(flags, create=False) as installation:
        space = change_embedder(installation, store_id)
        if not no_wait:
            embed_with_progress(installation, store_id)
    click.echo(f"Data store {store_id!r} uses {space.embedder}.")

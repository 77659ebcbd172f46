"""`citewell serve`."""

import logging
import signal
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from citewell.cli.index import index_and_report
from citewell.cli.options import EXISTING_PATH, open_installation, settings_options, store_option

_PORT = click.IntRange(0, 65535)


@click.command()
@click.argument("paths", nargs=-1, type=EXISTING_PATH, metavar="[PATH]...")
@store_option
@click.option("--host", default="127.0.0.1", help="The loopback address to listen on.")
@click.option(
    "--grpc-port", default=50051, type=_PORT, metavar="PORT", help="For the API. 0 picks a free port."
)
@click.option("--http-port", default=8080, type=_PORT, metavar="PORT", help="For /healthz and /readyz.")
@settings_options
def serve(
    paths: Sequence[Path], store_id: str, host: str, grpc_port: int, http_port: int, **flags: Any
) -> None:
    """Serve every data store over gRPC, after indexing any PATHs. Embedding goes on while it serves.

    The API is that of Vertex AI Search, so Google's clients work. On Ctrl-C or SIGTERM, calls under way
    are finished first.
    """
    from citewell.api.server import Server
    from citewell.app.answering import load_models
    from citewell.cli.terminal import warn

    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s", force=True)
    with open_installation(flags) as installation:
        server = Server(installation, host, grpc_port, http_port)
        if paths:
            index_and_report(installation, store_id, paths, to_stderr=True, embed=False)
        load_models(installation, warn)
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        with server:
            click.echo(f"Serving gRPC on {server.grpc_address} and HTTP on {server.http_url}")
            while not stop.wait(0.5):  # On Windows an endless wait would not see Ctrl-C.
                pass
    click.echo("Stopped.")

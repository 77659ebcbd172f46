"""The further processes of `citewell serve`. Each is a whole server on the same ports."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from citewell.cli.signals import catch_stop
from citewell_indexer.cores import available_memory, memory_trimmer, usable_cores
from citewell_indexer.errors import FailedPreconditionError, UnavailableError

if TYPE_CHECKING:
    from citewell.app.installation import Installation

_PARTING_SECONDS = 30  # Longer than a server gives its last calls.
_MOST_BY_DEFAULT = 4
_MEMORY_SHARE = 0.25  # Of what is free. The rest is for parsing, and for the cache of the index's files.
_GROWTH_BYTES = 200_000_000


class Siblings:
    """Enter it before prometheus_client is imported, which is when that learns where to keep its counts."""

    def __init__(self, workers: int | None) -> None:
        """With no `workers`, there is a process for each core, as far as memory allows."""
        if sys.platform != "linux" and (workers or 1) > 1:
            raise FailedPreconditionError("--workers needs Linux, which spreads calls over the processes.")
        default = min(usable_cores(), _MOST_BY_DEFAULT) if sys.platform == "linux" and not workers else 1
        self.most, self._is_chosen = (workers or default) - 1, bool(workers)
        self._stack = ExitStack()
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        if self.most:
            folder = tempfile.TemporaryDirectory(prefix="citewell-metrics-")
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = self._stack.enter_context(folder)
        return self

    def __exit__(self, *_: object) -> None:
        self.wait()
        self._stack.close()

    def count(self) -> int:
        """Ask once the models are loaded, since each takes about as much memory as this process."""
        if self._is_chosen or not self.most:
            return self.most
        import psutil

        each = psutil.Process().memory_info().rss + _GROWTH_BYTES
        return max(0, min(self.most, int(_MEMORY_SHARE * available_memory() / each)))

    def start(self, installation: "Installation", host: str, grpc_port: int, http_port: int) -> None:
        """It waits for them to serve only if their number was chosen."""
        if count := self.count():
            installation.share(_shared_folder())
        command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
        for _ in range(count):
            # Out of the terminal's reach: Ctrl-C is for the parent, which then dismisses them.
            process = subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
            self._processes.append(self._stack.enter_context(process))
            assert process.stdin
            pickle.dump((installation.settings, host, grpc_port, http_port), process.stdin)
        for process in self._processes if self._is_chosen else ():
            if not (process.stdout and process.stdout.readline()):
                process.wait()
        self.check()

    def check(self) -> None:
        for process in self._processes:
            if (status := process.poll()) is not None:
                raise UnavailableError(
                    f"Process {process.pid} of the server ended with status {status}, so the others were "
                    "stopped. If memory ran out, use fewer --workers."
                )

    def dismiss(self) -> None:
        """They finish the calls that are under way."""
        for process in self._processes:
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def wait(self) -> None:
        self.dismiss()
        for process in self._processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PARTING_SECONDS)
            process.kill()


def _shared_folder() -> Path:
    """The one that the processes have for their metrics, which ends with the server."""
    return Path(os.environ["PROMETHEUS_MULTIPROC_DIR"])


def main() -> None:
    stop = threading.Event()
    wait_for_stop = catch_stop(stop)
    settings, *address = pickle.load(sys.stdin.buffer)

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # It returns when the pipe closes, even if the parent was killed.
        stop.set()

    threading.Thread(target=stop_with_parent, daemon=True).start()

    from citewell.api.server import Server
    from citewell.app.installation import Installation
    from citewell.app.query.models import load_models
    from citewell.cli.logs import start_logging
    from citewell.cli.process import tune_interpreter

    with Installation(settings) as installation:
        start_logging(settings)
        installation.share(_shared_folder())
        load_models(installation, lambda _: None)  # The parent has said what is missing.
        tune_interpreter()
        if stop.is_set():  # The ports may be another server's by now.
            return
        with Server(installation, *address, shares_ports=True) as server:
            print(flush=True)
            wait_for_stop(server.metrics.sample, memory_trimmer())

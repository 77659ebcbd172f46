"""Measures what a server costs while nobody calls it, with few data stores and with many.

    python benchmarks/idle.py [--stores 1 20 200] [--seconds 60]

Each count gets a `citewell serve` of its own, on a new SQLite database with the keyword profile. Each store
has one document, and is searched once. After a pause, all the servers are watched over the same interval. The
figures are each process's own CPU seconds, so other load on the machine matters little.
"""

import argparse
import base64
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psutil
import requests

SETTLING_SECONDS = 20  # An index counts as in use for ten after a search.
CONTENT = {"mimeType": "text/plain", "rawBytes": base64.b64encode(b"Kettles boil.").decode()}


@contextmanager
def server(stores: int) -> Iterator[psutil.Process]:
    command = [sys.executable, "-m", "citewell", "serve", "--workers=1", "--profile", "keyword"]
    command += ["--grpc-port", "0", "--http-port", "0"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process,
    ):
        assert process.stdout
        try:
            if not (url := re.search(r"http://\S+", process.stdout.readline())):
                sys.exit("The server did not start.")
            fill(f"{url[0]}/v1/projects/p/locations/global/dataStores", stores)
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def fill(url: str, stores: int) -> None:
    with requests.Session() as session:
        for name in (f"store-{number}" for number in range(stores)):
            for path, body in (
                (f"?dataStoreId={name}", {"displayName": name, "contentConfig": "CONTENT_REQUIRED"}),
                (f"/{name}/branches/default_branch/documents?documentId=one", {"content": CONTENT}),
                (f"/{name}/servingConfigs/default_search:search", {"query": "kettle"}),
            ):
                session.post(url + path, json=body).raise_for_status()


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stores", type=int, nargs="+", default=[1, 20, 200])
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with ExitStack() as stack:
        servers = [stack.enter_context(server(stores)) for stores in options.stores]
        time.sleep(SETTLING_SECONDS)
        before = list(map(cpu_seconds, servers))
        time.sleep(options.seconds)
        used = [cpu_seconds(process) - earlier for process, earlier in zip(servers, before, strict=True)]
        for stores, process, seconds in zip(options.stores, servers, used, strict=True):
            print(
                f"{stores} stores: {seconds / options.seconds:.2%} of a core, {seconds / used[0]:.2f} times "
                f"the first, and {process.num_threads()} threads"
            )


if __name__ == "__main__":
    main()

"""Compares what users wait for with another checkout's, in turns within one run.

    python -m benchmarks.starts OTHER_CHECKOUT

search      `citewell search` from a cold start, with the English profile, on an indexed examples/.
write       The first document that a new server is sent, with the keyword profile and with the English one.
embedding   `citewell index` on 300 passages, less the same with --no-wait.

Run `citewell models pull` first. A first round is not counted: it fills the caches of bytecode and models.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from base64 import b64encode
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent.parent
_PACKAGES = "service", "indexer", "migrations", "proto"
_DOCUMENTS = "v1/projects/p/locations/global/dataStores/default/branches/0/documents"
_TEXT = "Visitor parking: bays 12-18, level B2."  # Too terse to do without the language model.
_PASSAGES, _WORDS = 300, 120


class Checkout:
    def __init__(self, code: Path, home: Path, bytecode: Path) -> None:
        self._home = home
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("CITEWELL_", "PYTHON"))}
        path = os.pathsep.join(str(code.resolve() / package) for package in _PACKAGES)
        self._variables = kept | {"PYTHONPATH": path, "PYTHONPYCACHEPREFIX": str(bytecode)}
        self.run("index", HERE / "examples")

    def start(self, *arguments, home: Path | None = None) -> subprocess.Popen:
        command = [sys.executable, "-P", "-m", "citewell", *arguments, "--data-dir", home or self._home]
        return subprocess.Popen(
            command, env=self._variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )

    def run(self, *arguments, home: Path | None = None) -> float:
        began = time.perf_counter()
        with self.start(*arguments, home=home) as process:
            process.communicate()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return time.perf_counter() - began

    def search(self) -> float:
        return self.run("search", "How much annual leave do I get?")

    def write(self, profile: str) -> float:
        with self.start("serve", "--grpc-port", "0", "--http-port", "0", "--profile", profile) as server:
            try:
                url = re.search(r"HTTP on (\S+)", server.stdout.readline())[1].rstrip("/")
                time.sleep(3)  # Until all its processes have started.
                content = {"mimeType": "text/plain", "rawBytes": b64encode(_TEXT.encode()).decode()}
                request = urllib.request.Request(
                    f"{url}/{_DOCUMENTS}?documentId=d{time.time_ns()}",
                    json.dumps({"content": content}).encode(),
                    {"Content-Type": "application/json"},
                )
                began = time.perf_counter()
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
                return time.perf_counter() - began
            finally:
                server.terminate()

    def embedding(self) -> float:
        words = re.findall(
            r"[A-Za-z]+[,.]?", " ".join(p.read_text("utf-8") for p in sorted(HERE.glob("docs/*.md")))
        )
        with tempfile.TemporaryDirectory() as folder:
            (texts := Path(folder, "texts")).mkdir()
            for number in range(_PASSAGES):
                (texts / f"{number}.txt").write_text(" ".join(words[number * _WORDS :][:_WORDS]))
            parsing = self.run("index", texts, "--no-wait", home=Path(folder, "parsed"))
            return self.run("index", texts, home=Path(folder, "embedded")) - parsing


PARTS = {
    "search": {"citewell search": Checkout.search},
    "write": {
        f"First write, {name}": partial(Checkout.write, profile=name) for name in ("keyword", "english")
    },
    "embedding": {f"Embedding {_PASSAGES} passages": Checkout.embedding},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        both = [
            Checkout(code, Path(folder, name), Path(folder, "bytecode"))
            for name, code in (("this", HERE), ("other", options.other))
        ]
        print("| Median seconds | This checkout | The other | Ratio |\n|---|---|---|---|")
        for part in options.only or PARTS:
            for name, measure in PARTS[part].items():
                _, *rounds = ([measure(own) for own in both] for _ in range(options.rounds + 1))
                this, other = map(statistics.median, zip(*rounds, strict=True))
                print(f"| {name} | {this:.2f} | {other:.2f} | {this / other:.2f} |", flush=True)


if __name__ == "__main__":
    main()

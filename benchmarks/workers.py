"""Measures how much a `citewell worker` on another machine speeds up the indexing of scans.

    python benchmarks/workers.py [--scans 12] [--rounds 2]

Two cores stand in for two machines: the indexer is pinned to one and the worker to the other. Runs with and
without the worker take turns, each on a new SQLite database with the keyword profile. The whole `citewell
index` command is timed. It needs Linux and the ocr extra.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

A4 = (1240, 1754)  # At 150 pixels to the inch.
WORDS = "staff leave travel claim manager approve receipt notice period office safety report annual".split()  # noqa: SIM905


def write_scans(folder: Path, count: int) -> None:
    """PDFs of one page, with a picture of 30 lines of text and no text layer."""
    draw, font = random.Random(0), ImageFont.load_default(26)
    for number in range(count):
        lines = textwrap.wrap(" ".join(draw.choices(WORDS, k=400)), 75)[:30]
        page = Image.new("L", A4, "white")
        ImageDraw.Draw(page).multiline_text((120, 140), "\n".join(lines), "black", font, spacing=22)
        page.save(folder / f"{number}.pdf", resolution=150)


def command(core: int, data_dir: Path, *arguments: str | Path) -> list[str | Path]:
    pinned = ["taskset", "--cpu-list", str(core), sys.executable, "-m", "citewell"]
    return [*pinned, *arguments, "--data-dir", data_dir, "--profile", "keyword"]


def index(core: int, data_dir: Path, folder: Path) -> float:
    """Returns the seconds that it took."""
    began = time.perf_counter()
    subprocess.run(command(core, data_dir, "index", folder), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


@contextmanager
def worker(core: int, data_dir: Path) -> Iterator[None]:
    with subprocess.Popen(command(core, data_dir, "worker"), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            if not process.stdout.readline():
                sys.exit("The worker did not start.")
            yield
        finally:
            process.terminate()
        print(f"Worker: {process.stdout.read().strip()}")


def measure(scans: Path, cores: list[int], *, with_worker: bool) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        data_dir, note = Path(scratch, "data"), Path(scratch, "note.txt")
        note.write_text("Text.")
        index(cores[0], data_dir, note)  # A worker needs a database that exists.
        with worker(cores[1], data_dir) if with_worker else nullcontext():
            seconds = index(cores[0], data_dir, scans)
    print(f"{'With a worker' if with_worker else 'Alone'}: {seconds:.1f} s", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scans", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    if len(cores := sorted(os.sched_getaffinity(0))) < 2:
        parser.error("It needs two cores.")
    with tempfile.TemporaryDirectory() as scratch:
        write_scans(scans := Path(scratch), options.scans)
        for _ in range(options.rounds):
            alone = measure(scans, cores, with_worker=False)
            helped = measure(scans, cores, with_worker=True)
            print(f"A worker gives {alone / helped:.2f} times the rate.", flush=True)


if __name__ == "__main__":
    main()

"""Measures the indexer with the keyword profile, as ratios within one run.

    python benchmarks/indexing.py FOLDER_WITH_PDF_AND_OFFICE_FILES TEXT_FILE

The text file, of a megabyte or more, is cut into the small files of the second and third measurement.
"""

import argparse
import io
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import docx
import pptx
import psutil
import pypdfium2
from python_calamine import CalamineWorkbook


def read_pdf(data):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def read_docx(data):
    document = docx.Document(io.BytesIO(data))
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    return [paragraph.text for paragraph in document.paragraphs] + cells


def read_pptx(data):
    slides = pptx.Presentation(io.BytesIO(data)).slides
    return [shape.text_frame.text for slide in slides for shape in slide.shapes if shape.has_text_frame]


def read_xlsx(data):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return [book.get_sheet_by_name(name).to_python() for name in book.sheet_names]


LIBRARIES = {".pdf": read_pdf, ".docx": read_docx, ".pptx": read_pptx, ".xlsx": read_xlsx}


def index(folder, data_dir):
    """Seconds, and the peak resident megabytes of the command with its workers."""
    command = [
        sys.executable,
        "-m",
        "citewell",
        "index",
        folder,
        "--data-dir",
        data_dir,
        "--profile",
        "keyword",
    ]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            with suppress(psutil.TimeoutExpired):
                assert process.wait(0.2) == 0
                return time.perf_counter() - began, peak / 1e6


def cache_bytecode(scratch):
    """As pip does on installing. Without it, compiling the libraries would be timed in every run."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
    (folder := scratch / "warm").mkdir()
    (folder / "a.txt").write_text("Text.")
    index(folder, scratch / "warm-data")


def against_libraries(source, scratch, copies):
    (folder := scratch / "office").mkdir()
    for path in source.iterdir():
        with suppress(KeyError, pypdfium2.PdfiumError):  # No library, or a password.
            if any(LIBRARIES[path.suffix](path.read_bytes())):  # Not a scan.
                for copy in range(copies):
                    shutil.copy(path, folder / f"{copy}-{path.name}")
    began = time.perf_counter()
    for path in folder.iterdir():
        LIBRARIES[path.suffix](path.read_bytes())
    bare = time.perf_counter() - began
    whole, _ = index(folder, scratch / "office-data")
    count = len(list(folder.iterdir()))
    print(
        f"{count} PDF and Office files: {whole:.1f} s, libraries alone {bare:.1f} s: {whole / bare:.2f} times"
    )


def small_files(text, scratch, count, size):
    folder, data_dir, chance = scratch / f"small-{count}", scratch / f"data-{count}", random.Random(0)
    for number in range(count):
        start = chance.randrange(len(text) - size)
        (path := folder / str(number // 500) / f"{number}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text[start : start + size], encoding="utf-8")
    (first, peak), (second, _) = index(folder, data_dir), index(folder, data_dir)
    print(f"{count:,} files: {first:.1f} s, {peak:.0f} MB; again {second:.2f} s: {second / first:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--copies", type=int, default=50, help="of each PDF and Office file")
    parser.add_argument("--files", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--size", type=int, default=4000, help="characters in each small file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache_bytecode(Path(scratch))
        if arguments.copies:
            against_libraries(arguments.documents, Path(scratch), arguments.copies)
        for count in arguments.files:
            small_files(arguments.text.read_text(encoding="utf-8"), Path(scratch), count, arguments.size)


if __name__ == "__main__":
    main()

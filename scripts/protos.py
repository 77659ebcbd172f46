"""Generates the Python code for proto/, checks that the committed code is fresh, or lints with buf."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import yaml

PROTO = Path(__file__).resolve().parent.parent / "proto"


def stage(folder: Path) -> list[str]:
    """Copy our files and Google's imports under one root, so that no tool needs the network."""
    for file in distribution("googleapis-common-protos").files or ():
        if file.suffix == ".proto":
            # The package ships this one under a name that its own generated code does not use.
            target = folder / str(file).replace("operations_proto.proto", "operations.proto")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(str(file.locate()), target)
    shutil.copytree(PROTO, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.py*", "buf.yaml"))
    return sorted(path.relative_to(PROTO).as_posix() for path in PROTO.rglob("*.proto"))


def generate(folder: Path) -> dict[Path, str]:
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--pyi_out=."]
    subprocess.run([*protoc, *stage(folder)], cwd=folder, check=True)
    return generated_code(folder)


def generated_code(root: Path) -> dict[Path, str]:
    paths = [*root.rglob("*_pb2.py"), *root.rglob("*_pb2.pyi")]
    return {path.relative_to(root): path.read_text(encoding="utf-8") for path in paths}


def lint(folder: Path) -> int:
    stage(folder)
    config = yaml.safe_load((PROTO / "buf.yaml").read_text(encoding="utf-8"))
    del config["deps"]
    (folder / "buf.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return subprocess.run(["buf", "lint", "--path", "citewell_proto"], cwd=folder, check=False).returncode


def main() -> int | str:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["generate", "check", "lint"])
    action = parser.parse_args().action
    with tempfile.TemporaryDirectory() as scratch:
        if action == "lint":
            return lint(Path(scratch))
        fresh = generate(Path(scratch))
    if action == "check":
        return (
            0 if fresh == generated_code(PROTO) else "Stale generated code: run scripts/protos.py generate."
        )
    for path, text in fresh.items():
        (PROTO / path).write_text(text, encoding="utf-8", newline="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

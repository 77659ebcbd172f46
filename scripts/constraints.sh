#!/usr/bin/env bash
# Writes constraints.txt: the versions that CI tests. Pass --upgrade to move them forward. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
    --no-header --no-annotate --quiet --output-file constraints.txt "$@"

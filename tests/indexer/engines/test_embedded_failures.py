"""What a kill or a full disk leaves in the embedded engine's folder."""

import shutil

import pytest

from citewell_indexer.engines.embedded.engine import EmbeddedEngine
from citewell_indexer.engines.protocol import Cursor
from tests.helpers.entries import asking, chunk_keys, entry, keys, write


@pytest.mark.parametrize("uncommitted", [["chunks", "documents"], ["documents"]], ids=" and ".join)
@pytest.mark.parametrize("empty", [False, True], ids=["whole files", "empty files"])
def test_a_batch_whose_commit_was_cut_short_is_applied_again(tmp_path, uncommitted, empty):
    folder, before = tmp_path / "index", tmp_path / "before"
    write(EmbeddedEngine(folder), 1, [entry(1, "kept"), entry(2, "old"), entry(3, "gone")])
    shutil.copytree(folder, before)
    batch = {"added": [entry(2, "new")], "removed": [3]}
    write(EmbeddedEngine(folder), 2, **batch)
    for name in uncommitted:  # A commit writes its files, and replaces meta.json last.
        (deletions,) = (folder / name).glob("*.del")
        if empty:
            deletions.unlink()  # Not truncated: tantivy may still have it mapped.
            deletions.touch()
        shutil.copy(before / name / "meta.json", folder / name)

    engine = EmbeddedEngine(folder)
    assert (engine.snapshot().cursor, engine.is_damaged()) == (Cursor(1), False)
    index = write(engine, 2, **batch)
    assert (index.cursor, engine.is_damaged()) == (Cursor(2), False)
    assert (keys(index), chunk_keys(index)) == ([1, 2], [(1, 0), (2, 0)])
    assert [keys(index, asking(word)) for word in ("kept", "old", "new", "gone")] == [[1], [], [2], []]

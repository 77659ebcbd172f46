import hashlib
import json
import signal
import socket

import pytest

from citewell.app.admin.data_stores import get_data_store
from citewell.app.admin.status import store_status
from citewell.app.documents.indexing import ensure_store
from tests.helpers.harness import eventually, install, run, start

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs" / "Über uns").mkdir(parents=True)
    (tmp_path / "docs" / "Über uns" / "Café Notes.TXT").write_text(
        "The café opens at eight.", encoding="utf-16"
    )
    (tmp_path / "docs" / "lift.md").write_text("The lift is out of order.")
    return tmp_path / "docs"


def results(query, cwd):
    return json.loads(run("search", query, "--json", cwd=cwd).stdout).get("results", [])


def test_a_second_run_touches_only_what_changed(folder, tmp_path):
    assert "2 added." in run("index", "docs", "docs/lift.md", cwd=tmp_path).stdout
    (folder / "lift.md").write_text("The stairs are closed.")
    assert "1 updated, 1 unchanged." in run("index", folder, cwd=tmp_path).stdout
    assert results("order", tmp_path) == []

    (found,) = results("cafe", tmp_path)
    uri = (folder / "Über uns" / "Café Notes.TXT").resolve().as_uri()
    assert found["id"] == hashlib.sha256(uri.encode()).hexdigest()[:32]
    derived = found["document"]["derivedStructData"]
    assert (derived["title"], derived["link"]) == ("Café Notes", uri)


def test_a_bad_file_fails_alone_and_nothing_is_passed_over_in_silence(folder, tmp_path):
    (folder / "broken.pdf").write_text("not a PDF")
    (folder / "song.mp3").write_bytes(b"ID3")
    (folder / ".hidden.md").write_text("Hidden.")
    done = run("index", ".", cwd=tmp_path, status=1)
    assert "2 added, 1 skipped, 1 failed." in done.stdout
    assert "broken.pdf: " in done.stderr
    assert "song.mp3: There is no parser" in done.stderr
    assert len(results("", tmp_path)) == 2


def test_several_first_runs_at_once_share_one_directory(tmp_path):
    for n in range(3):
        (tmp_path / f"f{n}").mkdir()
        for m in range(20):
            (tmp_path / f"f{n}" / f"{m}.txt").write_text(f"Note {n} {m} about cranes.")
    processes = [start("index", f"f{n}", cwd=tmp_path) for n in range(3)]
    ends = sorted((process.communicate()[1], process.returncode) for process in processes)
    assert ends == [("", 0), ("", 0), (f"Created a new installation in {tmp_path / 'citewell-data'}.\n", 0)]
    assert json.loads(run("search", "cranes", "--json", cwd=tmp_path).stdout)["totalSize"] == 60


def test_a_first_run_works_with_no_route_to_the_hub(folder, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": tmp_path / "hub"}
        done = run("search", "lift", "--index", folder, cwd=tmp_path, CITEWELL_MODELS_DIR="", **hub)
    assert done.stdout.startswith("The lift is out of order. [1]")
    assert "sized by bytes" in done.stderr
    assert "CITEWELL_MODELS_DIR" in done.stderr
    with install(tmp_path / "citewell-data") as installation:
        assert get_data_store(installation, "default").tokenizer == "bytes"


def test_a_linked_file_that_is_also_named_is_added_once(folder, tmp_path):
    (folder / "elevator.md").symlink_to(folder / "lift.md")
    assert "3 added." in run("index", folder, folder / "elevator.md", cwd=tmp_path).stdout


def test_the_report_and_the_status_name_each_failure_also_as_json(folder, tmp_path):
    (folder / "broken.pdf").write_text("not a PDF")
    report = json.loads(run("index", "docs", "missing", "--json", cwd=tmp_path, status=1).stdout)
    assert (report["added"], report["removed"], report["failed"]) == (2, 0, 2)
    assert [failure["file"].rpartition("/")[2] for failure in report["failures"]] == ["missing", "broken.pdf"]
    (state,) = json.loads(run("status", "--json", cwd=tmp_path).stdout)["stores"]
    assert (state["documents"], state["failed"], state["embedding_backlog"]) == (2, 2, 0)
    assert "broken.pdf: " in run("status", cwd=tmp_path).stdout


def test_a_path_is_excluded_as_the_shell_completes_it(folder, tmp_path):
    assert "1 added." in run("index", "docs", "--exclude", "docs/Über uns/", cwd=tmp_path).stdout


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_ended_resumes_with_nothing_lost_or_doubled(tmp_path, ending):
    (tmp_path / "docs").mkdir()
    for n in range(2500):
        (tmp_path / "docs" / f"{n}.txt").write_text(f"Note {n} about cranes.")
    with install(tmp_path / "citewell-data") as installation:
        ensure_store(installation, "default", print)
        with start("index", "docs", cwd=tmp_path) as process:
            eventually(lambda: store_status(installation, "default", 0).documents)
            process.send_signal(ending)
            assert "Traceback" not in process.communicate()[1]
    report = json.loads(run("index", "docs", "--json", cwd=tmp_path).stdout)
    assert report["unchanged"] > 0
    assert report["added"] + report["unchanged"] == 2500
    assert json.loads(run("search", "cranes", "--json", cwd=tmp_path).stdout)["totalSize"] == 2500

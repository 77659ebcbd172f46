"""The data directory's disk fills up under a server, and is then given room again."""

import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.helpers.fault_rig import STORE, Clients, put, server_process, verify
from tests.helpers.harness import LOCATION, eventually, install

pytestmark = pytest.mark.external

# A small disk that only the server sees, so that no privilege is needed.
ON_OWN_DISK = "unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64m tmpfs disk && exec "$@"', "sh"


def test_writes_are_refused_searches_go_on_and_it_recovers(tmp_path):
    (tmp_path / "disk").mkdir()
    if not shutil.which("unshare") or subprocess.run([*ON_OWN_DISK, "true"], cwd=tmp_path).returncode:
        pytest.skip("needs Linux with user namespaces, to mount a small disk")
    settings, clients = {"data_dir": "disk/data", "database_url": "", "opensearch_url": ""}, Clients()
    with server_process(tmp_path, settings, ON_OWN_DISK) as vertex:
        disk = Path(f"/proc/{vertex.process.pid}/cwd/disk")
        config = {"display_name": "All", "content_config": "CONTENT_REQUIRED"}
        vertex.call("CreateDataStore", parent=LOCATION, data_store_id="default", data_store=config)
        put(vertex, "kept", 1)
        clients.possible["kept"] = {1}
        assert vertex.ids(STORE, "keptv1") == ["kept"]

        with clients.busy(vertex, searchers=2):
            eventually(lambda: clients.outcomes["write ok"] > 20)
            with (disk / "filler").open("ab", buffering=0) as filler:

                def is_full():
                    with suppress(OSError):
                        while filler.write(bytes(1 << 20)):
                            pass
                    return clients.outcomes["write refused"] > 20

                eventually(is_full)
                assert vertex.ids(STORE, "keptv1") == ["kept"]
            (disk / "filler").unlink()
            written = clients.outcomes["write ok"]
            eventually(lambda: clients.outcomes["write ok"] > written + 20)

        assert not clients.outcomes["search refused"]
        assert all("disk is full" in error for error in clients.errors), clients.errors
        eventually(lambda: vertex.search(STORE, "apples") and not vertex.warnings)
        # The disk lasts only as long as the server, which is frozen so that the copy is of one moment.
        vertex.process.send_signal(signal.SIGSTOP)
        shutil.copytree(disk / "data", tmp_path / "copy")
    with install(tmp_path / "copy", database_url="", opensearch_url="") as installation:
        verify(installation, clients.possible)
    print(f"\nCalls: {dict(clients.outcomes)}.")

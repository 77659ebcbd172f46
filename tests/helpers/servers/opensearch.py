"""Real OpenSearch nodes on loopback, which can be killed, paused and restarted one by one.

The server is found in the conda prefix that SERVERS_PREFIX names, or else on the PATH.
"""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from tests.helpers.servers.ports import free_ports, hand_over, unprivileged

_HOST = "127.0.0.1"
_START_SECONDS = 240
_MODULES = ("analysis-common", "lang-painless", "transport-netty4")  # Each further one slows the start.
_LOGGING = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%p][%c{1.}] %m%n
rootLogger.level = info
rootLogger.appenderRef.console.ref = console
"""


def distribution():
    """The server's folder, or None if it is not installed."""
    prefix = os.environ.get("SERVERS_PREFIX")
    script = shutil.which("opensearch", path=prefix and str(Path(prefix, "bin")))
    return script and Path(script).resolve().parents[1]


@contextmanager
def opensearch_nodes(count=1, *, heap="512m", short_lived=True):
    """Yields the nodes of a new cluster, once it has formed. Three outlive the loss of any one.

    `short_lived` gives up Java's optimising compiler for a quicker start. Turn it off to measure speed.
    """
    if not distribution():
        raise RuntimeError("OpenSearch was not found. Put it on the PATH, or set SERVERS_PREFIX.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="opensearch-")))
        folder.chmod(0o755)
        ports = free_ports(2 * count)
        peers = {f"node-{n}": port for n, port in enumerate(ports[count:])}
        java = [f"-Xms{heap}", f"-Xmx{heap}", *["-XX:TieredStopAtLevel=1"] * short_lived]
        nodes = [Node(folder / name, port, peers, java) for name, port in zip(peers, ports, strict=False)]
        for node in nodes:
            stack.callback(node.kill)
            node.start(wait=False)
        for node in nodes:
            node.wait(nodes=count)
        yield nodes


class Node:
    def __init__(self, home, port, peers, java_options):
        """`peers` has the transport port of each node by name, and `home` is named for this one."""
        self.url = f"http://{_HOST}:{port}"
        self.data = home / "data"
        self.log = home / "logs" / "console.log"
        self._home, self._port, self._java_options = home, port, java_options
        self._process = None
        _furnish(home, _settings(home.name, port, peers))

    @property
    def pid(self):
        return self._process.pid

    def start(self, *, wait=True):
        """After `kill`, it comes back with the same ports and data."""
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                unprivileged(_command(self._home, self._java_options)),
                cwd=self._home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if wait:
            self.wait()

    def wait(self, nodes=1, status="yellow"):
        """Until it is in a cluster of at least so many nodes, whose health is at least that good."""
        deadline = time.monotonic() + _START_SECONDS
        path = f"/_cluster/health?wait_for_nodes=ge({nodes})&wait_for_status={status}&timeout=1s"
        while not self._answers(path):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"OpenSearch did not become healthy:\n{self.log.read_text()[-8000:]}")
            time.sleep(0.1)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def pause(self):
        """It then accepts connections, and answers nothing."""
        self._process.send_signal(signal.SIGSTOP)

    def resume(self):
        self._process.send_signal(signal.SIGCONT)

    def _answers(self, path):
        try:
            with closing(HTTPConnection(_HOST, self._port, timeout=5)) as connection:
                connection.request("GET", path)
                return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False


def _settings(name, port, peers):
    return {
        "cluster.name": f"tests-{min(peers.values())}",
        "node.name": name,
        "network.host": _HOST,
        "http.port": port,
        "transport.port": peers[name],
        "discovery.seed_hosts": [f"{_HOST}:{own}" for own in peers.values()],
        "cluster.initial_cluster_manager_nodes": list(peers),
        # A developer's disk is often fuller than a server's may be.
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }


def _furnish(home, settings):
    """A home of its own, since the installed one may be read-only."""
    for name in ("config", "data", "logs", "plugins", "tmp"):
        (home / name).mkdir(parents=True)
    for name in ("bin", "lib"):
        (home / name).symlink_to(distribution() / name)
    for name in _MODULES:  # Copied, since the server grants permissions to its code by real path.
        shutil.copytree(distribution() / "modules" / name, home / "modules" / name)
    (home / "config" / "opensearch.yml").write_text(json.dumps(settings))
    (home / "config" / "log4j2.properties").write_text(_LOGGING)
    for name in ("config", "data", "logs", "tmp"):
        hand_over(home / name)


def _command(home, java_options):
    """Java itself: the server's script would start it four more times, to work these options out."""
    installed = distribution()
    javas = (installed / "jdk/bin/java", installed.parents[1] / "lib/jvm/bin/java")
    agent = installed / "agent/opensearch-agent.jar"
    return [
        next((java for java in javas if java.exists()), "java"),
        *java_options,
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        f"-javaagent:{agent}" if agent.exists() else "-Djava.security.manager=allow",
        "-Dfile.encoding=UTF-8",
        "-Djna.nosys=true",
        "-Dio.netty.noUnsafe=true",
        "-Dlog4j2.disable.jmx=true",
        f"-Djava.io.tmpdir={home / 'tmp'}",
        f"-Dopensearch.path.home={home}",
        f"-Dopensearch.path.conf={home / 'config'}",
        "-Dopensearch.distribution.type=tar",
        *("-cp", installed / "lib/*"),
        "org.opensearch.bootstrap.OpenSearch",
    ]

"""What starting any server takes."""

import os
import pwd
import shutil
import socket
from contextlib import ExitStack


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def unprivileged(command):
    """The servers refuse to run as root.

    Not `subprocess`'s `user=`: that forks, and a fork of a process in which gRPC is busy may crash.
    """
    if os.geteuid():
        return command
    nobody = pwd.getpwnam("nobody")
    return ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", *command]


def hand_over(folder):
    """Lets an `unprivileged` command write there."""
    if not os.geteuid():
        shutil.chown(folder, "nobody")

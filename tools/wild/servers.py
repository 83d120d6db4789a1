"""Runs servers for the length of a `with` block, on free ports and in a temporary folder."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from programs import WildError

HOST = "127.0.0.1"
START_SECONDS = 300


class Servers(ExitStack):
    """The processes of one service, and the folder that holds their data."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="holdfast-wild-")))
        self._processes: list[subprocess.Popen[bytes]] = []

    def port(self) -> int:
        """Reserve a port. A server may listen on it, and the system gives it to nobody else."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        return int(holder.getsockname()[1])

    def start(self, *command: object, user: int | None = None, stop: int = signal.SIGKILL) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=self.folder,
                # Nothing of the caller's environment gets in: these programs read credentials and proxies.
                env={"PATH": os.defpath, "HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=user,
                start_new_session=True,  # A Ctrl-C is for the caller, which then stops the servers.
            )
        self._processes.append(process)
        self.callback(process.wait)
        self.callback(process.send_signal, stop)
        return process

    def run(self, *command: object, user: int | None = None) -> None:
        if self.start(*command, user=user).wait():
            raise self._failure()

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if time.monotonic() > deadline or any(process.poll() for process in self._processes):
                raise self._failure()
            time.sleep(0.2)

    def _failure(self) -> WildError:
        return WildError("a server did not start:\n" + (self.folder / "log").read_text()[-3000:])


def succeeds(*command: object) -> bool:
    return not subprocess.run([str(word) for word in command], env={}, capture_output=True).returncode


def listens(port: int) -> bool:
    with socket.socket() as client:
        return not client.connect_ex((HOST, port))

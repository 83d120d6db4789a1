"""Starts, finds and stops the servers' processes.

A server holds a lock on its pid file and its listening socket from birth to death. So a held lock
proves that the pid and the port are still ours, which neither a pid nor an answer on the port does.
"""

from __future__ import annotations

import errno
import fcntl
import http.client
import os
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from instance import HERE, HOST, CloudError, Server, failure

START_SECONDS = 600
STOP_SECONDS = 30


def listen(server: Server) -> socket.socket:
    try:
        return socket.create_server((HOST, server.port), backlog=512)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise CloudError(
            f"port {server.port}, for {server.service.name}, is taken by another program, perhaps another "
            "checkout's cloud. Stop that, or set CLOUD_PORT to the first of 30 free ports"
        ) from None


def manage(server: Server, venv: Path, *arguments: str) -> None:
    """Run the service's own management command."""
    name = server.service.name
    with (server.folder / "log").open("a") as log:
        command = ["manage", name, "--config-file", config_name(server), *arguments]
        if _spawn(server, venv, command, log.fileno()).wait():
            raise failure(f"{name}-manage failed for {server}", server.folder / "log")


def config_name(server: Server) -> str:
    return "glance-api.conf" if server.service.name == "glance" else f"{server.service.name}.conf"


def start(server: Server, venv: Path, listener: socket.socket) -> None:
    with (server.folder / "pid").open("w") as pid, (server.folder / "log").open("w") as log, listener:
        fcntl.flock(pid, fcntl.LOCK_EX)
        command = ["serve", server.service.name, str(listener.fileno())]
        _spawn(server, venv, command, log.fileno(), keep=(pid.fileno(), listener.fileno()))


def _spawn(
    server: Server, venv: Path, arguments: list[str], log: int, keep: tuple[int, ...] = ()
) -> subprocess.Popen[bytes]:
    # Nothing of the caller's environment gets in: OpenStack reads OS_* variables, proxies and ~/.config.
    environment = {"PATH": os.defpath, "HOME": str(server.folder), "no_proxy": "*", "EVENTLET_NO_GREENDNS": "yes"}
    return subprocess.Popen(
        [str(venv / "bin" / "python"), "-X", "utf8", "-W", "ignore", str(HERE / "serve.py"), *arguments],
        cwd=server.folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        pass_fds=keep,
        start_new_session=bool(keep),  # A server outlives this command and its terminal.
    )


def running(server: Server) -> bool:
    try:
        with (server.folder / "pid").open() as pid:
            fcntl.flock(pid, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def answers(server: Server, seconds: float) -> bool:
    """Ask for the service's versions. A server that is still starting answers once it is ready."""
    if not running(server):
        return False
    try:
        with closing(http.client.HTTPConnection(HOST, server.port, timeout=seconds)) as connection:
            connection.request("GET", "/")
            return connection.getresponse().status < http.HTTPStatus.INTERNAL_SERVER_ERROR
    except (OSError, http.client.HTTPException):
        return False


def wait_for(server: Server) -> None:
    if not answers(server, START_SECONDS):
        raise failure(f"{server} does not answer", server.folder / "log")


def stop(server: Server) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    while running(server):
        if time.monotonic() > deadline:
            raise CloudError(f"{server} did not stop")
        # The file is empty until a new server has written to it.
        if pid := (server.folder / "pid").read_text():
            # Neutron survives SIGTERM outside its own launcher, and SQLite loses nothing to SIGKILL.
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        time.sleep(0.02)

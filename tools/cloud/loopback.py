"""Keeps a server's process on this machine."""

import socket
import sys
import types
from typing import Any

LOOPBACK = (None, "127.0.0.1", "::1", "localhost")


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    elif event == "subprocess.Popen" and "sudo" in arguments[1]:
        raise _refusal("sudo")
    else:
        return
    if host not in LOOPBACK:
        raise _refusal(f"{event} for {host!r}")


def _refusal(what: str) -> PermissionError:
    # OpenStack swallows many errors, so the log gets a line of its own.
    message = f"the local cloud stays on loopback and without root: refused {what}"
    print(message, file=sys.stderr, flush=True)
    return PermissionError(message)


def confine() -> None:
    sys.addaudithook(audit)

    # OpenStack imports netifaces, which needs a compiler, only to list the machine's other addresses.
    netifaces = types.ModuleType("netifaces")
    vars(netifaces).update(interfaces=list)
    sys.modules["netifaces"] = netifaces

    # The defaults of my_ip and host are computed at import, by a route probe and a name lookup.
    from oslo_utils import netutils

    netutils.get_my_ipv4 = lambda: "127.0.0.1"
    socket.getfqdn = lambda name="": "localhost"

"""What an instance of the cloud consists of, and where it lives."""

from __future__ import annotations

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent.parent / ".cache" / "cloud"
HOST = "127.0.0.1"
PASSWORD = "secret"
REGIONS = ("RegionOne", "RegionTwo")
DEFAULT_PORT = 15100
PORTS_PER_REGION = 10


class CloudError(Exception):
    """A failure whose message tells the user all there is to know."""


@dataclass(frozen=True)
class Service:
    """One of OpenStack's projects, as the catalog lists it."""

    name: str
    catalog_type: str
    path: str = ""
    needs: tuple[str, ...] = ()


# A service's place here is its offset among its region's ports.
SERVICES = {
    service.name: service
    for service in (
        Service("keystone", "identity", "/v3"),
        Service("neutron", "network"),
        Service("glance", "image"),
        Service("placement", "placement"),
        Service("nova", "compute", "/v2.1", needs=("neutron", "glance", "placement")),
        Service("cinder", "volumev3", "/v3/%(project_id)s", needs=("glance",)),
    )
}


@dataclass(frozen=True)
class Server:
    """One service in one region: a process, a port and a folder."""

    service: Service
    region: str
    port: int
    folder: Path

    def __str__(self) -> str:
        return f"{self.service.name} in {self.region}"

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}{self.service.path}"


@dataclass(frozen=True)
class Instance:
    """A whole cloud: a range of ports and a state folder."""

    port: int
    state: Path

    @classmethod
    def from_environment(cls) -> Instance:
        text = os.environ.get("CLOUD_PORT", "").strip() or str(DEFAULT_PORT)
        highest = 65536 - PORTS_PER_REGION * (len(REGIONS) + 1)
        if not (text.isdecimal() and len(text) <= 5 and 1024 <= int(text) <= highest):
            raise CloudError(f"CLOUD_PORT must be a number from 1024 to {highest}")
        state = os.environ.get("CLOUD_STATE") or CACHE / f"state-{int(text)}"
        return cls(int(text), Path(state).expanduser().resolve())

    @property
    def keystone(self) -> Server:
        """Keystone is global: one server answers for every region."""
        return Server(SERVICES["keystone"], REGIONS[0], self.port, self.state / "keystone-global")

    def server(self, name: str, region: str) -> Server:
        if name == "keystone":
            return self.keystone
        port = self.port + PORTS_PER_REGION * (REGIONS.index(region) + 1) + list(SERVICES).index(name)
        return Server(SERVICES[name], region, port, self.state / f"{name}-{region}")

    def servers(self, names: list[str]) -> list[Server]:
        found = (self.server(name, region) for name in SERVICES if name in names for region in REGIONS)
        return list(dict.fromkeys(found))

    def check_port(self) -> None:
        """Refuse a state whose catalog leads to other ports, where another cloud may answer."""
        record = self.state / "port"
        if record.exists() and (port := record.read_text()) != str(self.port):
            raise CloudError(
                f"the state in {self.state} belongs to CLOUD_PORT={port}; use that port or another CLOUD_STATE"
            )

    def claim_port(self) -> None:
        draft = self.state / "port.new"
        draft.write_text(str(self.port))
        draft.replace(self.state / "port")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Let one command at a time work on a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "command.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def say(message: str) -> None:
    print(f"cloud: {message}", file=sys.stderr, flush=True)


def failure(what: str, log: Path) -> CloudError:
    tail = "\n".join(log.read_text(errors="replace").splitlines()[-20:])
    return CloudError(f"{what}. The end of {log}:\n{tail}")

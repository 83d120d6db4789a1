"""Writes a server's configuration, and makes its databases on first use."""

from __future__ import annotations

import base64
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from instance import HERE, PASSWORD, REGIONS, Instance, Server
from processes import config_name, manage


def prepare(instance: Instance, server: Server, venv: Path) -> None:
    done = server.folder / "prepared"
    if not done.exists() and server.folder.exists():
        shutil.rmtree(server.folder)
    server.folder.mkdir(exist_ok=True)
    _configure(instance, server, venv)
    if not done.exists():
        _initialise(server, venv)
        done.touch()


def _configure(instance: Instance, server: Server, venv: Path) -> None:
    name = server.service.name
    values = {
        "auth_url": instance.keystone.url,
        "glance_url": instance.server("glance", server.region).url,
        "password": PASSWORD,
        "region": server.region,
        "folder": str(server.folder).replace("$", "$$"),
    }

    def fill(template: str) -> str:
        return (HERE / "conf" / f"{template}.conf").read_text().format_map(values)

    values["credentials"] = fill("credentials")
    (server.folder / config_name(server)).write_text(fill("common") + fill(name), encoding="utf-8")
    for pattern in ("*api-paste.ini", "resource_filters.json", "schema-image.json"):
        for packaged in (venv / "etc" / name).glob(pattern):
            shutil.copy(packaged, server.folder)


def _initialise(server: Server, venv: Path) -> None:
    name = server.service.name
    for database in ("db", "api", "cell0") if name == "nova" else ("db",):
        # Without a write-ahead log, a reader and a writer in one process deadlock.
        with closing(sqlite3.connect(server.folder / f"{database}.sqlite")) as connection:
            connection.execute("pragma journal_mode=wal")

    # Neutron and Placement make their tables as they start.
    if name == "keystone":
        _write_keys(server.folder / "keys")
        manage(server, venv, "db_sync")
        bootstrap = [f"--bootstrap-password={PASSWORD}", f"--bootstrap-region-id={REGIONS[0]}"]
        manage(server, venv, "bootstrap", *bootstrap, f"--bootstrap-public-url={server.url}")
    elif name == "glance":
        manage(server, venv, "db_sync")
    elif name == "nova":
        (server.folder / "instances").mkdir()
        manage(server, venv, "api_db", "sync")
        manage(server, venv, "cell_v2", "map_cell0", "--database_connection=sqlite:///cell0.sqlite")
        manage(server, venv, "cell_v2", "create_cell", "--name=cell1")
        manage(server, venv, "db", "sync")
    elif name == "cinder":
        manage(server, venv, "db", "sync")


def _write_keys(folder: Path) -> None:
    folder.mkdir(mode=0o700)
    for name in ("0", "1"):
        (folder / name).write_bytes(base64.urlsafe_b64encode(os.urandom(32)))

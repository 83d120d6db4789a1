"""The local cloud and the throwaway Pulumi stacks that the demo plays on."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import urllib.error
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
BIN = ROOT / "bin"
CLOUD = str(ROOT / "tools" / "cloud" / "cloud")
SERVICES = ("keystone", "neutron")
REGION = "RegionOne"
USER_SETTINGS = ("OS_", "PG", "PULUMI_", "PROVIDER_", "HOLDFAST_", "TF_")


class DemoError(Exception):
    """The demo could not run, or what it saw differs from what it tells."""


def run(command: list[str], environment: dict[str, str] | None = None, folder: Path | None = None) -> str:
    # In a session of its own, Pulumi is spared a Ctrl-C, and so records all that must be cleaned up.
    done = subprocess.run(
        command,
        env=environment,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
    )
    if done.returncode:
        raise DemoError(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


def stopped_services() -> list[str]:
    """The services that the demo needs and that nobody else has started."""
    listed = subprocess.run([CLOUD, "status", *SERVICES], capture_output=True, text=True).stdout.splitlines()
    started = {line.split()[0] for line in listed if not line.endswith(" down")}
    return [name for name in SERVICES if listed and name not in started]


class Cloud:
    """OpenStack's API, to check Pulumi's word without Pulumi."""

    def __init__(self) -> None:
        lines = (shlex.split(line) for line in run([CLOUD, "env"]).splitlines())
        self.variables = dict(words[1].split("=", 1) for words in lines if words[0] == "export")
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        domain = {"id": "default"}
        user = {"name": self.variables["OS_USERNAME"], "password": self.variables["OS_PASSWORD"], "domain": domain}
        auth = {
            "identity": {"methods": ["password"], "password": {"user": user}},
            "scope": {"project": {"name": self.variables["OS_PROJECT_NAME"], "domain": domain}},
        }
        request = urllib.request.Request(
            self.variables["OS_AUTH_URL"] + "/auth/tokens",
            json.dumps({"auth": auth}).encode(),
            {"Content-Type": "application/json"},
        )
        with self._opener.open(request, timeout=120) as reply:
            self._token = reply.headers["X-Subject-Token"]
            self._urls = {
                service["type"]: endpoint["url"]
                for service in json.load(reply)["token"]["catalog"]
                for endpoint in service["endpoints"]
                if (endpoint["interface"], endpoint["region"]) == ("public", REGION)
            }

    def find(self, kind: str, identifier: str) -> dict[str, Any] | None:
        """Return a project or a port, or None if it is gone."""
        base = {"project": self._urls["identity"], "port": self._urls["network"] + "/v2.0"}[kind]
        request = urllib.request.Request(f"{base}/{kind}s/{identifier}", headers={"X-Auth-Token": self._token})
        try:
            with self._opener.open(request, timeout=120) as reply:
                return dict(json.load(reply)[kind])
        except urllib.error.HTTPError as error:
            if error.code == HTTPStatus.NOT_FOUND:
                return None
            raise


@dataclass
class Update:
    """What one `pulumi up` did, by resource name."""

    operations: dict[str, str]
    ids: dict[str, str]
    messages: list[str]


class Stack:
    """A project with a Pulumi home, a backend and a plugin of its own."""

    def __init__(self, folder: Path, plugin: Path, variables: dict[str, str], wrapper: Sequence[str] = ()) -> None:
        self._folder, self._plugin, self._wrapper, self._exists = folder, plugin, wrapper, False
        self._environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(USER_SETTINGS)},
            **variables,
            "PATH": os.pathsep.join([str(BIN), *os.get_exec_path()]),
            "PULUMI_HOME": str(folder / "home"),
            "PULUMI_BACKEND_URL": "file://.",
            "PULUMI_CONFIG_PASSPHRASE": "demo",
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_IGNORE_AMBIENT_PLUGINS": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
        }

    def up(self, program: str, variables: dict[str, str]) -> Update:
        self._folder.mkdir(exist_ok=True)
        (self._folder / "Pulumi.yaml").write_text(program)
        if not self._exists:
            self._create()
        update = Update({}, {}, [])
        for line in self._pulumi("up --yes --skip-preview --json", variables).splitlines():
            event = json.loads(line)
            if step := event.get("resOutputsEvent", {}).get("metadata"):
                name = step["urn"].rpartition("::")[2]
                update.operations[name] = "replace" if "replace" in step["op"] else step["op"]
                if step.get("new"):
                    update.ids[name] = step["new"]["id"]
            elif "holdfast: " in (message := event.get("diagnosticEvent", {}).get("message", "")):
                update.messages.append(message.strip())
        return update

    def destroy(self) -> None:
        if self._exists:
            self._pulumi("destroy --yes --skip-preview", {})

    def _create(self) -> None:
        version = run([str(self._plugin), "-version"], self._environment).strip().lstrip("v")
        installed = self._folder / "home" / "plugins" / f"{self._plugin.name.removeprefix('pulumi-')}-v{version}"
        installed.mkdir(parents=True)
        (installed / self._plugin.name).symlink_to(self._plugin)
        self._pulumi("stack init demo", {})
        self._exists = True

    def _pulumi(self, words: str, variables: dict[str, str]) -> str:
        command = [*self._wrapper, str(BIN / "pulumi"), *words.split(), "--non-interactive", "--color=never"]
        return run(command, {**self._environment, **variables}, self._folder)

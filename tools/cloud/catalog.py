"""Fills Keystone with the regions, the endpoints and the user that the services sign in as."""

from __future__ import annotations

import json
import urllib.parse
import urllib.request
from typing import Any

from instance import PASSWORD, REGIONS, SERVICES, Instance


class Keystone:
    """The identity API, as the administrator."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self._headers = {"Content-Type": "application/json"}
        admin = {"name": "admin", "domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": {**admin, "password": PASSWORD}}}
        self.call("POST", "/auth/tokens", {"auth": {"identity": identity, "scope": {"project": admin}}})

    def call(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, self._headers, method=method)
        with self._opener.open(request, timeout=120) as reply:
            if token := reply.headers["X-Subject-Token"]:
                self._headers["X-Auth-Token"] = token
            return json.loads(reply.read() or "null")

    def ensure(self, kind: str, key: dict[str, str], **rest: str) -> str:
        """Return the ID of the object with this key, creating it if need be."""
        for found in self.call("GET", f"/{kind}s?{urllib.parse.urlencode(key)}")[f"{kind}s"]:
            if key.items() <= found.items():
                return str(found["id"])
        return str(self.call("POST", f"/{kind}s", {kind: {**key, **rest}})[kind]["id"])


def fill(instance: Instance) -> None:
    done = instance.keystone.folder / "catalogued"
    if done.exists():
        return
    keystone = Keystone(instance.keystone.url)
    project = keystone.ensure("project", {"name": "service"}, domain_id="default")
    user = keystone.ensure("user", {"name": "service"}, domain_id="default", password=PASSWORD)
    for role in ("admin", "service"):
        keystone.call("PUT", f"/projects/{project}/users/{user}/roles/{keystone.ensure('role', {'name': role})}")
    for region in REGIONS:
        keystone.ensure("region", {"id": region})
    for name, service in SERVICES.items():
        service_id = keystone.ensure("service", {"type": service.catalog_type}, name=name)
        for region in REGIONS:
            for interface in ("public", "internal", "admin"):
                key = {"service_id": service_id, "region_id": region, "interface": interface}
                keystone.ensure("endpoint", key, url=instance.server(name, region).url)
    done.touch()

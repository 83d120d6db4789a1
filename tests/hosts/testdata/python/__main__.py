from __future__ import annotations

from typing import Any

import pulumi
from pulumi import dynamic

config = pulumi.Config()
release = config.require("release")

parent = pulumi.ComponentResource("acme:data:Shelf", "shelf") if config.get_bool("shelved") else None
pulumi.CustomResource(
    "openstack:blockstorage/volume:Volume",
    config.require("name"),
    {"size": 1, "name": "orders", "description": release, "region": config.require("region")},
    pulumi.ResourceOptions(
        version="5.5.1",
        parent=parent,
        # alias
    ),
)

pulumi.ComponentResource("store:index:Store", "store", {"label": release}, remote=True)


class Keys(dynamic.ResourceProvider):
    """Each release replaces the key, which keeps its ID."""

    def create(self, props: dict[str, Any]) -> dynamic.CreateResult:
        return dynamic.CreateResult("acme", props)

    def diff(self, _id: str, _olds: dict[str, Any], _news: dict[str, Any]) -> dynamic.DiffResult:
        changed = _olds["release"] != _news["release"]
        return dynamic.DiffResult(changed, ["release"] if changed else [])


class Key(dynamic.Resource):
    """A dynamic resource needs a class of its own."""


Key(Keys(), "key", {"release": release})

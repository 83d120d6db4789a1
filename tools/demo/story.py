"""Makes two changes with the stock provider and with Holdfast, side by side, on the local cloud."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from show import paint, play, row, say, show_edit, show_messages
from stage import BIN, CLOUD, REGION, SERVICES, Cloud, DemoError, Stack, Update, run, stopped_services

PLUGINS = {"stock": BIN / "stock" / "pulumi-resource-openstack", "holdfast": BIN / "pulumi-resource-openstack"}
HATCH = "PROVIDER_DISABLE_REPLACEMENTS"

FIRST = f"""\
name: demo
runtime: yaml
resources:
  project:
    type: openstack:identity:Project
    properties:
      description: Production
  network:
    type: openstack:networking:Network
    properties:
      region: {REGION}
  port:
    type: openstack:networking:Port
    properties:
      deviceOwner: team-blue
      networkId: ${{network.id}}
      region: {REGION}
"""
PINNED = FIRST.replace("Production\n", f"Production\n      region: {REGION}\n")
HANDED_OVER = PINNED.replace("team-blue", "team-green")


class Story:
    """The stock provider's stack and Holdfast's, which always run the same program."""

    def __init__(self, cloud: Cloud, stacks: list[Stack], pool: ThreadPoolExecutor) -> None:
        self._cloud, self._stacks, self._pool = cloud, stacks, pool
        self._program = ""
        self._updates: list[Update] = []

    def tell(self) -> None:
        say("Deploying a project, a network and a port twice: with the stock provider, and with Holdfast.")
        self._up(FIRST, {})

        say(paint("\n1. The guard: name the region that the project has always been in.\n", "bold"))
        self._change("project", PINNED, {})

        say(paint("\n2. The hatch: a real change, which Neutron can make in place.\n", "bold"))
        port = self._change("port", HANDED_OVER, {HATCH: "true"})
        if port["device_owner"] != "team-green":
            raise DemoError("Neutron does not have the port's new owner")
        say(f"\n   Neutron confirms that the same port now belongs to {port['device_owner']}.")

    def _up(self, program: str, variables: dict[str, str]) -> None:
        self._updates = list(self._pool.map(lambda stack: stack.up(program, variables), self._stacks))
        self._program = program

    def _change(self, resource: str, program: str, variables: dict[str, str]) -> dict[str, object]:
        """Show what an edit does on both sides, and return the cloud's view of what Holdfast kept."""
        show_edit(self._program, program, resource)
        say("\n   $ " + "".join(f"{name}={value} " for name, value in variables.items()) + "pulumi up\n")
        before = [update.ids[resource] for update in self._updates]
        self._up(program, variables)
        after = [update.ids[resource] for update in self._updates]
        originals = [self._cloud.find(resource, identifier) for identifier in before]

        say(paint(row("", ["stock provider", "Holdfast"]), "bold"))
        say(row("Pulumi's step", [update.operations[resource] for update in self._updates]))
        say(row("ID before", [identifier[:8] for identifier in before]))
        say(row("ID after", [identifier[:8] for identifier in after]))
        fates = row("The original", ["still there" if found else "destroyed" for found in originals])
        say(fates.replace("destroyed", paint("destroyed", "red")).replace("still there", paint("still there", "green")))
        show_messages(self._updates[1].messages)

        if after[0] == before[0] or originals[0]:
            raise DemoError(f"the stock provider was expected to replace the {resource}, and did not")
        if after[1] != before[1] or not originals[1]:
            raise DemoError(f"Holdfast was expected to keep the {resource}, and did not")
        return originals[1]


def destroy(stacks: list[Stack]) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(Stack.destroy, stacks))


def perform(cleanup: ExitStack) -> None:
    for program in (BIN / "pulumi", BIN / "pulumi-language-yaml", *PLUGINS.values()):
        if not program.is_file():
            raise DemoError(f"{program} is missing: `make demo` builds it")
    if ours := stopped_services():
        cleanup.callback(run, [CLOUD, "down", *ours])
    if subprocess.run([CLOUD, "up", *SERVICES]).returncode:
        raise DemoError("the local cloud did not start")
    cloud = Cloud()
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="holdfast-demo-")))
    # The story begins with a user who has never named a region.
    variables = {name: value for name, value in cloud.variables.items() if name != "OS_REGION_NAME"}
    stacks = [Stack(folder / name, plugin, variables) for name, plugin in PLUGINS.items()]
    cleanup.callback(destroy, stacks)
    # Leaving the pool waits for an update under way, so that the stacks know all that they made.
    pool = cleanup.enter_context(ThreadPoolExecutor())
    cleanup.callback(say, "\nCleaning up.")
    Story(cloud, stacks, pool).tell()


if __name__ == "__main__":
    sys.exit(play(perform, __doc__))

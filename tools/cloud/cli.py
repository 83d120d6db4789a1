"""A real OpenStack on 127.0.0.1. CLOUD_PORT and CLOUD_STATE select another instance."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import catalog
import packages
import processes
from instance import HOST, PASSWORD, REGIONS, SERVICES, CloudError, Instance, exclusive, say
from prepare import prepare

STATUS_SECONDS = 30


def up(instance: Instance, names: list[str]) -> int:
    """start services, and those that they need; installs OpenStack on first use"""
    servers = instance.servers(["keystone", *names, *(need for name in names for need in SERVICES[name].needs)])
    with exclusive(instance.state):
        instance.check_port()
        began = time.monotonic()
        # Taking the ports first finds a clash before anything slow is done.
        listeners = {server: processes.listen(server) for server in servers if not processes.running(server)}
        if listeners:
            venv = packages.install()
            instance.claim_port()
            say("starting " + ", ".join(dict.fromkeys(server.service.name for server in listeners)))
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(lambda server: prepare(instance, server, venv), listeners))
        # Nova signs in and looks up Placement as it starts, so the catalog comes first.
        if instance.keystone in listeners:
            processes.start(instance.keystone, venv, listeners[instance.keystone])
        processes.wait_for(instance.keystone)
        catalog.fill(instance)
        for server, listener in listeners.items():
            if server != instance.keystone:
                processes.start(server, venv, listener)
        for server in servers:
            processes.wait_for(server)
        if listeners:
            say(f"up at {instance.keystone.url} after {time.monotonic() - began:.0f} s")
    return 0


def down(instance: Instance, names: list[str]) -> int:
    """stop services; their data stays"""
    if instance.state.exists():
        with exclusive(instance.state):
            for server in reversed(instance.servers(names)):
                processes.stop(server)
    return 0


def status(instance: Instance, names: list[str]) -> int:
    """list services; fails unless all of them are up"""
    instance.check_port()
    servers = instance.servers(names)
    with ThreadPoolExecutor(len(servers)) as pool:
        answers = list(pool.map(lambda server: processes.answers(server, STATUS_SECONDS), servers))
    for server, answer in zip(servers, answers):
        state = "up" if answer else "not answering" if processes.running(server) else "down"
        print(f"{server.service.name:<10} {server.region:<10} {HOST}:{server.port}  {state}")
    return 0 if all(answers) else 1


def env(instance: Instance) -> int:
    """print shell lines that point OpenStack clients at this cloud, and at no other"""
    instance.check_port()
    for name in sorted(os.environ):
        if re.fullmatch(r"OS_\w*", name, re.ASCII):
            print("unset", name)
    variables = {
        "OS_AUTH_URL": instance.keystone.url,
        "OS_USERNAME": "admin",
        "OS_PASSWORD": PASSWORD,
        "OS_PROJECT_NAME": "admin",
        "OS_USER_DOMAIN_NAME": "Default",
        "OS_PROJECT_DOMAIN_NAME": "Default",
        "OS_REGION_NAME": REGIONS[0],
        "OS_IDENTITY_API_VERSION": "3",
        # Clients stop at the first clouds.yaml that they find, and look here first.
        "OS_CLIENT_CONFIG_FILE": os.devnull,
        "OS_CLIENT_SECURE_FILE": os.devnull,
    }
    if any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or HOST
        if direct != "*" and HOST not in direct.split(","):
            direct += f",{HOST}"
        variables.update(no_proxy=direct, NO_PROXY=direct)
    for name, value in variables.items():
        print(f"export {name}={shlex.quote(value)}")
    return 0


def service_name(text: str) -> str:
    if text not in SERVICES:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(SERVICES)}")
    return text


def main() -> int:
    parser = argparse.ArgumentParser(prog="cloud", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    actions = {"up": up, "down": down, "status": status}
    for name, action in actions.items():
        command = commands.add_parser(name, help=action.__doc__, description=action.__doc__)
        command.add_argument("service", nargs="*", type=service_name, help=f"{', '.join(SERVICES)} (default: all)")
    commands.add_parser("env", help=env.__doc__, description=env.__doc__)
    arguments = parser.parse_args()
    try:
        instance = Instance.from_environment()
        if arguments.command == "env":
            return env(instance)
        return actions[arguments.command](instance, arguments.service or list(SERVICES))
    except (CloudError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

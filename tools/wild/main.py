"""Installs and runs real services on 127.0.0.1, for providers that were built without Holdfast."""

from __future__ import annotations

import argparse
import json
import signal
import sys

import programs
import services
from servers import Servers


def serve(name: str) -> None:
    """Tied to its input, a service cannot outlive the test that started it, even one that is killed."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with Servers() as servers:
        print(json.dumps(services.start(name, servers)), flush=True)
        sys.stdin.read()


def main() -> int:
    parser = argparse.ArgumentParser(prog="wild", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    install = commands.add_parser("install", help="install a group of programs into .cache/wild")
    install.add_argument("name", choices=programs.GROUPS)
    start = commands.add_parser("serve", help="start a service, print its variables, and stop it when the input ends")
    start.add_argument("name", choices=services.SERVICES)
    start.set_defaults(action=serve)
    install.set_defaults(action=programs.install)
    arguments = parser.parse_args()
    try:
        arguments.action(arguments.name)
    except (programs.WildError, OSError) as error:
        print(f"wild: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())

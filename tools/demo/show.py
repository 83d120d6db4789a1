"""What the demos share: how they print, and how they start and end."""

from __future__ import annotations

import argparse
import difflib
import signal
import sys
import textwrap
from collections.abc import Callable
from contextlib import ExitStack

from stage import DemoError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def paint(text: str, style: str) -> str:
    code = {"bold": 1, "red": 31, "green": 32}[style]
    return f"\033[{code}m{text}\033[0m" if sys.stdout.isatty() else text


def say(text: str = "") -> None:
    print(text, flush=True)


def show_edit(old: str, new: str, resource: str) -> None:
    lines = [line for line in difflib.ndiff(old.splitlines(), new.splitlines()) if not line.startswith("?")]
    last = max(number for number, line in enumerate(lines) if line[0] in "+-")
    for line in lines[lines.index(f"    {resource}:") : last + 1]:
        say("   " + (line if line[0] == " " else paint(line, "green" if line[0] == "+" else "red")))


def row(label: str, cells: list[str]) -> str:
    return f"   {label:<14}{cells[0]:<18}{cells[1]}"


def show_messages(messages: list[str]) -> None:
    for message in messages:
        say("\n" + textwrap.fill(message, 100, initial_indent="   ", subsequent_indent="   "))


def ignore_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def interrupt(*_: object) -> None:
    ignore_stop_signals()
    raise KeyboardInterrupt


def play(perform: Callable[[ExitStack], None], description: str | None) -> int:
    """Run a demo, clean up after it whatever happens, and return the exit status."""
    argparse.ArgumentParser(prog="demo", description=description).parse_args()
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    try:
        with ExitStack() as cleanup:
            try:
                perform(cleanup)
            finally:
                ignore_stop_signals()
    except (DemoError, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

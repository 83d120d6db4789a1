"""Makes one harmless edit to a PostgreSQL database with a row in it, with and without Holdfast."""

from __future__ import annotations

import base64
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from show import paint, play, row, say, show_edit, show_messages
from stage import BIN, ROOT, DemoError, Stack, run

WILD = ROOT / ".cache" / "wild"
PLUGIN = BIN / "wild" / "pulumi-resource-terraform-provider"
PROVIDER = WILD / "terraform-provider-postgresql"
WRAPPERS = {"stock": [], "holdfast": [str(BIN / "holdfast"), "run", "--"]}

FIRST = """\
name: demo
runtime: yaml
resources:
  shop:
    type: postgresql:index:Database
    options:
      deleteBeforeReplace: true
    properties:
      name: shop
      encoding: utf8
      connectionLimit: 10
"""
BUSIER = FIRST.replace("10", "50")


class Side:
    """A PostgreSQL server, and a stack that manages it."""

    def __init__(self, folder: Path, wrapper: list[str], cleanup: ExitStack) -> None:
        # Leaving the block closes the server's input, which stops it and removes its data.
        command = [str(ROOT / "tools" / "wild" / "wild"), "serve", "postgres"]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        output = cleanup.enter_context(server).stdout
        if not (line := output and output.readline()):
            raise DemoError("PostgreSQL did not start")
        self._variables = json.loads(line)
        self.stack = Stack(folder, PLUGIN, self._variables, wrapper)
        add_package(folder)

    def sql(self, statement: str) -> str:
        psql = str(WILD / "postgres" / "bin" / "psql")
        return run([psql, "-XAtq", "-d", "shop", "-c", statement], self._variables).strip()

    def order(self) -> str:
        return self.sql("select item from orders") if self.sql("select to_regclass('orders')") else "gone"


def add_package(folder: Path) -> None:
    """Write what `pulumi package add` would, without the cost of running it."""
    value = base64.b64encode(json.dumps({"local": {"path": str(PROVIDER)}}).encode()).decode()
    declaration = {
        "packageDeclarationVersion": 1,
        "name": "terraform-provider",
        "version": run([str(PLUGIN), "-version"]).strip().lstrip("v"),
        "parameterization": {"name": "postgresql", "version": "0.0.0", "value": value},
    }
    (folder / "sdks").mkdir(parents=True)
    (folder / "sdks" / "postgresql.yaml").write_text(json.dumps(declaration))


def perform(cleanup: ExitStack) -> None:
    for program in (BIN / "pulumi", BIN / "pulumi-language-yaml", BIN / "holdfast", PLUGIN, PROVIDER):
        if not program.is_file():
            raise DemoError(f"{program} is missing: `make demo_postgres` builds it")
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="holdfast-demo-")))
    say("Deploying a database on two PostgreSQL servers: with the stock provider, and behind `holdfast run`.")
    sides = [Side(folder / name, wrapper, cleanup) for name, wrapper in WRAPPERS.items()]
    pool = cleanup.enter_context(ThreadPoolExecutor())
    list(pool.map(lambda side: side.stack.up(FIRST, {}), sides))
    for side in sides:
        side.sql("create table orders as select 'one teapot' as item")
    before = [side.order() for side in sides]

    say(paint("\nRaise the connection limit. The program says utf8, and the server reports UTF8.\n", "bold"))
    show_edit(FIRST, BUSIER, "shop")
    say("\n   $ pulumi up\n")
    updates = list(pool.map(lambda side: side.stack.up(BUSIER, {}), sides))
    after = [side.order() for side in sides]
    limits = [side.sql("select datconnlimit from pg_database where datname = 'shop'") for side in sides]

    say(paint(row("", ["stock provider", "Holdfast"]), "bold"))
    say(row("Pulumi's step", [update.operations["shop"] for update in updates]))
    say(row("The limit", limits))
    say(row("Row before", before))
    say(row("Row after", after).replace("gone", paint("gone", "red")))
    show_messages(updates[1].messages)

    if after[0] == before[0]:
        raise DemoError("the stock provider was expected to drop the database, and did not")
    if after[1] != before[1] or limits[1] != limits[0]:
        raise DemoError("Holdfast was expected to keep the row and apply the edit, and did not")


if __name__ == "__main__":
    sys.exit(play(perform, __doc__))

"""Run with: python3 -m unittest discover -s tools/cloud"""

import contextlib
import io
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import loopback
from instance import HERE, HOST


class Command(unittest.TestCase):
    """Each test has an instance of its own, whose port is taken until the test frees it."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="cloud state ")
        self.addCleanup(folder.cleanup)
        self.state = Path(folder.name) / "state"
        self.squatter = socket.create_server((HOST, 0))
        self.addCleanup(self.squatter.close)
        self.port = self.squatter.getsockname()[1]
        self.addCleanup(self.cloud, "down")

    def cloud(self, words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, "CLOUD_PORT": str(self.port), "CLOUD_STATE": str(self.state), **variables}
        return subprocess.run([HERE / "cloud", *words.split()], env=environment, capture_output=True, text=True)

    def assert_fails(self, done: subprocess.CompletedProcess[str], message: str) -> None:
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(message, done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def test_env_unsets_the_users_cloud_first(self) -> None:
        lines = self.cloud("env", OS_CLOUD="production", OS_TOKEN="token").stdout.splitlines()
        self.assertLessEqual({"unset OS_CLOUD", "unset OS_TOKEN"}, set(lines))
        self.assertEqual(lines, sorted(lines, key=lambda line: line.startswith("export ")))
        self.assertIn(f"export OS_AUTH_URL=http://127.0.0.1:{self.port}/v3", lines)
        self.assertIn("export OS_CLIENT_CONFIG_FILE=/dev/null", lines)

    def test_env_goes_around_a_proxy(self) -> None:
        lines = self.cloud("env", http_proxy=f"http://{HOST}:{self.port}", no_proxy="intranet").stdout.splitlines()
        self.assertIn("export no_proxy=intranet,127.0.0.1", lines)

    def test_bad_input_is_named(self) -> None:
        for port in ("http", "80", "65535", "-1", "1.5", "9" * 5000):
            self.assert_fails(self.cloud("up", CLOUD_PORT=port), "CLOUD_PORT must be a number")
        self.assert_fails(self.cloud("up swift"), "'swift' is not one of keystone")

    def test_a_taken_port_is_not_ours(self) -> None:
        self.assert_fails(self.cloud("up keystone"), f"port {self.port}, for keystone, is taken")
        self.assertEqual(self.cloud("status keystone").returncode, 1)

    def test_down_spares_a_process_that_reuses_the_pid(self) -> None:
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
            (self.state / "keystone-global").mkdir(parents=True)
            (self.state / "keystone-global" / "pid").write_text(str(bystander.pid))
            self.assertEqual(self.cloud("down").returncode, 0)
        self.assertEqual(bystander.returncode, 0)

    def test_life_of_an_instance(self) -> None:
        self.squatter.close()
        with ThreadPoolExecutor() as pool:
            both = list(pool.map(self.cloud, ["up keystone"] * 2))
        self.assertEqual([done.returncode for done in both], [0, 0], both)
        self.assertEqual(sum("starting keystone" in done.stderr for done in both), 1)
        self.assertEqual(self.cloud("status keystone").returncode, 0)
        self.assertEqual(self.cloud("status").returncode, 1)
        self.assert_fails(self.cloud("env", CLOUD_PORT=str(self.port - 1)), f"belongs to CLOUD_PORT={self.port}")

        self.assertEqual(self.cloud("down").returncode, 0)
        self.assertEqual(self.cloud("status keystone").returncode, 1)
        self.assertEqual(self.cloud("up keystone").returncode, 0)

        shutil.rmtree(self.state)
        for _ in range(600):
            with contextlib.suppress(OSError), socket.create_server((HOST, self.port)):
                return
            time.sleep(0.1)
        self.fail("a server kept its port after its state was deleted")


class Audit(unittest.TestCase):
    """The hook is called as a plain function, so no socket is opened."""

    def test_allows_loopback(self) -> None:
        for address in (("127.0.0.1", 80), ("::1", 80, 0, 0), "a-unix-socket"):
            with contextlib.redirect_stderr(io.StringIO()) as log:
                loopback.audit("socket.connect", (None, address))
            self.assertEqual(log.getvalue(), "")

    def test_refuses_all_else(self) -> None:
        for event, arguments in (
            ("socket.connect", (None, ("elsewhere.invalid", 80))),
            ("socket.bind", (None, ("", 80))),
            ("socket.getaddrinfo", ("elsewhere.invalid", 80)),
            ("subprocess.Popen", ("sudo", ["sudo", "true"])),
        ):
            with contextlib.redirect_stderr(io.StringIO()) as log, self.assertRaises(PermissionError):
                loopback.audit(event, arguments)
            self.assertIn("refused", log.getvalue())

"""Installs OpenStack's pinned packages into a virtual environment."""

from __future__ import annotations

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from instance import CACHE, HERE, CloudError, exclusive, failure, say

PYTHON = "3.11"
REQUIREMENTS = HERE / "requirements.txt"


def install() -> Path:
    """Return the virtual environment for today's requirements, making it if need be."""
    # A folder for each set of requirements leaves a running cloud's files alone.
    venv = CACHE / f"venv-{hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]}"
    if not _complete(venv):
        with exclusive(CACHE):
            if not _complete(venv):
                _create(venv)
    return venv


def _complete(venv: Path) -> bool:
    return (venv / "complete").exists() and (venv / "bin" / "python").exists()


def _create(venv: Path) -> None:
    python = _find_python()
    say("installing OpenStack from PyPI, which takes a few minutes the first time")
    _run(
        [python, "-I", "-m", "venv", "--clear", str(venv)],
        f"{python} could not make a virtual environment (Debian needs the package python3-venv)",
    )
    # A few pure-Python packages have no wheel. An isolated build would fetch unpinned tools for them.
    entries = REQUIREMENTS.read_text().replace("\\\n", "").splitlines()
    build_tools = venv / "build-tools.txt"
    build_tools.write_text("\n".join(e for e in entries if e.startswith(("setuptools==", "wheel=="))))
    pip = [str(venv / "bin" / "python"), "-I", "-m", "pip", "install"]
    pip += ["--require-hashes", "--no-deps", "--no-build-isolation", "--no-compile", "--no-user", "--no-input"]
    for requirements in (build_tools, REQUIREMENTS):
        _run([*pip, "--requirement", str(requirements)], "pip could not install OpenStack")
    (venv / "complete").touch()


def _find_python() -> str:
    probe = "import sys; print(*sys.version_info[:2], sep='.')"
    for python in filter(None, (sys.executable, shutil.which(f"python{PYTHON}"))):
        if subprocess.run([python, "-I", "-c", probe], capture_output=True, text=True).stdout.strip() == PYTHON:
            return python
    raise CloudError(
        f"OpenStack Zed needs Python {PYTHON}, and python3 is {sys.version_info.major}.{sys.version_info.minor}. "
        f"Put python{PYTHON} on PATH, for example with `uv python install {PYTHON}`"
    )


def _run(command: list[str], problem: str) -> None:
    log = CACHE / "install.log"
    with log.open("w") as output:
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode:
            raise failure(problem, log)

"""The tools that a workflow may install but the lab does not need, such as flake8 and uv.

`cilab setup` puts them in a folder of their own, so they never reach the student's Python.
"""

import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from cilab.errors import LabError
from cilab.escaping import one_line

FOLDER_VARIABLE = "CILAB_TOOLS"
TOOLS = {
    "black": "26.12.0",
    "coverage": "7.18.1",
    "flake8": "7.5.0",
    "flake8-bugbear": "26.12.30",
    "isort": "9.0.2",
    "pip": "26.3.1",
    "pycodestyle": "2.15.0",
    "pyflakes": "4.1.0",
    "pylint": "4.2.2",
    "pytest-cov": "7.1.0",
    "pytest-html": "4.2.0",
    "pytest-timeout": "2.4.0",
    "pytest-xdist": "3.9.0",
    "uv": "0.14.0",
}
_PINS = [f"{name}=={version}" for name, version in TOOLS.items()]


def folder() -> Path:
    """Returns where the tools are, or will be. Another Python, or other tools, get another."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen).absolute()
    digest = zlib.crc32(" ".join(_PINS).encode())
    return Path.home() / ".cache" / "cilab" / f"tools-{sys.implementation.cache_tag}-{digest:08x}"


def are_installed() -> bool:
    return folder().is_dir() and any(folder().iterdir())


def install() -> Path:
    """Installs all the tools, or none."""
    folder().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder().parent) as scratch:
        draft = Path(scratch, "tools")
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-user",
            "--only-binary=:all:",
        ]
        done = subprocess.run([*pip, f"--target={draft}", *_PINS], capture_output=True, text=True)
        if done.returncode:
            reason = one_line(done.stderr.strip().rpartition("\n")[2])
            raise LabError(f"pip could not install the tools that drills use: {reason}")
        if not are_installed():  # another setup may have finished first
            draft.rename(folder())
    return folder()

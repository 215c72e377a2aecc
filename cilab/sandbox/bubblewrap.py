"""Builds the bubblewrap command that hides this machine from a child."""

import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cilab import programs
from cilab.release import PACKAGE
from cilab.sandbox.limits import MAX_DISK

HOME = "/tmp/work"
_SYSTEM = (
    "/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share /bin /sbin /lib /lib64 "
    "/etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group"
).split()


def library_folders() -> list[str]:
    """Returns the folders that hold this Python's installed packages."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def command(also_visible: Iterable[str] = ()) -> list[str]:
    """Returns the start of a command that sees the system and Python, read-only, and no more."""
    words = [str(programs.find("bwrap")), "--unshare-all", "--die-with-parent", "--new-session"]
    words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    if can_limit_disk():
        words += ["--size", str(MAX_DISK)]
    words += ["--tmpfs", "/tmp", "--dir", HOME]

    python = [
        f"{prefix}/{part}"
        for prefix in (sys.base_prefix, sys.prefix)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    paths = dict.fromkeys([*_SYSTEM, *python, *library_folders(), str(PACKAGE), *also_visible])
    folders = tuple(f"{path}/" for path in paths)
    for path in paths:
        # Each mount costs time, so leave out what can already be seen.
        if not os.path.realpath(path).startswith(folders) or not path.startswith(folders):
            words += ["--ro-bind-try", path, path]
    return [*words, "--remount-ro", "/", "--chdir", HOME]


@cache
def can_limit_disk() -> bool:
    """Says whether bubblewrap has --size. Ubuntu 22.04's does not, so there we watch the disk."""
    usage = subprocess.run([str(programs.find("bwrap")), "--help"], capture_output=True)
    return b"--size" in usage.stdout


@cache
def works() -> bool:
    """Says whether bubblewrap is installed, and this machine allows it to start."""
    if not programs.find("bwrap"):
        return False
    trial = subprocess.run([*command(), sys.executable, "-S", "-c", ""], capture_output=True)
    return trial.returncode == 0
